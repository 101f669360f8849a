//! Tells cheaply that a file has changed, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use serde::Serialize;

/// A file's size and the time of its last write. Copies that keep their times have the same stamp,
/// so it suits installed programs, which are often the same on several machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct FileStamp {
    size: u64,
    modified_seconds: i64,
    modified_nanoseconds: i64,
}

impl FileStamp {
    pub fn of(file: &Metadata) -> Self {
        Self { size: file.len(), modified_seconds: file.mtime(), modified_nanoseconds: file.mtime_nsec() }
    }
}
