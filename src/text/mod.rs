//! Reads text however people have saved it, and shows it safely.

mod clean;
mod encoding;
mod escape;
mod file;
mod file_names;
mod formula;
mod markdown;
mod misplaced_key;
mod natural;
mod saved;
mod spanned;
mod suggest;
mod toml_file;
mod trim;
mod width;

pub use clean::{Cleaned, Ending, TextFormat, clean, into_clean, with_plain_line_ends};
pub use encoding::{EncodingDoubt, EncodingSetting, TextEncoding, encode};
pub use escape::{defuse_commands, quote, shell_word, visible};
pub use file::{SmallText, read_limited, read_text, text_of};
pub use file_names::NameDecoder;
pub use formula::disable_formulas;
pub use markdown::without_html_comments;
pub use natural::natural_order;
pub use saved::{SavedForm, SavedText};
pub use spanned::Spanned;
pub use suggest::{did_you_mean, nearest};
pub use toml_file::TomlFile;
pub use trim::trim_line_ends;
pub use width::{clip, clip_start, pad, width, wrap};

/// Puts a number before a noun in the right form, as in "1 test" and "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// The last line of `text` that is not blank.
pub fn last_line(text: &str) -> &str {
    text.trim_end().lines().next_back().unwrap_or_default().trim()
}
