//! The mistake of guessing how many rounds a simulation needs, as in `i < n * m` where that is not enough.

use super::code::Code;
use super::constants;
use super::{Change, MistakeKind};

/// Guesses are made of the first few sizes, since the pairs soon become too many.
const MAX_SIZES: usize = 4;
/// A loop that ends at a constant from here on is meant to run "long enough".
const LONG_ENOUGH: i128 = 1000;

/// The names that seem to be sizes, because something is taken modulo them or counts up to them.
pub fn size_names<'a>(code: &Code<'a>) -> Vec<&'a str> {
    let is_modulus = |at: usize| code.before(at) == "%" && !matches!(code.text(at + 1), "(" | "[" | ".");
    let is_count = |at: usize| code.before(at) == "<" && code.text(at + 1) == ";";
    let all = 0..code.len();
    let mut names = Vec::new();
    for at in all.clone().filter(|&at| is_modulus(at)).chain(all.filter(|&at| is_count(at))) {
        if code.is_name(at) && !names.contains(&code.text(at)) {
            names.push(code.text(at));
        }
    }
    names.truncate(MAX_SIZES);
    names
}

/// If the comparison at `at` ends a loop at a large constant or a product, the changes that end it at the sum or the
/// product of two `sizes` instead.
pub fn at(code: &Code<'_>, at: usize, sizes: &[&str]) -> Vec<Change> {
    let keyword = code.parent(at).map_or("", |bracket| code.before(bracket));
    if !matches!(code.text(at), "<" | "<=") || !matches!(keyword, "for" | "while") {
        return Vec::new();
    }
    let Some(last) = code.siblings(at + 1).take_while(|&token| !matches!(code.text(token), ";" | "&&" | "||")).last()
    else {
        return Vec::new();
    };
    let bound = at + 1..code.partner(last).unwrap_or(last) + 1;
    let is_large = |token: usize| constants::integer(code.text(token)).is_some_and(|(value, _)| value >= LONG_ENOUGH);
    if !bound.clone().any(|token| code.text(token) == "*" || is_large(token)) {
        return Vec::new();
    }
    let mut changes = Vec::new();
    for (position, first) in sizes.iter().enumerate() {
        for second in &sizes[position + 1..] {
            for guess in [format!("{first} * {second}"), format!("{first} + {second}")] {
                changes.push(code.replaced(MistakeKind::SmallLimit, bound.clone(), &guess));
            }
        }
    }
    changes
}
