//! Describes a mismatch in one sentence.

use std::io;

use super::cursor::BlobCursor;
use super::mismatch::MismatchLocation;
use super::text::{is_continuation_byte, is_space};
use super::{Mismatch, MismatchKind, lines};
use crate::blob::Blob;
use crate::text::quote;

/// The most bytes of a token that are read for a message.
const MAX_TOKEN_LENGTH: u64 = 256;

/// Says where the output is wrong, what was expected there, and what was found.
pub fn describe(output: &Blob, answer: &Blob, mismatch: &Mismatch) -> io::Result<String> {
    let got = marked_text(output, &mismatch.output)?;
    let expected = marked_text(answer, &mismatch.answer)?;
    let position = mismatch.output.mark.start;
    let line = lines::number_at(output, mismatch.output.anchor.max(position))?;
    let message = match mismatch.kind {
        MismatchKind::Whitespace => format!("line {line}: the tokens are right, but not the whitespace"),
        MismatchKind::ShortLine => format!("line {line} ends early: expected {}", quote(expected)),
        MismatchKind::LongLine => format!("line {line} is too long: {} is extra", quote(got)),
        MismatchKind::Token if output.is_empty() => format!("no output: expected {}", quote(expected)),
        MismatchKind::Token if got.is_empty() && is_blank_from(output, position)? => {
            format!("the output ends early: expected {}", quote(expected))
        }
        MismatchKind::Token => {
            let place = describe_place_in_line(output, position)?;
            format!("line {line}{place}: expected {}, got {}", describe_token(&expected), describe_token(&got))
        }
    };
    Ok(message)
}

fn marked_text(blob: &Blob, location: &MismatchLocation) -> io::Result<Vec<u8>> {
    let length = (location.mark.end - location.mark.start).min(MAX_TOKEN_LENGTH);
    blob.slice(location.mark.start, length as usize)
}

fn describe_token(token: &[u8]) -> String {
    if token.is_empty() { "nothing more".to_owned() } else { quote(token) }
}

/// Whether there is only whitespace from `position` to the end.
fn is_blank_from(blob: &Blob, position: u64) -> io::Result<bool> {
    let whitespace = BlobCursor::at(blob, position).advance_while(is_space)?;
    Ok(whitespace.end == blob.len())
}

/// Says which token of its line `position` is in and which character of that token, like
/// `, token 2, character 31`. Each part is left out where it would say 1.
fn describe_place_in_line(blob: &Blob, position: u64) -> io::Result<String> {
    let line_start = lines::start_of_line(blob, position)?;
    let mut bytes_left = position - line_start;
    let mut token: u64 = 1;
    let mut character: u64 = 1;
    BlobCursor::at(blob, line_start).advance_while(|byte| {
        if bytes_left == 0 {
            return false;
        }
        bytes_left -= 1;
        if is_space(byte) {
            if character > 1 {
                token += 1;
            }
            character = 1;
        } else if !is_continuation_byte(byte) {
            character += 1;
        }
        true
    })?;

    let mut place = String::new();
    if token > 1 {
        place += &format!(", token {token}");
    }
    if character > 1 {
        place += &format!(", character {character}");
    }
    Ok(place)
}

#[cfg(test)]
mod tests {
    use super::super::{CompareRules, compare};
    use super::*;

    #[test]
    fn names_the_place_and_both_tokens() {
        let long = "가".repeat(30);
        for (output, answer, message) in [
            ("1\n2 4\n", "1\n2 3\n", "line 2, token 2: expected `3`, got `4`"),
            ("", "8\n", "no output: expected `8`"),
            ("1\n", "1\n2\n", "the output ends early: expected `2`"),
            ("1\n2\n", "1\n", "line 2: expected nothing more, got `2`"),
            ("1\n3\n", "1 2\n3\n", "line 1 ends early: expected `2`"),
            ("1 2\n3\n", "1\n3\n", "line 1 is too long: `2` is extra"),
            ("1\n 2\n", "1\n2\n", "line 2: the tokens are right, but not the whitespace"),
            (&format!("{long}각"), &format!("{long}간"), "line 1, character 31: expected `간`, got `각`"),
        ] {
            let output = output.as_bytes().into();
            let answer = answer.as_bytes().into();
            let mismatch = compare(&output, &answer, CompareRules::default()).unwrap().unwrap();
            assert_eq!(describe(&output, &answer, &mismatch).unwrap(), message);
        }
    }
}
