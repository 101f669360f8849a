//! One entry of the cache, as it lies on disk.
//!
//! An entry's folder holds `files`, which is what was stored, and the file `seal`. The seal holds
//! the entry's size and a hash of the listing of `files`, by which damage is noticed. It is also
//! the file that gets locked, and its modification time says when the entry was last used.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt as _;

use super::digest::Digest;
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};

const FILES: &str = "files";
const SEAL: &str = "seal";
/// A file is counted as taking whole blocks of this size.
const BLOCK_SIZE: u64 = 4096;

/// An entry that is in use. It is not evicted while this value lives.
pub struct CacheEntry {
    /// The folder that holds the stored files.
    pub path: PathBuf,
    _lock: File,
}

impl CacheEntry {
    /// Locks the entry in `folder` and marks it as used now. Returns `None` if it is absent or damaged.
    pub(super) fn open(folder: &Path) -> Option<Self> {
        let seal = File::open(folder.join(SEAL)).ok()?;
        seal.lock_shared().ok()?;
        let path = folder.join(FILES);
        // Another run may have evicted the entry while this one waited for the lock.
        let still_exists = seal.metadata().ok()?.nlink() > 0;
        let is_intact = still_exists && io::read_to_string(&seal).ok()? == compute_seal(&path).ok()?;
        let _ = seal.set_modified(SystemTime::now());
        if !is_intact {
            return None;
        }
        Some(Self { path, _lock: seal })
    }

    /// Seals what an [`EntryWriter`] put into `staging`, and renames that folder to `folder`.
    pub(super) fn publish(staging: &Path, folder: &Path) -> io::Result<Self> {
        let files = staging.join(FILES);
        fs::create_dir_all(&files)?;
        // Programs may run as another user, so the umask must not close these files to them.
        // The mode of the cache's own folder keeps other users out.
        for entry in WalkDir::new(&files) {
            fs::set_permissions(entry?.path(), Permissions::from_mode(0o755))?;
        }
        fs::write(staging.join(SEAL), compute_seal(&files)?)?;
        // Locking before the rename leaves no moment in which the entry could be evicted.
        let seal = File::open(staging.join(SEAL))?;
        seal.lock_shared()?;
        // A damaged entry may be in the way.
        let _ = fs::remove_dir_all(folder);
        fs::rename(staging, folder)?;
        Ok(Self { path: folder.join(FILES), _lock: seal })
    }
}

/// Writes the files of an entry that is being made.
pub struct EntryWriter {
    files: PathBuf,
}

impl EntryWriter {
    pub(super) fn new(staging: &Path) -> Self {
        Self { files: staging.join(FILES) }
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
        let path = self.files.join(name);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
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

/// What the seal of `files` must hold. It changes when a disk cleaner, a full disk or a program has touched them.
fn compute_seal(files: &Path) -> io::Result<String> {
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
    Ok(format!("{size} {}", listing.hex()))
}
