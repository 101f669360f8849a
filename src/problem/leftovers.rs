//! Accounts for the files that look like tests but are not `NAME.in` in the tests' folder: each is used or named.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::naming::{
    SAMPLE_WORDS, has_digit, is_compiled_program, is_never_test, is_packed, is_test_folder_name, lowercase_name,
};
use super::pairing::{TestPair, has_role_word, is_bare_number, pair_files};
use super::paths::{has_any_extension, has_extension};
use super::survey::{Survey, not_used, shown};
use super::test::{Test, require_usable_file, test_order};
use crate::diagnostic::Result;

/// A larger file is not read to find out whether it is a copy of a test.
const MAX_COMPARED_BYTES: u64 = 64 * 1024;

/// Where further tests may lie and still be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestPlaces {
    /// Only in the tests' folder. A spec's groups and points were written for the tests in there.
    TestsFolder,
    /// Also in the problem's folder itself, and in folders like `samples` and `data`.
    UsualFolders,
}

/// The surroundings of a problem's tests.
pub struct Leftovers<'a> {
    pub survey: &'a Survey,
    pub tests_dir: &'a Path,
    pub places: TestPlaces,
}

impl Leftovers<'_> {
    /// Adds to `tests` those that pair up without doubt. Returns warnings that name the rest.
    pub fn account_for(&self, tests: &mut Vec<Test>) -> Result<Vec<String>> {
        let pairing = pair_files(&self.survey.dir, self.files_outside(tests));
        let unanswered = tests.iter().filter(|test| test.answer.is_none());
        let known_inputs: HashSet<PathBuf> = unanswered.map(|test| test.input.clone()).collect();
        let (completions, mut pairs): (Vec<_>, Vec<_>) =
            pairing.pairs.into_iter().partition(|pair| known_inputs.contains(&pair.input));
        supply_answers(tests, completions)?;
        drop_copies(&mut pairs, tests);
        let (usable, unusable): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|pair| self.is_usable_place(pair) && !is_scratch(pair));
        self.add_tests(tests, usable)?;

        let mut warnings = Vec::new();
        if !unusable.is_empty() {
            let inputs: Vec<PathBuf> = unusable.into_iter().map(|pair| pair.input).collect();
            let place = shown(&self.tests_dir.join("NAME.in"));
            warnings.push(format!("{}; to make a test count, save it as {place} and NAME.ans", not_used(&inputs)));
        }
        let mut strays = pairing.unpaired;
        strays.retain(|file| !known_inputs.contains(file) && self.is_stray(file));
        warnings.extend(unpaired_warning(&strays));
        Ok(warnings)
    }

    /// The files that are in no complete test, and that could be in one.
    fn files_outside(&self, tests: &[Test]) -> Vec<PathBuf> {
        let mut used = HashSet::new();
        for test in tests {
            if let Some(answer) = &test.answer {
                used.extend([test.input.as_os_str(), answer.as_os_str()]);
            }
        }
        let projects = self.survey.project_folders();
        let is_in_project = |file: &Path| self.survey.top_folder(file).is_some_and(|top| projects.contains(top));
        // A test may have both `.ans` and `.out`, which are known to agree.
        let is_second_answer =
            |file: &Path| has_extension(file, "out") && used.contains(file.with_extension("ans").as_os_str());

        let mut files = Vec::new();
        for file in self.survey.files.iter().filter(|file| !used.contains(file.as_os_str())) {
            if !is_never_test(file) && !is_in_project(file) && !is_second_answer(file) {
                files.push(file.clone());
            }
        }
        files
    }

    fn is_usable_place(&self, pair: &TestPair) -> bool {
        [&pair.input, &pair.answer].into_iter().all(|file| {
            file.starts_with(self.tests_dir)
                || (self.places == TestPlaces::UsualFolders && self.is_in_usual_folder(file))
        })
    }

    fn is_in_usual_folder(&self, file: &Path) -> bool {
        self.survey.top_folder(file).is_none() || self.survey.is_in_test_folder(file)
    }

    /// Whether a file that has no counterpart looks like a test all the same.
    fn is_stray(&self, file: &Path) -> bool {
        let is_near = self.is_in_usual_folder(file) || file.starts_with(self.tests_dir);
        if self.survey.is_in_test_folder(file) && (is_bare_number(file) || has_extension(file, "out")) {
            return !is_compiled_program(file);
        }
        (is_near || has_any_extension(file, &["in", "ans"])) && looks_like_test_file(&self.survey.dir, file)
    }

    fn add_tests(&self, tests: &mut Vec<Test>, pairs: Vec<TestPair>) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let mut taken: HashSet<String> = tests.iter().map(|test| test.name.to_lowercase()).collect();
        for pair in pairs {
            require_usable_file(&pair.input)?;
            require_usable_file(&pair.answer)?;
            let mut name = self.short_name(&pair);
            if taken.contains(&name) {
                name = self.survey.relative(&pair.input).to_string_lossy().into_owned();
            }
            taken.insert(name.to_lowercase());
            tests.push(Test::new(name, pair.input, Some(pair.answer)));
        }
        tests.sort_by(|left, right| test_order(&left.name, &right.name));
        Ok(())
    }

    /// The name of a pair below the tests' folder. A folder like `examples` becomes `sample`.
    fn short_name(&self, pair: &TestPair) -> String {
        let tests_folder = lowercase_name(self.survey.relative(self.tests_dir));
        match pair.name.split_once('/') {
            Some((folder, rest)) if folder == tests_folder => rest.to_owned(),
            Some((folder, rest)) if SAMPLE_WORDS.contains(&folder) => format!("sample/{rest}"),
            _ if pair.name.is_empty() => "1".to_owned(),
            _ => pair.name.clone(),
        }
    }
}

/// Whether the name of `file`, which lies below `dir`, clearly says that it is a test or holds some.
pub fn looks_like_test_file(dir: &Path, file: &Path) -> bool {
    let name = lowercase_name(file);
    if is_packed(file) && is_test_folder_name(name.split('.').next().unwrap_or_default()) {
        return true;
    }
    // These are what `check --keep` and people's own scripts save.
    if is_never_test(file) || has_any_extension(file, &["stdout", "stderr", "err"]) {
        return false;
    }
    let is_named_so = has_any_extension(file, &["in", "inp", "ans"]) || (has_digit(&name) && has_role_word(dir, file));
    is_named_so && !is_compiled_program(file)
}

/// The warning about files that look like tests, but from which pansa could make none.
pub fn unpaired_warning(files: &[PathBuf]) -> Option<String> {
    if files.is_empty() {
        return None;
    }
    Some(format!("{}; a test is one input and one answer, as plain files with matching names", not_used(files)))
}

/// Whether a pair is an `input.txt` and an `output.txt`. Many solutions write the second themselves.
fn is_scratch(pair: &TestPair) -> bool {
    pair.name.is_empty()
}

/// Gives an answer like `2.sol` or `out/2.out` to the test whose input had none.
fn supply_answers(tests: &mut Vec<Test>, pairs: Vec<TestPair>) -> Result<()> {
    // The answer to `in/01.in` may be `out/01.in`, which was taken for an input.
    let answer_files: HashSet<&PathBuf> = pairs.iter().map(|pair| &pair.answer).collect();
    tests.retain(|test| !answer_files.contains(&test.input));
    let mut answers: HashMap<PathBuf, PathBuf> = pairs.into_iter().map(|pair| (pair.input, pair.answer)).collect();
    for test in tests.iter_mut().filter(|test| test.answer.is_none()) {
        if let Some(answer) = answers.remove(&test.input) {
            require_usable_file(&answer)?;
            test.answer = Some(answer);
        }
    }
    Ok(())
}

/// Removes the pairs that only repeat a test, such as samples that are handed out, or files that `pansa add` has read.
fn drop_copies(pairs: &mut Vec<TestPair>, tests: &[Test]) {
    if pairs.is_empty() {
        return;
    }
    let mut tests_by_input = HashMap::new();
    for test in tests {
        if let Some(input) = small_text(&test.input) {
            tests_by_input.insert(input, test);
        }
    }
    pairs.retain(|pair| {
        let Some(test) = small_text(&pair.input).and_then(|input| tests_by_input.get(&input)) else { return true };
        let answer = test.answer.as_deref().and_then(small_text);
        let has_same_answer = answer.is_some() && answer == small_text(&pair.answer);
        !has_same_answer && !is_scratch(pair)
    });
}

/// The contents of a small file, without carriage returns and final whitespace.
fn small_text(path: &Path) -> Option<Vec<u8>> {
    if path.metadata().ok()?.len() > MAX_COMPARED_BYTES {
        return None;
    }
    let contents = fs::read(path).ok()?;
    Some(contents.trim_ascii_end().iter().copied().filter(|&byte| byte != b'\r').collect())
}
