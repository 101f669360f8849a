//! `pansa verify` on a terminal: the solutions, a matrix of their verdicts on each test, what is proved, and what is wrong.

use super::matrix::{self, MatrixRow};
use super::{Page, check, style};
use crate::text::{clip_start, count, pad, visible, width};
use crate::units::Time;
use crate::verdict::Verdict;
use crate::workflow::verify::{SolutionResult, Verification};

/// Above this many lines, neighbouring tests with the same verdicts share a line.
const MAX_UNFOLDED_LINES: usize = 50;
/// Above this many lines, the rest of the tests are left out.
const MAX_LINES: usize = 200;
/// A solution's number, tick or cross, verdict, time and score take this many columns together.
const STATUS_COLUMNS: usize = 34;

/// Shows the result of verifying one problem.
pub fn show(page: &mut Page, verification: &Verification) {
    let test_count = format!("  {}", count(verification.tests.len(), "test"));
    page.line(&[(style::BOLD, &verification.problem), (style::DIM, &test_count)]);
    show_solutions(page, verification);
    show_matrix(page, verification);
    show_first_unexpected_failure(page, &verification.rows);

    let remembered = verification.rows.iter().filter(|solution| solution.is_remembered).count();
    if remembered > 0 {
        let note = format!("{} as measured earlier; `--again` runs them anew", count(remembered, "solution"));
        page.paragraph((style::PLAIN, "  "), style::DIM, &note);
    }
    for proof in &verification.proved {
        page.paragraph((style::GOOD, "proved: "), style::PLAIN, proof);
    }
    for warning in &verification.warnings {
        page.warning(warning);
    }
    for fault in &verification.faults {
        page.paragraph((style::BAD.bold(), "fault: "), style::PLAIN, fault);
    }

    let problem = &verification.problem;
    if verification.faults.is_empty() && verification.warnings.is_empty() {
        let rest = "; `pansa harden` tries how strong its tests are";
        page.line(&[(style::GOOD.bold(), &format!("{problem} is sound")), (style::DIM, rest)]);
    } else if verification.faults.is_empty() {
        let warnings = count(verification.warnings.len(), "warning");
        page.line(&[(style::WARN.bold(), &format!("{problem} has no fault, but {warnings}"))]);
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

/// Shows each solution's number, whether it did as expected, and its name, verdict, slowest time and score.
fn show_solutions(page: &mut Page, verification: &Verification) {
    let name_widths = verification.rows.iter().map(|solution| width(&visible(&solution.report.solution)));
    let name_width = name_widths.max().unwrap_or(0).min(page.width.saturating_sub(STATUS_COLUMNS).max(8));
    let shows_scores = matrix::has_partial_scores(verification);
    for (index, (solution, scores)) in verification.rows.iter().zip(&verification.scores).enumerate() {
        let report = &solution.report;
        let slowest = report.peak().map_or(String::new(), |peak| Time(peak.cpu).to_string());
        let score = if shows_scores { matrix::score_text(scores.total) } else { String::new() };
        page.line(&[
            if solution.faults.is_empty() { (style::GOOD, "✓") } else { (style::BAD.bold(), "✗") },
            (style::DIM, &format!("{:>3} ", index + 1)),
            (style::PLAIN, &pad(&clip_start(&visible(&report.solution), name_width), name_width)),
            (style::of(report.verdict), &format!(" {:4}", report.verdict)),
            (style::DIM, &format!("{slowest:>8}  ")),
            (style::PLAIN, &format!("{score:>9}")),
        ]);
    }
}

/// One line of the matrix on a terminal.
struct MatrixLine {
    label: String,
    is_group: bool,
    cells: Vec<(Verdict, String)>,
}

/// Shows a line for each group and each test, and a column for each solution. Too many columns go on below.
fn show_matrix(page: &mut Page, verification: &Verification) {
    let mut lines = matrix_lines(verification);
    let left_out = lines.len().saturating_sub(MAX_LINES);
    lines.truncate(MAX_LINES);
    let cell_width =
        lines.iter().flat_map(|line| &line.cells).map(|(_, text)| width(text)).max().unwrap_or(0).max(3) + 1;
    let label_width = lines.iter().map(|line| width(&visible(&line.label))).max().unwrap_or(0).min(page.width * 3 / 5);
    let columns: Vec<usize> = (0..verification.rows.len()).collect();
    for columns in columns.chunks(((page.width - label_width) / cell_width).max(1)) {
        let numbers: String = columns.iter().map(|column| format!("{:>cell_width$}", column + 1)).collect();
        page.blank();
        page.line(&[(style::PLAIN, &" ".repeat(label_width)), (style::DIM, &numbers)]);
        for line in &lines {
            let label = pad(&clip_start(&visible(&line.label), label_width), label_width);
            let cells = columns.iter().map(|&column| &line.cells[column]);
            let cells: Vec<(Verdict, String)> =
                cells.map(|(verdict, text)| (*verdict, format!("{text:>cell_width$}"))).collect();
            let mut pieces = vec![(if line.is_group { style::BOLD } else { style::PLAIN }, label.as_str())];
            pieces.extend(cells.iter().map(|(verdict, text)| (style::of(*verdict), text.as_str())));
            page.line(&pieces);
        }
    }
    if left_out > 0 {
        page.line(&[(
            style::DIM,
            &format!("… and {}, which `--report html=FILE` shows", count(left_out, "more line")),
        )]);
    }
    page.blank();
}

fn matrix_lines(verification: &Verification) -> Vec<MatrixLine> {
    let rows = matrix::rows(verification);
    let folds = rows.len() > MAX_UNFOLDED_LINES;
    let verdicts = |row: &MatrixRow| row.cells.iter().map(|cell| cell.verdict).collect::<Vec<Verdict>>();
    let are_alike = |a: &MatrixRow, b: &MatrixRow| folds && !a.is_group && !b.is_group && verdicts(a) == verdicts(b);
    let line_of = |run: &[MatrixRow]| {
        let first = &run[0];
        let more = if run.len() > 1 { format!(" and {} more", run.len() - 1) } else { String::new() };
        let cells = first.cells.iter().map(|cell| match cell.verdict {
            Verdict::Ac if !first.is_group => (Verdict::Ac, "·".to_owned()),
            verdict => (verdict, cell.text.clone()),
        });
        MatrixLine {
            label: format!("{}{}{more}", "  ".repeat(first.depth), first.label),
            is_group: first.is_group,
            cells: cells.collect(),
        }
    };
    rows.chunk_by(are_alike).map(line_of).collect()
}
