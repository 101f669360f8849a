//! The frame that every HTML page has, and terminal text as HTML.

use std::io;

use anstyle::{Effects, Style};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{plot, stream};
use crate::hint::Hint;
use crate::report::{Page, style};
use crate::text::visible;

/// A page may use the style sheet, the script and the pictures that are in it, and may load nothing.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

const STYLE_SHEET: PreEscaped<&str> = PreEscaped(include_str!("page.css"));

// The style sheet has a class for each of these colours and effects of a terminal.
const COLOUR_CLASSES: [(Style, &str); 4] =
    [(style::GOOD, "good"), (style::BAD, "bad"), (style::WARN, "warn"), (style::NOTE, "note")];
const EFFECT_CLASSES: [(Effects, &str); 3] =
    [(Effects::BOLD, "bold"), (Effects::DIMMED, "dim"), (Effects::INVERT, "mark")];

/// Makes the HTML file for one solution's report, which shows `page` as a terminal would, and the plots of `hints`.
pub fn single(title: &str, page: Page, hints: &[Hint]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let content = html! {
        (terminal_text(&page))
        @for growth in hints.iter().filter_map(|hint| hint.plot.as_deref()) {
            (plot::picture(growth))
        }
    };
    stream::write_line(&mut bytes, document(title, content))?;
    Ok(bytes)
}

/// Makes a whole HTML document that shows `content` under the heading `title`.
pub fn document(title: &str, content: Markup) -> Markup {
    let title = visible(title);
    html! {
        (DOCTYPE) "\n"
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                title { (title) } "\n"
                style { (STYLE_SHEET) } "\n"
            }
            body {
                h1 { (title) } "\n"
                (content)
            }
        }
    }
}

/// Makes a `pre` element that has the page's lines, in their colours.
pub fn terminal_text(page: &Page) -> Markup {
    html! {
        pre {
            @for piece in page.spans() {
                @let classes = css_classes(piece.style);
                @if classes.is_empty() {
                    (piece.text)
                } @else {
                    span class=(classes.join(" ")) { (piece.text) }
                }
            }
        }
    }
}

fn css_classes(style: Style) -> Vec<&'static str> {
    let mut classes = Vec::new();
    for (colour, class) in COLOUR_CLASSES {
        if style.get_fg_color() == colour.get_fg_color() {
            classes.push(class);
        }
    }
    for (effect, class) in EFFECT_CLASSES {
        if style.get_effects().contains(effect) {
            classes.push(class);
        }
    }
    classes
}
