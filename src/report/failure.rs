//! One failed test in full: its input, the diff, and stderr.

use super::{Page, style};
use crate::compare::{DiffRow, Excerpt, Side};
use crate::hint::Hint;
use crate::judge::{Evidence, Preview, TestResult, Transcript};
use crate::text::{clip, clip_start, count, width, wrap};
use crate::units::Size;

/// With `shrunk` in place of the test's own input and output.
pub fn show(page: &mut Page, test: &TestResult, shrunk: Option<&TestResult>) {
    page.line(&[
        (style::of(test.verdict), &format!("{} ", capitalised(test.verdict.meaning()))),
        (style::BOLD, &format!("on {}", test.name)),
    ]);
    if !test.visible && test.measured.is_none() && test.message.is_empty() {
        page.paragraph((style::PLAIN, "  "), style::DIM, "this test is hidden");
    }
    if shrunk.is_some() {
        page.paragraph((style::PLAIN, "  "), style::NOTE, "shrunk to this input, which fails the same way");
    }
    let test = shrunk.unwrap_or(test);
    page.paragraph((style::PLAIN, "  "), style::PLAIN, &test.message);
    test.evidence.iter().for_each(|evidence| show_evidence(page, evidence));
}

pub fn show_hints(page: &mut Page, hints: &[Hint]) {
    hints.iter().for_each(|hint| page.paragraph((style::NOTE.bold(), "hint: "), style::PLAIN, &hint.text));
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn show_evidence(page: &mut Page, evidence: &Evidence) {
    evidence.input.iter().for_each(|input| show_preview(page, "input", input));
    evidence.output.iter().for_each(|output| show_preview(page, "output", output));
    evidence.diff.iter().for_each(|diff| show_diff(page, diff, evidence.other_answers));
    evidence.transcript.iter().for_each(|transcript| show_transcript(page, transcript));
    if !evidence.stderr.is_empty() {
        page.line(&[(style::BOLD, "stderr")]);
        page.quote(&evidence.stderr.join("\n"), usize::MAX);
    }
}

pub fn show_preview(page: &mut Page, title: &str, preview: &Preview) {
    let is_whole = preview.wraps || preview.is_whole && preview.lines.iter().all(|line| width(line) + 7 <= page.width);
    let note = match preview.bytes {
        0 => " (empty)".to_owned(),
        _ if is_whole => String::new(),
        bytes => format!(" (the start of {})", Size(bytes)),
    };
    page.line(&[(style::BOLD, title), (style::DIM, &note)]);
    for (index, line) in preview.lines.iter().enumerate() {
        let mut gutter = format!("{:4} │ ", index + 1);
        for part in if preview.wraps { wrap(line, page.width - 7) } else { vec![line.as_str()] } {
            page.line(&[(style::DIM, &std::mem::replace(&mut gutter, "     │ ".into())), (style::PLAIN, part)]);
        }
    }
}

fn show_transcript(page: &mut Page, transcript: &Transcript) {
    page.line(&[
        (style::BOLD, "dialogue "),
        (style::NOTE, "< interactor"),
        (style::PLAIN, "  "),
        (style::WARN, "> solution"),
    ]);
    let (digits, mut next) = (transcript.lines.to_string().len().max(2), 1);
    for turn in &transcript.turns {
        if turn.number > next {
            page.line(&[(
                style::DIM,
                &format!("  {:digits$} │ … {}", "", count((turn.number - next) as usize, "more line")),
            )]);
        }
        next = turn.number + 1;
        let (sign, colour) = if turn.by_solution { ('>', style::WARN) } else { ('<', style::NOTE) };
        let note = if turn.has_newline { "" } else { "  (no line break)" };
        page.line(&[(colour, &format!("{sign} {:digits$} │ {}", turn.number, turn.text)), (style::DIM, note)]);
    }
    if transcript.turns.is_empty() {
        page.line(&[(style::DIM, "     │ neither said anything")]);
    }
}

fn show_diff(page: &mut Page, diff: &Excerpt, other_answers: bool) {
    let expected = if other_answers { "- one right answer" } else { "- expected" };
    page.line(&[(style::BOLD, "diff "), (style::GOOD, expected), (style::PLAIN, "  "), (style::BAD, "+ output")]);
    let digits = diff.rows.iter().map(|row| row.number.to_string().len()).max().unwrap_or(0).max(2);
    let first = diff.rows.iter().position(|row| row.side != Side::Both).unwrap_or(0);
    let is_marked_output = |row: &DiffRow| row.side == Side::Output && !row.marked.is_empty();
    let pointed_at = if diff.rows.get(first + 1).is_some_and(is_marked_output) && diff.rows[first].side == Side::Answer
    {
        first + 1
    } else {
        first
    };
    for (index, row) in diff.rows.iter().enumerate() {
        let (sign, colour) = match row.side {
            Side::Both => (' ', style::DIM),
            Side::Answer => ('-', style::GOOD),
            Side::Output => ('+', style::BAD),
        };
        let gutter = format!("{sign} {:digits$} │ ", row.number);
        let room = page.width.saturating_sub(width(&gutter));
        // A mark far to the right is scrolled into view.
        let before = if width(&row.before) + width(&row.marked) < room {
            row.before.clone()
        } else {
            clip_start(&row.before, room / 2)
        };
        page.line(&[(colour, &gutter), (colour, &before), (colour.bold().invert(), &row.marked), (colour, &row.after)]);
        if index == pointed_at && !row.marked.is_empty() {
            let carets = "^".repeat(width(&clip(&row.marked, room.saturating_sub(width(&before)))));
            page.line(&[
                (style::DIM, &format!("  {:digits$} │ {}", "", " ".repeat(width(&before)))),
                (colour.bold(), &carets),
            ]);
        }
    }
    if diff.more {
        page.line(&[(style::DIM, &format!("  {:digits$} │ …", ""))]);
    }
}
