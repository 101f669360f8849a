//! Notices checkers and other judges' settings that lie with a problem's tests, and that pansa does not use.

use std::path::{Path, PathBuf};

use super::leftovers::looks_like_test_file;
use super::model::Problem;
use super::naming::{has_digit, is_source_name, is_test_folder_name, lowercase_name, lowercase_stem, words};
use super::paths::{SPEC_FILE, has_any_extension, has_extension};
use super::survey::{Survey, not_used};
use crate::text::read_limited;
use crate::units::MIB;

/// The names that leave no doubt that outputs are not simply to be compared.
const JURY_PROGRAM_NAMES: [&str; 6] = ["check", "checker", "chk", "interactor", "grader", "manager"];

/// What particular judges call their checkers, interactors, graders and validators.
const RARER_JURY_PROGRAM_NAMES: &[&str] = &[
    "spj",
    "scorer",
    "communicator",
    "correttore",
    "corrector",
    "comparator",
    "compare",
    "judge",
    "judger",
    "testing_tool",
    "local_testing_tool",
    "interact",
    "stub",
    "implementer",
    "valuer",
    "evaluator",
    "validator",
    "validate",
    "val",
    "verifier",
    "verif",
    "wcmp",
    "ncmp",
    "lcmp",
    "fcmp",
    "rcmp",
];

/// The words that make a longer name that of a jury program, as in `sum_checker.cpp`.
const JURY_PROGRAM_WORDS: [&str; 6] = ["checker", "chk", "spj", "interactor", "grader", "validator"];

/// The folders in which every program is the jury's.
const JURY_FOLDERS: &[&str] = &[
    "check",
    "checker",
    "checkers",
    "cor",
    "spj",
    "interactor",
    "grader",
    "graders",
    "validator",
    "validators",
    "output_validator",
    "output_validators",
    "input_validators",
];

/// The folders in which jury programs lie among solutions and generators.
const PROGRAM_FOLDERS: [&str; 5] = ["prog", "sol", "gen", "files", "require"];

/// The settings of CMS, DMOJ, UOJ, Themis, ejudge, Kattis, Polygon and Library Checker.
const SETTINGS_NAMES: &[&str] = &[
    "task.yaml",
    "init.yml",
    "problem.conf",
    "settings.cfg",
    "serve.cfg",
    "problem.cfg",
    "valuer.cfg",
    "problem.yaml",
    "testdata.yaml",
    "test_group.yaml",
    "domjudge-problem.ini",
    "problem.xml",
    "info.toml",
];

/// Names that other judges' settings share with those of any project, so that the contents have to decide.
const COMMON_SETTINGS_STEMS: &[&str] = &[
    "config",
    "conf",
    "settings",
    "data",
    "info",
    "init",
    "meta",
    "metadata",
    "problem",
    "task",
    "judge",
    "limits",
    "subtasks",
    "tests",
    "testcases",
    "cases",
    "grader",
    "autograding",
];
const SETTINGS_EXTENSIONS: [&str; 9] = ["yml", "yaml", "json", "toml", "ini", "cfg", "conf", "properties", "xml"];

/// What such a file mentions if it is a judge's, in lower case and without separators.
const SETTINGS_KEYS: &[&str] = &[
    "timelimit",
    "memorylimit",
    "memlimit",
    "time:",
    "memory:",
    "checker",
    "interactor",
    "spj",
    "specialjudge",
    "judgetype",
    "subtask",
    "testcase",
    "cases:",
    "score",
    "points",
    "inputfile",
    "input:",
];

/// Whether a file is named like a checker, an interactor or a grader beyond doubt.
pub fn is_named_like_jury_program(file: &Path) -> bool {
    JURY_PROGRAM_NAMES.contains(&&*lowercase_stem(file)) && (may_be_program(file) || has_extension(file, "h"))
}

/// Warnings that name the jury programs and the settings in `survey` that `problem` does not use.
/// `in_use` are further files that are not to be named, such as the solution and the spec.
pub fn unused_file_warnings(survey: &Survey, problem: &Problem, in_use: &[&Path]) -> Vec<String> {
    let own_programs = problem.programs().into_iter().filter_map(|program| program.path.as_deref().ok());
    let used: Vec<PathBuf> = own_programs.chain(in_use.iter().copied()).flat_map(Path::canonicalize).collect();
    let mut programs = Vec::new();
    let mut settings = Vec::new();
    for file in &survey.files {
        if is_jury_program(survey, file) && !is_part_of(file, &used) {
            programs.push(file.clone());
        } else if is_settings_file(survey, file) && !is_part_of(file, &used) {
            settings.push(file.clone());
        }
    }

    let mut warnings = Vec::new();
    if !programs.is_empty() {
        let pronoun = if programs.len() == 1 { "it" } else { "them" };
        warnings.push(format!("{}, since no {SPEC_FILE} names {pronoun}", not_used(&programs)));
    }
    if !settings.is_empty() {
        let advice = format!("another judge's settings count only if you copy them into {SPEC_FILE}");
        warnings.push(format!("{}; {advice}", not_used(&settings)));
    }
    warnings.extend(unreadable_warning(survey));
    warnings
}

/// The warning about what cannot be read, and may hold tests or be a checker.
fn unreadable_warning(survey: &Survey) -> Option<String> {
    let mut paths = survey.unreadable.clone();
    paths.retain(|path| {
        let may_hold_tests = survey.is_in_test_folder(path) || is_test_folder_name(&lowercase_name(path));
        may_hold_tests || looks_like_test_file(&survey.dir, path) || is_jury_program(survey, path)
    });
    paths.sort();
    paths.dedup();
    let pronoun = match paths.len() {
        0 => return None,
        1 => "it",
        _ => "them",
    };
    Some(format!("{}, since pansa cannot read {pronoun}", not_used(&paths)))
}

/// Whether `file` is one of the programs at the canonical paths `used`, lies in one, or was compiled from one.
fn is_part_of(file: &Path, used: &[PathBuf]) -> bool {
    let Ok(real) = file.canonicalize() else { return false };
    used.iter().any(|program| {
        // The files beside a program in a folder like `checker` are its modules.
        let is_module = program.parent().is_some_and(|folder| is_jury_folder(folder) && real.starts_with(folder));
        let is_compiled = !is_source_name(&real) && may_be_program_of(&real, program);
        real.starts_with(program) || is_module || is_compiled
    })
}

fn may_be_program_of(file: &Path, source: &Path) -> bool {
    is_source_name(source) && file.with_extension("") == source.with_extension("")
}

fn may_be_program(file: &Path) -> bool {
    is_source_name(file) || file.extension().is_none() || has_any_extension(file, &["exe", "jar"])
}

fn is_jury_folder(folder: &Path) -> bool {
    JURY_FOLDERS.contains(&&*lowercase_name(folder))
}

fn is_jury_program(survey: &Survey, file: &Path) -> bool {
    if !may_be_program(file) && !has_extension(file, "h") {
        return false;
    }
    let folder = lowercase_name(survey.top_folder(file).unwrap_or_default().as_ref());
    if is_jury_folder(folder.as_ref()) && is_source_name(file) {
        return true;
    }
    let is_near = folder.is_empty()
        || survey.is_in_test_folder(file)
        || is_jury_folder(folder.as_ref())
        || PROGRAM_FOLDERS.contains(&&*folder);
    if !is_near {
        return false;
    }
    let stem = lowercase_stem(file);
    let has_rarer_name = RARER_JURY_PROGRAM_NAMES.contains(&stem.trim_end_matches(|it: char| it.is_ascii_digit()))
        || words(&stem).any(|word| JURY_PROGRAM_WORDS.contains(&word));
    // SIO2 puts the problem's short name in front, as in `prog/abcchk.cpp`.
    let has_sio_name = folder == "prog" && ["chk", "soc", "inwer"].iter().any(|ending| stem.ends_with(ending));
    is_named_like_jury_program(file) || (may_be_program(file) && (has_rarer_name || has_sio_name))
}

fn is_settings_file(survey: &Survey, file: &Path) -> bool {
    // Nearly all files are tests, and this settles those quickly.
    if has_any_extension(file, &["in", "ans", "out"]) {
        return false;
    }
    if survey.top_folder(file).is_some() && !survey.is_in_test_folder(file) {
        return false;
    }
    let name = lowercase_name(file);
    // Lemon keeps a contest in a `.cdf` file, and two editors' plugins keep all tests in one file.
    let has_own_ending = [".cdf", ".testcases", ":tests", "__tests"].iter().any(|ending| name.ends_with(ending));
    if SETTINGS_NAMES.contains(&&*name) || has_own_ending {
        return true;
    }
    // Courses keep a test's command line and its exit code in files like `1.run` and `1.rc`.
    if has_digit(&name) && has_any_extension(file, &["run", "rc", "args", "argv", "cmd"]) {
        return true;
    }
    if name == "spec.cpp" {
        return mentions(file, &["tcframe"]);
    }
    let has_common_name = name == "info"
        || (COMMON_SETTINGS_STEMS.contains(&&*lowercase_stem(file)) && has_any_extension(file, &SETTINGS_EXTENSIONS));
    if has_common_name && name != SPEC_FILE {
        return mentions(file, SETTINGS_KEYS);
    }
    has_extension(file, "xml") && mentions(file, &["coderunner", "<fps"])
}

/// Whether a file has one of `keys`, whatever its letter case and separators.
fn mentions(file: &Path, keys: &[&str]) -> bool {
    let Ok(contents) = read_limited(file, MIB) else { return false };
    let text = String::from_utf8_lossy(&contents).to_lowercase().replace(['_', '-', ' ', '"'], "");
    keys.iter().any(|key| text.contains(key))
}
