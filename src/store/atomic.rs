//! Replaces a file whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};

/// A staged file is named with this prefix and then some random characters.
const PREFIX: &str = ".pansa-";
const RANDOM_CHARACTERS: usize = 6;

/// A file's new contents, which wait beside it under a hidden name until they are committed.
/// They are removed if this is dropped first.
pub struct StagedFile {
    temporary: TempPath,
    target: PathBuf,
}

impl StagedFile {
    /// Stages `contents` for `path`, and makes the folders above it.
    pub fn new(path: &Path, contents: &Blob) -> Result<Self> {
        Self::filled(path, |file| contents.write_to(file))
    }

    /// As [`Self::new`], but `fill` writes the contents.
    pub fn filled(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Self> {
        Self::stage(path, fill).cannot("write", path)
    }

    fn stage(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        let target = std::path::absolute(path)?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(PREFIX)
            .rand_bytes(RANDOM_CHARACTERS)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        // A file that was closed to others stays so.
        if let Ok(old) = fs::metadata(&target)
            && old.is_file()
        {
            file.as_file().set_permissions(old.permissions())?;
        }
        fill(file.as_file_mut())?;
        Ok(Self { temporary: file.into_temp_path(), target })
    }

    /// Whether `name` is that of a staged file, which a killed run may have left behind.
    pub fn is_leftover(name: &OsStr) -> bool {
        name.len() == PREFIX.len() + RANDOM_CHARACTERS && name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
    }

    /// Gives the file its real name, and replaces whatever file had that name.
    pub fn commit(self) -> Result<()> {
        self.temporary.persist(&self.target).cannot("write", &self.target)
    }

    /// Gives the file its real name if that is free. Returns false if it is not, and then changes nothing.
    pub fn commit_new(self) -> Result<bool> {
        match self.temporary.persist_noclobber(&self.target) {
            Ok(()) => Ok(true),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure).cannot("write", &self.target),
        }
    }
}

/// Writes a file so that no reader ever sees a part of it.
pub fn write_atomically(path: &Path, contents: &Blob) -> Result<()> {
    StagedFile::new(path, contents)?.commit()
}
