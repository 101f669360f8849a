//! Styled lines for a terminal of known width. Whatever is put on a page stays text.

use anstyle::{Effects, Style};

use rustix::termios::tcgetwinsize;

use crate::text::{clip, defuse_commands, visible, width, wrap};

pub mod style {
    use anstyle::{AnsiColor, Style};

    use crate::verdict::Verdict;

    pub const PLAIN: Style = Style::new();
    pub const BOLD: Style = Style::new().bold();
    pub const DIM: Style = Style::new().dimmed();
    pub const GOOD: Style = AnsiColor::Green.on_default();
    pub const BAD: Style = AnsiColor::Red.on_default();
    pub const WARN: Style = AnsiColor::Yellow.on_default();
    pub const NOTE: Style = AnsiColor::Cyan.on_default();

    pub fn of(verdict: Verdict) -> Style {
        match verdict {
            Verdict::Ac => GOOD.bold(),
            Verdict::Wa | Verdict::Pe | Verdict::Ce | Verdict::Missing => BAD.bold(),
            Verdict::Tle | Verdict::Mle | Verdict::Ole => WARN.bold(),
            Verdict::Re | Verdict::Je | Verdict::Ambiguous => AnsiColor::Magenta.on_default().bold(),
            Verdict::Skip => DIM,
        }
    }
}

pub struct Page {
    pub width: usize,
    spans: Vec<(Style, String)>,
}

impl Page {
    /// As wide as `COLUMNS`, or the terminal, or else 100.
    pub fn new() -> Self {
        let told = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || {
            tcgetwinsize(std::io::stdout())
                .or_else(|_| tcgetwinsize(std::io::stderr()))
                .ok()
                .map(|size| usize::from(size.ws_col))
        };
        Self::of_width(told.or_else(measured).filter(|&columns| columns > 0).unwrap_or(100).clamp(20, 1000))
    }

    pub fn of_width(width: usize) -> Self {
        Self { width, spans: Vec::new() }
    }

    /// One line, clipped to the width.
    pub fn line(&mut self, spans: &[(Style, &str)]) {
        let spans: Vec<(Style, String)> = spans.iter().map(|&(style, text)| (style, visible(text))).collect();
        let whole: String = spans.iter().map(|(_, text)| text.as_str()).collect();
        let spans = match defuse_commands(&whole, "\\x5b") {
            std::borrow::Cow::Owned(safe) if safe != whole => vec![(style::PLAIN, safe)],
            _ => spans,
        };
        let clipped = clip(spans.iter().map(|(_, text)| text.as_str()).collect::<String>().trim_end(), self.width);
        let mut letters = clipped.chars();
        for (style, text) in spans {
            let shown: String = letters.by_ref().take(text.chars().count()).collect();
            if !shown.is_empty() {
                self.spans.push((style, shown));
            }
        }
        self.blank();
    }

    /// `text` after `lead`, on as many lines as it needs.
    pub fn paragraph(&mut self, lead: (Style, &str), style: Style, text: &str) {
        let indent = " ".repeat(width(lead.1));
        let mut lead = lead;
        for line in text.lines().map(|line| visible(line.replace('\t', "    "))) {
            for part in wrap(&line, self.width.saturating_sub(indent.len())) {
                self.line(&[lead, (style, part)]);
                lead = (style::PLAIN, &indent);
            }
        }
    }

    /// The first lines that a program printed, behind a gutter.
    pub fn quote(&mut self, text: &str, most_lines: usize) {
        for line in text.lines().take(most_lines).map(|line| visible(line.replace('\t', "    "))) {
            for part in wrap(&line, self.width - 4).into_iter().take(4) {
                self.line(&[(style::DIM, "  │ "), (style::PLAIN, part)]);
            }
        }
        if let left @ 1.. = text.lines().count().saturating_sub(most_lines) {
            self.line(&[(style::DIM, &format!("  │ … and {}", crate::text::count(left, "more line")))]);
        }
    }

    pub fn blank(&mut self) {
        self.spans.push((style::PLAIN, "\n".into()));
    }

    pub fn warning(&mut self, text: &str) {
        self.paragraph((style::WARN.bold(), "warning: "), style::PLAIN, text);
    }

    /// The lines so far, with their colour codes; the page is then empty.
    pub fn take(&mut self) -> String {
        self.spans.drain(..).map(|(style, text)| format!("{style}{text}{style:#}")).collect()
    }

    pub fn plain(self) -> String {
        self.spans.into_iter().map(|(_, text)| text).collect()
    }

    /// For a `pre` element.
    pub fn html(self) -> String {
        let colours = [(style::GOOD, "good"), (style::BAD, "bad"), (style::WARN, "warn"), (style::NOTE, "note")];
        let effects = [(Effects::BOLD, "bold"), (Effects::DIMMED, "dim"), (Effects::INVERT, "mark")];
        let span = |(style, text): (Style, String)| {
            let colour =
                colours.iter().filter(|(known, _)| known.get_fg_color() == style.get_fg_color()).map(|it| it.1);
            let classes: Vec<&str> = colour
                .chain(effects.iter().filter(|(effect, _)| style.get_effects().contains(*effect)).map(|it| it.1))
                .collect();
            let text = if text == "\n" { text } else { super::html::escape(&text) };
            if classes.is_empty() { text } else { format!("<span class=\"{}\">{text}</span>", classes.join(" ")) }
        };
        self.spans.into_iter().map(span).collect()
    }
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
