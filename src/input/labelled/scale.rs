//! Lowers the counts of an input that has no description. The validator then drops what they no longer count.

use super::{LabelledInput, LabelledToken};
use crate::input::scale::{Dimension, LEAST_COUNT, LEAST_VALUE, times, times_alike};

/// The names for the dimensions, which have none of their own.
const NAMES: [&str; 4] = ["n", "m", "k", "q"];
/// A shorter word is taken for a keyword.
const LEAST_WORD_LENGTH: u64 = 16;

impl LabelledToken {
    /// A number's magnitude, or a word's length.
    fn size(&self) -> u64 {
        self.whole_number().map_or(self.text.len() as u64, i64::unsigned_abs)
    }

    /// A string of digits that begins with a zero is a word.
    fn whole_number(&self) -> Option<i64> {
        self.number().filter(|number| number.to_string() == self.text)
    }
}

impl LabelledInput {
    fn tokens_labelled(&self, label: u64) -> impl Iterator<Item = &LabelledToken> {
        self.rows.iter().flatten().filter(move |token| token.label == label)
    }

    pub fn greatest_size(&self, label: u64) -> u64 {
        self.tokens_labelled(label).map(LabelledToken::size).max().unwrap_or(0)
    }

    /// The first few counts, single numbers and long words, each with the label of its tokens.
    pub fn dimensions(&self) -> Vec<(u64, Dimension)> {
        let mut seen = std::collections::HashSet::new();
        let mut dimensions: Vec<(u64, Dimension)> = Vec::new();
        for (line, row) in self.rows.iter().enumerate() {
            for (position, token) in row.iter().enumerate().filter(|(_, token)| seen.insert(token.label)) {
                let Some(name) = NAMES.get(dimensions.len()) else { return dimensions };
                let value = self.greatest_size(token.label);
                let place = format!("{} on line {}", position + 1, line + 1);
                let (meaning, is_count, is_wanted) = if token.whole_number().is_none() {
                    let is_counted = dimensions.iter().any(|(_, earlier)| earlier.is_count && earlier.value == value);
                    (format!("the length of word {place}"), true, value >= LEAST_WORD_LENGTH && !is_counted)
                } else if token.may_be_count() {
                    (format!("number {place}"), true, value >= LEAST_COUNT)
                } else {
                    (
                        format!("number {place}"),
                        false,
                        value >= LEAST_VALUE && self.tokens_labelled(token.label).count() == 1,
                    )
                };
                if is_wanted {
                    dimensions.push((
                        token.label,
                        Dimension { name: name.to_string(), meaning: Some(meaning), value, is_count, is_list: false },
                    ));
                }
            }
        }
        dimensions
    }

    /// A copy in which the tokens with each of `labels` are scaled by its factor. It has yet to be repaired.
    pub fn scaled(&self, labels: &[u64], factors: &[f64]) -> Self {
        let mut rows = self.rows.clone();
        for token in rows.iter_mut().flatten() {
            let Some(index) = labels.iter().position(|&label| label == token.label) else { continue };
            token.text = match token.whole_number() {
                Some(count) if token.may_be_count() => times(count.into(), factors[index]).to_string(),
                Some(number) => times_alike(number.into(), factors[index]).to_string(),
                None => token.text.chars().take(times(token.size().into(), factors[index]) as usize).collect(),
            };
        }
        Self::from_rows(rows)
    }
}
