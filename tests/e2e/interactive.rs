//! Problems with an interactor, and those that run a solution more than once.

use crate::needs;
use crate::stage::{Stage, verdicts};

/// Says the input's number, and wants its double back.
const DOUBLING: &str = r#"read -r n <"$1"; echo "$n"; read -r reply
[ "$reply" = $((2 * n)) ] && exit 42
echo "wanted $((2 * n))" >"$3judgemessage.txt"; exit 43"#;
const DOUBLER: &str = "read -r n; echo $((2 * n))";

fn kattis(interactor: &str) -> Stage {
    let stage = Stage::with("limits.time = 0.3\ncheck = { interactor = 'talk', protocol = 'kattis' }", &[]);
    stage.write("p/tests/1.in", "21\n").script("p/talk", interactor);
    stage
}

#[test]
fn blame_falls_as_in_problemtools() {
    let stage = kattis(DOUBLING);
    for (solution, verdict) in [
        (DOUBLER, "AC"),
        ("read -r n; echo $((2 * n)); cat; echo more; echo more", "AC"),
        ("echo 0; cat; exit 1", "WA"),
        ("echo 0; while :; do echo 0; done", "WA"),
        ("exit 0", "WA"),
        ("exit 1", "RE"),
        ("exec >&-; sleep 0.5; exit 1", "RE"),
        ("read -r n; echo $((2 * n)); cat; exit 1", "RE"),
        ("read -r n; echo $((2 * n)); while :; do echo; done", "TLE"),
        ("cat >/dev/null", "TLE"),
    ] {
        assert_eq!(stage.script("a", solution).check("a")["verdict"], verdict, "{solution}");
    }
    stage.script("p/talk", "read -r reply; exit 1").script("a", "exit 1").expect("a", "JE");
}

#[test]
fn a_failure_shows_the_dialogue() {
    let stage = kattis(&format!("for i in $(seq 15); do echo \"ping $i\"; read -r reply; done\n{DOUBLING}"));
    stage.script("a", "while read -r word n; do printf 'pong\\033 %s\\n' \"$n\"; done");
    insta::assert_snapshot!(stage.pansa("check a -p p").ends(1, &[]).screen(), @r"
    a (script) on p
      WA   1 [time] [memory]  wanted 42

    Wrong answer on 1
      wanted 42
    input
       1 │ 21
    dialogue < interactor  > solution
    <  1 │ ping 1
    >  2 │ pong\x1b 1
    <  3 │ ping 2
    >  4 │ pong\x1b 2
    <  5 │ ping 3
    >  6 │ pong\x1b 3
         │ … 12 more lines
    < 19 │ ping 10
    > 20 │ pong\x1b 10
    < 21 │ ping 11
    > 22 │ pong\x1b 11
    < 23 │ ping 12
    > 24 │ pong\x1b 12
    < 25 │ ping 13
    > 26 │ pong\x1b 13
    < 27 │ ping 14
    > 28 │ pong\x1b 14
    < 29 │ ping 15
    > 30 │ pong\x1b 15
    < 31 │ 21
    > 32 │ pong\x1b

    WA  0/1 test passed · slowest [..] of 300 ms · peak [..] of 256 MiB
    ");
}

#[test]
fn a_solution_that_does_not_flush_is_told_so() {
    needs!("gcc");
    let stage = kattis(DOUBLING);
    let source = "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); FLUSH; scanf(\"%d\", &n); }";
    let document = stage.write("a.c", source.replace("FLUSH", "")).expect("a.c", "TLE");
    assert_eq!(document["hints"][0]["kind"], "flush");
    stage.write("a.c", source.replace("FLUSH", "fflush(stdout)")).expect("a.c", "AC");
}

#[test]
fn an_interactor_that_thinks_long_costs_the_solution_nothing() {
    let stage = kattis(&format!("timeout 2.5 sh -c 'while :; do :; done'\n{DOUBLING}"));
    stage.script("a", DOUBLER).expect("a", "AC");
}

#[test]
fn an_interactor_may_end_the_input_and_go_on_reading() {
    let stage = kattis("seq 100000; exec >&-; [ \"$(cat)\" = 100000 ] && exit 42; exit 43");
    stage.script("a", "wc -l").expect("a", "AC");
}

#[test]
fn a_testlib_interactor_hands_its_file_to_the_checker() {
    let spec = "reference = 'right'\ninput = 'n: int 1..99'\ncheck = { interactor = 'talk', program = 'check' }";
    let stage = Stage::with(spec, &[]);
    stage.write("p/tests/1.in", "21\n").write("p/tests/2.in", "4\n").script("p/right", DOUBLER);
    stage.script("p/talk", "cat \"$1\"; read -r reply; echo \"$reply\" >\"$2\"; [ \"$reply\" != x ] || exit 2");
    stage.script("p/check", "cmp -s \"$2\" \"$3\"");
    stage.pansa("gen -p p").ends(0, &[]);
    assert_eq!(stage.read("p/tests/1.ans"), "42\n");
    assert_eq!(verdicts(&stage.script("a", "echo 42").check("a")), "AC WA");
    assert_eq!(verdicts(&stage.script("a", "echo x").check("a")), "PE PE");
    stage.script("a", "read -r n; [ $n -lt 7 ] && echo $((2 * n))\nexit 0");
    assert_eq!(stage.pansa("stress a -p p --seed 1 --json").json()["input"], "7\n");
}

#[test]
fn a_second_pass_gets_what_the_checker_leaves_and_nothing_of_the_first() {
    let stage = Stage::with("check = { program = 'check', protocol = 'kattis', passes = 2 }", &[("hide abc\n", "")]);
    let checker = r#"read -r said
if [ -e "$3secret" ]; then [ "$said" = "$(cat "$3secret")" ] && exit 42; exit 43; fi
cut -d' ' -f2 "$1" >"$3secret"; echo "show $said" >"$3nextpass.in"; exit 42"#;
    stage.script("p/check", checker).script("a", "read -r what word; echo \"$word\" | tr a-z n-za-m").expect("a", "AC");
    let document = stage.script("a", "read -r what word; cat note; echo \"$word\" >note; echo x").expect("a", "WA");
    assert_eq!(document["tests"][0]["message"], "pass 2: the checker rejected the output");
    stage.script("p/check", "echo more >\"$3nextpass.in\"; exit 42").expect("a", "JE");
}
