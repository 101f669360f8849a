//! Reads a few lines, each clipped to a readable length, from anywhere in a text of any size.

use std::io;
use std::ops::{ControlFlow, Range};

use super::cursor::BlobCursor;
use super::text::is_continuation_byte;
use crate::blob::Blob;

/// The most bytes of a line that are kept.
const MAX_LINE_LENGTH: usize = 1024;
/// How many bytes of a long line are kept before the place of interest.
const LEADING_CONTEXT: u64 = 200;

/// A line of a text, or a part of it if the line is long.
#[derive(Clone)]
pub struct ClippedLine {
    /// The line's number, which counts from 1.
    pub number: u64,
    /// The offset of `text` in the whole text.
    pub start: u64,
    /// The bytes that are kept. They include the newline, if they reach one.
    pub text: Vec<u8>,
    /// Whether the line begins before `text`.
    pub is_cut_left: bool,
    /// Whether the line goes on after `text`.
    pub is_cut_right: bool,
}

impl ClippedLine {
    /// Reads from `start` to the end of its line, which has this `number`.
    fn read(blob: &Blob, number: u64, start: u64) -> io::Result<Self> {
        let mut text = blob.slice(start, MAX_LINE_LENGTH)?;
        let mut is_cut_right = false;
        match memchr::memchr(b'\n', &text) {
            Some(newline) => text.truncate(newline + 1),
            None => is_cut_right = start + (text.len() as u64) < blob.len(),
        }
        Ok(Self { number, start, text, is_cut_left: false, is_cut_right })
    }

    /// Turns offsets in this line's `text` into offsets in the whole text.
    pub fn to_absolute(&self, range: Range<u64>) -> Range<u64> {
        self.start + range.start..self.start + range.end
    }

    /// Turns offsets in the whole text into indexes of this line's `text`, leaving out what is outside it.
    pub fn to_relative(&self, range: &Range<u64>) -> Range<usize> {
        let index = |offset: u64| (offset.saturating_sub(self.start) as usize).min(self.text.len());
        index(range.start)..index(range.end)
    }
}

/// The number of the line that holds `position`, counting from 1. It reads all text before that.
pub fn number_at(blob: &Blob, position: u64) -> io::Result<u64> {
    let mut number = 1;
    blob.scan(0, |offset, chunk| {
        let before = &chunk[..chunk.len().min((position - offset) as usize)];
        number += memchr::memchr_iter(b'\n', before).count() as u64;
        if before.len() < chunk.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(number)
}

/// The offset where the line that holds `position` begins.
pub fn start_of_line(blob: &Blob, position: u64) -> io::Result<u64> {
    let mut cursor = BlobCursor::at(blob, position);
    cursor.retreat_while(0, |byte| byte != b'\n')?;
    Ok(cursor.position)
}

/// Reads up to `count` lines, beginning with the one that holds `position`. A line whose end is cut
/// off is the last one.
pub fn read_from(blob: &Blob, position: u64, count: usize) -> io::Result<Vec<ClippedLine>> {
    let mut lines = vec![read_around(blob, position)?];
    while lines.len() < count
        && let Some(last) = lines.last()
        && last.text.ends_with(b"\n")
    {
        let next_start = last.start + last.text.len() as u64;
        lines.push(ClippedLine::read(blob, last.number + 1, next_start)?);
    }
    // Reading at the very end of the text gives a line without bytes, which is no line.
    lines.retain(|line| !line.text.is_empty());
    Ok(lines)
}

/// Reads the line that holds `position`, clipped so that this position is kept.
fn read_around(blob: &Blob, position: u64) -> io::Result<ClippedLine> {
    let line_start = start_of_line(blob, position)?;
    let mut start = line_start.max(position.saturating_sub(LEADING_CONTEXT));
    let is_cut_left = start > line_start;
    if is_cut_left {
        // The cut must not fall inside a character.
        let rest_of_character = BlobCursor::at(blob, start).advance_while(is_continuation_byte)?;
        start = rest_of_character.end.min(position);
    }
    let line = ClippedLine::read(blob, number_at(blob, line_start)?, start)?;
    Ok(ClippedLine { is_cut_left, ..line })
}

/// Reads up to `count` lines before the one that holds `position`. If the caller gives the number of
/// that line, the lines before it need not be counted.
pub fn read_before(
    blob: &Blob,
    position: u64,
    known_number: Option<u64>,
    count: usize,
) -> io::Result<Vec<ClippedLine>> {
    let mut start = start_of_line(blob, position)?;
    let mut number = match known_number {
        Some(number) => number,
        None => number_at(blob, start)?,
    };
    let mut lines = Vec::new();
    while start > 0 && lines.len() < count {
        start = start_of_line(blob, start - 1)?;
        number -= 1;
        lines.push(ClippedLine::read(blob, number, start)?);
    }
    lines.reverse();
    Ok(lines)
}
