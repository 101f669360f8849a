//! Scores from a checker, limits by group, named files, and graders.

use serde_json::json;

use crate::needs;
use crate::stage::{CAT, Stage, verdicts};

#[test]
fn a_checker_gives_scores_by_either_convention() {
    let groups = "groups = [{ name = 'a', tests = ['*'], points = 30, scoring = 'sum' }, { name = 'b', tests = ['1', '2'], points = 70, scoring = 'min' }]";
    let stage = Stage::with(
        &format!("{groups}\ncheck = {{ program = 'c', score = 'percent' }}"),
        &[("100", ""), ("50", ""), ("0", "")],
    );
    stage.write("cat", CAT).script("p/c", "echo \"points $(cat \"$2\") fair\" >&2; exit 7");
    let document = stage.check("cat");
    assert_eq!((verdicts(&document).as_str(), &document["score"]), ("AC AC WA", &json!(50.0)));
    assert_eq!(document["tests"][1]["credit"], json!({"fraction": 0.5}));
    stage.write("p/problem.toml", format!("{groups}\ncheck.program = 'c'")).expect("cat", "JE");

    stage.write("p/problem.toml", format!("{groups}\ncheck = {{ program = 'c', protocol = 'kattis' }}"));
    stage.script("p/c", "echo 0.25 >\"$3score_multiplier.txt\"; exit 42");
    stage.pansa("check cat -p p").ends(0, &["25%", "score 25/100"]);
    for wrong in [
        "echo -1 >\"$3score.txt\"; exit 42",
        "echo 11 >\"$3score.txt\"; exit 42",
        "echo nan >\"$3score.txt\"; exit 42",
        "echo 1 >\"$3score.txt\"; exit 43",
    ] {
        assert!(stage.script("p/c", wrong).expect("cat", "JE")["score"].is_null());
    }
}

#[test]
fn a_shared_test_is_held_to_each_groups_own_limits() {
    needs!("python3");
    let spec = "groups = [
        { name = 'tight', tests = ['1', '2'], points = 40, limits.memory = 40 },
        { name = 'loose', tests = ['2', '3'], points = 60, limits = { memory = 1, python.memory = 200 } }]";
    let stage = Stage::with(spec, &[("1", ""), ("80", ""), ("80", "")]);
    let document = stage.write("a.py", "held = b'x' * (int(input()) << 20)").check("a.py");
    assert_eq!(
        (verdicts(&document).as_str(), &document["score"], &document["groups"][0]["verdict"]),
        ("AC AC AC", &json!(60.0), &json!("MLE"))
    );
    assert_eq!(verdicts(&stage.test("p/tests/1", "80", "").check("a.py")), "MLE AC AC");
    assert_eq!(stage.check("a.py --memory-limit 200")["score"], 100.0);
}

#[test]
fn input_and_output_may_be_named_files() {
    let stage = Stage::with("files = { input = 'a.in', output = 'a.out' }\nlimits.output = '1KiB'", &[("1\n", "1\n")]);
    for (solution, verdict) in [
        ("cp a.in a.out; echo noise", "AC"),
        ("cat >a.out", "WA"),
        ("ln -s a.in a.out", "WA"),
        ("seq 1000 >a.out", "OLE"),
        ("exit 3", "RE"),
    ] {
        assert_eq!(stage.script("a", solution).check("a")["verdict"], verdict, "{solution}");
    }
    stage.script("a", "cat a.in").pansa("check a -p p").ends(1, &["wrote no file `a.out`"]);
}

#[test]
fn tests_may_have_arguments_files_and_an_order_of_their_own() {
    let spec = "order = ['3', '1']\n[[tests]]\nnames = ['2', '3']\nargs = ['data/x.in']";
    let stage = Stage::with(spec, &[("a\n", "a\n"), ("", "b\n"), ("", "c\n")]);
    let document = stage.write("p/tests/2.files/data/x.in", "b\n").script("a", "cat \"$@\"").check("a");
    assert_eq!((verdicts(&document).as_str(), &document["tests"][0]["name"]), ("RE AC AC", &json!("3")));
}

#[test]
fn a_grader_is_built_with_the_solution() {
    needs!("g++", "python3", "javac");
    let spec = "[grader]\nsolution = 'answer'\nfolders = { cpp = 'cpp', python = 'py', java = 'java' }";
    let stage = Stage::with(spec, &[("4\n", "8\n")]);
    stage.write("p/cpp/task.h", "int twice(int);");
    stage.write(
        "p/cpp/grader.cpp",
        "#include <cstdio>\n#include \"task.h\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }",
    );
    stage.write("a.cpp", "#include <task.h>\nint twice(int n) { return 2 * n; }").expect("a.cpp", "AC");
    stage.write("p/py/main.py", "from answer import twice\nprint(twice(int(input())))");
    stage.write("main.py", "def twice(n): return 2 * n").expect("main.py", "AC");
    stage.write(
        "p/java/Driver.java",
        "public class Driver { public static void main(String[] a) { System.out.println(Task.twice(4)); } }",
    );
    stage.write("x.java", "public class Task { static int twice(int n) { return 2 * n; } }").expect("x.java", "AC");
    stage.write("whole.cpp", "#include <cstdio>\nint main() { puts(\"8\"); }").expect("whole.cpp", "CE");
    stage.write("p/problem.toml", format!("{spec}\noptional = true")).expect("whole.cpp", "AC");
    stage.write("class/mina.py", "def twice(n): return 2 * n").pansa("grade class -p p --out out").ends(0, &[]);
    assert!(stage.read("out/grades.csv").contains("mina,100"));
}

#[test]
fn verify_holds_a_solution_to_each_of_its_rules() {
    let stage = Stage::with("", &[("1\n", "1\n"), ("2\n", "3\n")]);
    stage.write("p/cat", CAT).script("p/right", "read -r n; echo $((2 * n - 1))");
    for (rule, code, phrase) in [
        ("[{ score = [40, 50], every = ['AC', 'WA'] }, { tests = ['2'], some = 'WA' }]", 0, "has no fault"),
        ("{ score = 30 }", 1, "cat should score 30, but scored 50"),
        ("{ every = 'AC' }", 1, "cat may get only AC, but got WA on 2"),
        ("{ tests = ['1'], some = 'WA' }", 1, "should get WA on one of the tests"),
        ("{ message = 'oops' }", 1, "should make the checker say `oops`"),
        ("{ scor = 1 }", 2, "did you mean `score`"),
    ] {
        stage
            .write("p/problem.toml", format!("reference = 'right'\n[solutions]\ncat = {rule}"))
            .pansa("verify p")
            .ends(code, &[phrase]);
    }
}
