//! Reads a blob forwards and backwards, holding one chunk of it at a time.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use crate::blob::{Blob, CHUNK};

/// A position in a blob, with the bytes around it.
pub struct BlobCursor<'a> {
    pub blob: &'a Blob,
    /// The offset of the next byte. It may be set freely, since bytes are read only when they are needed.
    pub position: u64,
    /// The bytes that were read last. For a blob in memory, this borrows all of it.
    chunk: Cow<'a, [u8]>,
    /// The offset of `chunk` in the blob.
    chunk_start: u64,
}

impl<'a> BlobCursor<'a> {
    pub fn at(blob: &'a Blob, position: u64) -> Self {
        let chunk = if let Blob::Memory(bytes) = blob { bytes.as_slice() } else { &[] };
        Self { blob, position, chunk: chunk.into(), chunk_start: 0 }
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.blob.len()
    }

    /// Returns the index in the chunk of the byte at `offset`. If the chunk does not hold that byte,
    /// it first reads a new chunk that begins at `new_chunk_start`.
    #[inline]
    fn load(&mut self, offset: u64, new_chunk_start: u64) -> io::Result<usize> {
        // An offset before the chunk wraps to a huge number, so one comparison checks both ends.
        if offset.wrapping_sub(self.chunk_start) >= self.chunk.len() as u64 {
            self.blob.read_into(new_chunk_start, CHUNK, self.chunk.to_mut())?;
            self.chunk_start = new_chunk_start;
        }
        Ok((offset - self.chunk_start) as usize)
    }

    /// Returns some of the bytes that come next, without moving. They are empty only at the end.
    #[inline]
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        if self.is_at_end() {
            return Ok(&[]);
        }
        let index = self.load(self.position, self.position)?;
        Ok(&self.chunk[index..])
    }

    /// Moves to the start of `range`, and copies its bytes.
    #[inline]
    pub fn copy_range(&mut self, range: &Range<u64>) -> io::Result<Vec<u8>> {
        let length = (range.end - range.start) as usize;
        self.position = range.start;
        match self.peek()?.get(..length) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => self.blob.slice(range.start, length),
        }
    }

    /// Moves forwards over the bytes that are `wanted`, and returns their range.
    pub fn advance_while(&mut self, mut wanted: impl FnMut(u8) -> bool) -> io::Result<Range<u64>> {
        let start = self.position;
        loop {
            let ahead = self.peek()?;
            let available = ahead.len();
            let passed = ahead.iter().take_while(|&&byte| wanted(byte)).count();
            self.position += passed as u64;
            if passed < available || available == 0 {
                return Ok(start..self.position);
            }
        }
    }

    /// Moves backwards over the bytes that are `wanted`, but not below the offset `floor`.
    pub fn retreat_while(&mut self, floor: u64, wanted: impl Fn(u8) -> bool) -> io::Result<()> {
        while self.position > floor {
            // A chunk with the position in its middle also serves the forward reading that follows.
            let new_chunk_start = self.position.saturating_sub(CHUNK as u64 / 2);
            let last = self.load(self.position - 1, new_chunk_start)?;
            let first = floor.saturating_sub(self.chunk_start) as usize;
            let behind = &self.chunk[first..=last];
            let passed = behind.iter().rev().take_while(|&&byte| wanted(byte)).count();
            self.position -= passed as u64;
            if passed < behind.len() {
                break;
            }
        }
        Ok(())
    }

    /// Moves both cursors forwards while their bytes are equal, by at most `limit`, and returns how far.
    pub fn skip_common(&mut self, other: &mut BlobCursor<'_>, limit: u64) -> io::Result<u64> {
        let mut skipped = 0;
        loop {
            let left = self.peek()?;
            let right = other.peek()?;
            let available = (left.len().min(right.len()) as u64).min(limit - skipped) as usize;
            let common = common_prefix_length(&left[..available], &right[..available]);
            self.position += common as u64;
            other.position += common as u64;
            skipped += common as u64;
            if common < available || available == 0 {
                return Ok(skipped);
            }
        }
    }
}

/// Counts the equal bytes that both slices begin with. It compares whole blocks first, which is much faster.
fn common_prefix_length(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let (left_blocks, _) = left.as_chunks::<BLOCK>();
    let (right_blocks, _) = right.as_chunks::<BLOCK>();
    let in_blocks = left_blocks.iter().zip(right_blocks).take_while(|(a, b)| a == b).count() * BLOCK;
    let after_blocks = left[in_blocks..].iter().zip(&right[in_blocks..]).take_while(|(a, b)| a == b).count();
    in_blocks + after_blocks
}
