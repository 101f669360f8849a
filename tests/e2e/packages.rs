//! Polygon and Library Checker packages, plain archives, and `pansa import`.

use std::fs;
use std::io::Write;

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::needs;
use crate::stage::{CAT, Stage, verdicts};

/// With its links as links.
pub fn zipped(stage: &Stage, folder: &str, name: &str) {
    let mut zip = zip::ZipWriter::new(fs::File::create(stage.path(name)).unwrap());
    for entry in walkdir::WalkDir::new(stage.path(folder)).into_iter().flatten().filter(|it| !it.file_type().is_dir()) {
        let (name, options) =
            (entry.path().strip_prefix(stage.root()).unwrap().to_str().unwrap(), SimpleFileOptions::default());
        match fs::read_link(entry.path()) {
            Ok(target) => zip.add_symlink(name, target.to_str().unwrap(), options).unwrap(),
            Err(_) => {
                zip.start_file(name, options).unwrap();
                zip.write_all(&fs::read(entry.path()).unwrap()).unwrap();
            }
        }
    }
    zip.finish().unwrap();
}

fn listing(stage: &Stage, path: &str) -> Vec<std::path::PathBuf> {
    walkdir::WalkDir::new(stage.path(path))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect()
}

/// The package is sound and stays untouched, and its import gives each solution the same results.
pub fn imports_alike(stage: &Stage, package: &str) {
    let results = |problem: &str| {
        let document = stage.pansa(&format!("verify {problem} --all-tests --json")).ends(0, &[]).json();
        let rows = document["problems"][0]["solutions"].as_array().unwrap().iter().map(|row| &row["result"]);
        rows.map(|it| (verdicts(it), ["solution", "verdict", "score", "groups", "limits"].map(|key| it[key].clone())))
            .collect::<Vec<_>>()
    };
    let before = listing(stage, package);
    stage.pansa(&format!("import {package} imported")).ends(0, &["wrote"]);
    let theirs = results(package);
    assert!(theirs.len() >= 2);
    assert_eq!(results("imported"), theirs);
    assert_eq!(listing(stage, package), before);
    stage.pansa(&format!("import {package} imported")).ends(2, &["not empty"]);
}

const POLYGON: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="echo">
  <names><name language="english" value="Echo &amp; Co"/></names>
  <judging input-file="" output-file="out.txt">
    <testset name="tests">
      <time-limit>1500</time-limit><memory-limit>67108864</memory-limit><test-count>4</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="0" points="0"/>
        <test method="generated" cmd="gen '1'" group="1" points="25"/>
        <test method="generated" cmd="gen 2" group="2" points="30"/>
        <test method="generated" cmd="gen 3" from-file="4" group="2" points="45"/>
      </tests>
      <groups>
        <group name="1" points="25" points-policy="complete-group"/>
        <group name="2" points-policy="each-test"><dependencies><dependency group="1"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <files>
    <resources><file path="files/testlib.h"/></resources>
    <executables><executable><source path="files/gen.sh"/></executable></executables>
  </files>
  <assets>
    <checker type="testlib"><source path="check.cpp" type="cpp.g++17"/></checker>
    <validators><validator><source path="files/val.sh"/></validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/main.sh"/></solution>
      <solution tag="wrong-answer"><source path="solutions/no3.sh"/></solution>
      <solution tag="accepted"><source path="solutions/a.dpr" type="delphi.7"/></solution>
    </solutions>
  </assets>
</problem>"#;

const SAME_NUMBER: &str = "#include <cstdio>
inline int number(const char *path) { int n = -1; fscanf(fopen(path, \"r\"), \"%d\", &n); return n; }";
const CHECKER: &str = "#include <testlib.h>\nint main(int, char **args) { return number(args[2]) != number(args[3]); }";

#[test]
fn a_standard_polygon_package_gets_its_tests_generated() {
    needs!("g++");
    let stage = Stage::new();
    stage
        .write("p/problem.xml", POLYGON)
        .write("p/tests/01", "7\r\n")
        .write("p/files/testlib.h", SAME_NUMBER)
        .write("p/check.cpp", CHECKER);
    stage
        .script("p/files/gen.sh", "echo \"$1\"; echo $(($1 * 11)) >4")
        .script("p/files/val.sh", "[ $# = 0 ] || [ \"$1 $2 $3\" = '--testset tests --group' ]");
    stage
        .script("p/solutions/main.sh", "cat >out.txt")
        .script("p/solutions/no3.sh", "tr 3 4 >out.txt")
        .write("p/solutions/a.dpr", "begin end.");
    stage.pansa("verify p").ends(0, &["skipped solutions/a.dpr"]);
    let document = stage.check("p/solutions/no3.sh");
    assert_eq!(
        (verdicts(&document).as_str(), &document["score"], &document["limits"]["time_ms"]),
        ("AC AC AC WA", &json!(55.0), &json!(1500.0))
    );
    assert_eq!(stage.script("a", "tr 1 4 >out.txt").check("a")["score"], 0.0);
    let found = stage.pansa("stress p/solutions/no3.sh --input n:int+1..9 --seed 1 --json").json();
    assert_eq!(found["input"], "3\n");
    zipped(&stage, "p", "echo-3$linux.zip");
    imports_alike(&stage, "echo-3$linux.zip");
    assert_eq!(stage.read("imported/tests/secret/04.ans"), "33\n");
    stage.pansa("gen --check -p imported").ends(0, &[]);
    for (from, to, phrase) in [
        ("<judging ", "<judging run-count=\"2\" ", "twice is not supported"),
        ("<validators>", "<scorer/><validators>", "<scorer> is not supported"),
        ("check.cpp", "../a", "outside the package"),
        ("\"check.cpp", "\".", "no file inside it"),
        ("1500", "1.5s", "problem.xml:6:7"),
        ("</tests>", "", "not valid XML"),
    ] {
        stage.write("p/problem.xml", POLYGON.replace(from, to)).pansa("check a -p p").ends(2, &[phrase]);
    }
}

#[test]
fn a_library_checker_problem_uses_common_headers_parameters_and_hashes() {
    needs!("g++");
    let stage = Stage::new();
    let info = "title = 'Echo'\ntimelimit = 1.0\ntests = [{ name = 'example.in', number = 1 }, { name = 'big.cpp', number = 2 }]
        solutions = [{ name = 'part.cpp', function = true, expect = 'WA' }]\nparams.MOST = 1_000";
    stage.write("common/testlib.h", SAME_NUMBER).write("math/p/info.toml", info).write("math/p/checker.cpp", CHECKER);
    for (name, text) in [
        ("gen/example_00.in", "5\n"),
        (
            "gen/big.cpp",
            "#include <cstdio>\n#include \"../params.h\"\nint main(int, char **a) { printf(\"%lld\\n\", MOST - (*a[1] - '0')); }",
        ),
        ("verifier.cpp", "int main() {}"),
        ("sol/correct.cpp", "#include <cstdio>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", n); }"),
        ("sol/part.cpp", "int solve(int n) { return n % 1000; }"),
        (
            "grader/grader.cpp",
            "#include <cstdio>\nint solve(int);\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", solve(n)); }",
        ),
        // Of "5\n".
        ("hash.json", r#"{"example_00.out": "f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06"}"#),
    ] {
        stage.write(&format!("math/p/{name}"), text);
    }
    assert_eq!(verdicts(&stage.pansa("check math/p/sol/part.cpp --no-hints --json").json()), "AC WA AC");
    imports_alike(&stage, "math/p");
    stage
        .write("math/p/gen/example_00.in", "6\n")
        .pansa("verify math/p")
        .ends(3, &["example_00.ans of p came out with another hash"]);
}

#[test]
fn numbered_tests_are_paired_as_olympiads_name_them() {
    for (input, answer) in
        [("#.in", "#.out"), ("input#.txt", "OUTPUT#.TXT"), ("t/0#", "t/0#.a"), ("input/#.txt", "output/#.txt")]
    {
        let stage = Stage::new();
        for (number, expected) in [("1", "1\r\n"), ("2", "x\r\n")] {
            stage
                .write(&format!("p/{}", input.replace('#', number)), number)
                .write(&format!("p/{}", answer.replace('#', number)), expected);
        }
        zipped(stage.write("cat", CAT), "p", "p.zip");
        stage.pansa("import p.zip native").ends(0, &["2 tests"]);
        for problem in ["p", "p.zip", "native"] {
            assert_eq!(
                verdicts(&stage.pansa(&format!("check cat -p {problem} --json")).json()),
                "AC WA",
                "{input} in {problem}"
            );
        }
        stage
            .write(&format!("p/{}", input.replace('#', "3")), "")
            .pansa("check cat -p p")
            .ends(2, &["has no answer file"]);
        zipped(stage.write("p/checker.cpp", ""), "p", "p.zip");
        stage.pansa("check cat -p p.zip").ends(2, &["p.zip/p/checker.cpp"]);
    }
}

#[test]
fn an_archives_own_name_does_not_show_its_tests() {
    let stage = Stage::new();
    zipped(
        stage.test("example-sum/1", "secret", "").test("example-sum/2", "secret", "").write("cat", CAT),
        "example-sum",
        "p.zip",
    );
    assert!(!stage.pansa("check cat -p p.zip --feedback student").ends(1, &["hidden"]).stdout.contains("secret"));
}

#[test]
fn a_zip_that_climbs_out_or_is_damaged_is_refused() {
    let stage = Stage::new();
    let mut zip = zip::ZipWriter::new(fs::File::create(stage.path("p.zip")).unwrap());
    zip.start_file("../1.in", SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap();
    stage.write("cat", CAT).pansa("check cat -p p.zip").ends(2, &["cannot unpack p.zip", "climbs out"]);
    stage.write("p.zip", "PK").pansa("check cat -p p.zip").ends(2, &["cannot unpack p.zip"]);
}
