//! Turns files as editors save them into UTF-8 with LF line ends.

use std::fs;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use encoding_rs::{DecoderResult, EUC_KR, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::blob::{Blob, Spool};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::units::Size;

/// What to do when the last line has no newline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    AddNewline,
    Keep,
}

/// The clean form of a test file, or `None` if it is clean already or is not text.
pub fn clean(raw: &Blob, ending: Ending) -> io::Result<Option<Blob>> {
    let survey = Survey::of(raw)?;
    let head = raw.slice(0, 256)?;
    let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
    let encoding = match marked.or_else(|| unmarked_utf16(&head)) {
        Some(encoding) if decode(raw, encoding, |_| Ok(()))? => Some(encoding),
        _ if survey.nul => return Ok(None),
        _ if !survey.ascii && !decode(raw, UTF_8, |_| Ok(()))? && is_korean(raw)? => Some(EUC_KR),
        _ => None,
    };
    let lacks_newline = ending == Ending::AddNewline && survey.last.is_some_and(|byte| byte != b'\n');
    if encoding.is_none() && !survey.cr && !lacks_newline {
        return Ok(None);
    }
    let mut lines = LineEnds { cr_ends_lines: !survey.lf, ..LineEnds::default() };
    match encoding {
        Some(encoding) => drop(decode(raw, encoding, |text| lines.push(text.as_bytes()))?),
        None => raw.try_for_each(|chunk| lines.push(chunk))?,
    }
    lines.finish(ending).map(Some)
}

/// As [`clean`], but a file that needs no cleaning comes back as it is.
pub fn into_clean(raw: Blob, ending: Ending) -> io::Result<Blob> {
    Ok(clean(&raw, ending)?.unwrap_or(raw))
}

/// A source file in UTF-8. Compilers reject other bytes even in comments, so an encoding that
/// is not recognised is read as Windows-1252, which accepts them all.
pub fn clean_source(raw: Vec<u8>) -> io::Result<Vec<u8>> {
    let bytes = into_clean(Blob::Memory(raw), Ending::Keep)?.slice(0, usize::MAX)?;
    if bytes.contains(&0) || str::from_utf8(&bytes).is_ok() {
        return Ok(bytes);
    }
    Ok(WINDOWS_1252.decode(&bytes).0.into_owned().into_bytes())
}

/// A whole regular file, refused unread if it is larger than `limit`.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).cannot("read", path)?;
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a regular file", path.display())));
    }
    if metadata.len() > limit {
        let (size, limit) = (Size(metadata.len()), Size(limit));
        return Err(Error::input(format!("{} is {size}, over the limit of {limit}", path.display())));
    }
    fs::read(path).cannot("read", path)
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let bytes = clean_source(read_limited(path, limit)?).cannot("read", path)?;
    String::from_utf8(bytes)
        .map_err(|_| Error::input(format!("{} is not a text file; save it as UTF-8", path.display())))
}

struct Survey {
    ascii: bool,
    nul: bool,
    cr: bool,
    lf: bool,
    last: Option<u8>,
}

impl Survey {
    fn of(raw: &Blob) -> io::Result<Self> {
        let mut survey = Self { ascii: true, nul: false, cr: false, lf: false, last: None };
        raw.scan(0, |_, chunk| {
            let holds = |byte| memchr::memchr(byte, chunk).is_some();
            survey.ascii &= chunk.is_ascii();
            survey.nul |= holds(0);
            survey.cr |= holds(b'\r');
            survey.lf |= holds(b'\n');
            survey.last = chunk.last().copied();
            ControlFlow::<()>::Continue(())
        })?;
        Ok(survey)
    }
}

/// UTF-16 without a byte-order mark, told by printable ASCII in nearly every pair of bytes.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let mostly_text = |unit: fn([u8; 2]) -> u16| {
        let units = head.as_chunks().0.iter().map(|&pair| unit(pair));
        let text = units.clone().filter(|unit| matches!(unit, 9 | 10 | 13 | 32..127)).count();
        text >= 2 && text * 4 >= units.len() * 3 && units.clone().all(|unit| unit >= 9)
    };
    [(UTF_16LE, u16::from_le_bytes as fn(_) -> _), (UTF_16BE, u16::from_be_bytes)]
        .into_iter()
        .find_map(|(encoding, unit)| mostly_text(unit).then_some(encoding))
}

/// Whether `raw` is CP949 and mostly Hangul. Latin-1 text can be valid CP949 by chance, but then
/// yields rare syllables, whose second byte is an ASCII letter.
fn is_korean(raw: &Blob) -> io::Result<bool> {
    let (mut hangul, mut other) = (0usize, 0usize);
    let valid = decode(raw, EUC_KR, |text| {
        for letter in text.chars().filter(|letter| !letter.is_ascii()) {
            let mut utf8 = [0; 4];
            let common = EUC_KR.encode(letter.encode_utf8(&mut utf8)).0.iter().all(|&byte| byte >= 0xA1);
            match letter {
                '가'..='힣' | 'ㄱ'..='ㅣ' if common => hangul += 1,
                '\u{2010}'..='\u{303F}' => {}
                _ => other += 1,
            }
        }
        Ok(())
    })?;
    Ok(valid && hangul >= other)
}

/// Feeds `raw` to `sink` as text; false if it is malformed in that encoding.
fn decode(raw: &Blob, encoding: &'static Encoding, mut sink: impl FnMut(&str) -> io::Result<()>) -> io::Result<bool> {
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let (mut text, mut left, mut valid) = (String::new(), raw.len(), true);
    raw.try_for_each(|chunk| {
        left -= chunk.len() as u64;
        if valid {
            text.clear();
            text.reserve(chunk.len() * 3 + 16);
            let (result, _) = decoder.decode_to_string_without_replacement(chunk, &mut text, left == 0);
            valid = result == DecoderResult::InputEmpty;
            sink(&text)?;
        }
        Ok(())
    })?;
    Ok(valid)
}

/// Writes text with every line ending in a bare LF.
#[derive(Default)]
struct LineEnds {
    spool: Spool,
    /// True for a file with no LF at all.
    cr_ends_lines: bool,
    held_crs: usize,
    mid_line: bool,
}

impl LineEnds {
    fn push(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let (plain, rest) = bytes.split_at(memchr::memchr(b'\r', bytes).unwrap_or(bytes.len()));
            if let Some(&first) = plain.first() {
                if first == b'\n' {
                    self.held_crs = 0;
                }
                self.release_crs()?;
                self.spool.write_all(plain)?;
                self.mid_line = !plain.ends_with(b"\n");
            }
            self.held_crs += usize::from(!rest.is_empty());
            bytes = rest.get(1..).unwrap_or_default();
        }
        Ok(())
    }

    fn release_crs(&mut self) -> io::Result<()> {
        for _ in 0..std::mem::take(&mut self.held_crs) {
            self.spool.write_all(if self.cr_ends_lines { b"\n" } else { b"\r" })?;
            self.mid_line = !self.cr_ends_lines;
        }
        Ok(())
    }

    fn finish(mut self, ending: Ending) -> io::Result<Blob> {
        self.cr_ends_lines = true;
        self.release_crs()?;
        if self.mid_line && ending == Ending::AddNewline {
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
