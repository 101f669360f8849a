//! From what the user typed, or from nothing, to a [`Problem`].

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::cases::{has_extension, is_test_file};
use super::names::{SPEC_FILE, child};
use super::{LimitTable, Overrides, Problem, bundled, spec};
use crate::diagnostic::{Error, Result};
use crate::store::Cache;
use crate::text::natural_order;

pub struct Finder<'a> {
    pub cache: &'a Cache,
    pub languages: Vec<&'a str>,
    /// Limits given as flags.
    pub flags: Overrides,
}

impl Finder<'_> {
    /// The problem that is named; or else the nearest to `solution` or to the current folder.
    pub fn find(&self, named: Option<&Path>, solution: Option<&Path>) -> Result<Problem> {
        let mut problem = match named {
            Some(path) if path.is_dir() => self.in_folder(path)?,
            Some(path) if path.exists() => self.at_spec(path)?,
            Some(id) => self.bundled(&id.to_string_lossy())?,
            None => self.in_folder(&search(solution)?)?,
        };
        problem.limits.flags = self.flags;
        Ok(problem)
    }

    /// A problem with default limits and nothing else, unless a real one is near.
    pub fn blank_unless_near(&self, solution: &Path) -> Option<Problem> {
        search(Some(solution)).is_err().then(|| Problem {
            limits: LimitTable { flags: self.flags, ..LimitTable::default() },
            ..Problem::default()
        })
    }

    pub fn bundled(&self, typed: &str) -> Result<Problem> {
        let id = bundled::find(typed)?;
        let entry = bundled::unpack(id, self.cache)?;
        let problem = self.in_folder(&entry.path.join(id))?;
        Ok(Problem { bundled: Some(entry), ..problem })
    }

    fn in_folder(&self, dir: &Path) -> Result<Problem> {
        let spec = child(dir, SPEC_FILE)?;
        if spec.is_none() {
            refuse_near_misses(dir)?;
        }
        spec::load(dir, spec.as_deref(), &self.languages)
    }

    fn at_spec(&self, path: &Path) -> Result<Problem> {
        if !has_extension(path, "toml") {
            return Err(Error::input(format!("{} is not a problem", path.display()))
                .help(format!("give a folder, a {SPEC_FILE} or a bundled id")));
        }
        spec::load(folder_of(path), Some(path), &self.languages)
    }

    /// The problems below a folder that is not one itself; otherwise just `named`.
    pub fn expand(named: &Path) -> Vec<PathBuf> {
        let has_spec = |dir: &Path| matches!(child(dir, SPEC_FILE), Ok(Some(_)));
        let is_problem = |dir: &Path| has_spec(dir) || tests_folder(dir).is_some_and(|tests| has_inputs_below(&tests));
        let mut found = Vec::new();
        let by_name = |a: &walkdir::DirEntry, b: &walkdir::DirEntry| {
            natural_order(&a.file_name().to_string_lossy(), &b.file_name().to_string_lossy())
        };
        let mut walk = WalkDir::new(named).follow_links(true).max_depth(4).sort_by(by_name).into_iter();
        while let Some(entry) = walk.next() {
            let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
            if entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".") {
                walk.skip_current_dir();
            } else if is_problem(entry.path()) || (entry.depth() == 0 && has_inputs(named)) {
                found.push(entry.into_path());
                walk.skip_current_dir();
            }
        }
        if found.is_empty() { vec![named.to_owned()] } else { found }
    }
}

/// A spec under the wrong name would silently give default limits and no checker.
fn refuse_near_misses(dir: &Path) -> Result<()> {
    for name in ["problem.toml.txt", "problem.yaml", "problem.xml", "info.toml"] {
        if dir.join(name).exists() {
            let error = Error::input(format!("{} is not a spec that pansa reads", dir.join(name).display()));
            return Err(error.help(format!("put the limits and the checker in a file named {SPEC_FILE}")));
        }
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn tests_folder(dir: &Path) -> Option<PathBuf> {
    child(dir, "tests").ok().flatten().filter(|tests| tests.is_dir())
}

fn test_files(dir: &Path) -> Vec<PathBuf> {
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
    let answered: std::collections::HashSet<_> = answers.iter().map(stem).collect();
    inputs.iter().any(|input| answered.contains(&stem(input)))
}

pub fn has_inputs_below(dir: &Path) -> bool {
    WalkDir::new(dir).max_depth(3).into_iter().flatten().any(|entry| has_extension(entry.path(), "in"))
}

fn search(solution: Option<&Path>) -> Result<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let beside = solution.and_then(|path| if path.is_dir() { path } else { folder_of(path) }.canonicalize().ok());
    let near: Vec<&Path> = beside.iter().chain([&here]).map(PathBuf::as_path).collect();
    let above = near.iter().flat_map(|dir| dir.ancestors().skip(1));
    let is_problem = |dir: &&Path| {
        !matches!(child(dir, SPEC_FILE), Ok(None))
            || has_inputs(dir)
            || tests_folder(dir).is_some_and(|tests| has_inputs_below(&tests))
    };
    // Inputs without answers come last, so that the error names the missing file.
    let unanswered = |dir: &&Path| test_files(dir).iter().any(|path| has_extension(path, "in"));
    let found = near.iter().copied().chain(above).find(is_problem).or_else(|| near.iter().copied().find(unanswered));
    let found = found.ok_or_else(|| {
        Error::input(format!("found no problem: no {SPEC_FILE} or tests here, beside the solution, or above"))
            .help("name one with `-p FOLDER` or `-p ID`; `pansa list` shows the bundled ids")
    })?;
    // Standing in a problem's `tests/sample` still means the problem, with its limits and checker.
    let owner = found
        .ancestors()
        .skip(1)
        .find(|dir| dir.join(SPEC_FILE).exists() && tests_folder(dir).is_some_and(|tests| found.starts_with(tests)));
    let found = owner.unwrap_or(found);
    Ok(match found.strip_prefix(&here) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => found.into(),
    })
}
