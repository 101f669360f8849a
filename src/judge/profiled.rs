//! Runs a solution with its sampler, or with its counter of steps, on one input.

use std::sync::Arc;
use std::time::Duration;

use super::runner::TestRunner;
use super::solution::UncheckedRun;
use super::test_data::TestData;
use crate::problem::Limits;
use crate::program::{Profile, Program, Source};

pub struct ProfiledRun {
    pub run: UncheckedRun,
    pub profile: Profile,
}

impl TestRunner<'_> {
    /// Returns `None` if the language has no sampler, or if anything goes wrong.
    /// If it is the time that matters, `sure_time` is how long the program is sure to run within `limits`.
    pub fn profile(
        &mut self,
        source: &Source,
        data: &TestData,
        limits: Limits,
        sure_time: Option<Duration>,
    ) -> Option<ProfiledRun> {
        let program = self.judge.toolchains.build_profiled(source, sure_time)?;
        let run = self.run_unchecked(&program, data, limits).ok()?;
        let mut profile = self.sandbox_of(&program).read_profile(source)?;
        // A program that is killed writes no last record.
        profile.note_memory(run.measured.memory);
        Some(ProfiledRun { run, profile })
    }

    /// `program` is a counting build. Returns `None` if the run fails.
    pub fn count_steps(&mut self, program: &Arc<Program>, data: &TestData, limits: Limits) -> Option<u64> {
        let run = self.run_unchecked(program, data, limits).ok()?;
        if run.failure.is_some() {
            return None;
        }
        self.sandbox_of(program).read_steps()
    }
}
