//! Turns files as editors save them into UTF-8 with LF line ends.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::{DecoderResult, EUC_KR, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::blob::{Blob, Spool};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::units::Size;

/// The number of first bytes that are looked at to recognise UTF-16.
const HEAD_SIZE: usize = 256;

/// What to do when the last line has no newline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    AddNewline,
    Keep,
}

/// Returns a test file as UTF-8 with LF line ends and no byte-order mark, or `None` if it is clean
/// already or is not text. Bytes in an encoding that is not recognised stay as they are.
pub fn clean(raw: &Blob, ending: Ending) -> io::Result<Option<Blob>> {
    let summary = ByteSummary::of(raw)?;
    let encoding = match detect(raw, &summary)? {
        DetectedContent::Binary => return Ok(None),
        DetectedContent::Encoded(encoding) => Some(encoding),
        DetectedContent::PlainBytes => None,
    };
    let lacks_newline = ending == Ending::AddNewline && summary.last_byte.is_some_and(|byte| byte != b'\n');
    if encoding.is_none() && !summary.has_cr && !lacks_newline {
        return Ok(None);
    }
    let mut writer = LineEndWriter { cr_ends_lines: !summary.has_lf, ..LineEndWriter::default() };
    if let Some(encoding) = encoding {
        // `detect` has found the bytes valid already.
        decode(raw, encoding, |text| writer.push(text.as_bytes()))?;
    } else {
        raw.try_for_each(|chunk| writer.push(chunk))?;
    }
    writer.finish(ending).map(Some)
}

/// As [`clean`], but a file that needs no cleaning comes back as it is.
pub fn into_clean(raw: Blob, ending: Ending) -> io::Result<Blob> {
    Ok(clean(&raw, ending)?.unwrap_or(raw))
}

/// Cleans a source file. Compilers reject bytes that are not UTF-8 even in comments, so an encoding
/// that is not recognised is read as Windows-1252, which accepts all bytes. A binary file stays as it is.
pub fn clean_source(raw: Vec<u8>) -> io::Result<Vec<u8>> {
    let cleaned = into_clean(Blob::Memory(raw), Ending::Keep)?;
    let bytes = cleaned.slice(0, usize::MAX)?;
    let is_binary = bytes.contains(&0);
    if is_binary || str::from_utf8(&bytes).is_ok() {
        return Ok(bytes);
    }
    let (text, ..) = WINDOWS_1252.decode(&bytes);
    Ok(text.into_owned().into_bytes())
}

/// Reads a whole regular file. One that is larger than `limit` is refused without being read.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).cannot("read", path)?;
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a regular file", path.display())));
    }
    if metadata.len() > limit {
        let size = Size(metadata.len());
        let limit = Size(limit);
        return Err(Error::input(format!("{} is {size}, over the limit of {limit}", path.display())));
    }
    fs::read(path).cannot("read", path)
}

/// Reads a text file of at most `limit` bytes, and cleans it as [`clean_source`] does.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let bytes = clean_source(read_limited(path, limit)?).cannot("read", path)?;
    String::from_utf8(bytes)
        .map_err(|_| Error::input(format!("{} is not a text file; save it as UTF-8", path.display())))
}

/// Which kinds of bytes a file holds.
struct ByteSummary {
    is_ascii: bool,
    has_nul: bool,
    has_cr: bool,
    has_lf: bool,
    last_byte: Option<u8>,
}

impl ByteSummary {
    fn of(raw: &Blob) -> io::Result<Self> {
        let mut summary = Self { is_ascii: true, has_nul: false, has_cr: false, has_lf: false, last_byte: None };
        raw.try_for_each(|chunk| {
            let holds = |byte| memchr::memchr(byte, chunk).is_some();
            summary.is_ascii &= chunk.is_ascii();
            summary.has_nul |= holds(0);
            summary.has_cr |= holds(b'\r');
            summary.has_lf |= holds(b'\n');
            summary.last_byte = chunk.last().copied();
            Ok(())
        })?;
        Ok(summary)
    }
}

/// What a file's bytes seem to be.
enum DetectedContent {
    /// They are not text.
    Binary,
    /// They are valid text in this encoding, and must be decoded.
    Encoded(&'static Encoding),
    /// They are text that is not decoded: UTF-8 with no byte-order mark, or an unknown encoding.
    PlainBytes,
}

fn detect(raw: &Blob, summary: &ByteSummary) -> io::Result<DetectedContent> {
    let head = raw.slice(0, HEAD_SIZE)?;
    let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
    // UTF-16 is full of NUL bytes, so it must be ruled out before those can mean a binary file.
    if let Some(encoding) = marked.or_else(|| unmarked_utf16(&head))
        && is_valid_in(raw, encoding)?
    {
        return Ok(DetectedContent::Encoded(encoding));
    }
    if summary.has_nul {
        return Ok(DetectedContent::Binary);
    }
    if !summary.is_ascii && !is_valid_in(raw, UTF_8)? && is_korean(raw)? {
        return Ok(DetectedContent::Encoded(EUC_KR));
    }
    Ok(DetectedContent::PlainBytes)
}

/// Recognises UTF-16 that has no byte-order mark.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    if is_mostly_ascii_in_utf16(head, u16::from_le_bytes) {
        Some(UTF_16LE)
    } else if is_mostly_ascii_in_utf16(head, u16::from_be_bytes) {
        Some(UTF_16BE)
    } else {
        None
    }
}

/// Whether at least three in four pairs of bytes are printable ASCII or white space when `to_unit`
/// reads them, and no pair is one of the control characters below the tab.
fn is_mostly_ascii_in_utf16(head: &[u8], to_unit: fn([u8; 2]) -> u16) -> bool {
    let (pairs, _odd_byte) = head.as_chunks();
    let mut ascii = 0;
    for &pair in pairs {
        match u8::try_from(to_unit(pair)) {
            Ok(..b'\t') => return false,
            Ok(b'\t' | b'\n' | b'\r' | b' '..=b'~') => ascii += 1,
            _ => {}
        }
    }
    ascii >= 2 && ascii * 4 >= pairs.len() * 3
}

/// Whether `raw` is CP949, and at least half of its letters outside ASCII are common Hangul.
fn is_korean(raw: &Blob) -> io::Result<bool> {
    let mut hangul = 0usize;
    let mut other = 0usize;
    let is_valid = decode(raw, EUC_KR, |text| {
        for letter in text.chars().filter(|letter| !letter.is_ascii()) {
            let is_symbol = matches!(letter, '\u{2010}'..='\u{303F}');
            if is_common_hangul(letter) {
                hangul += 1;
            } else if !is_symbol {
                other += 1;
            }
        }
        Ok(())
    })?;
    Ok(is_valid && hangul >= other)
}

/// Latin-1 text can be valid CP949 by chance, but then it yields rare syllables, whose second byte
/// is an ASCII letter. Both bytes of a common one are 0xA1 or more.
fn is_common_hangul(letter: char) -> bool {
    if !matches!(letter, '가'..='힣' | 'ㄱ'..='ㅣ') {
        return false;
    }
    let mut utf8 = [0; 4];
    let (bytes, ..) = EUC_KR.encode(letter.encode_utf8(&mut utf8));
    bytes.iter().all(|&byte| byte >= 0xA1)
}

fn is_valid_in(raw: &Blob, encoding: &'static Encoding) -> io::Result<bool> {
    decode(raw, encoding, |_| Ok(()))
}

/// Feeds `raw` to `sink` as text, one chunk at a time. Returns false if it is malformed in that encoding.
fn decode(raw: &Blob, encoding: &'static Encoding, mut sink: impl FnMut(&str) -> io::Result<()>) -> io::Result<bool> {
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let mut text = String::new();
    let mut bytes_left = raw.len();
    let mut is_valid = true;
    raw.try_for_each(|chunk| {
        if !is_valid {
            return Ok(());
        }
        bytes_left -= chunk.len() as u64;
        let is_last = bytes_left == 0;
        text.clear();
        // The decoder never grows the string, and one byte may become three in UTF-8.
        text.reserve(chunk.len() * 3 + 16);
        let (result, _) = decoder.decode_to_string_without_replacement(chunk, &mut text, is_last);
        is_valid = result == DecoderResult::InputEmpty;
        sink(&text)
    })?;
    Ok(is_valid)
}

/// Writes text with every line ending in a bare LF.
#[derive(Default)]
struct LineEndWriter {
    spool: Spool,
    /// Whether a CR alone ends a line, as it does in a file with no LF at all. Otherwise such a CR is data.
    cr_ends_lines: bool,
    /// CRs that were read and not written yet. They are dropped if an LF comes next.
    pending_crs: usize,
    /// Whether the last line that was written has no line end yet.
    is_mid_line: bool,
}

impl LineEndWriter {
    fn push(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some(cr) = memchr::memchr(b'\r', bytes) {
            self.write_text(&bytes[..cr])?;
            self.pending_crs += 1;
            bytes = &bytes[cr + 1..];
        }
        self.write_text(bytes)
    }

    /// Writes bytes among which there is no CR.
    fn write_text(&mut self, text: &[u8]) -> io::Result<()> {
        match text.first() {
            None => return Ok(()),
            Some(b'\n') => self.pending_crs = 0,
            Some(_) => self.write_pending_crs()?,
        }
        self.spool.write_all(text)?;
        self.is_mid_line = !text.ends_with(b"\n");
        Ok(())
    }

    fn write_pending_crs(&mut self) -> io::Result<()> {
        for _ in 0..std::mem::take(&mut self.pending_crs) {
            self.spool.write_all(if self.cr_ends_lines { b"\n" } else { b"\r" })?;
            self.is_mid_line = !self.cr_ends_lines;
        }
        Ok(())
    }

    fn finish(mut self, ending: Ending) -> io::Result<Blob> {
        // A CR at the very end of any file is a line end.
        self.cr_ends_lines = true;
        self.write_pending_crs()?;
        if self.is_mid_line && ending == Ending::AddNewline {
            self.spool.write_all(b"\n")?;
        }
        self.spool.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(raw: &[u8]) -> Option<Vec<u8>> {
        clean(&raw.into(), Ending::AddNewline).unwrap().map(|blob| blob.slice(0, usize::MAX).unwrap())
    }

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let forms = [
            "12 34\r\n가나\r\n".into(),
            "12 34\r가나\r".into(),
            "12 34\r\r\n가나\r\r\n".into(),
            "12 34\n가나".into(),
            "\u{FEFF}12 34\n가나\n".into(),
            utf16("\u{FEFF}12 34\r\n가나\r\n", u16::to_le_bytes),
            utf16("\u{FEFF}12 34\n가나", u16::to_be_bytes),
            utf16("12 34\r\n가나\r\n", u16::to_le_bytes),
            EUC_KR.encode("12 34\r\n가나\r\n").0.into_owned(),
        ];
        for form in forms {
            assert_eq!(cleaned(&form).as_deref(), Some("12 34\n가나\n".as_bytes()), "{form:?}");
        }
    }

    #[test]
    fn clean_and_binary_files_are_left_alone() {
        for raw in [&b""[..], b"1 2 \n", "é가\n".as_bytes(), b"\x00\x01\r\n\xff", b"\xc1gua\n"] {
            assert_eq!(cleaned(raw), None, "{raw:?}");
        }
    }

    #[test]
    fn a_carriage_return_inside_a_line_is_data() {
        assert_eq!(cleaned(b"a\rb\r\n").unwrap(), b"a\rb\n");
    }

    #[test]
    fn line_ends_and_letters_may_straddle_chunks() {
        let mut spool = Spool::default();
        spool.write_all(&EUC_KR.encode(&"가a\r\n".repeat(200_000)).0).unwrap();
        let cleaned = clean(&spool.finish().unwrap(), Ending::Keep).unwrap().unwrap();
        assert!(cleaned.same_as(&"가a\n".repeat(200_000).as_bytes().into()).unwrap());
    }

    #[test]
    fn a_source_in_an_unknown_encoding_still_becomes_utf8() {
        assert_eq!(clean_source(b"// caf\xe9\r\n".to_vec()).unwrap(), "// café\n".as_bytes());
    }
}
