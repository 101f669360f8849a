//! Says when programs may run warm, and has a cold run confirm whatever is reported.

use std::sync::Arc;

use super::result::JudgedRun;
use super::runner::TestRunner;
use super::test_data::TestData;
use crate::diagnostic::Result;
use crate::problem::Limits;
use crate::program::{Program, WarmPermit, WarmPurpose};

/// The result of some work in which programs were allowed to run warm.
pub struct WarmAttempt<T> {
    pub result: T,
    /// If this is false, every run was cold anyway, and the result needs no confirming.
    pub was_warm: bool,
}

impl TestRunner<'_> {
    /// Calls `work`, in which programs may run warm. Everywhere else they run cold.
    pub fn attempt_warm<T>(&mut self, purpose: WarmPurpose, work: impl FnOnce(&mut Self) -> T) -> WarmAttempt<T> {
        let permit = Arc::new(WarmPermit::new(purpose));
        let is_allowed = self.judge.toolchains.allows_warm_starts();
        let outer_permit = self.replace_warm_permit(is_allowed.then(|| Arc::clone(&permit)));
        let result = work(self);
        self.replace_warm_permit(outer_permit);
        WarmAttempt { result, was_warm: permit.was_used() }
    }

    /// As [`Self::evaluate`], but a failure or a close result of a warm run is replaced by the result of a cold one.
    /// Returns `None` if that second try has passed a test which the first had failed.
    pub fn evaluate_warm(
        &mut self,
        program: &Arc<Program>,
        data: &TestData,
        limits: Limits,
    ) -> Result<Option<JudgedRun>> {
        let WarmAttempt { result, was_warm } =
            self.attempt_warm(WarmPurpose::Judging, |runner| runner.evaluate(program, data, limits));
        let has_failed = result.as_ref().map_or(true, |run| run.judgement.verdict.is_failure());
        let is_close = result.as_ref().is_ok_and(|run| run.measured.close);
        if !was_warm || !(has_failed || is_close) {
            return result.map(Some);
        }
        let cold = self.evaluate(program, data, limits)?;
        let has_gained = has_failed && !cold.judgement.verdict.is_failure();
        Ok(if has_gained { None } else { Some(cold) })
    }

    /// Calls `work` with warm runs, and again with cold ones only if it gives an error. Its result must not be reported.
    pub fn unconfirmed<T>(&mut self, purpose: WarmPurpose, work: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        self.confirmed(purpose, work, |_| false)
    }

    /// Calls `work` with warm runs, and again with cold ones if it fails, or if `is_finding` holds for its result.
    pub fn confirmed<T>(
        &mut self,
        purpose: WarmPurpose,
        work: impl Fn(&mut Self) -> Result<T>,
        is_finding: impl FnOnce(&T) -> bool,
    ) -> Result<T> {
        let WarmAttempt { result, was_warm } = self.attempt_warm(purpose, &work);
        let needs_confirming = result.as_ref().map_or(true, is_finding);
        if !was_warm || !needs_confirming {
            return result;
        }
        let outer_permit = self.replace_warm_permit(None);
        let result = work(self);
        self.replace_warm_permit(outer_permit);
        result
    }
}
