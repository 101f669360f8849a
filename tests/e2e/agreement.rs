//! One solution gets one result, whichever command judges it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::stage::{Stage, verdicts};

const TESTS: usize = 4;

/// Gives the verdict that the output asks for.
const CHECKER: &str = r#"case $(cat "$2") in
right) exit 0 ;;
half) echo 'points 0.5' >&2; exit 7 ;;
break) exit 3 ;;
*) exit 1 ;;
esac"#;

/// What the solution does on one test, as a line of shell.
fn behaviour() -> impl Strategy<Value = &'static str> {
    prop_oneof![
        8 => Just("echo right"),
        3 => Just("echo wrong"),
        1 => Just("echo half"),
        1 => Just("echo break"),
        1 => Just("exit 9"),
    ]
}

/// The keys of a group, but for its name.
fn group() -> impl Strategy<Value = String> {
    let names: Vec<String> = (1..=TESTS).map(|test| test.to_string()).collect();
    let tests = prop::sample::subsequence(names, 1..=TESTS);
    let scoring = prop::sample::select(vec!["all", "sum", "min"]);
    (tests, scoring, any::<bool>()).prop_map(|(tests, scoring, stops)| {
        format!("tests = {tests:?}\npoints = 50\nscoring = '{scoring}'\nstop_at_failure = {stops}\n")
    })
}

/// The documents that the four commands give for one solution.
struct Results {
    check: Value,
    verify: Value,
    student: Value,
    grade: Value,
}

fn judge_everywhere(groups: &str, behaviours: [&str; TESTS]) -> Results {
    let spec = "check.program = 'checker.sh'\ngrading.files = ['*.sh']\nsolutions.'a.sh' = 'AC'\n";
    let stage = Stage::with(&format!("{spec}{groups}"), &[("1", ""), ("2", ""), ("3", ""), ("4", "")]);
    let branches: String = (1..).zip(behaviours).map(|(test, line)| format!("{test}) {line} ;;\n")).collect();
    let solution = format!("read -r test\ncase $test in\n{branches}esac");
    stage.script("p/checker.sh", CHECKER).script("p/a.sh", &solution).script("class/s1/a.sh", &solution);
    Results {
        check: stage.check("class/s1/a.sh --no-hints"),
        verify: stage.pansa("verify p --json").json()["problems"][0]["solutions"][0]["result"].clone(),
        student: stage.check("class/s1 --feedback student --no-hints"),
        grade: stage.pansa("grade class -p p --out out --json").json()["students"][0]["results"][0].clone(),
    }
}

fn mark(document: &Value) -> (&str, Option<f64>) {
    (document["verdict"].as_str().unwrap(), document["score"].as_f64())
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn all_commands_agree_on_a_solution(
        first in group(),
        second in group(),
        needs in prop::sample::select(vec!["[]", "['first']"]),
        behaviours in prop::array::uniform4(behaviour()),
    ) {
        let groups = format!("[[groups]]\nname = 'first'\n{first}[[groups]]\nname = 'second'\nneeds = {needs}\n{second}");
        let Results { check, verify, student, grade } = judge_everywhere(&groups, behaviours);

        prop_assert_eq!(mark(&verify), mark(&check));
        prop_assert_eq!(verdicts(&verify), verdicts(&check));
        prop_assert_eq!(mark(&student), mark(&grade));
        prop_assert_eq!(verdicts(&student), verdicts(&grade));
        // `check` runs every test, so it alone may meet a broken checker on one that the others skip.
        let broke_on_a_skipped_test = check["verdict"] == "JE" && verdicts(&grade).contains("SKIP");
        if !broke_on_a_skipped_test {
            prop_assert_eq!(mark(&grade), mark(&check));
        }
    }
}

#[test]
fn a_checker_that_breaks_on_a_skipped_test_costs_no_student_a_mark() {
    let groups = "[[groups]]\nname = 'all'\ntests = ['*']\npoints = 100\n";
    let results = judge_everywhere(groups, ["echo right", "echo wrong", "echo break", "echo right"]);
    assert_eq!(mark(&results.student), ("WA", Some(0.0)));
    assert_eq!(mark(&results.grade), ("WA", Some(0.0)));
    assert_eq!(mark(&results.check), ("JE", None));
}
