//! Compares an output with an answer, in constant memory, and cuts out the place where they part.

mod cursor;
mod excerpt;
mod kattis;
mod lines;
mod message;
mod number;
mod walk;

use std::ops::Range;

use serde::Serialize;

pub use excerpt::{DiffRow, Excerpt, Side};
pub use message::describe;
pub use number::decimal;
pub use walk::compare;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Mode {
    /// Ignores whitespace at the ends of lines and of the file.
    #[default]
    Lines,
    Tokens,
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct CompareRules {
    pub mode: Mode,
    /// Absolute or relative.
    pub tolerance: Option<f64>,
    /// Instead of `tolerance`.
    pub kattis: Option<kattis::Kattis>,
}

impl CompareRules {
    pub const TOKENS: Self = Self { mode: Mode::Tokens, tolerance: None, kattis: None };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MismatchKind {
    /// The two tokens differ, or one side has no more.
    Token,
    /// The output's line ends where the answer's goes on.
    ShortLine,
    LongLine,
    /// Every token is right.
    Whitespace,
}

/// The first difference that matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub kind: MismatchKind,
    pub output: Spot,
    pub answer: Spot,
}

/// Byte offsets in one of the two texts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    /// Somewhere in the line to show first.
    pub anchor: u64,
    /// The token or whitespace at fault; empty if that is missing.
    pub mark: Range<u64>,
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_space(byte)).filter(|token| !token.is_empty())
}
