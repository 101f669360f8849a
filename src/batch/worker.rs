//! Judges one solution on one test after another.

use std::path::Path;

use crate::diagnostic::Result;
use crate::judge::{Examiner, JudgedRun, TestData, TestResult, Trial};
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
    pub fn judge(&mut self, test: &Test, examiner: &mut Examiner<'_>) -> Result<(TestResult, Option<JudgedRun>)> {
        let (rulebook, problem) = (examiner.rulebook, examiner.rulebook.problem);
        self.trial.limits = problem.limits_of(&test.name, self.trial.instance.program.language.limits_key());
        let judged = examiner.judge(&mut self.trial, TestData::of(test, problem)?)?;
        let JudgedRun { case, judgement, measured } = &judged;
        if let Some(Keep { folder, .. }) = self.keep.filter(|keep| test.visible || !keep.only_visible) {
            // Not `.out`, which would replace an answer if this were the tests' folder.
            write_atomically(&folder.join(format!("{}.stdout", test.name)), &case.output)?;
            write_atomically(&folder.join(format!("{}.stderr", test.name)), &case.stderr[..].into())?;
        }
        let has_failed = judgement.verdict.is_failure();
        self.failures += usize::from(has_failed);
        let evidence = match has_failed && self.failures <= FAILURES_WITH_EVIDENCE {
            true if test.visible => rulebook.in_full(&test.name, &judged)?.evidence,
            true => Some(Box::new(rulebook.evidence(case, judgement.verdict)?)),
            false => None,
        };
        let are_expected = || problem.solutions.iter().flat_map(|it| &it.rules).any(|rule| rule.message.is_some());
        let result = TestResult {
            visible: test.visible,
            measured: Some(*measured),
            evidence,
            credit: judgement.credit,
            for_student: judgement.for_student.clone(),
            remarks: if !judgement.remarks.is_empty() && are_expected() {
                judgement.remarks.clone()
            } else {
                String::new()
            },
            ..TestResult::not_run(&test.name, judgement.verdict, judgement.message.clone())
        };
        Ok((result, (has_failed && self.failures == 1).then_some(judged)))
    }
}
