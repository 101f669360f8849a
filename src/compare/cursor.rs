//! A position in a blob that moves both ways, holding one chunk at a time.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use crate::blob::{Blob, CHUNK};

pub struct Cursor<'a> {
    pub blob: &'a Blob,
    pub position: u64,
    chunk: Cow<'a, [u8]>,
    chunk_start: u64,
}

impl<'a> Cursor<'a> {
    pub fn at(blob: &'a Blob, position: u64) -> Self {
        let chunk = if let Blob::Memory(bytes) = blob { bytes.as_slice() } else { &[] };
        Self { blob, position, chunk: chunk.into(), chunk_start: 0 }
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.blob.len()
    }

    /// Makes sure that the chunk holds `position`, reading from `start` if it does not.
    #[inline]
    fn hold(&mut self, position: u64, start: u64) -> io::Result<usize> {
        if position.wrapping_sub(self.chunk_start) >= self.chunk.len() as u64 {
            self.blob.read_into(start, CHUNK, self.chunk.to_mut())?;
            self.chunk_start = start;
        }
        Ok((position - self.chunk_start) as usize)
    }

    /// Some of the bytes that come next; none only at the end.
    #[inline]
    pub fn ahead(&mut self) -> io::Result<&[u8]> {
        if self.is_at_end() {
            return Ok(&[]);
        }
        let index = self.hold(self.position, self.position)?;
        Ok(&self.chunk[index..])
    }

    pub fn take_while(&mut self, mut wanted: impl FnMut(u8) -> bool) -> io::Result<Range<u64>> {
        let start = self.position;
        loop {
            let ahead = self.ahead()?;
            let (taken, offered) = (ahead.iter().take_while(|&&byte| wanted(byte)).count(), ahead.len());
            self.position += taken as u64;
            if taken < offered || offered == 0 {
                return Ok(start..self.position);
            }
        }
    }

    /// Steps back over `wanted` bytes, but not below `floor`.
    pub fn back_while(&mut self, floor: u64, wanted: impl Fn(u8) -> bool) -> io::Result<()> {
        while self.position > floor {
            let last = self.hold(self.position - 1, self.position.saturating_sub(CHUNK as u64 / 2))?;
            let behind = &self.chunk[floor.saturating_sub(self.chunk_start) as usize..=last];
            let taken = behind.iter().rev().take_while(|&&byte| wanted(byte)).count();
            self.position -= taken as u64;
            if taken < behind.len() {
                break;
            }
        }
        Ok(())
    }

    /// Moves both cursors over the bytes that they share, up to `limit`, and says how many.
    pub fn skip_common(&mut self, other: &mut Cursor<'_>, limit: u64) -> io::Result<u64> {
        let mut skipped = 0;
        loop {
            let (ours, theirs) = (self.ahead()?, other.ahead()?);
            let offered = (ours.len().min(theirs.len()) as u64).min(limit - skipped) as usize;
            let common = common_prefix(&ours[..offered], &theirs[..offered]);
            self.position += common as u64;
            other.position += common as u64;
            skipped += common as u64;
            if common < offered || offered == 0 {
                return Ok(skipped);
            }
        }
    }
}

fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks = left.as_chunks::<BLOCK>().0.iter().zip(right.as_chunks::<BLOCK>().0);
    let whole = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    whole + left[whole..].iter().zip(&right[whole..]).take_while(|(a, b)| a == b).count()
}
