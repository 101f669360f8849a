//! One student's files, held in memory.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// The contents of the files of one attempt, by their paths relative to the student's folder.
pub type UploadedFiles = BTreeMap<PathBuf, Vec<u8>>;

/// What one student sent.
#[derive(Default)]
pub struct Upload {
    /// The date and the files of each attempt, with the latest attempt first.
    pub attempts: Vec<(String, UploadedFiles)>,
    /// The first few of the files that were not read, because they are not source code.
    pub ignored: Vec<String>,
    /// What the teacher should look into, such as a file that was refused.
    pub flags: Vec<String>,
    /// Why some file could not be read, through no fault of the student's.
    pub failure: Option<String>,
}
