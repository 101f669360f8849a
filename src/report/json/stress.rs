//! The document of `pansa stress`.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use super::fields::{blob_text, milliseconds, path_text};
use crate::hint::Hint;
use crate::report;
use crate::verdict::Verdict;
use crate::workflow::last_failure::KeptFailure;
use crate::workflow::stress::{StressEnd, StressOutcome};

// The result of a search for an input on which a solution fails.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Stress")]
pub struct StressDocument<'a> {
    schema: u32,
    found: bool,
    runs: usize,
    // Further inputs on which the solution kept within the limits, but which the oracle had no time to answer.
    runs_without_answer: usize,
    // Inputs that were dropped, because a library's references failed or differed on them.
    dropped: usize,
    // Whether outputs were compared. Without an oracle, only crashes and broken limits can be found.
    has_oracle: bool,
    seed: u64,
    verdict: Verdict,
    // The input on which the solution, or the oracle that it is compared with, failed. With `--slowest`, the slowest one.
    input: Option<String>,
    // With `--slowest`, the CPU time that the solution takes on `input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    slowest_ms: Option<f64>,
    // With the hint `endless-loop`, a tiny input on which the solution runs out of time too.
    #[serde(skip_serializing_if = "Option::is_none")]
    endless_input: Option<&'a str>,
    message: String,
    hints: &'a [Hint],
    warnings: &'a [String],
    search_ms: f64,
    // Inputs above this size were not compared, because the oracle was too slow on them.
    size_cap: Option<u32>,
    // The path under which the failing input was saved.
    saved: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<&'a KeptFailure>,
}

pub fn stress<'a>(
    outcome: &'a StressOutcome,
    saved: Option<&Path>,
    kept: Option<&'a KeptFailure>,
) -> StressDocument<'a> {
    let input = match &outcome.end {
        StressEnd::Found(failure, ..) | StressEnd::OracleFailed(failure, _) => Some(blob_text(&failure.data.input)),
        StressEnd::Survived | StressEnd::NotCompiled(_) => {
            outcome.slowest.as_ref().map(|slowest| blob_text(&slowest.data.input))
        }
    };
    StressDocument {
        schema: SCHEMA_VERSION,
        found: matches!(outcome.end, StressEnd::Found(..)),
        runs: outcome.runs,
        runs_without_answer: outcome.runs_without_answer,
        dropped: outcome.dropped,
        has_oracle: !outcome.lacks_oracle,
        seed: outcome.seed,
        verdict: report::stress::verdict(outcome),
        input,
        slowest_ms: outcome.slowest.as_ref().map(|slowest| milliseconds(slowest.time)),
        endless_input: outcome.endless_input.as_deref(),
        message: report::stress::message(outcome),
        hints: &outcome.hints,
        warnings: &outcome.warnings,
        search_ms: milliseconds(outcome.elapsed),
        size_cap: outcome.cap,
        saved: saved.map(path_text),
        kept,
    }
}
