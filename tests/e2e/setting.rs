//! `gen`, `verify`, `new` and `list`.

use insta::assert_snapshot;

use crate::needs;
use crate::stage::{CAT, SUM, Stage};

const SPEC: &str = "reference = 'sum'\nvalidator = 'valid'\n[[generate]]\nname = 'secret/g'\ncount = 2\nprogram = 'make'\nargs = ['{seed}', '{index}']\n";

fn unfinished() -> Stage {
    let stage = Stage::with(SPEC, &[]);
    stage
        .write("p/sum", SUM)
        .script("p/make", "echo \"$1 $2\"")
        .test("p/tests/sample/1", "1 2", "3 \r\n")
        .write("p/tests/secret/hand.in", "5 5\n");
    stage.script("p/valid", "read -r a b; [ \"$b\" -lt 10 ] || { echo \"b is $b\" >&2; exit 1; }");
    stage
}

fn finished() -> Stage {
    let stage = unfinished();
    stage.pansa("gen -p p").ends(0, &[]);
    stage
}

#[test]
fn gen_writes_what_is_missing_with_seeds_that_never_change() {
    let stage = unfinished();
    stage.pansa("check -p p").ends(2, &["g-01.in is missing", "pansa gen"]);
    stage.pansa("gen -p p --check").ends(1, &["missing p/tests/secret/g-01.in", "5 files out of date"]);
    assert!(!stage.path("p/tests/secret/hand.ans").exists());
    assert_snapshot!(stage.pansa("gen -p p").ends(0, &[]).stdout, @"
      new      p/tests/secret/g-01.in
      new      p/tests/secret/g-01.ans
      new      p/tests/secret/g-02.in
      new      p/tests/secret/g-02.ans
      new      p/tests/secret/hand.ans
    4 tests, 5 files written
    ");
    assert_snapshot!(["secret/g-02.in", "secret/hand.ans"].map(|name| stage.read(&format!("p/tests/{name}"))).concat(), @"
    372559176 2
    10
    ");
    assert_eq!(stage.read("p/tests/sample/1.ans"), "3 \r\n");
    stage.write("p/tests/secret/hand.ans", "10\r\n").pansa("gen -p p --check").ends(0, &["all up to date"]);
    stage.write("p/tests/secret/hand.ans", "11\n").pansa("gen -p p").ends(0, &["changed p/tests/secret/hand.ans"]);
}

#[test]
fn gen_changes_nothing_when_anything_fails() {
    for (file, body, code, phrase) in [
        (
            "sum",
            "read -r a b; [ $b = 5 ] && exit 4; echo $((b == 2 && a == 1 ? 3 : 0))",
            3,
            "the reference got RE on secret/hand",
        ),
        ("sum", "echo 0", 3, "the reference disagrees with the answer of sample/1"),
        ("make", "echo 1 99", 3, "made an invalid input for secret/g-01: b is 99"),
        ("make", "echo 1 1; exit 1", 3, "the generator make ended with exit code 1"),
    ] {
        let stage = finished();
        let files = || {
            ["sample/1.ans", "secret/g-01.in", "secret/g-01.ans", "secret/hand.ans"]
                .map(|name| stage.read(&format!("p/tests/{name}")))
        };
        let before = files();
        stage.script(&format!("p/{file}"), body).pansa("gen -p p").ends(code, &[phrase]);
        assert_eq!(files(), before);
    }
    finished().write("p/tests/secret/hand.in", "1 50").pansa("gen -p p").ends(2, &["hand.in is invalid: b is 50"]);
}

#[test]
fn verify_shows_a_grid_and_each_fault() {
    let stage = finished();
    stage.write("p/problem.toml", format!("{SPEC}[solutions]\n'three' = ['WA', 'TLE']\n'copy' = 'WA'"));
    stage.script("p/three", "echo 3").write("p/copy", SUM).test("p/tests/secret/twin", "5 5\r\n", "10").test(
        "p/tests/secret/wide",
        "1 50",
        "51",
    );
    assert_snapshot!(stage.pansa("verify p").ends(1, &[]).screen(), @"
    p  6 tests
    ✓  1 sum   AC [time]
    ✓  2 three WA [time]
    ✗  3 copy  AC [time]

                  1   2   3
    sample/1      ·   ·   ·
    secret/g-01   ·  WA   ·
    secret/g-02   ·  WA   ·
    secret/hand   ·  WA   ·
    secret/twin   ·  WA   ·
    secret/wide   ·  WA   ·

    proved: the generated inputs are up to date (2 tests)
    proved: one solution passes every test, and no second one confirms the answers
    proved: the tests reject 1 wrong or slow solution in the stated way
    proved: the accepted solutions take under half of the time limit
    warning: secret/twin has the same input as secret/hand
    fault: the input of secret/wide is invalid: b is 50
    fault: copy should get WA, but got AC
    p has 2 faults
    ");
    stage
        .write("p/tests/secret/hand.ans", "11")
        .pansa("verify p")
        .ends(1, &["sum should get AC, but got WA on secret/hand"]);
}

#[test]
fn verify_finds_a_checker_that_accepts_junk_or_crashes_on_it() {
    let stage = Stage::with("reference = 'cat'\ncheck.program = 'checker'", &[("1\n", "1\n")]);
    stage
        .write("p/cat", CAT)
        .script("p/checker", "cmp -s \"$2\" \"$3\"")
        .pansa("verify p")
        .ends(0, &["p has no fault"]);
    stage.script("p/checker", "true").pansa("verify p").ends(1, &["the checker accepts an empty output on 1"]);
    stage
        .script("p/checker", "cmp -s \"$2\" \"$3\" || exit 101")
        .pansa("verify p")
        .ends(3, &["given nonsense words on 1"]);
}

#[test]
fn verify_warns_of_a_slow_reference_and_takes_a_folder_of_problems() {
    needs!("gcc");
    let stage = finished();
    stage.write("q/problem.toml", "reference = 'a.c'\nlimits.time = 0.5").test("q/tests/1", "", "");
    stage.write("q/a.c", "#include <time.h>\nint main() { while (clock() < 300000) {} }");
    stage.pansa("verify .").ends(0, &["p is sound", "over half the limit", "q has no fault"]);
}

#[test]
fn a_new_problem_verifies_and_never_replaces_files() {
    needs!("python3");
    let stage = Stage::new();
    for words in ["new p", "verify p", "gen -p p --check"] {
        assert!(!stage.pansa(words).ends(0, &[]).stdout.contains("warning"));
    }
    stage.pansa("new p").ends(2, &["p is not empty"]);
}

#[test]
fn a_bundled_problem_is_listed_judged_and_copied_but_not_written() {
    let stage = Stage::new();
    assert_snapshot!(stage.pansa("list").stdout, @"
    boj-2342   Dance Dance Revolution  2 s, 128 MiB, 24 tests
    boj-2494   Number Matching         2 s, 128 MiB, 27 tests
    boj-27925  Induction               1 s, 1024 MiB, 26 tests
    ");
    stage.pansa("list 2342").ends(0, &["2 s, 128 MiB", "## Input", "sample/1 answer"]);
    stage.pansa("check -p 2494").ends(0, &["tests passed"]);
    stage.pansa("gen -p 2342").ends(2, &["pansa new DIR --from boj-2342"]);
    stage.pansa("new copy --from 2342").ends(0, &[]);
    stage.pansa("check copy/solutions/greedy.rs").ends(1, &["Wrong answer"]);
}

#[test]
fn a_description_generates_within_an_entrys_and_a_groups_ranges() {
    let spec = r#"reference = "sum"
        validator = "odd"
        input = "a: int 1..1000, b: int a..1000"
        generate = [{ name = "small", count = 6, ranges = { a = "3..1000" } }, { name = "top", shape = "max", ranges = { a = 999 } }]
        groups = [{ name = "few", tests = ["small*"], ranges = { a = "1..9", b = "1..2*a" } }]"#;
    let stage = Stage::with(spec, &[]);
    stage
        .write("p/sum", SUM)
        .script("p/odd", "read -r a b; [ $((a % 2)) = 1 ]")
        .pansa("gen -p p")
        .ends(0, &["7 tests"]);
    for index in 1..=6 {
        let numbers: Vec<u32> = stage
            .read(&format!("p/tests/small-0{index}.in"))
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        assert!([3, 5, 7, 9].contains(&numbers[0]) && numbers[1] <= 2 * numbers[0], "{numbers:?}");
    }
    assert_eq!(stage.read("p/tests/top-01.in"), "999 1000\n");
    stage
        .test("p/tests/small-by-hand", "11 12", "23")
        .pansa("verify p")
        .ends(1, &["line 1: a is 11, above its maximum of 9 in the group `few`"]);
    stage
        .write("p/problem.toml", spec.replace("{ a = 999 }", "{ aa = 999 }"))
        .pansa("gen -p p")
        .ends(2, &["problem.toml:4:", "did you mean `a`?"]);
}
