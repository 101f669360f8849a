//! Measures what a program costs on smaller versions of the failing input.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::ladder::Cost;
use crate::hint::Resource;
use crate::judge::{ScalableTest, Scaling, TestData, TestRunner};
use crate::problem::Limits;
use crate::program::Program;
use crate::verdict::Verdict;

/// A smaller input, and the value of each dimension in it.
pub type SizedInput = (TestData, Vec<u64>);

pub struct Meter<'m, 'a> {
    pub runner: &'m mut TestRunner<'a>,
    pub test: &'m ScalableTest<'m>,
    pub scaling: Scaling,
    pub resource: Resource,
    /// Those of the failing test.
    pub limits: Limits,
    pub deadline: Instant,
    /// By the bits of their factors, since each is used several times.
    pub inputs: HashMap<Vec<u64>, Option<SizedInput>>,
}

impl Meter<'_, '_> {
    pub fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    pub fn has_time_for(&self, work: Duration) -> bool {
        Instant::now() + work < self.deadline
    }

    pub fn input(&mut self, factors: &[f64]) -> Option<SizedInput> {
        let key = factors.iter().map(|factor| factor.to_bits()).collect();
        self.inputs.entry(key).or_insert_with(|| self.test.scaled(self.runner, self.scaling, factors)).clone()
    }

    /// Returns `None` once time is up.
    pub fn cost_at(&mut self, program: &Arc<Program>, factors: &[f64], ceiling: f64) -> Option<Cost> {
        if !self.has_time() {
            return None;
        }
        let Some((data, _)) = self.input(factors) else { return Some(Cost::Unknown) };
        Some(cost_of(self.runner, program, &data, self.limits, self.resource, ceiling))
    }
}

/// Runs `program` once. A run for its time is stopped at `ceiling`, and one for its memory at the problem's limit.
pub fn cost_of(
    runner: &mut TestRunner<'_>,
    program: &Arc<Program>,
    data: &TestData,
    limits: Limits,
    resource: Resource,
    ceiling: f64,
) -> Cost {
    let limits = match resource {
        Resource::Time => Limits { time: Duration::from_secs_f64(ceiling), ..limits },
        // A runtime sizes its heap by the limit, so another one would change what is measured.
        Resource::Memory => limits,
    };
    let Ok(run) = runner.run_unchecked(program, data, limits) else { return Cost::Unknown };
    match (run.failure.map(|failure| failure.verdict), resource) {
        (Some(Verdict::Tle | Verdict::Mle), _) => Cost::AboveCeiling,
        (Some(_), _) => Cost::Unknown,
        (None, Resource::Time) => Cost::Of(run.measured.cpu.as_secs_f64()),
        (None, Resource::Memory) => Cost::Of(run.measured.memory as f64),
    }
}
