//! What `pansa verify` proves and warns of, and what `pansa gen` runs again.

use crate::needs;
use crate::stage::{SUM, Stage};

#[test]
fn weak_or_forgotten_parts_of_a_problem_get_a_warning_each() {
    let spec = "reference = 'solutions/no.sh'\ninput = 'n: int 1..1e5'\n\
                [[groups]]\nname = 'g'\ntests = ['1', '2']\n[[generate]]\nname = 'made'\nranges = { n = 20 }";
    let stage = Stage::with(spec, &[("1", "-1"), ("2", "-1")]);
    stage.script("p/solutions/no.sh", "echo -1").write("p/solutions/old.py", "").test("p/tests/made-01", "19", "-1");
    stage.pansa("verify p").ends(
        0,
        &[
            "3 of 3 tests have the answer `-1`",
            "n = 100000 (the nearest is 19)",
            "stale generated tests: made-01",
            "earn no points: made-01",
            "were not run: solutions/old.py",
            "there is no sample",
            "p has no fault, but 6 warnings",
        ],
    );
}

#[test]
fn the_matrix_gives_each_groups_score_or_its_bounds() {
    let spec = "reference = 'sum.sh'\n[solutions]\n'<b>.sh' = 'WA'\n\
                [[groups]]\nname = 'first'\ntests = ['1']\npoints = 50\n[[groups]]\nname = 'second'\ntests = ['2']\npoints = 50";
    let stage = Stage::with(spec, &[("1 2", "3"), ("2 2", "4")]);
    stage.write("p/sum.sh", SUM).script("p/<b>.sh", "echo 4");
    let whole = stage.pansa("verify p --report html=matrix.html");
    let matrix = |screen: String| screen.split("\n\n").nth(1).unwrap().to_owned();
    insta::assert_snapshot!(matrix(whole.screen()), @"
                         1   2
    first (50 points)   50   0
      1                  ·  WA
    second (50 points)  50  50
      2                  ·   ·
    ");
    let page = stage.read("matrix.html");
    assert!(page.contains("&lt;b&gt;.sh") && page.contains("second (50 points)") && !page.contains("<b>"), "{page}");

    stage.pansa("verify p --fail-fast").ends(0, &["0–50"]);
    assert_eq!(stage.pansa("verify p --fail-fast --json").json()["problems"][0]["solutions"][1]["score_at_most"], 50.0);
}

#[test]
fn what_must_be_refused_is_tried() {
    let spec = "reference = 'sum.sh'\ninput = 'a: int 0..9, b: int 1..9'\n[check]\nmode = 'tokens'\n\
                [[refuse]]\ninput = '1 0'\n[[refuse]]\ntest = '1'\noutput = 4\n[[refuse]]\ninput = '2 2'\noutput = 3\n";
    let stage = Stage::with(spec, &[("1 2", "3")]);
    stage.write("p/sum.sh", SUM).pansa("verify p").ends(0, &["what `[[refuse]]` lists is refused (3 cases)"]);
    stage.write("p/problem.toml", spec.replace("'1 0'", "'0 1'").replace("output = 3", "output = ' 4'"));
    stage
        .pansa("verify p")
        .ends(1, &["problem.toml:5: this input must be refused", "problem.toml:10: this output must"]);
    stage.write("p/problem.toml", spec.replace("test = '1'", "")).pansa("verify p").ends(2, &["problem.toml:7"]);
}

#[test]
fn a_time_limit_that_a_slow_solution_only_just_misses_gets_a_better_one() {
    needs!("gcc");
    let stage =
        Stage::with("reference = 'quick.c'\n[limits]\ntime = '500ms'\n[solutions]\n'slow.c' = 'TLE'", &[("", "")]);
    // It goes by its own CPU time, so the machine's speed does not matter.
    let spin = |micros: u32| format!("#include <time.h>\nint main() {{ while (clock() < {micros}); }}");
    stage.write("p/quick.c", spin(0)).write("p/slow.c", spin(640_000));
    stage.pansa("verify p -j 1").ends(0, &["slow.c is too slow, but only just", "a time limit of 400 ms"]);
}

#[test]
fn gen_runs_only_what_has_changed_and_check_runs_everything() {
    let spec = "reference = 'cat.sh'\n[[generate]]\nname = 'a'\nprogram = 'echo.sh'\nargs = [1]\n\
                [[generate]]\nname = 'b'\nprogram = 'echo.sh'\nargs = [2]\n";
    let stage = Stage::with(spec, &[]);
    stage.script("p/cat.sh", "cat").script("p/echo.sh", "echo $1");
    let generate = |flags: &str| {
        let document = stage.pansa(&format!("gen -p p --json{flags}")).json();
        (document["remembered"].as_u64().unwrap(), document["changes"].as_array().unwrap().len())
    };
    assert_eq!(
        [generate(""), generate(""), generate(" --check"), generate(" --again")],
        [(0, 4), (2, 0), (0, 0), (0, 0)]
    );
    stage.write("p/problem.toml", spec.replace("[2]", "[3]"));
    assert_eq!(generate(""), (1, 2));
    stage.write("p/tests/a-01.ans", "7\n");
    assert_eq!(generate(""), (1, 1));
    stage.write("p/tests/a-01.in", "7\n");
    assert_eq!(generate(""), (1, 1));
    stage.script("p/cat.sh", "echo 0");
    assert_eq!(generate(""), (0, 2));
    stage.script("p/echo.sh", "echo 5");
    assert_eq!(generate(""), (0, 2));
}

#[test]
fn gen_says_when_it_departs_from_an_entry_and_covers_what_it_is_asked_to() {
    let tree = "reference = 'cat.sh'\ninput = 'n: int 2..500; repeat n-1, tree: u: int 1..n, v: int 1..n'\n[[generate]]\nname = 't'\n";
    let stage = Stage::with(&format!("{tree}size = 'largest'\nshape = 'star'\nranges = {{ u = 1 }}"), &[]);
    stage.script("p/cat.sh", "cat");
    for _ in 0..2 {
        stage
            .pansa("gen -p p")
            .ends(0, &["t-01: no valid input was found with the size `largest` and the shape `star`"]);
    }

    stage
        .write("p/problem.toml", format!("{tree}cover = 'all'\nranges = {{ n = 2 }}"))
        .pansa("gen -p p")
        .ends(0, &["2 tests"]);
    assert_eq!(stage.read("p/tests/t-01.in") + &stage.read("p/tests/t-02.in"), "2\n1 2\n2\n2 1\n");
    stage.write("p/problem.toml", format!("{tree}cover = 'bounds'")).pansa("gen -p p").ends(0, &["6 tests"]);
    stage.pansa("verify p").ends(0, &["some test reaches each bound"]);
    stage.write("p/problem.toml", format!("{tree}cover = 'all'")).pansa("gen -p p").ends(2, &["more than 1000 inputs"]);
}
