//! Reads one student's files into memory, zips within zips included, up to a limit.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::download::{Download, DownloadEntry, EntrySource, MAX_FILES, ReadFailure, is_junk_member};
use super::matching::{MAX_PROJECTS, Matcher};
use super::names::has_any_extension;
use super::student::Student;
use super::upload::{Upload, UploadedAttempt, UploadedFiles};
use crate::diagnostic::Result;
use crate::store::archive;
use crate::units::MIB;

/// The most bytes that are read for one student, over all attempts.
const MAX_BYTES: u64 = 64 * MIB;
const MAX_ZIP_DEPTH: usize = 3;
/// The most members that a student's zip may have, counting junk.
const MAX_ZIP_MEMBERS: usize = 5 * MAX_FILES;
/// The most refused files, and the most ignored files, that are named for one student.
const MAX_NAMED_FILES: usize = 10;

impl Upload {
    /// Reads what `student` sent. `matcher` tells which files are worth reading.
    pub fn of_student(download: &Download, student: &Student, matcher: &Matcher<'_>) -> Self {
        let mut latest_first: Vec<_> = student.attempts.iter().collect();
        latest_first.sort_by(|a, b| b.date.cmp(&a.date));
        let mut unpacker = Unpacker::new(matcher);
        for attempt in latest_first {
            unpacker.read_attempt(download, &attempt.date, &attempt.entries);
        }
        unpacker.upload
    }

    /// Reads a folder or a zip that is all one student's, without the `excluded` files and folders.
    pub fn at(path: &Path, excluded: &[&Path], matcher: &Matcher<'_>) -> Result<Self> {
        let (download, entries) = Download::open(path, excluded)?;
        let mut unpacker = Unpacker::new(matcher);
        unpacker.read_attempt(&download, "", &entries);
        Ok(unpacker.upload)
    }
}

/// Fills an [`Upload`], and keeps count of what is left of the student's limits.
struct Unpacker<'a> {
    upload: Upload,
    matcher: &'a Matcher<'a>,
    /// The files of the attempt that is being read.
    files: UploadedFiles,
    bytes_left: u64,
    files_left: usize,
}

/// A file that is listed, but not read yet.
struct PendingFile<T> {
    path: PathBuf,
    /// Whether the listing shows already that reading it will fail.
    will_fail: bool,
    /// What it is read through: an entry of the download, or a member of a student's zip.
    handle: T,
}

impl<'a> Unpacker<'a> {
    fn new(matcher: &'a Matcher<'a>) -> Self {
        Self {
            upload: Upload::default(),
            matcher,
            files: UploadedFiles::new(),
            bytes_left: MAX_BYTES,
            files_left: MAX_FILES,
        }
    }

    fn read_attempt(&mut self, download: &Download, date: &str, entries: &[DownloadEntry]) {
        let mut pending = Vec::new();
        for entry in entries {
            let will_fail = match entry.source {
                EntrySource::Folder => continue,
                EntrySource::Refused(_) | EntrySource::Unreadable(_) => true,
                EntrySource::File(_) | EntrySource::Zipped(_) => false,
            };
            pending.push(PendingFile { path: entry.path.iter().collect(), will_fail, handle: entry });
        }
        self.read_files(pending, 0, |entry, limit| download.read(entry, limit));
        let files = std::mem::take(&mut self.files);
        self.upload.attempts.push(UploadedAttempt { date: date.to_owned(), files });
    }

    /// Reads those of the `pending` files that may be part of a solution. They lie inside `zip_depth`
    /// of the student's zips. `read` is given a file's handle and the most bytes that it may return.
    fn read_files<T>(
        &mut self,
        mut pending: Vec<PendingFile<T>>,
        zip_depth: usize,
        mut read: impl FnMut(T, u64) -> Result<Vec<u8>, ReadFailure>,
    ) {
        let projects: Vec<PathBuf> = pending
            .iter()
            .filter(|file| self.matcher.is_manifest(&file.path))
            .map(|manifest| manifest.path.with_file_name(""))
            .take(MAX_PROJECTS)
            .collect();
        // Plain files go first, so that a zip bomb beside them cannot use up their room.
        pending.sort_by_key(|file| is_zip(&file.path));
        for PendingFile { path, will_fail, handle } in pending {
            // A file that will fail is tried, so that the failure is reported.
            let is_wanted =
                will_fail || is_in_project(&path, &projects) || is_zip(&path) || self.matcher.may_be_source(&path);
            if !is_wanted {
                self.ignore(&path);
                continue;
            }
            if self.files_left == 0 {
                self.refuse(&path, &format!("there are more than {MAX_FILES} files"));
                return;
            }
            self.files_left -= 1;
            match read(handle, self.bytes_left) {
                Ok(bytes) => self.add_file(path, bytes, zip_depth),
                Err(ReadFailure::Refused(why)) => {
                    // A zip that lied about a size has cost the time to unpack it. Lowering the
                    // limit each time lets that happen only a few times.
                    if !will_fail {
                        self.bytes_left -= self.bytes_left / 8;
                    }
                    self.refuse(&path, &why);
                }
                Err(ReadFailure::Failed(why)) => {
                    self.upload.failure = Some(format!("cannot read {}: {why}", path.display()));
                }
            }
        }
    }

    /// Keeps a file that was read or, if it is a zip, the files in it.
    fn add_file(&mut self, path: PathBuf, bytes: Vec<u8>, zip_depth: usize) {
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        if is_zip(&path) {
            if let Err(why) = self.unzip(&path, bytes, zip_depth) {
                self.refuse(&path, &why);
            }
            return;
        }
        let is_below_a_file = path.ancestors().any(|above| self.files.contains_key(above));
        if is_below_a_file || self.has_file_or_folder(&path) {
            self.upload.failure = Some(format!("two files are named {}", path.display()));
        } else {
            self.files.insert(path, bytes);
        }
    }

    /// Reads the files of `work.zip` into the folder `work` or, if that name is taken, the folder `work.zip`.
    /// The error says why the zip is refused.
    fn unzip(&mut self, path: &Path, bytes: Vec<u8>, zip_depth: usize) -> Result<(), String> {
        if zip_depth >= MAX_ZIP_DEPTH {
            return Err(format!("zips lie more than {MAX_ZIP_DEPTH} deep"));
        }
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
        if zip.len() > MAX_ZIP_MEMBERS {
            return Err(format!("it has more than {MAX_ZIP_MEMBERS} files"));
        }
        let mut folder = path.with_extension("");
        if self.has_file_or_folder(&folder) {
            folder = path.to_owned();
        }
        let mut pending = Vec::new();
        for member in archive::members(&zip)? {
            if !member.is_folder && !is_junk_member(&member) {
                let path = folder.join(member.path.join("/"));
                pending.push(PendingFile { path, will_fail: member.refusal.is_some(), handle: member });
            }
        }
        self.read_files(pending, zip_depth + 1, |member, limit| match member.refusal {
            Some(why) => Err(ReadFailure::Refused(why.into())),
            None => archive::extract(&mut zip, member.index, limit).map_err(ReadFailure::Refused),
        });
        Ok(())
    }

    fn has_file_or_folder(&self, path: &Path) -> bool {
        // The files are sorted, so if any lies at or below `path`, the first one from there on does.
        let next = self.files.range(path.to_owned()..).next();
        next.is_some_and(|(other, _)| other.starts_with(path))
    }

    fn ignore(&mut self, path: &Path) {
        if self.upload.ignored.len() < MAX_NAMED_FILES {
            self.upload.ignored.push(path.to_string_lossy().into_owned());
        }
    }

    fn refuse(&mut self, path: &Path, why: &str) {
        if self.upload.flags.len() < MAX_NAMED_FILES {
            let name = if path.as_os_str().is_empty() { "the submission".into() } else { path.to_string_lossy() };
            self.upload.flags.push(format!("{name} was refused: {why}"));
        }
    }
}

fn is_zip(path: &Path) -> bool {
    has_any_extension(path, &["zip"])
}

/// Whether `path` lies in one of the `projects` folders, and not in that project's build output.
fn is_in_project(path: &Path, projects: &[PathBuf]) -> bool {
    projects.iter().any(|project| path.starts_with(project) && !path.starts_with(project.join("target")))
}
