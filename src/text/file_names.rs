//! Turns the names of files, as any system stores them, into text, and knows those that nobody chose.

use unicode_normalization::UnicodeNormalization;

use super::encoding::{EncodingDoubt, EncodingSetting, TextEncoding, decode};
use super::escape::quote;

/// What systems and interpreters leave in any folder that they have opened.
pub const JUNK_NAMES: [&str; 4] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];

/// Whether a file or a folder with this name is hidden, or is one of the [`JUNK_NAMES`].
pub fn is_hidden_or_junk(name: &str) -> bool {
    name.starts_with('.') || JUNK_NAMES.contains(&name)
}

/// Decodes the names in one archive or folder, and remembers whether it had to guess.
#[derive(Default)]
pub struct NameDecoder {
    encoding: TextEncoding,
    /// Of the names that were in doubt, the longest, since the guess for that one is the best.
    doubtful: Option<(String, EncodingDoubt)>,
}

impl NameDecoder {
    /// A name is taken to be in `named` unless it is UTF-8. No system stores names in UTF-16, so that does not count.
    pub fn new(named: TextEncoding) -> Self {
        let encoding = match named.unless_utf8() {
            legacy @ TextEncoding::UnlessUtf8(_) => legacy,
            _ => TextEncoding::Unnamed,
        };
        Self { encoding, doubtful: None }
    }

    /// Decodes each name in a path on its own, so that a folder is called the same whatever file follows it.
    pub fn decode(&mut self, raw_path: &[u8]) -> String {
        let names: Vec<String> = raw_path.split(|&byte| byte == b'/').map(|raw| self.decode_one(raw)).collect();
        names.join("/")
    }

    /// Letters are composed, because macOS stores Hangul and accents piece by piece.
    fn decode_one(&mut self, raw: &[u8]) -> String {
        let decoded = decode(&raw.into(), self.encoding).unwrap_or_default();
        let converted = decoded.converted.and_then(|name| name.slice(0, usize::MAX).ok());
        let name: String = String::from_utf8_lossy(converted.as_deref().unwrap_or(raw)).nfc().collect();
        // A name with a NUL is refused for that, and not for its encoding.
        if let Some(doubt) = decoded.doubt
            && doubt != EncodingDoubt::Binary
            && self.doubtful.as_ref().is_none_or(|(longest, _)| name.len() > longest.len())
        {
            self.doubtful = Some((name.clone(), doubt));
        }
        name
    }

    /// Says what was assumed about the names so far, if anything was.
    pub fn warning(&self) -> Option<String> {
        let (name, doubt) = self.doubtful.as_ref()?;
        Some(format!("the name {} {}", quote(name), doubt.explain(EncodingSetting::Flag)))
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, SHIFT_JIS};

    use super::*;

    #[test]
    fn a_guess_is_told_and_a_named_encoding_needs_none() {
        let mut guessing = NameDecoder::new("utf-16le".parse().unwrap());
        assert_eq!(guessing.decode("e\u{301}/ab.c".as_bytes()), "é/ab.c");
        assert_eq!(guessing.warning(), None);
        assert_eq!(guessing.decode(&EUC_KR.encode("과제/합계.c").0), "과제/합계.c");
        assert!(guessing.warning().unwrap().starts_with("the name `합계.c` is not UTF-8, and was read as EUC-KR"));

        // The second byte of 表 is a backslash's.
        let mut told = NameDecoder::new(TextEncoding::Named(SHIFT_JIS));
        assert_eq!(told.decode(&SHIFT_JIS.encode("山田/表.c").0), "山田/表.c");
        assert_eq!(told.decode("山田".as_bytes()), "山田");
        assert_eq!(told.warning(), None);
    }
}
