//! Plain archives of tests, as olympiads publish them. Inputs and answers are paired by their names alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex_lite::{Captures, Regex};
use walkdir::{DirEntry, WalkDir};

use super::draft::{Draft, DraftTest};
use super::root::{PackageRoot, name_of};
use crate::diagnostic::{Error, Result};
use crate::problem::{has_extension, test_order};

const INPUT_WORDS: [&str; 3] = ["in", "input", "inputs"];
const ANSWER_WORDS: [&str; 10] =
    ["out", "output", "outputs", "ans", "answer", "answers", "sol", "ok", "exp", "expected"];
const SAMPLE_WORDS: [&str; 5] = ["sample", "samples", "example", "examples", "dummy"];
const SOURCE_EXTENSIONS: [&str; 8] = ["c", "cc", "cpp", "h", "py", "java", "pas", "dpr"];
const JURY_PROGRAM_NAMES: [&str; 6] = ["check", "checker", "chk", "interactor", "grader", "manager"];

/// How many files and folders [`has_numbered_tests`] looks at.
const MAX_SEARCHED_ENTRIES: usize = 100_000;

/// What a file is to its test.
#[derive(Clone, Copy)]
enum TestFileRole {
    Input,
    Answer,
}

/// The files whose names lead to one test. A proper test has one input and one answer.
#[derive(Default)]
struct FilesOfTest {
    inputs: Vec<PathBuf>,
    answers: Vec<PathBuf>,
}

pub fn read(root: &PackageRoot) -> Result<Draft> {
    let files = root.files_below(&root.dir)?;
    if let Some(program) = files.iter().find(|file| is_named_like_jury_program(file)) {
        let error =
            Error::input(format!("the tests come with {}, and nothing says how it is to be used", program.display()));
        return Err(error.help("move it away, run `pansa import`, and name it under [check] in the new problem.toml"));
    }

    let mut draft = Draft::default();
    for (name, FilesOfTest { inputs, answers }) in group_by_test(&root.dir, files) {
        match (&inputs[..], &answers[..]) {
            ([input], [answer]) => draft.tests.push(DraftTest {
                name,
                input: Some(root.test_file(input)?),
                answer: Some(root.test_file(answer)?),
                ..DraftTest::default()
            }),
            ([first, second, ..], _) | (_, [first, second, ..]) => {
                let message = format!("{} and {} belong to the same test", first.display(), second.display());
                return Err(Error::input(message).help("remove or rename one"));
            }
            ([lone], []) | ([], [lone]) if !is_clearly_test_file(lone) => {
                draft.warnings.push(format!("{} has no counterpart, and is no test", lone.display()));
            }
            ([input], []) => return Err(Error::input(format!("{} has no answer file", input.display()))),
            ([], _) => return Err(Error::input(format!("{} has no input file", answers[0].display()))),
        }
    }
    // A folder that all tests share is the problem's name. Even if it is called `examples`, it marks no samples.
    strip_shared_folders(&mut draft.tests);
    mark_samples(&mut draft.tests);
    draft.tests.sort_by(|a, b| test_order(&a.name, &b.name));
    Ok(draft)
}

/// Whether some input and its answer lie at most `depth` levels below `dir`.
pub fn has_numbered_tests(dir: &Path, depth: usize) -> bool {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !name_of(entry.path()).starts_with('.');
    let walk = WalkDir::new(dir).max_depth(depth).into_iter().filter_entry(is_visible);
    let entries = walk.take(MAX_SEARCHED_ENTRIES).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path);
    group_by_test(dir, files).values().any(|test| !test.inputs.is_empty() && !test.answers.is_empty())
}

/// Whether a file is named like a checker, an interactor or a grader, which means that outputs are not simply to be
/// compared.
pub fn is_named_like_jury_program(file: &Path) -> bool {
    let stem = name_of(&file.with_extension("")).to_lowercase();
    let may_be_executable = file.extension().is_none_or(|extension| extension == "exe");
    JURY_PROGRAM_NAMES.contains(&stem.as_str()) && (is_source(file) || may_be_executable)
}

fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

/// Whether a file has a digit in its name or ends in `.in`, unlike a stray `output.txt`.
fn is_clearly_test_file(path: &Path) -> bool {
    name_of(path).contains(|letter: char| letter.is_ascii_digit())
        || path.extension().is_some_and(|extension| extension == "in")
}

/// Sorts the files below `dir` by the name of the test that each belongs to. Other files are dropped.
fn group_by_test(dir: &Path, files: impl IntoIterator<Item = PathBuf>) -> BTreeMap<String, FilesOfTest> {
    let mut tests = BTreeMap::<String, FilesOfTest>::new();
    let Ok(word_pattern) = Regex::new("([a-z]+)[._-]?") else { return tests };
    for file in files {
        let relative = file.strip_prefix(dir).unwrap_or(&file).to_string_lossy().to_lowercase();
        let path = relative.strip_suffix(".txt").unwrap_or(&relative);
        let Some(role) = role_of(path) else { continue };
        let test = tests.entry(test_name(path, &word_pattern)).or_default();
        match role {
            TestFileRole::Input => test.inputs.push(file),
            TestFileRole::Answer => test.answers.push(file),
        }
    }
    tests
}

/// Tells from a path in lower case whether its file is an input, an answer or neither.
fn role_of(path: &str) -> Option<TestFileRole> {
    if is_source(path.as_ref()) {
        return None;
    }
    // The answer to `01` is `01.a`.
    if path.ends_with(".a") {
        return Some(TestFileRole::Answer);
    }
    // If several words name a role, the last one decides.
    if let Some(role) = words(path).filter_map(role_named_by).last() {
        return Some(role);
    }
    let is_bare_number = name_of(path.as_ref()).bytes().all(|byte| byte.is_ascii_digit());
    is_bare_number.then_some(TestFileRole::Input)
}

fn role_named_by(word: &str) -> Option<TestFileRole> {
    if INPUT_WORDS.contains(&word) {
        Some(TestFileRole::Input)
    } else if ANSWER_WORDS.contains(&word) {
        Some(TestFileRole::Answer)
    } else {
        None
    }
}

/// A path without the parts that tell its role, so that an input and its answer get the same name.
/// `word_pattern` matches a word together with the separator after it.
fn test_name(path: &str, word_pattern: &Regex) -> String {
    let path = path.strip_suffix(".a").unwrap_or(path);
    let without_roles = word_pattern.replace_all(path, |found: &Captures<'_>| match role_named_by(&found[1]) {
        Some(_) => String::new(),
        None => found[0].to_owned(),
    });
    let trimmed = without_roles.split('/').map(|part| part.trim_matches(['.', '_', '-', ' ']));
    let parts: Vec<&str> = trimmed.filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { "1".to_owned() } else { parts.join("/") }
}

/// The runs of ASCII letters in `name`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

/// Removes from the tests' names the leading folders that all of them share.
fn strip_shared_folders(tests: &mut [DraftTest]) {
    while let Some(prefix) = shared_top_folder(tests) {
        for test in tests.iter_mut() {
            test.name.replace_range(..prefix.len(), "");
        }
    }
}

/// The first folder of every test's name, with its slash, if it is the same for all.
fn shared_top_folder(tests: &[DraftTest]) -> Option<String> {
    let (top, _) = tests.first()?.name.split_once('/')?;
    let prefix = format!("{top}/");
    tests.iter().all(|test| test.name.starts_with(&prefix)).then_some(prefix)
}

/// Moves the tests that are named like samples into `sample/`, where students may see them.
fn mark_samples(tests: &mut [DraftTest]) {
    let is_named_like_sample = |test: &DraftTest| words(&test.name).any(|word| SAMPLE_WORDS.contains(&word));
    // A word that all tests share is the problem's name, and must not show them to students.
    if tests.iter().all(is_named_like_sample) {
        return;
    }
    for test in tests {
        if is_named_like_sample(test) && !test.name.starts_with("sample/") {
            test.name.insert_str(0, "sample/");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_and_answers_get_one_name() {
        for (input, answer, name) in [
            ("1.in", "1.out", "1"),
            ("input1.txt", "OUTPUT1.TXT", "1"),
            ("tests/01", "tests/01.a", "tests/01"),
            ("input/7.txt", "output/7.txt", "7"),
            ("input/input_3", "output/output_3", "3"),
            ("main.in.2b", "main.out.2b", "main.2b"),
            ("in/sum-10.in", "out/sum-10.sol", "sum-10"),
        ] {
            let files = [input, answer, "readme.txt", "sol.cpp"].map(PathBuf::from);
            let tests = group_by_test(Path::new(""), files);
            assert_eq!(Vec::from_iter(tests.keys()), [name]);
            assert_eq!(tests[name].inputs, [PathBuf::from(input)]);
            assert_eq!(tests[name].answers, [PathBuf::from(answer)]);
        }
    }
}
