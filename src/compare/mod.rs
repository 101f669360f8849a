//! Compares a program's output with the expected answer in constant memory, and shows where they differ.

mod cursor;
mod excerpt;
mod kattis;
mod lines;
mod message;
mod mismatch;
mod number;
mod rules;
#[cfg(test)]
mod tests;
mod text;
mod walk;

pub use excerpt::{DiffRow, DiffSide, Excerpt};
pub use message::describe;
pub use mismatch::{Mismatch, MismatchKind};
pub use number::parse_decimal;
pub use rules::{CompareRules, WhitespaceMode};
pub use text::tokens;
pub use walk::compare;
