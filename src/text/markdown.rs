//! Cuts the HTML comments out of Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

const OPENER: &str = "<!--";
const CLOSER: &str = "-->";

/// `markdown` without its comments. What only looks like one, in code or after a backslash, stays.
pub fn without_html_comments(markdown: &str) -> String {
    let comments = comments_in(markdown);
    let start_of = |index: usize| comments.get(index).map_or(markdown.len(), |comment| comment.start);
    let mut kept = markdown[..start_of(0)].to_owned();
    for (index, comment) in comments.iter().enumerate() {
        keep_after_comment(&mut kept, &markdown[comment.end..start_of(index + 1)]);
    }
    kept
}

/// Adds `text` to `kept`, without the spaces and the empty lines that only set a comment between them apart.
fn keep_after_comment(kept: &mut String, mut text: &str) {
    if kept.is_empty() || kept.ends_with([' ', '\n']) {
        text = text.trim_start_matches(' ');
    }
    if kept.is_empty() {
        text = text.trim_start_matches('\n');
    }
    if kept.ends_with('\n') && text.starts_with('\n') {
        // A comment on a line of its own ends a paragraph, as one empty line does.
        text = text.trim_start_matches('\n');
        kept.truncate(kept.trim_end_matches('\n').len());
        kept.push_str("\n\n");
    }
    kept.push_str(text);
}

fn comments_in(markdown: &str) -> Vec<Range<usize>> {
    let code = code_in(markdown);
    let last_closer = markdown.rfind(CLOSER);
    let mut comments: Vec<Range<usize>> = Vec::new();
    for (start, _) in markdown.match_indices(OPENER) {
        let before = &markdown[..start];
        let is_in_comment = comments.last().is_some_and(|comment| comment.contains(&start));
        let nearest_code = code.get(code.partition_point(|range| range.end <= start));
        if is_in_comment || nearest_code.is_some_and(|range| range.contains(&start)) || before.ends_with('\\') {
            continue;
        }
        // The dashes of the opener may be the closer's too, as in `<!-->`.
        let dashes = start + "<!".len();
        if last_closer >= Some(dashes)
            && let Some(offset) = markdown[dashes..].find(CLOSER)
        {
            comments.push(start..dashes + offset + CLOSER.len());
        } else if start == 0 || before.trim_end_matches(' ').ends_with('\n') {
            // Without a closer, a comment that begins a line goes on to the end of the text.
            comments.push(start..markdown.len());
        }
    }
    comments
}

/// Where the code spans and the code blocks are, in their order.
fn code_in(markdown: &str) -> Vec<Range<usize>> {
    let events = Parser::new(markdown).into_offset_iter();
    let code = events.filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    code.map(|(_, range)| range).collect()
}

#[cfg(test)]
mod tests {
    use super::without_html_comments;

    #[test]
    fn only_the_comment_is_cut() {
        for (markdown, expected) in [
            ("<!-- todo --> Print modulo 7.", "Print modulo 7."),
            ("<p>pic</p> <!-- use dp -->", "<p>pic</p> "),
            ("a <!-- b --> c<!-- d --> e<!-->f", "a c ef"),
            ("<!-- a -->\n\n# Title\n", "# Title\n"),
            ("a\n\n<!-- b\n\nc -->\n\nd", "a\n\nd"),
            ("a\n<!-- b -->\n<!-- c -->\nd", "a\n\nd"),
            ("a <!-- b\n\n<!-- `c` --> d", "a d"),
            ("a\n\n<!-- b\n\nc", "a\n\n"),
        ] {
            assert_eq!(without_html_comments(markdown), expected, "{markdown}");
        }
    }

    #[test]
    fn what_only_looks_like_a_comment_stays() {
        for markdown in ["Print `<!-- a -->`.", "```\n<!-- a -->\n```\n", "    <!-- a -->", "\\<!-- a -->", "a <!-- b"]
        {
            assert_eq!(without_html_comments(markdown), markdown);
        }
    }
}
