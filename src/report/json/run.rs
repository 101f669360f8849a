//! The document of `pansa run`.

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use super::fields::{LimitsDocument, MeasurementsDocument, blob_text};
use crate::hint::Hint;
use crate::verdict::Verdict;
use crate::workflow::run::RunOutcome;

// One run of a program: what it printed, what it used, and how it ended.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Run")]
pub struct RunDocument<'a> {
    schema: u32,
    /// Null if it ended well. Its output is not judged.
    verdict: Option<Verdict>,
    message: &'a str,
    output: String,
    stderr: String,
    #[serde(flatten)]
    measurements: MeasurementsDocument,
    limits: LimitsDocument,
    compiler_output: &'a str,
    hints: &'a [Hint],
}

pub fn run(outcome: &RunOutcome) -> RunDocument<'_> {
    RunDocument {
        schema: SCHEMA_VERSION,
        verdict: outcome.failure.as_ref().map(|failure| failure.verdict),
        message: outcome.failure.as_ref().map_or("", |failure| &failure.message),
        output: blob_text(&outcome.data.output),
        stderr: String::from_utf8_lossy(&outcome.data.stderr).into_owned(),
        measurements: MeasurementsDocument::new(outcome.measured),
        limits: LimitsDocument::new(outcome.limits),
        compiler_output: &outcome.compiler_output,
        hints: &outcome.hints,
    }
}
