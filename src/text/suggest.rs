//! Finds what a mistyped word was meant to be.

/// Only this much of the typed word is compared, so that a huge one cannot make the search slow.
const MAX_TYPED_CHARS: usize = 100;
/// A word that is less similar than this is never suggested.
const MIN_SIMILARITY: f64 = 0.5;

/// The word among `known` that is most like `typed`, if any is like it at all.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.chars().take(MAX_TYPED_CHARS).flat_map(char::to_lowercase).collect();
    let mut best = None;
    let mut best_similarity = MIN_SIMILARITY;
    for word in known {
        let similarity = similarity(&typed, &word.to_lowercase());
        if similarity >= best_similarity {
            best = Some(word);
            best_similarity = similarity;
        }
    }
    best
}

/// Scores two words from 0 to 1 by their edit distance. If one contains the other, as `time_limit`
/// does `time`, they get enough on top to be suggested.
fn similarity(typed: &str, word: &str) -> f64 {
    let by_edits = strsim::normalized_damerau_levenshtein(typed, word);
    let one_contains_the_other = typed.len().min(word.len()) >= 2 && (typed.contains(word) || word.contains(typed));
    if one_contains_the_other { by_edits + MIN_SIMILARITY } else { by_edits }
}

/// Gives advice for a word that is not among `known`. It names the nearest of them, or else lists them all.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("the choices are {}", known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn suggests_only_what_is_near() {
        let nearest = |typed| super::nearest(typed, ["time", "memory", "output"]);
        assert_eq!(
            ["tiem", "MEMORY", "time_limit", "colour"].map(nearest),
            [Some("time"), Some("memory"), Some("time"), None]
        );
    }
}
