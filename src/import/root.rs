//! A package's folder. Every path that a reader uses comes from here, and so lies inside it.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{MAX_TEST_SIZE, MAX_TESTS, child};
use crate::units::Size;

pub struct Root {
    pub dir: PathBuf,
    pub real: PathBuf,
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_ignored(path: &Path) -> bool {
    let name = name_of(path);
    name.starts_with(['.', '-']) || matches!(&*name, "__MACOSX" | "__pycache__" | "Thumbs.db" | "desktop.ini")
}

impl Root {
    pub fn open(dir: &Path) -> Result<Self> {
        Ok(Self { dir: dir.to_owned(), real: dir.canonicalize().cannot("read", dir)? })
    }

    /// The real path of something that exists.
    pub fn inside(&self, path: &Path) -> Result<PathBuf> {
        let real = path.canonicalize().cannot("read", path)?;
        if real.starts_with(&self.real) {
            Ok(real)
        } else {
            Err(Error::input(format!("{} leads outside the package", path.display())))
        }
    }

    /// By a relative path, in any letter case.
    pub fn find(&self, relative: &str) -> Result<Option<PathBuf>> {
        if relative.starts_with(['/', '\\']) || relative.split(['/', '\\']).any(|name| name == "..") {
            return Err(Error::input(format!(
                "{} names `{relative}`, which leads outside the package",
                self.dir.display()
            )));
        }
        let mut path = self.dir.clone();
        for name in relative.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
            let Some(next) = child(&path, name)? else { return Ok(None) };
            path = next;
        }
        self.inside(&path).map(|_| Some(path))
    }

    pub fn require(&self, relative: &str) -> Result<PathBuf> {
        self.find(relative)?
            .ok_or_else(|| Error::input(format!("the package lacks {}", self.dir.join(relative).display())))
    }

    /// In the order of their bytes. They may still be links that lead outside.
    pub fn list(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        self.inside(dir)?;
        let entries = fs::read_dir(dir).and_then(Iterator::collect::<Result<Vec<_>, _>>).cannot("read", dir)?;
        let mut paths: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).filter(|path| !is_ignored(path)).collect();
        paths.sort();
        Ok(paths)
    }

    /// Empty if there is no such folder.
    pub fn list_named(&self, relative: &str) -> Result<Vec<PathBuf>> {
        self.find(relative)?.map_or(Ok(Vec::new()), |dir| self.list(&dir))
    }

    /// Every file at or below `top`.
    pub fn files(&self, top: &Path) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for (seen, entry) in walk.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.path())).enumerate() {
            let entry = entry.cannot("read", top)?;
            if entry.depth() == 0 || entry.path_is_symlink() {
                self.inside(entry.path())?;
            }
            if seen > 5 * MAX_TESTS {
                return Err(Error::input(format!("{} holds more than {} files", top.display(), 5 * MAX_TESTS)));
            }
            files.extend((!entry.file_type().is_dir()).then(|| entry.into_path()));
        }
        Ok(files)
    }

    /// The real path of an input or an answer, by which a test that is linked twice is known as one.
    pub fn test_file(&self, path: &Path) -> Result<PathBuf> {
        let real = self.inside(path)?;
        let file = real.metadata().cannot("read", path)?;
        match () {
            () if !file.is_file() => Err(Error::input(format!("{} is not a regular file", path.display()))),
            () if file.len() > MAX_TEST_SIZE => Err(Error::input(format!(
                "{} is {}, over the limit of {} for a test",
                path.display(),
                Size(file.len()),
                Size(MAX_TEST_SIZE)
            ))),
            () => Ok(real),
        }
    }

    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.dir).unwrap_or(path).to_string_lossy().into_owned()
    }
}
