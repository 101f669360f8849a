//! Hints from the samples of a profiled run: the line that takes the time or the memory, and why.

mod causes;
mod hot_line;
mod memory_line;

use std::collections::BTreeMap;

pub use hot_line::explain_time;
pub use memory_line::explain_memory;

use crate::program::{Place, Source};
use crate::text::{clip, visible};

/// Adds up the weights of each place, and lists the places with the heaviest first.
fn ranked<'a>(weights: impl Iterator<Item = (&'a Place, u64)>) -> Vec<(&'a Place, u64)> {
    let mut totals: BTreeMap<&Place, u64> = BTreeMap::new();
    for (place, weight) in weights {
        let total = totals.entry(place).or_default();
        *total = total.saturating_add(weight);
    }
    let mut ranked = Vec::from_iter(totals);
    ranked.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
    ranked
}

/// The text of a line, if the file has one with that number.
fn code_at(source: &Source, place: &Place) -> Option<String> {
    Some(source.text(&place.file).lines().nth(place.line - 1)?.trim().replace('\t', " "))
}

/// `FILE:LINE`
fn name_of(source: &Source, place: &Place) -> String {
    format!("{}:{}", source.shown_name(&place.file).display(), place.line)
}

fn quoted_code(source: &Source, place: &Place) -> Option<String> {
    Some(format!("`{}`", clip(&visible(code_at(source, place)?), 80)))
}

fn percent(part: u64, whole: u64) -> u64 {
    (100.0 * part as f64 / whole.max(1) as f64).round() as u64
}
