//! Access to the files of a package.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{MAX_TEST_SIZE, MAX_TESTS, find_entry};
use crate::text::is_hidden_or_junk;
use crate::units::Size;

/// How many files and folders one walk may meet.
const MAX_WALKED_ENTRIES: usize = 5 * MAX_TESTS;

/// A package's folder. Readers get every path from here, so that no path of theirs leads outside it.
pub struct PackageRoot {
    /// The folder as the user named it.
    pub dir: PathBuf,
    /// The same folder as an absolute path without links.
    pub real_dir: PathBuf,
    /// Whether the format lets a file have this name. Other files are left out of every list.
    allows_name: fn(&str) -> bool,
}

/// The last part of a path, as text. It is empty if the path has none.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the Kattis format lets a file or a folder have this name.
pub fn is_kattis_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-');
    !name.starts_with(['.', '-']) && name.chars().all(is_allowed)
}

/// Whether a file is hidden, or was left behind by a system or a tool.
pub fn is_left_by_a_tool(path: &Path) -> bool {
    is_hidden_or_junk(&name_of(path))
}

impl PackageRoot {
    pub fn open(dir: &Path) -> Result<Self> {
        let real_dir = dir.canonicalize().cannot("read", dir)?;
        // A name that begins with a dash would look like a flag to a compiler.
        Ok(Self { dir: dir.to_owned(), real_dir, allows_name: |name| !name.starts_with('-') })
    }

    /// The same folder, without the files whose names the Kattis format forbids.
    pub fn with_kattis_names(&self) -> Self {
        Self { dir: self.dir.clone(), real_dir: self.real_dir.clone(), allows_name: is_kattis_name }
    }

    fn is_ignored(&self, path: &Path) -> bool {
        is_left_by_a_tool(path) || !(self.allows_name)(&name_of(path))
    }

    /// Checks that `path` exists and leads to a place inside the package, and returns its real path.
    pub fn require_inside(&self, path: &Path) -> Result<PathBuf> {
        let real = path.canonicalize().cannot("read", path)?;
        if !real.starts_with(&self.real_dir) {
            return Err(Error::input(format!("{} leads outside the package", path.display())));
        }
        Ok(real)
    }

    /// Looks up a file or a folder by its path in the package, in any letter case and with either kind of slash.
    pub fn find(&self, relative: &str) -> Result<Option<PathBuf>> {
        const SLASHES: [char; 2] = ['/', '\\'];
        if relative.starts_with(SLASHES) || relative.split(SLASHES).any(|name| name == "..") {
            let message = format!("{} names `{relative}`, which leads outside the package", self.dir.display());
            return Err(Error::input(message));
        }
        let mut path = self.dir.clone();
        for name in relative.split(SLASHES).filter(|name| !matches!(*name, "" | ".")) {
            let Some(next) = find_entry(&path, name)? else { return Ok(None) };
            path = next;
        }
        self.require_inside(&path)?;
        Ok(Some(path))
    }

    /// Does what [`Self::find`] does, but a missing file is an error.
    pub fn require(&self, relative: &str) -> Result<PathBuf> {
        self.find(relative)?
            .ok_or_else(|| Error::input(format!("the package lacks {}", self.dir.join(relative).display())))
    }

    /// The entries of a folder, sorted by the bytes of their names. They may still be links that lead outside.
    pub fn list(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        self.require_inside(dir)?;
        let mut paths = Vec::new();
        for entry in fs::read_dir(dir).cannot("read", dir)? {
            let path = entry.cannot("read", dir)?.path();
            if !self.is_ignored(&path) {
                paths.push(path);
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// Lists the folder at a path in the package. The list is empty if there is no such folder.
    pub fn list_if_present(&self, relative: &str) -> Result<Vec<PathBuf>> {
        match self.find(relative)? {
            Some(dir) => self.list(&dir),
            None => Ok(Vec::new()),
        }
    }

    /// Every file below the folder `top`, or just `top` if it is a file. A link that leads outside is an error.
    pub fn files_below(&self, top: &Path) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| entry.depth() == 0 || !self.is_ignored(entry.path()));
        let mut files = Vec::new();
        for (seen, entry) in entries.enumerate() {
            let entry = entry.cannot("read", top)?;
            if entry.depth() == 0 || entry.path_is_symlink() {
                self.require_inside(entry.path())?;
            }
            if seen > MAX_WALKED_ENTRIES {
                return Err(Error::input(format!("{} holds more than {MAX_WALKED_ENTRIES} files", top.display())));
            }
            if !entry.file_type().is_dir() {
                files.push(entry.into_path());
            }
        }
        Ok(files)
    }

    /// Checks that `path` can be a test's input or answer. It returns the real path, so that two links to one file
    /// are known to be the same.
    pub fn test_file(&self, path: &Path) -> Result<PathBuf> {
        let real = self.require_inside(path)?;
        let metadata = real.metadata().cannot("read", path)?;
        if !metadata.is_file() {
            return Err(Error::input(format!("{} is not a regular file", path.display())));
        }
        if metadata.len() > MAX_TEST_SIZE {
            return Err(Error::input(format!(
                "{} is {}, over the limit of {} for a test",
                path.display(),
                Size(metadata.len()),
                Size(MAX_TEST_SIZE)
            )));
        }
        Ok(real)
    }

    /// `path` as seen from the package's folder.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.dir).unwrap_or(path).to_string_lossy().into_owned()
    }
}
