//! Judges one solution on many tests at once. It emits [`Event`]s and returns a [`Report`].

mod parallel;
mod summary;
mod twins;
mod worker;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::{Mutex, PoisonError};

pub use parallel::{in_order, try_in_order};
pub use summary::{Report, ShrunkInput};
use twins::Twins;
use worker::FAILURES_WITH_EVIDENCE;
pub use worker::{Keep, Worker};

use crate::diagnostic::{Blame, Error, Result};
use crate::judge::{Examiner, JudgedRun, MachineLock, Prospects, Rulebook, TestResult, Trial};
use crate::problem::Test;
use crate::program::{Program, SandboxedProgram, Toolchains};
use crate::verdict::Verdict;

pub enum Event<'a> {
    /// A step without a known length, such as compiling.
    Working(&'a str),
    /// A step of that many tests.
    Started(&'a str, usize),
    Advanced,
    /// In test order.
    Judged(&'a TestResult),
}

pub type Listener<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// Which tests are not run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Skipping {
    Nothing,
    AfterFailure,
    /// Those that can no longer change the score.
    Pointless,
    /// The same, but counting only TLE, the failure that takes long.
    PointlessAfterTle,
}

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub toolchains: &'a Toolchains,
    pub rulebook: &'a Rulebook<'a>,
    /// Indexes of the tests to run.
    pub selected: &'a [usize],
    pub jobs: usize,
    /// Shared with whatever else runs meanwhile.
    pub machine: &'a MachineLock,
    pub skipping: Skipping,
    pub keep: Option<Keep<'a>>,
}

pub struct Results {
    pub tests: Vec<TestResult>,
    pub first_failure: Option<JudgedRun>,
}

impl Batch<'_> {
    pub fn run(&self, program: &Arc<Program>, listener: Listener<'_>) -> Result<Results> {
        let (problem, language) = (self.rulebook.problem, program.language.limits_key());
        let test = |index: usize| &problem.tests[self.selected[index]];
        let skipped = |index| TestResult {
            visible: test(index).visible,
            ..TestResult::not_run(&test(index).name, Verdict::Skip, String::new())
        };
        let prospects = Mutex::new(Prospects::new(problem));
        let prospects = || prospects.lock().unwrap_or_else(PoisonError::into_inner);
        let can_count =
            |index: usize| self.skipping == Skipping::Nothing || prospects().can_count(self.selected[index]);
        let twins = Twins::of(problem, language, self.keep.is_none());
        let worker = || {
            let trial = Trial {
                instance: SandboxedProgram::new(program, self.toolchains),
                limits: problem.limits.of(language),
                machine: self.machine,
            };
            let (mut worker, mut examiner) =
                (Worker::new(trial, self.keep), Examiner::new(self.rulebook, self.toolchains));
            let (twins, can_count) = (&twins, &can_count);
            move |index: usize| {
                let judged = match twins.recall(self.selected[index]) {
                    _ if !can_count(index) => Ok((skipped(index), None)),
                    Some(known) => {
                        Ok((TestResult { name: test(index).name.clone(), visible: test(index).visible, ..known }, None))
                    }
                    None => worker.judge(test(index), &mut examiner).or_else(|error| as_verdict(test(index), error)),
                };
                judged.iter().for_each(|(result, _)| twins.note(self.selected[index], result));
                listener(Event::Advanced);
                judged
            }
        };
        let stops_all = |result: &TestResult| self.skipping == Skipping::AfterFailure && result.verdict.is_failure();
        let is_last = |judged: &Result<(TestResult, _)>| judged.as_ref().map_or(true, |(result, _)| stops_all(result));
        let (mut results, mut failures) = (Results { tests: Vec::new(), first_failure: None }, 0);
        let error = in_order(self.selected.len(), self.jobs, worker, is_last, |index, judged| {
            let (result, case) = judged.map_or_else(ControlFlow::Break, ControlFlow::Continue)?;
            // Another job may have run it too early to know, and the report must not depend on that.
            let mut result = if can_count(index) { result } else { skipped(index) };
            if result.verdict == Verdict::Tle || (result.verdict.is_failure() && self.skipping == Skipping::Pointless) {
                prospects().note_failure(self.selected[index]);
            }
            failures += usize::from(result.verdict.is_failure());
            results.first_failure = results.first_failure.take().or(case.filter(|_| failures == 1));
            result.evidence.take_if(|_| failures > FAILURES_WITH_EVIDENCE && result.verdict != Verdict::Je);
            listener(Event::Judged(&result));
            results.tests.push(result);
            ControlFlow::Continue(())
        });
        error.map_or(Ok(()), Err)?;
        for skipped in (results.tests.len()..self.selected.len()).map(skipped) {
            listener(Event::Judged(&skipped));
            results.tests.push(skipped);
        }
        Ok(results)
    }
}

/// A broken checker or sandbox is that test's JE; bad input ends the whole batch.
fn as_verdict(test: &Test, error: Error) -> Result<(TestResult, Option<JudgedRun>)> {
    match error.blame {
        Blame::Judge => Ok((TestResult::broken(&test.name, &error), None)),
        Blame::Input => Err(error),
    }
}
