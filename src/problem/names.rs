//! Finds files whatever their letter case, and matches tests' names.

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

/// Matches a test by its name or by that of a folder above it. `*` also matches `/`.
pub struct Matcher(String, GlobMatcher);

pub fn matcher(pattern: &str) -> Result<Matcher, String> {
    let pattern = pattern.trim_end_matches('/');
    match GlobBuilder::new(pattern).case_insensitive(true).build() {
        Ok(glob) if pattern.len() <= 1000 => Ok(Matcher(pattern.to_owned(), glob.compile_matcher())),
        Ok(_) => Err("a pattern may have 1000 bytes at most".into()),
        Err(error) => Err(format!("{} is not a valid pattern: {}", quote(pattern), error.kind())),
    }
}

impl Matcher {
    pub fn matches(&self, test: &str) -> bool {
        test == self.0 || Path::new(test).ancestors().any(|name| self.1.is_match(name))
    }
}
