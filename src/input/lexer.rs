//! Cuts a description into indented lines of tokens.

use std::ops::Range;

use super::expr::Number;
use super::script::Script;
use crate::diagnostic::{Error, Result};
use crate::text::quote;

const MOST_TOKENS: usize = 5000;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number(Number),
    Quoted,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without its quotes.
    pub text: &'a str,
    pub span: Range<usize>,
    pub follows_space: bool,
}

/// A line's tokens, and how far they have been read.
#[derive(Clone)]
pub struct Line<'a> {
    pub script: &'a Script,
    pub indent: usize,
    tokens: Vec<Token<'a>>,
    next: usize,
}

/// `;` begins a new line with the same indentation, so that a description fits on a command line.
pub fn lines(script: &Script) -> Result<Vec<Line<'_>>> {
    let (mut lines, mut at, mut total) = (Vec::new(), 0, 0);
    for text in script.text.split_inclusive('\n') {
        let indent = text
            .chars()
            .take_while(|letter| letter.is_whitespace())
            .map(|letter| if letter == '\t' { 4 } else { 1 })
            .sum();
        let (mut rest, end) = (text, at + text.len());
        lines.push(Line { script, indent, tokens: Vec::new(), next: 0 });
        while let Some(first) = rest.trim_start().chars().next().filter(|&first| first != '#') {
            let start = end - rest.trim_start().len();
            let (kind, length) =
                scan(rest.trim_start(), first).map_err(|why| script.error(start..start + first.len_utf8(), why))?;
            let quotes = usize::from(kind == Kind::Quoted);
            let token = Token {
                kind,
                text: &script.text[start + quotes..start + length - quotes],
                span: start..start + length,
                follows_space: start > end - rest.len(),
            };
            total += 1;
            if total > MOST_TOKENS {
                return Err(
                    script.error(token.span, format!("a description may have {MOST_TOKENS} words and symbols at most"))
                );
            }
            match lines.last_mut() {
                Some(line) if first != ';' => line.tokens.push(token),
                _ => lines.push(Line { script, indent, tokens: Vec::new(), next: 0 }),
            }
            rest = &script.text[start + length..end];
        }
        at = end;
    }
    lines.retain(|line| !line.tokens.is_empty());
    Ok(lines)
}

fn scan(text: &str, first: char) -> Result<(Kind, usize), String> {
    let word = |from: usize| {
        text[from..]
            .find(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .map_or(text.len(), |end| from + end)
    };
    match first {
        '"' | '\'' => Ok((Kind::Quoted, text[1..].find(first).ok_or("this quote is never closed")? + 2)),
        '0'..='9' => {
            let continues = |end: usize, start: &str| {
                text[end..].strip_prefix(start).is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
            };
            let mut end = word(0);
            end = if continues(end, ".") { word(end + 1) } else { end };
            end = if text[..end].ends_with(['e', 'E']) && continues(end, "-") { word(end + 1) } else { end };
            let advice = || {
                format!(
                    "{} is not a number; write it like 200000, 2e5 or 0.5, and a product like 2*n",
                    quote(&text[..end])
                )
            };
            Ok((Kind::Number(number(&text[..end]).ok_or_else(advice)?), end))
        }
        _ if first.is_alphabetic() || first == '_' => Ok((Kind::Word, word(0))),
        _ if text.starts_with("..") || text.starts_with("<=") => Ok((Kind::Symbol, 2)),
        _ if first.is_ascii_punctuation() => Ok((Kind::Symbol, 1)),
        _ => Err(format!("{} has no meaning here", quote(first.to_string()))),
    }
}

fn number(text: &str) -> Option<Number> {
    let text = text.replace('_', "").to_lowercase();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (digits, places) = (
        format!("{whole}{fraction}").parse::<i128>().ok()?,
        fraction.len() as i64 - i64::from(exponent.parse::<i8>().ok()?),
    );
    match places {
        ..=0 => Some(Number::whole(digits.checked_mul(10i128.checked_pow(places.unsigned_abs() as u32)?)?)),
        1..=18 => Some(Number { digits, places: places as u32 }),
        _ => None,
    }
}

impl<'a> Line<'a> {
    pub fn peek(&self, ahead: usize) -> Option<&Token<'a>> {
        self.tokens.get(self.next + ahead)
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        let token = self.peek(0)?.clone();
        self.next += 1;
        Some(token)
    }

    pub fn is_at(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| token.kind != Kind::Quoted && token.text == text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.is_at(0, text) && self.take().is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_end(&self, otherwise: &str) -> Result<()> {
        self.peek(0).map_or(Ok(()), |_| Err(self.expected(otherwise)))
    }

    /// Where the next token begins, or the line ends.
    pub fn position(&self) -> usize {
        self.peek(0).map_or(self.since(0).end, |token| token.span.start)
    }

    /// From `start` to the end of the last token that was taken.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.tokens[..self.next].last().map_or(start, |token| token.span.end).max(start)
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.peek(0) {
            Some(token) => {
                self.script.error(token.span.clone(), format!("expected {what}, found {}", quote(token.text)))
            }
            None => {
                self.script.error(self.position()..self.position(), format!("expected {what} before the line ends"))
            }
        }
    }
}
