//! Checker programs.

use crate::needs;
use crate::stage::{CAT, Stage, verdicts};

#[test]
fn testlib_codes_become_verdicts_and_anything_else_is_a_judge_error() {
    let tests = ["0", "1", "2", "3", "7", "42", "kill"].map(|code| (code, "answer\r\n"));
    let stage = Stage::with("check.program = 'checker'", &tests);
    stage.script("p/checker", "cmp -s \"$1\" \"$2\" && [ \"$(cat \"$3\")\" = answer ] || exit 9\nread -r code <\"$2\"; echo \"said $code\" >&2; [ \"$code\" = kill ] && kill -SEGV $$; exit \"$code\"");
    let document = stage.write("cat", CAT).expect("cat", "JE");
    assert_eq!(verdicts(&document), "AC WA PE JE JE JE JE");
    assert_eq!((&document["tests"][1]["message"], &document["score"]), (&"said 1".into(), &serde_json::Value::Null));
}

#[test]
fn a_kattis_checker_reads_stdin_and_leaves_a_message() {
    let stage =
        Stage::with("check = { program = 'checker', protocol = 'kattis' }", &[("42", "x"), ("43", "x"), ("0", "x")]);
    stage.script("p/checker", "read -r code; cat \"$2\" >\"$3judgemessage.txt\"; exit \"$code\"");
    let document = stage.write("cat", CAT).check("cat");
    assert_eq!((verdicts(&document).as_str(), &document["tests"][1]["message"]), ("AC WA JE", &"x".into()));
}

#[test]
fn an_uncaught_exception_is_not_a_wrong_answer() {
    for (tool, name, source) in [
        ("python3", "checker.py", "int('x')"),
        (
            "javac",
            "Checker.java",
            "public class Checker { public static void main(String[] a) { Integer.parseInt(a[0]); } }",
        ),
        ("node", "checker.js", "null.x"),
        ("go", "checker.go", "package main\nfunc main() { panic(1) }"),
    ] {
        needs!(tool);
        let stage = Stage::with(&format!("check.program = '{name}'"), &[("", "")]);
        let document = stage.write(&format!("p/{name}"), source).write("cat", CAT).expect("cat", "JE");
        assert_eq!(document["tests"][0]["message"], "the checker crashed", "{name}");
    }
}

#[test]
fn a_checker_that_hangs_or_does_not_compile_is_a_judge_error() {
    let stage = Stage::with("check.program = 'checker'\nlimits.tools.time = 1", &[("", "")]);
    stage.script("p/checker", "sleep 60").write("cat", CAT).expect("cat", "JE");
    stage.write("p/problem.toml", "check.program = 'c.rs'").write("p/c.rs", "fn main() { oops }");
    stage.pansa("check cat -p p").ends(3, &["the checker c.rs does not compile", "oops"]);
}

#[test]
fn a_student_gets_the_message_that_is_meant_for_teams() {
    let stage = Stage::with("check = { program = 'checker', protocol = 'kattis' }", &[]);
    stage.script("p/checker", "echo juries >\"$3judgemessage.txt\"; echo teams >\"$3teammessage.txt\"; exit 43");
    stage.test("p/tests/sample/1", "", "").write("cat", CAT);
    assert_eq!(
        ["cat", "cat --feedback student"].map(|words| stage.check(words)["tests"][0]["message"].clone()),
        ["juries", "teams"]
    );
}

#[test]
fn a_checker_that_accepts_junk_is_reported_by_each_command_that_relies_on_it() {
    let spec = "reference = 'cat'\ninput = 'n: int 1..9'\ncheck.program = 'checker'\ngrading.files = ['cat']";
    let stage = Stage::with(spec, &[("1", "1")]);
    stage.write("p/cat", CAT).write("class/a/cat", CAT);
    let commands =
        ["check p/cat", "check class/a --feedback student", "stress p/cat --budget 0.1s", "grade class --out out"];

    stage.script("p/checker", "cmp -s \"$2\" \"$3\" && echo AC || echo WA");
    for command in commands {
        stage.pansa(&format!("{command} -p p")).ends(0, &["the checker accepts an empty output on test 1"]);
    }
    stage.script("p/checker", "cmp -s \"$2\" \"$3\"");
    for command in commands {
        let ran = stage.pansa(&format!("{command} -p p")).ends(0, &[]);
        assert!(!ran.stdout.contains("accepts") && !ran.stderr.contains("accepts"), "{command}");
    }
}
