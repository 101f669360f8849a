//! Moves through the text of an input word by word. Exactly one space separates the words of a line.

use crate::text::quote;

/// The result of reading a part of an input. The error tells the user why the input is invalid.
pub type ReadResult<T> = Result<T, String>;

/// A position in the text of an input.
pub struct InputScanner<'a> {
    text: &'a [u8],
    /// The offset of the next byte. It is one past the end after a last line that has no newline.
    pub offset: usize,
    /// The number of the current line, which counts from 1.
    pub line: usize,
}

impl<'a> InputScanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    /// Puts the number of the current line before `message`.
    pub fn error(&self, message: &str) -> String {
        format!("line {}: {message}", self.line)
    }

    /// Makes an error that says that `what` should come next, and what is there instead.
    pub fn expected(&self, what: &str) -> String {
        let word = self.next_word();
        let found = if self.is_at_end() {
            "the end of the input".to_owned()
        } else if self.is_at_line_end() {
            "the end of the line".to_owned()
        } else if word.is_empty() {
            "an extra space".to_owned()
        } else {
            quote(word)
        };
        self.error(&format!("expected {what}, found {found}"))
    }

    /// The number of the line that holds what was read last.
    pub fn line_of_last_word(&self) -> usize {
        if self.is_at_line_start() { (self.line - 1).max(1) } else { self.line }
    }

    pub fn is_at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    pub fn is_at_line_end(&self) -> bool {
        self.rest().first().is_none_or(|&byte| byte == b'\n')
    }

    fn is_at_line_start(&self) -> bool {
        self.offset == 0 || self.text.get(self.offset - 1).is_none_or(|&byte| byte == b'\n')
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.offset..).unwrap_or_default()
    }

    /// The rest of the text, without the one space that may separate it from the previous word.
    fn after_separator(&self) -> &'a [u8] {
        match self.rest() {
            [b' ', after @ ..] if !self.is_at_line_start() => after,
            rest => rest,
        }
    }

    /// Looks at the next word. It is empty at the end of a line and before an extra space.
    pub fn next_word(&self) -> &'a [u8] {
        let rest = self.after_separator();
        let end = rest.iter().position(|byte| matches!(byte, b' ' | b'\n')).unwrap_or(rest.len());
        &rest[..end]
    }

    /// Looks at all that is left of the line, without its newline.
    pub fn rest_of_line(&self) -> &'a [u8] {
        let rest = self.after_separator();
        let end = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        &rest[..end]
    }

    /// Whether these whole words come next.
    pub fn is_at_words(&self, words: &str) -> bool {
        let after = self.after_separator().strip_prefix(words.as_bytes());
        matches!(after, Some([] | [b' ' | b'\n', ..]))
    }

    /// Whether these words come next, and the line ends after them.
    pub fn is_at_last_words(&self, words: &str) -> bool {
        let after = self.after_separator().strip_prefix(words.as_bytes());
        matches!(after, Some([] | [b'\n', ..]))
    }

    /// Moves past the separator, if there is one, and then past `length` bytes.
    pub fn advance(&mut self, length: usize) {
        let word_start = self.text.len() - self.after_separator().len();
        self.offset = word_start + length;
    }

    pub fn expect_words(&mut self, words: &str) -> ReadResult<()> {
        if !self.is_at_words(words) {
            return Err(self.expected(&quote(words)));
        }
        self.advance(words.len());
        Ok(())
    }

    /// Moves to the next line. The last line may lack its newline.
    pub fn expect_line_end(&mut self) -> ReadResult<()> {
        let is_past_last_line = self.offset > self.text.len();
        if !self.is_at_line_end() || is_past_last_line {
            return Err(self.expected("the end of the line"));
        }
        self.offset += 1;
        self.line += 1;
        Ok(())
    }

    pub fn expect_end(&self) -> ReadResult<()> {
        if self.is_at_end() {
            return Ok(());
        }
        let word = self.next_word();
        let found = if word.is_empty() { "a blank line".to_owned() } else { quote(word) };
        Err(self.error(&format!("expected the end of the input, found {found}")))
    }
}

/// Returns the digits of a number as if it had `max_places` decimal places. It must be written in the
/// one canonical way: no `+`, no leading zeros, no `-0`, and no point without digits on both sides.
pub fn parse_digits(word: &[u8], min_places: u32, max_places: u32) -> Option<i128> {
    let is_negative = word.starts_with(b"-");
    let unsigned = if is_negative { &word[1..] } else { word };
    let (whole, fraction) = match unsigned.iter().position(|&byte| byte == b'.') {
        Some(point) if point + 1 == unsigned.len() => return None,
        Some(point) => (&unsigned[..point], &unsigned[point + 1..]),
        None => (unsigned, &[][..]),
    };
    let has_leading_zero = whole.len() > 1 && whole[0] == b'0';
    let places = fraction.len();
    if whole.is_empty() || has_leading_zero || places < min_places as usize || places > max_places as usize {
        return None;
    }

    let padding = std::iter::repeat_n(&b'0', max_places as usize - places);
    let mut digits: i128 = 0;
    for &byte in whole.iter().chain(fraction).chain(padding) {
        if !byte.is_ascii_digit() {
            return None;
        }
        // Too large a number saturates. It is then still beyond every bound, and is refused for that.
        digits = digits.min(i128::MAX / 20) * 10 + i128::from(byte - b'0');
    }
    if is_negative && digits == 0 {
        return None;
    }
    Some(if is_negative { -digits } else { digits })
}
