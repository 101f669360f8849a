//! Differential testing: judges a solution on an input that has no stored answer, by asking a
//! trusted program, the oracle, for one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::inputs::InputSource;
use super::result::JudgedRun;
use super::runner::TestRunner;
use super::sanitized::SanitizedSolution;
use super::test_data::TestData;
use super::warm::WarmAttempt;
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::problem::{Limits, Problem};
use crate::program::{Program, WarmPurpose};
use crate::verdict::Verdict;

/// Even the last run before a deadline gets this long, which is enough for most programs to start.
const LEAST_TIME: Duration = Duration::from_millis(50);
/// If the simplest input does not fail in a cold run, this many are tried in all.
const MAX_UNCONFIRMED: usize = 4;

/// A solution and the oracle that it is compared with.
#[derive(Clone, Copy)]
pub struct Differential<'a> {
    solution: &'a Arc<Program>,
    solution_limits: Limits,
    /// Without an oracle there is no answer, so the solution fails only by a crash or by breaking a limit.
    oracle: Option<&'a Arc<Program>>,
    oracle_limits: Limits,
    /// Further programs that must agree with the oracle before an output counts as wrong.
    witnesses: &'a [Arc<Program>],
    /// If this is set, it runs too wherever there is no answer.
    sanitized: Option<&'a SanitizedSolution<'a>>,
}

/// How a solution fared against the oracle on one input.
pub enum Comparison {
    Passed,
    Failed(Box<JudgedRun>),
    /// The oracle gave no answer, so nothing is known about the solution.
    OracleFailed(Box<JudgedRun>),
}

/// Whether a failure is worth shrinking. A run that ends at a limit is slow to repeat, and needs its size anyway.
pub fn is_shrinkable(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Wa | Verdict::Pe | Verdict::Re)
}

impl<'a> Differential<'a> {
    /// A made-up input is in no group, so both programs get the widest limits of any test.
    pub fn new(problem: &Problem, solution: &'a Arc<Program>, oracle: &'a Arc<Program>) -> Self {
        Self {
            oracle: Some(oracle),
            oracle_limits: problem.widest_limits(oracle.language.family()),
            ..Self::alone(problem, solution)
        }
    }

    /// For a solution that there is nothing to compare with.
    pub fn alone(problem: &Problem, solution: &'a Arc<Program>) -> Self {
        let limits = problem.widest_limits(solution.language.family());
        Self { solution, solution_limits: limits, oracle: None, oracle_limits: limits, witnesses: &[], sanitized: None }
    }

    pub fn has_oracle(&self) -> bool {
        self.oracle.is_some()
    }

    pub fn with_witnesses(self, witnesses: &'a [Arc<Program>]) -> Self {
        Self { witnesses, ..self }
    }

    pub fn with_sanitizers(self, sanitized: &'a SanitizedSolution<'a>) -> Self {
        Self { sanitized: Some(sanitized), ..self }
    }

    /// Gives the oracle no more than `time` for an input.
    pub fn with_oracle_time(mut self, time: Duration) -> Self {
        self.oracle_limits.time = self.oracle_limits.time.min(time);
        self
    }

    /// Gives the solution no more than `time` for an input.
    pub fn with_solution_time(mut self, time: Duration) -> Self {
        self.solution_limits.time = self.solution_limits.time.min(time);
        self
    }

    /// Runs only the solution, for inputs that are too large for the oracle.
    pub fn without_oracle(self) -> Self {
        Self { oracle: None, ..self }
    }

    /// Cuts both programs off at about `deadline`, so that a TLE no longer means anything.
    fn until(self, deadline: Instant) -> Self {
        let time = deadline.saturating_duration_since(Instant::now()).max(LEAST_TIME);
        self.with_solution_time(time).with_oracle_time(time)
    }

    /// Any result but a pass comes from cold runs.
    pub fn compare_on(&self, runner: &mut TestRunner<'_>, data: &TestData) -> Result<Comparison> {
        let is_finding = |comparison: &Comparison| !matches!(comparison, Comparison::Passed);
        runner.confirmed(WarmPurpose::Searching, |runner| self.compare_once(runner, data), is_finding)
    }

    fn compare_once(&self, runner: &mut TestRunner<'_>, data: &TestData) -> Result<Comparison> {
        let Some(oracle) = self.oracle else { return self.run_alone(runner, data) };
        let oracle_run = runner.run_oracle(oracle, data, self.oracle_limits)?;
        if oracle_run.judgement.verdict != Verdict::Ac {
            return Ok(Comparison::OracleFailed(Box::new(oracle_run)));
        }
        let answered = TestData { answer: Some(oracle_run.data.answer), ..data.clone() };
        let mut run = runner.evaluate(self.solution, &answered, self.solution_limits)?;
        if run.judgement.verdict == Verdict::Ac {
            return Ok(Comparison::Passed);
        }
        for witness in self.witnesses {
            let limits = runner.judge.problem.widest_limits(witness.language.family());
            let its_run = runner.evaluate(witness, &answered, limits)?;
            // One that is merely too slow says nothing against the answer.
            if is_shrinkable(its_run.judgement.verdict) {
                return Ok(Comparison::OracleFailed(Box::new(its_run)));
            }
        }
        // A later pass has another input, which would not bring the failure back.
        run.data.input = answered.input;
        Ok(Comparison::Failed(Box::new(run)))
    }

    fn run_alone(&self, runner: &mut TestRunner<'_>, data: &TestData) -> Result<Comparison> {
        // An oracle is held to all that can be judged without an answer, and here the solution is too.
        let mut run = runner.run_oracle(self.solution, data, self.solution_limits)?;
        if run.judgement.verdict == Verdict::Ac
            && let Some(sanitized) = self.sanitized
            && let Some(fault) = sanitized.find_fault(runner, data, self.solution_limits)?
        {
            run = fault;
        }
        if run.judgement.verdict == Verdict::Ac {
            return Ok(Comparison::Passed);
        }
        run.data.input = data.input.clone();
        run.data.answer = Blob::default();
        run.data.rules = None;
        Ok(Comparison::Failed(Box::new(run)))
    }

    /// Looks until `deadline` for a simpler input than `failing` on which the solution gets `verdict` too.
    pub fn shrink(
        &self,
        runner: &mut TestRunner<'_>,
        source: &dyn InputSource,
        failing: &TestData,
        verdict: Verdict,
        seed: u64,
        deadline: Instant,
    ) -> Option<JudgedRun> {
        let failure_on = |runner: &mut TestRunner<'_>, differential: Self, candidate: &TestData| match differential
            .compare_once(runner, candidate)
        {
            Ok(Comparison::Failed(run)) if run.judgement.verdict == verdict => Some(*run),
            _ => None,
        };
        let mut simplest = None;
        // The simplest inputs since then on which only a warm run has failed.
        let mut unconfirmed = VecDeque::new();
        let mut still_fails = |runner: &mut TestRunner<'_>, candidate: &TestData| {
            let WarmAttempt { result, was_warm } = runner
                .attempt_warm(WarmPurpose::Searching, |runner| failure_on(runner, self.until(deadline), candidate));
            let Some(run) = result else { return false };
            if was_warm {
                unconfirmed.push_front(candidate.clone());
                unconfirmed.truncate(MAX_UNCONFIRMED);
            } else {
                simplest = Some(run);
                unconfirmed.clear();
            }
            true
        };
        source.shrink(runner, failing, seed, deadline, &mut still_fails);
        unconfirmed.iter().find_map(|candidate| failure_on(runner, *self, candidate)).or(simplest)
    }
}
