//! Shows an error, with the line of the file that caused it.

use anstyle::Style;

use super::{Page, style};
use crate::diagnostic::{Error, FileSpan};
use crate::text::{clip, clip_start, visible, width};

/// An error is laid out this wide, so that it is not wrapped or clipped: a path must stay whole to be
/// searched for or clicked.
const UNWRAPPED_WIDTH: usize = 4000;

/// At most this many lines are shown of what a failed tool printed.
const MAX_OUTPUT_LINES: usize = 30;

/// The arrow, the line number and the vertical bars around a quoted line have this style.
const GUTTER_STYLE: Style = style::NOTE;

/// Shows the error's message, and then its place, a tool's output and its help, where it has them.
pub fn show(page: &mut Page, error: &Error) {
    let real_width = page.width;
    page.width = UNWRAPPED_WIDTH;

    page.paragraph((style::BAD.bold(), "error: "), style::BOLD, &error.message);
    if let Some(place) = &error.place {
        show_place(page, place, real_width);
    }
    page.quote(&error.output, MAX_OUTPUT_LINES);
    if let Some(help) = &error.help {
        page.paragraph((style::NOTE.bold(), "help: "), style::PLAIN, help);
    }

    page.width = real_width;
}

/// Shows the file's name and the line, cut to fit `columns`, with carets under the part that is wrong.
fn show_place(page: &mut Page, place: &FileSpan, columns: usize) {
    let (text_before, text_after) = place.text.split_at_checked(place.span.start).unwrap_or((&place.text, ""));
    // The line is taken in two halves, which meet where the wrong part begins.
    let line_start = text_before.rsplit('\n').next().unwrap_or_default();
    let line_rest = text_after.split('\n').next().unwrap_or_default();
    let wrong_part = line_rest.get(..place.span.len()).unwrap_or(line_rest);

    let line_number = place.line().to_string();
    let column_number = line_start.chars().count() + 1;
    let indent = " ".repeat(line_number.len());
    let location = format!("{}:{line_number}:{column_number}", place.path.display());
    page.line(&[(GUTTER_STYLE, &format!("{indent}--> ")), (style::PLAIN, &location)]);

    let gutter = format!("{line_number} | ");
    let line_columns = columns.saturating_sub(gutter.len());
    let shown_start = clip_start(&printable(line_start), line_columns / 2);
    let rest_columns = line_columns - width(&shown_start);
    let shown_rest = clip(&printable(line_rest), rest_columns);
    page.line(&[(GUTTER_STYLE, &gutter), (style::PLAIN, &shown_start), (style::PLAIN, &shown_rest)]);

    let caret_indent = format!("{indent} | {}", " ".repeat(width(&shown_start)));
    let caret_count = width(&printable(wrong_part)).min(rest_columns).max(1);
    page.line(&[(GUTTER_STYLE, &caret_indent), (style::BAD.bold(), &"^".repeat(caret_count))]);
}

/// Turns each tab into one space, and spells out any other invisible character.
fn printable(text: &str) -> String {
    visible(text.replace('\t', " "))
}
