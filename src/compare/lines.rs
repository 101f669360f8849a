//! Reads a few lines, each cut short, from anywhere in a text of any size.

use std::io;
use std::ops::ControlFlow;

use super::cursor::Cursor;
use crate::blob::Blob;

const LONGEST: usize = 1024;
/// How much of a long line is kept before the place of interest.
const LEAD: u64 = 200;

#[derive(Clone)]
pub struct Line {
    pub number: u64,
    /// The offset of `text`.
    pub start: u64,
    /// With its newline, if it has one.
    pub text: Vec<u8>,
    pub cut_left: bool,
    pub cut_right: bool,
}

pub fn number_at(blob: &Blob, position: u64) -> io::Result<u64> {
    let mut number = 1;
    blob.scan(0, |offset, chunk| {
        let before = &chunk[..chunk.len().min((position - offset) as usize)];
        number += memchr::memchr_iter(b'\n', before).count() as u64;
        if before.len() < chunk.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(number)
}

pub fn start_of_line(blob: &Blob, position: u64) -> io::Result<u64> {
    let mut cursor = Cursor::at(blob, position);
    cursor.back_while(0, |byte| byte != b'\n')?;
    Ok(cursor.position)
}

fn read(blob: &Blob, number: u64, start: u64) -> io::Result<Line> {
    let mut text = blob.slice(start, LONGEST)?;
    let end = memchr::memchr(b'\n', &text).map(|newline| newline + 1);
    let cut_right = end.is_none() && start + (text.len() as u64) < blob.len();
    text.truncate(end.unwrap_or(LONGEST));
    Ok(Line { number, start, text, cut_left: false, cut_right })
}

/// The line that holds `position` and those after it, up to the first that is too long to keep.
pub fn from(blob: &Blob, position: u64, count: usize) -> io::Result<Vec<Line>> {
    let line_start = start_of_line(blob, position)?;
    let mut cursor = Cursor::at(blob, line_start.max(position.saturating_sub(LEAD)));
    let cut_left = cursor.position > line_start;
    if cut_left {
        cursor.position = cursor.take_while(|byte| byte & 0xC0 == 0x80)?.end.min(position);
    }
    let mut lines = vec![Line { cut_left, ..read(blob, number_at(blob, line_start)?, cursor.position)? }];
    while let Some(last) = lines.last().filter(|last| last.text.ends_with(b"\n") && lines.len() < count) {
        lines.push(read(blob, last.number + 1, last.start + last.text.len() as u64)?);
    }
    lines.retain(|line| !line.text.is_empty());
    Ok(lines)
}

/// Up to `count` lines before the one that holds `position`, whose number may be `known`.
pub fn before(blob: &Blob, position: u64, known: Option<u64>, count: usize) -> io::Result<Vec<Line>> {
    let mut start = start_of_line(blob, position)?;
    let mut number = known.map_or_else(|| number_at(blob, start), Ok)?;
    let mut lines = Vec::new();
    while start > 0 && lines.len() < count {
        (start, number) = (start_of_line(blob, start - 1)?, number - 1);
        lines.insert(0, read(blob, number, start)?);
    }
    Ok(lines)
}
