//! The docs' examples, the schemas, the completions and the manual page.

use std::fs;
use std::path::{Path, PathBuf};

use crate::needs;
use crate::stage::{Ran, SUM, Stage, binary};

fn root() -> &'static Path {
    env!("CARGO_MANIFEST_DIR").as_ref()
}

/// The fenced blocks of every page whose first line is `fence`.
fn blocks(fence: &str) -> Vec<(PathBuf, String)> {
    let pages = [root().to_owned(), root().join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let pages = pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let of_page = |page: PathBuf| {
        let text = fs::read_to_string(&page).unwrap();
        let found =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(fence)?.strip_prefix('\n'));
        found.map(|block| (page.clone(), block.to_owned())).collect::<Vec<_>>()
    };
    let found: Vec<_> = pages.flat_map(of_page).collect();
    assert!(!found.is_empty(), "{fence}");
    found
}

#[test]
fn every_toml_example_is_read_without_a_fault() {
    let stage = Stage::new();
    for name in ["sample/1", "secret/small-1", "secret/large-1"] {
        stage.test(&format!("p/tests/{name}"), "", "");
    }
    for (page, block) in blocks("toml") {
        // The entries that narrow a description come without one.
        let described = if block.contains("ranges =") && !block.contains("input =") {
            "input = 'n: int 1..999; a: int 1..9 * 1..99'\n"
        } else {
            ""
        };
        let ran = stage.write("p/problem.toml", format!("{described}{block}")).pansa("list p");
        assert_eq!(ran.code, 0, "{}: {}", page.display(), ran.stderr);
    }
    for name in ["languages.toml", "config.toml"] {
        for (_, block) in blocks(&format!("toml {name}")) {
            stage.write(&format!("config/pansa/{name}"), block).pansa("list").ends(0, &["boj-2342"]);
        }
    }
}

#[test]
fn the_korean_readme_has_the_commands_of_the_english_one() {
    let commands = |name: &str| -> Vec<String> {
        let of_page = blocks("sh").into_iter().filter(|(page, _)| *page == root().join(name));
        let text: String = of_page.map(|(_, block)| block).collect();
        text.lines().map(|line| line.split('#').next().unwrap().trim().to_owned()).collect()
    };
    assert!(!commands("README.md").is_empty());
    assert_eq!(commands("README.ko.md"), commands("README.md"));
}

#[test]
fn every_command_in_a_shell_example_runs() {
    needs!("g++", "python3");
    let solution = "#include <cstdio>\nint main() { puts(\"0\"); }";
    let pages: std::collections::BTreeSet<PathBuf> = blocks("sh").into_iter().map(|(page, _)| page).collect();
    let cache = tempfile::tempdir().unwrap();
    for page in pages.into_iter().filter(|page| !page.ends_with("README.ko.md")) {
        let stage = Stage::new();
        stage
            .write("a.cpp", solution)
            .write("2342.cpp", solution)
            .write("brute.py", "print(1)")
            .write("gen.py", "print(1)\nprint(1)");
        stage.write("input.txt", "2\n1 2\n").write("answer.txt", "3\n").write("submissions/mina.py", "print(3)");
        stage
            .write("hello/problem.yaml", "name: Hello")
            .test("hello/data/secret/1", "1 2", "3")
            .write("hello/submissions/accepted/sum.sh", SUM);
        crate::packages::zipped(&stage, "submissions", "class.zip");
        stage.pansa("new problems/sum").ends(0, &[]);
        assert!(stage.start("cp").arg("-r").arg(root().join("docs")).arg(".").status().unwrap().success());
        let lines = blocks("sh")
            .into_iter()
            .filter(|it| it.0 == page)
            .flat_map(|it| Vec::from_iter(it.1.lines().chain(["cd ."]).map(String::from)));
        let mut folder = String::from(".");
        for line in lines.filter(|line| !line.starts_with("cargo ")) {
            if let Some(next) = line.strip_prefix("cd ") {
                folder = next.to_owned();
                continue;
            }
            // What never ends, or needs a cluster, is only parsed.
            let is_endless = ["--watch", "pansa receive"].iter().any(|it| line.contains(it));
            let line = if is_endless {
                format!("{} --help", line.split('#').next().unwrap())
            } else {
                line.replace("&& ./submit.sh", "")
            };
            let script = format!("pansa() {{ '{}' \"$@\"; }}; cd {folder}; {line}", binary().display());
            let ran = Ran::of(stage.start("sh").env("PANSA_CACHE_DIR", cache.path()).args(["-c", &script]));
            assert!(
                ran.code <= 1 && !ran.stderr.contains("error"),
                "{}: {line}\n{}{}",
                page.display(),
                ran.stdout,
                ran.stderr
            );
        }
    }
}

#[test]
fn the_committed_schemas_are_current_and_fit_real_documents() {
    let stage = Stage::new();
    let schema = |name: &str| root().join(format!("docs/schemas/{name}.json"));
    stage.pansa("new p").ends(0, &[]);
    stage
        .write("a.py", "print(0)")
        .write("class/mina.py", "print(0)")
        .write("fix.csv", "id,problem,score,reason\nmina,p,5,late");
    stage.test("class-problems/one/tests/1", "", "");
    let commands = [
        ("check", "check a.py -p p"),
        ("run", "run a.py"),
        ("stress", "stress a.py -p p"),
        ("gen", "gen -p p"),
        ("verify", "verify p"),
        ("harden", "harden -p p --budget 2s"),
        ("grade", "grade class -p p --out out --overrides fix.csv"),
        ("dry-run", "grade class -p p --dry-run"),
        ("list", "list p"),
        ("library", "library add class-problems"),
        ("doctor", "doctor"),
        ("written", "new q"),
        ("error", "check nothing"),
    ];
    for name in commands.iter().map(|it| it.0).chain(["problem"]) {
        let current = stage.pansa(&format!("schema {name}")).stdout;
        assert!(
            fs::read_to_string(schema(name)).is_ok_and(|it| it == current),
            "run: pansa schema {name} >docs/schemas/{name}.json"
        );
    }
    needs!("python3", "check-jsonschema");
    let fits = |name: &str, files: &[PathBuf]| {
        Ran::of(stage.start("check-jsonschema").arg("--schemafile").arg(schema(name)).args(files))
    };
    for (name, words) in commands {
        stage.write("document.json", stage.pansa(&format!("{words} --json")).stdout);
        fits(name, &["document.json".into()]).ends(0, &[]);
    }
    fits("check", &["document.json".into()]).ends(1, &[]);
    let mut specs: Vec<PathBuf> =
        fs::read_dir(root().join("problems")).unwrap().map(|it| it.unwrap().path().join("problem.toml")).collect();
    for (index, (_, block)) in blocks("toml").into_iter().enumerate() {
        specs.push(stage.write(&format!("{index}.toml"), block).path(&format!("{index}.toml")));
    }
    fits("problem", &specs).ends(0, &[]);
    fits("problem", &[stage.write("typo.toml", "limits.tme = 1").path("typo.toml")]).ends(1, &[]);
}

#[test]
fn bash_completes_and_the_manual_page_renders() {
    needs!("bash", "groff");
    let stage = Stage::new();
    stage.write("complete.bash", stage.pansa("completions bash").stdout).write("pansa.1", stage.pansa("man").stdout);
    let script =
        "source complete.bash; COMP_WORDS=(pansa check --wat); COMP_CWORD=2; _pansa pansa --wat check; echo $COMPREPLY";
    Ran::of(stage.start("bash").args(["-c", script])).ends(0, &["--watch"]);
    let page = Ran::of(stage.start("groff").args(["-man", "-Tascii", "-P-cbou", "-ww", "pansa.1"]))
        .ends(0, &["PANSA RECEIVE", "--time-limit"]);
    assert_eq!(page.stderr, "");
}
