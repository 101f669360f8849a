//! An error, with the line of the file that caused it.

use anstyle::Style;

use super::{Page, style};
use crate::diagnostic::{Error, Place};
use crate::text::{clip, clip_start, visible, width};

pub fn show(page: &mut Page, error: &Error) {
    // Never wrapped or clipped: a path must stay whole to be searched for or clicked.
    let columns = std::mem::replace(&mut page.width, 4000);
    page.paragraph((style::BAD.bold(), "error: "), style::BOLD, &error.message);
    if let Some(place) = &error.place {
        show_place(page, place, columns);
    }
    page.quote(&error.output, 30);
    if let Some(help) = &error.help {
        page.paragraph((style::NOTE.bold(), "help: "), style::PLAIN, help);
    }
    page.width = columns;
}

fn show_place(page: &mut Page, place: &Place, columns: usize) {
    const FRAME: Style = style::NOTE;
    let (before, rest) = place.text.split_at_checked(place.span.start).unwrap_or((&place.text, ""));
    let (before, rest) = (before.rsplit('\n').next().unwrap_or_default(), rest.split('\n').next().unwrap_or_default());
    let (number, column) = (place.line().to_string(), before.chars().count() + 1);
    let indent = " ".repeat(number.len());
    page.line(&[
        (FRAME, &format!("{indent}--> ")),
        (style::PLAIN, &format!("{}:{number}:{column}", place.path.display())),
    ]);

    let shown = |text: &str| visible(text.replace('\t', " "));
    let room = columns.saturating_sub(number.len() + 3);
    let before = clip_start(&shown(before), room / 2);
    let room = room - width(&before);
    let carets = "^".repeat(width(&shown(rest.get(..place.span.len()).unwrap_or(rest))).min(room).max(1));
    page.line(&[(FRAME, &format!("{number} | ")), (style::PLAIN, &before), (style::PLAIN, &clip(&shown(rest), room))]);
    page.line(&[(FRAME, &format!("{indent} | {}", " ".repeat(width(&before)))), (style::BAD.bold(), &carets)]);
}
