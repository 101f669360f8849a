//! Runs a program without starting its interpreter anew, which for a small input is nearly all of the work.
//!
//! Such a run is *warm*, and an ordinary one is *cold*. A warm run is tried only after a run that was quick, and it is
//! given up for a cold one as soon as it proves slow or large. So a limit is only ever decided by a cold run.

mod java;
mod python;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde::Deserialize;

use self::java::JavaServer;
use self::python::PythonServer;
use super::sandboxed_program::{RunInput, SandboxedProgram};
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::exec::{RunLimits, RunOutput, Stop, Usage};
use crate::units::KIB;

/// A larger input is likely to be slow.
const MAX_INPUT_BYTES: u64 = 64 * KIB;

/// The way in which a language's programs can start warm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WarmStart {
    /// Each run is a fork of an interpreter that has started, and that has run none of the program.
    Python,
    /// Each run has a new class loader, in a JVM that stays.
    Java,
}

impl WarmStart {
    /// After a run that has taken longer, starting warm saves too little to be worth a try.
    fn quick_time(self) -> Duration {
        match self {
            Self::Python => Duration::from_millis(300),
            Self::Java => Duration::from_millis(600),
        }
    }
}

/// What the result of a warm run is used for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WarmPurpose {
    /// It may become a test's result, so nothing may carry over from one run to the next.
    Judging,
    /// It only guides a search, whose findings are confirmed.
    Searching,
}

/// Lets programs run warm, and notes whether any has.
pub struct WarmPermit {
    purpose: WarmPurpose,
    was_used: AtomicBool,
}

impl WarmPermit {
    pub fn new(purpose: WarmPurpose) -> Self {
        Self { purpose, was_used: AtomicBool::new(false) }
    }

    pub fn was_used(&self) -> bool {
        self.was_used.load(Relaxed)
    }

    pub(super) fn note_use(&self) {
        self.was_used.store(true, Relaxed);
    }
}

/// What a [`SandboxedProgram`] remembers for its warm runs.
#[derive(Default)]
pub(super) struct WarmState {
    pub last_run: Option<Usage>,
    python: PythonServer,
    java: JavaServer,
    /// Whether a dialogue of this program has had so many turns that the next ones do without the relay.
    pub has_long_dialogues: bool,
}

impl SandboxedProgram<'_> {
    /// Runs the program warm. Returns `None` if the run is to be cold, whether a warm one was tried or not.
    pub(super) fn run_warm(&mut self, input: RunInput<'_>, limits: &RunLimits) -> Result<Option<RunOutput>> {
        let language = &self.program.language;
        // A problem's own flags or interpreter may keep the server from being loaded in the solution's place.
        let is_usual = language.assignment_flags.is_empty() && language.assignment_compiler.is_none();
        let file_bytes: u64 = input.files.iter().map(|(_, contents)| contents.len()).sum();
        let is_small = input.stdin.map_or(0, Blob::len) + file_bytes <= MAX_INPUT_BYTES;
        let (Some(start), Some(permit), Some(last_run)) = (language.warm, self.warm_permit.clone(), self.warm.last_run)
        else {
            return Ok(None);
        };
        let was_quick = is_far_from_limits(&last_run, limits) && last_run.cpu <= start.quick_time();
        if !is_usual || !is_small || !was_quick {
            return Ok(None);
        }
        let run = match (start, permit.purpose) {
            (WarmStart::Python, _) => self.run_forked(input, limits)?,
            (WarmStart::Java, WarmPurpose::Searching) => self.run_in_resident_jvm(input, limits, last_run),
            (WarmStart::Java, WarmPurpose::Judging) => None,
        };
        // A run that has really broken a limit is a failure like any other, which the caller has confirmed.
        let has_broken_limit = |usage: &Usage| matches!(usage.stop, Some(Stop::Memory | Stop::Output));
        let run = run.filter(|run| is_far_from_limits(&run.usage, limits) || has_broken_limit(&run.usage));
        if run.is_some() {
            permit.note_use();
        }
        Ok(run)
    }
}

/// Whether a cold run would be within `limits` too, although its measurements would differ a little.
fn is_far_from_limits(usage: &Usage, limits: &RunLimits) -> bool {
    let has_ended_by_itself = usage.stop.is_none() && usage.memory_event.is_none();
    has_ended_by_itself && usage.cpu <= limits.cpu / 2 && usage.memory <= limits.memory / 2
}
