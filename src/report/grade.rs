//! `pansa grade` on a terminal, and the feedback file of each student.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use super::check::{self, fraction};
use super::{Page, secrecy, style};
use crate::text::{count, pad, visible, width};
use crate::units::trimmed;
use crate::workflow::Refusal;
use crate::workflow::grade::{Gradebook, GradedStudent, GradingStats, Mark, MarkChange, Shard};

/// Longer lists are in the files.
const MOST_LINES: usize = 40;

pub fn figure(points: Option<f64>) -> String {
    points.map_or(String::new(), |points| trimmed(points, 2))
}

fn label(id: &str, name: &str) -> String {
    if id == name { id.to_owned() } else { format!("{id} {name}") }
}

/// One student's findings, for `--dry-run`.
pub struct MatchedStudent {
    pub id: String,
    pub name: String,
    /// For each problem, its file, or else a verdict and the reason.
    pub files: Vec<(String, Result<String, Refusal>)>,
    pub flags: Vec<String>,
}

pub fn dry_run(page: &mut Page, students: &[MatchedStudent]) {
    for student in students {
        page.line(&[(style::BOLD, &label(&student.id, &student.name))]);
        for (problem, file) in &student.files {
            match file {
                Ok(file) => page.paragraph((style::GOOD, &format!("  {problem}: ")), style::PLAIN, file),
                Err((verdict, why)) => page.paragraph(
                    (style::of(*verdict), &format!("  {problem}: ")),
                    style::PLAIN,
                    &format!("{verdict}: {why}"),
                ),
            }
        }
        student.flags.iter().for_each(|flag| page.paragraph((style::WARN, "  flag: "), style::PLAIN, flag));
    }
    page.line(&[(style::BOLD, &format!("{} found; nothing was judged or written", count(students.len(), "student")))]);
}

pub fn show(page: &mut Page, book: &Gradebook, changes: &[MarkChange], out: &Path) {
    if book.students.len() <= MOST_LINES {
        table(page, book);
    }
    book.warnings.iter().for_each(|warning| page.warning(warning));
    let notes: Vec<String> = book
        .students
        .iter()
        .flat_map(|student| book.notes(student).into_iter().map(|note| format!("{}: {note}", student.id)))
        .collect();
    notes.iter().take(MOST_LINES).for_each(|note| page.paragraph((style::WARN.bold(), "flag: "), style::PLAIN, note));
    if notes.len() > MOST_LINES {
        page.line(&[(style::DIM, &format!("… and {} in grades.csv", count(notes.len() - MOST_LINES, "more flag")))]);
    }
    for MarkChange { student, problem, before, after } in changes {
        let [before, after] = [before, after].map(|points| points.map_or("empty".into(), |points| trimmed(points, 2)));
        page.paragraph(
            (style::NOTE.bold(), "changed: "),
            style::PLAIN,
            &format!("{student}: {problem}: {before} → {after}"),
        );
    }
    let mut parts = vec![format!("{} graded", count(book.students.len(), "student"))];
    parts.extend((book.shard != Shard::WHOLE).then(|| format!("shard {}/{}", book.shard.part, book.shard.of)));
    parts.extend((book.empty_marks() > 0).then(|| format!("{} left empty", count(book.empty_marks(), "mark"))));
    parts.push(format!("see {}", out.join("index.html").display()));
    page.paragraph(
        (style::PLAIN, ""),
        if book.empty_marks() > 0 { style::WARN } else { style::GOOD }.bold(),
        &parts.join(" · "),
    );
}

/// `spent` is the time in compilers, and in solutions and checkers.
pub fn stats(page: &mut Page, stats: &GradingStats, spent: [Duration; 2]) {
    let share = |time: Duration| format!("{:.0}%", 100.0 * time.as_secs_f64() / stats.busy.as_secs_f64().max(1e-9));
    let own = stats.busy.saturating_sub(spent[0] + spent[1]);
    let shares = format!(": compilers {}, solutions {}, pansa {}", share(spent[0]), share(spent[1]), share(own));
    let text =
        format!("{} judged anew{}", count(stats.judged, "solution"), if stats.judged > 0 { &shares } else { "" });
    page.paragraph((style::PLAIN, ""), style::DIM, &text);
}

fn table(page: &mut Page, book: &Gradebook) {
    let labels: Vec<String> = book.students.iter().map(|student| visible(label(&student.id, &student.name))).collect();
    let label_width = labels.iter().map(|label| width(label)).max().unwrap_or(0).min(page.width / 3) + 2;
    let widths: Vec<usize> = book.problems.iter().map(|problem| width(&problem.id).clamp(13, 20) + 2).collect();
    let heads: String = book.problems.iter().zip(&widths).map(|(problem, &width)| pad(&problem.id, width)).collect();
    page.line(&[(style::DIM, &format!("{}{heads}total", pad("", label_width)))]);
    for (student, label) in book.students.iter().zip(&labels) {
        let cell = |(mark, &width): (&Mark, &usize)| {
            (
                style::of(mark.report.verdict),
                pad(format!("{} {}", figure(mark.points()), mark.report.verdict).trim(), width),
            )
        };
        let mut cells = vec![(style::PLAIN, pad(label, label_width))];
        cells.extend(student.marks.iter().zip(&widths).map(cell).chain([(style::BOLD, figure(book.total(student)))]));
        page.line(&cells.iter().map(|(style, text)| (*style, text.as_str())).collect::<Vec<_>>());
    }
}

pub fn feedback(book: &Gradebook, student: &GradedStudent) -> String {
    let mut page = Page::of_width(100);
    let score = |points: Option<f64>, max| points.map_or("not marked yet".into(), |points| fraction(points, max));
    page.line(&[(style::PLAIN, &label(&student.id, &student.name))]);
    page.line(&[(style::PLAIN, &format!("Total: {}", score(book.total(student), book.max_total())))]);
    for (mark, problem) in student.marks.iter().zip(&book.problems) {
        let weight = if problem.weight == 1.0 { String::new() } else { format!(", weight {}", problem.weight) };
        page.blank();
        page.line(&[(
            style::PLAIN,
            &format!("== {}: {}{weight} ==", problem.id, score(mark.points(), problem.max_score)),
        )]);
        if let Some(by_hand) = &mark.overridden {
            page.paragraph((style::PLAIN, "Set by your teacher: "), style::PLAIN, &by_hand.reason);
        }
        check::whole(&mut page, &secrecy::report(&mark.report), false);
    }
    page.plain()
}

/// A name for each student's file that is safe, and its own even where letter case is ignored.
pub fn feedback_names(book: &Gradebook) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |student: &GradedStudent| {
        let safe = |(at, letter): (usize, char)| {
            if letter.is_alphanumeric() || (at > 0 && "-.@~' ".contains(letter)) { letter } else { '_' }
        };
        let stem: String = student.id.chars().take(60).enumerate().map(safe).collect();
        let mut names = std::iter::once(format!("{stem}.txt")).chain((2..).map(|copy| format!("{stem}~{copy}.txt")));
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    book.students.iter().map(name).collect()
}
