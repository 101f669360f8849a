//! The files of a download, whether it is a folder or a zip.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use walkdir::WalkDir;
use zip::ZipArchive;

use crate::diagnostic::{Error, IoResultExt, Result, cause};
use crate::store::archive::{self, decode_name};
use crate::units::Size;

/// For one student, litter aside.
pub const MOST_FILES: usize = 20_000;

pub struct Download {
    archive: Option<Mutex<ZipArchive<BufReader<File>>>>,
}

#[derive(Clone)]
pub struct Item {
    pub path: Vec<String>,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Zipped(usize),
    Folder,
    Refused(&'static str),
    Unreadable(String),
}

pub enum Unread {
    /// By the student's doing.
    Refused(String),
    /// Perhaps by the teacher's, so it must cost no points.
    Failed(String),
}

/// What tools leave in a folder, and nobody wrote.
pub fn is_litter(name: &str) -> bool {
    let is_hidden = name.starts_with('.') && !matches!(name, ".." | ".cargo" | ".cargo-checksum.json");
    is_hidden
        || matches!(name, "__MACOSX" | "__pycache__" | "node_modules" | "site-packages" | "Thumbs.db" | "desktop.ini")
}

impl Download {
    pub fn open(path: &Path, apart: &[&Path]) -> Result<(Self, Vec<Item>)> {
        if path.metadata().cannot("read", path)?.is_dir() {
            return Ok((Self { archive: None }, walk(path, apart)?));
        }
        let broken =
            |why: String| Error::input(format!("{} is not a folder or a readable zip file: {why}", path.display()));
        let archive = ZipArchive::new(BufReader::new(File::open(path).cannot("read", path)?))
            .map_err(|error| broken(error.to_string()))?;
        let item = |member: archive::Member| {
            let origin = member
                .refusal
                .map_or(if member.is_folder { Origin::Folder } else { Origin::Zipped(member.index) }, Origin::Refused);
            Item { path: member.path, origin }
        };
        let mut items: Vec<Item> = archive::members(&archive).map_err(broken)?.into_iter().map(item).collect();
        items.retain(|item| !item.path.is_empty() && !item.path.iter().any(|name| is_litter(name)));
        items.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((Self { archive: Some(Mutex::new(archive)) }, items))
    }

    pub fn is_zip(&self) -> bool {
        self.archive.is_some()
    }

    pub(super) fn read(&self, item: &Item, limit: u64) -> Result<Vec<u8>, Unread> {
        let failed = |error| Unread::Failed(cause(&error));
        match (&item.origin, &self.archive) {
            (Origin::File(path), _) if path.metadata().map_err(failed)?.len() > limit => Err(Unread::Refused(format!(
                "it is larger than the {} that are left of a student's limit",
                Size(limit)
            ))),
            (Origin::File(path), _) => fs::read(path).map_err(failed),
            (Origin::Zipped(index), Some(zip)) => {
                archive::extract(&mut zip.lock().unwrap_or_else(PoisonError::into_inner), *index, limit)
                    .map_err(Unread::Refused)
            }
            (Origin::Refused(why), _) => Err(Unread::Refused((*why).into())),
            (Origin::Unreadable(why), _) => Err(Unread::Failed(why.clone())),
            _ => Ok(Vec::new()),
        }
    }
}

fn walk(folder: &Path, apart: &[&Path]) -> Result<Vec<Item>> {
    let root = folder.canonicalize().cannot("read", folder)?;
    fs::read_dir(&root).cannot("read", folder)?;
    let apart: Vec<PathBuf> = apart.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let parts = |path: &Path| {
        path.strip_prefix(&root).unwrap_or(path).iter().map(|part| decode_name(part.as_encoded_bytes())).collect()
    };
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_build = entry.file_name() == "target" && entry.path().with_file_name("Cargo.toml").exists();
        !is_litter(&entry.file_name().to_string_lossy()) && !is_build && !apart.iter().any(|path| path == entry.path())
    };
    let (mut items, mut of_student) = (Vec::new(), 0);
    let mut entries =
        WalkDir::new(&root).min_depth(1).max_depth(40).sort_by_file_name().into_iter().filter_entry(is_wanted);
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                items.push(Item {
                    path: parts(error.path().unwrap_or(&root)),
                    origin: Origin::Unreadable(cause(&error.into())),
                });
                continue;
            }
        };
        // A Gradescope export has its students one level down.
        let depth = if entry.depth() == 2 && entry.file_name().as_encoded_bytes().starts_with(b"submission_") {
            1
        } else {
            entry.depth()
        };
        of_student = if depth == 1 { 0 } else { of_student + 1 };
        let origin = match entry.file_type() {
            _ if of_student > MOST_FILES + 1 => {
                entries.skip_current_dir();
                continue;
            }
            _ if of_student > MOST_FILES => Origin::Unreadable(format!("there are more than {MOST_FILES} files")),
            kind if kind.is_dir() => Origin::Folder,
            kind if kind.is_file() => Origin::File(entry.path().to_owned()),
            kind if kind.is_symlink() => Origin::Refused("it is a symbolic link"),
            _ => Origin::Refused("it is not a regular file"),
        };
        items.push(Item { path: parts(entry.path()), origin });
    }
    Ok(items)
}
