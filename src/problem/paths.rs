//! Finds a problem's files whatever the letter case of their names.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::text::nearest;

pub const SPEC_FILE: &str = "problem.toml";

/// Whether `path` has the extension `wanted`, in any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether `path` has one of `extensions`, in any letter case.
pub fn has_any_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| has_extension(path, extension))
}

/// The entry of `folder` that is called `name`, in any letter case.
///
/// The exact spelling wins. If that does not exist and several other spellings do, this fails.
pub fn find_entry(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return Ok(Some(exact));
    }
    let lowercase = name.to_lowercase();
    let mut spellings = names_in(folder);
    spellings.retain(|other| other.to_lowercase() == lowercase);
    spellings.sort();
    match spellings.as_slice() {
        [] => Ok(None),
        [only] => Ok(Some(folder.join(only))),
        [first, second, ..] => {
            Err(Error::input(format!("{} has both {first} and {second}", folder.display())).help("keep one"))
        }
    }
}

/// The file that a spec in `folder` means by the path `written`, which may use `\` and any letter case.
///
/// The error is advice on what the path may have meant.
pub fn resolve(folder: &Path, written: &str) -> Result<PathBuf, String> {
    let mut path = folder.to_owned();
    for component in Path::new(&written.replace('\\', "/")).components() {
        let Component::Normal(name) = component else {
            path.push(component);
            continue;
        };
        let name = name.to_string_lossy();
        match find_entry(&path, &name) {
            Ok(Some(found)) => path = found,
            Ok(None) => return Err(advice_for_missing(&path, &name)),
            Err(error) => return Err(error.to_string()),
        }
    }
    Ok(path)
}

fn advice_for_missing(folder: &Path, name: &str) -> String {
    let names = names_in(folder);
    match nearest(name, names.iter().map(String::as_str)) {
        Some(similar) => format!("did you mean `{similar}`?"),
        None => format!("paths are relative to the folder of {SPEC_FILE}"),
    }
}

/// The names in `folder` that are UTF-8. A folder that cannot be read has none.
fn names_in(folder: &Path) -> Vec<String> {
    // An empty path means the current folder, but `read_dir` would reject it.
    let Ok(entries) = fs::read_dir(Path::new(".").join(folder)) else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
