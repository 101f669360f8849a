//! Files that pansa writes: the cache, whole-or-nothing writes, and what comes out of zips.

pub mod archive;
mod atomic;
mod cache;
mod digest;
mod entry;
mod json;
mod stamp;
pub mod tarball;
mod temporary;

use std::path::Path;
use std::{fs, io};

pub use atomic::{StagedFile, write_atomically};
pub use cache::Cache;
pub use digest::Digest;
pub use entry::{CacheEntry, EntryWriter};
pub use json::{read_json, write_json};
pub use stamp::FileStamp;
pub use temporary::TemporaryFolder;

/// Makes the folders above `path`, so that a file can be written there.
pub fn create_folders_above(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) => fs::create_dir_all(folder),
        None => Ok(()),
    }
}
