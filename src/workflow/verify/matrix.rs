//! The groups and the scores in the matrix of `pansa verify`.

use crate::batch::Report;
use crate::judge::{Score, TestResult};
use crate::problem::Problem;
use crate::program::Source;
use crate::verdict::Verdict;

/// A group as a part of the matrix.
pub struct MatrixGroup {
    /// Its index among the problem's groups.
    pub index: usize,
    pub name: String,
    pub max_score: f64,
    /// How many groups it lies in.
    pub depth: usize,
    pub tests: Vec<usize>,
}

/// What a solution earns if it fails every test that was skipped, and what if it passes them all.
#[derive(Clone, Copy)]
pub struct ScoreRange {
    pub least: f64,
    pub most: f64,
}

/// The scores of one solution. There are none after a judge error.
pub struct ColumnScores {
    pub total: Option<ScoreRange>,
    /// One for each of the problem's groups.
    pub groups: Vec<Option<ScoreRange>>,
}

/// The problem's groups, each followed by its parts.
pub fn groups(problem: &Problem) -> Vec<MatrixGroup> {
    let worth = Score::zero(problem).groups;
    let outermost = (0..problem.groups.len()).filter(|&index| problem.groups[index].parent.is_none());
    let mut pending: Vec<(usize, usize)> = outermost.rev().map(|index| (index, 0)).collect();
    let mut groups = Vec::new();
    while let Some((index, depth)) = pending.pop() {
        let group = &problem.groups[index];
        let max_score = worth[index].max_score;
        groups.push(MatrixGroup { index, name: group.name.clone(), max_score, depth, tests: group.tests.clone() });
        pending.extend(group.parts.iter().rev().map(|&part| (part, depth + 1)));
    }
    groups
}

/// `report` is that of `source` on all tests.
pub fn scores(problem: &Problem, source: &Source, report: &Report) -> ColumnScores {
    let Some(least) = report.points() else {
        return ColumnScores { total: None, groups: vec![None; problem.groups.len()] };
    };
    let passed = TestResult::bare("", Verdict::Ac, String::new());
    let at_best = |test: usize| {
        report.tests.get(test).map(|result| if result.verdict == Verdict::Skip { &passed } else { result })
    };
    let results: Vec<Option<&TestResult>> = (0..problem.tests.len()).map(at_best).collect();
    let (best, fault) = Score::of(problem, source.language.family(), &results);
    // A test that only the checker can put a score on may be worth anything.
    let range =
        |least: f64, most: f64, max: f64| Some(ScoreRange { least, most: if fault.is_some() { max } else { most } });
    let groups =
        report.score.groups.iter().zip(&best.groups).map(|(own, best)| range(own.score, best.score, own.max_score));
    ColumnScores { total: range(least, best.points, best.max), groups: groups.collect() }
}
