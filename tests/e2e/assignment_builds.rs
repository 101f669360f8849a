//! `[build.LANGUAGE]`: flags, libraries, required files, students' own projects, and the compiler's warnings.

use crate::grading::{grade, results, verdicts};
use crate::needs;
use crate::stage::Stage;

const PRINTS_SIZE: &str = "#include <stdio.h>\nint main(void) { int unused; printf(\"%d\\n\", SIZE); return 0; }\n";
const CALLS_SIZE: &str = "#include <stdio.h>\nint size(void);\nint main(void) { printf(\"%d\\n\", size()); }\n";

fn class(spec: &str, files: &[(&str, &str)]) -> Stage {
    let stage = Stage::with(spec, &[("", "8")]);
    for (name, text) in files {
        stage.write(&format!("class/{name}"), text);
    }
    stage
}

fn fingerprint(stage: &Stage) -> String {
    results(stage, "out")["problems"][0]["rules_sha256"].as_str().unwrap().to_owned()
}

#[test]
fn flags_hold_in_every_command_and_warnings_outlast_both_caches() {
    needs!("gcc");
    let spec = |size: u32| format!("reference = 'a.c'\n[build.c]\nflags = ['-Wall', '-DSIZE={size}']\n");
    let stage = class(&spec(8), &[("a/main.c", PRINTS_SIZE)]);
    stage.write("p/a.c", PRINTS_SIZE);
    stage.pansa("verify p").ends(0, &[]);
    for flag in ["", "--feedback student"] {
        stage
            .pansa(&format!("check class/a -p p {flag}"))
            .ends(0, &["compiler warnings", "class/a/main.c:2:", "unused"]);
    }
    for _ in 0..2 {
        grade(&stage, "").ends(0, &[]);
        assert!(stage.read("out/feedback/a.txt").contains("unused variable"));
    }

    let before = fingerprint(&stage);
    stage.write("p/problem.toml", spec(9));
    grade(&stage, "").ends(0, &[]);
    assert_eq!(verdicts(&stage), "a=WA");
    assert_ne!(fingerprint(&stage), before);
}

#[test]
fn a_flag_or_a_library_that_breaks_every_build_costs_nobody_a_mark() {
    needs!("gcc");
    for rule in ["flags = ['-Wnothing-like-it']", "flags = ['--version']", "libraries = ['nothing-like-it']"] {
        let stage = class(&format!("[build.c]\n{rule}\n"), &[("a/main.c", "int main(void) { return 0; }")]);
        grade(&stage, "").ends(3, &["[build.c]"]);
        assert_eq!(verdicts(&stage), "a=JE");
        stage.expect("class/a --feedback student", "JE");
    }
    let stage = class("[build.c]\nflags = ['-Wall', '-Werror', '-DSIZE=8']\n", &[("a/main.c", PRINTS_SIZE)]);
    stage.expect("class/a", "CE");
}

#[test]
fn an_archive_among_the_problems_files_is_linked() {
    needs!("gcc", "ar", "make");
    let files = [("a/main.c", CALLS_SIZE), ("b/main.c", CALLS_SIZE), ("b/Makefile", "main: main.o\n")];
    let stage = class("[build.c]\nlibraries = ['lib/libsize.a', 'm']\nprojects = ['make']\n", &files);
    stage.write("p/lib/size.c", "int size(void) { return 8; }");
    let script = "cd p/lib && gcc -c size.c && ar rc libsize.a size.o";
    assert!(stage.start("sh").args(["-c", script]).status().unwrap().success());
    grade(&stage, "").ends(0, &[]);
    assert_eq!(verdicts(&stage), "a=AC b=AC");
}

#[test]
fn a_jar_and_each_flag_reach_the_java_tool_that_needs_them() {
    needs!("javac", "jar");
    let main = "class Main { static int n; public static void main(String[] a) { assert ++n > 0; System.out.println(n * Size.get()); } }";
    let stage =
        class("[build.java]\nflags = ['-ea', '-Xlint:all']\nlibraries = ['size.jar']\n", &[("a/Main.java", main)]);
    stage.write("Size.java", "public class Size { public static int get() { return 8; } }");
    let script = "javac Size.java && jar cf p/size.jar Size.class";
    assert!(stage.start("sh").args(["-c", script]).status().unwrap().success());
    stage.expect("class/a --feedback student", "AC");
}

#[test]
fn a_student_is_told_which_required_file_is_missing() {
    needs!("python3");
    let files = [("a/main.py", "print(8)"), ("a/docs/Report.PDF", "%PDF"), ("b/main.py", "print(8)")];
    let stage = class("[build.python]\nrequired = ['main.py', 'report.pdf']\n", &files);
    grade(stage.write("class/c/report.pdf", "%PDF"), "").ends(0, &[]);
    assert_eq!(verdicts(&stage), "a=AC b=CE c=MISSING");
    assert!(stage.read("out/feedback/c.txt").contains("the required file main.py is missing"));
    assert!(stage.read("out/feedback/b.txt").contains("the required file report.pdf is missing"));
    for words in ["", "/main.py", " --feedback student", "/main.py --feedback student"] {
        stage.expect(&format!("class/a{words}"), "AC");
        stage.expect(&format!("class/b{words}"), "CE");
    }
}

#[test]
fn a_project_builds_itself_with_the_problems_flags() {
    needs!("gcc", "make", "cmake");
    let makefile =
        "CFLAGS = -DOWN=SIZE\nlab: obj/main.o\n\tgcc -o $@ $^\nobj/main.o: src/main.c\n\tgcc $(CFLAGS) -c $< -o $@\n";
    let lists =
        "cmake_minimum_required(VERSION 4.9)\nproject(lab C)\nadd_definitions(-DOWN=SIZE)\nadd_executable(lab a.c)\n";
    let source = PRINTS_SIZE.replace("SIZE", "OWN");
    let spec = "[build.c]\nflags = ['-Wall', '-DSIZE=8']\nprojects = ['make', 'cmake']\n";
    let stage = class(
        spec,
        &[
            ("a/lab/Makefile", &makefile.replace('\n', "\r\n")),
            ("a/lab/src/main.c", &source),
            ("b/CMakeLists.txt", lists),
            ("b/a.c", &source),
            ("b/b.c", "int main(void) { return 1; }"),
            ("c/Makefile", "lab:\n\tnothing-like-it main.c\n"),
            ("c/main.c", PRINTS_SIZE),
            ("d/Makefile", "lab: absent.c\n\tgcc main.c\n"),
            ("d/main.c", PRINTS_SIZE),
        ],
    );
    // Make would take this for its target, and build nothing.
    std::fs::copy("/bin/true", stage.path("class/a/lab/lab")).unwrap();
    grade(&stage, "").ends(3, &["needs `nothing-like-it`"]);
    assert_eq!(verdicts(&stage), "a=AC b=AC c=JE d=CE");
    assert!(stage.read("out/feedback/a.txt").contains("unused variable"));
    for words in ["a", "a --feedback student", "a/lab/Makefile", "b"] {
        stage.expect(&format!("class/{words}"), "AC");
    }
    stage.write("p/problem.toml", format!("reference = '../class/b'\n{spec}")).pansa("verify p").ends(0, &[]);

    stage.write("p/problem.toml", "[build.c]\nflags = ['-DSIZE=8']\n");
    stage.expect("class/a --feedback student", "CE");
    stage.expect("class/d --feedback student", "AC");
}

#[test]
fn a_mistake_in_the_table_is_shown_at_its_line() {
    for (table, phrase) in [
        ("[build]\nflags = []", "needs a language"),
        ("[build.c]\nflag = []", "did you mean `flags`"),
        ("[build.c]\nflags = ['-Wall -O0']", "several flags"),
        ("[build.c]\nflags = ['-c']", "no program to run"),
        ("[build.c]\ncompiler = 'rm'", "unknown compiler"),
        ("[build.go]\nlibraries = ['m']", "only C, C++ and Java"),
        ("[build.java]\nprojects = ['make']", "only C and C++"),
        ("[build.c]\nrequired = ['.gitignore']", "begin with a dot"),
    ] {
        class(table, &[]).pansa("list p").ends(2, &["problem.toml:2", phrase]);
    }
}

#[test]
fn a_result_that_the_compiler_or_a_changed_header_has_decided_is_flagged() {
    needs!("gcc");
    let files = [
        ("a/size.c", "const int N = 8;\nint table[N];\nint size(void) { return N; }\n"),
        ("b/size.c", "#include \"size.h\"\nint size(void) { return OWN; }\n"),
        ("b/size.h", "#define OWN 8\nint size(void);\n"),
    ];
    let stage = class("[grader]\nfolders = { c = 'driver' }\n", &files);
    stage.write("p/driver/main.c", CALLS_SIZE).write("p/driver/size.h", "int size(void);\n");
    grade(&stage, "").ends(0, &["a: p: GCC refuses a `const` variable", "b: p: its own size.h was used"]);
    assert_eq!(verdicts(&stage), "a=CE b=AC");
    stage.expect("class/b/size.c", "AC");

    stage.write("p/problem.toml", "[build.c]\ncompiler = 'clang-999'\n");
    stage.pansa("check class/a -p p").ends(2, &["`clang-999` is not installed"]);
}

#[test]
fn a_header_that_differs_only_inside_a_string_counts_as_changed() {
    needs!("gcc");
    let solution = "#include \"size.h\"\nint size(void) { return sizeof NAME; }\n";
    let files = [
        ("a/size.c", solution),
        ("a/size.h", "#define NAME \"changed\"\n"),
        ("b/size.c", solution),
        ("b/size.h", "// By b.\n#define  NAME  \"given\"\n"),
    ];
    let stage = class("[grader]\nfolders = { c = 'driver' }\n", &files);
    stage.write("p/driver/main.c", CALLS_SIZE).write("p/driver/size.h", "#define NAME \"given\"\n");
    grade(&stage, "").ends(0, &[]);
    assert_eq!(verdicts(&stage), "a=WA b=WA");
    let mentions_header =
        |student: usize| results(&stage, "out")["students"][student].to_string().contains("which differs");
    assert_eq!((mentions_header(0), mentions_header(1)), (true, false));
}

#[test]
fn a_separator_in_a_number_does_not_hide_the_main_after_it() {
    needs!("g++");
    let files = [
        ("a/first.cpp", "#include <cstdio>\nint size(); const int N = 1'000; int main() { printf(\"%d\", size()); }\n"),
        ("a/second.cpp", "int size() { return 8; }\n"),
    ];
    let stage = class("", &files);
    grade(&stage, "").ends(0, &[]);
    assert_eq!(verdicts(&stage), "a=AC");
}

#[test]
fn each_starter_verifies_without_a_warning() {
    needs!("python3", "gcc", "javac");
    let stage = Stage::new();
    for kind in ["contest", "assignment", "functions"] {
        stage.pansa(&format!("new {kind} --kind {kind}")).ends(0, &[]);
        let verified = stage.pansa(&format!("verify {kind}")).ends(0, &["is sound"]);
        let printed = verified.stdout + &verified.stderr;
        assert!(!printed.contains("would earn") && !printed.contains("not used"), "{printed}");
    }
}
