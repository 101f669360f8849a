//! The matrix of `pansa verify`, as both the terminal and the HTML page show it: a row for each group and each test,
//! and a cell for each solution.

use super::labels;
use crate::judge::Measurements;
use crate::verdict::Verdict;
use crate::workflow::verify::{ColumnScores, ScoreRange, SolutionResult, Verification};

pub struct MatrixRow {
    pub label: String,
    /// How many groups it lies in.
    pub depth: usize,
    pub is_group: bool,
    pub cells: Vec<MatrixCell>,
}

pub struct MatrixCell {
    pub verdict: Verdict,
    /// A test's verdict, or a group's score.
    pub text: String,
    pub measured: Option<Measurements>,
}

/// Whether the score says more than the verdicts do: it has several groups, no upper bound, or a checker's credit.
pub fn has_partial_scores(verification: &Verification) -> bool {
    verification.rows.iter().map(|solution| &solution.report).any(|report| {
        report.score.groups.len() > 1
            || report.score.max.is_infinite()
            || report.tests.iter().any(|test| test.credit.is_some())
    })
}

/// Writes a score like `30`, or like `0–50` where skipped tests leave it open.
pub fn score_text(score: Option<ScoreRange>) -> String {
    let Some(ScoreRange { least, most }) = score else { return String::new() };
    if most <= least {
        labels::points(Some(least))
    } else if most.is_finite() {
        format!("{}–{}", labels::points(Some(least)), labels::points(Some(most)))
    } else {
        format!("≥{}", labels::points(Some(least)))
    }
}

/// The tests in no group come first. A test that is in several groups has a row under each.
pub fn rows(verification: &Verification) -> Vec<MatrixRow> {
    let mut is_grouped = vec![false; verification.tests.len()];
    for &test in verification.groups.iter().flat_map(|group| &group.tests) {
        is_grouped[test] = true;
    }
    let ungrouped = (0..is_grouped.len()).filter(|&test| !is_grouped[test]);
    let mut rows: Vec<MatrixRow> = ungrouped.map(|test| test_row(verification, test, 0)).collect();
    for group in &verification.groups {
        let cell = |(solution, scores): (&SolutionResult, &ColumnScores)| {
            let score = scores.groups[group.index];
            let verdict = solution.report.score.groups[group.index].verdict;
            MatrixCell { verdict, text: score_text(score), measured: None }
        };
        let worth = if group.max_score.is_finite() {
            format!(" ({} points)", labels::points(Some(group.max_score)))
        } else {
            String::new()
        };
        let cells = verification.rows.iter().zip(&verification.scores).map(cell).collect();
        rows.push(MatrixRow { label: format!("{}{worth}", group.name), depth: group.depth, is_group: true, cells });
        rows.extend(group.tests.iter().map(|&test| test_row(verification, test, group.depth + 1)));
    }
    rows
}

fn test_row(verification: &Verification, test: usize, depth: usize) -> MatrixRow {
    let cell = |solution: &SolutionResult| match solution.report.tests.get(test) {
        Some(result) if result.verdict != Verdict::Skip => {
            MatrixCell { verdict: result.verdict, text: result.verdict.to_string(), measured: result.measured }
        }
        _ => MatrixCell { verdict: Verdict::Skip, text: "-".into(), measured: None },
    };
    let cells = verification.rows.iter().map(cell).collect();
    MatrixRow { label: verification.tests[test].clone(), depth, is_group: false, cells }
}
