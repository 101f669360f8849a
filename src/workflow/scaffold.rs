//! Writes a new problem folder: the built-in example, or a copy of a bundled problem.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{bundled_files, embedded_files};
use crate::store::StagedFile;

static EXAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/workflow/template");

/// Returns how many files it wrote.
pub fn create(dir: &Path, from: Option<&str>) -> Result<usize> {
    let files = from.map_or_else(|| Ok(embedded_files(&EXAMPLE)), bundled_files)?;
    require_empty(dir)?;
    let staged = files
        .iter()
        .map(|&(path, contents)| StagedFile::new(&dir.join(path), &contents.into()))
        .collect::<Result<Vec<_>>>()?;
    staged.into_iter().try_for_each(StagedFile::commit)?;
    Ok(files.len())
}

pub fn require_empty(dir: &Path) -> Result<()> {
    if dir.symlink_metadata().is_ok() && fs::read_dir(dir).cannot("write into", dir)?.next().is_some() {
        return Err(Error::input(format!("{} is not empty", dir.display())).help("name a new folder"));
    }
    Ok(())
}

/// Fills a hidden folder inside `dir`, and moves its contents up only when all of them are there.
pub fn write_folder<T>(dir: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    fs::create_dir_all(dir).cannot("write", dir)?;
    let hidden = tempfile::Builder::new().prefix(".pansa-").tempdir_in(dir).cannot("write into", dir)?;
    let value = fill(hidden.path())?;
    for entry in fs::read_dir(hidden.path()).cannot("write into", dir)? {
        entry.and_then(|entry| fs::rename(entry.path(), dir.join(entry.file_name()))).cannot("write into", dir)?;
    }
    Ok(value)
}
