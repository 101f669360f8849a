//! Finds what a mistyped word was meant to be.

pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.chars().take(100).flat_map(char::to_lowercase).collect();
    let likeness = |word: &str| {
        let word = word.to_lowercase();
        let shares_a_stem = typed.len().min(word.len()) >= 2 && (typed.contains(&word) || word.contains(&typed));
        strsim::normalized_damerau_levenshtein(&typed, &word) + if shares_a_stem { 0.5 } else { 0.0 }
    };
    let scored = known.into_iter().map(|word| (likeness(word), word));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}

/// Advice for a word that is not among `known`: the nearest, or else all of them.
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
