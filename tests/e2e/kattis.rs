//! Kattis packages.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::needs;
use crate::packages::{imports_alike, zipped};
use crate::stage::{CAT, Stage, verdicts};

fn package(yaml: &str) -> Stage {
    let stage = Stage::new();
    stage.write("p/problem.yaml", yaml).write("p/submissions/accepted/cat", CAT).write("cat", CAT);
    stage.test("p/data/sample/1", "yes\n", "YES\n");
    stage
}

#[test]
fn a_legacy_package_is_verified_with_a_derived_time_limit() {
    let stage = package("name: Echo\nvalidator_flags: float_tolerance 0.1\ncolour: red\n");
    stage.test("p/data/secret/10", "1.05\n", "1\n").test("p/data/secret/9", "no\n", "no\n");
    stage.write("p/data/secret/z/testdata.yaml", "output_validator_flags: case_sensitive").test(
        "p/data/secret/z/1",
        "a\n",
        "a\n",
    );
    stage
        .script("p/submissions/wrong_answer/shouts", "tr a-z A-Z")
        .write("p/submissions/accepted/a.hs", "main = interact id");
    stage.script("p/submissions/run_time_error/either", "# @EXPECTED_RESULTS@: WRONG-ANSWER, TIMELIMIT");
    stage.write("p/input_validators/a.ctd", "EOF").write("p/input_validators/b/build", "echo 'exit 42' >run");
    insta::assert_snapshot!(stage.pansa("verify p").ends(0, &[]).screen(), @"
    p  4 tests
    ✓  1 submissions/run_time_error/either WA [time]
    ✓  2 submissions/accepted/cat          AC [time]
    ✓  3 submissions/wrong_answer/shouts   WA [time]

                         1   2   3
    total (100 points)   0 100   0
      sample/1          WA   ·   ·
      secret/10          -   ·   ·
      secret/9           -   ·   ·
      secret/z/1         -   ·  WA

      1 solution as measured earlier; `--again` runs them anew
    proved: the inputs are valid (4 tests)
    proved: one solution passes every test, and no second one confirms the answers
    proved: the tests reject 2 wrong or slow solutions in the stated way
    proved: the accepted solutions take under half of the time limit
    warning: p/problem.yaml:3: the unknown key `colour` is ignored
    warning: p stores no time limit; it is 1 s here: 5 times the jury's [..], rounded up
    warning: skipped input_validators/a.ctd: pansa cannot run such a script
    warning: skipped submissions/accepted/a.hs: cannot tell the language of submissions/accepted/a.hs
    p has no fault, but 4 warnings
    ");
    let document = stage.check("cat");
    assert_eq!((&document["tests"][1]["name"], &document["limits"]["time_ms"]), (&json!("secret/10"), &json!(1000.0)));
    imports_alike(&stage, "p");
    stage.write("p/domjudge-problem.ini", "name='Echo'\r\nTimeLimit='2.5'\r\n");
    assert_eq!(stage.check("cat")["limits"]["time_ms"], 2500.0);
    assert_eq!(stage.write("p/.timelimit", "3\n").check("cat")["limits"]["time_ms"], 3000.0);
}

#[test]
fn what_verify_remembers_goes_when_a_test_changes() {
    let stage = package("limits: {time_limit: 1}");
    let remembered = |flags: &str| {
        stage.pansa(&format!("verify p --json {flags}")).json()["problems"][0]["solutions"][0]["remembered"].clone()
    };
    assert_eq!([remembered(""), remembered(""), remembered("--again")], [false, true, false]);
    stage.write("p/data/sample/1.ans", "NAY\n").pansa("verify p").ends(1, &["should get AC, but got WA"]);
    // A surprise is measured again.
    assert_eq!(remembered(""), false);
}

#[test]
fn legacy_groups_nest_and_share_tests_in_a_folder_and_in_a_zip() {
    let stage = package("type: scoring\nlimits: {time_limit: 1}");
    stage.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
    stage.write("p/data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted");
    for (group, points) in [("g1", 30), ("g2", 70)] {
        stage.write(
            &format!("p/data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\naccept_score: {points}\ngrader_flags: min"),
        );
    }
    stage.test("p/data/secret/g1/a", "1\n", "1\n").test("p/data/secret/g2/b", "2\n", "2\n");
    for name in ["a.in", "a.ans"] {
        symlink(format!("../g1/{name}"), stage.path("p/data/secret/g2").join(name)).unwrap();
    }
    stage.script("p/submissions/partially_accepted/one", "echo 1").script("p/submissions/wrong_answer/two", "echo 2");
    zipped(&stage, "p", "p.kpp");
    for problem in ["p", "p.kpp"] {
        let document = stage.pansa(&format!("check p/submissions/partially_accepted/one -p {problem} --json")).json();
        assert_eq!(
            (verdicts(&document).as_str(), &document["score"], &document["max_score"]),
            ("WA AC AC WA", &json!(30.0), &json!(100.0))
        );
    }
    imports_alike(&stage, "p.kpp");
    needs!("python3");
    stage
        .write("class/mina.py", "print(1)")
        .write("class/jun.py", "print(input())")
        .pansa("grade class -p p.kpp --out out")
        .ends(0, &[]);
    assert!(["mina,30", "jun,100"].iter().all(|row| stage.read("out/grades.csv").contains(row)));
}

#[test]
fn a_2025_package_has_constants_scores_dependencies_and_rules() {
    let stage = package(
        "problem_format_version: 2025-09\ntype: [scoring]\nconstants: {half: 0.5}\nlimits: {time_limit: 1, code: 1}",
    );
    stage.script("p/output_validator/run", "cmp -s \"$1\" || { echo differs >\"$3judgemessage.txt\"; exit 43; }\n[ \"$4\" = halve ] && echo {{half}} >\"$3score_multiplier.txt\"\nexit 42");
    stage.write("p/data/secret/a/test_group.yaml", "max_score: 20").test("p/data/secret/a/1", "1\n", "");
    stage.write("p/data/secret/b/test_group.yaml", "max_score: 80\nscore_aggregation: sum\nrequire_pass: secret/a");
    stage
        .test("p/data/secret/b/1", "2\n", "")
        .test("p/data/secret/b/2", "2\n", "")
        .write("p/data/secret/b/2.yaml", "output_validator_args: [halve]");
    stage.script("p/submissions/rejected/two", "echo 2");
    let rules =
        "accepted/*: {score: 80}\nrejected/t{wo,en}:\n  score: 0\n  message: differs\n  secret/b: {permitted: [AC]}\n";
    stage.write("p/submissions/submissions.yaml", rules);
    imports_alike(&stage, "p");
    stage
        .write("p/submissions/submissions.yaml", rules.replace("80", "[90, 100]"))
        .pansa("verify p")
        .ends(1, &["should score 90 to 100, but scored 80"]);
    stage.write("long.rs", format!("fn main() {{}} //{}", "x".repeat(1024))).expect("long.rs", "CE");
}

#[test]
fn what_could_change_a_verdict_is_refused_by_name() {
    for (yaml, file, contents, phrase) in [
        ("problem_format_version: 2031-01", "x", "", "problem.yaml:1:1"),
        ("type: submit-answer", "x", "", "`type: submit-answer` is not supported"),
        ("validator_flags: fuzzy", "x", "", "no flag `fuzzy`"),
        ("validation: custom", "x", "", "needs an output validator"),
        ("", "output_validators/a.py", "", "`validation` is not `custom`"),
        ("", "static_validator/a.py", "", "static_validator is not supported"),
        ("", "data/testdata.yaml", "grader_flags: always_accept", "forgives failures"),
        ("type: scoring", "data/testdata.yaml", "\ngrading: custom", "testdata.yaml:2:1"),
        ("type: scoring\ngrading: {objective: min}", "x", "", "minimised"),
        ("limits:\n  memory: lots", "x", "", "problem.yaml:2:3"),
        ("name: [", "x", "", "not valid YAML"),
        ("", "data/secret/1.in", "", "1.in has no answer file"),
    ] {
        package(yaml).write(&format!("p/{file}"), contents).pansa("check cat -p p").ends(2, &[phrase]);
    }
}

#[test]
fn a_package_cannot_reach_outside_itself() {
    let stage = package("limits: {time_limit: 1}");
    stage.write("private.rs", "fn main() { println!(\"yes\") }").write("private.txt", "yes\n");
    stage.write("p/submissions/accepted/a.rs", "include!(\"../../../private.rs\");");
    symlink(stage.path("private.rs"), stage.path("p/submissions/accepted/b.rs")).unwrap();
    stage.pansa("verify p").ends(1, &["a.rs should get AC, but got CE", "b.rs leads outside the package"]);
    symlink("../../../private.txt", stage.path("p/data/sample/2.in")).unwrap();
    stage.write("p/data/sample/2.ans", "yes").pansa("check cat -p p").ends(2, &["2.in leads outside the package"]);
    zipped(&stage, "p", "p.zip");
    assert_eq!(verdicts(&stage.pansa("check cat -p p.zip --json").json()), "AC");
    stage.pansa("gen -p p.zip").ends(2, &["pansa import"]);
}
