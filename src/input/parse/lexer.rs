//! Cuts a description into indented lines of tokens.

use std::ops::Range;

use crate::diagnostic::{Error, Result};
use crate::input::expr::Number;
use crate::input::script::DescriptionSource;
use crate::text::quote;

const MAX_TOKENS: usize = 5000;
/// How many spaces a tab counts for in indentation.
const TAB_WIDTH: usize = 4;

/// What sort of text a token is.
#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    Number(Number),
    Quoted,
    Symbol,
}

/// One word, number, quoted text or symbol of a description.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// The token's text. For quoted text, this leaves out the quotes.
    pub text: &'a str,
    pub span: Range<usize>,
    pub follows_space: bool,
}

/// The tokens of one line, and how far they have been read.
#[derive(Clone)]
pub struct TokenLine<'a> {
    pub script: &'a DescriptionSource,
    pub indent: usize,
    tokens: Vec<Token<'a>>,
    /// The index of the first token that has not been taken.
    next: usize,
}

/// Returns the lines that have tokens. A `#` begins a comment. A `;` begins a new line with the same
/// indentation, so that a description fits on a command line.
pub fn tokenize(script: &DescriptionSource) -> Result<Vec<TokenLine<'_>>> {
    let mut lines = Vec::new();
    let mut token_count = 0;
    let mut line_start = 0;
    for text in script.text.split_inclusive('\n') {
        let indent = indentation(text);
        let line_end = line_start + text.len();
        let mut line = TokenLine::new(script, indent);
        let mut position = line_start;
        while let Some(token) = first_token(script, position..line_end)? {
            token_count += 1;
            if token_count > MAX_TOKENS {
                let message = format!("a description may have {MAX_TOKENS} words and symbols at most");
                return Err(script.error(token.span, message));
            }
            position = token.span.end;
            if token.kind == TokenKind::Symbol && token.text == ";" {
                lines.push(line);
                line = TokenLine::new(script, indent);
            } else {
                line.tokens.push(token);
            }
        }
        lines.push(line);
        line_start = line_end;
    }
    lines.retain(|line| !line.tokens.is_empty());
    Ok(lines)
}

fn indentation(line: &str) -> usize {
    let leading = line.chars().take_while(|letter| letter.is_whitespace());
    leading.map(|letter| if letter == '\t' { TAB_WIDTH } else { 1 }).sum()
}

/// Reads the first token in `span` of the script. Returns `None` if only whitespace or a comment is there.
fn first_token(script: &DescriptionSource, span: Range<usize>) -> Result<Option<Token<'_>>> {
    let rest = script.text[span.clone()].trim_start();
    let start = span.end - rest.len();
    let first = match rest.chars().next() {
        None | Some('#') => return Ok(None),
        Some(first) => first,
    };
    let (kind, length) = scan(rest, first).map_err(|why| script.error(start..start + first.len_utf8(), why))?;
    let text = if kind == TokenKind::Quoted { &rest[1..length - 1] } else { &rest[..length] };
    Ok(Some(Token { kind, text, span: start..start + length, follows_space: start > span.start }))
}

/// Finds the kind and the length in bytes of the token that `text` begins with. `first` is its first letter.
fn scan(text: &str, first: char) -> Result<(TokenKind, usize), String> {
    if first == '"' || first == '\'' {
        let inner_length = text[1..].find(first).ok_or("this quote is never closed")?;
        Ok((TokenKind::Quoted, inner_length + 2))
    } else if first.is_ascii_digit() {
        let written = &text[..end_of_number(text)];
        match parse_number(written) {
            Some(number) => Ok((TokenKind::Number(number), written.len())),
            None => Err(format!(
                "{} is not a number; write it like 200000, 2e5 or 0.5, and a product like 2*n",
                quote(written)
            )),
        }
    } else if first.is_alphabetic() || first == '_' {
        Ok((TokenKind::Word, end_of_word(text, 0)))
    } else if ["..", "<=", ">=", "==", "!="].iter().any(|symbol| text.starts_with(symbol)) {
        Ok((TokenKind::Symbol, 2))
    } else if first.is_ascii_punctuation() {
        Ok((TokenKind::Symbol, 1))
    } else {
        Err(format!("{} has no meaning here", quote(first.to_string())))
    }
}

/// Finds the end of the letters, digits and underscores that begin at `start`.
fn end_of_word(text: &str, start: usize) -> usize {
    match text[start..].find(|letter: char| !letter.is_alphanumeric() && letter != '_') {
        Some(length) => start + length,
        None => text.len(),
    }
}

/// Finds the end of the number that `text` begins with. Letters that touch the number count as part of
/// it, so that `2n` is refused as a whole.
fn end_of_number(text: &str) -> usize {
    let has_symbol_and_digit_at = |position: usize, symbol: char| match text[position..].strip_prefix(symbol) {
        Some(rest) => rest.starts_with(|letter: char| letter.is_ascii_digit()),
        None => false,
    };
    let mut end = end_of_word(text, 0);
    if has_symbol_and_digit_at(end, '.') {
        end = end_of_word(text, end + 1);
    }
    if text[..end].ends_with(['e', 'E']) && has_symbol_and_digit_at(end, '-') {
        end = end_of_word(text, end + 1);
    }
    end
}

/// Parses a number like `200_000`, `2e5`, `0.5` or `1e-9`. It may have up to 18 decimal places.
fn parse_number(text: &str) -> Option<Number> {
    let text = text.replace('_', "").to_lowercase();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let exponent: i8 = exponent.parse().ok()?;
    let places = fraction.len() as i64 - i64::from(exponent);
    match places {
        ..=0 => {
            let factor = 10i128.checked_pow(places.unsigned_abs() as u32)?;
            Some(Number::whole(digits.checked_mul(factor)?))
        }
        1..=18 => Some(Number { digits, places: places as u32 }),
        _ => None,
    }
}

impl<'a> TokenLine<'a> {
    fn new(script: &'a DescriptionSource, indent: usize) -> Self {
        Self { script, indent, tokens: Vec::new(), next: 0 }
    }

    /// Looks at a token without taking it. `ahead` is 0 for the next one.
    pub fn peek(&self, ahead: usize) -> Option<&Token<'a>> {
        self.tokens.get(self.next + ahead)
    }

    /// The text of the next token, which is empty at the end of the line.
    pub fn next_text(&self) -> &'a str {
        self.peek(0).map_or("", |token| token.text)
    }

    pub fn is_at_end(&self) -> bool {
        self.peek(0).is_none()
    }

    /// Whether the token at `ahead` is this keyword or symbol. Quoted text is neither.
    pub fn is_at(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| token.kind != TokenKind::Quoted && token.text == text)
    }

    /// Whether the token at `ahead` is a `*` after a space, which in a field begins the count of a list.
    pub fn is_at_spaced_star(&self, ahead: usize) -> bool {
        self.is_at(ahead, "*") && self.peek(ahead).is_some_and(|star| star.follows_space)
    }

    /// Whether the token at `ahead` is `keyword`, and a condition follows. Without one, the word is a name or a choice.
    pub fn is_at_condition(&self, ahead: usize, keyword: &str) -> bool {
        let shows_condition = |at: usize| {
            let is_call = (self.is_at(at, "all") || self.is_at(at, "any")) && self.is_at(at + 1, "(");
            is_call || ["<", "<=", ">", ">=", "==", "!=", "="].iter().any(|symbol| self.is_at(at, symbol))
        };
        let mut later = ahead + 1..self.tokens.len() - self.next;
        self.is_at(ahead, keyword) && !self.is_at(ahead + 1, ":") && later.any(shows_condition)
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        let token = self.peek(0)?.clone();
        self.next += 1;
        Some(token)
    }

    /// Takes the next token if it is of a kind that `is_wanted`.
    pub fn take_kind(&mut self, is_wanted: impl Fn(&TokenKind) -> bool) -> Option<Token<'a>> {
        if is_wanted(&self.peek(0)?.kind) { self.take() } else { None }
    }

    /// Takes the next token if it is this keyword or symbol, and says whether it was.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is_at(0, text);
        if is_next {
            self.next += 1;
        }
        is_next
    }

    /// Takes this keyword or symbol, and fails if something else is next.
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Fails if a token is left. `what` tells the user what could have come in its place.
    pub fn expect_end(&self, what: &str) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected(what)) }
    }

    /// The offset in the script where the next token begins, or where the last one ends.
    pub fn position(&self) -> usize {
        match self.peek(0) {
            Some(token) => token.span.start,
            None => self.end_of_taken(),
        }
    }

    /// The span from `start` to the end of the last token that was taken.
    pub fn span_since(&self, start: usize) -> Range<usize> {
        start..self.end_of_taken().max(start)
    }

    fn end_of_taken(&self) -> usize {
        self.tokens[..self.next].last().map_or(0, |token| token.span.end)
    }

    /// Makes an error that points at the tokens that were taken from `start` on.
    pub fn error_since(&self, start: usize, message: impl Into<String>) -> Error {
        self.script.error(self.span_since(start), message)
    }

    /// Makes an error that says that `what` should come next.
    pub fn expected(&self, what: &str) -> Error {
        match self.peek(0) {
            Some(token) => {
                self.script.error(token.span.clone(), format!("expected {what}, found {}", quote(token.text)))
            }
            None => {
                let end = self.position();
                self.script.error(end..end, format!("expected {what} before the line ends"))
            }
        }
    }
}
