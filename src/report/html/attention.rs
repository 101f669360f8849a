//! The list of what needs the teacher's eye, with the most urgent first.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use maud::{Markup, html};

use super::links::link_to_panel;
use super::stream::{placeholder, write_around, write_line};
use crate::report::labels;
use crate::text::visible;
use crate::verdict::Verdict;
use crate::workflow::grade::{Gradebook, GradedStudent, Mark, OwnWork};

/// A longer list is folded, so that the headings of the others stay in view.
const MAX_UNFOLDED: usize = 8;

/// A test that everybody fails is in doubt once this many students have run it.
const MIN_STUDENTS_TO_DOUBT_A_TEST: usize = 5;

/// Why a student is listed. Each is listed once, for the first of these that holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Concern {
    EmptyMark,
    FlaggedWithLoss,
    NotCompiled,
    NoPoints,
    NoOwnWork,
    Flagged,
    NoManualPoints,
}

impl Concern {
    fn heading(self) -> &'static str {
        match self {
            Self::EmptyMark => "A mark is empty, and waits for you",
            Self::FlaggedWithLoss => "Flagged, and has lost points",
            Self::NotCompiled => "The program does not compile",
            Self::NoPoints => "The program runs, but earns nothing",
            Self::NoOwnWork => "Only the starter code or a blank file was handed in",
            Self::Flagged => "Flagged, but has full marks",
            Self::NoManualPoints => "Waits for manual points",
        }
    }

    /// The concern about a mark that the teacher has not yet set by hand.
    fn of_mark(mark: &Mark) -> Option<Self> {
        let Some(points) = mark.points() else { return Some(Self::EmptyMark) };
        let report = &mark.report;
        if mark.overridden.is_some() || report.verdict == Verdict::Missing {
            None
        } else if mark.code.as_ref().is_some_and(|code| !matches!(code.work, OwnWork::Written { .. })) {
            Some(Self::NoOwnWork)
        } else if report.verdict == Verdict::Ce {
            Some(Self::NotCompiled)
        } else if points == 0.0 && report.score.max > 0.0 {
            Some(Self::NoPoints)
        } else {
            None
        }
    }
}

/// One line of the list.
struct ListedStudent<'a> {
    student: &'a GradedStudent,
    /// The problem whose panel the line opens.
    problem_index: usize,
    reason: String,
}

pub fn write(book: &Gradebook, sink: &mut dyn Write) -> io::Result<()> {
    let mut lists: BTreeMap<Concern, Vec<ListedStudent<'_>>> = BTreeMap::new();
    for student in book.students.iter().filter(|student| !student.is_excused()) {
        if let Some((concern, listed)) = first_concern(book, student) {
            lists.entry(concern).or_default().push(listed);
        }
    }
    let doubtful_tests = tests_that_nobody_passes(book);
    let section = html! {
        section id="attention" {
            h2 { "Look at these first" }
            @for sentence in &doubtful_tests {
                p.warn { (visible(sentence)) }
            }
            @if lists.is_empty() && doubtful_tests.is_empty() {
                p { "No mark waits for you, and every program that was sent earns points or has a mark set by hand." }
            }
            (placeholder())
        }
    };
    write_around(sink, section, |sink| {
        for (concern, students) in &lists {
            write_line(sink, list(*concern, students))?;
        }
        Ok(())
    })
}

fn first_concern<'a>(book: &Gradebook, student: &'a GradedStudent) -> Option<(Concern, ListedStudent<'a>)> {
    let mut concerns = Vec::new();
    for (problem_index, mark) in student.marks.iter().enumerate() {
        concerns.extend(Concern::of_mark(mark).map(|concern| (concern, problem_index)));
    }
    let notes = open_notes(book, student);
    if !notes.is_empty() {
        let has_lost = |mark: &Mark| mark.points().is_none_or(|points| points < mark.report.score.max);
        let named = book.problems.iter().position(|problem| notes[0].starts_with(&format!("{}: ", problem.id)));
        concerns.push(match student.marks.iter().position(has_lost) {
            Some(problem_index) => (Concern::FlaggedWithLoss, named.unwrap_or(problem_index)),
            None => (Concern::Flagged, named.unwrap_or(0)),
        });
    }
    if book.manual_points(student).is_none() {
        concerns.push((Concern::NoManualPoints, 0));
    }
    let (concern, problem_index) = concerns.into_iter().min()?;
    let reason = if notes.is_empty() {
        format!("{}: {}", book.problems[problem_index].id, failure_in_brief(&student.marks[problem_index]))
    } else {
        notes.join(" | ")
    };
    Some((concern, ListedStudent { student, problem_index, reason }))
}

/// A student's notes, without those that only repeat what the teacher has decided, or that most students have.
fn open_notes(book: &Gradebook, student: &GradedStudent) -> Vec<String> {
    let mut notes = book.notes(student);
    notes.retain(|note| !note.starts_with("no manual points yet"));
    for problem in &book.problems {
        let settled = format!("{}: overridden: ", problem.id);
        notes.retain(|note| !note.starts_with(&settled));
    }
    notes
}

fn failure_in_brief(mark: &Mark) -> String {
    let report = &mark.report;
    let first_error = report.diagnostics.lines().find(|line| line.to_lowercase().contains("error"));
    match first_error {
        Some(line) if report.verdict == Verdict::Ce => line.to_owned(),
        _ if report.verdict == Verdict::Ac => report.verdict.meaning().to_owned(),
        _ => report.reason(),
    }
}

fn list(concern: Concern, students: &[ListedStudent<'_>]) -> Markup {
    html! {
        details open[students.len() <= MAX_UNFOLDED] {
            summary { b { (concern.heading()) } " · " (students.len()) }
            ul {
                @for ListedStudent { student, problem_index, reason } in students {
                    li {
                        (link_to_panel(student, *problem_index, &labels::student(&student.id, &student.name)))
                        " " span.dim { (visible(reason)) }
                    }
                }
            }
        }
    }
}

/// A sentence about each problem that has tests which nobody passes. The fault may be in those tests.
fn tests_that_nobody_passes(book: &Gradebook) -> Vec<String> {
    let mut sentences = Vec::new();
    for (problem_index, problem) in book.problems.iter().enumerate() {
        let mut failures: BTreeMap<&str, usize> = BTreeMap::new();
        let mut passed = BTreeSet::new();
        for student in &book.students {
            for test in &student.marks[problem_index].report.tests {
                match test.verdict {
                    Verdict::Ac => {
                        passed.insert(test.name.as_str());
                    }
                    Verdict::Skip | Verdict::Je => {}
                    _ => *failures.entry(&test.name).or_default() += 1,
                }
            }
        }
        failures.retain(|name, students| *students >= MIN_STUDENTS_TO_DOUBT_A_TEST && !passed.contains(name));
        let Some(first) = failures.keys().next() else { continue };
        let tests = match failures.len() {
            1 => format!("the test {first}"),
            count => format!("{count} tests, such as {first}"),
        };
        sentences.push(format!("{}: nobody passes {tests}. Check the answer and the way it is compared.", problem.id));
    }
    sentences
}
