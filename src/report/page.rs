//! Lays out styled lines for a terminal of known width.

use std::io;

use anstyle::Style;
use rustix::termios::tcgetwinsize;

use super::style;
use crate::text::{clip, count, defuse_commands, visible, width, wrap};

const DEFAULT_WIDTH: usize = 100;
const MIN_WIDTH: usize = 20;
const MAX_WIDTH: usize = 1000;

/// A quoted line is wrapped onto at most this many lines, and the rest of it is left out.
const MAX_PARTS_OF_QUOTED_LINE: usize = 4;

/// A piece of a line, and the style to show it in.
pub type StyledStr<'a> = (Style, &'a str);

/// A piece of text that a [`Page`] holds. A line break is a piece of its own.
pub struct PageSpan {
    pub style: Style,
    pub text: String,
}

/// Lines of styled text, which can be turned into terminal output, plain text or HTML.
///
/// Whatever is put on a page stays text: control characters and the commands that CI runners obey
/// in a log are escaped, so it is safe to add what a solution printed.
pub struct Page {
    /// No line takes more columns than this.
    pub width: usize,
    spans: Vec<PageSpan>,
}

impl Page {
    /// Makes a page as wide as the `COLUMNS` variable says, or else as the terminal, or else 100 columns.
    pub fn new() -> Self {
        let width = match width_from_environment().or_else(width_of_terminal) {
            None | Some(0) => DEFAULT_WIDTH,
            Some(columns) => columns.clamp(MIN_WIDTH, MAX_WIDTH),
        };
        Self::of_width(width)
    }

    pub fn of_width(width: usize) -> Self {
        Self { width, spans: Vec::new() }
    }

    /// Adds one line, clipped to the page's width.
    pub fn line(&mut self, pieces: &[StyledStr<'_>]) {
        let mut spans: Vec<PageSpan> =
            pieces.iter().map(|&(style, text)| PageSpan { style, text: visible(text) }).collect();

        // A CI command may be spread over several spans, so the whole line is searched. A line that
        // had to be changed loses its styles.
        let whole_line: String = spans.iter().map(|span| span.text.as_str()).collect();
        let safe_line = defuse_commands(&whole_line, "\\x5b");
        if safe_line != whole_line {
            spans = vec![PageSpan { style: style::PLAIN, text: safe_line.to_string() }];
        }

        // Each span takes back as many characters of the clipped line as it put in.
        let clipped_line = clip(safe_line.trim_end(), self.width);
        let mut letters = clipped_line.chars();
        for span in spans {
            let text: String = letters.by_ref().take(span.text.chars().count()).collect();
            if !text.is_empty() {
                self.spans.push(PageSpan { style: span.style, text });
            }
        }
        self.push_line_break();
    }

    /// Adds `prefix` and then `text`, on as many lines as it needs. Later lines are indented as far as the prefix.
    pub fn paragraph(&mut self, prefix: StyledStr<'_>, style: Style, text: &str) {
        let (_, prefix_text) = prefix;
        let indent = " ".repeat(width(prefix_text));
        let text_width = self.width.saturating_sub(indent.len());
        let mut line_start = prefix;
        for line in text.lines() {
            for part in wrap(&with_tabs_as_spaces(line), text_width) {
                self.line(&[line_start, (style, part)]);
                line_start = (style::PLAIN, &indent);
            }
        }
    }

    /// Adds the first `max_lines` lines that a program printed, behind a vertical bar, and says how many are left.
    pub fn quote(&mut self, text: &str, max_lines: usize) {
        const GUTTER: &str = "  │ ";
        for line in text.lines().take(max_lines) {
            let line = with_tabs_as_spaces(line);
            let parts = wrap(&line, self.width - width(GUTTER));
            for part in parts.into_iter().take(MAX_PARTS_OF_QUOTED_LINE) {
                self.line(&[(style::DIM, GUTTER), (style::PLAIN, part)]);
            }
        }
        let lines_left = text.lines().count().saturating_sub(max_lines);
        if lines_left > 0 {
            self.line(&[(style::DIM, &format!("{GUTTER}… and {}", count(lines_left, "more line")))]);
        }
    }

    /// Adds an empty line.
    pub fn blank(&mut self) {
        self.push_line_break();
    }

    /// Adds a paragraph that begins with `warning:`.
    pub fn warning(&mut self, text: &str) {
        self.paragraph((style::WARN.bold(), "warning: "), style::PLAIN, text);
    }

    /// Returns the lines so far with their colour codes, and leaves the page empty.
    pub fn take(&mut self) -> String {
        // A style is displayed as the code that turns it on, and with `#` as the code that turns it off.
        self.spans.drain(..).map(|PageSpan { style, text }| format!("{style}{text}{style:#}")).collect()
    }

    /// Returns the lines without any styles.
    pub fn plain(self) -> String {
        self.spans.into_iter().map(|span| span.text).collect()
    }

    pub fn spans(&self) -> &[PageSpan] {
        &self.spans
    }

    fn push_line_break(&mut self) {
        self.spans.push(PageSpan { style: style::PLAIN, text: "\n".into() });
    }
}

fn width_from_environment() -> Option<usize> {
    let columns = std::env::var("COLUMNS").ok()?;
    columns.parse().ok()
}

fn width_of_terminal() -> Option<usize> {
    let size = tcgetwinsize(io::stdout()).or_else(|_| tcgetwinsize(io::stderr())).ok()?;
    Some(usize::from(size.ws_col))
}

/// Turns tabs into spaces, and spells out any other invisible character, so that the line can be measured.
fn with_tabs_as_spaces(line: &str) -> String {
    visible(line.replace('\t', "    "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_fits_and_carries_no_command_even_across_spans() {
        let mut page = Page::of_width(20);
        page.line(&[(style::BAD, "가나다라마바사"), (style::GOOD, "아자차카")]);
        page.line(&[(style::BAD, "#"), (style::GOOD, "#[error]\x1b[2J")]);
        page.paragraph((style::PLAIN, ""), style::PLAIN, "aaaaaaaaaaaaaaaaaaa ::error::x");
        assert_eq!(page.plain(), "가나다라마바사아자…\n##\\x5berror]\\x1b[2J\naaaaaaaaaaaaaaaaaaa\n\\x3a:error::x\n");
    }
}
