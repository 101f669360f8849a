//! Bytes of any size: in memory while small, in a file once large.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

/// A blob that is larger than this is kept in a file.
const MAX_IN_MEMORY: usize = 256 * 1024;
/// How many bytes of a file are read at a time.
pub const CHUNK: usize = 128 * 1024;

/// Bytes that do not change, such as a test's input or a program's output.
#[derive(Clone, Debug)]
pub enum Blob {
    Memory(Vec<u8>),
    /// The `len` bytes of an open file that begin at the offset `start`.
    File {
        file: Arc<File>,
        start: u64,
        len: u64,
    },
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
    /// Reads a small file at once. A large one is kept open, and read when it is needed.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let len = file.metadata()?.len();
        if len > MAX_IN_MEMORY as u64 {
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

    /// The first `count` bytes, of which there must be as many. A file is shared, not copied.
    fn prefix(&self, count: u64) -> Self {
        match self {
            Self::Memory(bytes) => bytes[..count as usize].into(),
            Self::File { file, start, .. } => Self::File { file: Arc::clone(file), start: *start, len: count },
        }
    }

    /// Copies up to `limit` first bytes. The copy keeps no file of the original open.
    pub fn copy_prefix(&self, limit: u64) -> io::Result<Self> {
        let mut copy = Spool::default();
        self.prefix(limit.min(self.len())).write_to(&mut copy)?;
        copy.finish()
    }

    /// How many first bytes the two are known to share without reading any, because they begin at
    /// the same place in the same file.
    pub fn shared_prefix_len(&self, other: &Self) -> u64 {
        if let Self::File { file, start, .. } = self
            && let Self::File { file: other_file, start: other_start, .. } = other
            && Arc::ptr_eq(file, other_file)
            && start == other_start
        {
            return self.len().min(other.len());
        }
        0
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

    /// Copies up to `count` bytes from `offset`.
    pub fn slice(&self, offset: u64, count: usize) -> io::Result<Vec<u8>> {
        let mut buffer = Vec::new();
        self.read_into(offset, count, &mut buffer)?;
        Ok(buffer)
    }

    /// Visits each chunk from `offset` on, with its position, until `visit` breaks.
    /// Returns the value that it broke with. No chunk is empty.
    pub fn scan<T>(
        &self,
        mut offset: u64,
        mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<T>,
    ) -> io::Result<Option<T>> {
        if let Self::Memory(bytes) = self {
            if offset >= self.len() {
                return Ok(None);
            }
            return Ok(visit(offset, &bytes[offset as usize..]).break_value());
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

    /// Visits each chunk in order, until `visit` fails.
    pub fn try_for_each(&self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let failure = self.scan(0, |_, chunk| match visit(chunk) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(error),
        })?;
        match failure {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    pub fn write_to(&self, sink: &mut impl Write) -> io::Result<()> {
        self.try_for_each(|chunk| sink.write_all(chunk))
    }

    /// Whether the two hold the same bytes.
    pub fn same_as(&self, other: &Self) -> io::Result<bool> {
        if self.len() != other.len() {
            return Ok(false);
        }
        let mut same = true;
        let mut offset = 0;
        let mut theirs = Vec::new();
        self.try_for_each(|ours| {
            other.read_into(offset, ours.len(), &mut theirs)?;
            offset += ours.len() as u64;
            same &= ours == theirs;
            Ok(())
        })?;
        Ok(same)
    }
}

/// A writer that collects its bytes into a [`Blob`]. Once they are many, it moves them to a temporary
/// file. That file has no name, so even a killed judge leaves nothing behind.
#[derive(Default)]
pub struct Spool {
    /// The bytes that are not in the file yet. While `expected` is set, it is only a buffer for comparing.
    pending: Vec<u8>,
    file: Option<File>,
    len: u64,
    /// While this is set, all that was written is the start of this blob, and so was not stored.
    expected: Option<Blob>,
}

impl Spool {
    /// A spool that stores nothing for as long as it is given the bytes of `expected`. Most outputs
    /// are the expected answer, so this saves writing large ones to disk.
    pub fn expecting(expected: &Blob) -> Self {
        match expected {
            Blob::Memory(_) => Self::default(),
            Blob::File { .. } => Self { expected: Some(expected.clone()), ..Self::default() },
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn finish(mut self) -> io::Result<Blob> {
        if let Some(expected) = self.expected {
            return Ok(expected.prefix(self.len));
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
        if let Some(expected) = &self.expected {
            expected.read_into(self.len, bytes.len(), &mut self.pending)?;
            if self.pending == bytes {
                self.len += bytes.len() as u64;
                return Ok(bytes.len());
            }
            // The bytes differ from here on, so start again as a plain spool and store those that matched.
            let matched = expected.prefix(self.len);
            *self = Self::default();
            matched.write_to(self)?;
        }
        self.pending.extend_from_slice(bytes);
        self.len += bytes.len() as u64;
        if self.pending.len() > MAX_IN_MEMORY {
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

    /// Appends a copy of `blob` to the file, and returns that copy.
    pub fn put(&mut self, blob: &Blob) -> io::Result<Blob> {
        blob.write_to(&mut self.file.as_ref())?;
        let start = self.len;
        self.len += blob.len();
        Ok(Blob::File { file: Arc::clone(&self.file), start, len: blob.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// More bytes than a blob keeps in memory.
    fn large_bytes() -> Vec<u8> {
        (0..700_001u32).map(|n| (n % 251) as u8).collect()
    }

    fn write_in_pieces(mut spool: Spool, bytes: &[u8]) -> Blob {
        for piece in bytes.chunks(9999) {
            spool.write_all(piece).unwrap();
        }
        spool.finish().unwrap()
    }

    #[test]
    fn an_expecting_spool_gives_back_what_it_was_given() {
        let bytes = large_bytes();
        let expected = BlobFile::new().unwrap().put(&bytes[..].into()).unwrap();
        let shorter = bytes[..5].to_vec();
        let longer = [&bytes[..], b"x"].concat();
        let changed = [&bytes[..600_000], b"xx", &bytes[600_002..]].concat();
        for given in [bytes, shorter, longer, changed] {
            let spooled = write_in_pieces(Spool::expecting(&expected), &given);
            assert!(spooled.slice(0, usize::MAX).unwrap() == given);
        }
    }

    #[test]
    fn large_bytes_survive_a_spool_and_a_blob_file() {
        let bytes = large_bytes();
        let spooled = write_in_pieces(Spool::default(), &bytes);
        assert!(matches!(spooled, Blob::File { .. }));

        let mut file = BlobFile::new().unwrap();
        let first = file.put(&b"first"[..].into()).unwrap();
        let second = file.put(&spooled).unwrap();
        assert_eq!(first.slice(0, 99).unwrap(), b"first");
        assert!(second.same_as(&bytes[..].into()).unwrap());
        assert!(!second.same_as(&Blob::Memory(vec![0; bytes.len()])).unwrap());
    }
}
