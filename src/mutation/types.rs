//! The mistake of a type that is too narrow, so that large values overflow or lose digits.

use std::ops::Range;

use super::code::{Code, Dialect};
use super::constants::integer;
use super::{Change, MistakeKind};

/// Words that change together when a whole program is narrowed. The first pair names the change.
type Narrowing = &'static [(&'static str, &'static str)];

fn narrowings(dialect: Dialect) -> &'static [Narrowing] {
    match dialect {
        Dialect::C | Dialect::Cpp => &[
            &[("long", "int"), ("int64_t", "int32_t"), ("uint64_t", "uint32_t"), ("__int64", "int")],
            &[("double", "float")],
            &[("__int128", "long long")],
        ],
        Dialect::Java => &[&[("long", "int"), ("Long", "Integer"), ("nextLong", "nextInt"), ("parseLong", "parseInt")]],
        Dialect::Rust => &[
            &[("i64", "i32"), ("u64", "u32")],
            &[("i128", "i64"), ("u128", "u64")],
            &[("i32", "i16"), ("u32", "u16")],
            &[("f64", "f32")],
        ],
        Dialect::Go => &[&[("int64", "int32"), ("uint64", "uint32")], &[("int", "int32")]],
        Dialect::JavaScript => &[&[("BigInt", "Number")]],
        Dialect::Python => &[],
    }
}

/// The changes that narrow one type throughout the file, with its constants and its formats for `scanf` and `printf`.
pub fn narrowed_everywhere(code: &Code<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    for &words in narrowings(code.dialect) {
        let mut edits = Vec::new();
        let mut first = None;
        let mut at = 0;
        while at < code.len() {
            let mut tokens = at..at + 1;
            if let Some((_, narrow)) = words.iter().find(|(wide, _)| *wide == code.text(at)) {
                tokens = whole_type(code, at);
                let narrow = if code.text(tokens.end - 1) == "double" { "double" } else { narrow };
                first.get_or_insert((tokens.clone(), narrow));
                edits.push((code.bytes(tokens.clone()), narrow.to_owned()));
            } else if let Some(narrow) = narrowed_literal(code.text(at), words) {
                edits.push((code.bytes(tokens.clone()), narrow));
            }
            at = tokens.end;
        }
        if let Some((tokens, narrow)) = first {
            let description = format!("{} to {narrow} everywhere", code.excerpt(tokens.clone()));
            changes.push(Change { kind: MistakeKind::NarrowType, line: code.line(tokens.start), description, edits });
        }
    }
    changes
}

/// The tokens of a type like `long long int`, which begins at `at`.
fn whole_type(code: &Code<'_>, at: usize) -> Range<usize> {
    let mut end = at + 1;
    while code.text(end - 1) == "long" && matches!(code.text(end), "long" | "int" | "double") && !code.begins_line(end)
    {
        end += 1;
    }
    at..end
}

/// A number or a format as it must be after `words` have been narrowed, if it must change.
fn narrowed_literal(text: &str, words: Narrowing) -> Option<String> {
    let (wide, _) = words[0];
    let narrow = match (wide, integer(text)) {
        ("long" | "BigInt", Some((value, suffix))) if !suffix.is_empty() => value.to_string(),
        (_, Some((value, suffix))) => format!("{value}{}", words.iter().find(|(wide, _)| *wide == suffix)?.1),
        ("long", None) => ["ll", "I64", "l"].iter().fold(text.to_owned(), |text, size| {
            text.replace(&format!("%{size}d"), "%d").replace(&format!("%{size}u"), "%u")
        }),
        ("double", None) => text.replace("%lf", "%f"),
        _ => return None,
    };
    (narrow != text).then_some(narrow)
}

/// The names that a C or C++ program gives to `long long`.
pub fn wide_names<'a>(code: &Code<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for at in (2..code.len()).filter(|&at| code.text(at) == "long") {
        match (code.text(at - 2), code.text(at - 1)) {
            (_, "typedef") => names.push(code.text(whole_type(code, at).end)),
            ("define", name) | (name, "=") => names.push(name),
            _ => {}
        }
    }
    names.retain(|name| *name != "int");
    names
}

/// The change that narrows the one type or constant at `at`.
pub fn narrowed_at(code: &Code<'_>, at: usize, wide_names: &[&str]) -> Option<Change> {
    if !code.dialect.is_c_or_cpp() && code.dialect != Dialect::Java {
        return None;
    }
    let text = code.text(at);
    if let Some((value, "LL" | "ll" | "L")) = integer(text) {
        return Some(code.replaced(MistakeKind::NarrowType, at..at + 1, &value.to_string()));
    }
    if text.starts_with(|letter: char| letter.is_ascii_digit()) && text.contains('.') && text.parse::<f64>().is_ok() {
        return Some(code.replaced(MistakeKind::NarrowType, at..at + 1, &format!("{text}f")));
    }
    let tokens = whole_type(code, at);
    let is_wide = text == "long" || text == "int64_t" || wide_names.contains(&text);
    let is_cast = code.before(at) == "(" && code.text(tokens.end) == ")";
    // With a format like `%lld`, a narrower variable is garbage for every input, which says nothing about the tests.
    let has_wide_format = code.source.contains("%ll") || code.source.contains("%I64");
    let is_being_named = matches!(code.before(at), "long" | "define" | "using");
    let is_usable =
        is_wide && !is_being_named && code.text(tokens.end - 1) != "double" && (is_cast || !has_wide_format);
    is_usable.then(|| code.replaced(MistakeKind::NarrowType, tokens, "int"))
}
