//! Files that hold one JSON value.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::StagedFile;
use crate::diagnostic::Result;

pub fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    let file = BufReader::new(File::open(path)?);
    Ok(serde_json::from_reader(file)?)
}

/// Replaces the file whole or not at all.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let staged = StagedFile::filled(path, |file| {
        let mut buffered = BufWriter::new(file);
        serde_json::to_writer(&mut buffered, value)?;
        buffered.flush()
    })?;
    staged.commit()
}
