//! Lists and reads the files of a download, whether it is a folder or a zip.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jiff::Timestamp;
use jiff::civil::DateTime;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::zone::Zone;
use crate::diagnostic::{Error, IoResultExt, Result, cause};
use crate::store::archive::{self, Member};
use crate::sync::lock;
use crate::text::{NameDecoder, TextEncoding, is_hidden_or_junk};
use crate::units::Size;

/// The most files that one student may send, not counting junk.
pub const MAX_FILES: usize = 20_000;
const MAX_FOLDER_DEPTH: usize = 40;

/// The folder or the zip that holds the submissions, as the teacher got it from a course's website.
pub struct Download {
    /// This is `None` for a folder.
    archive: Option<Mutex<ZipArchive<BufReader<File>>>>,
    /// The folder, as its entries' files begin. This is `None` for a zip.
    pub(super) root: Option<PathBuf>,
    /// The encoding that the user has named for whatever is not UTF-8.
    pub(super) encoding: TextEncoding,
    /// Says which encoding was assumed for the entries' names, if any was.
    pub(super) warning: Option<String>,
}

/// A file or a folder in a [`Download`].
#[derive(Clone)]
pub struct DownloadEntry {
    /// The names of the folders that lead to the entry, and then its own.
    pub path: Vec<String>,
    pub source: EntrySource,
}

/// Where the bytes of a [`DownloadEntry`] are, or why it has none.
#[derive(Clone)]
pub enum EntrySource {
    File(PathBuf),
    /// It is the member of the download's zip that has this index.
    Zipped(usize),
    Folder,
    /// It must not be read, for this reason.
    Refused(&'static str),
    /// It could not be listed, for this reason.
    Unreadable(String),
}

/// Why a file was not read.
pub enum ReadFailure {
    /// The student sent something that is not allowed.
    Refused(String),
    /// Reading went wrong. That may be the teacher's doing, so it must cost the student no points.
    Failed(String),
}

/// Whether `name` is something that tools leave in a folder, and that nobody wrote.
fn is_junk(name: &str) -> bool {
    let is_needed = matches!(name, ".." | ".cargo" | ".cargo-checksum.json");
    (is_hidden_or_junk(name) && !is_needed) || matches!(name, "node_modules" | "site-packages")
}

/// Whether a zip's member has no name, is junk, or lies in a folder that is junk.
pub fn is_junk_member(member: &Member) -> bool {
    member.path.is_empty() || member.path.iter().any(|name| is_junk(name))
}

impl Download {
    /// Opens a folder or a zip, and lists its entries in order of their paths.
    /// The `excluded` files and folders are left out of a folder's list.
    pub fn open(path: &Path, excluded: &[&Path], encoding: TextEncoding) -> Result<(Self, Vec<DownloadEntry>)> {
        let mut names = NameDecoder::new(encoding);
        if path.metadata().cannot("read", path)?.is_dir() {
            let entries = list_folder(path, excluded, &mut names)?;
            let root = Some(path.canonicalize().cannot("read", path)?);
            return Ok((Self { archive: None, root, encoding, warning: names.warning() }, entries));
        }
        let broken =
            |why: String| Error::input(format!("{} is not a folder or a readable zip file: {why}", path.display()));
        let file = File::open(path).cannot("read", path)?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| broken(error.to_string()))?;
        let members = archive::members(&zip, &mut names).map_err(broken)?;
        let mut entries: Vec<DownloadEntry> =
            members.into_iter().filter(|member| !is_junk_member(member)).map(zipped_entry).collect();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((Self { archive: Some(Mutex::new(zip)), root: None, encoding, warning: names.warning() }, entries))
    }

    pub fn is_zip(&self) -> bool {
        self.archive.is_some()
    }

    /// When the file `entry` was last changed. `zone` is that of the clock which dated a zip's members.
    pub(super) fn modified(&self, entry: &DownloadEntry, zone: &Zone) -> Option<Timestamp> {
        match (&entry.source, &self.archive) {
            (EntrySource::File(path), _) => path.metadata().ok()?.modified().ok()?.try_into().ok(),
            (EntrySource::Zipped(index), Some(zip)) => {
                let mut zip = lock(zip);
                let time = zip.by_index(*index).ok()?.last_modified()?;
                let [month, day, hour, minute] =
                    [time.month(), time.day(), time.hour(), time.minute()].map(u8::cast_signed);
                let local = DateTime::new(time.year().cast_signed(), month, day, hour, minute, 0, 0).ok()?;
                zone.rules.to_timestamp(local).ok()
            }
            _ => None,
        }
    }

    /// The bytes of `entry`, which is refused if it has more than `limit` of them.
    pub(super) fn read(&self, entry: &DownloadEntry, limit: u64) -> Result<Vec<u8>, ReadFailure> {
        match (&entry.source, &self.archive) {
            (EntrySource::File(path), _) => read_file(path, limit),
            (EntrySource::Zipped(index), Some(zip)) => {
                let mut zip = lock(zip);
                archive::extract(&mut zip, *index, limit).map_err(ReadFailure::Refused)
            }
            (EntrySource::Refused(why), _) => Err(ReadFailure::Refused((*why).into())),
            (EntrySource::Unreadable(why), _) => Err(ReadFailure::Failed(why.clone())),
            (EntrySource::Folder, _) | (EntrySource::Zipped(_), None) => Ok(Vec::new()),
        }
    }
}

fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, ReadFailure> {
    let failed = |error| ReadFailure::Failed(cause(&error));
    if path.metadata().map_err(failed)?.len() > limit {
        let why = format!("it is larger than the {} that are left of a student's limit", Size(limit));
        return Err(ReadFailure::Refused(why));
    }
    fs::read(path).map_err(failed)
}

fn zipped_entry(member: Member) -> DownloadEntry {
    let source = match member.refusal {
        Some(why) => EntrySource::Refused(why),
        None if member.is_folder => EntrySource::Folder,
        None => EntrySource::Zipped(member.index),
    };
    DownloadEntry { path: member.path, source }
}

fn list_folder(folder: &Path, excluded: &[&Path], names: &mut NameDecoder) -> Result<Vec<DownloadEntry>> {
    let root = folder.canonicalize().cannot("read", folder)?;
    // An unreadable folder inside is one student's trouble, but an unreadable root is an error.
    fs::read_dir(&root).cannot("read", folder)?;
    let excluded: Vec<PathBuf> = excluded.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut walk = WalkDir::new(&root)
        .min_depth(1)
        .max_depth(MAX_FOLDER_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|found| is_worth_listing(found, &excluded));

    let mut entries = Vec::new();
    let mut files_of_student = 0;
    while let Some(found) = walk.next() {
        let found = match found {
            Ok(found) => found,
            Err(error) => {
                let path = names_below(&root, error.path().unwrap_or(&root), names);
                entries.push(DownloadEntry { path, source: EntrySource::Unreadable(cause(&error.into())) });
                continue;
            }
        };
        files_of_student = if starts_next_student(&found) { 0 } else { files_of_student + 1 };
        // The first file over the limit is listed, to report the limit. The student's other files are skipped.
        if files_of_student > MAX_FILES + 1 {
            walk.skip_current_dir();
            continue;
        }
        let source = if files_of_student > MAX_FILES {
            EntrySource::Unreadable(format!("there are more than {MAX_FILES} files"))
        } else {
            source_on_disk(&found)
        };
        entries.push(DownloadEntry { path: names_below(&root, found.path(), names), source });
    }
    Ok(entries)
}

fn is_worth_listing(found: &DirEntry, excluded: &[PathBuf]) -> bool {
    let is_cargo_output = found.file_name() == "target" && found.path().with_file_name("Cargo.toml").exists();
    let is_excluded = excluded.iter().any(|path| path == found.path());
    !is_junk(&found.file_name().to_string_lossy()) && !is_cargo_output && !is_excluded
}

/// Each name at the top is one student's, but a Gradescope export has its students one level down.
fn starts_next_student(found: &DirEntry) -> bool {
    found.depth() == 1 || (found.depth() == 2 && found.file_name().as_encoded_bytes().starts_with(b"submission_"))
}

fn source_on_disk(found: &DirEntry) -> EntrySource {
    let kind = found.file_type();
    if kind.is_dir() {
        EntrySource::Folder
    } else if kind.is_file() {
        EntrySource::File(found.path().to_owned())
    } else if kind.is_symlink() {
        EntrySource::Refused(archive::SYMLINK_REFUSAL)
    } else {
        EntrySource::Refused("it is not a regular file")
    }
}

/// The names that lead from `root` to `path`.
fn names_below(root: &Path, path: &Path, names: &mut NameDecoder) -> Vec<String> {
    let relative = path.strip_prefix(root).unwrap_or(path);
    relative.iter().map(|name| names.decode(name.as_encoded_bytes())).collect()
}
