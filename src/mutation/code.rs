//! A source file as tokens that know their place, and the brackets around them.

use std::collections::HashMap;
use std::ops::Range;

use super::{Change, MistakeKind};
use crate::program::Syntax;
use crate::text::clip;

/// Longer operators come first, since each begins with a shorter one.
const OPERATORS: [&str; 31] = [
    "===", "!==", "<<=", ">>=", ">>>", "//=", "**=", "..=", "...", "==", "!=", "<=", ">=", "&&", "||", "++", "--",
    "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", ">>", "=>", ":=", "..", "<<", "->",
];

/// After these words an operand begins, so a `-` is a sign and a `*` no product.
const KEYWORDS: [&str; 27] = [
    "return", "case", "in", "if", "elif", "else", "while", "for", "and", "or", "not", "do", "let", "var", "const",
    "mut", "new", "yield", "range", "match", "as", "int", "char", "long", "void", "double", "auto",
];

/// A line that begins with one of these only names what the program uses.
const IMPORT_WORDS: [&str; 5] = ["import", "from", "package", "use", "extern"];
/// A line with one of these only makes the program quicker, or gives it room.
const TUNING_WORDS: [&str; 4] = ["sync_with_stdio", "tie", "setrecursionlimit", "stack_size"];

/// The languages that can be mutated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cpp,
    Java,
    Rust,
    Go,
    JavaScript,
    Python,
}

impl Dialect {
    pub fn of(family: &str) -> Option<Self> {
        Some(match family {
            "c" => Self::C,
            "cpp" => Self::Cpp,
            "java" => Self::Java,
            "rust" => Self::Rust,
            "go" => Self::Go,
            "javascript" => Self::JavaScript,
            "python" | "pypy" => Self::Python,
            _ => return None,
        })
    }

    pub fn is_c_or_cpp(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    pub fn syntax(self) -> Syntax {
        match self {
            Self::Python => Syntax::Python,
            Self::JavaScript => Syntax::JavaScript,
            _ => Syntax::LikeC,
        }
    }
}

struct Token {
    bytes: Range<usize>,
    line: usize,
    /// For a bracket, the index of its partner.
    partner: Option<usize>,
    /// The index of the innermost bracket that is open here.
    parent: Option<usize>,
}

/// The tokens of a file, without its comments. A token is named by its index, and beyond the last one lies empty text.
pub struct Code<'a> {
    pub source: &'a str,
    pub dialect: Dialect,
    tokens: Vec<Token>,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a str, dialect: Dialect) -> Self {
        let mut code = Self { source, dialect, tokens: Vec::new() };
        let mut open_brackets: Vec<usize> = Vec::new();
        let mut line = 1;
        let mut counted_to = 0;
        for bytes in token_ranges(source, dialect) {
            line += source[counted_to..bytes.start].matches('\n').count();
            counted_to = bytes.start;
            let index = code.tokens.len();
            let text = &source[bytes.clone()];
            let partner = if matches!(text, ")" | "]" | "}") { open_brackets.pop() } else { None };
            if let Some(opener) = partner {
                code.tokens[opener].partner = Some(index);
            }
            code.tokens.push(Token { bytes, line, partner, parent: open_brackets.last().copied() });
            if matches!(text, "(" | "[" | "{") {
                open_brackets.push(index);
            }
        }
        code
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.source[token.bytes.clone()])
    }

    /// The text of the token before `at`.
    pub fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    pub fn line(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(0, |token| token.line)
    }

    pub fn begins_line(&self, at: usize) -> bool {
        self.line(at.wrapping_sub(1)) != self.line(at)
    }

    /// The spaces and tabs at the start of the token's line.
    pub fn indentation(&self, at: usize) -> &'a str {
        let before = &self.source[..self.bytes(at..at + 1).start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        self.tokens.get(at)?.partner
    }

    pub fn parent(&self, at: usize) -> Option<usize> {
        self.tokens.get(at)?.parent
    }

    /// The tokens from `start` on that are not inside a further bracket, up to the end of the bracket around `start`.
    pub fn siblings(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| Some(self.partner(at).filter(|&partner| partner > at).unwrap_or(at) + 1);
        let is_inside = |&at: &usize| at < self.len() && !matches!(self.text(at), ")" | "]" | "}");
        std::iter::successors(Some(start), next).take_while(is_inside)
    }

    /// The bytes from the first of `tokens` to the last. In broken code, some may lie beyond the end.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.tokens.get(tokens.start).map_or(self.source.len(), |first| first.bytes.start);
        let end = self.tokens.get(tokens.end.wrapping_sub(1)).map_or(self.source.len(), |last| last.bytes.end);
        start..end.max(start)
    }

    /// The start of `tokens` on one line, for a description.
    pub fn excerpt(&self, tokens: Range<usize>) -> String {
        let words: Vec<&str> = self.source[self.bytes(tokens)].split_whitespace().collect();
        clip(&words.join(" "), 40)
    }

    pub fn is_name(&self, at: usize) -> bool {
        let text = self.text(at);
        text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') && !KEYWORDS.contains(&text)
    }

    /// Whether an operand ends just before `at`, so that an operator there has two sides.
    pub fn follows_operand(&self, at: usize) -> bool {
        let before = self.before(at);
        self.is_name(at.wrapping_sub(1))
            || before.starts_with(|letter: char| letter.is_ascii_digit() || "\"')]".contains(letter))
    }

    /// The change that puts `replacement` in the place of `tokens`.
    pub fn replaced(&self, kind: MistakeKind, tokens: Range<usize>, replacement: &str) -> Change {
        let description = format!("{} to {replacement}", self.excerpt(tokens.clone()));
        self.described(kind, tokens, replacement, description)
    }

    pub fn described(&self, kind: MistakeKind, tokens: Range<usize>, replacement: &str, description: String) -> Change {
        // Spaces keep `a+-b` from becoming `a--b`. In Python, one at the start of a line would indent it.
        let gap = if self.begins_line(tokens.start) { "" } else { " " };
        let edit = (self.bytes(tokens.clone()), format!("{gap}{replacement} "));
        Change { kind, line: self.line(tokens.start), description, edits: vec![edit] }
    }

    /// The tokens in which a mistake could matter. Many programs begin with macros and functions that they never use.
    pub fn used_tokens(&self) -> Vec<usize> {
        let mut mentions: HashMap<&str, usize> = HashMap::new();
        for at in 0..self.len() {
            *mentions.entry(self.text(at)).or_default() += 1;
        }
        let is_unused = |at: usize| self.is_name(at) && mentions[self.text(at)] == 1;
        let mut used = Vec::new();
        let mut at = 0;
        while at < self.len() {
            if self.begins_line(at) {
                let line_end = (at..self.len()).find(|&later| self.line(later) != self.line(at)).unwrap_or(self.len());
                let is_directive = self.text(at) == "#" && (self.text(at + 1) != "define" || is_unused(at + 2));
                let is_tuning =
                    line_end - at < 30 && (at..line_end).any(|word| TUNING_WORDS.contains(&self.text(word)));
                if is_directive || is_tuning || IMPORT_WORDS.contains(&self.text(at)) {
                    at = line_end;
                    continue;
                }
            }
            match self.end_of_function(at) {
                Some(end)
                    if is_unused(at) && self.parent(at).is_none() && !["main", "init"].contains(&self.text(at)) =>
                {
                    at = end
                }
                _ => used.push(at),
            }
            at += 1;
        }
        used
    }

    /// The brace that closes the function whose name is at `at`, if one is defined there.
    fn end_of_function(&self, at: usize) -> Option<usize> {
        let parameters_end = self.partner(at + 1).filter(|_| self.text(at + 1) == "(")?;
        let is_defined = self.dialect != Dialect::Python && !self.begins_line(at) && self.follows_type(at);
        if is_defined && self.text(parameters_end + 1) == "{" { self.partner(parameters_end + 1) } else { None }
    }

    fn follows_type(&self, at: usize) -> bool {
        self.before(at).starts_with(char::is_alphabetic) && self.before(at) != "else"
    }
}

/// Where the tokens are. [`Syntax`] leaves most operators and numbers in pieces, which are joined here.
fn token_ranges(source: &str, dialect: Dialect) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for piece in dialect.syntax().token_ranges(source) {
        let done = ranges.last().map_or(0, |last| last.end);
        if piece.end <= done {
            continue;
        }
        let start = piece.start.max(done);
        let rest = &source[start..];
        let length = if rest.starts_with(|letter: char| letter.is_ascii_digit()) {
            number_length(rest)
        } else {
            OPERATORS
                .iter()
                .find(|operator| rest.starts_with(**operator))
                .map_or(piece.end - start, |found| found.len())
        };
        ranges.push(start..start + length);
    }
    ranges
}

/// The length of a number like `1'000`, `0.5` or `1e-9`.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |at: usize| {
        let precedes_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        match bytes[at] {
            b'.' | b'\'' => precedes_digit,
            b'-' | b'+' => precedes_digit && bytes[at - 1].eq_ignore_ascii_case(&b'e') && !text.starts_with("0x"),
            other => other.is_ascii_alphanumeric() || other == b'_',
        }
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}
