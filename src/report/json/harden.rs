//! The document of `pansa harden`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use super::fields::{blob_text, milliseconds, path_text};
use crate::problem::Problem;
use crate::verdict::Verdict;
use crate::workflow::harden::{Disagreement, HardenOutcome, Survivor};

// The wrong programs that a problem's tests accept, and the tests that were written against them.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Harden")]
pub struct HardenDocument<'a> {
    schema: u32,
    problem: &'a str,
    /// The mutants that were built and judged. Each is rejected, undecided, or among the survivors.
    mutants: usize,
    rejected: usize,
    /// The mutants for which no failing input was found. Most of them are right.
    undecided: usize,
    /// The mutants that the budget left no time for.
    untried: usize,
    /// The same counts for the pool, and for the solutions that the problem calls wrong.
    pool: PoolDocument,
    survivors: Vec<SurvivorDocument<'a>>,
    disagreements: Vec<DisagreementDocument<'a>>,
    /// What none of the problem's tests had, and a new one has.
    gaps: &'a [String],
    /// How many tests `--write` adds.
    new_tests: usize,
    /// The inputs that were written.
    written: Vec<String>,
    inputs: usize,
    seed: u64,
    search_ms: f64,
    warnings: &'a [String],
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Pool")]
struct PoolDocument {
    programs: usize,
    rejected: usize,
    undecided: usize,
    untried: usize,
}

// A program that passes the tests, and an input on which it fails.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Survivor")]
struct SurvivorDocument<'a> {
    solution: &'a str,
    /// This and `change` are null unless it is a mutant of `solution`.
    line: Option<usize>,
    change: Option<&'a str>,
    input: String,
    verdict: Verdict,
    message: &'a str,
}

// An input on which a solution fails that the problem calls right.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Disagreement")]
struct DisagreementDocument<'a> {
    solution: &'a str,
    input: String,
    verdict: Verdict,
    message: &'a str,
}

pub fn harden<'a>(problem: &'a Problem, outcome: &'a HardenOutcome, written: &[PathBuf]) -> HardenDocument<'a> {
    let (mutants, pool) = (outcome.mutants, outcome.pool);
    HardenDocument {
        schema: SCHEMA_VERSION,
        problem: &problem.id,
        mutants: mutants.judged(),
        rejected: mutants.rejected,
        undecided: mutants.undecided,
        untried: mutants.untried,
        pool: PoolDocument {
            programs: pool.judged(),
            rejected: pool.rejected,
            undecided: pool.undecided,
            untried: pool.untried,
        },
        survivors: outcome.survivors.iter().map(survivor_document).collect(),
        disagreements: outcome.disagreements.iter().map(disagreement_document).collect(),
        gaps: &outcome.gaps,
        new_tests: outcome.new_tests.len(),
        written: written.iter().map(|path| path_text(path)).collect(),
        inputs: outcome.inputs,
        seed: outcome.seed,
        search_ms: milliseconds(outcome.elapsed),
        warnings: &outcome.warnings,
    }
}

fn survivor_document(survivor: &Survivor) -> SurvivorDocument<'_> {
    SurvivorDocument {
        solution: &survivor.solution,
        line: survivor.change.as_ref().map(|(line, _)| *line),
        change: survivor.change.as_ref().map(|(_, change)| change.as_str()),
        input: blob_text(&survivor.input),
        verdict: survivor.verdict,
        message: &survivor.message,
    }
}

fn disagreement_document(disagreement: &Disagreement) -> DisagreementDocument<'_> {
    DisagreementDocument {
        solution: &disagreement.solution,
        input: blob_text(&disagreement.input),
        verdict: disagreement.verdict,
        message: &disagreement.message,
    }
}
