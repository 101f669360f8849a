//! Hashes for cache keys and for telling whether something has changed.

use std::io;

use serde::Serialize;
use sha2::{Digest as _, Sha256};

use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};

/// A SHA-256 hash of several parts. Each part's length is hashed too, so `ab`, `c` differs from `a`, `bc`.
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

    /// Adds one part.
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    /// Adds one part, with the same result as [`Self::add`] of its bytes.
    pub fn add_blob(&mut self, part: &Blob) -> io::Result<&mut Self> {
        self.0.update(part.len().to_le_bytes());
        self.update_with(part)?;
        Ok(self)
    }

    /// The plain SHA-256 of a file's bytes, as `sha256sum` computes it.
    pub fn of_file(contents: &Blob) -> io::Result<Self> {
        let mut digest = Self::default();
        digest.update_with(contents)?;
        Ok(digest)
    }

    fn update_with(&mut self, bytes: &Blob) -> io::Result<()> {
        bytes.try_for_each(|chunk| {
            self.0.update(chunk);
            Ok(())
        })
    }

    /// The hash of the parts so far, as 64 hexadecimal digits.
    pub fn hex(&self) -> String {
        self.0.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
