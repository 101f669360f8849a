//! Finding and shrinking failing inputs.

use insta::assert_snapshot;

use crate::stage::{SUM, Stage};

const PAIR: &str = "a:+int+0..1e9,+b:+int+0..1e9";
const SPEC: &str = "reference = 'sum'\ninput = 'a: int 0..1e9, b: int 0..1e9'";
/// Wrong once both numbers are above 40.
const FLAWED: &str = "read -r a b; echo $((a + b + (a > 40 && b > 40)))";

#[test]
fn two_programs_and_a_description_are_enough() {
    let stage = Stage::new();
    stage.write("sum", SUM).script("flawed", FLAWED);
    let words = format!("stress flawed --against sum --input {PAIR} --seed 7");
    assert_snapshot!(stage.pansa(&words).ends(1, &[]).stdout, @"
    Wrong answer: line 1: expected `82`, got `83`
    input
       1 │ 41 41
    diff - expected  + output
    -  1 │ 82
    +  1 │ 83
         │ ^^

    WA  found at input 2 · shrunk from 19 B · seed 7
    ");
    let document = stage.pansa(&format!("{words} --json -j1")).json();
    assert_eq!(
        [&document["found"], &document["seed"], &document["verdict"], &document["input"]].map(ToString::to_string),
        ["true", "7", "\"WA\"", "\"41 41\\n\""]
    );
    assert_eq!(document["runs"], stage.pansa(&format!("{words} --json -j4")).json()["runs"]);
    stage.pansa(&format!("stress sum --against sum --input {PAIR} --budget 200ms")).ends(0, &["no failure in"]);
    stage.pansa("stress sum --against sum --input a:+int+9..1").ends(2, &["--input:1:8", "this range is empty"]);
}

#[test]
fn shrinking_keeps_the_verdict_and_obeys_the_validator() {
    let stage = Stage::with(&format!("{SPEC}\nvalidator = 'positive'"), &[]);
    stage
        .write("p/sum", SUM)
        .script("p/positive", "read -r a b; [ $a -gt 50 ] && [ $b -gt 1 ]")
        .script("s", "read -r a b; [ $a -lt 60 ] && echo 0");
    let document =
        stage.script("make", "echo 900 900").pansa("stress s -p p --generator make --json").ends(1, &[]).json();
    assert_eq!((document["verdict"].as_str(), document["input"].as_str()), (Some("RE"), Some("60 2\n")));
}

#[test]
fn a_saved_input_becomes_a_test_once() {
    let stage = Stage::with(SPEC, &[("1 2", "3")]);
    stage.write("p/sum", SUM).script("flawed", FLAWED).expect("flawed", "AC");
    for _ in 0..2 {
        stage.pansa("stress flawed -p p --save --seed 7").ends(1, &["saved as p/tests/stress-01.in"]);
    }
    assert_eq!(stage.expect("flawed", "WA")["tests"][1]["message"], "line 1: expected `82`, got `83`");
    stage.pansa("stress flawed -p 2342 --save").ends(2, &["read-only"]);
}

#[test]
fn a_failing_oracle_is_a_judge_error_but_a_slow_one_caps_the_size() {
    let stage = Stage::new();
    stage
        .script("first", "head -n 1")
        .script("crash", "exit 5")
        .script("slow", "read -r n; while [ $n -gt 100 ]; do :; done; echo $n");
    let stress = |oracle: &str| {
        stage.pansa(&format!(
            "stress first --against {oracle} --input n:+int+1..1e4;+a:+int+0..1+*+n --budget 4s --seed 1 --json"
        ))
    };
    assert_eq!(stress("crash").ends(3, &["the oracle got RE"]).json()["verdict"], "JE");
    assert!(stress("slow").ends(0, &[]).json()["size_cap"].as_u64().unwrap() <= 300);
}

#[test]
fn a_solution_still_meets_the_inputs_that_are_too_large_for_the_oracle() {
    let stage = Stage::with("input = 'n: int 1..1e4; a: int 0..1 * n'\nlimits.time = '500ms'", &[("1\n0\n", "1\n")]);
    stage
        .script("brute", "read -r n; while [ $n -gt 100 ]; do :; done; echo $n")
        .script("slow", "read -r n; while [ $n -gt 9000 ]; do :; done; echo $n")
        .script("crash", "read -r n; [ $n -le 5000 ] && echo $n");
    let stress = |words: &str| stage.pansa(&format!("stress {words} -p p --against brute --budget 60s --seed 1"));
    assert_eq!(stress("slow --json").ends(1, &[]).json()["verdict"], "TLE");
    stress("slow --save").ends(2, &["Time limit exceeded", "no answer to save"]);
    assert!(!stage.path("p/tests/stress-01.in").exists());

    let crashed = stress("crash --no-shrink --json").ends(1, &[]).json();
    assert_eq!(crashed["verdict"], "RE");
    assert!(crashed["runs_without_answer"].as_u64().unwrap() > 0);
    // The largest inputs get their turn even if the budget ends first.
    stage.pansa("stress crash -p p --against brute --budget 1ms --no-shrink").ends(1, &["Runtime error"]);
}

#[test]
fn an_oracle_that_counts_up_to_its_input_gets_small_values() {
    let stage = Stage::new();
    stage
        .script("count", "read -r n; while [ $n -gt 999999 ]; do :; done; echo $n")
        .script("flawed", "read -r n; echo $((n == 77 ? 0 : n))");
    stage
        .pansa("stress flawed --against count --input n:+int+1..1e18 --budget 30s --time-limit 300ms --seed 1")
        .ends(1, &["expected `77`", "too slow"]);
}

#[test]
fn a_generator_alone_gives_the_shortest_failure_that_it_made() {
    let stage = Stage::new();
    stage.write("sum", SUM).script("flawed", FLAWED).script("make", "echo $(($1 % 300)) 99");
    assert_eq!(
        stage.pansa("stress flawed --against sum --generator make --seed 1 --json").ends(1, &[]).json()["input"]
            .as_str()
            .unwrap()
            .len(),
        6
    );
}

#[test]
fn a_bundled_mistake_shrinks_to_its_true_minimum_through_the_checker() {
    let stage = Stage::new();
    stage.pansa("new p --from 2494").ends(0, &[]);
    assert!(
        stage.pansa("stress p/solutions/greedy.rs --seed 1 --json").ends(1, &[]).json()["input"]
            .as_str()
            .unwrap()
            .starts_with("3\n")
    );
    stage.pansa("stress p/solutions/bottom_up.rs --budget 1s").ends(0, &[]);
}

#[test]
fn check_shrinks_a_large_test_unless_told_not_to() {
    let large = format!("300\n{}8{}\n", "1 ".repeat(200), " 2".repeat(99));
    let stage = Stage::with("reference = 'right'\ninput = 'n: int 1..300; a: int 1..9 * n'", &[(&large, "ok")]);
    stage.script("p/right", "echo ok").script("s", "read -r n; read -r a; case $a in *8*) echo no;; *) echo ok;; esac");
    let document = stage.expect("s", "WA");
    assert_eq!(document["shrunk"]["input"], "1\n8\n");
    assert!(stage.expect("s --no-shrink", "WA")["shrunk"].is_null());
    assert!(stage.script("p/right", "exit 1").expect("s", "WA")["shrunk"].is_null());
}

/// A problem whose answer is a third of the input, and a solution that rounds it to one decimal.
fn thirds(tests: &str) -> Stage {
    let spec = format!("reference = 'exact'\ninput = 'n: int 1..99'\ncheck.mode = 'kattis'\n{tests}");
    let stage = Stage::with(&spec, &[("1", "0.333"), ("2", "0.666"), ("4", "1.333")]);
    stage
        .script("p/exact", "read -r n; echo $((n * 1000 / 3))e-3")
        .script("rough", "read -r n; echo $((n * 10 / 3))e-1");
    stage
}

#[test]
fn made_up_inputs_are_checked_with_the_tolerance_of_the_real_tests() {
    let stress = "stress rough -p p --budget 500ms --seed 1";
    thirds("").pansa(stress).ends(1, &["WA"]);

    let all = thirds("tests = [{names = ['*'], checker_args = ['float_tolerance', '0.1']}]");
    assert_eq!(all.pansa(stress).ends(0, &["no failure"]).stderr.matches("differ").count(), 0);

    let by_name = thirds("tests = [{names = ['1', '2', '3'], checker_args = ['float_tolerance', '0.1']}]");
    by_name.pansa(stress).ends(0, &["no failure"]);
    by_name.pansa(&format!("{stress} --save")).ends(2, &["would not get the options", "[[tests]]"]);

    let some = thirds("tests = [{names = ['1'], checker_args = ['float_tolerance', '0.1']}]");
    some.pansa(stress).ends(1, &["the tests differ", "new inputs get those of 2"]);
}

#[test]
fn check_shrinks_a_test_with_that_tests_own_arguments() {
    let large = format!("100\n8{}\n", " 1".repeat(99));
    let spec = "reference = 'right'\ninput = 'n: int 1..100; a: int 1..9 * n'\ntests = [{names = ['1'], args = ['8']}]";
    let stage = Stage::with(spec, &[(&large, "ok")]);
    stage.script("p/right", "echo ok");
    stage.script("s", "read -r n; read -r a; case $a in *${1:-none}*) echo no;; *) echo ok;; esac");
    assert_eq!(stage.expect("s", "WA")["shrunk"]["input"], "1\n8\n");
}

#[test]
fn a_forgotten_semicolon_in_a_description_is_named() {
    let stage = Stage::new();
    stage
        .script("a.sh", "cat")
        .pansa("stress a.sh --input n:+int+1..9+a:+int+1..9+*+n")
        .ends(2, &["expected `;` or `,`, found `a`"]);
}
