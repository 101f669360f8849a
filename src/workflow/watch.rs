//! Notices when files are saved.
//!
//! It looks at names, not at open files or kernel events. So a save by renaming is one like any
//! other, and so is one on a network folder, or on Windows's side of WSL.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use crate::problem::{has_extension, is_test_file};
use crate::program::Languages;

pub const GAP: Duration = Duration::from_millis(40);
const MOST_FILES: usize = 5000;

pub struct Watcher<'a> {
    paths: Vec<PathBuf>,
    languages: &'a Languages,
    seen: Vec<(PathBuf, [i64; 4])>,
}

impl<'a> Watcher<'a> {
    /// Of a folder, only the sources, tests and specs count, so that no report sets off the next run.
    pub fn of(paths: Vec<PathBuf>, languages: &'a Languages) -> Self {
        let mut watcher = Self { paths, languages, seen: Vec::new() };
        watcher.has_changed();
        watcher
    }

    /// Since the last call.
    pub fn has_changed(&mut self) -> bool {
        let is_entered = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || ["target", "node_modules"].contains(&&*name))
        };
        let matters = |entry: &DirEntry| {
            let path = entry.path();
            let is_spec = ["toml", "yaml"].iter().any(|extension| has_extension(path, extension))
                || path.ends_with("problem.xml");
            entry.depth() == 0
                || is_spec
                || is_test_file(path)
                || self.languages.rows.iter().any(|row| row.is_source_or_header(path))
        };
        let entries = self.paths.iter().flat_map(|path| {
            WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_entered).take(MOST_FILES)
        });
        let stamp = |entry: DirEntry| {
            let file = entry.path().metadata().ok().filter(|file| file.is_file())?;
            Some((entry.into_path(), [file.ino() as i64, file.size() as i64, file.mtime(), file.mtime_nsec()]))
        };
        let now: Vec<_> = entries.flatten().filter(matters).filter_map(stamp).collect();
        now != std::mem::replace(&mut self.seen, now.clone())
    }

    /// An editor may save in several steps, between which the file is missing.
    pub fn wait_until_settled(&mut self) {
        for _ in 0..25 {
            std::thread::sleep(GAP);
            if !self.has_changed() && self.paths.iter().all(|path| path.exists()) {
                return;
            }
        }
    }
}
