//! Finds the tests in a folder, and pairs each input with its answer.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use super::naming::{has_digit, is_compiled_program, lowercase_name};
use super::paths::{SPEC_FILE, has_extension};
use super::test::{MAX_TESTS, Test, is_sample, require_usable_file, test_order};
use super::test_options::TestOptions;
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::text::{Ending, TextEncoding, TextFormat, into_clean, is_hidden_or_junk, visible};

/// The search gives up after this many files and folders, whether or not they belong to tests.
const MAX_ENTRIES: usize = 5 * MAX_TESTS;

/// The answer files that were found, by their test's name in lower case.
type AnswerFiles = HashMap<String, Vec<PathBuf>>;

/// What a walk through the tests' folder found.
struct FoundTestFiles {
    /// There is one test for each input. They are in no order, and have no answers yet.
    tests: Vec<Test>,
    answers: AnswerFiles,
    /// The inputs that have a `.files` folder beside them.
    inputs_with_files: HashSet<PathBuf>,
}

/// Every test below `folder` that is not `excluded`, in [`test_order`].
pub fn discover(folder: &Path, excluded: &dyn Fn(&Path) -> bool) -> Result<Vec<Test>> {
    let FoundTestFiles { mut tests, answers, inputs_with_files } = walk(folder, excluded)?;
    tests.sort_by(|left, right| test_order(&left.name, &right.name));
    if let Some(pair) = tests.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(ambiguous(&pair[0].input, &pair[1].input, "are inputs of the same test"));
    }
    pair_answers(&mut tests, &answers)?;
    for test in &mut tests {
        if inputs_with_files.contains(&test.input) {
            Arc::make_mut(&mut test.options).files = Some(test.input.with_extension("files"));
        }
    }
    Ok(tests)
}

fn walk(folder: &Path, excluded: &dyn Fn(&Path) -> bool) -> Result<FoundTestFiles> {
    let mut tests = Vec::new();
    let mut answers = AnswerFiles::new();
    let mut inputs_with_files = HashSet::new();
    // The tests share one copy of the default options, since there may be very many of them.
    let default_options = Arc::<TestOptions>::default();

    let should_visit = |entry: &DirEntry| {
        // A test's `.files` folder is noted but not entered, because the files in it are not tests.
        if let Some(input) = input_beside_files_folder(entry.path()) {
            inputs_with_files.insert(input);
            return false;
        }
        !is_ignored(entry)
    };
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(should_visit);
    for (entries_seen, entry) in entries.enumerate() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if is_harmless(&error) => continue,
            Err(error) => return Err(io::Error::from(error)).cannot("read the tests in", folder),
        };
        if excluded(entry.path()) {
            continue;
        }
        reject_nested_problem(folder, &entry)?;
        if tests.len() > MAX_TESTS || entries_seen > MAX_ENTRIES {
            return Err(too_many_tests(folder));
        }
        if entry.file_type().is_dir() || !is_test_file(entry.path()) || is_built_solution(entry.path()) {
            continue;
        }
        require_usable_file(entry.path())?;
        let name = test_name(folder, entry.path());
        let path = entry.into_path();
        if has_extension(&path, "in") {
            let options = Arc::clone(&default_options);
            tests.push(Test { visible: is_sample(&name), name, input: path, answer: None, case: None, options });
        } else {
            answers.entry(name.to_lowercase()).or_default().push(path);
        }
    }
    if tests.len() > MAX_TESTS {
        return Err(too_many_tests(folder));
    }
    Ok(FoundTestFiles { tests, answers, inputs_with_files })
}

/// If `path` is `NAME.files` and `NAME.in` exists, the path of that input.
fn input_beside_files_folder(path: &Path) -> Option<PathBuf> {
    if !has_extension(path, "files") {
        return None;
    }
    let input = path.with_extension("in");
    if input.exists() { Some(input) } else { None }
}

/// Whether `path` is an `a.out` or a `sum.out` that a compiler has written, and thus no answer.
fn is_built_solution(path: &Path) -> bool {
    // A name with a digit is most likely a test's, and opening each of those would take time.
    has_extension(path, "out") && !has_digit(&lowercase_name(path)) && is_compiled_program(path)
}

/// Whether `entry` is hidden, or was left behind by a system or a tool.
fn is_ignored(entry: &DirEntry) -> bool {
    entry.depth() > 0 && is_hidden_or_junk(&entry.file_name().to_string_lossy())
}

/// Whether `error` is only about something that does not exist, such as a broken link, and that is no test's file.
fn is_harmless(error: &walkdir::Error) -> bool {
    error.path().is_some_and(|path| !path.exists() && !is_test_file(path))
}

/// Fails if `entry` is a spec in a folder below `folder`, whose tests would be another problem's.
fn reject_nested_problem(folder: &Path, entry: &DirEntry) -> Result<()> {
    if entry.depth() > 1 && entry.file_name().eq_ignore_ascii_case(SPEC_FILE) {
        let inner = entry.path().parent().unwrap_or(folder).display();
        return Err(Error::input(format!("{} is not one problem: it holds {inner}", folder.display()))
            .help(format!("try `-p {inner}`")));
    }
    Ok(())
}

/// The name of the test that `file` belongs to. A name that is not UTF-8 is escaped.
fn test_name(folder: &Path, file: &Path) -> String {
    let relative = file.strip_prefix(folder).unwrap_or(file).with_extension("");
    match relative.to_str() {
        Some(name) => name.to_owned(),
        None => visible(relative.as_os_str().as_encoded_bytes()),
    }
}

fn too_many_tests(folder: &Path) -> Error {
    Error::input(format!("{} holds more than {MAX_TESTS} tests, which is the limit", folder.display()))
}

fn ambiguous(first: &Path, second: &Path, why: &str) -> Error {
    Error::input(format!("{} and {} {why}", first.display(), second.display())).help("remove or rename one")
}

/// Gives each test its answer file. A test may have several, such as `.ans` and `.out`, if they agree.
fn pair_answers(tests: &mut [Test], answers: &AnswerFiles) -> Result<()> {
    let mut tests_per_key = HashMap::<String, usize>::new();
    for test in tests.iter() {
        *tests_per_key.entry(test.name.to_lowercase()).or_default() += 1;
    }
    for test in tests {
        let key = test.name.to_lowercase();
        let Some(candidates) = answers.get(&key) else { continue };
        let mut found: Vec<&PathBuf> = candidates.iter().collect();
        // Letter case matters only where it tells two tests apart.
        if tests_per_key[&key] > 1 {
            found.retain(|path| path.with_extension("") == test.input.with_extension(""));
        }
        found.sort();
        for pair in found.windows(2) {
            require_same_answer(pair[0], pair[1])?;
        }
        test.answer = found.first().map(|path| path.to_path_buf());
    }
    Ok(())
}

fn require_same_answer(first: &Path, second: &Path) -> Result<()> {
    let first_text = read_clean(first)?;
    let second_text = read_clean(second)?;
    if !first_text.same_as(&second_text).cannot("read", first)? {
        return Err(ambiguous(first, second, "are different answers to the same test"));
    }
    Ok(())
}

fn read_clean(path: &Path) -> Result<Blob> {
    let raw = Blob::open(path).cannot("read", path)?;
    into_clean(raw, TextFormat { encoding: TextEncoding::Unnamed, ending: Ending::AddNewline }).cannot("read", path)
}

/// Whether `path` has the extension of an input or of an answer.
pub fn is_test_file(path: &Path) -> bool {
    ["in", "ans", "out"].iter().any(|extension| has_extension(path, extension))
}

/// The inputs and answers that lie directly in `dir`. A folder that cannot be read has none.
pub fn test_files(dir: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(dir) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).filter(|path| is_test_file(path)).collect()
}

/// Whether `dir` itself holds an input with its answer. An input alone does not count: it may be a `Makefile.in`.
pub fn has_inputs(dir: &Path) -> bool {
    let mut input_stems = HashSet::new();
    let mut answer_stems = HashSet::new();
    for path in test_files(dir) {
        let stem = path.file_stem().map(|stem| stem.to_ascii_lowercase());
        if has_extension(&path, "in") {
            input_stems.insert(stem);
        } else if !is_built_solution(&path) {
            answer_stems.insert(stem);
        }
    }
    !input_stems.is_disjoint(&answer_stems)
}

/// Whether an input, with or without an answer, lies in `dir` or at most two folders below it.
pub fn has_inputs_below(dir: &Path) -> bool {
    WalkDir::new(dir).max_depth(3).into_iter().flatten().any(|entry| has_extension(entry.path(), "in"))
}
