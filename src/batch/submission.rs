//! What is handed to a [`Batch`](super::Batch) to be judged, and what comes back.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::report::Report;
use super::skip::SkipPolicy;
use crate::diagnostic::{Blame, Error, Result};
use crate::judge::{JudgedRun, unmet_expectations};
use crate::problem::{Limits, Solution};
use crate::program::{Program, Source};

/// A solution, and how it is to be judged.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    /// The solution's name in reports.
    pub label: &'a str,
    pub source: &'a Source,
    /// The indexes of the tests to run, in the order in which to run them.
    pub tests: &'a [usize],
    pub skip_policy: SkipPolicy,
    pub time_limit: TimeLimit,
    /// What the problem expects, if this is one of its own solutions. Its results are then stored only
    /// if they are as expected and clear of the time limit, so that a surprise is always measured again.
    pub expectations: Option<&'a Solution>,
    pub saved_outputs: Option<SavedOutputs<'a>>,
}

/// The time that a submission gets for each test.
#[derive(Clone, Copy)]
pub enum TimeLimit {
    /// The problem's own, which is the only one that gives a verdict to report.
    Stated,
    /// No more than this, for a mutant that may well run for ever.
    AtMost(Duration),
    /// This many times the problem's, to see by how much a solution is too slow.
    Times(f64),
}

impl TimeLimit {
    pub fn applied_to(self, stated: Limits) -> Limits {
        let time = match self {
            Self::Stated => stated.time,
            Self::AtMost(time) => stated.time.min(time),
            Self::Times(factor) => stated.time.mul_f64(factor),
        };
        Limits { time, ..stated }
    }
}

impl Submission<'_> {
    /// Whether the results in `report` are to be stored.
    pub(super) fn is_worth_storing(&self, report: &Report) -> bool {
        let Some(solution) = self.expectations else { return true };
        let is_close = report.peak().is_some_and(|peak| peak.close);
        !is_close && unmet_expectations(solution, report.verdict, &report.score, &report.tests).is_empty()
    }
}

/// Where to save each test's whole output, for `check --keep`.
#[derive(Clone, Copy)]
pub struct SavedOutputs<'a> {
    pub folder: &'a Path,
    /// The outputs of hidden tests are left out, as they must be for a student.
    pub only_visible: bool,
}

/// A submission's report, and what else judging it has yielded.
pub struct JudgedSubmission {
    pub report: Report,
    /// All the data of the first failed test, if that was run just now. Hints and shrinking start from it.
    pub first_failure: Option<JudgedRun>,
    /// The built solution, if any test had to be run.
    pub program: Option<Arc<Program>>,
    /// The version of the compiler or interpreter, where the store keeps results between commands.
    pub compiler: Option<String>,
    /// Every result came from the store, so nothing was built or run.
    pub is_remembered: bool,
    /// The store has gained a result.
    pub has_new_results: bool,
    /// Why the report is a JE without tests, if it is.
    pub(super) error: Option<Error>,
}

impl JudgedSubmission {
    pub(super) fn new(report: Report) -> Self {
        Self {
            report,
            first_failure: None,
            program: None,
            compiler: None,
            is_remembered: false,
            has_new_results: false,
            error: None,
        }
    }

    pub(super) fn with_error(self, error: Error) -> Self {
        Self { report: self.report.with_judge_error(&error), error: Some(error), ..self }
    }

    /// Turns a JE that comes from bad input, such as a missing compiler, into that error.
    /// Most commands stop there; `grade` instead leaves that one mark empty.
    pub fn unless_bad_input(self) -> Result<Self> {
        match self.error {
            Some(error) if error.blame == Blame::Input => Err(error),
            _ => Ok(self),
        }
    }
}
