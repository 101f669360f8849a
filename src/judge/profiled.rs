//! Runs a solution with its sampler on one input.

use std::time::Duration;

use super::runner::TestRunner;
use super::solution::UncheckedRun;
use super::test_data::TestData;
use crate::problem::Limits;
use crate::program::{Profile, Source};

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
}
