//! `grade` and `merge`: marks, reruns, and the files that they write.

use std::fs;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::Value;

use crate::needs;
use crate::stage::{Ran, SUM, Stage, eventually};

pub const SCRIPTS: &str = "[grading]\nfiles = ['*.sh']\n";
pub const ALWAYS_3: &str = "#!/bin/sh\necho 3\n";

/// The problem `p`, with a sample and three hidden tests; `ALWAYS_3` passes the sample and one more.
pub fn course(spec: &str) -> Stage {
    let stage = Stage::with(spec, &[("0 3", "3"), ("5 5", "10"), ("70707 1", "70708")]);
    stage.test("p/tests/sample/1", "1 2", "3");
    stage
}

pub fn results(stage: &Stage, out: &str) -> Value {
    serde_json::from_str(&stage.read(&format!("{out}/results.json"))).unwrap()
}

/// `id=verdict` for each student and problem.
pub fn verdicts(stage: &Stage) -> String {
    let student = |it: &Value| {
        let verdicts: Vec<&str> =
            it["results"].as_array().unwrap().iter().map(|result| result["verdict"].as_str().unwrap()).collect();
        format!("{}={}", it["id"].as_str().unwrap(), verdicts.join("+"))
    };
    results(stage, "out")["students"].as_array().unwrap().iter().map(student).collect::<Vec<_>>().join(" ")
}

pub fn grade(stage: &Stage, flags: &str) -> Ran {
    stage.pansa(&format!("grade class -p p --out out {flags}"))
}

#[test]
fn a_class_gets_its_gradebook() {
    let stage = course(SCRIPTS);
    stage.write("class/O'Neil.sh", SUM).write("class/=cmd/work/a.sh", ALWAYS_3).write("class/박민아/notes.txt", "");
    stage.write("class/twice/a.sh", SUM).write("class/twice/b.sh", SUM).write("class/.DS_Store", "");
    let screen = grade(&stage, "").ends(3, &[]).stdout;
    assert_snapshot!(screen.split(": the time went").next().unwrap(), @"
            p              total
    =cmd    33.33 WA       33.33
    O'Neil  100 AC         100
    twice   AMBIGUOUS
    박민아  0 MISSING      0
    flag: twice: p: AMBIGUOUS: several could be the solution: a.sh, b.sh
    flag: 박민아: p: no file was sent for it; not used: notes.txt
    4 students graded · 1 mark left empty · see out/index.html
    2 solutions judged anew
    ");
    assert_snapshot!(stage.read("out/grades.csv").strip_prefix('\u{FEFF}').unwrap().replace("\r\n", "⏎\n"), @r#"
    id,name,p,total,flags⏎
    '=cmd,'=cmd,33.33,33.33,⏎
    O'Neil,O'Neil,100,100,⏎
    twice,twice,,,"p: AMBIGUOUS: several could be the solution: a.sh, b.sh"⏎
    박민아,박민아,0,0,p: no file was sent for it; not used: notes.txt⏎
    "#);

    let mark = &results(&stage, "out")["students"][0]["results"][0];
    assert_eq!(
        (&mark["score"], &mark["limits"]["time_ms"], &mark["isolation"][0]),
        (&33.33.into(), &2000.0.into(), &"files".into())
    );
    assert!([&mark["source_sha256"], &mark["tests_sha256"]].iter().all(|hash| hash.as_str().unwrap().len() == 64));
    assert!(
        stage.read("out/feedback/_cmd.txt").contains("33.33/100") && stage.read("out/index.html").contains("33.33 WA")
    );
}

#[test]
fn a_dry_run_shows_what_was_found_and_writes_nothing() {
    let stage = course(SCRIPTS);
    stage.write("class/ann/deep/a.sh", SUM).write("class/bob/a.pdf", "");
    grade(&stage, "--dry-run").ends(0, &["ann p: deep/a.sh", "bob p: MISSING", "a.pdf"]);
    assert!(!stage.path("out").exists());
}

#[test]
fn a_lost_group_skips_its_tests_and_problems_have_weights() {
    let groups =
        "groups = [{ name = 'a', tests = ['1'], points = 20 }, { name = 'b', tests = ['[23]'], points = 30 }]\n";
    let stage = course(&format!("{groups}[grading]\nfiles = ['p.sh']\nweight = 2"));
    stage.write("q/problem.toml", "grading.files = ['q.sh']").test("q/tests/1", "1 2", "3");
    stage.write("class/ann/p.sh", ALWAYS_3).write("class/ann/q.sh", SUM);
    grade(&stage, "-p q --weight q=0.5").ends(0, &[]);
    let student = &results(&stage, "out")["students"][0];
    assert_eq!(
        (crate::stage::verdicts(&student["results"][0]).as_str(), &student["total"]),
        ("AC AC WA SKIP", &90.0.into())
    );
}

#[test]
fn a_missing_toolchain_empties_one_mark_and_a_barred_language_scores_nothing() {
    let stage = course("[grading]\nfiles = ['a.*']\nlanguages = ['binary', 'c']");
    stage.write("class/ann/a.c", "").write("class/bob/a.sh", SUM).write("class/cat/a.py", "print(3)");
    stage.write("broken.toml", "c.compile = ['no-such-compiler']");
    grade(&stage, "--languages broken.toml")
        .ends(3, &["ann: p: JE: `no-such-compiler` is not installed", "allows only binary, c"]);
    assert_eq!(verdicts(&stage), "ann=JE bob=AC cat=MISSING");
    let ann = &results(&stage, "out")["students"][0];
    assert!(
        ann["total"].is_null()
            && ann["results"][0]["score"].is_null()
            && stage.read("out/grades.csv").contains("ann,ann,,,")
    );
}

#[test]
fn a_student_cannot_use_a_classmates_file() {
    needs!("gcc");
    let stage = course("");
    stage.write(
        "class/ann/p.c",
        "#include <stdio.h>\nint main() { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\", a + b); }",
    );
    stage.write(
        "class/bob/p.c",
        format!("#include \"{}..{}\"", "../".repeat(20), stage.path("class/ann/p.c").display()),
    );
    stage.write("class/cat/p.c", "#include \"../ann/p.c\"");
    fs::create_dir(stage.path("class/dan")).unwrap();
    std::os::unix::fs::symlink("../ann/p.c", stage.path("class/dan/p.c")).unwrap();
    grade(&stage, "").ends(0, &["dan: p.c was refused: it is a symbolic link"]);
    assert_eq!(verdicts(&stage), "ann=AC bob=CE cat=CE dan=MISSING");
    assert!(results(&stage, "out")["students"][0]["results"][0]["compiler"].as_str().unwrap().contains("gcc"));
}

#[test]
fn only_what_changed_is_judged_again_and_changed_marks_are_listed() {
    let stage = course(SCRIPTS);
    stage.write("class/ann.sh", SUM).write("class/bob.sh", ALWAYS_3);
    grade(&stage, "").ends(0, &["2 solutions judged anew"]);
    let first = results(&stage, "out");
    grade(&stage, "").ends(0, &["0 solutions judged anew"]);
    assert_eq!(results(&stage, "out"), first);

    stage.test("p/tests/4", "2 1", "3");
    assert!(!grade(&stage, "").ends(0, &["changed: bob: p: 33.33 → 50"]).stdout.contains("changed: ann"));
    let tests = |results: &Value| results["students"][0]["results"][0]["tests"].as_array().unwrap()[..4].to_vec();
    assert_eq!(tests(&results(&stage, "out")), tests(&first));
    fs::remove_file(stage.write("class/bob.sh", format!("{SUM}\n")).path("class/ann.sh")).unwrap();
    grade(&stage, "").ends(0, &["1 solution judged anew", "50 → 100"]);
    assert!(!stage.path("out/feedback/ann.txt").exists());
    grade(&stage, "--time-limit 3").ends(0, &["1 solution judged anew"]);
}

#[test]
fn a_killed_grading_goes_on_where_it_stopped() {
    let stage = course(SCRIPTS);
    for student in 0..6 {
        stage.write(&format!("class/s{student}.sh"), format!("{SUM}sleep 0.1 # {student}\n"));
    }
    let records = || {
        fs::read_dir(stage.path("out/state/records"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.path().extension().is_some())
            .map(|it| it.path())
            .collect::<Vec<_>>()
    };
    let mut judge = stage.command("grade class -p p --out out -j1").stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| records().len() >= 2));
    judge.kill().and_then(|()| judge.wait()).unwrap();
    let done = records();
    fs::write(&done[0], "{\"damaged").unwrap();
    grade(&stage, "").ends(0, &[&format!("{} solution", 7 - done.len()), "6 students graded"]);
}

#[test]
fn an_override_needs_a_reason_and_survives_a_regrade() {
    let stage = course(SCRIPTS);
    stage.write("class/007.sh", ALWAYS_3);
    for (row, phrase) in [
        ("7;p;80;", "needs a reason"),
        ("8;p;80;x", "no student has the id `8`"),
        ("7;p;much;x", "not a number of points"),
        ("7;p;1,000;x", "thousands or decimals"),
    ] {
        grade(stage.write("mine.csv", format!("id;problem;score;reason\n{row}")), "--overrides mine.csv")
            .ends(2, &["mine.csv:2:", phrase]);
    }
    grade(stage.write("mine.csv", "ID;Problem;Score;Reason\r\n7;p;80,5;late, but excused\r\n"), "--overrides mine.csv")
        .ends(0, &[]);
    grade(stage.write("class/007.sh", SUM), "").ends(0, &["overridden: late, but excused"]);
    let student = &results(&stage, "out")["students"][0];
    assert_eq!(
        [&student["total"], &student["results"][0]["score"], &student["results"][0]["override"]["judged_score"]],
        [80.5, 80.5, 100.0]
    );
}

#[test]
fn shards_merge_into_the_gradebook_of_one_run() {
    let stage = course(SCRIPTS);
    for student in 0..5 {
        stage.write(&format!("class/s{student}.sh"), [SUM, ALWAYS_3][student % 2]);
    }
    let shard = |part: u8| stage.pansa(&format!("grade class -p p --shard {part}/3 --out s{part}")).ends(0, &[]);
    (1..=3).for_each(|part| drop(shard(part)));
    grade(&stage, "").ends(0, &[]);
    stage.pansa("merge s3 s1 s2 --out all").ends(0, &["5 students graded"]);
    assert_eq!(stage.read("all/grades.csv"), stage.read("out/grades.csv"));
    assert_eq!(fs::read_dir(stage.path("all/feedback")).unwrap().count(), 5);

    stage.pansa("merge s1 s3 --out bad").ends(2, &["missing: 2/3"]);
    stage.pansa("merge s1 s1 s2 s3 --out bad").ends(2, &["repeats shard 1/3"]);
    stage.write("p/tests/1.ans", "4");
    shard(2);
    stage.pansa("merge s1 s2 s3 --out bad").ends(2, &["were graded against other tests of p"]);
    assert!(!stage.path("bad").exists());
}

#[test]
fn the_teachers_own_files_are_never_replaced() {
    let stage = course(SCRIPTS);
    grade(stage.write("class/ann.sh", SUM).write("out/grades.csv", "mine").write("out/state/notes", ""), "")
        .ends(2, &["out/grades.csv was not written by pansa"]);
}

#[test]
fn the_page_sorts_and_opens_diffs_in_chromium_and_runs_no_students_markup() {
    needs!("chromium");
    let stage = course(SCRIPTS);
    stage
        .write("class/amy.sh", SUM)
        .write("class/<img src=x onerror=document.title=1>.sh", ALWAYS_3)
        .write("class/bob.sh", ALWAYS_3);
    stage.script("class/cat.sh", "echo '</pre><script>document.title=2</script>'");
    grade(&stage, "").ends(0, &[]);
    let visit = "<script>
        const totals = () => [...document.querySelectorAll('#grid tbody tr')].map((row) => row.cells[3].textContent).join(' ');
        const seen = [totals()], total = document.querySelectorAll('#grid button')[3];
        for (const _ of [1, 2]) { total.click(); seen.push(totals()); }
        const shown = () => [...document.querySelectorAll('aside')].filter((it) => it.offsetWidth).map((it) => it.querySelector('.good.mark').textContent);
        seen.push(shown().length);
        document.querySelector('#grid .part a').click();
        seen.push(shown(), document.querySelector('#alike summary').textContent, document.title, document.images.length);
        document.body.textContent = 'SEEN ' + seen.join(' | ');
    </script>";
    stage.write("visit.html", stage.read("out/index.html") + visit);
    let mut browser = stage.start("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--dump-dom",
    ]);
    browser
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg(format!("--user-data-dir={}", stage.path("profile").display()))
        .env("HOME", stage.root());
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox")).arg(stage.path("visit.html"));
    let seen = "SEEN 33.33 100 33.33 0 | 0 33.33 33.33 100 | 100 33.33 33.33 0 | 0 | 10 | 2 students · p · WA: on 2: line 1: expected `10`, got `3` | Gradebook: p | 0";
    Ran::of(&mut browser).ends(0, &[seen]);
}

#[test]
fn the_teacher_is_shown_what_a_broken_checker_printed() {
    let stage = Stage::with(&format!("check.program = 'checker.sh'\n{SCRIPTS}"), &[("1", ""), ("2", "")]);
    stage.script("p/checker.sh", "[ \"$(cat input)\" = 1 ] && exit 1\necho first line >&2; echo the cause >&2; exit 9");
    stage.write("class/s1/a.sh", ALWAYS_3);
    grade(&stage, "").ends(3, &["JE"]);
    let result = &results(&stage, "out")["students"][0]["results"][0];
    assert_eq!(result["message"], "on 2: the checker ended with exit code 9, which is no testlib verdict");
    assert_eq!(result["compiler_output"], "first line\nthe cause");
    assert!(stage.read("out/index.html").contains("the cause"));
    assert!(!stage.read("out/feedback/s1.txt").contains("the cause"));
}
