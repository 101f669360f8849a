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
