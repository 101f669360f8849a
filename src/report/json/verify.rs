//! The document of `pansa verify`.

use schemars::JsonSchema;
use serde::Serialize;

use super::check::{CheckDocument, check};
use super::encode::SCHEMA_VERSION;
use crate::verdict::Verdict;
use crate::workflow::verify::{ColumnScores, SolutionResult, Verification};

// All the problems that were verified. It is `ok` if none of them has a fault.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Verify")]
pub struct VerifyDocument<'a> {
    schema: u32,
    ok: bool,
    problems: Vec<VerifiedProblemDocument<'a>>,
}

// One problem, with its faults and the results of its own solutions.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Verified")]
struct VerifiedProblemDocument<'a> {
    problem: &'a str,
    ok: bool,
    faults: &'a [String],
    warnings: &'a [String],
    /// A sentence for each check that has found no fault.
    proved: &'a [String],
    solutions: Vec<VerifiedSolutionDocument<'a>>,
}

// One of a problem's own solutions. It is `ok` if it did what the problem expects of it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Solution")]
struct VerifiedSolutionDocument<'a> {
    expected: &'a [Verdict],
    ok: bool,
    /// Whether the result is that of an earlier run.
    remembered: bool,
    /// If skipped tests could have earned points, the score in `result` is only the least, and this is the most.
    score_at_most: Option<f64>,
    result: CheckDocument<'a>,
}

pub fn verify(verifications: &[Verification]) -> VerifyDocument<'_> {
    VerifyDocument {
        schema: SCHEMA_VERSION,
        ok: verifications.iter().all(|verification| verification.faults.is_empty()),
        problems: verifications.iter().map(problem_document).collect(),
    }
}

fn problem_document(verification: &Verification) -> VerifiedProblemDocument<'_> {
    VerifiedProblemDocument {
        problem: &verification.problem,
        ok: verification.faults.is_empty(),
        faults: &verification.faults,
        warnings: &verification.warnings,
        proved: &verification.proved,
        solutions: verification.rows.iter().zip(&verification.scores).map(solution_document).collect(),
    }
}

fn solution_document<'a>((solution, scores): (&'a SolutionResult, &ColumnScores)) -> VerifiedSolutionDocument<'a> {
    VerifiedSolutionDocument {
        expected: &solution.expected,
        ok: solution.faults.is_empty(),
        remembered: solution.is_remembered,
        score_at_most: scores.total.filter(|total| total.most > total.least).map(|total| total.most),
        result: check(&solution.report),
    }
}
