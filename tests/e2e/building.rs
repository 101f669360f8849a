//! Finding a solution's files and language, compiling, and the cache.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::needs;
use crate::stage::{Ran, SUM, Stage};

fn prints_three() -> Stage {
    Stage::with("", &[("1 2\n", "3\n")])
}

const USES_HEADER: &str = "#include <stdio.h>\n#include \"../lib/n.h\"\nint main() { printf(\"%d\\n\", N); }";

#[test]
fn a_changed_header_or_flag_is_rebuilt() {
    needs!("gcc");
    let stage = prints_three();
    stage
        .write("src/a.c", USES_HEADER)
        .write("lib/n.h", "#include \"m.h\"")
        .write("lib/m.h", "#ifndef N\n#define N 3\n#endif");
    stage.expect("src/a.c", "AC");
    stage.write("lib/m.h", "#ifndef N\n#define N 4\n#endif").expect("src/a.c", "WA");
    stage
        .write("config/pansa/languages.toml", "c.compile = ['gcc', '-DN=3', '-o', 'main', '{sources}']")
        .expect("src/a.c", "AC");
}

#[test]
fn a_users_language_works_from_anywhere_and_a_new_compiler_rebuilds() {
    if std::env::var_os("PANSA_TEST_CLOSED").is_some() {
        return;
    }
    let stage = prints_three();
    let install = |number: &str| {
        stage.script("kit/bin/toy", &format!("printf '#!/bin/sh\\necho {number}\\n' >made"));
        fs::set_permissions(stage.path("kit/bin/toy"), Permissions::from_mode(0o755)).unwrap();
    };
    let compiler = stage.path("kit/bin/toy");
    stage.write("mine/a.toy", "").write(
        "toy.toml",
        format!("[toy]\nextensions = ['toy']\ncompile = [{compiler:?}]\noutputs = ['made']\nrun = ['{{dir}}/made']"),
    );
    install("3");
    assert_eq!(stage.expect("mine/a.toy --languages toy.toml", "AC")["language"], "toy");
    install("44");
    stage.expect("mine/a.toy --languages toy.toml", "WA");
}

#[test]
fn a_shim_is_asked_once_for_all_tests() {
    needs!("python3");
    let stage = Stage::with("", &[("", "3"), ("", "3"), ("", "3")]);
    let path = std::env::var("PATH").unwrap();
    stage.write("a.py", "print(3)").script(
        "shims/python3",
        &format!("echo asked >>{}/log; PATH='{path}' exec python3 \"$@\"", stage.root().display()),
    );
    fs::set_permissions(stage.path("shims/python3"), Permissions::from_mode(0o755)).unwrap();
    Ran::of(stage.command("check a.py -p p").env("PATH", format!("{}:{path}", stage.path("shims").display())))
        .ends(0, &[]);
    assert_eq!(stage.read("log"), "asked\n");
}

#[test]
fn a_missing_or_broken_toolchain_is_never_a_compile_error() {
    let stage = prints_three();
    stage.write("a.cpp", "int main() {}");
    Ran::of(stage.command("check a.cpp -p p").env("PATH", "/nowhere"))
        .ends(2, &["`g++` is not installed", "apt install g++"]);
    stage
        .write("broken.toml", "cpp.compile = ['false']")
        .pansa("check a.cpp -p p --languages broken.toml")
        .ends(2, &["cannot build even the simplest C++"]);
}

#[test]
fn a_compile_error_shows_the_compilers_words_and_scores_nothing() {
    let stage = prints_three();
    let document = stage.write("a.rs", "fn main() { oops }").expect("a.rs", "CE");
    assert_eq!((&document["score"], &document["tests"]), (&0.0.into(), &serde_json::json!([])));
    stage.pansa("check a.rs -p p").ends(1, &["a.rs:1:13", "cannot find value `oops`"]);
}

#[test]
fn a_source_cannot_bring_the_problems_files_along() {
    needs!("gcc");
    let stage = prints_three();
    std::os::unix::fs::symlink("p/tests/1.ans", stage.path("link.h")).unwrap();
    stage.write("p/secret.h", "3");
    for included in ["p/tests/1.ans", "link.h", "p/secret.h"] {
        stage
            .write("a.c", format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{included}\"\n); }}"))
            .expect("a.c", "CE");
    }
}

#[test]
fn an_executable_or_a_script_needs_no_mode_bit_or_unix_line_ends() {
    let stage = prints_three();
    stage.write("crlf", format!("\u{FEFF}{}", SUM.replace('\n', "\r\n"))).expect("crlf", "AC");
    stage.write("a.rs", "fn main() { println!(\"3\") }");
    assert!(stage.start("rustc").arg("a.rs").status().unwrap().success());
    assert_eq!(stage.expect("a", "AC")["language"], "binary");
    stage
        .write("notes.txt", "hello")
        .pansa("check notes.txt -p p")
        .ends(2, &["cannot tell the language of notes.txt", "--lang"]);
    stage
        .write("big.c", vec![b' '; 5 << 20])
        .pansa("check big.c -p p")
        .ends(2, &["big.c is 5 MiB, over the limit of 4 MiB"]);
}

#[test]
fn a_source_saved_as_cp949_prints_hangul() {
    needs!("python3", "gcc");
    let stage = Stage::with("", &[("", "가나\n")]);
    stage.write("a.py", b"# coding: cp949\r\nprint('\xb0\xa1\xb3\xaa')\r\n").expect("a.py", "AC");
    stage.write("a.c", b"#include <stdio.h>\r\nint main() { puts(\"\xb0\xa1\xb3\xaa\"); }").expect("a.c", "AC");
}

#[test]
fn local_modules_come_along_from_a_file_or_a_folder() {
    for (tool, entries, files) in [
        (
            "rustc",
            "s s/main.rs",
            [("main.rs", "mod n;\nfn main() { println!(\"{}\", n::N) }"), ("n/mod.rs", "pub const N: u8 = 3;")],
        ),
        ("python3", "s s/solve.py", [("solve.py", "from lib import (\n    n,\n)\nprint(n.N)"), ("lib/n.py", "N = 3")]),
        ("node", "s s/index.js", [("index.js", "console.log(require('./n') + '')"), ("n.js", "module.exports = 3")]),
        (
            "javac",
            "s s/A.java",
            [
                ("A.java", "class A { public static void main(String[] a) { System.out.println(N.n); } }"),
                ("N.java", "class N { static int n = 3; }"),
            ],
        ),
        (
            "gcc",
            "s",
            [
                ("a.c", "#include <stdio.h>\nextern int n;\nint main() { printf(\"%d\", n); }"),
                ("lib/n.c", "int n = 3;"),
            ],
        ),
        (
            "go",
            "s",
            [
                ("a.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(n) }"),
                ("n.go", "package main\nconst n = 3"),
            ],
        ),
    ] {
        needs!(tool);
        let stage = prints_three();
        for (name, text) in files {
            stage.write(&format!("s/{name}"), text);
        }
        entries.split(' ').for_each(|entry| drop(stage.expect(entry, "AC")));
    }
}

#[test]
fn a_cargo_project_builds_with_vendored_crates() {
    let stage = prints_three();
    stage.write(
        "c/Cargo.toml",
        "[package]\nname = 'my-solution'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\nthree = '1'",
    );
    stage.write(
        "c/.cargo/config.toml",
        "[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = 'vendor'",
    );
    stage
        .write("c/vendor/three/Cargo.toml", "[package]\nname = 'three'\nversion = '1.0.0'")
        .write("c/vendor/three/src/lib.rs", "pub const N: u8 = 3;");
    stage
        .write("c/vendor/three/.cargo-checksum.json", r#"{"files": {}}"#)
        .write("c/src/main.rs", "fn main() { println!(\"{}\", three::N) }");
    stage.expect("c", "AC");
    assert!(!stage.path("c/target").exists() && !stage.path("c/Cargo.lock").exists());
}

#[test]
fn concurrent_runs_share_one_bounded_cache() {
    let stage = prints_three();
    std::thread::scope(|scope| {
        for job in 0..6 {
            let stage = stage.write(&format!("s{job}"), format!("{SUM}# {}{}", job % 3, "x".repeat(200_000)));
            scope.spawn(move || {
                Ran::of(stage.command(&format!("check s{job} -p p")).env("PANSA_CACHE_SIZE", "300KiB")).ends(0, &[])
            });
        }
    });
    Ran::of(stage.write("last", SUM).command("check last -p p").env("PANSA_CACHE_SIZE", "300KiB")).ends(0, &[]);
    let sizes =
        walkdir::WalkDir::new(stage.path("cache")).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    assert!(sizes.map(|entry| entry.metadata().unwrap().len()).sum::<u64>() <= 300 * 1024);
}

#[test]
fn each_c_file_is_compiled_once_whether_it_is_included_or_stands_beside_its_header() {
    needs!("gcc");
    let stage = prints_three();
    stage
        .write("s/one.h", "int one(void);")
        .write("s/one.c", "int one(void) { return 1; }")
        .write("s/two.c", "int two = 2;");
    stage.write(
        "s/a.c",
        "#include <stdio.h>\n#include \"one.h\"\n#include \"two.c\"\nint main() { printf(\"%d\", one() + two); }",
    );
    stage.expect("s/a.c", "AC");
    stage.expect("s", "AC");
}
