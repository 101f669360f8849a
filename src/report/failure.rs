//! Shows a failure in full: the test's input, the diff or the dialogue, stderr, and the hints.

use super::{Page, labels, plot, style};
use crate::batch::ShrunkInput;
use crate::compare::{DiffRow, DiffSide, Excerpt, SearchFailure};
use crate::hint::{Hint, HintKind};
use crate::judge::{Evidence, Preview, TestResult, Transcript};
use crate::text::{clip, clip_start, count, quote, width, wrap};
use crate::units::Size;
use crate::verdict::Verdict;
use crate::workflow::slowness::SlownessHelp;

const MAX_COMPILER_LINES: usize = 40;
const MAX_EXPECTED_LINES: usize = 20;

/// The line number and the vertical bar before a line of a preview take this many columns.
const PREVIEW_GUTTER_COLUMNS: usize = 7;

/// Shows one failed test. If there is a `shrunk` result, its input and output are shown in place of the test's own.
pub fn show(page: &mut Page, test: &TestResult, shrunk: Option<&TestResult>) {
    page.line(&[
        (style::of(test.verdict), &format!("{} ", labels::capitalised_meaning(test.verdict))),
        (style::BOLD, &format!("on {}", test.name)),
    ]);
    if let Some(title) = &test.title {
        page.paragraph((style::PLAIN, "  "), style::BOLD, title);
    }
    let is_kept_secret = !test.visible && test.measured.is_none() && test.message.is_empty();
    if is_kept_secret {
        page.paragraph((style::PLAIN, "  "), style::DIM, "this test is hidden");
    }
    if shrunk.is_some() {
        page.paragraph((style::PLAIN, "  "), style::NOTE, "shrunk to this input, which fails the same way");
    }
    let shown = shrunk.unwrap_or(test);
    page.paragraph((style::PLAIN, "  "), style::PLAIN, &shown.message);
    if let Some(near_miss) = &shown.near_miss {
        page.paragraph((style::PLAIN, "  "), style::NOTE, near_miss);
    }
    if let Some(evidence) = &shown.evidence {
        let program = test.evidence.as_ref().and_then(|own| own.program.clone());
        show_evidence(page, &Evidence { program, ..(**evidence).clone() });
    }
    if let Some(hint) = &test.hint {
        page.paragraph((style::NOTE.bold(), "hint: "), style::PLAIN, hint);
    }
}

/// Shows the failure on an input that was made for this solution.
pub fn show_counterexample(page: &mut Page, counterexample: &ShrunkInput) {
    let result = &counterexample.result;
    page.line(&[
        (style::of(result.verdict), &format!("{} ", labels::capitalised_meaning(result.verdict))),
        (style::BOLD, "on this small input too"),
    ]);
    page.paragraph(
        (style::PLAIN, "  "),
        style::NOTE,
        "it was found by trying the program, and is not one of the hidden tests",
    );
    page.paragraph((style::PLAIN, "  "), style::PLAIN, &result.message);
    let Some(evidence) = &result.evidence else { return };
    show_evidence(page, evidence);
    if evidence.diff.is_none() && evidence.search.is_none() && evidence.transcript.is_none() {
        page.line(&[(style::BOLD, if evidence.other_answers { "one right answer" } else { "expected" })]);
        page.quote(&counterexample.expected, MAX_EXPECTED_LINES);
    }
}

/// Shows a failure that belongs to no named test, as in `Compile error: MESSAGE`.
pub fn show_reason(page: &mut Page, verdict: Verdict, message: &str) {
    let prefix = format!("{}: ", labels::capitalised_meaning(verdict));
    page.paragraph((style::of(verdict), &prefix), style::PLAIN, message);
}

pub fn show_compiler_output(page: &mut Page, output: &str) {
    page.quote(output, MAX_COMPILER_LINES);
}

pub fn show_hints(page: &mut Page, hints: &[Hint]) {
    for hint in hints {
        page.paragraph((style::NOTE.bold(), "hint: "), style::PLAIN, &hint.text);
    }
}

/// Shows what has been measured after the verdict, with a plot for the growth.
pub fn show_slowness(page: &mut Page, help: &SlownessHelp) {
    if !help.hints.is_empty() {
        page.blank();
    }
    for hint in &help.hints {
        show_hints(page, std::slice::from_ref(hint));
        if let Some(growth) = &hint.plot {
            plot::show(page, growth);
        }
        if let Some(shrunk) = help.shrunk.as_ref().filter(|_| hint.kind == HintKind::EndlessLoop) {
            page.quote(&shrunk.input, MAX_EXPECTED_LINES);
        }
    }
}

/// Shows each part that was kept of a failed run.
pub fn show_evidence(page: &mut Page, evidence: &Evidence) {
    if let Some(command) = evidence.command() {
        page.line(&[(style::BOLD, "command")]);
        page.quote(&command, 1);
    } else if !evidence.args.is_empty() {
        page.line(&[(style::BOLD, "arguments")]);
        page.quote(&evidence.args.join(" "), 1);
    }
    for (name, contents) in &evidence.files {
        show_preview(page, &format!("file {name}"), contents);
    }
    if let Some(input) = &evidence.input {
        show_preview(page, "input", input);
    }
    if let Some(output) = &evidence.output {
        show_preview(page, "output", output);
    }
    if let Some(failure) = &evidence.search {
        show_search(page, failure);
    }
    if let Some(diff) = &evidence.diff {
        let answer_label = if evidence.other_answers { "- one right answer" } else { "- expected" };
        show_diff(page, diff, answer_label);
    }
    if let Some(transcript) = &evidence.transcript {
        show_transcript(page, transcript);
    }
    if !evidence.stderr.is_empty() {
        show_stderr(page, &evidence.stderr.join("\n"));
    }
}

/// Shows in full what was looked for, and where.
fn show_search(page: &mut Page, failure: &SearchFailure) {
    let (title, place, sought) = match failure {
        SearchFailure::Missing { sought, after: None } => ("looked for", "in the whole output".to_owned(), sought),
        SearchFailure::Missing { sought, after: Some(found) } => {
            ("looked for", format!("after {} on line {}", quote(&found.sought), found.line), sought)
        }
        SearchFailure::Forbidden(found) => ("not allowed", format!("but found on line {}", found.line), &found.sought),
    };
    page.line(&[(style::BOLD, title), (style::DIM, &format!(" ({place})"))]);
    page.quote(sought, 1);
}

pub fn show_stderr(page: &mut Page, stderr: &str) {
    page.line(&[(style::BOLD, "stderr")]);
    page.quote(stderr, usize::MAX);
}

/// Shows the start of a text with line numbers, under a title that says whether there is more of it.
pub fn show_preview(page: &mut Page, title: &str, preview: &Preview) {
    let all_lines_fit = preview.lines.iter().all(|line| width(line) + PREVIEW_GUTTER_COLUMNS <= page.width);
    let note = if preview.bytes == 0 {
        " (empty)".to_owned()
    } else if preview.wraps || (preview.is_whole && all_lines_fit) {
        String::new()
    } else if preview.skipped_lines > 0 {
        format!(" (a part of {})", Size(preview.bytes))
    } else {
        format!(" (the start of {})", Size(preview.bytes))
    };
    page.line(&[(style::BOLD, title), (style::DIM, &note)]);

    for (index, line) in preview.lines.iter().enumerate() {
        let parts = if preview.wraps { wrap(line, page.width - PREVIEW_GUTTER_COLUMNS) } else { vec![line.as_str()] };
        let numbered_gutter = format!("{:4} │ ", preview.skipped_lines + index as u64 + 1);
        let mut gutter = numbered_gutter.as_str();
        for part in parts {
            page.line(&[(style::DIM, gutter), (style::PLAIN, part)]);
            gutter = "     │ ";
        }
    }
}

/// Shows the lines that the solution and the interactor sent each other, and how many were left out between them.
fn show_transcript(page: &mut Page, transcript: &Transcript) {
    page.line(&[
        (style::BOLD, "dialogue "),
        (style::NOTE, "< interactor"),
        (style::PLAIN, "  "),
        (style::WARN, "> solution"),
    ]);
    let digits = transcript.lines.to_string().len().max(2);
    let mut next_number = 1;
    for turn in &transcript.turns {
        if turn.number > next_number {
            let left_out = count((turn.number - next_number) as usize, "more line");
            page.line(&[(style::DIM, &format!("{}… {left_out}", empty_gutter(digits)))]);
        }
        next_number = turn.number + 1;

        let sign = if turn.by_solution { '>' } else { '<' };
        let colour = if turn.by_solution { style::WARN } else { style::NOTE };
        let note = if turn.has_newline { "" } else { "  (no line break)" };
        page.line(&[(colour, &format!("{sign} {:digits$} │ {}", turn.number, turn.text)), (style::DIM, note)]);
    }
    if transcript.turns.is_empty() {
        page.line(&[(style::DIM, "     │ neither said anything")]);
    }
}

/// Shows the lines around the first difference, with carets under it. `answer_label` names the `-` lines.
fn show_diff(page: &mut Page, diff: &Excerpt, answer_label: &str) {
    page.line(&[(style::BOLD, "diff "), (style::GOOD, answer_label), (style::PLAIN, "  "), (style::BAD, "+ output")]);
    let digits = diff.rows.iter().map(|row| row.number.to_string().len()).max().unwrap_or(0).max(2);
    let row_with_carets = index_of_row_with_carets(&diff.rows);
    for (index, row) in diff.rows.iter().enumerate() {
        let (sign, colour) = match row.side {
            DiffSide::Both => (' ', style::DIM),
            DiffSide::Answer => ('-', style::GOOD),
            DiffSide::Output => ('+', style::BAD),
        };
        let gutter = format!("{sign} {:digits$} │ ", row.number);
        let columns = page.width.saturating_sub(width(&gutter));
        let before = text_before_difference(row, columns);
        page.line(&[(colour, &gutter), (colour, &before), (colour.bold().invert(), &row.marked), (colour, &row.after)]);

        if index == row_with_carets && !row.marked.is_empty() {
            let indent = format!("{}{}", empty_gutter(digits), " ".repeat(width(&before)));
            let marked_in_view = clip(&row.marked, columns.saturating_sub(width(&before)));
            let carets = "^".repeat(width(&marked_in_view));
            page.line(&[(style::DIM, &indent), (colour.bold(), &carets)]);
        }
    }
    if diff.more {
        page.line(&[(style::DIM, &format!("{}…", empty_gutter(digits)))]);
    }
}

/// Carets go under the first row that differs. If that is the answer's, and the output's row follows with a
/// difference marked in it, they go under the output's instead.
fn index_of_row_with_carets(rows: &[DiffRow]) -> usize {
    let first = rows.iter().position(|row| row.side != DiffSide::Both).unwrap_or(0);
    let Some(next_row) = rows.get(first + 1) else { return first };
    if rows[first].side == DiffSide::Answer && next_row.side == DiffSide::Output && !next_row.marked.is_empty() {
        return first + 1;
    }
    first
}

/// Returns the row's text before its difference, cut at the start if the difference would be out of view.
fn text_before_difference(row: &DiffRow, columns: usize) -> String {
    if width(&row.before) + width(&row.marked) < columns {
        return row.before.clone();
    }
    clip_start(&row.before, columns / 2)
}

/// Returns the start of a line that has no sign and no number, among lines whose numbers have `digits` digits.
fn empty_gutter(digits: usize) -> String {
    format!("  {:digits$} │ ", "")
}
