//! A mismatch in one sentence.

use std::io;

use super::cursor::Cursor;
use super::{Mismatch, MismatchKind, Spot, is_space, lines};
use crate::blob::Blob;
use crate::text::quote;

pub fn describe(output: &Blob, answer: &Blob, mismatch: &Mismatch) -> io::Result<String> {
    let marked =
        |blob: &Blob, spot: &Spot| blob.slice(spot.mark.start, (spot.mark.end - spot.mark.start).min(256) as usize);
    let (got, expected) = (marked(output, &mismatch.output)?, marked(answer, &mismatch.answer)?);
    let line = lines::number_at(output, mismatch.output.anchor.max(mismatch.output.mark.start))?;
    let (token, character) = place_in_line(output, mismatch.output.mark.start)?;
    let within =
        [(token > 1).then(|| format!(", token {token}")), (character > 1).then(|| format!(", character {character}"))];
    let place = format!("line {line}{}", within.into_iter().flatten().collect::<String>());
    let shown = |token: &[u8]| if token.is_empty() { "nothing more".to_owned() } else { quote(token) };
    Ok(match mismatch.kind {
        MismatchKind::Whitespace => format!("line {line}: the tokens are right, but not the whitespace"),
        MismatchKind::ShortLine => format!("line {line} ends early: expected {}", quote(expected)),
        MismatchKind::LongLine => format!("line {line} is too long: {} is extra", quote(got)),
        MismatchKind::Token if output.is_empty() => format!("no output: expected {}", quote(expected)),
        MismatchKind::Token if got.is_empty() && only_space_from(output, mismatch.output.mark.start)? => {
            format!("the output ends early: expected {}", quote(expected))
        }
        MismatchKind::Token => format!("{place}: expected {}, got {}", shown(&expected), shown(&got)),
    })
}

fn only_space_from(blob: &Blob, position: u64) -> io::Result<bool> {
    Ok(Cursor::at(blob, position).take_while(is_space)?.end == blob.len())
}

/// Which token of its line `position` is in, and which character of that token.
fn place_in_line(blob: &Blob, position: u64) -> io::Result<(u64, u64)> {
    let mut cursor = Cursor::at(blob, lines::start_of_line(blob, position)?);
    let (mut left, mut token, mut characters) = (position - cursor.position, 1, 0);
    cursor.take_while(|byte| {
        if left == 0 {
            return false;
        }
        left -= 1;
        token += u64::from(is_space(byte) && characters > 0);
        characters = if is_space(byte) { 0 } else { characters + u64::from(byte & 0xC0 != 0x80) };
        true
    })?;
    Ok((token, characters + 1))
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
            let (output, answer) = (output.as_bytes().into(), answer.as_bytes().into());
            let mismatch = compare(&output, &answer, CompareRules::default()).unwrap().unwrap();
            assert_eq!(describe(&output, &answer, &mismatch).unwrap(), message);
        }
    }
}
