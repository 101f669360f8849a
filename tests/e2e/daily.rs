//! Finding tests, `add`, `run`, `--watch`, `--limits`, the config file and the precompiled header.

use std::fs::{self, File};

use serde_json::json;

use crate::needs;
use crate::stage::{CAT, Ran, Running, SUM, Stage, eventually, processes_named, verdicts};

#[test]
fn tests_are_found_where_other_tools_keep_them() {
    let stage = Stage::new();
    let found =
        |solution: &str| stage.pansa(&format!("check {solution} --json --no-hints --no-shrink --fail-fast")).json();
    stage.write("oj/a.sh", SUM).write("oj/test/sample-1.in", "1 2\n").write("oj/test/sample-1.out", "3\n");
    assert_eq!(
        (verdicts(&found("oj/a.sh")).as_str(), &found("oj/a.sh")["tests"][0]["name"]),
        ("AC", &json!("sample-1"))
    );

    let saved = json!({"name": "Sum", "timeLimit": 1500, "memoryLimit": 64, "tests": [{"id": 1, "input": "1 2\r\n", "output": "4"}]});
    let name = format!("oj/.cph/.a.sh_{}.prob", "0".repeat(32));
    let document = (stage.write(&name, saved.to_string()), found("oj/a.sh")).1;
    assert_eq!((verdicts(&document).as_str(), &document["limits"]["time_ms"]), ("WA", &json!(1500.0)));
    stage.write(&name.replace('0', "1"), saved.to_string()).pansa("check oj/a.sh").ends(2, &["both hold tests"]);

    for (solution, problem) in
        [("2342.sh", "boj-2342"), ("boj_27925/Main.sh", "boj-27925"), ("2342/2494_v2.sh", "boj-2494")]
    {
        assert_eq!((stage.write(solution, SUM), found(solution)).1["problem"], problem);
    }
    stage.write("12342.sh", SUM).pansa("check 12342.sh").ends(2, &["found no problem"]);
    assert_eq!((stage.write("input.txt", "1 2").write("output.txt", "3"), found("2342.sh")).1["problem"], "boj-2342");
}

#[test]
fn add_makes_a_test_and_replaces_none() {
    let stage = Stage::new();
    stage.write("in.txt", "\u{feff}1 2\r\n").write("out.txt", "3").write("sum", SUM);
    stage.pansa("add in.txt").ends(2, &["no reference"]);
    stage.pansa("add in.txt out.txt").ends(0, &["tests/custom-01.in"]);
    assert_eq!(
        (stage.read("tests/custom-01.in").as_str(), stage.read("tests/custom-01.ans").as_str()),
        ("1 2\n", "3\n")
    );
    stage.pansa("add in.txt out.txt").ends(2, &["has this input already"]);
    stage.write("problem.toml", "reference = 'sum'\ninput = 'a: int 1..9, b: int 1..9'").write("in.txt", "4 5");
    Ran::of(stage.command("add --name sample/1").stdin(File::open(stage.path("in.txt")).unwrap())).ends(0, &[]);
    assert_eq!(stage.read("tests/sample/1.ans"), "9\n");
    stage.write("in.txt", "4 50").pansa("add in.txt").ends(2, &["invalid", "b is 50"]);
    stage.pansa("add in.txt --name sample/1").ends(2, &["already"]);
    stage.pansa("add in.txt --name ../x").ends(2, &["not a plain path"]);
    stage
        .write("problem.toml", "reference = 'sum'\ntests = [{ names = ['*'], args = ['x'] }]")
        .script("sum", "echo $1");
    stage.pansa("add in.txt").ends(0, &[]);
    assert_eq!(stage.read("tests/custom-02.ans"), "x\n");
    stage.pansa("add in.txt -p 2342").ends(2, &["read-only"]);
}

#[test]
fn add_puts_a_test_into_the_groups_that_it_fits() {
    let spec = "reference = 'sum.sh'\ninput = 'a: int 1..99, b: int 1..99'\n\
                [[groups]]\nname = 'small'\ntests = ['secret/*']\npoints = 30\nranges = { a = '1..9' }\n\
                [[groups]]\nname = 'big'\ntests = ['1']\npoints = 70\n";
    let stage = Stage::with(spec, &[("10 20", "30")]);
    stage.write("p/sum.sh", SUM).test("p/tests/secret/1", "1 2", "3");

    // In `secret`, the test would be in a group that it does not fit.
    stage.write("in.txt", "50 1").pansa("add in.txt -p p").ends(0, &["p/tests/custom-01.in"]);
    assert!(stage.read("p/problem.toml").contains("['1',\n    \"custom-01\"]"));
    stage.script("a.sh", "read a b; [ $a = 50 ] || echo $((a + b))");
    assert_eq!(stage.expect("a.sh --no-hints --no-shrink", "WA")["score"], 30.0);

    stage.write("in.txt", "100 1").pansa("add in.txt -p p").ends(2, &["invalid", "a is 100"]);
    stage.write("in.txt", "60 1").pansa("add in.txt -p p --name secret/2").ends(2, &["invalid", "a is 60"]);
    let added = stage.pansa("add in.txt -p p --name mine --json").ends(0, &[]).json();
    assert_eq!(added["warnings"], json!(["mine fits no group, so it earns no points"]));
    let added = stage.write("in.txt", "2 2").pansa("add in.txt -p p --name sample/1 --json").ends(0, &[]).json();
    assert_eq!(added["warnings"], json!([]));
}

#[test]
fn run_shows_the_output_and_keeps_the_limits() {
    let stage = Stage::with("limits.time = 0.2", &[("1 2\n", "0\n"), ("3 4\n", "0\n")]);
    stage.script("a", "echo note >&2; read -r a b; printf '%s\\033' $((a + b))");
    let ran = Ran::of(stage.command("run a").stdin(File::open(stage.path("p/tests/1.in")).unwrap()))
        .ends(0, &["│ note", "of 2 s"]);
    assert_eq!(ran.stdout, "3\x1b");
    let document = stage.pansa("run a -p p -t 2 --json").ends(0, &[]).json();
    assert_eq!(
        [&document["output"], &document["stderr"], &document["verdict"]],
        [&json!("7\x1b"), &json!("note\n"), &json!(null)]
    );
    stage.pansa("run a -p p -t *").ends(2, &["matches 2 tests"]);
    stage.script("a", "while :; do :; done").pansa("run a -p p").ends(1, &["TLE", "200 ms"]);
    stage.write("a.rs", "fn main() { oops }").pansa("run a.rs").ends(1, &["CE", "oops"]);
}

#[test]
fn watch_cancels_an_outdated_run_and_starts_with_the_last_failure() {
    let stage = Stage::with("limits.time = 20", &[("1\n", "1\n"), ("2\n", "2\n")]);
    // As an editor that renames does.
    let save = |body: &str| {
        fs::rename(stage.script(".new", body).path("a"), stage.path("a~")).ok();
        fs::rename(stage.path(".new"), stage.path("a")).unwrap();
    };
    save("echo 1");
    let watch = Running::start(&stage, "check a -p p/problem.toml --watch -j1");
    let round = |number: usize| {
        assert!(eventually(|| watch.printed().matches("waiting for a save").count() >= number), "{}", watch.printed());
        watch
            .printed()
            .split("a (script) on p")
            .last()
            .unwrap()
            .split_whitespace()
            .take(2)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(round(1), "AC 1");
    save("cp /bin/sleep napping; exec ./napping 30");
    assert!(eventually(|| !processes_named("napping").is_empty()));
    save("cat");
    assert_eq!(round(2), "AC 2");
    assert!(watch.printed().contains("cancelled by a save") && eventually(|| processes_named("napping").is_empty()));
    stage.write("p/tests/2.ans", "3\n");
    assert_eq!(round(3), "WA 2");
}

#[test]
fn allowances_and_defaults_come_from_a_flag_or_the_config_file() {
    needs!("python3");
    let stage = Stage::with("[limits]\ntime = 1\nmemory = 128", &[("", "")]);
    let limits = |words: &str| {
        let limits = &stage.check(words)["limits"];
        (limits["time_ms"].as_f64().unwrap(), limits["memory_kib"].as_u64().unwrap() / 1024)
    };
    stage.write("a.py", "").write("cat", CAT);
    assert_eq!(
        ["a.py", "a.py --limits boj", "cat --limits boj", "a.py --limits boj --time-limit 2"].map(limits),
        [(1e3, 128), (5e3, 288), (1e3, 128), (2e3, 288)]
    );
    stage
        .write("config/pansa/config.toml", "defaults.limits = 'boj'\nlanguages.python.extensions = ['py', 'snake']")
        .write("a.snake", "");
    assert_eq!(
        ["a.snake", "a.py --limits none", "a.py --feedback student"].map(limits),
        [(5e3, 288), (1e3, 128), (1e3, 128)]
    );
    stage.write("p/problem.toml", "[limits]\nmemory = 128\npython.time = 3");
    assert_eq!(limits("a.py"), (3e3, 288));
    stage
        .write("config/pansa/config.toml", "[defaults]\njob = 1")
        .pansa("list")
        .ends(2, &["config.toml:2:1", "`jobs`"]);
}

#[test]
fn the_precompiled_header_changes_nothing_that_compiles() {
    needs!("g++");
    let stage = Stage::with("", &[("", "")]);
    let header = "#include <bits/stdc++.h>\n";
    let files = || walkdir::WalkDir::new(stage.path("cache")).into_iter().flatten();
    let has_precompiled = || files().any(|it| it.file_name() == "pansa-preamble.h.gch");
    stage.write("a.cpp", format!("#define NDEBUG\n{header}int main() {{ assert(false); }}")).expect("a.cpp", "AC");
    assert!(!has_precompiled());
    stage.write("a.cpp", format!("{header}{header}int main() {{ assert(false); }}")).expect("a.cpp --no-hints", "RE");
    assert!(has_precompiled());
    let document = stage.write("a.cpp", format!("{header}int main() {{ oops; }}")).expect("a.cpp --no-hints", "CE");
    assert!(document["compiler_output"].as_str().unwrap().contains("a.cpp:2:14"));
    stage.write("a.cpp", "int main() { std::vector<int> none; }").expect("a.cpp --no-hints", "CE");
}
