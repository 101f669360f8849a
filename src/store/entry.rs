//! One entry of the cache, as it lies on disk.
//!
//! An entry's folder holds `files`, which is what was stored, and the file `seal`. The seal holds
//! the entry's size and a hash of the listing of `files`, by which damage is noticed. It is also
//! the file that gets locked, and its modification time says when the entry was last used.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt as _;

use super::digest::Digest;
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};
use crate::sync::lock;

const FILES: &str = "files";
const SEAL: &str = "seal";
/// A file is counted as taking whole blocks of this size.
const BLOCK_SIZE: u64 = 4096;

/// An entry that is in use. It is not evicted while this value lives.
pub struct CacheEntry {
    /// The folder that holds the stored files.
    pub path: PathBuf,
    /// The size of the files when they were sealed.
    size: u64,
    /// This is open, with a shared lock.
    seal: File,
}

impl CacheEntry {
    /// Locks the entry in `folder` and marks it as used now. Returns `None` if it is absent or damaged.
    pub(super) fn open(folder: &Path) -> Option<Self> {
        let seal = File::open(folder.join(SEAL)).ok()?;
        seal.lock_shared().ok()?;
        let path = folder.join(FILES);
        // Another run may have evicted the entry while this one waited for the lock.
        let still_exists = seal.metadata().ok()?.nlink() > 0;
        let found = Seal::of(&path).ok()?;
        let is_intact = still_exists && io::read_to_string(&seal).ok()? == found.text;
        let _ = seal.set_modified(SystemTime::now());
        if !is_intact {
            return None;
        }
        Some(Self { path, size: found.size, seal })
    }

    /// Whether somebody has deleted any of the files since the entry was opened. Its lock holds off only pansa.
    pub fn has_lost_files(&self) -> bool {
        let has_seal = self.seal.metadata().is_ok_and(|seal| seal.nlink() > 0);
        let has_files = Seal::of(&self.path).is_ok_and(|found| found.size >= self.size);
        !(has_seal && has_files)
    }

    /// Seals what `writer` has written, and moves it to `folder`.
    pub(super) fn publish(writer: EntryWriter, folder: &Path) -> io::Result<Self> {
        let EntryWriter { staging, files, written } = writer;
        // Programs may run as another user, so the umask must not close these files to them.
        // The mode of the cache's own folder keeps other users out.
        for entry in WalkDir::new(&files) {
            fs::set_permissions(entry?.path(), Permissions::from_mode(0o755))?;
        }
        let Seal { size, text } = Seal::of(&files)?;
        // A seal on what a disk cleaner has left would make half a build pass for a whole one from now on.
        for path in written.into_inner().unwrap_or_else(PoisonError::into_inner) {
            path.metadata()?;
        }
        fs::write(staging.join(SEAL), text)?;
        // Locking before the rename leaves no moment in which the entry could be evicted.
        let seal = File::open(staging.join(SEAL))?;
        seal.lock_shared()?;
        // A damaged entry may be in the way.
        let _ = fs::remove_dir_all(folder);
        fs::rename(staging, folder)?;
        Ok(Self { path: folder.join(FILES), size, seal })
    }
}

/// Writes the files of an entry that is being made.
pub struct EntryWriter {
    /// The entry's folder until it is published.
    staging: PathBuf,
    files: PathBuf,
    written: Mutex<Vec<PathBuf>>,
}

impl EntryWriter {
    pub(super) fn new(staging: &Path) -> io::Result<Self> {
        let files = staging.join(FILES);
        fs::create_dir(staging)?;
        fs::create_dir(&files)?;
        Ok(Self { staging: staging.to_owned(), files, written: Mutex::default() })
    }

    /// Adds a file. `name` is a relative path, and may have folders in it.
    pub fn put(&self, name: &Path, contents: &Blob) -> Result<()> {
        let mut file = self.create(name).failed_to("write to the cache")?;
        contents.write_to(&mut file).failed_to("write to the cache")
    }

    /// Adds a file from a reader. It fails, without writing more, if `contents` are not `size` bytes long.
    pub fn put_exactly(&self, name: &Path, contents: impl io::Read, size: u64) -> io::Result<()> {
        let mut file = self.create(name)?;
        let written = io::copy(&mut contents.take(size + 1), &mut file)?;
        if written != size {
            return Err(io::Error::other("its size is not the one stated"));
        }
        Ok(())
    }

    /// Gives the file `original`, which was added before, the further name `name`.
    pub fn link(&self, original: &Path, name: &Path) -> io::Result<()> {
        fs::hard_link(self.files.join(original), self.prepare_path(name)?)
    }

    fn create(&self, name: &Path) -> io::Result<File> {
        File::create(self.prepare_path(name)?)
    }

    /// Returns where the file `name` belongs, after making the folders above it.
    fn prepare_path(&self, name: &Path) -> io::Result<PathBuf> {
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other(format!("{} is not a plain relative path", name.display())));
        }
        // If the cache was deleted, its folder must not be made again here, open to other users.
        self.files.metadata()?;
        let path = self.files.join(name);
        lock(&self.written).push(path.clone());
        super::create_folders_above(&path)?;
        Ok(path)
    }
}

/// What eviction knows about an entry. Sorting puts the entry that was used longest ago first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StoredEntry {
    last_used: SystemTime,
    pub size: u64,
    folder: PathBuf,
}

impl StoredEntry {
    /// Returns `None` if `folder` has no readable seal.
    pub fn read(folder: PathBuf) -> Option<Self> {
        let last_used = fs::metadata(folder.join(SEAL)).ok()?.modified().ok()?;
        let size = recorded_size(&folder)?;
        Some(Self { last_used, size, folder })
    }

    /// Removes the entry unless some run is using it. Returns whether it did.
    pub fn remove_if_unused(&self) -> bool {
        let Ok(seal) = File::open(self.folder.join(SEAL)) else { return false };
        seal.try_lock().is_ok() && fs::remove_dir_all(&self.folder).is_ok()
    }
}

/// The size of the entry in `folder`, according to its seal.
pub(super) fn recorded_size(folder: &Path) -> Option<u64> {
    let seal = fs::read_to_string(folder.join(SEAL)).ok()?;
    seal.split(' ').next()?.parse().ok()
}

/// What the seal of some files must hold. It changes when a disk cleaner, a full disk or a program has touched them.
struct Seal {
    size: u64,
    text: String,
}

impl Seal {
    fn of(files: &Path) -> io::Result<Self> {
        let mut size = 0;
        let mut listing = Digest::default();
        for entry in WalkDir::new(files).sort_by_file_name() {
            let entry = entry?;
            let metadata = entry.metadata()?;
            size += metadata.len().next_multiple_of(BLOCK_SIZE);
            listing.add(entry.file_name().as_encoded_bytes()).add(metadata.mode().to_le_bytes());
            if metadata.is_file() {
                listing.add(metadata.len().to_le_bytes()).add(metadata.mtime().to_le_bytes());
            }
        }
        Ok(Self { size, text: format!("{size} {}", listing.hex()) })
    }
}
