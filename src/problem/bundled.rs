//! The problems inside the binary. They are unpacked into the cache, and then read like any other.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

use crate::diagnostic::{Error, Result};
use crate::store::{Cache, CacheEntry};
use crate::text::{did_you_mean, natural_order, quote};

static PROBLEMS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/problems");

pub fn bundled_ids() -> Vec<&'static str> {
    let mut ids: Vec<&str> = PROBLEMS.dirs().filter_map(|problem| problem.path().to_str()).collect();
    ids.sort_by(|a, b| natural_order(a, b));
    ids
}

/// The id that `typed` stands for: itself, or what follows its dash.
pub fn find(typed: &str) -> Result<&'static str> {
    let means =
        |id: &&str| id.eq_ignore_ascii_case(typed) || id.split_once('-').is_some_and(|(_, number)| number == typed);
    bundled_ids().into_iter().find(means).ok_or_else(|| {
        Error::input(format!("{} is neither a folder nor a bundled problem", quote(typed)))
            .help(did_you_mean(typed, bundled_ids()))
    })
}

pub fn bundled_files(typed: &str) -> Result<Vec<(&'static Path, &'static [u8])>> {
    Ok(PROBLEMS.get_dir(find(typed)?).map(embedded_files).unwrap_or_default())
}

/// Every file below `folder`, by its path from there.
pub fn embedded_files(folder: &'static Dir<'_>) -> Vec<(&'static Path, &'static [u8])> {
    let (mut files, mut left) = (Vec::new(), vec![folder]);
    while let Some(next) = left.pop() {
        for entry in next.entries() {
            match entry {
                DirEntry::Dir(inner) => left.push(inner),
                DirEntry::File(file) => {
                    files.push((file.path().strip_prefix(folder.path()).unwrap_or(file.path()), file.contents()))
                }
            }
        }
    }
    files
}

/// An entry that holds the problem as the folder `id`.
pub fn unpack(id: &str, cache: &Cache) -> Result<CacheEntry> {
    let files = bundled_files(id)?.into_iter().map(|(path, contents)| (Path::new(id).join(path), contents.into()));
    cache.hold(&Vec::from_iter(files))
}
