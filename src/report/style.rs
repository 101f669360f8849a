//! The colours and weights of text on a terminal.

use anstyle::{AnsiColor, Style};

use crate::verdict::Verdict;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

/// Returns the style in which a verdict is always shown.
pub fn of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD.bold(),
        Verdict::Wa | Verdict::Pe | Verdict::Ce | Verdict::Missing => BAD.bold(),
        Verdict::Tle | Verdict::Mle | Verdict::Ole => WARN.bold(),
        Verdict::Re | Verdict::Je | Verdict::Ambiguous => AnsiColor::Magenta.on_default().bold(),
        Verdict::Skip => DIM,
    }
}
