//! Hints that need a real compiler or runtime.

use crate::needs;
use crate::stage::Stage;

/// Each expected hint is its kind, and a phrase of its text.
#[track_caller]
fn expect(file: &str, source: &str, verdict: &str, expected: &[(&str, &str)]) {
    let stage = Stage::with("limits = { time = 10, memory = 128 }", &[("5\n", "4000000000\n")]);
    let document = stage.write(file, source).expect(&file.replace(' ', "+"), verdict);
    let hints: Vec<(&str, &str)> = document["hints"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hint| (hint["kind"].as_str().unwrap(), hint["text"].as_str().unwrap()))
        .collect();
    let fits = hints.len() == expected.len()
        && expected.iter().all(|(kind, phrase)| hints.iter().any(|hint| hint.0 == *kind && hint.1.contains(phrase)));
    assert!(fits, "{source}\n{hints:#?}");
}

fn c(body: &str) -> String {
    format!("#include <stdio.h>\nint a[3], b[99]; int f(int n);\nint main() {{ int n; scanf(\"%d\", &n);\n{body}\n}}\n")
}

#[test]
fn sanitizers_find_the_line_in_c() {
    needs!("gcc");
    expect("a.c", &c("printf(\"%d\", a[n]);"), "WA", &[("source-line", "a.c:4: index 5 out of bounds")]);
    expect(
        "a.c",
        &c("printf(\"%d\", n * 800000000);"),
        "WA",
        &[("source-line", "a.c:4: signed integer overflow"), ("overflow", "32 bits")],
    );
    expect("my a.c", &c("printf(\"%d\", 9 / (n - 5));"), "RE", &[("source-line", "my a.c:4: division by zero")]);
    expect(
        "a.c",
        &c("return f(n); }\nint f(int n) { volatile int k = n; return f(n + 1) + k;"),
        "MLE",
        &[("stack-overflow", "half"), ("source-line", "a.c:5")],
    );
    expect("a.c", &c("printf(\"%d\", n);"), "WA", &[]);
    expect("a.c", &c("puts(\"1\"); return 1;"), "RE", &[]);
    expect(
        "a.c",
        &c("static volatile char big[200 << 20]; for (n = 0; n < sizeof big; n += 4096) big[n] = 1;"),
        "MLE",
        &[("memory-line", "a.c:4: the array `big`")],
    );
}

#[test]
fn library_assertions_find_the_line_in_cpp() {
    needs!("g++");
    let cpp = |body: &str| {
        format!(
            "#include <cstdio>\n#include <vector>\nint main() {{ std::vector<int> v(3); int n; scanf(\"%d\", &n);\n{body} }}"
        )
    };
    expect("a.cpp", &cpp("printf(\"%d\", v[n - 2]);"), "WA", &[("source-line", "a.cpp:4: an index is out of range")]);
    expect("a.cpp", &cpp("v.at(n);"), "RE", &[("source-line", "a.cpp:4: the exception 'std::out_of_range'")]);
}

#[test]
fn a_value_that_was_never_set_is_not_taken_for_an_overflow() {
    needs!("gcc");
    // `dirty` leaves large numbers on the stack, where `count` then lies.
    let source = "#include <stdio.h>
        __attribute__((noinline)) void dirty(void) { volatile int big[999]; for (int i = 0; i < 999; i++) big[i] = 2e9; }
        __attribute__((noinline)) int total(int n) { volatile int count[200]; int sum = 0; count[n]++;
            for (int i = 0; i < 200; i++) sum += i * count[i];
            return sum; }
        int main(void) { dirty(); printf(\"%d\", total(5)); }";
    expect("a.c", source, "WA", &[("source-line", "a.c:4: a value that was never"), ("uninitialised", "zero")]);
    // Each run of this prints another number, whatever its variables start as.
    let clock = "#include <time.h>\nstruct timespec t; clock_gettime(CLOCK_REALTIME, &t); printf(\"%ld\", t.tv_nsec);";
    expect("a.c", &c(clock), "WA", &[]);
}

#[test]
fn a_forgotten_freopen_is_named_only_if_it_runs() {
    needs!("gcc");
    let with = |start: &str| {
        format!("#include <stdio.h>\nlong n;\nint main() {{\n{start}\nscanf(\"%ld\", &n); printf(\"%ld\", n * 7); }}")
    };
    let both = r#"freopen("sum" ".inp", "r", stdin); freopen("sum" ".out", "w", stdout);"#;
    expect("a.c", &with(both), "WA", &[("named-file", "reads `sum.inp` and writes `sum.out`")]);
    expect("a.c", &with(r#"freopen("C:\\me\\in.txt", "r", stdin);"#), "WA", &[("named-file", "reads `in.txt`")]);
    expect("a.c", &with(&format!("#ifndef ONLINE_JUDGE\n{both}\n#endif")), "WA", &[]);
    expect("a.c", &with(&format!(r#"if (fopen("sum.inp", "r")) {{ {both} }}"#)), "WA", &[]);
}

#[test]
fn a_file_in_place_of_a_standard_stream_is_named_in_any_language() {
    needs!("python3");
    let reads = "import sys\nsys.stdin = open('input.txt')\nprint(input())";
    expect("a.py", reads, "RE", &[("source-line", "a.py:2"), ("named-file", "reads `input.txt`")]);
    expect("a.py", "print(input() * 2, file=open('out.txt', 'w'))", "WA", &[("named-file", "writes to `out.txt`")]);
    expect("a.py", "print(7, file=open('log.txt', 'w'))\nprint(input())", "WA", &[]);
}

#[test]
fn python_traces() {
    needs!("python3");
    expect(
        "s/a.py",
        "import json\ndef f():\n    json.loads('x')\nf()",
        "RE",
        &[("source-line", "a.py:3: json.decoder.JSONDecodeError")],
    );
    expect(
        "a.py",
        "def f():\n    f()\nf()",
        "RE",
        &[("source-line", "a.py:2"), ("stack-overflow", "setrecursionlimit")],
    );
    for (comment_sign, advice) in [("", "that the program sets"), ("# ", "raise Python's limit")] {
        let source = format!("import sys\n{comment_sign}sys.setrecursionlimit(3000)\ndef f():\n    f()\nf()");
        expect("a.py", &source, "RE", &[("source-line", "a.py:4"), ("stack-overflow", advice)]);
    }
    expect("a.py", "import sys\nsys.exit('see a.py:1')", "RE", &[]);
}

#[test]
fn java_traces() {
    needs!("javac");
    let java = |body: &str| {
        format!("public class Main {{ public static void main(String[] a) {{ f(); }}\nstatic void f() {{ {body} }} }}")
    };
    expect(
        "b.java",
        &java("new java.util.ArrayList<>().get(1);"),
        "RE",
        &[("source-line", "b.java:2: IndexOutOfBoundsException")],
    );
    expect("b.java", &java("f();"), "MLE", &[("source-line", "b.java:2"), ("stack-overflow", "")]);
}

#[test]
fn rust_traces() {
    expect(
        "a.rs",
        "fn main() {\nlet _: u8 = \"x\".parse().unwrap();\n}",
        "RE",
        &[("source-line", "a.rs:2: called `Result::unwrap()`")],
    );
    expect(
        "a.rs",
        "fn f(n: u64) -> u64 { std::hint::black_box(f(n + 1)) + 1 }\nfn main() { f(0); }",
        "MLE",
        &[("stack-overflow", "")],
    );
}

#[test]
fn go_traces() {
    needs!("go");
    expect(
        "b.go",
        "package main\nvar a []int\nfunc main() { a[1] = 1 }",
        "RE",
        &[("source-line", "b.go:3: index out of range")],
    );
    expect(
        "b.go",
        "package main\nfunc f() int { return f() + 1 }\nfunc main() { f() }",
        "MLE",
        &[("source-line", "b.go:2"), ("stack-overflow", "")],
    );
}

#[test]
fn javascript_traces() {
    needs!("node");
    expect("a.js", "const a = null;\na.b;", "RE", &[("source-line", "a.js:2: TypeError")]);
    expect("a.js", "\nconst f = () => f() + 1;\nf();", "MLE", &[("source-line", "a.js:2"), ("stack-overflow", "")]);
}

#[test]
fn pasted_characters_are_named_only_when_they_are_the_cause() {
    needs!("g++", "python3");
    expect(
        "a.cpp",
        "int\u{a0}main() {\n  // \u{a0}\n\u{a0} return 0; }",
        "CE",
        &[("invisible-character", "no-break spaces in a.cpp on lines 1, 3,")],
    );
    expect("a.py", "x = 1\nprint(“x”)", "CE", &[("invisible-character", "curly quotes in a.py on line 2")]);
    expect("a.cpp", "// a\u{a0}b\nconst char *s = \"“x”\";\nint main() { oops; }", "CE", &[]);
}

#[test]
fn waiting_is_told_from_computing() {
    let stage = Stage::with("limits.time = '100ms'", &[("", "")]);
    assert_eq!(stage.script("s", "sleep 9").expect("s", "TLE")["hints"][0]["kind"], "idle");
    let computing = stage.script("s", "while :; do :; done").expect("s", "TLE");
    let kinds: Vec<_> = computing["hints"].as_array().unwrap().iter().map(|hint| &hint["kind"]).collect();
    assert_eq!(kinds, ["endless-loop"]);
}

#[test]
fn a_run_of_only_some_tests_shows_no_score() {
    for spec in ["", "[[groups]]\nname = 'all'\ntests = ['secret']\npoints = 100"] {
        let stage = Stage::with(spec, &[]);
        stage.test("p/tests/sample/1", "1\n", "1\n").script("a.sh", "cat");
        stage.test("p/tests/secret/1", "2\n", "2\n").test("p/tests/secret/2", "3\n", "3\n");
        for tests in ["sample", "secret/1"] {
            let ran = stage.pansa(&format!("check a.sh -p p -t {tests}")).ends(0, &["2 other tests not run"]);
            assert!(!ran.stdout.contains("/100"), "{}", ran.stdout);
        }
    }
}
