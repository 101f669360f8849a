//! Replaces a file whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};

const PREFIX: &str = ".pansa-";

/// New contents, complete on disk under a hidden name; removed if never committed.
pub struct StagedFile {
    temporary: TempPath,
    target: PathBuf,
}

impl StagedFile {
    pub fn new(path: &Path, contents: &Blob) -> Result<Self> {
        Self::filled(path, |file| contents.write_to(file))
    }

    /// Whether a killed run may have left a file of this name.
    pub fn is_leftover(name: &OsStr) -> bool {
        name.len() == PREFIX.len() + 6 && name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
    }

    pub fn filled(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Self> {
        let stage = || -> io::Result<Self> {
            let target = std::path::absolute(path)?;
            let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
            fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(folder)?;
            // A file that was closed to others stays so.
            if let Some(old) = fs::metadata(&target).ok().filter(fs::Metadata::is_file) {
                file.as_file().set_permissions(old.permissions())?;
            }
            fill(file.as_file_mut())?;
            Ok(Self { temporary: file.into_temp_path(), target })
        };
        stage().cannot("write", path)
    }

    /// False if something of that name is there, which then stays as it is.
    pub fn commit_new(self) -> Result<bool> {
        match self.temporary.persist_noclobber(&self.target) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            result => result.map(|()| true).cannot("write", &self.target),
        }
    }

    pub fn commit(self) -> Result<()> {
        self.temporary.persist(&self.target).cannot("write", &self.target)
    }
}

pub fn write_atomically(path: &Path, contents: &Blob) -> Result<()> {
    StagedFile::new(path, contents)?.commit()
}
