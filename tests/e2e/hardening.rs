//! `pansa harden`, and how new tests join groups.

use crate::needs;
use crate::stage::Stage;

/// Says whether the spread of a list is at most k.
const SPREAD: &str = r#"#include <stdio.h>
int main(void) {
    int n, k, low = 1000, high = 0;
    scanf("%d %d", &n, &k);
    for (int i = 0, a; i < n && scanf("%d", &a); i++) {
        if (a < low) low = a;
        if (a > high) high = a;
    }
    puts(high - low > k ? "NO" : "YES");
}
"#;
const SPEC: &str = "reference = 'spread.c'\ninput = 'n: int 1..50, k: int 1..99; a: int 1..99 * n'\n";

fn spread(more: &str) -> Stage {
    let stage = Stage::new();
    stage.write("p/problem.toml", format!("{SPEC}{more}")).write("p/spread.c", SPREAD);
    stage.test("p/tests/sample/1", "2 5\n1 9\n", "NO\n").test("p/tests/secret/small-1", "2 5\n2 3\n", "YES\n");
    stage
}

#[test]
fn weak_tests_are_proved_weak_and_mended_within_their_groups() {
    needs!("gcc");
    let groups = "[[groups]]\r\nname = 'small' # at most 3\r\ntests = ['secret/small-*']\r\nranges = { n = '1..3' }\r\n\
                  [[groups]]\r\nname = 'all'\r\ntests = ['secret']\r\n";
    let stage = spread(groups);
    stage.write("pool/tie.c", SPREAD.replace("> k", ">= k")).write("pool/right.c", SPREAD.replace("1000", "100"));
    let hardened = stage.pansa("harden -p p --pool pool --budget 25s --write --json").ends(0, &[]).json();

    let survivors = hardened["survivors"].as_array().unwrap();
    assert_eq!(survivors[0]["solution"], "pool/tie.c");
    // How far the input is shrunk depends on what the budget allows, but its spread must be exactly k.
    let input = survivors[0]["input"].as_str().unwrap();
    let numbers: Vec<u32> = input.split_whitespace().map(|number| number.parse().unwrap()).collect();
    let list = &numbers[2..];
    assert_eq!(list.iter().max().unwrap() - list.iter().min().unwrap(), numbers[1], "{input}");
    assert_eq!(hardened["pool"]["undecided"], 1);
    let count = |key: &str| hardened[key].as_u64().unwrap();
    assert_eq!(count("mutants"), count("rejected") + count("undecided") + survivors.len() as u64 - 1);
    assert!(hardened["gaps"].as_array().unwrap().contains(&"n = 3 in the group `small`".into()));
    assert_eq!(count("new_tests"), 28);

    let spec = stage.read("p/problem.toml");
    assert!(spec.contains("# at most 3\r\ntests = ['secret/small-*',\r\n    \"secret/harden-01\",\r\n"), "{spec}");
    let verified = stage.pansa("verify p").ends(0, &["some test reaches each bound"]);
    assert!(!verified.stdout.contains("warning"), "{}", verified.stdout);
    assert_eq!(stage.expect("pool/tie.c", "WA")["groups"][0]["verdict"], "WA");
    stage.expect("pool/right.c", "AC");
}

#[test]
fn an_input_on_which_accepted_solutions_differ_is_shown_and_never_written() {
    needs!("gcc");
    let stage = Stage::new();
    stage.write("p/problem.toml", "reference = 'a.c'\ninput = 'n: int 1..6'\n[solutions]\n'b.c' = 'AC'");
    let program = |answer: &str| {
        format!("#include <stdio.h>\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\", {answer}); }}")
    };
    stage.write("p/a.c", program("n == 4 ? 0 : n")).write("p/b.c", program("n"));
    stage
        .pansa("harden -p p --write")
        .ends(1, &["b.c is listed as accepted, and gets WA", "│ 4", "reference may be wrong"]);
    let inputs: Vec<String> = (1..=5).map(|number| stage.read(&format!("p/tests/harden-0{number}.in"))).collect();
    assert_eq!(
        std::collections::BTreeSet::from_iter(inputs),
        ["1\n", "2\n", "3\n", "5\n", "6\n"].map(String::from).into()
    );
    assert!(!stage.path("p/tests/harden-06.in").exists());
}

#[test]
fn a_survivor_is_shown_with_its_input_and_nothing_is_written_unasked() {
    needs!("python3");
    let stage = Stage::with("reference = 'a.py'\ninput = 'n: int 1..9'", &[("1", "False"), ("9", "True")]);
    stage.write("p/a.py", "n = int(input())\nprint(n > 5)\n");
    stage.pansa("harden -p p").ends(1, &["a.py:2  > to >=", "│ 5", "the tests accept 3 wrong programs"]);
    assert!(!stage.path("p/tests/harden-01.in").exists());
    stage.pansa("harden -p boj-2342 --write").ends(2, &["read-only"]);
    stage.write("p/problem.toml", "reference = 'a.py'").pansa("harden -p p").ends(2, &["nothing to make inputs from"]);
}

#[test]
fn a_solution_that_is_to_fail_in_only_one_group_is_tried_as_a_wrong_one() {
    let spec = "reference = 'a.sh'\ninput = 'n: int 1..6'\n\
                [[groups]]\nname = 'small'\ntests = ['1']\nranges = { n = '1..3' }\n\
                [[groups]]\nname = 'big'\ntests = ['2']\n\
                [solutions]\n'b.sh' = [{ group = 'small', verdict = 'AC' }, { group = 'big', verdict = 'WA' }]\n";
    let stage = Stage::with(spec, &[("1", "1"), ("6", "6")]);
    stage.script("p/a.sh", "read n; echo $n").script("p/b.sh", "read n; [ $n = 5 ] || echo $n");
    let hardened = stage.pansa("harden -p p --json").ends(1, &[]).json();
    assert_eq!(hardened["survivors"][0]["solution"], "b.sh");
}

#[test]
fn stress_aims_at_a_group_or_at_entries_and_saves_into_the_groups_that_fit() {
    needs!("gcc");
    let more = "[[groups]]\nname = 'single'\ntests = ['secret']\nranges = { n = '1..2' }\n\
                [[groups]]\nname = 'long'\ntests = ['long-*']\nranges = { n = '40..50' }\nshape = 'sorted'\n\
                [[generate]]\nname = 'long'\nprogram = 'long.sh'\nargs = ['{seed}']\n";
    let stage = spread(more);
    stage.script("p/long.sh", "echo 45 $(($1 % 99 + 1)); seq -s ' ' 45").pansa("gen -p p").ends(0, &[]);
    stage.script("yes.sh", "echo YES");

    let found = stage.pansa("stress yes.sh -p p --entries long --no-shrink --json").json();
    assert!(found["input"].as_str().unwrap().starts_with("45 "), "{found}");
    // In `secret`, the new test would be in a group that it does not fit.
    stage.pansa("stress yes.sh -p p --group long --save").ends(1, &["saved as p/tests/stress-01.in"]);
    assert!(stage.read("p/tests/stress-01.in").starts_with("40 "));
    assert!(stage.read("p/problem.toml").contains("['long-*',\n    \"stress-01\"]"));
    stage.pansa("verify p").ends(0, &[]);
    stage.pansa("stress yes.sh -p p --group lnog").ends(2, &["did you mean `long`?"]);
}
