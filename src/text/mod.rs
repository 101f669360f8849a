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
pub use file_names::{JUNK_NAMES, NameDecoder, is_hidden_or_junk};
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

/// Joins the first `shown` of `names` with commas, and says how many more there are, as in "a, b and 3 more".
pub fn list_first(names: &[impl AsRef<str>], shown: usize) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.len().saturating_sub(shown) {
        // One more name takes no more room than saying that it is left out.
        0 | 1 => names.join(", "),
        left_out => format!("{} and {left_out} more", names[..shown].join(", ")),
    }
}

/// The runs of digits in `text`.
pub fn numbers_in(text: &str) -> Vec<&str> {
    text.split(|letter: char| !letter.is_ascii_digit()).filter(|number| !number.is_empty()).collect()
}

/// The last line of `text` that is not blank.
pub fn last_line(text: &str) -> &str {
    text.trim_end().lines().next_back().unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    use super::list_first;

    #[test]
    fn a_list_never_leaves_out_only_one_name() {
        let names = ["a", "b", "c", "d"];
        assert_eq!(list_first(&names[..1], 2), "a");
        assert_eq!(list_first(&names[..3], 2), "a, b, c");
        assert_eq!(list_first(&names, 2), "a, b and 2 more");
    }
}
