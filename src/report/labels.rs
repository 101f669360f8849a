//! Short pieces of text that several reports share.

use crate::units::format_decimal;
use crate::verdict::Verdict;

/// Writes points with up to two decimals. A mark that was left empty gives an empty text.
pub fn points(points: Option<f64>) -> String {
    match points {
        Some(points) => format_decimal(points, 2),
        None => String::new(),
    }
}

/// Writes a score like `33.33/100`, or only its points if scores have no upper bound.
pub fn score(points: f64, max: f64) -> String {
    if max.is_finite() {
        format!("{}/{}", format_decimal(points, 2), format_decimal(max, 2))
    } else {
        format_decimal(points, 2)
    }
}

/// Writes a student's id, followed by the name if that is different.
pub fn student(id: &str, name: &str) -> String {
    if id == name { id.to_owned() } else { format!("{id} {name}") }
}

/// Writes the meaning of a verdict for the start of a sentence, like `Wrong answer`.
pub fn capitalised_meaning(verdict: Verdict) -> String {
    let mut letters = verdict.meaning().chars();
    match letters.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), letters.as_str()),
        None => String::new(),
    }
}
