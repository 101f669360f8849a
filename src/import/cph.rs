//! The `.prob` files in which the editor extension cph stores a problem, in a folder `.cph` beside the solution.

use std::fs;
use std::path::{Path, PathBuf};

use super::companion::CompanionProblem;
use super::draft::{Draft, DraftTest};
use super::root::name_of;
use super::unsupported::unsupported;
use crate::diagnostic::{Error, Result};
use crate::store::{Cache, CacheEntry};
use crate::text::read_text;
use crate::units::MIB;

/// The length of the hash in the name of a `.prob` file.
const HASH_LENGTH: usize = 32;

/// A translated `.prob` file.
pub struct CphProblem {
    pub draft: Draft,
    /// The cache entry with the files of the draft's tests. It must be held for as long as they are used.
    pub test_files: CacheEntry,
}

/// Translates a `.prob` file, and writes its tests into the cache.
pub fn read_cph(path: &Path, cache: &Cache) -> Result<CphProblem> {
    let saved = parse_file(path)?;
    let refuse = |feature: &str| Error::input(unsupported(format!("in {}, {feature}", path.display())));
    if saved.interactive {
        return Err(refuse("an interactive problem"));
    }
    if saved.custom_checker_path.as_ref().is_some_and(|checker| !checker.trim().is_empty()) {
        return Err(refuse("cph's custom checker"));
    }

    let mut draft = saved.draft().map_err(Error::input)?;
    let test_files = cache.store_by_content(&saved.test_files())?;
    for number in 1..=saved.tests.len() {
        let name = format!("sample/{number}");
        let input = test_files.path.join(format!("tests/{name}.in"));
        let answer = test_files.path.join(format!("tests/{name}.ans"));
        draft.tests.push(DraftTest { name, input: Some(input), answer: Some(answer), ..DraftTest::default() });
    }
    Ok(CphProblem { draft, test_files })
}

/// The `.prob` file that cph has stored for a solution, if there is one.
///
/// Its name holds a hash of the solution's path. That path may have changed since, so any hash is accepted.
pub fn cph_file(solution: &Path) -> Result<Option<PathBuf>> {
    let Ok(entries) = fs::read_dir(solution.with_file_name(".cph")) else { return Ok(None) };
    let prefix = format!(".{}_", name_of(solution));
    let paths = entries.flatten().map(|entry| entry.path());
    let mut candidates: Vec<PathBuf> = paths.filter(|path| is_prob_file(path, &prefix)).collect();
    candidates.sort();

    let [first, second, ..] = &candidates[..] else { return Ok(candidates.pop()) };
    if let Some(current) = candidates.iter().find(|path| is_stored_for(path, solution)) {
        return Ok(Some(current.clone()));
    }
    let message = format!("{} and {} both hold tests for {}", first.display(), second.display(), solution.display());
    Err(Error::input(message).help("name one with `-p`"))
}

/// Whether the file's name consists of `prefix`, a hash and `.prob`.
fn is_prob_file(path: &Path, prefix: &str) -> bool {
    let name = name_of(path);
    let hash = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(".prob"));
    hash.is_some_and(|hash| hash.len() == HASH_LENGTH)
}

/// Whether the path that a `.prob` file records leads to `solution`.
fn is_stored_for(prob_file: &Path, solution: &Path) -> bool {
    let Ok(saved) = parse_file(prob_file) else { return false };
    let recorded = saved.src_path.and_then(|path| path.canonicalize().ok());
    recorded == solution.canonicalize().ok()
}

fn parse_file(path: &Path) -> Result<CompanionProblem> {
    let json = read_text(path, 64 * MIB)?;
    CompanionProblem::parse(&json).map_err(|why| Error::input(format!("{}: {why}", path.display())))
}
