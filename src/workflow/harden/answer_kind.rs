//! Sorts answers into kinds, such as `NO`, -1 or a number beyond 32 bits. Each kind needs a test.

use std::fmt;

use crate::text::quote;

/// Only the start of an answer is looked at.
pub const EXAMINED_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AnswerKind {
    Empty,
    /// A line that the reference has in quotes, or one that is just 0 or -1.
    Phrase(String),
    Negative,
    Number,
    Beyond32Bits,
    Text,
}

impl AnswerKind {
    /// The kinds of `answer`. That of its first line comes first. `code` is the source of the reference.
    pub fn all_of(answer: &str, code: &str) -> Vec<Self> {
        let mut lines = answer.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut kinds = vec![lines.next().map_or(Self::Empty, |first| Self::of_line(first, code))];
        // Where an input has several cases, each line may be the answer to one.
        kinds.extend(
            lines.filter(|line| is_quoted_in(code, line) || *line == "-1").map(|line| Self::Phrase(line.to_owned())),
        );
        let is_wide = |word: &str| word.parse::<i128>().is_ok() && word.parse::<i32>().is_err();
        if answer.split_whitespace().any(is_wide) {
            kinds.push(Self::Beyond32Bits);
        }
        kinds[1..].sort();
        kinds.dedup();
        kinds
    }

    fn of_line(line: &str, code: &str) -> Self {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        match first_word.parse::<f64>() {
            _ if line == "0" || line == "-1" || is_quoted_in(code, line) => Self::Phrase(line.to_owned()),
            Ok(number) if number < 0.0 => Self::Negative,
            Ok(_) => Self::Number,
            Err(_) => Self::Text,
        }
    }
}

/// Whether `line` has letters, and is a whole string in `code`, with or without a line end.
fn is_quoted_in(code: &str, line: &str) -> bool {
    let is_whole_string = |(start, _): (usize, &str)| {
        code[..start].ends_with(['"', '\'', '`']) && code[start + line.len()..].starts_with(['"', '\'', '`', '\\'])
    };
    line.contains(char::is_alphabetic) && code.match_indices(line).any(is_whole_string)
}

impl fmt::Display for AnswerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("an empty answer"),
            Self::Phrase(phrase) => write!(f, "the answer {}", quote(phrase)),
            Self::Negative => f.write_str("a negative answer"),
            Self::Number => f.write_str("a positive answer"),
            Self::Beyond32Bits => f.write_str("an answer beyond 32 bits"),
            Self::Text => f.write_str("an answer that is ordinary text"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AnswerKind::{self, *};

    #[test]
    fn only_the_references_own_phrases_are_kinds() {
        let kinds = |answer| AnswerKind::all_of(answer, r#"puts("NO"); printf("YES\n%s", NAME);"#);
        assert_eq!(kinds("NO\n"), [Phrase("NO".into())]);
        assert_eq!(kinds("NAME\n"), [Text]);
        assert_eq!(kinds("-7 3000000000\nYES\n"), [Negative, Phrase("YES".into()), Beyond32Bits]);
    }
}
