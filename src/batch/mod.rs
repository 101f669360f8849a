//! Judges one solution on many tests at once. It emits [`Event`]s and returns a [`Report`].

mod parallel;
mod summary;

use std::ops::ControlFlow;
use std::path::Path;

pub use parallel::{in_order, try_in_order};
pub use summary::{Report, Shrunk};

use crate::diagnostic::{Blame, Error, Result};
use crate::judge::{Case, Examiner, Failure, Gate, Rulebook, TestResult, Trial};
use crate::problem::{Problem, Test};
use crate::program::{Instance, Program, Workshop};
use crate::store::write_atomically;
use crate::verdict::Verdict;

/// Later failures keep their message only, so that memory does not grow with them.
const FAILURES_WITH_EVIDENCE: usize = 50;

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
    /// Where to save whole outputs.
    pub keep: Option<&'a Path>,
}

pub struct Results {
    pub tests: Vec<TestResult>,
    pub first_failure: Option<Failure>,
}

/// One job's sandboxes.
struct Worker<'a> {
    batch: &'a Batch<'a>,
    trial: Trial<'a>,
    examiner: Examiner<'a>,
    failures: usize,
}

impl Batch<'_> {
    pub fn run(&self, program: &Program, listener: Listener<'_>) -> Result<Results> {
        let limits = self.problem.limits.of(program.language.limits_key());
        let gate = Gate::new(self.jobs.min(self.selected.len()));
        let test = |index: usize| &self.problem.tests[self.selected[index]];
        let worker = || {
            let trial = Trial { instance: Instance::new(program, self.workshop), limits, gate: &gate };
            let mut worker = Worker {
                batch: self,
                trial,
                examiner: Examiner::new(self.rulebook, self.workshop, limits.output),
                failures: 0,
            };
            move |index| {
                let judged = worker.judge(test(index)).or_else(|error| as_verdict(test(index), error));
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
            let skipped = TestResult::not_run(&test(index).name, Verdict::Skip, String::new());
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

impl Worker<'_> {
    /// The case comes along with this job's first failure only.
    fn judge(&mut self, test: &Test) -> Result<(TestResult, Option<Failure>)> {
        let rulebook = self.batch.rulebook;
        let (input, answer) = (test.read_input(rulebook.ending())?, test.read_answer()?);
        let attempt = self.trial.run(&input, Some(&answer))?;
        let _busy = self.trial.gate.share();
        let mut case = Case { input, answer, output: attempt.run.stdout, stderr: attempt.run.stderr };
        if let Some(folder) = self.batch.keep {
            // Not `.out`, which would replace an answer if this were the tests' folder.
            write_atomically(&folder.join(format!("{}.stdout", test.name)), &case.output)?;
            write_atomically(&folder.join(format!("{}.stderr", test.name)), &case.stderr[..].into())?;
        }
        let finding = attempt.failure.map_or_else(|| self.examiner.examine(&mut case), Ok)?;
        let failed = finding.verdict.is_failure();
        self.failures += usize::from(failed);
        let evidence =
            (failed && self.failures <= FAILURES_WITH_EVIDENCE).then(|| rulebook.evidence(&case, finding.verdict));
        let result = TestResult {
            measured: Some(attempt.measured),
            evidence: evidence.transpose()?.map(Box::new),
            ..TestResult::not_run(&test.name, finding.verdict, finding.message.clone())
        };
        Ok((result, (failed && self.failures == 1).then_some(Failure { case, finding, measured: attempt.measured })))
    }
}
