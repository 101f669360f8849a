//! The back end that macOS gets, run here.

use crate::stage::{Ran, Stage, eventually, processes_named};

fn portably(stage: &Stage, words: &str) -> Ran {
    Ran::of(stage.command(words).env("PANSA_BACKEND", "portable"))
}

#[test]
fn it_keeps_every_limit_and_says_that_it_isolates_nothing() {
    let stage = Stage::with("limits = { time = 0.3, memory = 32, output = 1 }", &[("1 2\n", "3\n"), ("2 2\n", "4\n")]);
    for (solution, verdict) in [
        ("read -r a b; [ ! -e note ] && mkdir -p note/deep && echo $((a + b))", "AC"),
        ("echo 3", "WA"),
        ("kill -SEGV $$", "RE"),
        ("while :; do :; done", "TLE"),
        ("cp /bin/sleep dozing; ./dozing 20 & wait", "TLE"),
        ("head -c 300000000 /dev/zero | tail", "MLE"),
        ("yes", "OLE"),
    ] {
        let ran = portably(stage.script("a", solution), "check a -p p --json --no-hints");
        assert_eq!(
            (&ran.json()["verdict"], &ran.json()["isolation"]),
            (&verdict.into(), &serde_json::json!([])),
            "{solution}"
        );
        assert!(ran.stderr.contains("this system has limits only"));
    }
    assert!(eventually(|| processes_named("dozing").is_empty()));
    portably(&stage, "check a -p p --isolation require").ends(2, &["isolation is required"]);
    assert_eq!(std::fs::read_dir(stage.path("tmp")).unwrap().count(), 0);
}

#[test]
fn it_builds_and_runs_checkers_and_interactors() {
    let stage = Stage::with("check = { interactor = 'talk', program = 'check' }", &[("21\n", "42\n")]);
    stage.script("p/talk", "cat \"$1\"; head -n 1 >\"$2\"").script("p/check", "cmp \"$2\" \"$3\"");
    stage.write("a.rs", "fn main() { let n: i32 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap(); println!(\"{}\", 2 * n) }");
    portably(&stage, "check a.rs -p p").ends(0, &["1/1 test passed"]);
}
