//! What the sandbox lets through, what it reports, and what it leaves behind.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::needs;
use crate::stage::{Ran, SUM, Stage, eventually, processes_named};

#[test]
fn the_doctor_and_a_report_tell_the_same_truth() {
    let stage = Stage::with("", &[("1 2", "3")]);
    stage.write("sum", SUM);
    let doctor = |flags: &str| {
        Ran::of(stage.command(&format!("doctor --json {flags}")).env("PATH", "/nowhere")).ends(0, &[]).json()
    };
    let found = doctor("");
    assert_eq!(found["isolation"], stage.check("sum")["isolation"]);
    assert_eq!(found["toolchains"][0]["remedy"], "install it (apt install gcc)");
    if let Ok(means) = std::env::var("PANSA_TEST_FILES_BY") {
        assert_eq!(found["protections"][0]["detail"], format!("isolated by {means}"));
    }
    if let Ok(version) = std::env::var("PANSA_TEST_CGROUP") {
        assert_eq!(found["cgroup"].to_string(), version);
    }

    let open = doctor("--isolation none");
    let details: Vec<_> =
        open["protections"].as_array().unwrap().iter().map(|it| it["detail"].as_str().unwrap()).collect();
    assert!(details[..3].iter().all(|detail| detail.starts_with("a program could")), "{details:?}");
    assert_eq!(stage.check("sum --isolation none")["isolation"], serde_json::json!([]));
}

#[test]
fn a_run_may_use_its_folder_its_streams_and_children() {
    let stage = Stage::with("", &[("7\n", "7\n7\n")]);
    stage.script(
        "s",
        "mkdir a && cat /dev/stdin >a/f && mv a/f \"$TMPDIR/g\" && cat g >/dev/stdout && (sleep 9 & kill $!; cat g)",
    );
    stage.expect("s", "AC");
}

#[test]
fn a_flag_grants_a_folder_but_not_the_problem_inside_it() {
    let stage = Stage::with("", &[("", "library\n")]);
    let root = stage.root().display();
    stage
        .write("shared/data", "library\n")
        .script("mine/s", &format!("cat {root}/shared/data; cat {root}/p/tests/1.ans; true"));
    if std::env::var_os("PANSA_TEST_CLOSED").is_none() {
        stage.expect("mine/s", "WA");
        stage.expect("mine/s --allow-read .", "AC");
    }
    stage.pansa("check mine/s -p p --allow-read absent").ends(2, &["cannot grant absent"]);
}

#[test]
fn a_build_script_cannot_read_the_answers() {
    needs!("cargo");
    let stage = Stage::with("", &[("", "42\n")]);
    let answer = stage.path("p/tests/1.ans");
    stage.write("c/Cargo.toml", "[package]\nname = 'c'\nversion = '0.1.0'\nedition = '2021'");
    stage.write("c/build.rs", format!("fn main() {{ println!(\"cargo:rustc-env=SEEN={{}}\", std::fs::read_to_string({answer:?}).unwrap_or_default()); }}"));
    stage.write("c/src/main.rs", "fn main() { println!(env!(\"SEEN\")); }");
    stage.expect("c --isolation none", "AC");
    stage.expect("c", "WA");
}

#[test]
fn nothing_survives_an_interrupted_or_killed_judge() {
    for signal in [Signal::INT, Signal::KILL] {
        let stage = Stage::with("limits.time = 20", &[("", "")]);
        let tag = stage.root().file_name().unwrap().to_str().unwrap();
        stage.script(tag, "echo x >file; (sleep 30; true) & sleep 30; true");
        let mut judge = stage.interruptible(&format!("check {tag} -p p")).stdout(Stdio::null()).spawn().unwrap();
        let is_ours =
            |pid: &i32| fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains(tag));
        let living = || processes_named("sh").into_iter().filter(is_ours).count();
        assert!(eventually(|| living() == 2));
        kill_process(Pid::from_child(&judge), signal).unwrap();
        assert_eq!(judge.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(
            eventually(|| living() == 0 && fs::read_dir(stage.path("tmp")).unwrap().next().is_none()),
            "{signal:?}"
        );
    }
}

#[test]
fn a_sandbox_that_cannot_start_is_a_judge_error() {
    let stage = Stage::with("", &[("1 2", "3")]);
    let ran =
        Ran::of(stage.write("sum", SUM).command("check sum -p p --isolation none --json").env("TMPDIR", "/nowhere"))
            .ends(3, &["the sandbox did not start"]);
    assert_eq!((&ran.json()["verdict"], &ran.json()["score"]), (&"JE".into(), &serde_json::Value::Null));
}
