//! The document of `pansa gen`.

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use super::fields::path_text;
use crate::problem::Problem;
use crate::report::generate::describe;
use crate::workflow::generate::GenerateOutcome;

// How a problem's generated tests differ from the files on disk, and whether the files were written.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Generate")]
pub struct GenerateDocument<'a> {
    schema: u32,
    problem: &'a str,
    written: bool,
    changes: Vec<FileChangeDocument>,
    faults: Vec<String>,
    // These tests were generated once, but no `[[generate]]` entry makes them any more.
    orphans: &'a [String],
    /// For each input that is not as its entry asks, how it differs.
    warnings: &'a [String],
    /// For how many tests nothing had changed, so that no program ran.
    remembered: usize,
}

// A file that was out of date, or missing if it is `new`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Change")]
struct FileChangeDocument {
    path: String,
    new: bool,
}

pub fn generate<'a>(problem: &'a Problem, outcome: &'a GenerateOutcome) -> GenerateDocument<'a> {
    let mut changes = Vec::new();
    for change in &outcome.changes {
        changes.push(FileChangeDocument { path: path_text(&change.path), new: change.is_new });
    }
    GenerateDocument {
        schema: SCHEMA_VERSION,
        problem: &problem.id,
        written: outcome.is_written,
        changes,
        faults: outcome.faults.iter().map(describe).collect(),
        orphans: &outcome.orphans,
        warnings: &outcome.warnings,
        remembered: outcome.remembered,
    }
}
