//! Lists the files in and near a problem's folder, without wandering through a whole project or home folder.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::naming::{has_digit, is_solution_name, is_test_folder_name, lowercase_name};
use super::paths::{SPEC_FILE, has_extension};
use super::test::MAX_TESTS;
use crate::text::{is_hidden_or_junk, natural_order};

/// The folders that tools fill, and that may hold copies of tests.
const TOOL_FOLDERS: [&str; 5] = ["node_modules", "target", "build", "venv", "site-packages"];

const MAX_ENTRIES_OF_TESTS: usize = 5 * MAX_TESTS;
/// The limits on the search through all those folders together that are not named like folders of tests.
const MAX_OTHER_ENTRIES: usize = 5000;
const MAX_OTHER_DEPTH: usize = 3;

/// How many paths one message lists.
const MAX_LISTED: usize = 5;

/// The files below a folder.
#[derive(Default)]
pub struct Survey {
    pub dir: PathBuf,
    pub files: Vec<PathBuf>,
    /// The folders that could not be entered, and the links that lead nowhere.
    pub unreadable: Vec<PathBuf>,
}

impl Survey {
    /// The files that lie in `dir` itself or in its folders of tests, and the first few thousand of the others.
    pub fn of(dir: &Path) -> Self {
        let mut survey = Self::of_test_folders(dir, MAX_ENTRIES_OF_TESTS);
        let is_other = |entry: &DirEntry| entry.depth() != 1 || (entry.file_type().is_dir() && !is_test_folder(entry));
        let walk = WalkDir::new(dir).follow_links(true).max_depth(1 + MAX_OTHER_DEPTH).into_iter();
        survey.add(walk.filter_entry(|entry| is_other(entry) && !is_skipped(entry)).take(MAX_OTHER_ENTRIES));
        survey
    }

    /// The first few thousand files that lie in `dir` itself or in its folders of tests.
    pub fn glance_at(dir: &Path) -> Self {
        Self::of_test_folders(dir, MAX_OTHER_ENTRIES)
    }

    pub fn without(&self, is_excluded: impl Fn(&Path) -> bool) -> Self {
        let kept = |paths: &[PathBuf]| paths.iter().filter(|path| !is_excluded(path)).cloned().collect();
        Self { dir: self.dir.clone(), files: kept(&self.files), unreadable: kept(&self.unreadable) }
    }

    fn of_test_folders(dir: &Path, max_entries: usize) -> Self {
        let mut survey = Self { dir: dir.to_owned(), ..Self::default() };
        let is_wanted = |entry: &DirEntry| entry.depth() != 1 || !entry.file_type().is_dir() || is_test_folder(entry);
        let walk = WalkDir::new(dir).follow_links(true).into_iter();
        survey.add(walk.filter_entry(|entry| is_wanted(entry) && !is_skipped(entry)).take(max_entries));
        survey
    }

    fn add(&mut self, entries: impl Iterator<Item = Result<DirEntry, walkdir::Error>>) {
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_file() => self.files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => self.unreadable.extend(error.path().map(Path::to_owned)),
            }
        }
    }

    pub fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.dir).unwrap_or(file)
    }

    /// The name of the folder directly in `dir` that holds `file`. A file that lies in `dir` itself has none.
    pub fn top_folder<'a>(&self, file: &'a Path) -> Option<&'a OsStr> {
        self.relative(file).parent()?.iter().next()
    }

    pub fn is_in_test_folder(&self, file: &Path) -> bool {
        self.top_folder(file).is_some_and(|folder| is_test_folder_name(&lowercase_name(folder.as_ref())))
    }

    /// The folders directly in `dir` that hold programs or a problem of their own. Tests in there are theirs.
    pub fn project_folders(&self) -> HashSet<&OsStr> {
        let mut folders = HashSet::new();
        for file in self.files.iter().filter(|file| is_solution_name(file) || file.ends_with(SPEC_FILE)) {
            let Some(folder) = self.top_folder(file) else { continue };
            // A generator may lie in `tests`, but a `test2` with a program in it is an exercise of its own.
            if !self.is_in_test_folder(file) || has_digit(&folder.to_string_lossy()) {
                folders.insert(folder);
            }
        }
        folders
    }
}

fn is_test_folder(entry: &DirEntry) -> bool {
    is_test_folder_name(&lowercase_name(entry.path()))
}

/// Whether `entry` is hidden, is a tool's folder, or holds the further files of one test.
fn is_skipped(entry: &DirEntry) -> bool {
    if entry.depth() == 0 {
        return false;
    }
    let name = entry.file_name().to_string_lossy();
    if is_hidden_or_junk(&name) {
        return true;
    }
    let is_tool_folder = name.starts_with("cmake-build-") || TOOL_FOLDERS.contains(&&*name);
    entry.file_type().is_dir() && (is_tool_folder || has_extension(entry.path(), "files"))
}

/// A path as a message shows it, without a leading `./`.
pub fn shown(path: &Path) -> String {
    match path.strip_prefix(".") {
        Ok(rest) if !rest.as_os_str().is_empty() => rest.display().to_string(),
        _ => path.display().to_string(),
    }
}

/// Joins names as in "a, b and c". A long list ends with the number of those that are left out.
pub fn listed(names: impl IntoIterator<Item = String>) -> String {
    let mut names = Vec::from_iter(names);
    names.sort_by(|left, right| natural_order(left, right));
    names.dedup();
    if names.len() > MAX_LISTED + 1 {
        let left_out = names.split_off(MAX_LISTED);
        names.push(format!("{} more", left_out.len()));
    }
    match names.split_last() {
        Some((last, earlier)) if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}

/// Begins a sentence that says that the files at `paths` are not used.
pub fn not_used(paths: &[PathBuf]) -> String {
    let verb = if paths.len() == 1 { "is" } else { "are" };
    format!("{} {verb} not used", listed(paths.iter().map(|path| shown(path))))
}
