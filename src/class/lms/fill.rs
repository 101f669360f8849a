//! Puts the marks into a grade sheet.

use std::collections::HashMap;

use super::{GradeSheet, Lms, MarkCell, number};
use crate::text::{list_first, quote};
use crate::units::{format_decimal, round_points};

/// What the systems write for a student who need not do the assignment, in lower case.
const EXCUSED: [&str; 3] = ["ex", "excused", "exempt"];
/// A warning names this many students, and counts the others.
const NAMED_STUDENTS: usize = 10;

/// What the gradebook says about one student.
#[derive(Clone, Copy, PartialEq)]
pub enum SheetMark {
    Points(f64),
    Empty,
    /// The student need not do the assignment.
    Excused,
}

/// A grade sheet with its marks.
pub struct FilledSheet {
    pub contents: Vec<u8>,
    /// How many cells got a mark.
    pub marks: usize,
    /// What the teacher should know before uploading it.
    pub warnings: Vec<String>,
}

/// The ids of the students whose cells did not simply get their mark.
#[derive(Default)]
struct Exceptions<'a> {
    replaced: Vec<&'a str>,
    kept: Vec<&'a str>,
    excused_in_sheet: Vec<&'a str>,
    to_excuse_by_hand: Vec<&'a str>,
    capped: Vec<&'a str>,
}

impl GradeSheet {
    /// Fills in `marks`, which are by student's id and out of `max_total`.
    pub fn fill(&self, marks: &HashMap<&str, SheetMark>, max_total: f64) -> Result<FilledSheet, String> {
        let factor = match self.maximum {
            None => 1.0,
            Some(maximum) if max_total > 0.0 && max_total.is_finite() => maximum / max_total,
            Some(maximum) => return Err(format!("the totals have no maximum that could be scaled to {maximum}")),
        };
        let damaged = || "the stored grade sheet is damaged".to_owned();
        let mut exceptions = Exceptions::default();
        let mut text = String::new();
        let mut copied = 0;
        let mut filled = 0;
        for cell in &self.cells {
            let mark = marks.get(cell.student.as_str()).ok_or_else(damaged)?;
            let Some(value) = self.new_value(cell, *mark, factor, &mut exceptions) else { continue };
            text += self.text.get(copied..cell.span.start).ok_or_else(damaged)?;
            text.extend(std::iter::repeat_n(self.delimiter, cell.missing_delimiters));
            let was_quoted = self.text.get(cell.span.clone()).ok_or_else(damaged)?.starts_with('"');
            let quotes = if was_quoted || value.contains(self.delimiter) { "\"" } else { "" };
            text += &format!("{quotes}{value}{quotes}");
            copied = cell.span.end;
            filled += 1;
        }
        text += &self.text[copied..];
        Ok(FilledSheet {
            contents: self.form.encode(&text),
            marks: filled,
            warnings: self.warnings(&exceptions, max_total),
        })
    }

    /// The new text of `cell`, or `None` if it stays as it is.
    fn new_value<'a>(
        &self,
        cell: &'a MarkCell,
        mark: SheetMark,
        factor: f64,
        exceptions: &mut Exceptions<'a>,
    ) -> Option<String> {
        // Canvas writes `N/A` where the assignment is not for that student.
        let is_unassigned = self.lms == Lms::Canvas && cell.old == "N/A";
        if is_unassigned || EXCUSED.contains(&cell.old.to_lowercase().as_str()) {
            if mark != SheetMark::Excused {
                exceptions.excused_in_sheet.push(&cell.student);
            }
            return None;
        }
        let old_points = number::read(&cell.old, self.lms).map(|number| number.value);
        let mut points = match mark {
            SheetMark::Points(total) => round_points(total * factor),
            SheetMark::Excused if self.lms == Lms::Canvas => {
                if old_points.is_some() {
                    exceptions.replaced.push(&cell.student);
                }
                return Some("EX".into());
            }
            // Moodle's importer has no word for it, and none is known for the other two.
            SheetMark::Excused => {
                exceptions.to_excuse_by_hand.push(&cell.student);
                return None;
            }
            // An empty cell would make Canvas delete a mark that the teacher has given there.
            SheetMark::Empty => {
                if old_points.is_some() {
                    exceptions.kept.push(&cell.student);
                }
                return None;
            }
        };
        // Moodle skips a mark above the maximum without a word.
        if let Some(maximum) = self.maximum
            && self.lms == Lms::Moodle
            && points > maximum
        {
            exceptions.capped.push(&cell.student);
            points = (maximum * 100.0 + 1e-7).floor() / 100.0;
        }
        if old_points.is_some_and(|old| round_points(old) != points) {
            exceptions.replaced.push(&cell.student);
        }
        Some(number::write(points, self.decimal_mark))
    }

    fn warnings(&self, exceptions: &Exceptions<'_>, max_total: f64) -> Vec<String> {
        let lms = self.lms;
        let mut warnings = Vec::new();
        if self.maximum.is_none() {
            let column = quote(&self.column);
            let max_total = format_decimal(max_total, 2);
            warnings.push(format!("{column} states no maximum above 0, so the marks stay out of {max_total}"));
        }
        let without_cell: Vec<&str> = self.without_cell.iter().map(String::as_str).collect();
        let lists = [
            (&without_cell, "no row was found, and so no mark is uploaded,".to_owned()),
            (&exceptions.replaced, format!("the mark that {lms} has is replaced by another")),
            (&exceptions.kept, format!("pansa has no mark, and the one that {lms} has stays,")),
            (&exceptions.excused_in_sheet, format!("{lms} says that the assignment does not count, and that stays,")),
            (&exceptions.to_excuse_by_hand, format!("the sheet cannot excuse a student, so do that in {lms}")),
            (&exceptions.capped, format!("the mark is lowered to the maximum, since {lms} takes no more,")),
        ];
        for (students, what) in lists {
            if !students.is_empty() {
                warnings.push(format!("{what} for {}", list_first(students, NAMED_STUDENTS)));
            }
        }
        warnings
    }
}
