//! `pansa verify` on a terminal: a grid with a row for each solution and a cell for each test, then what is wrong.

use super::page::StyledStr;
use super::{Page, check, labels, style};
use crate::batch::Report;
use crate::judge::TestResult;
use crate::text::{clip_start, count, pad, visible, width};
use crate::units::Time;
use crate::verdict::Verdict;
use crate::workflow::verify::{SolutionResult, Verification};

/// With more tests than this, a cell stands for several.
const MAX_CELLS: usize = 400;

/// A row's tick or cross, its verdict and its time take this many columns together.
const STATUS_COLUMNS: usize = 17;
/// A row's score takes this many columns, if the grid shows scores.
const SCORE_COLUMNS: usize = 9;
/// This many columns stay free at the right edge of the grid.
const RIGHT_MARGIN: usize = 1;

/// Shows the result of verifying one problem.
pub fn show(page: &mut Page, verification: &Verification) {
    let test_count = format!("  {}", count(verification.tests.len(), "test"));
    page.line(&[(style::BOLD, &verification.problem), (style::DIM, &test_count)]);
    show_grid(page, verification);
    show_first_unexpected_failure(page, &verification.rows);

    let remembered = verification.rows.iter().filter(|solution| solution.is_remembered).count();
    if remembered > 0 {
        let note = format!("{} as measured earlier; `--again` runs them anew", count(remembered, "solution"));
        page.paragraph((style::PLAIN, "  "), style::DIM, &note);
    }
    for warning in &verification.warnings {
        page.warning(warning);
    }
    for fault in &verification.faults {
        page.paragraph((style::BAD.bold(), "fault: "), style::PLAIN, fault);
    }

    let problem = &verification.problem;
    if verification.faults.is_empty() {
        page.line(&[(style::GOOD.bold(), &format!("{problem} is sound"))]);
    } else {
        page.line(&[(style::BAD.bold(), &format!("{problem} has {}", count(verification.faults.len(), "fault")))]);
    }
}

/// Shows the details of the first solution that failed in a way that was not expected of it.
fn show_first_unexpected_failure(page: &mut Page, solutions: &[SolutionResult]) {
    let first = solutions.iter().find(|solution| !solution.faults.is_empty() && solution.report.verdict.is_failure());
    if let Some(solution) = first {
        page.blank();
        page.line(&[(style::BOLD, &solution.report.solution)]);
        check::details(page, &solution.report);
        page.blank();
    }
}

/// The measures that all rows of the grid share.
struct GridLayout {
    name_width: usize,
    shows_scores: bool,
    /// The cells of a row begin after this many columns.
    cells_indent: usize,
    /// A row with more cells than this goes on in the next line.
    cells_per_line: usize,
    tests_per_cell: usize,
}

impl GridLayout {
    fn new(verification: &Verification, page_width: usize) -> Self {
        let solutions = &verification.rows;
        let name_widths = solutions.iter().map(|solution| width(&visible(&solution.report.solution)));
        let name_width = name_widths.max().unwrap_or(0).min(page_width * 2 / 5);
        let shows_scores = solutions.iter().any(|solution| has_partial_scores(&solution.report));
        let score_width = if shows_scores { SCORE_COLUMNS } else { 0 };
        let cells_indent = name_width + STATUS_COLUMNS + score_width;
        Self {
            name_width,
            shows_scores,
            cells_indent,
            cells_per_line: page_width.saturating_sub(cells_indent + RIGHT_MARGIN).max(1),
            tests_per_cell: verification.tests.len().div_ceil(MAX_CELLS).max(1),
        }
    }
}

/// Whether the score says more than the verdicts do: it has several groups, no upper bound, or a checker's credit.
fn has_partial_scores(report: &Report) -> bool {
    report.score.groups.len() > 1
        || report.score.max.is_infinite()
        || report.tests.iter().any(|test| test.credit.is_some())
}

fn show_grid(page: &mut Page, verification: &Verification) {
    let layout = GridLayout::new(verification, page.width);
    let mut verdicts_shown = Vec::new();
    for solution in &verification.rows {
        let cells: Vec<Verdict> = solution.report.tests.chunks(layout.tests_per_cell).map(cell_verdict).collect();
        show_row(page, &layout, solution, &cells);
        for verdict in cells {
            if !verdicts_shown.contains(&verdict) {
                verdicts_shown.push(verdict);
            }
        }
    }
    if !verdicts_shown.is_empty() {
        show_legend(page, &layout, &verification.tests, &verdicts_shown);
    }
}

/// Returns the verdict of a cell that stands for `tests`, of which there is at least one.
fn cell_verdict(tests: &[TestResult]) -> Verdict {
    if tests[0].verdict == Verdict::Skip {
        return Verdict::Skip;
    }
    Verdict::overall(tests.iter().map(|test| test.verdict))
}

/// Returns the one character that stands for a verdict in the grid.
fn cell_symbol(verdict: Verdict) -> String {
    match verdict {
        Verdict::Ac => ".".into(),
        Verdict::Skip => "-".into(),
        other => other.to_string()[..1].into(),
    }
}

/// Shows whether a solution did as expected, its name, verdict, slowest time and score, and then its cells.
fn show_row(page: &mut Page, layout: &GridLayout, solution: &SolutionResult, cells: &[Verdict]) {
    let report = &solution.report;
    let tick_or_cross = if solution.faults.is_empty() { (style::GOOD, "✓ ") } else { (style::BAD.bold(), "✗ ") };
    let name = pad(&clip_start(&visible(&report.solution), layout.name_width), layout.name_width);
    let verdict = format!(" {:4}", report.verdict);
    let slowest = report.peak().map_or(String::new(), |peak| Time(peak.cpu).to_string());
    let slowest = format!("{slowest:>8}  ");
    let score = if layout.shows_scores { format!("{:>7}  ", labels::points(report.points())) } else { String::new() };
    let row_start = [
        tick_or_cross,
        (style::PLAIN, name.as_str()),
        (style::of(report.verdict), verdict.as_str()),
        (style::DIM, slowest.as_str()),
        (style::PLAIN, score.as_str()),
    ];

    let mut lines = cells.chunks(layout.cells_per_line);
    // A solution without any cell, such as one that did not compile, still has its first line.
    let first_line = lines.next().unwrap_or_default();
    show_cells(page, &row_start, first_line);
    let indent = " ".repeat(layout.cells_indent);
    for line in lines {
        show_cells(page, &[(style::PLAIN, &indent)], line);
    }
}

/// Shows one line of the grid, which has `cells` after `line_start`.
fn show_cells(page: &mut Page, line_start: &[StyledStr<'_>], cells: &[Verdict]) {
    let symbols: Vec<String> = cells.iter().map(|&verdict| cell_symbol(verdict)).collect();
    let mut pieces = line_start.to_vec();
    for (&verdict, symbol) in cells.iter().zip(&symbols) {
        pieces.push((style::of(verdict), symbol));
    }
    page.line(&pieces);
}

/// Says which tests the cells stand for, and what the symbol of each of `verdicts` means.
fn show_legend(page: &mut Page, layout: &GridLayout, test_names: &[String], verdicts: &[Verdict]) {
    let Some(first) = test_names.first() else { return };
    let Some(last) = test_names.last() else { return };
    let meanings: Vec<String> = verdicts.iter().map(|&verdict| format!("{} {verdict}", cell_symbol(verdict))).collect();
    let tests_per_cell = count(layout.tests_per_cell, "test");
    let legend = format!("{tests_per_cell} a cell, from {first} to {last}:  {}", meanings.join("  "));
    page.paragraph((style::PLAIN, "  "), style::DIM, &legend);
}
