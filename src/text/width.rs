//! Fits text into terminal columns, where a Hangul syllable takes two.

use unicode_width::UnicodeWidthChar;

pub fn width(text: &str) -> usize {
    text.chars().map(|letter| letter.width().unwrap_or(0)).sum()
}

/// The longest start of `text` that fits.
fn fitting(text: &str, columns: usize) -> &str {
    let mut used = 0;
    let end = text.char_indices().find(|(_, letter)| {
        used += letter.width().unwrap_or(0);
        used > columns
    });
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// `text` cut to fit, ending in `…` if it was cut.
pub fn clip(text: &str, columns: usize) -> String {
    if fitting(text, columns).len() == text.len() {
        return text.to_owned();
    }
    format!("{}{}", fitting(text, columns.saturating_sub(1)), &"…"[..if columns == 0 { 0 } else { 3 }])
}

/// The end of `text`, beginning with `…` if its start was cut.
pub fn clip_start(text: &str, columns: usize) -> String {
    clip(&text.chars().rev().collect::<String>(), columns).chars().rev().collect()
}

/// `text` cut or padded to exactly `columns`.
pub fn pad(text: &str, columns: usize) -> String {
    let text = clip(text, columns);
    format!("{text}{}", " ".repeat(columns - width(&text)))
}

/// One line as several that fit, broken at spaces where there are any.
pub fn wrap(mut line: &str, columns: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    loop {
        let head = fitting(line, columns.max(2));
        if head.len() == line.len() {
            lines.push(line);
            return lines;
        }
        let space = if line[head.len()..].starts_with(' ') { Some(head.len()) } else { head.rfind(' ') };
        let (end, next) = space.filter(|&at| at > head.len() / 3).map_or((head.len(), head.len()), |at| (at, at + 1));
        lines.push(&line[..end]);
        line = &line[next..];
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
