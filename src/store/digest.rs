//! A SHA-256 hash of several parts, whose boundaries count.

use std::io;

use serde::Serialize;
use sha2::{Digest as _, Sha256};

use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};

#[derive(Clone, Default)]
pub struct Digest(Sha256);

impl Digest {
    /// The hash of a typed key. Its encoding is the same on every machine and with every compiler.
    pub fn of(key: &impl Serialize) -> Result<Self> {
        let encoded = postcard::to_stdvec(key).map_err(io::Error::other).failed_to("make a key")?;
        let mut digest = Self::default();
        digest.add(encoded);
        Ok(digest)
    }

    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    pub fn add_blob(&mut self, part: &Blob) -> io::Result<&mut Self> {
        self.0.update(part.len().to_le_bytes());
        part.try_for_each(|chunk| {
            self.0.update(chunk);
            Ok(())
        })?;
        Ok(self)
    }

    /// The plain SHA-256 of a file's bytes.
    pub fn of_file(contents: &Blob) -> io::Result<Self> {
        let mut digest = Self::default();
        contents.try_for_each(|chunk| {
            digest.0.update(chunk);
            Ok(())
        })?;
        Ok(digest)
    }

    pub fn hex(&self) -> String {
        self.0.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
