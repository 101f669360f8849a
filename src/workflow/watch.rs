//! Notices when files are saved.
//!
//! It polls the files by name, and relies on neither open files nor kernel events. So it also notices
//! a save by renaming, a save in a network folder, and a save on Windows's side of WSL.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use crate::problem::{has_extension, is_test_file};
use crate::program::Languages;
use crate::store::FileStamp;
use crate::text::is_hidden_or_junk;

/// How long to wait between two looks at the files.
pub const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// No more files and folders than this are looked at below each path.
pub const MAX_ENTRIES: usize = 5000;
/// Waiting for the files to settle ends after this many looks.
const MAX_SETTLING_LOOKS: usize = 25;

/// Watches some files and folders for changes.
pub struct Watcher<'a> {
    paths: Vec<PathBuf>,
    languages: &'a Languages,
    last_seen: Vec<WatchedFile>,
}

/// A file as it was at one look.
#[derive(PartialEq)]
struct WatchedFile {
    path: PathBuf,
    /// This changes when another file is renamed over this one, even if that has the same size and time.
    inode: u64,
    stamp: FileStamp,
}

impl<'a> Watcher<'a> {
    /// Starts watching `paths`. In a folder, only sources, tests and specs count, so that writing a
    /// report there does not set off the next run.
    pub fn of(paths: Vec<PathBuf>, languages: &'a Languages) -> Self {
        let mut watcher = Self { paths, languages, last_seen: Vec::new() };
        watcher.last_seen = watcher.look();
        watcher
    }

    /// Whether a file was changed, added or removed since the last call.
    pub fn has_changed(&mut self) -> bool {
        let seen = self.look();
        let has_changed = seen != self.last_seen;
        self.last_seen = seen;
        has_changed
    }

    /// Waits a short while for the files to be there and to stop changing. An editor may save in
    /// several steps, between which the file is missing.
    pub fn wait_until_settled(&mut self) {
        for _ in 0..MAX_SETTLING_LOOKS {
            std::thread::sleep(POLL_INTERVAL);
            if !self.has_changed() && self.paths.iter().all(|path| path.exists()) {
                return;
            }
        }
    }

    /// The present state of all watched files.
    fn look(&self) -> Vec<WatchedFile> {
        let mut files = Vec::new();
        for path in &self.paths {
            let walk = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry));
            for entry in walk.take(MAX_ENTRIES).flatten() {
                if self.is_watched(&entry)
                    && let Ok(metadata) = entry.path().metadata()
                    && metadata.is_file()
                {
                    let stamp = FileStamp::of(&metadata);
                    files.push(WatchedFile { path: entry.into_path(), inode: metadata.ino(), stamp });
                }
            }
        }
        files
    }

    fn is_watched(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        let was_named_by_user = entry.depth() == 0;
        let is_spec = has_extension(path, "toml") || has_extension(path, "yaml") || path.ends_with("problem.xml");
        was_named_by_user
            || is_spec
            || is_test_file(path)
            || self.languages.rows.iter().any(|language| language.is_source_or_header(path))
    }
}

/// Whether `entry` is hidden, junk or a build tool's folder, and was not named by the user.
fn is_skipped(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0 && (is_hidden_or_junk(&name) || name == "target" || name == "node_modules")
}
