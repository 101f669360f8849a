//! What is said after a TLE or an MLE, and the search for the slowest input.
//!
//! The programs here watch their own CPU time, or never end, so that nothing depends on the machine's speed.

use serde_json::Value;

use crate::needs;
use crate::stage::Stage;

fn hint<'a>(document: &'a Value, kind: &str) -> Option<&'a Value> {
    document["hints"].as_array().unwrap().iter().find(|hint| hint["kind"] == kind)
}

fn text_of<'a>(document: &'a Value, kind: &str) -> &'a str {
    hint(document, kind).and_then(|hint| hint["text"].as_str()).unwrap_or_else(|| panic!("no {kind} in {document}"))
}

/// Line 3 of each program spends its time inside a library or an inner loop, and never ends.
#[test]
fn each_language_gets_its_hot_line() {
    needs!("g++", "rustc", "python3", "pypy3", "javac", "go", "node");
    let stage = Stage::with("limits.time = 0.5", &[("1000 1000\n", "")]);
    let python = "a = list(range(99999))\nn = 0\nwhile True: n += -1 in a\n";
    for (file, flags, code, cause) in [
        (
            "풀이.py",
            "",
            "a = list(range(99999))\nwhile True:\n    if -1 not in a:\n        a.append(1)",
            "a set does not",
        ),
        ("b.py", "--lang pypy", python, ""),
        (
            "a.cpp",
            "",
            "#include <vector>\n__attribute__((noipa)) int f(std::vector<int> v) { return v[0]; }\n\
             int main() { std::vector<int> v(9999); for (;;) v[1] += f(v); }",
            "`f` takes `v` by value",
        ),
        ("a.rs", "", "fn main() {\nlet v = vec![1u64; 99999];\nwhile !std::hint::black_box(&v).contains(&2) {}\n}", ""),
        (
            "A.java",
            "",
            "public class A { public static void main(String[] args) {\nvar a = new java.util.ArrayList<>(java.util.Collections.nCopies(99999, 1));\n\
             while (!a.contains(2));\n} }",
            "`HashSet`",
        ),
        (
            "a.go",
            "",
            "package main\nvar a = make([]int, 999)\nfunc main() { for a[0] == 0 { for i := range a { a[i] *= 3 } } }",
            "",
        ),
        ("a.js", "", "const a = Array(99999).fill(1);\nfor (;;)\n  if (a.includes(2)) break;", ""),
    ] {
        let document = stage.write(file, code).pansa(&format!("check {file} -p p --json {flags}")).ends(1, &[]).json();
        assert!(text_of(&document, "hot-line").starts_with(&format!("{file}:3: ")), "{document}");
        match cause {
            "" => assert!(hint(&document, "slow-code").is_none(), "{document}"),
            _ => assert!(text_of(&document, "slow-code").contains(cause), "{document}"),
        }
    }
}

const SIZES: &str = "reference = 'zero'\ninput = 'n: int 1..900, m: int 1..900; a: int 1..9 * n; b: int 1..9 * m'\n\
                     [limits]\ntime = 0.3\nmemory = '64MiB'";

/// A problem with one hidden test in which n and m are 900, and a C program that reads them and then runs `body`.
fn stage_with(body: &str) -> Stage {
    let stage = Stage::new();
    stage.write("p/problem.toml", SIZES).script("p/zero", "echo 0").test("p/tests/sample/1", "1 1\n1\n1\n", "0\n");
    let list = ["7"; 900].join(" ");
    stage.test("p/tests/secret/1", format!("900 900\n{list}\n{list}\n"), "0\n");
    let start = "#include <stdio.h>\n#include <string.h>\n#include <time.h>\nchar table[900][900][200];\n";
    stage.write("a.c", format!("{start}int main() {{ long n, m; scanf(\"%ld %ld\", &n, &m);\n{body}\nputs(\"0\"); }}"));
    stage
}

#[test]
fn growth_names_the_size_that_matters_and_comes_after_the_verdict() {
    needs!("gcc");
    let stage = stage_with("for (long end = clock() + 20 * m * m; clock() < end;);");
    let shown = stage.pansa("check a.c -p p --report json=a.json --report html=a.html").ends(1, &["● measured"]).stdout;
    assert!(shown.find("TLE  1/2").unwrap() < shown.find("Time grows like m² ").expect(&shown));
    let document: Value = serde_json::from_str(&stage.read("a.json")).unwrap();
    assert!(text_of(&document, "growth").contains("n hardly matters. At m = 900 it needs about "), "{document}");
    assert_eq!(hint(&document, "growth").unwrap()["exponent"].as_f64().map(f64::round), Some(2.0));
    assert!(stage.read("a.html").contains("<svg class=\"plot\""));

    for flags in ["--no-hints", "--feedback student"] {
        let document = stage.pansa(&format!("check a.c -p p --json {flags}")).ends(1, &[]).json();
        assert_eq!((&document["verdict"], &document["hints"]), (&"TLE".into(), &Value::Array(Vec::new())));
    }
}

/// This program's steps grow like m², but it pads its time inside the C library until that grows like m^1.5.
#[test]
fn steps_are_counted_where_the_times_show_no_usual_law() {
    needs!("gcc");
    let stage = stage_with(
        "for (volatile long k = 0; k < 100 * m * m; k++);\n\
         for (long end = 18.5 * m * __builtin_sqrt(m); clock() < end;) memset(table, n++, 1 << 16);",
    );
    let document = stage.expect("a.c", "TLE");
    assert!(text_of(&document, "growth").starts_with("Time grows like m² "), "{document}");
}

#[test]
fn an_endless_loop_gets_a_tiny_input() {
    needs!("gcc");
    let document = stage_with("for (volatile long k = m; k > 2;);").expect("a.c", "TLE");
    assert!(text_of(&document, "endless-loop").ends_with("in an endless loop."));
    assert_eq!(document["shrunk"]["input"], "1 3\n1\n1 1 1\n");
    assert!(hint(&document, "growth").is_none());
}

#[test]
fn memory_is_traced_to_its_array_or_its_line() {
    needs!("gcc", "python3");
    let stage = stage_with("for (int i = 0; i < n; i++) memset(table[i], 1, m * 200);");
    stage.write("p/problem.toml", SIZES.replace("0.3", "5"));
    let document = stage.expect("a.c", "MLE");
    assert!(text_of(&document, "memory-line").starts_with("a.c:4: the array `table` has room for 154.5 MiB"));
    assert!(text_of(&document, "growth").starts_with("Memory grows like n"), "{document}");

    stage.write("q/problem.toml", "limits = { memory = '128MiB', time = 5 }").test("q/tests/1", "", "");
    let document =
        stage.write("a.py", "a = []\nwhile True: a.append([0] * 9999)").pansa("check a.py -p q --json").json();
    assert!(text_of(&document, "memory-line").starts_with("a.py:2: "), "{document}");
}

/// The program hangs once a table has a long chain, so it is the keys that are tested, and not the machine.
#[test]
fn colliding_keys_are_found_and_harden_adds_them() {
    needs!("g++");
    let code = "#include <cstdio>\n#include <unordered_set>\n\
                int main() { std::unordered_set<int> keys; int x; for (scanf(\"%d\", &x); scanf(\"%d\", &x) == 1;) {\n\
                keys.insert(x); for (volatile int chain = keys.bucket_size(keys.bucket(x)); chain > 2000;); } puts(\"0\"); }";
    let stage = Stage::new();
    stage.write("p/problem.toml", "reference = 'zero'\ninput = 'n: int 1..6000; a: int 1..1e9 * n'\nlimits.time = 0.3");
    stage.script("p/zero", "echo 0").test("p/tests/sample/1", "1\n1\n", "0\n").write("a.cpp", code);
    stage.pansa("stress a.cpp -p p --slowest --no-hints").ends(1, &["TLE  the input has keys that collide in GCC's"]);

    stage.script("quick", "echo 0");
    let document = stage.pansa("stress quick -p p --slowest --budget 0.5s --json").ends(0, &[]).json();
    // This program is equally quick on all inputs, so any valid one may come out as the slowest.
    let (count, list) = document["input"].as_str().unwrap().split_once('\n').unwrap();
    assert_eq!(count.parse(), Ok(list.split(' ').count()));
    assert!(document["slowest_ms"].is_number());

    stage.pansa("harden -p p --budget 6s --write").ends(0, &[]);
    stage.pansa("check a.cpp -p p --no-hints").ends(1, &["TLE"]);
}

#[test]
fn a_program_that_only_needs_pypy_or_more_time_is_told_so() {
    needs!("python3", "pypy3");
    let stage = Stage::with("limits.time = 0.5", &[("1000 1000\n", "")]);
    let spin = "while time.process_time() < 0.8: pass";
    stage.write("a.py", format!("import sys, time\nif sys.implementation.name == 'cpython':\n  {spin}"));
    assert!(text_of(&stage.expect("a.py", "TLE"), "pypy").contains("--lang pypy"));
    let document = stage.write("a.py", format!("import time\n{spin}")).expect("a.py", "TLE");
    assert!(
        text_of(&document, "allowance").starts_with("Baekjoon would give Python 3.5 s")
            && hint(&document, "pypy").is_none()
    );
}
