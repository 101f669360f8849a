//! Reads the text of one source file, whatever encoding it was saved in.

use std::path::Path;

use regex_lite::Regex;

use crate::diagnostic::{IoResultExt, Result};
use crate::text::{clean_source, read_limited};
use crate::units::MIB;

/// The size that one source file may have.
pub const MAX_SOURCE_BYTES: u64 = 4 * MIB;

/// Matches a comment such as Python's `# coding: cp949` on one of the first two lines. The group is all that
/// comes before the encoding's name.
const ENCODING_DECLARATION: &str = r"\A((?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*)[-\w.]+";

/// The file's text in UTF-8. If the text had to be converted and declares its encoding, it now declares UTF-8.
pub fn read_source(path: &Path) -> Result<Vec<u8>> {
    let raw = read_limited(path, MAX_SOURCE_BYTES)?;
    let was_utf8 = str::from_utf8(&raw).is_ok();
    let bytes = clean_source(raw).cannot("read", path)?;
    if !was_utf8 && let Ok(converted) = str::from_utf8(&bytes) {
        return Ok(declare_utf8(converted).into_bytes());
    }
    Ok(bytes)
}

fn declare_utf8(text: &str) -> String {
    let Ok(declaration) = Regex::new(ENCODING_DECLARATION) else { return text.to_owned() };
    declaration.replace(text, "${1}utf-8").into_owned()
}
