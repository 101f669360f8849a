//! `pansa grade --dry-run` on a terminal.

use crate::report::{Page, labels, style};
use crate::text::count;
use crate::workflow::Refusal;

/// A problem's id, and either the student's file for it or else a verdict and the reason why there is none.
pub type MatchedFile = (String, Result<String, Refusal>);

/// A student who was found among the submissions, and the files that would be judged.
pub struct MatchedStudent {
    pub id: String,
    pub name: String,
    /// There is one entry for each problem.
    pub files: Vec<MatchedFile>,
    /// These are the things that the teacher should look at.
    pub flags: Vec<String>,
}

/// Shows which file of which student would be judged for each problem.
pub fn dry_run(page: &mut Page, students: &[MatchedStudent]) {
    for student in students {
        show_student(page, student);
    }
    let summary = format!("{} found; nothing was judged or written", count(students.len(), "student"));
    page.line(&[(style::BOLD, &summary)]);
}

fn show_student(page: &mut Page, student: &MatchedStudent) {
    page.line(&[(style::BOLD, &labels::student(&student.id, &student.name))]);
    for (problem, file) in &student.files {
        let prefix = format!("  {problem}: ");
        match file {
            Ok(path) => page.paragraph((style::GOOD, &prefix), style::PLAIN, path),
            Err((verdict, reason)) => {
                page.paragraph((style::of(*verdict), &prefix), style::PLAIN, &format!("{verdict}: {reason}"));
            }
        }
    }
    for flag in &student.flags {
        page.paragraph((style::WARN, "  flag: "), style::PLAIN, flag);
    }
}
