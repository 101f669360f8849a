//! Mistakes in whole statements: one that is missing, a branch or a part of a condition that is missing, and state that
//! is left over from the last case.

use std::ops::Range;

use super::code::{Code, Dialect};
use super::{Change, MistakeKind};

const ASSIGNMENTS: [&str; 13] = ["=", "+=", "-=", "*=", "/=", "//=", "%=", "|=", "&=", "^=", "<<=", ">>=", ":="];
/// A program that reads less fails on any test, so statements with these words stay.
const READING_WORDS: [&str; 12] = [
    "scanf",
    "cin",
    "input",
    "readline",
    "readLine",
    "read_line",
    "read_to_string",
    "Scan",
    "Fscan",
    "nextInt",
    "stdin",
    "gets",
];
const RESETTING_WORDS: [&str; 5] = ["memset", "clear", "fill", "assign", "reset"];
/// An initial value that has no other names than these does not depend on the case.
const EMPTY_VALUE_WORDS: [&str; 17] = [
    "true",
    "false",
    "True",
    "False",
    "set",
    "dict",
    "list",
    "deque",
    "Counter",
    "Map",
    "Set",
    "Vec",
    "HashMap",
    "HashSet",
    "ArrayList",
    "StringBuilder",
    "vec",
];

/// The mistakes in the statement or the condition that begins at `at`.
pub fn at(code: &Code<'_>, at: usize) -> Vec<Change> {
    if matches!(code.text(at), "if" | "elif" | "while") {
        return condition(code, at).map(|tokens| branch_mistakes(code, at, tokens)).unwrap_or_default();
    }
    if code.text(at) == "for" {
        return loop_ends_early(code, at).into_iter().collect();
    }
    let Some(tokens) = statement(code, at) else { return Vec::new() };
    if tokens.clone().any(|token| READING_WORDS.contains(&code.text(token))) {
        return Vec::new();
    }
    dropped(code, tokens.clone()).into_iter().chain(kept_from_last_case(code, tokens)).collect()
}

/// The tokens of the condition after the `if` or `while` at `keyword`, without the brackets that C puts around them.
fn condition(code: &Code<'_>, keyword: usize) -> Option<Range<usize>> {
    let opener = match code.dialect {
        Dialect::Python => ":",
        Dialect::Rust | Dialect::Go => "{",
        _ => return Some(keyword + 2..code.partner(keyword + 1)?).filter(|tokens| !tokens.is_empty()),
    };
    let is_statement = code.dialect != Dialect::Python || code.begins_line(keyword);
    let end = code.siblings(keyword + 1).find(|&token| code.text(token) == opener).filter(|_| is_statement)?;
    let start = (keyword..end).rfind(|&token| code.text(token) == ";").unwrap_or(keyword) + 1;
    (start < end && code.text(start) != "let").then_some(start..end)
}

fn branch_mistakes(code: &Code<'_>, keyword: usize, condition: Range<usize>) -> Vec<Change> {
    let mut changes = Vec::new();
    if code.text(keyword) == "while" {
        changes.push(code.replaced(MistakeKind::Branch, keyword..keyword + 1, "if"));
    } else if code.text(condition.start) != "__name__" {
        let written = &code.source[code.bytes(condition.clone())];
        let constants = match code.dialect {
            Dialect::C => ["0".to_owned(), "1".to_owned()],
            Dialect::Python => ["False".to_owned(), "True".to_owned()],
            // Go refuses a variable that is no longer used.
            Dialect::Go => [format!("false && ({written})"), format!("true || ({written})")],
            _ => ["false".to_owned(), "true".to_owned()],
        };
        for (constant, how) in constants.iter().zip(["never", "always"]) {
            let description = format!("{} {how} holds", code.excerpt(condition.clone()));
            changes.push(code.described(MistakeKind::Branch, condition.clone(), constant, description));
        }
    }

    let is_joint = |&token: &usize| matches!(code.text(token), "&&" | "||" | "and" | "or");
    let joints: Vec<usize> =
        code.siblings(condition.start).take_while(|&token| token < condition.end).filter(is_joint).collect();
    let ends = joints.iter().skip(1).copied().chain([condition.end]);
    let later_parts = joints.iter().zip(ends).map(|(&joint, end)| joint..end);
    for part in joints.first().map(|&joint| condition.start..joint + 1).into_iter().chain(later_parts) {
        let description = format!("dropped {}", code.excerpt(part.clone()));
        changes.push(code.described(MistakeKind::Branch, part, "", description));
    }
    changes
}

/// The change by which a loop like `for (i = 0; i < n; i++)` ends half way.
fn loop_ends_early(code: &Code<'_>, keyword: usize) -> Option<Change> {
    let header = if code.text(keyword + 1) == "(" { keyword + 2 } else { keyword + 1 };
    let mut separators =
        code.siblings(header).take_while(|&token| code.text(token) != "{").filter(|&token| code.text(token) == ";");
    let condition = separators.next()? + 1..separators.next()?;
    let bound = condition.start + 2..condition.end;
    let is_plain =
        matches!(code.text(condition.start + 1), "<" | "<=") && !bound.clone().any(|token| code.text(token) == "&&");
    if !is_plain || bound.is_empty() || code.dialect == Dialect::Python {
        return None;
    }
    let halved = format!("({}) / 2", &code.source[code.bytes(bound.clone())]);
    Some(code.described(MistakeKind::SmallLimit, bound, &halved, format!("{} ends half way", code.excerpt(condition))))
}

/// The tokens of the statement that begins at `start`, with its `;`, if one begins there that has no block.
fn statement(code: &Code<'_>, start: usize) -> Option<Range<usize>> {
    let ends_at_line_end = matches!(code.dialect, Dialect::Python | Dialect::Go | Dialect::JavaScript);
    let is_line_break = |at: usize| {
        let is_complete = code.follows_operand(at) || matches!(code.before(at), "++" | "--" | "}" | "return");
        ends_at_line_end && code.begins_line(at) && is_complete && code.text(at) != "."
    };
    let is_python = code.dialect == Dialect::Python;
    let is_in_block = match code.parent(start) {
        Some(bracket) => !is_python && code.text(bracket) == "{",
        None => is_python || code.dialect == Dialect::JavaScript,
    };
    let follows_header = code.before(start) == ")"
        && code.partner(start - 1).is_some_and(|opener| matches!(code.before(opener), "if" | "for" | "while"));
    let follows_end =
        matches!(code.before(start), ";" | ":") || (!is_python && matches!(code.before(start), "{" | "}" | "else"));
    let is_header =
        matches!(code.text(start), "for" | "else" | "do" | "switch" | "case" | "def" | "class" | "loop" | "match");
    if !is_in_block || is_header || !(follows_end || (follows_header && !is_python) || is_line_break(start)) {
        return None;
    }

    let mut end = start;
    for token in code.siblings(start) {
        if token > start && is_line_break(token) {
            return Some(start..token);
        }
        end = code.partner(token).unwrap_or(token) + 1;
        if code.text(token) == ";" {
            return Some(start..end);
        }
    }
    (ends_at_line_end && end > start).then_some(start..end)
}

/// The change that leaves a statement out. A declaration stays, since nothing would compile without it.
fn dropped(code: &Code<'_>, tokens: Range<usize>) -> Option<Change> {
    let start = tokens.start;
    let mut after_name = start + 1;
    while code.text(after_name) == "::" {
        after_name += 2;
    }
    let next = code.text(after_name);
    let is_first_mention = !(0..start).any(|earlier| code.text(earlier) == code.text(start));
    let is_droppable = match code.text(start) {
        "break" | "continue" | "++" | "--" | "*" => true,
        // Only an early return matters, and that is followed by more than the end of the file.
        "return" => tokens.len() <= 3 && tokens.end + 1 < code.len() && !code.is_name(start + 1),
        _ if !code.is_name(start) || next == ":=" || (next == "=" && is_first_mention) => false,
        _ => ASSIGNMENTS.contains(&next) || matches!(next, "++" | "--" | "(" | "[" | "." | "->" | "!" | "<<"),
    };
    let is_reset = tokens.clone().any(|token| RESETTING_WORDS.contains(&code.text(token)))
        || (next == "=" && is_empty_value(code, after_name + 1..tokens.end));
    let kind = if is_reset { MistakeKind::StaleState } else { MistakeKind::Statement };
    let nothing = if code.dialect == Dialect::Python { "pass" } else { "{}" };
    is_droppable.then(|| code.described(kind, tokens.clone(), nothing, format!("dropped {}", code.excerpt(tokens))))
}

fn is_empty_value(code: &Code<'_>, mut tokens: Range<usize>) -> bool {
    tokens.all(|token| !code.is_name(token) || EMPTY_VALUE_WORDS.contains(&code.text(token)))
}

/// The change by which a variable that gets an empty value for each case gets it only once.
fn kept_from_last_case(code: &Code<'_>, tokens: Range<usize>) -> Option<Change> {
    let start = tokens.start;
    let equals = code
        .siblings(start)
        .take_while(|&token| token < tokens.end)
        .find(|&token| matches!(code.text(token), "=" | ":="));
    let is_declaration = match code.dialect {
        Dialect::Python => equals == Some(start + 1),
        Dialect::Go => code.text(start) == "var" || code.text(start + 1) == ":=",
        _ => matches!(code.text(start + 1), "<" | "::" | "mut" | "long") || code.is_name(start + 1),
    };
    let is_empty = match equals {
        Some(equals) => is_empty_value(code, equals + 1..tokens.end),
        // A container of C++ starts empty.
        None => {
            code.dialect == Dialect::Cpp && matches!(code.before(tokens.end.saturating_sub(2)), ">" | ">>" | "string")
        }
    };
    if !is_declaration || !is_empty || matches!(code.text(start), "return" | "static" | "typedef" | "using") {
        return None;
    }

    let written = &code.source[code.bytes(tokens.clone())];
    let description = format!("{} only once", code.excerpt(tokens.clone()));
    let kind = MistakeKind::StaleState;
    let Some(header) = enclosing_loop(code, start) else {
        // A function that solves one case can keep its state only in C and C++.
        let function = code.parent(start).and_then(|brace| code.partner(brace.checked_sub(1)?))?;
        let may_be_static =
            code.dialect.is_c_or_cpp() && code.parent(function).is_none() && code.before(function) != "main";
        return may_be_static.then(|| code.described(kind, tokens, &format!("static {written}"), description));
    };
    let mut change =
        code.described(kind, tokens, if code.dialect == Dialect::Python { "pass" } else { "" }, description);
    let place = code.bytes(header..header + 1).start;
    change.edits.insert(0, (place..place, format!("{written}\n{}", code.indentation(header))));
    Some(change)
}

/// The `for` or `while` in whose own block the statement at `start` stands.
fn enclosing_loop(code: &Code<'_>, start: usize) -> Option<usize> {
    let header = if code.dialect == Dialect::Python {
        let is_outer = |&at: &usize| code.indentation(at).len() < code.indentation(start).len();
        (0..start).rev().filter(|&at| code.begins_line(at) && code.parent(at).is_none()).find(is_outer)?
    } else {
        let brace = code.parent(start)?;
        match code.dialect {
            Dialect::Rust | Dialect::Go => (0..=brace).rfind(|&at| code.begins_line(at))?,
            _ => code.partner(brace.checked_sub(1)?)?.checked_sub(1)?,
        }
    };
    matches!(code.text(header), "for" | "while" | "loop").then_some(header)
}
