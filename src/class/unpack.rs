//! Reads one student's files into memory, zips within zips included, up to a limit.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::download::{Download, Item, MOST_FILES, Origin, Unread, is_litter};
use super::{Matcher, Student};
use crate::diagnostic::Result;
use crate::store::archive;
use crate::units::MIB;

const MOST_BYTES: u64 = 64 * MIB;
const DEEPEST_ZIP: usize = 3;
const MOST_FLAGS: usize = 10;

/// By relative path.
pub type UploadedFiles = BTreeMap<PathBuf, Vec<u8>>;

/// What one student sent.
#[derive(Default)]
pub struct Upload {
    /// Each with its date, the latest first.
    pub attempts: Vec<(String, UploadedFiles)>,
    /// Files that are no source code.
    pub ignored: Vec<String>,
    pub flags: Vec<String>,
    /// Why some file could not be read, through no fault of the student's.
    pub failure: Option<String>,
}

struct Unpacker<'a> {
    upload: Upload,
    matcher: &'a Matcher<'a>,
    files: UploadedFiles,
    bytes_left: u64,
    files_left: usize,
}

impl Upload {
    pub fn of_student(download: &Download, student: &Student, matcher: &Matcher<'_>) -> Self {
        let mut attempts: Vec<_> = student.attempts.iter().collect();
        attempts.sort_by(|a, b| b.date.cmp(&a.date));
        Self::of(
            download,
            attempts.into_iter().map(|attempt| (attempt.date.as_str(), attempt.items.as_slice())),
            matcher,
        )
    }

    /// A folder or a zip that is all one student's.
    pub fn at(path: &Path, apart: &[&Path], matcher: &Matcher<'_>) -> Result<Self> {
        let (download, items) = Download::open(path, apart)?;
        Ok(Self::of(&download, [("", items.as_slice())], matcher))
    }

    fn of<'a>(
        download: &Download,
        attempts: impl IntoIterator<Item = (&'a str, &'a [Item])>,
        matcher: &Matcher<'_>,
    ) -> Self {
        let mut unpacker = Unpacker {
            upload: Self::default(),
            matcher,
            files: UploadedFiles::new(),
            bytes_left: MOST_BYTES,
            files_left: MOST_FILES,
        };
        for (date, items) in attempts {
            let items = items.iter().filter(|item| !matches!(item.origin, Origin::Folder));
            let entries = items.map(|item| {
                (item.path.iter().collect(), matches!(item.origin, Origin::Refused(_) | Origin::Unreadable(_)), item)
            });
            unpacker.take_all(entries.collect(), 0, |item, limit| download.read(item, limit));
            unpacker.upload.attempts.push((date.to_owned(), std::mem::take(&mut unpacker.files)));
        }
        unpacker.upload
    }
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

impl Unpacker<'_> {
    fn refuse(&mut self, path: &Path, why: &str) {
        if self.upload.flags.len() < MOST_FLAGS {
            let name = if path.as_os_str().is_empty() { "the submission".into() } else { path.to_string_lossy() };
            self.upload.flags.push(format!("{name} was refused: {why}"));
        }
    }

    /// Each entry has its path, and whether reading it is known to fail.
    fn take_all<T>(
        &mut self,
        mut entries: Vec<(PathBuf, bool, T)>,
        depth: usize,
        mut read: impl FnMut(T, u64) -> Result<Vec<u8>, Unread>,
    ) {
        let projects: Vec<PathBuf> = entries
            .iter()
            .filter(|entry| self.matcher.is_manifest(&entry.0))
            .map(|entry| entry.0.with_file_name(""))
            .take(100)
            .collect();
        // Plain files first, so that a bomb beside them cannot use up their room.
        entries.sort_by_key(|entry| is_zip(&entry.0));
        for (path, is_bad, entry) in entries {
            let in_project =
                projects.iter().any(|project| path.starts_with(project) && !path.starts_with(project.join("target")));
            if !(is_bad || in_project || is_zip(&path) || self.matcher.may_matter(&path)) {
                self.upload
                    .ignored
                    .extend((self.upload.ignored.len() < MOST_FLAGS).then(|| path.to_string_lossy().into_owned()));
                continue;
            }
            let Some(files_left) = self.files_left.checked_sub(1) else {
                return self.refuse(&path, &format!("there are more than {MOST_FILES} files"));
            };
            self.files_left = files_left;
            match read(entry, self.bytes_left) {
                Ok(bytes) => self.keep(path, bytes, depth),
                Err(Unread::Refused(why)) => {
                    // A size that was a lie has cost its time, and may do so only a few times.
                    self.bytes_left -= if is_bad { 0 } else { self.bytes_left / 8 };
                    self.refuse(&path, &why);
                }
                Err(Unread::Failed(why)) => {
                    self.upload.failure = Some(format!("cannot read {}: {why}", path.display()))
                }
            }
        }
    }

    /// By a file, or by a folder.
    fn is_taken(&self, path: &Path) -> bool {
        self.files.range(path.to_owned()..).next().is_some_and(|(other, _)| other.starts_with(path))
    }

    fn keep(&mut self, path: PathBuf, bytes: Vec<u8>, depth: usize) {
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        if is_zip(&path) {
            return self.expand(&path, bytes, depth).unwrap_or_else(|why| self.refuse(&path, &why));
        }

        if self.is_taken(&path) || path.ancestors().any(|above| self.files.contains_key(above)) {
            self.upload.failure = Some(format!("two files are named {}", path.display()));
        } else {
            self.files.insert(path, bytes);
        }
    }

    /// `work.zip` becomes the folder `work`.
    fn expand(&mut self, path: &Path, bytes: Vec<u8>, depth: usize) -> Result<(), String> {
        if depth >= DEEPEST_ZIP {
            return Err(format!("zips lie more than {DEEPEST_ZIP} deep"));
        }
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
        if zip.len() > 5 * MOST_FILES {
            return Err(format!("it has more than {} files", 5 * MOST_FILES));
        }
        let folder = path.with_extension("");
        let folder = if self.is_taken(&folder) { path.to_owned() } else { folder };
        let mut members = archive::members(&zip)?;
        members.retain(|member| {
            !member.is_folder && !member.path.is_empty() && !member.path.iter().any(|name| is_litter(name))
        });
        let entries = members
            .into_iter()
            .map(|member| (folder.join(member.path.join("/")), member.refusal.is_some(), member))
            .collect();
        self.take_all(entries, depth + 1, |member, limit| {
            member
                .refusal
                .map_or_else(|| archive::extract(&mut zip, member.index, limit), |why| Err(why.into()))
                .map_err(Unread::Refused)
        });
        Ok(())
    }
}
