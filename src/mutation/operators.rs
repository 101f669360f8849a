//! Mistakes in one word or symbol: a boundary that is off, the wrong operator, `min` for `max`, or the wrong variable.

use std::collections::HashMap;

use super::code::{Code, Dialect};
use super::{Change, MistakeKind};

/// Words that are mistaken for each other.
const OPPOSITES: [(&str, &str); 14] = [
    ("min", "max"),
    ("Min", "Max"),
    ("MIN", "MAX"),
    ("fmin", "fmax"),
    ("min_element", "max_element"),
    ("lower_bound", "upper_bound"),
    ("bisect_left", "bisect_right"),
    ("floor", "ceil"),
    ("any", "all"),
    ("and", "or"),
    ("break", "continue"),
    ("true", "false"),
    ("True", "False"),
    ("front", "back"),
];

/// A type's arguments are searched for this many tokens.
const MAX_TYPE_TOKENS: usize = 40;

/// The mistakes in the token at `at`.
pub fn at(code: &Code<'_>, at: usize) -> Vec<Change> {
    let text = code.text(at);
    let to = |kind: MistakeKind, others: &[&str]| {
        others.iter().map(|other| code.replaced(kind, at..at + 1, other)).collect()
    };
    let dropped = |tokens: std::ops::Range<usize>| {
        vec![code.described(MistakeKind::Operator, tokens.clone(), "", format!("dropped {}", code.excerpt(tokens)))]
    };
    if let Some(opposite) =
        OPPOSITES.iter().find_map(|&(a, b)| if text == a { Some(b) } else { (text == b).then_some(a) })
    {
        return to(MistakeKind::Operator, &[opposite]);
    }
    let is_python = code.dialect == Dialect::Python;
    match text {
        "<" | ">" if is_type_bracket(code, at) => Vec::new(),
        "<" => to(MistakeKind::Boundary, &["<="]),
        ">" => to(MistakeKind::Boundary, &[">="]),
        "<=" => to(MistakeKind::Boundary, &["<", "=="]),
        ">=" => to(MistakeKind::Boundary, &[">", "=="]),
        "==" | "===" => to(MistakeKind::Boundary, &["<=", ">="]),
        "!=" | "!==" => to(MistakeKind::Boundary, &["<", ">"]),
        ".." if code.dialect == Dialect::Rust => to(MistakeKind::Boundary, &["..="]),
        "..=" => to(MistakeKind::Boundary, &[".."]),
        "range" if is_python => off_by_one_ranges(code, at),
        "&&" if code.follows_operand(at) => to(MistakeKind::Operator, &["||"]),
        "||" if code.follows_operand(at) => to(MistakeKind::Operator, &["&&"]),
        "+=" => to(MistakeKind::Operator, &["=", "-="]),
        "-=" | "*=" => to(MistakeKind::Operator, &["+="]),
        "|=" | "&=" | "^=" => to(MistakeKind::Operator, &["="]),
        "abs" | "llabs" | "labs" | "fabs" if code.before(at) != "." => dropped(at..at + 1),
        "abs" if code.text(at + 2) == ")" && at > 0 => dropped(at - 1..at + 3),
        "abs" if code.before(at - 1) == "Math" => dropped(at - 2..at + 1),
        "not" if is_python => dropped(at..at + 1),
        "!" | "-" if !code.follows_operand(at) && (text == "!" || code.is_name(at + 1)) => dropped(at..at + 1),
        _ if !code.follows_operand(at) => Vec::new(),
        "+" => to(MistakeKind::Operator, &["-"]),
        "-" | "*" => to(MistakeKind::Operator, &["+"]),
        "/" | "//" => to(MistakeKind::Operator, &["*"]),
        "|" | "^" if code.dialect != Dialect::Rust => to(MistakeKind::Operator, &[if text == "|" { "^" } else { "|" }]),
        "%" if !matches!(code.text(at + 2), "(" | "[" | ".") && code.text(at + 1) != "(" => dropped(at..at + 2),
        _ => Vec::new(),
    }
}

/// Python's loops have no comparison to get wrong, so this moves the end of a `range` instead.
fn off_by_one_ranges(code: &Code<'_>, at: usize) -> Vec<Change> {
    let Some(close) = code.partner(at + 1) else { return Vec::new() };
    let commas: Vec<usize> = code.siblings(at + 2).filter(|&token| code.text(token) == ",").collect();
    let end = commas.get(1).copied().unwrap_or(close);
    let change = |(amount, how): (&str, &str)| {
        let description = format!("{} ends one {how}", code.excerpt(at..close + 1));
        code.described(MistakeKind::Boundary, end..end + 1, &format!("{amount}{}", code.text(end)), description)
    };
    [("- 1", "lower"), ("+ 1", "higher")].map(change).into()
}

/// Whether the `<` or `>` at `at` encloses the arguments of a type, as in `vector<int>`.
fn is_type_bracket(code: &Code<'_>, at: usize) -> bool {
    if !matches!(code.dialect, Dialect::Cpp | Dialect::Java | Dialect::Rust) {
        return false;
    }
    let is_opening = code.text(at) == "<";
    for distance in 1..MAX_TYPE_TOKENS {
        let text = code.text(if is_opening { at + distance } else { at.wrapping_sub(distance) });
        if if is_opening { matches!(text, ">" | ">>" | ">>>") } else { text == "<" } {
            return true;
        }
        let is_punctuation = matches!(text, "," | "::" | "." | "<" | ">" | "?" | "&" | "*" | "[" | "]");
        let is_tuple = code.dialect == Dialect::Rust && matches!(text, "(" | ")");
        if !is_punctuation && !is_tuple && !text.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_') {
            break;
        }
    }
    false
}

/// For each short name, the one that stands beside it in some list, like `m` for `n` after `int n, m`.
pub fn partners<'a>(code: &Code<'a>) -> HashMap<&'a str, &'a str> {
    let is_short_name = |at: usize| code.is_name(at) && code.text(at).len() <= 2;
    let mut partners = HashMap::new();
    for at in 0..code.len() {
        let (first, second) = (code.text(at), code.text(at + 2));
        let is_pair = is_short_name(at) && code.text(at + 1) == "," && is_short_name(at + 2) && first != second;
        if is_pair && first.len() == second.len() && !partners.contains_key(first) && !partners.contains_key(second) {
            partners.extend([(first, second), (second, first)]);
        }
    }
    partners
}

/// The mistake of writing a variable's partner, where the variable is compared or calculated with.
pub fn other_variable(code: &Code<'_>, at: usize, partners: &HashMap<&str, &str>) -> Option<Change> {
    let partner = partners.get(code.text(at))?;
    let is_operand = matches!(code.before(at), "<" | "<=" | ">" | ">=" | "==" | "+" | "-" | "*" | "/" | "%")
        || (code.before(at) == "(" && code.before(at - 1) == "range");
    is_operand.then(|| code.replaced(MistakeKind::Variable, at..at + 1, partner))
}
