//! What pansa saves on the start of an interpreter, a compiler and a dialogue.

use std::cell::Cell;
use std::fs::File;
use std::process::{Command, Stdio};

use crate::race::{Entrant, command, race};
use crate::{Bench, USUAL_CPP, pansa};

const PYTHON: &str = "a, b = map(int, input().split())\nprint(a + b)\n";
const JAVA: &str = "import java.io.*;
import java.util.*;
public class Main {
    public static void main(String[] args) throws IOException {
        StringTokenizer words = new StringTokenizer(new BufferedReader(new InputStreamReader(System.in)).readLine());
        System.out.println(Long.parseLong(words.nextToken()) + Long.parseLong(words.nextToken()));
    }
}
";
const ORDINARY_HEADERS: &str = "#include <iostream>\n#include <vector>\n#include <algorithm>\n#include <numeric>";
const ECHO: &str = r#"#include <stdio.h>
int main() { for (int n; scanf("%d", &n) == 1 && n; fflush(stdout)) printf("%d\n", n); }"#;
const INTERACTOR: &str = r#"#include <stdio.h>
int main() {
    for (int n = 50000, back; printf("%d\n", n), fflush(stdout), n; n--)
        if (scanf("%d", &back) != 1 || back != n) return 43;
    return 42;
}"#;

impl Bench {
    /// Starts `program` once for each of the first `count` tests in `folder`.
    fn bare_starts<'a>(&'a self, name: &'a str, folder: &'a str, count: usize, mut program: Command) -> Entrant<'a> {
        let work = move || {
            for test in 0..count {
                let input = File::open(self.path(&format!("{folder}/{test}.in"))).unwrap();
                assert!(program.stdin(input).stdout(Stdio::null()).status().unwrap().success());
            }
        };
        (name, Box::new(work))
    }

    fn cold<'a>(&self, name: &'a str, solution: &str, problem: &str) -> Entrant<'a> {
        let mut check = self.check(solution, problem, "1");
        check.arg("--cold");
        command(name, check, 0)
    }

    /// Before each round of `entrant`, `file` becomes `text` with a comment that it has never had.
    fn edited<'a>(&'a self, file: &'a str, text: &'a str, edits: &'a Cell<u32>, entrant: Entrant<'a>) -> Entrant<'a> {
        let (name, mut work) = entrant;
        let edit_and_work = move || {
            self.write(file, format!("{text}// edit {}\n", edits.replace(edits.get() + 1)));
            work();
        };
        (name, Box::new(edit_and_work))
    }

    pub fn python(&self) {
        const TESTS: usize = 200;
        self.sums("python", TESTS);
        self.write("add.py", PYTHON);
        // A version manager's shim would make the bare start look slower than it is.
        let located = self.run("python3", &["-c", "import sys; print(sys.executable, end='')"]).output().unwrap();
        let bare = self.run(String::from_utf8(located.stdout).unwrap(), &["add.py"]);
        let entrants = vec![
            self.bare_starts("bare python3", "python", TESTS, bare),
            self.pansa("pansa", "add.py", "python", "1", 0),
            self.cold("pansa --cold", "add.py", "python"),
        ];
        race("200 tiny Python tests, one job", 5, entrants);
    }

    pub fn java(&self) {
        const STARTS: usize = 20;
        self.sums("java", STARTS);
        self.write("java/problem.toml", "reference = '../add.c'\ninput = 'a: int 1..1e9, b: int 1..1e9'");
        self.write("Main.java", JAVA);
        assert!(self.run("javac", &["Main.java"]).status().unwrap().success());
        let bare = self.bare_starts("bare java", "java", STARTS, self.run("java", &["Main"]));
        let bare_ms = race("20 starts of a tiny Java program", 5, vec![bare])[0] / STARTS as f64;
        for flags in [&[][..], &["--cold"]] {
            let mut stress =
                self.run(pansa(), &["stress", "Main.java", "-p", "java", "-j1", "--budget", "3s", "--json"]);
            let found: serde_json::Value =
                serde_json::from_slice(&stress.args(flags).output().unwrap().stdout).unwrap();
            let input_ms = found["search_ms"].as_f64().unwrap() / found["runs"].as_f64().unwrap();
            let name = format!("one input of pansa stress {}", flags.concat());
            println!("  {name:34} {input_ms:9.1} ms {:7.2}× one start", input_ms / bare_ms);
        }
    }

    /// Each round is another student, with 25 tiny tests for C++ and one for Java, whose build is what counts.
    pub fn builds(&self) {
        self.sums("class", 25);
        self.sums("one", 1);
        let edits = Cell::new(0);
        let ordinary = USUAL_CPP.replace("#include <bits/stdc++.h>", ORDINARY_HEADERS);
        let bare = command("bare g++", self.run("g++", &["-std=gnu++20", "-O2", "-o", "a.out", "a.cpp"]), 0);
        let entrants =
            [bare, self.pansa("pansa", "a.cpp", "class", "1", 0), self.cold("pansa --cold", "a.cpp", "class")];
        let entrants = entrants.map(|entrant| self.edited("a.cpp", &ordinary, &edits, entrant));
        race("A C++ student with ordinary headers", 11, entrants.into());

        let with_pragmas = format!("#pragma GCC optimize(\"O3\")\n#pragma GCC target(\"popcnt\")\n{USUAL_CPP}");
        let with_macro = format!("#define _USE_MATH_DEFINES\n{USUAL_CPP}");
        let preambles =
            [("the header alone", USUAL_CPP), ("after #pragma", &with_pragmas), ("after #define", &with_macro)];
        let entrants =
            preambles.map(|(name, text)| self.edited("a.cpp", text, &edits, self.pansa(name, "a.cpp", "one", "1", 0)));
        race("An edited C++ solution with bits/stdc++.h", 11, entrants.into());

        let bare = command("bare javac", self.run("javac", &["Main.java"]), 0);
        let entrants =
            [bare, self.pansa("pansa", "Main.java", "one", "1", 0), self.cold("pansa --cold", "Main.java", "one")];
        let entrants = entrants.map(|entrant| self.edited("Main.java", JAVA, &edits, entrant));
        race("A Java student's build, and one test", 11, entrants.into());
    }

    pub fn dialogue(&self) {
        self.compile("echoer", ECHO);
        self.compile("interactor", INTERACTOR);
        self.write(
            "talk/problem.toml",
            "limits.time = 10\ncheck = { interactor = '../interactor.c', protocol = 'kattis' }",
        );
        self.sums("talk/tests", 1);
        let bare = "rm -f back; mkfifo back; ./echoer <back | { ./interactor >back || [ $? = 42 ]; }";
        let entrants = vec![
            self.shell("bare pipes", bare),
            self.pansa("pansa", "echoer.c", "talk", "1", 0),
            self.cold("pansa --cold", "echoer.c", "talk"),
        ];
        race("50,000 round trips with an interactor", 5, entrants);
    }
}
