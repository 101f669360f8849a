//! First-year assignments: cases in the spec, searching the output, exit codes, titles and hints.

use crate::needs;
use crate::stage::{Stage, verdicts};

const SPEC: &str = r#"
reference = "double.sh"
input = "n: int 1..99"
[check]
mode = "contains"
ignore = ["case"]
[[cases]]
name = "sample/two"
args = ["a b"]
input = "2"
answer = "double: 4"
[[cases]]
name = "secret/large"
args = ["hushed"]
input = "73"
answer = 'double: 1[4]6$'
mode = "regex"
never = ["double: 4"]
points = 30
title = "doubles a large number"
hint = "Multiply by two."
[[cases]]
name = "secret/bare"
exit = 1
never = ["double"]
points = 10
title = "refuses to run without a word"
"#;

const NEEDS_WORD: &str = "[ $# = 1 ] || { echo Usage; exit 1; }";

/// A stage with the problem above, and a solution that begins as the reference does and then runs `rest`.
fn stage_with(rest: &str) -> Stage {
    let stage = Stage::with(SPEC, &[]);
    stage.script("p/double.sh", &format!("{NEEDS_WORD}; printf 'Number: '; read n; echo \"double: $((2 * n))\""));
    stage.script("a.sh", &format!("{NEEDS_WORD}; printf 'Give me one! '; read n; {rest}"));
    stage
}

#[test]
fn prompts_do_not_count_and_the_points_are_the_cases_own() {
    let stage = stage_with("echo \"DOUBLE: $((2 * n))\"");
    let document = stage.expect("a.sh", "AC");
    assert_eq!(document["max_score"], 40.0);
    assert_eq!(document["tests"][1]["title"], "doubles a large number");
    assert!(document["tests"][1]["hint"].is_null());
    let verified = stage.pansa("verify -p p").ends(0, &[]);
    assert!(!verified.stdout.replace("warning: bounds", "").contains("warning:"), "{}", verified.stdout);
    stage.pansa("gen -p p --check").ends(0, &["3 tests, all up to date"]);
    stage.pansa("run a.sh -p p --test secret/bare").ends(0, &["Usage"]);
}

#[test]
fn a_failure_shows_the_command_and_what_was_looked_for() {
    let stage = stage_with("echo \"double: $((2 * n)).0\"");
    let screen = stage.pansa("check a.sh -p p").ends(1, &[]).screen();
    let expected = "\
Wrong answer on sample/two
  the output does not have `double: 4`
  the output is right but for how a number is written, such as 5.0 for 5
command
  │ /bin/sh a.sh 'a b'
input
   1 │ 2
output
   1 │ Give me one! double: 4.0
looked for (in the whole output)
  │ double: 4
";
    assert!(screen.contains(expected), "{screen}");
}

#[test]
fn a_student_gets_the_title_and_the_hint_of_a_hidden_test_and_nothing_else() {
    needs!("python3");
    let stage = stage_with("[ $n = 2 ] && echo double: 4 || echo double, $((2 * n)) $1");
    let formats = ["json", "junit", "html", "markdown", "gradescope"];
    let reports: Vec<String> = formats.iter().map(|format| format!("--report {format}={format}.out")).collect();
    let ran = stage.pansa(&format!("check a.sh -p p --feedback student {}", reports.join(" "))).ends(1, &[]);
    let in_python = "import sys; n = int(input()); print('double: 4' if n == 2 else f'double, {2 * n} {sys.argv}')";
    stage.write("class/mina.py", in_python).pansa("grade class -p p --out out").ends(0, &[]);

    let mut texts: Vec<String> = formats.iter().map(|format| stage.read(&format!("{format}.out"))).collect();
    texts.extend([ran.stdout, stage.read("out/feedback/mina.txt")]);
    for text in texts {
        assert!(text.contains("doubles a large number") && text.contains("Multiply by two."), "{text}");
        for secret in ["hushed", "1[4]6", "double, 146", "right but for"] {
            assert!(!text.contains(secret), "{secret} in {text}");
        }
    }
}

#[test]
fn every_failed_tests_hint_is_given_and_failing_them_all_is_flagged() {
    needs!("python3");
    let case = |number| format!("[[cases]]\nname = 't{number}'\nanswer = 'Sum {number}'\nhint = 'Advice {number}.'\n");
    let stage = Stage::with(&[1, 2, 3].map(case).concat(), &[]);
    stage.write("class/mina.py", "print('Total')");
    let hints = ["Advice 1.", "Advice 2.", "Advice 3."];
    stage.pansa("check class/mina.py -p p --feedback student").ends(1, &hints);
    stage.pansa("grade class -p p --out out").ends(0, &["passes none of the 3 tests"]);
    let feedback = stage.read("out/feedback/mina.txt");
    assert!(hints.iter().all(|hint| feedback.matches(hint).count() == 1), "{feedback}");
    assert!(!feedback.contains("Sum") && !feedback.contains("passes none"), "{feedback}");
}

#[test]
fn a_crash_is_no_refusal_and_a_wrong_code_is_named() {
    needs!("python3");
    let stage = Stage::with("[[cases]]\nname = 'refuses'\nexit = 1\nnever = ['result']", &[]);
    for (program, verdict, message) in [
        ("raise SystemExit('Usage')", "AC", ""),
        ("import sys; sys.argv[1]", "RE", "crashed, and so ended with exit code 1"),
        ("print('Usage')", "WA", "ended with exit code 0, expected 1"),
        ("exit(2)", "RE", "ended with exit code 2, expected 1"),
        ("print('result'); exit(1)", "WA", "line 1 has `result`, which must not be printed"),
    ] {
        assert_eq!(stage.write("a.py", program).expect("a.py", verdict)["tests"][0]["message"], message);
    }
}

#[test]
fn a_near_miss_is_flagged_and_each_key_counts_for_a_stored_result() {
    needs!("python3");
    let stage = Stage::new();
    stage.write("class/code.py", "print('Sum: 3'); exit(7)").write("class/lower.py", "print('sum: 3')");
    stage.write("class/endless.py", "print('Sum: 3')\nwhile True: print('Again? ' * 99)");
    stage.write("class/wrong.py", "print('Sum: 4')");
    let grade = |check: &str, case: &str| {
        let spec =
            format!("limits.output = '1MiB'\n[check]\nmode = 'contains'\n{check}\n[[cases]]\nname = 'a'\n{case}");
        stage.write("p/problem.toml", spec).pansa("grade class -p p --out out --json").json()["students"].clone()
    };
    let totals = |check: &str, case: &str| -> Vec<f64> {
        grade(check, case).as_array().unwrap().iter().map(|student| student["total"].as_f64().unwrap()).collect()
    };
    let students = grade("", "answer = 'Sum: 3'");
    for (index, flag) in ["way in which the program ends", "does not end", "capital and small"].iter().enumerate() {
        assert!(students[index]["flags"].to_string().contains(flag), "{students}");
    }
    assert_eq!(students[3]["flags"].to_string(), "[]");
    assert_eq!(totals("exit = 'any'", "answer = 'Sum: 3'"), [100.0, 0.0, 0.0, 0.0]);
    assert_eq!(totals("", "answer = 'Sum: 3'\nexit = [0, 7]\nignore = ['case']"), [100.0, 0.0, 100.0, 0.0]);
    assert_eq!(totals("", "answer = 'Sum'"), [0.0, 0.0, 0.0, 100.0]);
    assert_eq!(totals("never = ['4']", "answer = 'Sum'"), [0.0; 4]);
    assert_eq!(totals("", "answer = 'Sum'\nnever = ['4']"), [0.0; 4]);
}

#[test]
fn new_answers_leave_out_the_references_prompts() {
    let stage = stage_with("echo \"double: $((n == 50 ? 0 : 2 * n))\"");
    let more = "[[cases]]\nname = 'secret/open'\nargs = ['x']\ninput = 8\n[[tests]]\nnames = ['*']\nargs = ['x']";
    stage.write("p/problem.toml", SPEC.replace("name = \"secret/bare\"", "name = \"secret/bare\"\nargs = []") + more);
    stage.pansa("check a.sh -p p").ends(2, &["the case secret/open has no answer"]);
    stage.pansa("gen -p p").ends(0, &["1 file written"]);
    assert_eq!(stage.read("p/tests/secret/open.ans"), "double: 16\n");
    stage.write("new.txt", "9").pansa("add new.txt -p p --name secret/nine").ends(0, &[]);
    assert_eq!(stage.read("p/tests/secret/nine.ans"), "double: 18\n");
    let ran = stage.pansa("check a.sh -p p --json").ends(0, &[]);
    assert_eq!((verdicts(&ran.json()).as_str(), ran.stderr.contains("not used")), ("AC AC AC AC AC", false));
    let found = stage.pansa("stress a.sh -p p --seed 1 --budget 100s --json").json();
    assert_eq!(found["input"], "50\n", "{found}");
}

#[test]
fn verify_warns_of_programs_that_solve_nothing() {
    let cases = "[[cases]]\nname = 'a'\ninput = '5 1'\nanswer = 5\n[[cases]]\nname = 'b'\nnever = ['5']\n\
        [[cases]]\nname = 'c'\nmode = 'regex'\nanswer = '^5 is \\w+'\n[[cases]]\nname = 'd'\nexit = 1";
    let stage = Stage::with(&format!("check.mode = 'contains'\n{cases}"), &[]);
    stage.pansa("verify -p p").ends(
        1,
        &[
            "prints nothing would earn 25 of 100 points, since it passes b;",
            "echoes its input would earn 50 of 100 points, since it passes a, b;",
            "prints every answer would earn 50 of 100 points, since it passes a, c;",
        ],
    );
}

#[test]
fn a_tests_own_mode_replaces_the_problems_or_its_checker() {
    let spec = "check.program = 'no.sh'\n[[tests]]\nnames = ['2']\nmode = 'lines'\nignore = ['case', 'punctuation']";
    let stage = Stage::with(spec, &[("", "Hi, you!\r\n"), ("", "Hi, you!\r\n")]);
    stage.script("p/no.sh", "exit 1").script("a.sh", "echo hi you");
    assert_eq!(verdicts(&stage.expect("a.sh", "WA")), "WA AC");
}

#[test]
fn a_bad_case_is_refused_at_its_place() {
    for (spec, phrases) in [
        ("[[cases]]\nname = 'a'\nmode = 'regex'\nanswer = '(a'", ["problem.toml:4", "unclosed group"]),
        ("check.mode = 'regex'", ["1.ans:2", "unclosed character class"]),
        ("[[cases]]\nname = 'a'\nmode = 'regex'\nnever = ['*']", ["problem.toml", "`never` of a"]),
        ("[[cases]]\nname = '1'", ["problem.toml:2", "another test named `1`"]),
        ("[[cases]]\nname = '../a'", ["problem.toml:2", "plain path"]),
        ("[[cases]]\nname = 'a'\nexit = 256", ["problem.toml:3", "from 0 to 255"]),
        ("[[cases]]\nname = 'a'\nnever = [' ']", ["problem.toml:3", "blank"]),
        ("[check]\nignore = ['Case']", ["problem.toml:2", "`case`"]),
        ("[check]\nmode = 'regex'\ntolerance = 0", ["problem.toml:3", "no tolerance"]),
    ] {
        Stage::with(spec, &[("", "a\n[b\n")]).pansa("list p").ends(2, &phrases);
    }
}

#[test]
fn a_forbidden_word_that_is_only_in_a_prompt_is_a_near_miss() {
    let stage = Stage::new();
    stage
        .write("p/problem.toml", "check.mode = 'contains'\n[[cases]]\nname = 'a'\nanswer = 'common'\nnever = ['leap']");
    stage.script("asks", "echo 'Is it a leap year? common'").script("hedges", "echo 'It is: leap or common'");
    assert!(stage.expect("asks", "WA")["tests"][0]["near_miss"].as_str().unwrap().contains("only in a prompt"));
    assert!(stage.expect("hedges", "WA")["tests"][0]["near_miss"].is_null());
}
