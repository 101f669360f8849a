//! An input that has no description, as rows of tokens. It is shrunk by guessing at edits, which a validator judges.

mod edits;
mod scale;
mod shrink;

pub use shrink::{Candidate, shrink_labelled};

/// One value of an input.
#[derive(Clone, PartialEq)]
struct LabelledToken {
    /// Tokens that one call of the validator has read share a label. An odd label marks a count of later things.
    label: u64,
    text: String,
}

impl LabelledToken {
    fn number(&self) -> Option<i64> {
        self.text.parse().ok()
    }

    fn may_be_count(&self) -> bool {
        self.label % 2 == 1 && self.number().is_some()
    }
}

type TokenRow = Vec<LabelledToken>;

/// The label of a token about which nothing is known. It is odd, since any number may be a count.
const UNKNOWN_LABEL: u64 = 1;

/// An input's text, and its tokens line by line.
#[derive(Clone)]
pub struct LabelledInput {
    rows: Vec<TokenRow>,
    text: String,
}

impl LabelledInput {
    /// Splits `text` at its newlines and spaces, for a validator that cannot say what it reads.
    pub fn from_text(text: &str) -> Self {
        let token = |word: &str| LabelledToken { label: UNKNOWN_LABEL, text: word.to_owned() };
        let rows = text.lines().map(|line| line.split_terminator(' ').map(token).collect()).collect();
        Self { rows, text: text.to_owned() }
    }

    /// Reads the records that `src/program/reversed/replay.h` describes. `text` is the input that they stand for.
    pub fn from_records(records: &str, text: &str) -> Option<Self> {
        let mut rows = Vec::new();
        let mut row = Vec::new();
        for record in records.split_terminator('\n') {
            match record.split_once(' ') {
                Some((label, value)) => row.push(LabelledToken { label: label.parse().ok()?, text: value.to_owned() }),
                None => rows.push(std::mem::take(&mut row)),
            }
        }
        if !row.is_empty() {
            rows.push(row);
        }
        Some(Self { rows, text: text.to_owned() })
    }

    fn from_rows(rows: Vec<TokenRow>) -> Self {
        let mut text = String::new();
        for row in &rows {
            let words: Vec<&str> = row.iter().map(|token| token.text.as_str()).collect();
            text.push_str(&words.join(" "));
            text.push('\n');
        }
        Self { rows, text }
    }

    pub fn records(&self) -> String {
        let mut records = String::new();
        for row in &self.rows {
            for token in row {
                records.push_str(&format!("{} {}\n", token.label, token.text));
            }
            records.push('\n');
        }
        records
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether this is shorter than `other`, or as long and first in the alphabet. No input can get simpler for ever.
    fn is_simpler_than(&self, other: &Self) -> bool {
        (self.text.len(), &self.text) < (other.text.len(), &other.text)
    }
}
