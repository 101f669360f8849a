//! What every format begins with: the result or the error, its title, and its text.

use crate::batch::Report;
use crate::diagnostic::Error;
use crate::report::test_lines::Folding;
use crate::report::{self, Page, check, labels};

/// Text for another service is laid out for this many columns.
pub const PAGE_WIDTH: usize = 100;

/// The result of judging one solution, or the error that prevented it.
pub type CheckOutcome<'a> = Result<&'a Report, &'a Error>;

/// Lays out the whole report, or the error, as a terminal would show it.
pub fn page(outcome: CheckOutcome<'_>) -> Page {
    let mut page = Page::of_width(PAGE_WIDTH);
    match outcome {
        Ok(report) => check::full_report(&mut page, report, Folding::On),
        Err(error) => report::error::show(&mut page, error),
    }
    page
}

/// Sums the outcome up in one line, like `sum: WA (wrong answer), 50/100`.
pub fn title(outcome: CheckOutcome<'_>) -> String {
    let Ok(report) = outcome else { return "Nothing could be judged".into() };
    let score = match report.points() {
        Some(points) => labels::score(points, report.score.max),
        None => "no score".into(),
    };
    format!("{}: {} ({}), {score}", report.problem, report.verdict, report.verdict.meaning())
}
