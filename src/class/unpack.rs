//! Reads one student's files into memory, archives within archives included, up to a limit.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::converted;
use super::download::{Download, DownloadEntry, EntrySource, MAX_FILES, ReadFailure, is_junk_member};
use super::matcher::{MAX_PROJECTS, Matcher};
use super::names::stem;
use super::student::Student;
use super::upload::{Upload, UploadedAttempt};
use crate::diagnostic::Result;
use crate::problem::has_any_extension;
use crate::program::{FolderSigns, is_tool_file};
use crate::store::archive::{self, Member};
use crate::store::tarball;
use crate::text::{NameDecoder, TextEncoding};
use crate::units::{MIB, Size};

/// The most bytes that are read for one student, over all attempts.
const MAX_BYTES: u64 = 64 * MIB;
const MAX_ARCHIVE_DEPTH: usize = 3;
/// The most members that a student's archive may have, counting junk.
const MAX_ARCHIVE_MEMBERS: usize = 5 * MAX_FILES;
/// The most files that are named for one student in each list: the refused, the ignored and the unread.
const MAX_NAMED_FILES: usize = 10;

const OPENED_ARCHIVES: [&str; 4] = ["zip", "tar", "tgz", "gz"];
const OTHER_ARCHIVES: [&str; 10] = ["7z", "alz", "bz2", "egg", "rar", "tbz2", "txz", "xz", "zipx", "zst"];

impl Upload {
    /// Reads what `student` sent. `matcher` tells which files are worth reading.
    pub fn of_student(download: &Download, student: &Student, matcher: &Matcher<'_>) -> Self {
        let mut latest_first: Vec<_> = student.attempts.iter().collect();
        latest_first.sort_by(|a, b| b.date.cmp(&a.date));
        let mut unpacker = Unpacker::new(matcher, download.encoding);
        for attempt in latest_first {
            unpacker.read_attempt(download, &attempt.date, &attempt.entries);
        }
        unpacker.finish()
    }

    /// Reads a folder or a zip that is all one student's, without the `excluded` files and folders.
    pub fn at(path: &Path, excluded: &[&Path], encoding: TextEncoding, matcher: &Matcher<'_>) -> Result<Self> {
        let (download, entries) = Download::open(path, excluded, encoding)?;
        let mut unpacker = Unpacker::new(matcher, encoding);
        unpacker.upload.flags.extend(download.warning.clone());
        unpacker.read_attempt(&download, "", &entries);
        Ok(unpacker.finish())
    }
}

/// Fills an [`Upload`], and keeps count of what is left of the student's limits.
struct Unpacker<'a> {
    upload: Upload,
    matcher: &'a Matcher<'a>,
    /// The attempt that is being read.
    attempt: UploadedAttempt,
    /// Decodes the names in the student's archives.
    names: NameDecoder,
    bytes_left: u64,
    files_left: usize,
}

/// A file that is listed, but not read yet.
struct PendingFile<T> {
    path: PathBuf,
    /// Whether the listing shows already that reading it will fail.
    will_fail: bool,
    /// What it is read through: an entry of the download, or a member of a student's archive.
    handle: T,
}

impl<'a> Unpacker<'a> {
    fn new(matcher: &'a Matcher<'a>, encoding: TextEncoding) -> Self {
        Self {
            upload: Upload::default(),
            matcher,
            attempt: UploadedAttempt::default(),
            names: NameDecoder::new(encoding),
            bytes_left: MAX_BYTES,
            files_left: MAX_FILES,
        }
    }

    fn finish(mut self) -> Upload {
        self.upload.flags.extend(self.names.warning());
        self.upload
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
        self.read_files(pending, 0, &mut |entry, limit| download.read(entry, limit));
        let attempt = std::mem::take(&mut self.attempt);
        self.upload.attempts.push(UploadedAttempt { date: date.to_owned(), ..attempt });
    }

    /// Reads those of the `pending` files that may be part of a solution. They lie inside `depth`
    /// of the student's archives. `read` is given a file's handle and the most bytes that it may return.
    fn read_files<T>(
        &mut self,
        mut pending: Vec<PendingFile<T>>,
        depth: usize,
        read: &mut dyn FnMut(T, u64) -> Result<Vec<u8>, ReadFailure>,
    ) {
        drop_tool_output(&mut pending);
        let room = MAX_FILES.saturating_sub(self.attempt.listed.len());
        self.attempt.listed.extend(pending.iter().take(room).map(|file| file.path.clone()));
        let projects: Vec<PathBuf> = pending
            .iter()
            .filter(|file| self.matcher.is_manifest(&file.path) || self.matcher.may_be_build_file(&file.path))
            .map(|manifest| manifest.path.with_file_name(""))
            .take(MAX_PROJECTS)
            .collect();
        // Sources go first, so that a zip bomb beside them cannot use up their room, nor a notebook take their name.
        pending.sort_by_cached_key(|file| {
            let path = &file.path;
            let is_data = !self.is_wanted(path, depth) && !self.matcher.may_be_build_file(path);
            (is_data, is_typed_text(path, depth), is_archive(path), self.source_name(path).is_some())
        });
        for PendingFile { path, will_fail, handle } in pending {
            // A file that will fail is tried, so that the failure is reported.
            if !will_fail && !is_in_project(&path, &projects) && !self.is_wanted(&path, depth) {
                self.ignore(&path);
                continue;
            }
            if self.files_left == 0 {
                self.refuse(&path, &format!("there are more than {MAX_FILES} files"));
                return;
            }
            self.files_left -= 1;
            let added = read(handle, self.bytes_left).and_then(|bytes| {
                self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
                if is_in_project(&path, &projects) && !is_archive(&path) {
                    self.keep(&path, bytes);
                    return Ok(());
                }
                self.add_file(&path, bytes, depth)
            });
            match added {
                Ok(()) => {}
                Err(ReadFailure::Refused(why)) => {
                    // An archive that lied about a size has cost the time to unpack it. Lowering the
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

    fn is_wanted(&self, path: &Path, depth: usize) -> bool {
        is_archive(path)
            || is_typed_text(path, depth)
            || self.matcher.may_be_source(path)
            || self.source_name(path).is_some()
    }

    fn source_name(&self, path: &Path) -> Option<PathBuf> {
        converted::source_name(path, self.matcher.languages)
    }

    /// Keeps a file that was read, or whatever source code is in it.
    fn add_file(&mut self, path: &Path, bytes: Vec<u8>, depth: usize) -> Result<(), ReadFailure> {
        if is_archive(path) {
            return self.add_archive(path, bytes, depth);
        }
        match self.source_name(path) {
            // People export a notebook, and send both.
            Some(name) if self.attempt.files.contains_key(&name) => self.ignore(path),
            Some(name) => match converted::source_code(path, bytes) {
                Ok(code) => {
                    self.attempt.converted.insert(name.clone(), path.to_owned());
                    self.keep(&name, code);
                }
                Err(why) => self.leave_unread(path, &why),
            },
            None if !is_typed_text(path, depth) => self.keep(path, bytes),
            None if bytes.trim_ascii().is_empty() => {}
            // Moodle calls its page `onlinetext.html`, and Canvas `text.html`. A repository has pages of its own.
            None if !self.attempt.files.is_empty() && !stem(path).ends_with("text") => self.ignore(path),
            None => self.leave_unread(path, "it is text or a link that was typed in, and not a source file"),
        }
        Ok(())
    }

    fn keep(&mut self, path: &Path, bytes: Vec<u8>) {
        let is_below_a_file = path.ancestors().any(|above| self.attempt.files.contains_key(above));
        if is_below_a_file || self.has_file_or_folder(path) {
            self.upload.failure = Some(format!("two files are named {}", path.display()));
        } else {
            self.attempt.files.insert(path.to_owned(), bytes);
        }
    }

    fn add_archive(&mut self, path: &Path, bytes: Vec<u8>, depth: usize) -> Result<(), ReadFailure> {
        if depth >= MAX_ARCHIVE_DEPTH {
            return Err(ReadFailure::Refused(format!("archives lie more than {MAX_ARCHIVE_DEPTH} deep")));
        }
        let opened = if has_any_extension(path, &["zip"]) {
            self.unzip(path, bytes, depth)
        } else if has_any_extension(path, &["tar"]) {
            self.untar(path, &bytes, depth)
        } else if has_any_extension(path, &["gz", "tgz"]) {
            self.gunzip(path, &bytes, depth)
        } else {
            Err(ReadFailure::Failed("pansa opens only zip, tar and gzip archives".into()))
        };
        // The student's other files still count.
        if let Err(ReadFailure::Failed(why)) = &opened {
            self.leave_unread(path, why);
            return Ok(());
        }
        opened
    }

    fn unzip(&mut self, path: &Path, bytes: Vec<u8>, depth: usize) -> Result<(), ReadFailure> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| ReadFailure::Failed(error.to_string()))?;
        require_few_members(zip.len())?;
        let folder = self.folder_for(path);
        let mut pending = Vec::new();
        for member in archive::members(&zip, &mut self.names).map_err(ReadFailure::Failed)? {
            if let Some(path) = path_of_member(&folder, &member) {
                pending.push(PendingFile { path, will_fail: member.refusal.is_some(), handle: member });
            }
        }
        self.read_files(pending, depth + 1, &mut |member, limit| {
            if let Some(why) = member.refusal {
                return Err(ReadFailure::Refused(why.into()));
            }
            // A password, or a kind of compression that pansa lacks, says nothing about the work.
            if let Err(error) = zip.by_index(member.index) {
                return Err(ReadFailure::Failed(error.to_string()));
            }
            archive::extract(&mut zip, member.index, limit).map_err(ReadFailure::Refused)
        });
        Ok(())
    }

    fn untar(&mut self, path: &Path, bytes: &[u8], depth: usize) -> Result<(), ReadFailure> {
        let members =
            tarball::members(bytes, &mut self.names).map_err(|error| ReadFailure::Failed(error.to_string()))?;
        require_few_members(members.len())?;
        let folder = self.folder_for(path);
        let mut pending = Vec::new();
        for found in members {
            if let Some(path) = path_of_member(&folder, &found.member) {
                pending.push(PendingFile { path, will_fail: found.member.refusal.is_some(), handle: found });
            }
        }
        self.read_files(pending, depth + 1, &mut |found, _| match found.member.refusal {
            Some(why) => Err(ReadFailure::Refused(why.into())),
            None => Ok(bytes[found.contents].to_vec()),
        });
        Ok(())
    }

    /// Reads `work.tar.gz` or `work.tgz` as `work.tar`, and `sum.py.gz` as `sum.py`.
    fn gunzip(&mut self, path: &Path, packed: &[u8], depth: usize) -> Result<(), ReadFailure> {
        let name = path.with_extension(if has_any_extension(path, &["tgz"]) { "tar" } else { "" });
        if !self.is_wanted(&name, depth) {
            return Err(ReadFailure::Failed("its name does not tell what is in it".into()));
        }
        let unpacked = tarball::gunzip(packed, self.bytes_left).map_err(|error| {
            self.bytes_left -= self.bytes_left / 8;
            ReadFailure::Failed(error.to_string())
        })?;
        let Some(bytes) = unpacked else {
            let left = Size(self.bytes_left);
            return Err(ReadFailure::Refused(format!("it unpacks to more than the {left} that are left of the limit")));
        };
        self.bytes_left -= bytes.len() as u64;
        if has_any_extension(&name, &["tar"]) {
            return self.untar(&name, &bytes, depth);
        }
        self.add_file(&name, bytes, depth + 1)
    }

    /// The files of `work.zip` go into the folder `work` or, if that name is taken, the folder `work.zip`.
    fn folder_for(&self, archive: &Path) -> PathBuf {
        let folder = archive.with_extension("");
        if self.has_file_or_folder(&folder) { archive.to_owned() } else { folder }
    }

    fn has_file_or_folder(&self, path: &Path) -> bool {
        // The files are sorted, so if any lies at or below `path`, the first one from there on does.
        let next = self.attempt.files.range(path.to_owned()..).next();
        next.is_some_and(|(other, _)| other.starts_with(path))
    }

    fn ignore(&mut self, path: &Path) {
        if self.upload.ignored.len() < MAX_NAMED_FILES {
            self.upload.ignored.push(path.to_string_lossy().into_owned());
        }
    }

    /// Takes note of a file that may hold a solution, and that pansa cannot look into.
    fn leave_unread(&mut self, path: &Path, why: &str) {
        if self.attempt.unread.len() < MAX_NAMED_FILES {
            self.attempt.unread.push(format!("{} was not read: {why}", path.display()));
        }
    }

    fn refuse(&mut self, path: &Path, why: &str) {
        if self.upload.flags.len() < MAX_NAMED_FILES {
            let name = if path.as_os_str().is_empty() { "the submission".into() } else { path.to_string_lossy() };
            self.upload.flags.push(format!("{name} was refused: {why}"));
        }
    }
}

/// Removes what editors, build tools and package managers have made.
fn drop_tool_output<T>(pending: &mut Vec<PendingFile<T>>) {
    let mut signs: HashMap<PathBuf, FolderSigns> = HashMap::new();
    for place in pending.iter().flat_map(|file| file.path.ancestors()) {
        if let Some(folder) = place.parent() {
            signs.entry(folder.to_owned()).or_default().add(&place.file_name().unwrap_or_default().to_string_lossy());
        }
    }
    let is_tool_folder = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        folder.parent().is_some_and(|parent| signs[parent].is_tool_folder(&name))
    };
    pending.retain(|file| !is_tool_file(&file.path) && !file.path.ancestors().skip(1).any(is_tool_folder));
}

fn require_few_members(count: usize) -> Result<(), ReadFailure> {
    if count > MAX_ARCHIVE_MEMBERS {
        return Err(ReadFailure::Refused(format!("it has more than {MAX_ARCHIVE_MEMBERS} files")));
    }
    Ok(())
}

/// Where `member` lies once its archive is unpacked into `folder`. A folder and junk lie nowhere.
fn path_of_member(folder: &Path, member: &Member) -> Option<PathBuf> {
    if member.is_folder || is_junk_member(member) { None } else { Some(folder.join(member.path.join("/"))) }
}

fn is_archive(path: &Path) -> bool {
    has_any_extension(path, &OPENED_ARCHIVES) || has_any_extension(path, &OTHER_ARCHIVES)
}

/// Whether `path` may be what a student typed into a course's website, which hands that over as a web page.
fn is_typed_text(path: &Path, depth: usize) -> bool {
    depth == 0 && path.iter().count() == 1 && has_any_extension(path, &["html", "htm"])
}

/// Whether `path` lies in one of the `projects` folders, and not in that project's build output.
fn is_in_project(path: &Path, projects: &[PathBuf]) -> bool {
    projects.iter().any(|project| path.starts_with(project) && !path.starts_with(project.join("target")))
}
