//! What a released pansa stored still opens whole. The files are in `tests/released`.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::grading::results;
use crate::needs;
use crate::stage::Stage;

static RELEASED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tests/released/5b00ddf");

/// A copy of the released course, as if it had been graded in this folder.
fn course() -> Stage {
    let stage = Stage::new();
    RELEASED.extract(stage.root()).unwrap();
    for out in ["grades", "shard-1", "shard-2"] {
        let last_run = format!("{out}/state/last-run.json");
        stage.write(&last_run, stage.read(&last_run).replace("/srv/course", stage.root().to_str().unwrap()));
    }
    stage
}

fn released(name: impl AsRef<Path>) -> &'static str {
    RELEASED.get_file(name).unwrap().contents_utf8().unwrap()
}

#[test]
fn a_released_problem_generates_the_same_tests() {
    needs!("python3");
    let stage = course();
    stage.pansa("gen --check -p problem").ends(0, &["7 tests, all up to date"]);
    stage.pansa("check -p problem").ends(0, &["7/7 tests passed"]);
}

#[test]
fn a_released_grading_folder_keeps_its_marks_and_overrides() {
    needs!("python3", "gcc");
    let stage = course();
    let tests_hash = |stage: &Stage| results(stage, "grades")["problems"][0]["tests_sha256"].clone();
    let released_hash = tests_hash(&stage);
    assert!(released_hash.is_string());

    // Without `--overrides`, which the folder remembers.
    let document = stage.pansa("grade class -p problem --out grades --json").ends(0, &[]).json();
    assert_eq!(document["changed"], serde_json::json!([]));
    assert_eq!(stage.read("grades/grades.csv"), released("grades/grades.csv"));
    assert_eq!(tests_hash(&stage), released_hash);
}

#[test]
fn released_shards_merge_into_the_released_gradebook() {
    let stage = course();
    stage.pansa("merge shard-1 shard-2 --out merged").ends(0, &[]);
    assert_eq!(stage.read("merged/grades.csv"), released("grades/grades.csv"));
    assert_eq!(stage.read("merged/feedback/s03.txt"), released("shard-1/feedback/s03.txt"));
}

#[test]
fn a_released_shard_merges_with_a_new_one_of_the_same_tests() {
    needs!("python3", "gcc");
    let stage = course();
    stage.pansa("grade class -p problem --shard 2/2 --out shard-2").ends(0, &[]);
    stage.pansa("merge shard-1 shard-2 --out merged").ends(0, &[]);
    assert_eq!(stage.read("merged/grades.csv"), released("grades/grades.csv"));

    stage.pansa("grade class -p problem --shard 2/2 --out shard-2 --time-limit 9s").ends(0, &[]);
    stage.pansa("merge shard-1 shard-2 --out merged").ends(2, &["other limits"]);

    fs::write(stage.path("problem/tests/sample/1.in"), "2\n2 1\n").unwrap();
    stage.pansa("grade class -p problem --shard 2/2 --out shard-2").ends(0, &[]);
    stage.pansa("merge shard-1 shard-2 --out merged").ends(2, &["other tests"]);
}
