//! `pansa export`. pansa reads its own export as it would any Kattis package, which runs the scripts in it.

use crate::needs;
use crate::stage::{SUM, Stage};

const SPEC: &str = r#"
title = "Sum & <Co>"
reference = "sum.py"
input = "a: int 1..99, b: int 1..99 where a != b"
validator = "odd.py"
[check]
program = "checker.py"
[solutions]
"small.py" = "WA"
"crash.py" = "RE"
[[groups]]
name = "small ones"
tests = ["1"]
points = 30
ranges = { a = "1..9" }
[[groups]]
name = "all"
tests = ["1", "2", "3"]
points = 70
scoring = "sum"
"#;

#[test]
fn a_package_gives_the_same_scores_and_refuses_the_same_inputs() {
    needs!("python3");
    let stage = Stage::with(SPEC, &[("1 2", "3"), ("10 21", "31"), ("11 20", "31")]);
    stage.test("p/tests/sample/1", "2 3", "5").write("p/statement.md", "# Title\n\nAdd 100% of $a_1$.\n");
    stage
        .write("p/sum.py", "print(sum(map(int, input().split())))")
        .write("p/small.py", "print(3)")
        .write("p/crash.py", "exit(1)");
    stage.write("p/odd.py", "exit(1 - sum(map(int, input().split())) % 2)");
    stage.write(
        "p/checker.py",
        "import sys\nexit(open(sys.argv[2], 'rb').read().split() != open(sys.argv[3], 'rb').read().split())",
    );
    stage.pansa("export -p p --to kattis --out sum").ends(0, &["problemtools works out its own", "wrote sum"]);
    stage.pansa("export -p p --to kattis --out sum").ends(2, &["not empty"]);

    assert!(stage.read("sum/problem_statement/problem.en.tex").contains("Sum \\& $<$Co$>$}\n\nAdd 100\\% of $a_1$."));
    assert!(stage.path("sum/submissions/partially_accepted/small.py").exists());
    let verified = stage.pansa("verify sum --json").ends(0, &[]).json();
    assert_eq!(verified["problems"][0]["solutions"].as_array().unwrap().len(), 3);
    for problem in ["p", "sum"] {
        assert_eq!(stage.pansa(&format!("check p/small.py -p {problem} --json")).json()["score"], 53.33, "{problem}");
    }
    stage.test("sum/data/secret/001-small-ones/8", "10 1", "11").test("sum/data/secret/002-all/9", "1 3", "4");
    stage.pansa("verify sum").ends(1, &["8 is invalid: line 1: expected a, an integer from 1 to 9", "9 is invalid"]);
}

#[test]
fn what_would_change_a_verdict_is_refused_by_name() {
    let stage = Stage::with("reference = 'sum.sh'\n[check]\nmode = 'contains'\nexit = 3", &[("1 2", "3")]);
    stage.write("p/sum.sh", SUM).pansa("export -p p --to kattis --out sum").ends(2, &["`exit`; the mode `contains`"]);
    stage.write("p/problem.toml", "reference = 'sum.sh'").test("p/tests/1", "1 2", "4");
    stage.pansa("export -p p --to kattis --out sum").ends(2, &["nothing is written"]);
    assert!(!stage.path("sum").exists());
}

#[test]
fn a_statement_stays_text_and_shows_no_secret() {
    let stage = Stage::with("[limits]\ntime = '3s'", &[("secret input", "1")]);
    let statement = "# A <i>\n\n<script>alert(1)</script>\n\n<!-- a\nnote -->\n\n[x](javascript:alert(1)) ![y](../outside.png) \
                     $n \\le \\text{<script>}$ $\\nonsense$\n";
    stage.write("p/statement.md", statement).write("outside.png", "png").test("p/tests/sample/1", "<in>", "out");
    stage.pansa("export -p p --to html --out a.html").ends(0, &["HTML in statement.md", "outside.png", "nonsense"]);
    let page = stage.read("a.html");
    for shown in ["3 s of time", "&lt;in&gt;", "<mo>≤</mo>", "&lt;script&gt;alert"] {
        assert!(page.contains(shown), "{shown}: {page}");
    }
    for hidden in ["<script>", "javascript:", "secret input", "note -->", "base64"] {
        assert!(!page.contains(hidden), "{hidden}: {page}");
    }
}

#[test]
fn the_setters_notes_are_left_out_and_the_text_beside_them_stays() {
    let stage = Stage::with("", &[("1", "1")]);
    stage.write("p/statement.md", "<!-- todo --> Print modulo 7.\n\n<p>pic</p> <!-- use dp -->\n");
    stage.pansa("export -p p --to html --out a.html").ends(0, &[]);
    let listed = |flag: &str| stage.pansa(&format!("list ./p {flag}")).ends(0, &[]).stdout;
    for shown in [stage.read("a.html"), listed(""), listed("--json")] {
        assert!(shown.contains("Print modulo 7.") && shown.contains("pic"), "{shown}");
        assert!(!shown.contains("todo") && !shown.contains("use dp"), "{shown}");
    }
}

#[test]
fn a_checker_that_may_give_scores_is_noticed_although_no_solution_gets_one() {
    needs!("python3");
    let spec = "reference = 'sum.sh'\n[check]\nprogram = 'checker.py'\n";
    let stage = Stage::with(&format!("{spec}score = 'fraction'"), &[("1 2", "3")]);
    let checker =
        "import sys\nexit(open(sys.argv[2], 'rb').read().split() != open(sys.argv[3], 'rb').read().split())\n";
    stage.write("p/sum.sh", SUM).write("p/checker.py", checker);
    stage.pansa("export -p p --to kattis --out stated").ends(2, &["a checker's scores", "remove `score`"]);

    let plain = stage.write("p/problem.toml", spec).pansa("export -p p --to kattis --out plain").ends(0, &[]);
    assert!(!(plain.stdout + &plain.stderr).contains("quitp"));
    stage.write("p/checker.py", format!("def quitp(points): exit(7)\n{checker}"));
    stage.pansa("export -p p --to kattis --out unstated").ends(0, &["checker.py has `quitp`"]);
}

#[test]
fn a_test_outside_the_only_group_still_earns_nothing() {
    let spec = |tests: &str| format!("reference = 'sum.sh'\n[[groups]]\nname = 'all'\ntests = {tests}\npoints = 100\n");
    let stage = Stage::with(&spec("['1']"), &[("1 2", "3"), ("2 2", "4")]);
    stage.write("p/sum.sh", SUM).script("three.sh", "echo 3");
    stage.pansa("export -p p --to kattis --out part").ends(0, &[]);
    for problem in ["p", "part"] {
        assert_eq!(stage.pansa(&format!("check three.sh -p {problem} --json")).json()["score"], 100.0, "{problem}");
    }
    stage.write("p/problem.toml", spec("['1', '2']")).pansa("export -p p --to kattis --out whole").ends(0, &[]);
    assert!(!stage.read("whole/problem.yaml").contains("scoring"));
}

#[test]
fn a_solution_with_other_whitespace_is_wrong_where_the_package_is_exact() {
    needs!("python3");
    let spec = |mode: &str| format!("reference = 'a.py'\n[check]\nmode = '{mode}'\n[solutions]\n'wide.py' = 'PE'\n");
    let stage = Stage::with(&spec("exact"), &[("1\n", "1 2\n")]);
    stage.write("p/a.py", "print('1 2')").write("p/wide.py", "print('1  2')");
    stage.pansa("export -p p --to kattis --out exact").ends(0, &[]);
    assert!(stage.path("exact/submissions/wrong_answer/wide.py").exists());
    stage.write("p/problem.toml", spec("lines"));
    stage.pansa("export -p p --to kattis --out lines").ends(0, &["wide.py is left out"]);
}
