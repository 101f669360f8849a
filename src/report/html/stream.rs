//! Writes markup piece by piece, because a large class's gradebook is too large to hold in memory.

use std::io::{self, Write};

use maud::{Markup, html};

use crate::text::defuse_commands;

/// Writes `markup` and a line break.
pub fn write_line(sink: &mut dyn Write, markup: Markup) -> io::Result<()> {
    writeln!(sink, "{}", render(markup))
}

/// Marks the place at which [`write_around`] inserts its content. Escaped text can never look like it.
pub fn placeholder() -> Markup {
    html! { pansa-placeholder {} }
}

/// Writes `outer` and a line break, and calls `write_content` at the [`placeholder`] in it.
///
/// `maud` builds only whole elements, so this is how an element gets content that is never in memory all at once.
pub fn write_around(
    sink: &mut dyn Write,
    outer: Markup,
    write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let outer = render(outer);
    let (opening, closing) = outer.split_once(&placeholder().into_string()).expect("the markup has a placeholder");
    write!(sink, "{opening}")?;
    write_content(sink)?;
    writeln!(sink, "{closing}")
}

/// A report may be printed into a CI log, so a command such as `##[error]` is broken up. Browsers show it unchanged.
fn render(markup: Markup) -> String {
    defuse_commands(&markup.into_string(), "&#91;").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_neither_the_placeholder_nor_a_ci_command() {
        let text = format!("{} ##[error]", placeholder().into_string());
        let outer = html! { div { (text) (placeholder()) } };
        let mut bytes = Vec::new();
        write_around(&mut bytes, outer, |sink| write_line(sink, html! { p { "##[group]" } })).unwrap();
        assert_eq!(
            String::from_utf8(bytes).unwrap(),
            "<div>&lt;pansa-placeholder&gt;&lt;/pansa-placeholder&gt; ##&#91;error]<p>##&#91;group]</p>\n</div>\n"
        );
    }
}
