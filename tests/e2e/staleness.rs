//! A stored result is made again after anything that it depends on has changed, and only then.
//! `merge` refuses two shards between which anything that decides a mark has changed.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::needs;
use crate::stage::{SUM, Stage};

/// One change between two gradings of the same class.
struct Change {
    what: &'static str,
    /// The spec that the first grading has.
    spec: &'static str,
    /// Lines that the second grading's spec has in addition.
    more_spec: &'static str,
    /// A file that the second grading finds with other contents.
    file: Option<(&'static str, &'static str)>,
    /// Flags that both gradings have.
    common_flags: &'static str,
    /// Flags that only the second grading has.
    flags: &'static str,
    judges_again: bool,
    /// False for what may differ between two machines, or between two students.
    stops_merge: bool,
}

const RESULT: Change = Change {
    what: "",
    spec: "",
    more_spec: "",
    file: None,
    common_flags: "",
    flags: "",
    judges_again: true,
    stops_merge: true,
};
const SCORE_ONLY: Change = Change { judges_again: false, ..RESULT };
const RESULT_ON_ONE_MACHINE: Change = Change { stops_merge: false, ..RESULT };
const NOTHING: Change = Change { judges_again: false, stops_merge: false, ..RESULT };

const CHECKER: &str = "check.program = 'checker.sh'\n";
const KATTIS_CHECKER: &str = "check.program = 'kattis.sh'\ncheck.protocol = 'kattis'\n";
const GRADER: &str = "grader.folders.default = 'grader'\n";
const GROUP: &str = "[[groups]]\nname = 'g'\ntests = ['*']\npoints = 100\n";

#[rustfmt::skip]
const CHANGES: &[Change] = &[
    Change { what: "an input", file: Some(("p/tests/1.in", "2 1\n")), ..RESULT },
    Change { what: "an answer", file: Some(("p/tests/1.ans", "4\n")), ..RESULT },
    Change { what: "a test's file", file: Some(("p/tests/1.files/data", "new")), ..RESULT },
    Change { what: "a test's arguments", more_spec: "tests = [{names = ['1'], args = ['x']}]", ..RESULT },
    Change { what: "a test's checker arguments", spec: CHECKER, more_spec: "tests = [{names = ['1'], checker_args = ['x']}]", ..RESULT },
    Change { what: "a test's tolerance", spec: "check.mode = 'kattis'\n", more_spec: "tests = [{names = ['1'], checker_args = ['float_tolerance', '1']}]", ..RESULT },
    Change { what: "a test that becomes worthless", more_spec: "tests = [{names = ['1'], points = 0}]", ..RESULT },
    Change { what: "a test that becomes visible", more_spec: "tests = [{names = ['1'], visible = true}]", ..RESULT },
    Change { what: "the time limit", more_spec: "limits.time = '3s'", ..RESULT },
    Change { what: "the memory limit", more_spec: "limits.memory = '99MiB'", ..RESULT },
    Change { what: "the output limit", more_spec: "limits.output = '1MiB'", ..RESULT },
    Change { what: "a language's limit", more_spec: "limits.binary.time = '3s'", ..RESULT },
    Change { what: "a group's limit", spec: GROUP, more_spec: "limits.time = '3s'", ..RESULT },
    Change { what: "the compiler's limit", more_spec: "limits.compile = '9s'", ..RESULT },
    Change { what: "the checker's limit", spec: CHECKER, more_spec: "limits.tools.time = '9s'", ..RESULT },
    Change { what: "the time flag", flags: "--time-limit 3s", ..RESULT },
    Change { what: "the memory flag", flags: "--memory-limit 99MiB", ..RESULT },
    Change { what: "the mode", more_spec: "check.mode = 'tokens'", ..RESULT },
    Change { what: "the tolerance", more_spec: "check.tolerance = 0.1", ..RESULT },
    Change { what: "the input file", more_spec: "files.input = 'in.txt'", ..RESULT },
    Change { what: "the output file", more_spec: "files.output = 'out.txt'", ..RESULT },
    Change { what: "a new checker", more_spec: CHECKER, ..RESULT },
    Change { what: "the checker's source", spec: CHECKER, file: Some(("p/checker.sh", "#!/bin/sh\nexit 1\n")), ..RESULT },
    Change { what: "the checker's arguments", spec: CHECKER, more_spec: "check.args = ['x']", ..RESULT },
    Change { what: "the checker's protocol", spec: CHECKER, more_spec: "check.protocol = 'plain'", ..RESULT },
    Change { what: "the checker's unit", spec: CHECKER, more_spec: "check.score = 'percent'", ..RESULT },
    Change { what: "the checker's command", spec: "check.program = 'checker.own'\n", file: Some(("languages.toml", "own = {extensions = ['own'], run = ['sh', '-e', '{dir}/{main}']}")), ..RESULT },
    Change { what: "the number of passes", spec: KATTIS_CHECKER, more_spec: "check.passes = 2", ..RESULT },
    Change { what: "the interactor's source", spec: "check.interactor = 'interactor.sh'\n", file: Some(("p/interactor.sh", "#!/bin/sh\necho 1 2\nread -r sum\nexit 1\n")), ..RESULT },
    Change { what: "a new grader", more_spec: GRADER, ..RESULT },
    Change { what: "a grader's file", spec: GRADER, file: Some(("p/grader/data", "new")), ..RESULT },
    Change { what: "the solution's command", file: Some(("languages.toml", "binary.env.ANY = '1'")), ..RESULT },

    Change { what: "the solution", file: Some(("class/s2/a.sh", "#!/bin/sh\necho 3\n")), ..RESULT_ON_ONE_MACHINE },
    Change { what: "the installed tool", spec: "check.program = 'checker.own'\n", file: Some(("bin/shell", "#!/bin/sh\n exec sh \"$@\"\n")), ..RESULT_ON_ONE_MACHINE },
    Change { what: "the readable folders", flags: "--allow-read bin", ..RESULT_ON_ONE_MACHINE },
    Change { what: "a readable file", common_flags: "--allow-read bin", file: Some(("bin/data", "new")), ..RESULT_ON_ONE_MACHINE },
    Change { what: "the isolation", flags: "--isolation none", ..RESULT_ON_ONE_MACHINE },
    Change { what: "what the checker is expected to say", spec: CHECKER, more_spec: "solutions.'x.sh'.message = 'x'", ..RESULT_ON_ONE_MACHINE },

    Change { what: "a test's points", more_spec: "tests = [{names = ['1'], points = 90}]", ..SCORE_ONLY },
    Change { what: "a new group", more_spec: GROUP, ..SCORE_ONLY },
    Change { what: "a group's scoring", spec: GROUP, more_spec: "scoring = 'sum'", ..SCORE_ONLY },
    Change { what: "the weight", flags: "--weight p=2", ..SCORE_ONLY },
    Change { what: "the allowed languages", more_spec: "grading.languages = ['binary']", ..SCORE_ONLY },

    Change { what: "nothing", ..NOTHING },
    Change { what: "the title", more_spec: "title = 'Sum'", ..NOTHING },
    Change { what: "the validator", more_spec: "validator = 'checker.sh'", ..NOTHING },
    Change { what: "a file saved again", file: Some(("p/tests/1.ans", "3")), ..NOTHING },
    Change { what: "an unused language", file: Some(("languages.toml", "java.env.ANY = '1'")), ..NOTHING },
];

/// A problem with every kind of program that a spec above names, and two students.
fn course(spec: &str) -> Stage {
    let stage = Stage::with(spec, &[("1 2", "3"), ("2 2", "4")]);
    stage.write("p/tests/1.files/data", "old").write("p/grader/data", "old");
    stage.script("p/checker.sh", "exit 0").script("p/kattis.sh", "exit 42").write("p/checker.own", "exit 0");
    stage.script("p/interactor.sh", "echo 1 2\nread -r sum");
    stage.script("bin/shell", "exec sh \"$@\"");
    fs::set_permissions(stage.path("bin/shell"), PermissionsExt::from_mode(0o755)).unwrap();
    let shell = stage.path("bin/shell");
    stage.write("languages.toml", format!("own = {{extensions = ['own'], run = [{shell:?}, '{{dir}}/{{main}}']}}"));
    stage.write("class/s1/a.sh", SUM).write("class/s2/a.sh", SUM);
    stage
}

fn try_change(change: &Change) {
    let spec = format!("grading.files = ['*.sh']\n{}", change.spec);
    let stage = course(&spec);
    let grade = |part: usize, flags: &str| {
        let command =
            format!("grade class -p p --languages languages.toml --shard {part}/2 --out shard-{part} {flags}");
        stage.pansa(&format!("{command} {}", change.common_flags)).ends(0, &[])
    };
    grade(1, "");
    grade(2, "").ends(0, &["1 solution judged anew"]);

    stage.write("p/problem.toml", format!("{spec}{}", change.more_spec));
    if let Some((name, contents)) = change.file {
        stage.write(name, contents);
    }
    let screen = grade(2, change.flags).stdout;
    assert_eq!(screen.contains("1 solution judged anew"), change.judges_again, "{}: {screen}", change.what);
    let merged = stage.pansa("merge shard-1 shard-2 --out merged");
    assert_eq!(merged.code, if change.stops_merge { 2 } else { 0 }, "{}: {}", change.what, merged.stderr);
}

#[test]
fn each_change_makes_results_and_shards_stale_exactly_when_it_should() {
    for change in CHANGES {
        println!("changing {}", change.what);
        try_change(change);
    }
}

#[test]
fn a_mark_follows_the_flags_that_build_the_checker() {
    needs!("gcc");
    let stage = course("grading.files = ['*.sh']\ncheck.program = 'checker.c'");
    stage.write("p/checker.c", "int main(void) { return VERDICT; }");
    for (exit_code, row) in [(1, "s1,s1,0,0"), (0, "s1,s1,100,100")] {
        stage.write("flags.toml", format!("c.compile = ['gcc', '-DVERDICT={exit_code}', '-o', 'main', '{{sources}}']"));
        stage.pansa("grade class -p p --languages flags.toml --out out").ends(0, &[]);
        assert!(stage.read("out/grades.csv").contains(row));
    }
}

#[test]
fn a_fault_in_the_graders_files_leaves_marks_empty_and_is_not_stored() {
    needs!("gcc");
    let stage = Stage::with("grader.folders.c = 'grader'", &[("", "7")]);
    stage.write("p/grader/main.c", "#include <stdio.h>\nint seven(void);\nint main(void) { printf(\"%d\", seven()); }");
    stage.write("p/grader/table.h", " ".repeat(5 << 20)).write("class/s1/p.c", "int seven(void) { return 7; }");
    stage.pansa("grade class -p p --out out").ends(3, &["JE", "table.h", "1 mark left empty"]);
    stage.pansa("check class/s1 -p p --feedback student").ends(3, &["JE", "tell your teacher"]);

    stage.write("p/grader/table.h", "");
    stage.pansa("grade class -p p --out out").ends(0, &["100 AC"]);
}

#[test]
fn a_fault_in_the_grader_of_a_language_that_nobody_uses_costs_no_mark() {
    let stage = course("grading.files = ['*.sh']\ngrader.folders.cpp = 'grader'");
    fs::File::create(stage.path("p/grader/huge")).unwrap().set_len(65 << 20).unwrap();
    stage.pansa("grade class -p p --out out").ends(0, &["100 AC"]);
}

/// If this fails, raise `FINGERPRINT_VERSION` along with the hash, or shards of two releases would not merge.
#[test]
fn the_fingerprint_of_a_problem_is_the_same_on_every_machine() {
    let stage = course("grading.files = ['*.sh']\ncheck.program = 'checker.sh'\ngrader.folders.default = 'grader'");
    let document = stage.pansa("grade class -p p --out out --json").ends(0, &[]).json();
    assert_eq!(
        document["problems"][0]["rules_sha256"],
        "eb1fe4bf1de7064a9e7b17787255c659a6e51af9a0becc8880dd59676bd545a3"
    );
}
