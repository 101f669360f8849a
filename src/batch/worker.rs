//! Judges one solution on one test after another.

use std::path::Path;

use crate::diagnostic::Result;
use crate::judge::{Case, Examiner, Failure, TestResult, Trial};
use crate::problem::Test;
use crate::store::write_atomically;

/// Later failures keep their message only, so that memory does not grow with them.
pub const FAILURES_WITH_EVIDENCE: usize = 50;

/// Where to save whole outputs.
#[derive(Clone, Copy)]
pub struct Keep<'a> {
    pub folder: &'a Path,
    pub only_visible: bool,
}

pub struct Worker<'a> {
    trial: Trial<'a>,
    keep: Option<Keep<'a>>,
    failures: usize,
}

impl<'a> Worker<'a> {
    pub fn new(trial: Trial<'a>, keep: Option<Keep<'a>>) -> Self {
        Self { trial, keep, failures: 0 }
    }

    /// The whole failure comes along with this worker's first one only.
    pub fn judge(&mut self, test: &Test, examiner: &mut Examiner<'_>) -> Result<(TestResult, Option<Failure>)> {
        let rulebook = examiner.rulebook;
        let (input, answer) = (test.read_input(rulebook.ending())?, test.read_answer()?);
        let attempt = self.trial.run(&input, Some(&answer))?;
        let _busy = self.trial.gate.share();
        let mut case = Case { input, answer, output: attempt.run.stdout, stderr: attempt.run.stderr };
        if let Some(Keep { folder, .. }) = self.keep.filter(|keep| test.visible || !keep.only_visible) {
            // Not `.out`, which would replace an answer if this were the tests' folder.
            write_atomically(&folder.join(format!("{}.stdout", test.name)), &case.output)?;
            write_atomically(&folder.join(format!("{}.stderr", test.name)), &case.stderr[..].into())?;
        }
        let finding = attempt.failure.map_or_else(|| examiner.examine(&mut case), Ok)?;
        let mut result = TestResult {
            measured: Some(attempt.measured),
            ..TestResult::not_run(&test.name, finding.verdict, finding.message.clone())
        };
        let failure = finding.verdict.is_failure().then_some(Failure { case, finding, measured: attempt.measured });
        self.failures += usize::from(failure.is_some());
        match failure.as_ref().filter(|_| self.failures <= FAILURES_WITH_EVIDENCE) {
            Some(failure) if test.visible => result = rulebook.in_full(&test.name, failure)?,
            Some(failure) => result.evidence = Some(Box::new(rulebook.evidence(&failure.case, result.verdict)?)),
            None => {}
        }
        Ok((TestResult { visible: test.visible, ..result }, failure.filter(|_| self.failures == 1)))
    }
}
