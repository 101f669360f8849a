//! `cargo bench`: pansa beside the floor and its peers. Name parts to run only those: `cargo bench -- tiny one`.
//! `accuracy`, `busy`, `soak`, `stress`, `class` and `school` take minutes, and run only when named.
//! Needs GCC, Python and Java; bubblewrap and `oj` are left out, aloud, when they are not installed.

mod class;
mod race;
mod starts;
mod stress;
mod truth;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use race::{Entrant, command, race};

const ADD: &str =
    "#include <stdio.h>\nint main() { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", a + b); }";
const USUAL_CPP: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long long> v(2);
    for (auto &x : v) cin >> x;
    sort(v.begin(), v.end());
    cout << accumulate(v.begin(), v.end(), 0LL) << endl;
}
";
const SPIN: &str = "#include <stdio.h>\nint main() { volatile unsigned x = 1; for (int i = 0; i < 60000000; i++) x = x * 3 + 1; puts(\"0\"); }";
/// Prints that many lines of 60 bytes, and then exits with the given code.
const PRINT: &str = r#"#include <stdio.h>
#include <unistd.h>
int main() {
    static char block[60000];
    int lines, code;
    scanf("%d %d", &lines, &code);
    for (int i = 0; i < 60000; i++) block[i] = i % 60 == 59 ? '\n' : i % 6 == 5 ? ' ' : '1' + i % 7;
    for (; lines > 0; lines -= 1000) write(1, block, sizeof block);
    return code;
}"#;

/// `PANSA` names a copy, for a user who cannot reach the build folder.
fn pansa() -> PathBuf {
    std::env::var_os("PANSA").map_or(env!("CARGO_BIN_EXE_pansa").into(), PathBuf::from)
}

struct Bench(tempfile::TempDir);

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        // `oj` keeps the result of its search for updates here, and does not search while that is fresh.
        command
            .args(args)
            .current_dir(self.0.path())
            .env("PANSA_CACHE_DIR", self.path("cache"))
            .env("XDG_CACHE_HOME", self.path("xdg"));
        command
    }

    fn compile(&self, name: &str, source: &str) {
        self.write(&format!("{name}.c"), source);
        assert!(
            self.run("gcc", &["-O2", "-static", "-w", "-o", name, &format!("{name}.c")])
                .status()
                .expect("gcc")
                .success()
        );
    }

    fn sums(&self, folder: &str, count: usize) {
        for test in 0..count {
            self.write(&format!("{folder}/{test}.in"), format!("{test} 1\n"));
            self.write(&format!("{folder}/{test}.out"), format!("{}\n", test + 1));
        }
    }

    fn check(&self, solution: &str, problem: &str, jobs: &str) -> Command {
        self.run(pansa(), &["check", solution, "-p", problem, "-j", jobs, "--isolation", "require"])
    }

    fn pansa<'a>(&self, name: &'a str, solution: &str, problem: &str, jobs: &str, code: i32) -> Entrant<'a> {
        command(name, self.check(solution, problem, jobs), code)
    }

    fn shell<'a>(&self, name: &'a str, script: &str) -> Entrant<'a> {
        command(name, self.run("sh", &["-ec", script]), 0)
    }

    fn has(&self, program: &str, args: &[&str]) -> bool {
        let works = self.run(program, args).output().is_ok_and(|output| output.status.success());
        if !works {
            println!("\n{program} is missing or does not work here, and is left out");
        }
        works
    }

    fn oj(&self, folder: &str) -> Option<Entrant<'static>> {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let fresh = format!(r#"{{"time": {now}, "version": "0.0.0"}}"#);
        self.write(
            "xdg/online-judge-tools/pypi.json",
            format!(r#"{{"online-judge-tools": {fresh}, "online-judge-api-client": {fresh}}}"#),
        );
        self.has("oj", &["--version"])
            .then(|| command("oj test", self.run("oj", &["test", "-c", "./add", "-d", folder]), 0))
    }

    /// From saving a C++ solution to its verdict.
    fn save(&self) {
        self.sums("three", 3);
        let edits = std::cell::Cell::new(0);
        let edited = |name, mut run: Entrant<'static>| -> Entrant<'_> {
            let edits = &edits;
            (
                name,
                Box::new(move || {
                    self.write("a.cpp", format!("{USUAL_CPP}// edit {}\n", edits.replace(edits.get() + 1)));
                    run.1()
                }),
            )
        };
        if self.oj("three").is_some() {
            let by_hand = self.shell("", "g++ -std=gnu++20 -O2 -o a.out a.cpp && oj test -c ./a.out -d three");
            let pansa = |name| self.pansa(name, "a.cpp", "three", "2", 0);
            race(
                "From saving to a verdict, three samples",
                7,
                vec![edited("g++ && oj test", by_hand), edited("pansa, edited", pansa("")), pansa("pansa, unchanged")],
            );
        }
    }

    fn tiny(&self) {
        self.sums("tiny", 1000);
        let floor = || {
            for test in 0..1000 {
                let input = File::open(self.path(&format!("tiny/{test}.in"))).unwrap();
                assert!(Command::new(self.path("add")).stdin(input).stdout(Stdio::null()).status().unwrap().success());
            }
        };
        let each =
            |program: &str| format!(r#"for t in tiny/*.in; do {program} <"$t" | cmp -s - "${{t%.in}}.out"; done"#);
        let mut entrants: Vec<Entrant<'_>> = vec![("the floor: spawn and wait", Box::new(floor))];
        entrants
            .extend([self.pansa("pansa", "add.c", "tiny", "1", 0), self.shell("shell loop with cmp", &each("./add"))]);
        let bubblewrap = ["--unshare-all", "--ro-bind", "add", "/add", "/add"];
        entrants.extend(
            self.has("bwrap", &bubblewrap)
                .then(|| self.shell("the loop in bubblewrap", &each(&format!("bwrap {}", bubblewrap.join(" "))))),
        );
        entrants.extend(self.oj("tiny"));
        race("1,000 tiny tests, one job", 5, entrants);
    }

    fn one(&self) {
        self.sums("one", 1);
        race(
            "One tiny test, warm cache",
            21,
            [self.pansa("pansa", "add.c", "one", "1", 0)].into_iter().chain(self.oj("one")).collect(),
        );
    }

    fn jobs(&self) {
        self.compile("spin", SPIN);
        (0..20).for_each(|test| {
            ["in", "ans"].into_iter().for_each(|extension| self.write(&format!("busy/{test}.{extension}"), "0\n"))
        });
        race(
            "20 CPU-bound tests",
            5,
            vec![
                self.pansa("pansa, two jobs", "spin.c", "busy", "2", 0),
                self.pansa("pansa, one job", "spin.c", "busy", "1", 0),
            ],
        );
    }

    fn compare(&self) {
        self.compile("print", PRINT);
        assert!(self.run("sh", &["-c", "echo 1000000 0 | ./print >big"]).status().unwrap().success());
        let output = fs::read(self.path("big")).unwrap();
        let mut late = output.clone();
        late[output.len() - 100] = b'0';
        // A space after the first line makes the two differ as bytes, though not as lines or tokens.
        let spaced = [&output[..59], b" ", &output[59..]].concat();
        for (problem, code, answer, mode) in [
            ("same", 0, &output, "lines"),
            ("lines", 0, &spaced, "lines"),
            ("tokens", 0, &spaced, "tokens"),
            ("late", 0, &late, "lines"),
            ("unread", 1, &spaced, "lines"),
        ] {
            self.write(&format!("{problem}/problem.toml"), format!("check.mode = '{mode}'"));
            self.write(&format!("{problem}/tests/1.in"), format!("1000000 {code}\n"));
            self.write(&format!("{problem}/tests/1.ans"), answer);
        }
        // A hint takes a second run of the solution, which is no part of comparing or showing.
        let pansa = |name, problem, code| {
            let mut check = self.check("print.c", problem, "1");
            check.arg("--no-hints");
            command(name, check, code)
        };
        let medians = race(
            "A million lines, 60 MB",
            11,
            vec![
                command("cmp alone", self.run("cmp", &["big", "same/tests/1.ans"]), 0),
                self.shell(
                    "run into a file, then cmp",
                    "./print <same/tests/1.in >out; cmp out same/tests/1.ans; rm out",
                ),
                pansa("pansa, same bytes", "same", 0),
                pansa("pansa, output kept, not compared", "unread", 1),
                pansa("pansa, same lines", "lines", 0),
                pansa("pansa, same tokens", "tokens", 0),
                pansa("pansa, a late difference shown", "late", 1),
                self.pansa("the same, with hints sought", "print.c", "late", "1", 1),
            ],
        );
        let alone = |whole: f64| (whole - medians[3]) / medians[0];
        println!("  comparing alone: {:.2}× cmp by lines, {:.2}× by tokens", alone(medians[4]), alone(medians[5]));
        println!("  showing the difference: {:.0} ms more than the same bytes", medians[6] - medians[2]);
    }
}

fn main() {
    let bench = Bench(tempfile::tempdir().unwrap());
    bench.compile("add", ADD);
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let timed = [
        ("tiny", Bench::tiny as fn(&Bench)),
        ("one", Bench::one),
        ("jobs", Bench::jobs),
        ("compare", Bench::compare),
        ("save", Bench::save),
        ("python", Bench::python),
        ("java", Bench::java),
        ("builds", Bench::builds),
        ("dialogue", Bench::dialogue),
    ];
    let on_request = [
        ("accuracy", Bench::accuracy as fn(&Bench)),
        ("busy", Bench::busy),
        ("soak", Bench::soak),
        ("stress", Bench::stress),
        ("class", Bench::class),
        ("school", Bench::school),
    ];
    let all = timed.iter().chain(&on_request);
    let parts: Vec<_> = if chosen.is_empty() {
        timed.iter().collect()
    } else {
        all.filter(|part| chosen.iter().any(|word| word == part.0)).collect()
    };
    parts.into_iter().for_each(|(_, part)| part(&bench));
}
