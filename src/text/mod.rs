//! Text as people save it, and as it may safely be shown.

mod clean;
mod escape;
mod natural;
mod spanned;
mod suggest;
mod toml_file;
mod width;

pub use clean::{Ending, clean, clean_source, into_clean, read_limited, read_text};
pub use escape::{defuse_commands, quote, visible};
pub use natural::natural_order;
pub use spanned::Spanned;
pub use suggest::{did_you_mean, nearest};
pub use toml_file::TomlFile;
pub use width::{clip, clip_start, pad, width, wrap};

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The last line of `text` that is not blank.
pub fn last_line(text: &str) -> &str {
    text.trim_end().lines().next_back().unwrap_or_default().trim()
}
