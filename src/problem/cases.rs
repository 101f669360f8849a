//! Finds a problem's tests and reads them.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::TestOptions;
use super::names::SPEC_FILE;
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::text::{Ending, into_clean, natural_order};
use crate::units::{MIB, Size};

pub const MAX_TEST_SIZE: u64 = 512 * MIB;
pub const MAX_TESTS: usize = 200_000;

#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// To a student: a sample, or in a visible group.
    pub visible: bool,
    pub options: Arc<TestOptions>,
}

fn is_sample(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, _)| folder.eq_ignore_ascii_case("sample"))
}

/// Whether a file of that name would lie below the tests' folder, and be found there.
pub fn is_test_name(name: &str) -> bool {
    name.split('/').all(|part| {
        !part.is_empty() && !part.starts_with('.') && !part.contains(|it: char| it.is_control() || it == '\\')
    })
}

pub fn test_order(left: &str, right: &str) -> Ordering {
    is_sample(right).cmp(&is_sample(left)).then_with(|| natural_order(left, right))
}

impl Test {
    pub fn new(name: String, input: PathBuf, answer: Option<PathBuf>) -> Self {
        Self { visible: is_sample(&name), name, input, answer, options: Arc::default() }
    }

    pub fn is_sample(&self) -> bool {
        is_sample(&self.name)
    }

    pub fn read_input(&self, ending: Ending) -> Result<Blob> {
        let raw = Blob::open(&self.input).cannot("read", &self.input)?;
        into_clean(raw, ending).cannot("read", &self.input)
    }

    /// As it was saved: most outputs match that, and then nobody pays for cleaning it.
    pub fn read_answer(&self) -> Result<Blob> {
        self.answer.as_ref().map_or(Ok(Blob::default()), |path| Blob::open(path).cannot("read", path))
    }

    /// The contents of its `.files` folder, by relative path.
    pub fn read_files(&self) -> Result<Vec<(String, Blob)>> {
        let Some(folder) = &self.options.files else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let entry = entry.cannot("read", folder)?;
            if !entry.file_type().is_dir() {
                require_readable(&entry)?;
                let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
                files.push((name, Blob::open(entry.path()).cannot("read", entry.path())?));
            }
        }
        Ok(files)
    }
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_test_file(path: &Path) -> bool {
    ["in", "ans", "out"].iter().any(|extension| has_extension(path, extension))
}

fn is_litter(entry: &DirEntry) -> bool {
    entry.depth() > 0 && (entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "__MACOSX")
}

/// Every test below `folder`, in test order.
pub fn discover(folder: &Path) -> Result<Vec<Test>> {
    let (mut tests, mut answers) = (Vec::new(), HashMap::<String, Vec<PathBuf>>::new());
    let too_many =
        || Error::input(format!("{} holds more than {MAX_TESTS} tests, which is the limit", folder.display()));
    let (plain, mut with_files) = (Arc::<TestOptions>::default(), HashSet::new());
    let is_wanted = |entry: &DirEntry| {
        let holds_files = has_extension(entry.path(), "files") && entry.path().with_extension("in").exists();
        with_files.extend(holds_files.then(|| entry.path().with_extension("in")));
        !is_litter(entry) && !holds_files
    };
    for (seen, entry) in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted).enumerate() {
        let entry = match entry {
            Err(error) if error.path().is_some_and(|path| !path.exists() && !is_test_file(path)) => continue,
            Err(error) => return Err(std::io::Error::from(error)).cannot("read the tests in", folder),
            Ok(entry) => entry,
        };
        if entry.depth() > 1 && entry.file_name().eq_ignore_ascii_case(SPEC_FILE) {
            let inner = entry.path().parent().unwrap_or(folder).display();
            return Err(Error::input(format!("{} is not one problem: it holds {inner}", folder.display()))
                .help(format!("try `-p {inner}`")));
        }
        if tests.len() > MAX_TESTS || seen > 5 * MAX_TESTS {
            return Err(too_many());
        }
        if entry.file_type().is_dir() || !is_test_file(entry.path()) {
            continue;
        }
        require_readable(&entry)?;
        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path()).with_extension("");
        let name = relative
            .to_str()
            .map_or_else(|| crate::text::visible(relative.as_os_str().as_encoded_bytes()), str::to_owned);
        if has_extension(entry.path(), "in") {
            tests.push(Test {
                visible: is_sample(&name),
                name,
                input: entry.into_path(),
                answer: None,
                options: plain.clone(),
            });
        } else {
            answers.entry(name.to_lowercase()).or_default().push(entry.into_path());
        }
    }
    if tests.len() > MAX_TESTS {
        return Err(too_many());
    }
    tests.sort_by(|a, b| test_order(&a.name, &b.name));
    if let Some(twins) = tests.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(ambiguous(&twins[0].input, &twins[1].input, "are inputs of the same test"));
    }
    pair_answers(&mut tests, answers)?;
    for test in tests.iter_mut().filter(|test| with_files.contains(&test.input)) {
        Arc::make_mut(&mut test.options).files = Some(test.input.with_extension("files"));
    }
    Ok(tests)
}

fn require_readable(entry: &DirEntry) -> Result<()> {
    let (path, metadata) = (entry.path(), entry.metadata().cannot("read", entry.path())?);
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a regular file", path.display())));
    }
    if metadata.len() > MAX_TEST_SIZE {
        let (size, limit) = (Size(metadata.len()), Size(MAX_TEST_SIZE));
        return Err(Error::input(format!("{} is {size}, over the limit of {limit} for a test", path.display())));
    }
    Ok(())
}

fn ambiguous(first: &Path, second: &Path, why: &str) -> Error {
    Error::input(format!("{} and {} {why}", first.display(), second.display())).help("remove or rename one")
}

fn pair_answers(tests: &mut [Test], answers: HashMap<String, Vec<PathBuf>>) -> Result<()> {
    let mut spellings = HashMap::<String, usize>::new();
    tests.iter().for_each(|test| *spellings.entry(test.name.to_lowercase()).or_default() += 1);
    for test in tests {
        let key = test.name.to_lowercase();
        let mut found: Vec<&PathBuf> = answers.get(&key).into_iter().flatten().collect();
        // Letter case matters only where it tells two tests apart.
        found.retain(|path| spellings[&key] == 1 || path.with_extension("") == test.input.with_extension(""));
        found.sort();
        for pair in found.windows(2) {
            let read =
                |path: &Path| Blob::open(path).and_then(|raw| into_clean(raw, Ending::AddNewline)).cannot("read", path);
            if !read(pair[0])?.same_as(&read(pair[1])?).cannot("read", pair[0])? {
                return Err(ambiguous(pair[0], pair[1], "are different answers to the same test"));
            }
        }
        test.answer = found.first().map(|&path| path.clone());
    }
    Ok(())
}

pub fn test_files(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_test_file(path))
        .collect()
}

/// Whether `dir` itself holds an input with its answer. A lone `.in` may be a `Makefile.in`.
pub fn has_inputs(dir: &Path) -> bool {
    let (inputs, answers): (Vec<_>, Vec<_>) = test_files(dir).into_iter().partition(|path| has_extension(path, "in"));
    let stem = |path: &PathBuf| path.file_stem().map(|stem| stem.to_ascii_lowercase());
    let answered: HashSet<_> = answers.iter().map(stem).collect();
    inputs.iter().any(|input| answered.contains(&stem(input)))
}

pub fn has_inputs_below(dir: &Path) -> bool {
    WalkDir::new(dir).max_depth(3).into_iter().flatten().any(|entry| has_extension(entry.path(), "in"))
}
