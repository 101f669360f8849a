//! Runs a solution against an oracle on an input that has no stored answer.

use std::time::Duration;

use super::{Case, Examiner, Failure, Gate, Rulebook, Trial, Validator};
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::problem::Problem;
use crate::program::{Instance, Program, Workshop};
use crate::verdict::Verdict;

/// The programs of a duel, from which each job starts its own.
#[derive(Clone, Copy)]
pub struct Pairing<'a> {
    pub workshop: &'a Workshop,
    pub problem: &'a Problem,
    pub rulebook: &'a Rulebook,
    pub validator: Option<&'a Program>,
    pub solution: &'a Program,
    pub oracle: &'a Program,
    /// The most that the oracle may take, if that is less than the problem's limit.
    pub oracle_time: Duration,
}

pub struct Duel<'a> {
    pub validator: Validator<'a>,
    solution: Trial<'a>,
    oracle: Trial<'a>,
    examiner: Examiner<'a>,
}

pub enum Bout {
    Passed,
    Failed(Box<Failure>),
    /// The validator program's objection.
    Invalid(String),
    OracleFailed(Box<Failure>),
}

impl<'a> Pairing<'a> {
    pub fn duel(&self, gate: &'a Gate) -> Duel<'a> {
        let trial = |program: &'a Program| Trial {
            instance: Instance::new(program, self.workshop),
            limits: self.problem.limits.of(program.language.limits_key()),
            gate,
        };
        let (solution, mut oracle) = (trial(self.solution), trial(self.oracle));
        oracle.limits.time = oracle.limits.time.min(self.oracle_time);
        let examiner = Examiner::new(self.rulebook, self.workshop, solution.limits.output.max(oracle.limits.output));
        Duel { validator: Validator::new(self.validator, self.workshop), solution, oracle, examiner }
    }
}

impl Duel<'_> {
    /// From now on a run is cut off after `time`, so that its TLE means nothing.
    pub fn hurry(&mut self, time: Duration) {
        for trial in [&mut self.solution, &mut self.oracle] {
            trial.limits.time = trial.limits.time.min(time);
        }
    }

    pub fn fight(&mut self, input: Blob) -> Result<Bout> {
        if let Some(why) = self.validator.ask(&input)? {
            return Ok(Bout::Invalid(why));
        }
        let right = self.oracle.run(&input, None)?;
        if let Some(finding) = right.failure {
            let case = Case { input, answer: Blob::default(), output: right.run.stdout, stderr: right.run.stderr };
            return Ok(Bout::OracleFailed(Box::new(Failure { case, finding, measured: right.measured })));
        }
        let attempt = self.solution.run(&input, Some(&right.run.stdout))?;
        let mut case = Case { input, answer: right.run.stdout, output: attempt.run.stdout, stderr: attempt.run.stderr };
        let finding = attempt.failure.map_or_else(|| self.examiner.examine(&mut case), Ok)?;
        Ok(match finding.verdict {
            Verdict::Ac => Bout::Passed,
            _ => Bout::Failed(Box::new(Failure { case, finding, measured: attempt.measured })),
        })
    }
}
