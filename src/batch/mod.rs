//! Judges one solution on many tests at once. It emits [`Event`]s and returns a [`Report`].

mod parallel;
mod summary;
mod worker;

use std::ops::ControlFlow;

pub use parallel::{in_order, try_in_order};
pub use summary::{Report, Shrunk};
use worker::FAILURES_WITH_EVIDENCE;
pub use worker::{Keep, Worker};

use crate::diagnostic::{Blame, Error, Result};
use crate::judge::{Examiner, Failure, Gate, Rulebook, TestResult, Trial};
use crate::problem::{Problem, Test};
use crate::program::{Instance, Program, Workshop};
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

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub workshop: &'a Workshop,
    pub problem: &'a Problem,
    pub rulebook: &'a Rulebook,
    /// Indexes of the tests to run.
    pub selected: &'a [usize],
    pub jobs: usize,
    pub fail_fast: bool,
    pub keep: Option<Keep<'a>>,
}

pub struct Results {
    pub tests: Vec<TestResult>,
    pub first_failure: Option<Failure>,
}

impl Batch<'_> {
    pub fn run(&self, program: &Program, listener: Listener<'_>) -> Result<Results> {
        let limits = self.problem.limits.of(program.language.limits_key());
        let gate = Gate::new(self.jobs.min(self.selected.len()));
        let test = |index: usize| &self.problem.tests[self.selected[index]];
        let worker = || {
            let trial = Trial { instance: Instance::new(program, self.workshop), limits, gate: &gate };
            let (mut worker, mut examiner) =
                (Worker::new(trial, self.keep), Examiner::new(self.rulebook, self.workshop, limits.output));
            move |index| {
                let judged = worker.judge(test(index), &mut examiner).or_else(|error| as_verdict(test(index), error));
                listener(Event::Advanced);
                judged
            }
        };
        let is_last = |judged: &Result<(TestResult, _)>| {
            !judged.as_ref().is_ok_and(|(result, _)| !(self.fail_fast && result.verdict.is_failure()))
        };

        let (mut results, mut failures) = (Results { tests: Vec::new(), first_failure: None }, 0);
        let error = in_order(self.selected.len(), self.jobs, worker, is_last, |_, judged| {
            let (mut result, case) = judged.map_or_else(ControlFlow::Break, ControlFlow::Continue)?;
            failures += usize::from(result.verdict.is_failure());
            results.first_failure = results.first_failure.take().or(case.filter(|_| failures == 1));
            result.evidence.take_if(|_| failures > FAILURES_WITH_EVIDENCE && result.verdict != Verdict::Je);
            listener(Event::Judged(&result));
            results.tests.push(result);
            ControlFlow::Continue(())
        });
        error.map_or(Ok(()), Err)?;
        for index in results.tests.len()..self.selected.len() {
            let skipped = TestResult {
                visible: test(index).visible,
                ..TestResult::not_run(&test(index).name, Verdict::Skip, String::new())
            };
            listener(Event::Judged(&skipped));
            results.tests.push(skipped);
        }
        Ok(results)
    }
}

/// A broken checker or sandbox is that test's JE; bad input ends the whole batch.
fn as_verdict(test: &Test, error: Error) -> Result<(TestResult, Option<Failure>)> {
    match error.blame {
        Blame::Judge => Ok((TestResult::broken(&test.name, &error), None)),
        Blame::Input => Err(error),
    }
}
