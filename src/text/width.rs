//! Fits text into terminal columns, where a Hangul syllable takes two.

use unicode_width::UnicodeWidthChar;

/// How many columns `text` takes.
pub fn width(text: &str) -> usize {
    text.chars().map(|letter| letter.width().unwrap_or(0)).sum()
}

/// The longest start of `text` that fits into `columns`.
fn fitting_prefix(text: &str, columns: usize) -> &str {
    let mut used = 0;
    for (offset, letter) in text.char_indices() {
        used += letter.width().unwrap_or(0);
        if used > columns {
            return &text[..offset];
        }
    }
    text
}

/// Cuts the end off `text` until it fits. The result ends in `…` if anything was cut.
pub fn clip(text: &str, columns: usize) -> String {
    if fitting_prefix(text, columns).len() == text.len() {
        return text.to_owned();
    }
    let ellipsis = if columns == 0 { "" } else { "…" };
    let kept = fitting_prefix(text, columns.saturating_sub(1));
    format!("{kept}{ellipsis}")
}

/// Cuts the start off `text` until it fits. The result begins with `…` if anything was cut.
pub fn clip_start(text: &str, columns: usize) -> String {
    let reversed: String = text.chars().rev().collect();
    clip(&reversed, columns).chars().rev().collect()
}

/// Cuts `text`, or pads it with spaces, to exactly `columns`.
pub fn pad(text: &str, columns: usize) -> String {
    let text = clip(text, columns);
    let padding = " ".repeat(columns - width(&text));
    text + &padding
}

/// Breaks one line into several that fit, at spaces where there are any.
pub fn wrap(line: &str, columns: usize) -> Vec<&str> {
    // The widest letter must fit, or a line could be empty and the loop would never end.
    let columns = columns.max(2);
    let mut lines = Vec::new();
    let mut rest = line;
    loop {
        let head = fitting_prefix(rest, columns);
        let tail = &rest[head.len()..];
        if tail.is_empty() {
            lines.push(head);
            return lines;
        }
        let last_space = if tail.starts_with(' ') { Some(head.len()) } else { head.rfind(' ') };
        match last_space {
            // Breaking at an earlier space would leave most of the line empty.
            Some(space) if space > head.len() / 3 => {
                lines.push(&rest[..space]);
                rest = &rest[space + 1..];
            }
            _ => {
                lines.push(head);
                rest = tail;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hangul_counts_twice() {
        assert_eq!(clip("가나다라", 6), "가나…");
        assert_eq!(pad("가", 3), "가 ");
        assert_eq!(wrap("one two 가나다라마", 7), ["one two", "가나다", "라마"]);
    }
}
