//! A compile error that comes from characters pasted from a web page or a word processor.

use std::collections::BTreeSet;

use crate::hint::{Hint, HintKind};
use crate::program::{CompileError, Source, Toolchains};

const MOST_LINES: usize = 8;

/// Its name, and what was meant.
fn lookalike(letter: char) -> Option<(&'static str, &'static str)> {
    Some(match letter {
        '\u{A0}' | '\u{202F}' => ("no-break spaces", " "),
        '\u{2000}'..='\u{200A}' | '\u{3000}' => ("wide or thin spaces", " "),
        '\u{200B}' | '\u{FEFF}' => ("zero-width spaces", ""),
        '“' | '”' => ("curly quotes", "\""),
        '‘' | '’' => ("curly quotes", "'"),
        '−' | '–' => ("long dashes", "-"),
        _ => return None,
    })
}

/// The text mended, and the line and the character of each mend. Comments and strings may hold anything.
fn mend(text: &str, line_comment: &str) -> (String, Vec<(usize, char)>) {
    let mut spans = vec![(line_comment, "\n"), ("\"\"\"", "\"\"\""), ("\"", "\"")];
    spans.extend(if line_comment == "//" { [("/*", "*/"), ("`", "`")] } else { [("'''", "'''"), ("'", "'")] });
    let (mut mended, mut found, mut rest) = (String::new(), Vec::new(), text);
    let mut line = 1;
    while let Some(letter) = rest.chars().next() {
        let closed = |&(open, close): &(&str, &str)| {
            let inside = rest.strip_prefix(open)?;
            let end = inside
                .match_indices(close)
                .find(|(at, _)| !inside[..*at].ends_with('\\') || inside[..*at].ends_with("\\\\"));
            Some(end.map_or(rest.len(), |(at, _)| open.len() + at + close.len()))
        };
        // A quoted character, such as '"', opens no string.
        let quoted = rest
            .strip_prefix('\'')
            .and_then(|inside| inside.chars().next().filter(|it| inside[it.len_utf8()..].starts_with('\'')))
            .map(|it| it.len_utf8() + 2);
        let (piece, after) =
            rest.split_at(quoted.or_else(|| spans.iter().find_map(closed)).unwrap_or(letter.len_utf8()));
        found.extend(lookalike(letter).map(|_| (line, letter)));
        mended.push_str(lookalike(letter).map_or(piece, |(_, meant)| meant));
        line += piece.matches('\n').count();
        rest = after;
    }
    (mended, found)
}

pub fn pasted_characters(toolchains: &Toolchains, source: &Source, failure: &CompileError) -> Option<Hint> {
    let (mut plain, mut places, mut letters) = (source.clone(), Vec::new(), BTreeSet::new());
    for file in source.files.keys().filter(|file| source.language.is_source_or_header(file) || **file == source.main) {
        let (mended, found) = mend(&source.text(file), source.language.line_comment.as_deref().unwrap_or("//"));
        let lines: BTreeSet<usize> = found.iter().map(|(line, _)| *line).collect();
        if !lines.is_empty() {
            let shown: Vec<String> = lines.iter().take(MOST_LINES).map(usize::to_string).collect();
            let more = if lines.len() > MOST_LINES {
                format!(" and {} more", lines.len() - MOST_LINES)
            } else {
                String::new()
            };
            places.push(format!(
                "{} on line{} {}{more}",
                source.shown_name(file).display(),
                if lines.len() > 1 { "s" } else { "" },
                shown.join(", ")
            ));
            letters.extend(found.into_iter().map(|(_, letter)| letter));
            plain.files.insert(file.clone(), mended.as_bytes().into());
        }
    }
    // The proof: without them it compiles, or at least its first error is gone.
    let first_error = |output: &str| {
        output.lines().find(|line| line.to_lowercase().contains("error")).map(|line| line.replace(char::is_numeric, ""))
    };
    let is_cause = !letters.is_empty()
        && toolchains
            .build(&plain)
            .ok()?
            .err()
            .is_none_or(|still| first_error(&still.output) != first_error(&failure.output));
    let names: BTreeSet<String> =
        letters.into_iter().filter_map(|letter| Some(lookalike(letter)?.0.to_owned())).collect();
    let names = Vec::from_iter(names).join(" and ");
    is_cause.then(|| {
        HintKind::InvisibleCharacter.says(format!(
            "There are {names} in {}, as in code pasted from a web page. Type plain ones in their place.",
            places.join("; ")
        ))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_and_strings_are_left_alone() {
        let text = "// a\u{a0}b\nputs(\"“x\\\"\u{a0}\"); '\"' /*\n“*/\nint\u{a0}a = “b”;";
        let (mended, found) = super::mend(text, "//");
        assert_eq!(found, [(4, '\u{a0}'), (4, '“'), (4, '”')]);
        assert_eq!(mended, text.replace("int\u{a0}a = “b”", "int a = \"b\""));
    }
}
