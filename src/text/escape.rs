//! Keeps users' text from acting on a terminal or a CI log, and makes the invisible visible.

use std::borrow::Cow;
use std::fmt::Write;

/// Characters that print as nothing, pass for a space, or reorder the line.
fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || (letter.is_whitespace() && letter != ' ')
        || matches!(letter, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}'
            | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}'
            | '\u{FFFE}' | '\u{FFFF}' | '\u{E0000}'..='\u{E01EF}')
}

/// `bytes` on one line, with invisible characters and invalid UTF-8 written as escapes.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for letter in chunk.valid().chars() {
            let _ = match letter {
                '\t' | '\r' | '\n' => write!(shown, "{}", letter.escape_default()),
                _ if letter.is_ascii_control() => write!(shown, "\\x{:02x}", letter as u32),
                _ if is_invisible(letter) => write!(shown, "{}", letter.escape_unicode()),
                _ => shown.write_char(letter),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// A short token in backticks, for use inside a sentence.
pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    format!("`{}`", super::clip(&visible(&bytes[..bytes.len().min(256)]), 40))
}

/// Breaks what CI runners obey in a log line: a leading `::`, and `##[` or `##word[` anywhere.
/// The bracket is replaced by `bracket`, an escape that suits the surrounding format.
pub fn defuse_commands<'a>(line: &'a str, bracket: &str) -> Cow<'a, str> {
    if !line.contains("##") && !line.trim_start().starts_with("::") {
        return line.into();
    }
    let mut safe = String::new();
    for letter in line.chars() {
        if letter == '[' && safe.trim_end_matches(char::is_alphabetic).ends_with("##") {
            safe.push_str(bracket);
        } else {
            safe.push(letter);
        }
    }
    if safe.trim_start().starts_with("::") {
        safe = safe.replacen("::", "\\x3a:", 1);
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_things_are_spelled_out() {
        assert_eq!(visible(b"a\tb\r\x1b[2J\xff"), r"a\tb\r\x1b[2J\xff");
        assert_eq!(visible("가\u{a0}\u{200b}\u{9b}"), r"가\u{a0}\u{200b}\u{9b}");
    }

    #[test]
    fn ci_commands_are_broken() {
        assert_eq!(defuse_commands("  ::error::x", "?"), r"  \x3a:error::x");
        assert_eq!(defuse_commands("a ##[group] ###vso[x] b[1]", "?"), "a ##?group] ###vso?x] b[1]");
        assert_eq!(defuse_commands("std::vector ## x", "?"), "std::vector ## x");
    }
}
