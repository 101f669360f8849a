//! Finds files whatever their letter case, and matches tests' names.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::diagnostic::{Error, Result};
use crate::text::{nearest, quote};

pub const SPEC_FILE: &str = "problem.toml";

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// The entry of `folder` with that name, in any letter case.
pub fn child(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    if folder.join(name).symlink_metadata().is_ok() {
        return Ok(Some(folder.join(name)));
    }
    let mut alike = names_in(folder);
    alike.retain(|other| other.to_lowercase() == name.to_lowercase());
    alike.sort();
    match alike.as_slice() {
        [first, second, ..] => {
            Err(Error::input(format!("{} has both {first} and {second}", folder.display())).help("keep one"))
        }
        _ => Ok(alike.pop().map(|name| folder.join(name))),
    }
}

/// The file that a spec means by `written`, or advice on what it may have meant.
pub fn resolve(folder: &Path, written: &str) -> Result<PathBuf, String> {
    let mut path = folder.to_owned();
    for component in Path::new(&written.replace('\\', "/")).components() {
        let Component::Normal(name) = component else {
            path.push(component);
            continue;
        };
        let name = name.to_string_lossy();
        path = child(&path, &name).map_err(|error| error.to_string())?.ok_or_else(|| {
            let names = names_in(&path);
            match nearest(&name, names.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("paths are relative to the folder of {SPEC_FILE}"),
            }
        })?;
    }
    Ok(path)
}

/// Each matches a test by its name or by that of a folder above it, and `*` also matches `/`.
/// After `=` comes exactly one test's name.
#[derive(Clone, Default)]
pub struct Patterns {
    /// Both with their places in the list.
    exact: HashMap<String, usize>,
    globs: Vec<(usize, String, GlobMatcher)>,
}

impl Patterns {
    pub fn of(pattern: &str) -> Result<Self, String> {
        let mut patterns = Self::default();
        if let Some(name) = pattern.strip_prefix('=') {
            patterns.exact.insert(name.to_owned(), 0);
            return Ok(patterns);
        }
        let pattern = pattern.trim_end_matches('/');
        match GlobBuilder::new(pattern).case_insensitive(true).build() {
            Ok(glob) if pattern.len() <= 1000 => patterns.globs.push((0, pattern.to_owned(), glob.compile_matcher())),
            Ok(_) => return Err("a pattern may have 1000 bytes at most".into()),
            Err(error) => return Err(format!("{} is not a valid pattern: {}", quote(pattern), error.kind())),
        }
        Ok(patterns)
    }

    /// Puts `other`'s after its own.
    pub fn add(&mut self, other: Self) {
        let place = self.exact.len() + self.globs.len();
        other.exact.into_keys().for_each(|name| _ = self.exact.entry(name).or_insert(place));
        self.globs.extend(other.globs.into_iter().map(|(_, text, glob)| (place, text, glob)));
    }

    /// The place of the first that matches.
    pub fn position(&self, test: &str) -> Option<usize> {
        let fits = |text: &str, glob: &GlobMatcher| {
            test == text || Path::new(test).ancestors().any(|name| glob.is_match(name))
        };
        let by_glob = self.globs.iter().find(|(_, text, glob)| fits(text, glob)).map(|(place, ..)| *place);
        by_glob.into_iter().chain(self.exact.get(test).copied()).min()
    }

    pub fn matches(&self, test: &str) -> bool {
        self.position(test).is_some()
    }
}
