//! Bytes of any size: in memory while small, in a file once large.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

const IN_MEMORY: usize = 256 * 1024;
pub const CHUNK: usize = 128 * 1024;

#[derive(Clone, Debug)]
pub enum Blob {
    Memory(Vec<u8>),
    File { file: Arc<File>, start: u64, len: u64 },
}

impl Default for Blob {
    fn default() -> Self {
        Self::Memory(Vec::new())
    }
}

impl From<&[u8]> for Blob {
    fn from(bytes: &[u8]) -> Self {
        Self::Memory(bytes.to_vec())
    }
}

impl Blob {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let len = file.metadata()?.len();
        if len > IN_MEMORY as u64 {
            return Ok(Self::File { file: Arc::new(file), start: 0, len });
        }
        let mut bytes = vec![0; len as usize];
        file.read_exact(&mut bytes)?;
        Ok(Self::Memory(bytes))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { len, .. } => *len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn first(&self, count: u64) -> Self {
        match self {
            Self::Memory(bytes) => bytes[..count as usize].into(),
            Self::File { file, start, .. } => Self::File { file: Arc::clone(file), start: *start, len: count },
        }
    }

    /// A copy of its first bytes, which keeps no file of the original open.
    pub fn detached(&self, most: u64) -> io::Result<Self> {
        let mut copy = Spool::default();
        self.first(most.min(self.len())).write_to(&mut copy)?;
        copy.finish()
    }

    /// How many first bytes the two share by being the same place in the same file.
    pub fn known_common(&self, other: &Self) -> u64 {
        match (self, other) {
            (Self::File { file, start, len }, Self::File { file: theirs, start: their_start, .. })
                if Arc::ptr_eq(file, theirs) && start == their_start =>
            {
                other.len().min(*len)
            }
            _ => 0,
        }
    }

    /// Replaces `buffer` with up to `count` bytes from `offset`.
    pub fn read_into(&self, offset: u64, count: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let offset = offset.min(self.len());
        let count = (self.len() - offset).min(count as u64) as usize;
        buffer.resize(count, 0);
        match self {
            Self::Memory(bytes) => buffer.copy_from_slice(&bytes[offset as usize..][..count]),
            Self::File { file, start, .. } => file.read_exact_at(buffer, start + offset)?,
        }
        Ok(())
    }

    pub fn slice(&self, offset: u64, count: usize) -> io::Result<Vec<u8>> {
        let mut buffer = Vec::new();
        self.read_into(offset, count, &mut buffer)?;
        Ok(buffer)
    }

    /// Visits each chunk from `offset` on, with its position, until `visit` breaks.
    pub fn scan<T>(
        &self,
        mut offset: u64,
        mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<T>,
    ) -> io::Result<Option<T>> {
        if let Self::Memory(bytes) = self {
            let rest = bytes.get(offset as usize..).filter(|rest| !rest.is_empty());
            return Ok(rest.and_then(|rest| visit(offset, rest).break_value()));
        }
        let mut buffer = Vec::new();
        while offset < self.len() {
            self.read_into(offset, CHUNK, &mut buffer)?;
            if let ControlFlow::Break(value) = visit(offset, &buffer) {
                return Ok(Some(value));
            }
            offset += buffer.len() as u64;
        }
        Ok(None)
    }

    pub fn try_for_each(&self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let failure =
            self.scan(0, |_, chunk| visit(chunk).err().map_or(ControlFlow::Continue(()), ControlFlow::Break))?;
        failure.map_or(Ok(()), Err)
    }

    pub fn write_to(&self, sink: &mut impl Write) -> io::Result<()> {
        self.try_for_each(|chunk| sink.write_all(chunk))
    }

    pub fn same_as(&self, other: &Self) -> io::Result<bool> {
        if self.len() != other.len() {
            return Ok(false);
        }
        let (mut same, mut offset, mut theirs) = (true, 0, Vec::new());
        self.try_for_each(|ours| {
            other.read_into(offset, ours.len(), &mut theirs)?;
            offset += ours.len() as u64;
            same &= ours == theirs;
            Ok(())
        })?;
        Ok(same)
    }
}

/// Collects a [`Blob`]. Its file has no name, so even a killed judge leaves nothing behind.
#[derive(Default)]
pub struct Spool {
    pending: Vec<u8>,
    file: Option<File>,
    len: u64,
    /// All that was written is the start of this, and so was not stored.
    twin: Option<Blob>,
}

impl Spool {
    /// Stores nothing for as long as it is given the bytes of `expected`, as most outputs are.
    pub fn expecting(expected: &Blob) -> Self {
        Self { twin: matches!(expected, Blob::File { .. }).then(|| expected.clone()), ..Self::default() }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn finish(mut self) -> io::Result<Blob> {
        if let Some(twin) = self.twin {
            return Ok(twin.first(self.len));
        }
        self.flush()?;
        Ok(match self.file {
            Some(file) => Blob::File { file: Arc::new(file), start: 0, len: self.len },
            None => Blob::Memory(self.pending),
        })
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(twin) = &self.twin {
            twin.read_into(self.len, bytes.len(), &mut self.pending)?;
            if self.pending == bytes {
                self.len += bytes.len() as u64;
                return Ok(bytes.len());
            }
            let same = twin.first(self.len);
            *self = Self::default();
            same.write_to(self)?;
        }
        self.pending.extend_from_slice(bytes);
        self.len += bytes.len() as u64;
        if self.pending.len() > IN_MEMORY {
            if self.file.is_none() {
                self.file = Some(tempfile::tempfile()?);
            }
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            file.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }
}

/// Holds many blobs in one nameless file, so that they cost neither memory nor descriptors.
pub struct BlobFile {
    file: Arc<File>,
    len: u64,
}

impl BlobFile {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: Arc::new(tempfile::tempfile()?), len: 0 })
    }

    pub fn put(&mut self, blob: &Blob) -> io::Result<Blob> {
        blob.write_to(&mut &*self.file)?;
        let start = self.len;
        self.len += blob.len();
        Ok(Blob::File { file: Arc::clone(&self.file), start, len: blob.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expecting_spool_gives_back_what_it_was_given() {
        let bytes: Vec<u8> = (0..700_001u32).map(|n| (n % 251) as u8).collect();
        let expected = BlobFile::new().unwrap().put(&bytes[..].into()).unwrap();
        for given in [
            bytes.clone(),
            bytes[..5].into(),
            [&bytes[..], b"x"].concat(),
            [&bytes[..600_000], b"xx", &bytes[600_002..]].concat(),
        ] {
            let mut spool = Spool::expecting(&expected);
            given.chunks(9999).for_each(|chunk| spool.write_all(chunk).unwrap());
            assert!(spool.finish().unwrap().slice(0, usize::MAX).unwrap() == given);
        }
    }

    #[test]
    fn large_bytes_survive_a_spool_and_a_shelf() {
        let bytes: Vec<u8> = (0..700_001u32).map(|n| (n % 251) as u8).collect();
        let mut spool = Spool::default();
        bytes.chunks(9999).for_each(|chunk| spool.write_all(chunk).unwrap());
        let spooled = spool.finish().unwrap();
        assert!(matches!(spooled, Blob::File { .. }));

        let mut shelf = BlobFile::new().unwrap();
        let first = shelf.put(&b"first"[..].into()).unwrap();
        let second = shelf.put(&spooled).unwrap();
        assert_eq!(first.slice(0, 99).unwrap(), b"first");
        assert!(second.same_as(&bytes[..].into()).unwrap());
        assert!(!second.same_as(&Blob::Memory(vec![0; bytes.len()])).unwrap());
    }
}
