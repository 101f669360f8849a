//! The hint for a compile error that comes from characters pasted from a web page or a word processor.

use std::collections::BTreeSet;
use std::path::Path;

use crate::hint::{Hint, HintKind};
use crate::program::{CompileError, Source, Toolchains, begins_character, comment_length, literal_length};
use crate::text::list_first;

/// The hint lists this many line numbers for each file, and counts the others.
const LISTED_LINES: usize = 8;

/// Returns a hint if characters that only look like plain ones are what caused `failure`.
pub fn pasted_characters(toolchains: &Toolchains, source: &Source, failure: &CompileError) -> Option<Hint> {
    let line_comment = source.language.line_comment.as_deref().unwrap_or("//");
    let mut plain_source = source.clone();
    let mut places = Vec::new();
    let mut names = BTreeSet::new();
    for file in source.files.keys() {
        if !source.language.is_source_or_header(file) && *file != source.main {
            continue;
        }
        let plain = replace_lookalikes(&source.text(file), line_comment);
        if plain.replaced.is_empty() {
            continue;
        }
        places.push(describe_lines(source.shown_name(file), &plain.replaced));
        for replaced in &plain.replaced {
            if let Some(lookalike) = lookalike(replaced.letter) {
                names.insert(lookalike.name);
            }
        }
        plain_source.files.insert(file.clone(), plain.text.as_bytes().into());
    }
    if places.is_empty() || !gets_past_first_error(toolchains, &plain_source, failure) {
        return None;
    }

    let names = Vec::from_iter(names).join(" and ");
    let places = places.join("; ");
    let text =
        format!("There are {names} in {places}, as in code pasted from a web page. Type plain ones in their place.");
    Some(Hint::new(HintKind::InvisibleCharacter, text))
}

/// Whether `plain_source` compiles, or at least fails with another first error than `failure` has.
/// That is the proof that the replaced characters were the cause.
fn gets_past_first_error(toolchains: &Toolchains, plain_source: &Source, failure: &CompileError) -> bool {
    let Ok(compiled) = toolchains.build(plain_source) else { return false };
    match compiled {
        Ok(_) => true,
        Err(new_failure) => {
            first_error(&plain_source.with_users_paths(new_failure).output) != first_error(&failure.output)
        }
    }
}

/// Returns the compiler's first error without its digits, since a replacement may move it to another column.
fn first_error(compiler_output: &str) -> Option<String> {
    let line = compiler_output.lines().find(|line| line.to_lowercase().contains("error"))?;
    Some(line.replace(char::is_numeric, ""))
}

/// Says where the characters were, as in `main.c on lines 3, 7`.
fn describe_lines(file: &Path, replaced: &[ReplacedLetter]) -> String {
    let lines: BTreeSet<usize> = replaced.iter().map(|replaced| replaced.line).collect();
    let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
    let noun = if lines.len() > 1 { "lines" } else { "line" };
    format!("{} on {noun} {}", file.display(), list_first(&numbers, LISTED_LINES))
}

/// A kind of character that looks like a plain one, but that compilers do not take for it.
struct Lookalike {
    /// What the hint calls such characters.
    name: &'static str,
    /// What the author meant to type.
    plain: &'static str,
}

fn lookalike(letter: char) -> Option<Lookalike> {
    match letter {
        '\u{A0}' | '\u{202F}' => Some(Lookalike { name: "no-break spaces", plain: " " }),
        '\u{2000}'..='\u{200A}' | '\u{3000}' => Some(Lookalike { name: "wide or thin spaces", plain: " " }),
        '\u{200B}' | '\u{FEFF}' => Some(Lookalike { name: "zero-width spaces", plain: "" }),
        '“' | '”' => Some(Lookalike { name: "curly quotes", plain: "\"" }),
        '‘' | '’' => Some(Lookalike { name: "curly quotes", plain: "'" }),
        '−' | '–' => Some(Lookalike { name: "long dashes", plain: "-" }),
        _ => None,
    }
}

/// The text of a source file after its lookalikes were replaced by plain characters.
struct PlainSourceText {
    text: String,
    replaced: Vec<ReplacedLetter>,
}

/// One lookalike that was replaced, and the line that it was on.
#[derive(Debug, PartialEq)]
struct ReplacedLetter {
    line: usize,
    letter: char,
}

/// Replaces the lookalikes in `text`, except in comments and strings, which may hold anything.
fn replace_lookalikes(text: &str, line_comment: &str) -> PlainSourceText {
    let mut plain = PlainSourceText { text: String::new(), replaced: Vec::new() };
    let mut rest = text;
    let mut line = 1;
    while let Some(letter) = rest.chars().next() {
        let piece_length = comment_or_literal_length(rest, line_comment).unwrap_or(letter.len_utf8());
        let (piece, after_piece) = rest.split_at(piece_length);
        match lookalike(letter) {
            Some(lookalike) => {
                plain.text.push_str(lookalike.plain);
                plain.replaced.push(ReplacedLetter { line, letter });
            }
            None => plain.text.push_str(piece),
        }
        line += piece.matches('\n').count();
        rest = after_piece;
    }
    plain
}

/// If `text` begins with a comment, a string or a quoted character, returns its length in bytes.
///
/// A language is guessed from its line comment to be either like C or like Python.
fn comment_or_literal_length(text: &str, line_comment: &str) -> Option<usize> {
    if text.starts_with(line_comment) {
        return Some(text.find('\n').map_or(text.len(), |end| end + 1));
    }
    let is_like_c = line_comment == "//";
    match text.chars().next()? {
        '/' if is_like_c && text.starts_with("/*") => Some(comment_length(text, "*/")),
        '"' => Some(literal_length(text)),
        '`' if is_like_c => Some(literal_length(text)),
        '\'' if !is_like_c || begins_character(text) => Some(literal_length(text)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_are_left_alone() {
        let text = "// a\u{a0}b\nputs(\"“x\\\"\u{a0}\"); '\"' /*\n“*/\nint\u{a0}a = “b”;";
        let plain = replace_lookalikes(text, "//");
        assert_eq!(plain.replaced, ['\u{a0}', '“', '”'].map(|letter| ReplacedLetter { line: 4, letter }));
        assert_eq!(plain.text, text.replace("int\u{a0}a = “b”", "int a = \"b\""));
    }

    #[test]
    fn a_backslash_escapes_only_the_letter_after_it() {
        for (literal, line_comment) in [(r#""\\\"“""#, "//"), (r#"'\"'"#, "//"), (r"'\\\'“'", "#")] {
            let plain = replace_lookalikes(&format!("{literal}\u{a0}"), line_comment);
            assert_eq!(plain.text, format!("{literal} "));
        }
    }
}
