//! The result of a comparison that found a difference.

use std::ops::Range;

/// The first difference between an output and an answer that the rules do not forgive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub kind: MismatchKind,
    pub output: MismatchLocation,
    pub answer: MismatchLocation,
}

/// In what way an output differs from the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MismatchKind {
    /// The two tokens differ, or one side has no more tokens.
    Token,
    /// The output's line ends where the answer's goes on.
    ShortLine,
    /// The output's line goes on where the answer's ends.
    LongLine,
    /// Every token is right, but the whitespace between them is not.
    Whitespace,
}

/// Where a mismatch is in one of the two texts, in byte offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MismatchLocation {
    /// An offset in the line that a diff should begin with.
    pub anchor: u64,
    /// The token or whitespace at fault. It is empty if the fault is that something is missing.
    pub mark: Range<u64>,
}

impl MismatchLocation {
    /// The location of something that is missing at `offset`.
    pub(super) fn missing_at(offset: u64) -> Self {
        Self { anchor: offset, mark: offset..offset }
    }

    /// The location that marks these bytes, and whose diff begins with their first line.
    pub(super) fn marking(mark: Range<u64>) -> Self {
        Self { anchor: mark.start, mark }
    }
}
