//! Folders kept by key, shared safely between concurrent runs, within a bound on their total size.
//!
//! An entry appears by a rename, so it is whole or absent. Whoever uses one holds a shared lock on
//! it, and eviction takes only what it can lock alone.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt as _;

use super::Digest;
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::units::{GIB, Size};

const FILES: &str = "files";
const VALUE: &str = "value.json";
/// Holds the entry's size and a hash of its listing; its own date says when the entry was last used.
const SEAL: &str = "seal";

pub struct Cache {
    root: PathBuf,
    bound: u64,
    /// What was free at the last count, less what has been added since.
    room: AtomicU64,
    /// Stands in for a cache folder that cannot be written.
    _temporary: Option<TempDir>,
}

/// A folder that stays as it is while this lives.
pub struct CacheEntry {
    pub path: PathBuf,
    _lock: File,
}

/// An entry being made.
pub struct EntryWriter(PathBuf);

impl EntryWriter {
    fn place(&self, name: &Path) -> io::Result<PathBuf> {
        if !name.components().all(|part| matches!(part, std::path::Component::Normal(_))) {
            return Err(io::Error::other(format!("{} is not a plain relative path", name.display())));
        }
        let path = self.0.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).map(|()| path)
    }

    pub fn put(&self, name: &Path, contents: &Blob) -> Result<()> {
        self.place(name).and_then(|path| contents.write_to(&mut File::create(path)?)).failed_to("write to the cache")
    }

    /// Fails, without writing more, if `contents` are not `size` bytes long.
    pub fn put_exactly(&self, name: &Path, contents: impl io::Read, size: u64) -> io::Result<()> {
        let written = io::copy(&mut contents.take(size + 1), &mut File::create(self.place(name)?)?)?;
        if written == size { Ok(()) } else { Err(io::Error::other("its size is not the one stated")) }
    }

    /// Gives a file that was put a further name.
    pub fn link(&self, original: &Path, name: &Path) -> io::Result<()> {
        fs::hard_link(self.0.join(original), self.place(name)?)
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Cache {
    pub fn open() -> Result<Self> {
        let bound = match std::env::var("PANSA_CACHE_SIZE") {
            Ok(size) => size.parse::<Size>().map_err(|why| Error::input(format!("PANSA_CACHE_SIZE: {why}")))?.0,
            Err(_) => GIB,
        };
        if let Some(chosen) = variable("PANSA_CACHE_DIR") {
            return Self::at(&chosen, bound).cannot("use the cache folder", &chosen);
        }
        let usual = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        if let Some(Ok(cache)) = usual.map(|folder| Self::at(&folder.join("pansa"), bound)) {
            return Ok(cache);
        }
        Self::temporary()
    }

    pub fn temporary() -> Result<Self> {
        let temporary = tempfile::Builder::new()
            .prefix("pansa-cache-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .failed_to("make a cache folder")?;
        let cache = Self::at(temporary.path(), GIB).failed_to("make a cache folder")?;
        Ok(Self { _temporary: Some(temporary), ..cache })
    }

    fn at(folder: &Path, bound: u64) -> io::Result<Self> {
        // pansa's own subfolder, since eviction must never meet the user's files.
        let root = folder.join("entries-1");
        fs::create_dir_all(folder)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&root)?;
        rustix::fs::access(&root, rustix::fs::Access::WRITE_OK)?;
        Ok(Self { root: root.canonicalize()?, bound, room: AtomicU64::new(0), _temporary: None })
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    pub fn find(&self, key: &Digest) -> Option<CacheEntry> {
        claim(&self.root.join(&key.hex()[..32]))
    }

    /// The entry for `key`, with these files if there is none yet.
    pub fn keep(&self, key: &Digest, files: &[(impl AsRef<Path>, Blob)]) -> Result<CacheEntry> {
        let put =
            |writer: &EntryWriter| files.iter().try_for_each(|(name, contents)| writer.put(name.as_ref(), contents));
        let Ok(entry) = self.entry(key, |writer| put(writer).map(Ok::<(), std::convert::Infallible>))?;
        Ok(entry)
    }

    /// An entry that is known by nothing but its files.
    pub fn hold(&self, files: &[(impl AsRef<Path>, Blob)]) -> Result<CacheEntry> {
        let mut key = Digest::default();
        for (name, contents) in files {
            key.add("file")
                .add(name.as_ref().as_os_str().as_encoded_bytes())
                .add_blob(contents)
                .failed_to("write to the cache")?;
        }
        self.keep(&key, files)
    }

    pub fn recall<T: DeserializeOwned>(&self, key: &Digest) -> Option<T> {
        serde_json::from_slice(&fs::read(self.find(key)?.path.join(VALUE)).ok()?).ok()
    }

    /// The first value that is remembered under a key stays.
    pub fn remember(&self, key: &Digest, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(value).failed_to("write to the cache")?;
        self.keep(key, &[(VALUE, Blob::Memory(json))]).map(drop)
    }

    /// Removes the value that is remembered under `key`, if there is one.
    pub fn forget(&self, key: &Digest) {
        // A reader that meets half an entry finds its seal broken, and takes it as absent.
        let _ = fs::remove_dir_all(self.root.join(&key.hex()[..32]));
    }

    /// The entry for `key`, made by `fill` if there is none. `fill` may decline with an `E`.
    pub fn entry<E>(
        &self,
        key: &Digest,
        fill: impl FnOnce(&EntryWriter) -> Result<Result<(), E>>,
    ) -> Result<Result<CacheEntry, E>> {
        let key = key.hex();
        let home = self.root.join(&key[..32]);
        if let Some(entry) = claim(&home) {
            return Ok(Ok(entry));
        }
        // A few locks serve all keys, so that none ever needs removing.
        let lock = File::create(self.root.join(format!("lock-{}", &key[..2]))).failed_to("lock the cache")?;
        lock.lock().failed_to("lock the cache")?;
        if let Some(entry) = claim(&home) {
            return Ok(Ok(entry));
        }
        let part = self.root.join(format!("part-{}", &key[..2]));
        let _ = fs::remove_dir_all(&part);
        let filled = fill(&EntryWriter(part.join(FILES)));
        if !matches!(filled, Ok(Ok(()))) {
            let _ = fs::remove_dir_all(&part);
        }
        if let Err(declined) = filled? {
            return Ok(Err(declined));
        }
        let entry = publish(&part, &home).failed_to("write to the cache")?;
        drop(lock);
        // Counting after every build would make a large class take quadratic time.
        let size = recorded_size(&home).unwrap_or(0);
        if self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(size)).is_err() {
            self.evict();
        }
        Ok(Ok(entry))
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn evict(&self) {
        let describe =
            |home: PathBuf| Some((fs::metadata(home.join(SEAL)).ok()?.modified().ok()?, recorded_size(&home)?, home));
        let homes = fs::read_dir(&self.root).into_iter().flatten().flatten().filter(|it| it.file_name().len() == 32);
        let mut entries: Vec<_> = homes.filter_map(|home| describe(home.path())).collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        let target = if total > self.bound { self.bound / 10 * 9 } else { total };
        for (_, size, home) in entries {
            if total > target
                && let Ok(lock) = File::open(home.join(SEAL))
                && lock.try_lock().is_ok()
                && fs::remove_dir_all(&home).is_ok()
            {
                total -= size;
            }
        }
        self.room.store(self.bound.saturating_sub(total), Relaxed);
    }
}

fn recorded_size(home: &Path) -> Option<u64> {
    fs::read_to_string(home.join(SEAL)).ok()?.split(' ').next()?.parse().ok()
}

/// Changes when a cleaner, a full disk or a program has touched the files.
fn seal_of(files: &Path) -> io::Result<String> {
    let (mut size, mut listing) = (0, Digest::default());
    for entry in WalkDir::new(files).sort_by_file_name() {
        let entry = entry?;
        let metadata = entry.metadata()?;
        size += metadata.len().next_multiple_of(4096);
        listing.add(entry.file_name().as_encoded_bytes()).add(metadata.mode().to_le_bytes());
        if metadata.is_file() {
            listing.add(metadata.len().to_le_bytes()).add(metadata.mtime().to_le_bytes());
        }
    }
    Ok(format!("{size} {}", listing.hex()))
}

fn claim(home: &Path) -> Option<CacheEntry> {
    let lock = File::open(home.join(SEAL)).ok()?;
    lock.lock_shared().ok()?;
    let path = home.join(FILES);
    let whole = lock.metadata().ok()?.nlink() > 0 && io::read_to_string(&lock).ok()? == seal_of(&path).ok()?;
    let _ = lock.set_modified(SystemTime::now());
    whole.then_some(CacheEntry { path, _lock: lock })
}

fn publish(part: &Path, home: &Path) -> io::Result<CacheEntry> {
    let files = part.join(FILES);
    fs::create_dir_all(&files)?;
    // Whatever the umask: runs may belong to another user, whom the cache's own mode keeps out.
    for entry in WalkDir::new(&files) {
        fs::set_permissions(entry?.path(), Permissions::from_mode(0o755))?;
    }
    fs::write(part.join(SEAL), seal_of(&files)?)?;
    let lock = File::open(part.join(SEAL))?;
    lock.lock_shared()?;
    let _ = fs::remove_dir_all(home);
    fs::rename(part, home)?;
    Ok(CacheEntry { path: home.join(FILES), _lock: lock })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use super::*;

    fn get(cache: &Cache, key: &str, fills: &AtomicU32) -> CacheEntry {
        let fill = |writer: &EntryWriter| {
            fills.fetch_add(1, Relaxed);
            writer.put(Path::new("a/data"), &Blob::Memory(vec![7; 100_000])).map(Ok::<(), ()>)
        };
        cache.entry(Digest::default().add(key), fill).unwrap().unwrap()
    }

    #[test]
    fn concurrent_users_fill_once_and_damage_is_mended() {
        let (temp, fills) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
        let cache = Cache::at(temp.path(), GIB).unwrap();
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| get(&cache, "key", &fills)))));
        assert_eq!(fills.load(Relaxed), 1);

        fs::write(get(&cache, "key", &fills).path.join("a/data"), "cut").unwrap();
        assert_eq!(fs::read(get(&cache, "key", &fills).path.join("a/data")).unwrap().len(), 100_000);
    }

    #[test]
    fn the_oldest_entries_go_unless_they_are_in_use() {
        let (temp, fills) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
        let cache = Cache::at(temp.path(), 350_000).unwrap();
        let held = get(&cache, "held", &fills);
        let paths = ["1", "2", "3", "4"].map(|key| get(&cache, key, &fills).path);
        assert!(held.path.exists() && paths[3].exists());
        assert_eq!(paths.iter().filter(|path| path.exists()).count(), 2);
    }
}
