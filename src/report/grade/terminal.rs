//! `pansa grade` and `pansa merge` on a terminal.

use std::path::Path;
use std::time::Duration;

use crate::program::TimeSpent;
use crate::report::page::StyledStr;
use crate::report::policy::PolicyColumn;
use crate::report::{Page, labels, style};
use crate::text::{count, pad, visible, width};
use crate::workflow::SearchCost;
use crate::workflow::grade::{Gradebook, GradingStats, Mark, MarkChange, Shard};

/// The terminal shows at most this many students, and this many flags. Longer lists are in the files.
const MAX_LIST_LENGTH: usize = 40;

/// This many spaces separate the columns of the table.
const COLUMN_GAP: usize = 2;

/// The width of a column of points, without the gap.
const POINTS_WIDTH: usize = 7;

/// Shows the marks, what the teacher should look at, what changed since the last run, and where the files are.
pub fn show(page: &mut Page, book: &Gradebook, changes: &[MarkChange], out: &Path) {
    if book.students.len() <= MAX_LIST_LENGTH {
        show_table(page, book);
    }
    for warning in &book.warnings {
        page.warning(warning);
    }
    show_reasons(page, book);
    show_flags(page, book);
    for change in changes {
        show_change(page, change);
    }
    show_summary(page, book, out);
}

/// Shows a row for each student, with a column for each problem and one for the total.
fn show_table(page: &mut Page, book: &Gradebook) {
    let names: Vec<String> =
        book.students.iter().map(|student| visible(labels::student(&student.id, &student.name))).collect();
    let widest_name = names.iter().map(|name| width(name)).max().unwrap_or(0);
    let name_width = widest_name.min(page.width / 3) + COLUMN_GAP;
    let mark_widths: Vec<usize> =
        book.problems.iter().map(|problem| width(&problem.id).clamp(13, 20) + COLUMN_GAP).collect();

    let mut headings = " ".repeat(name_width);
    for (problem, &mark_width) in book.problems.iter().zip(&mark_widths) {
        headings += &pad(&problem.id, mark_width);
    }
    let policy_columns = PolicyColumn::of(book);
    for column in policy_columns {
        headings += &pad(column.heading(), POINTS_WIDTH + COLUMN_GAP);
    }
    headings += "total";
    page.line(&[(style::DIM, &headings)]);

    for (student, name) in book.students.iter().zip(&names) {
        let mut cells = vec![(style::PLAIN, pad(name, name_width))];
        for (mark, &mark_width) in student.marks.iter().zip(&mark_widths) {
            cells.push((style::of(mark.report.verdict), mark_cell(mark, mark_width)));
        }
        for column in policy_columns {
            let points = labels::points(column.points(book, student));
            cells.push((style::PLAIN, pad(&points, POINTS_WIDTH + COLUMN_GAP)));
        }
        let total = if student.is_excused() { "excused".to_owned() } else { labels::points(book.total(student)) };
        cells.push((style::BOLD, total));
        let pieces: Vec<StyledStr<'_>> = cells.iter().map(|(style, text)| (*style, text.as_str())).collect();
        page.line(&pieces);
    }
}

fn mark_cell(mark: &Mark, columns: usize) -> String {
    let text = format!("{} {}", labels::points(mark.points()), mark.report.verdict);
    pad(text.trim(), columns)
}

/// Says why totals differ from the sum of the marks.
fn show_reasons(page: &mut Page, book: &Gradebook) {
    if let Some(policy) = &book.late_policy {
        page.paragraph((style::NOTE.bold(), "policy: "), style::PLAIN, &policy.describe());
    }
    let mut reasons = Vec::new();
    for student in &book.students {
        let reason = student.reason();
        if !reason.is_empty() {
            reasons.push(format!("{}: {reason}", student.id));
        }
    }
    for reason in reasons.iter().take(MAX_LIST_LENGTH) {
        page.paragraph((style::NOTE.bold(), "policy: "), style::PLAIN, reason);
    }
    if reasons.len() > MAX_LIST_LENGTH {
        let left_out = count(reasons.len() - MAX_LIST_LENGTH, "more reason");
        page.line(&[(style::DIM, &format!("… and {left_out} in grades.csv"))]);
    }
}

fn show_flags(page: &mut Page, book: &Gradebook) {
    let mut flags = Vec::new();
    for student in &book.students {
        for note in book.notes(student) {
            flags.push(format!("{}: {note}", student.id));
        }
    }
    for flag in flags.iter().take(MAX_LIST_LENGTH) {
        page.paragraph((style::WARN.bold(), "flag: "), style::PLAIN, flag);
    }
    if flags.len() > MAX_LIST_LENGTH {
        let left_out = count(flags.len() - MAX_LIST_LENGTH, "more flag");
        page.line(&[(style::DIM, &format!("… and {left_out} in grades.csv"))]);
    }
}

fn show_change(page: &mut Page, change: &MarkChange) {
    let place = if change.is_beneath_override { ", beneath an override that still counts" } else { "" };
    let text = format!("{}: {}: {}{place}", change.student, change.problem, change.describe());
    page.paragraph((style::NOTE.bold(), "changed: "), style::PLAIN, &text);
}

fn show_summary(page: &mut Page, book: &Gradebook, out: &Path) {
    let empty_marks = book.empty_marks();
    let mut parts = vec![format!("{} graded", count(book.students.len(), "student"))];
    if book.shard != Shard::WHOLE {
        parts.push(format!("shard {}/{}", book.shard.part, book.shard.of));
    }
    if empty_marks > 0 {
        parts.push(format!("{} left empty", count(empty_marks, "mark")));
    }
    parts.push(format!("see {}", out.join("index.html").display()));

    let colour = if empty_marks > 0 { style::WARN } else { style::GOOD };
    page.paragraph((style::PLAIN, ""), colour.bold(), &parts.join(" · "));
}

/// Shows how many solutions were judged, and where the time went.
///
/// `spent` is the time in compilers, and then the time in solutions and checkers.
pub fn stats(page: &mut Page, stats: &GradingStats, spent: TimeSpent) {
    let mut text = format!("{} judged anew", count(stats.judged, "solution"));
    if stats.judged > 0 {
        let TimeSpent { compiling: in_compilers, running: in_solutions } = spent;
        let in_pansa = stats.busy.saturating_sub(in_compilers + in_solutions);
        text += &format!(
            ": the time went to compilers {}, solutions {}, pansa {}",
            percentage(in_compilers, stats.busy),
            percentage(in_solutions, stats.busy),
            percentage(in_pansa, stats.busy)
        );
    }
    page.paragraph((style::PLAIN, ""), style::DIM, &text);
    let SearchCost { searches, time } = stats.counterexamples;
    if searches > 0 {
        let text =
            format!("looking for counterexamples to {} took {:.1} s", count(searches, "solution"), time.as_secs_f64());
        page.paragraph((style::PLAIN, ""), style::DIM, &text);
    }
}

fn percentage(part: Duration, whole: Duration) -> String {
    // The lower bound avoids a division by zero.
    let whole_seconds = whole.as_secs_f64().max(1e-9);
    format!("{:.0}%", 100.0 * part.as_secs_f64() / whole_seconds)
}
