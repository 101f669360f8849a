//! Runs a solution against an oracle on an input that has no stored answer.

use std::sync::Arc;
use std::time::Duration;

use super::{Examiner, JudgedRun, MachineLock, Rulebook, TestData, Trial, Validator, Validators};
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::problem::{Problem, TestOptions};
use crate::program::{Program, SandboxedProgram, Toolchains};
use crate::verdict::Verdict;

/// The programs of a duel, from which each job starts its own.
#[derive(Clone, Copy)]
pub struct Pairing<'a> {
    pub toolchains: &'a Toolchains,
    pub problem: &'a Problem,
    pub rulebook: &'a Rulebook<'a>,
    pub validators: &'a Validators<'a>,
    pub solution: &'a Arc<Program>,
    pub oracle: &'a Arc<Program>,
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
    Failed(Box<JudgedRun>),
    /// The validator program's objection.
    Invalid(String),
    OracleFailed(Box<JudgedRun>),
}

impl<'a> Pairing<'a> {
    pub fn duel(&self, machine: &'a MachineLock) -> Duel<'a> {
        let trial = |program: &'a Arc<Program>| Trial {
            instance: SandboxedProgram::new(program, self.toolchains),
            limits: self.problem.widest_limits(program.language.limits_key()),
            machine,
        };
        let (solution, mut oracle) = (trial(self.solution), trial(self.oracle));
        oracle.limits.time = oracle.limits.time.min(self.oracle_time);
        Duel {
            validator: self.validators.start(self.toolchains),
            solution,
            oracle,
            examiner: Examiner::new(self.rulebook, self.toolchains),
        }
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
        if let Some(why) = self.validator.ask(None, &input)? {
            return Ok(Bout::Invalid(why));
        }
        let task = TestData { input, answer: None, options: &TestOptions::default(), files: Vec::new() };
        let right = self.examiner.produce(&mut self.oracle, task.clone())?;
        if right.judgement.verdict != Verdict::Ac {
            return Ok(Bout::OracleFailed(Box::new(right)));
        }
        let judged =
            self.examiner.judge(&mut self.solution, TestData { answer: Some(right.case.answer), ..task.clone() })?;
        // The case of a later pass has another input, which would not bring the failure back.
        let case = super::RunData { input: task.input, ..judged.case };
        Ok(match judged.judgement.verdict {
            Verdict::Ac => Bout::Passed,
            _ => Bout::Failed(Box::new(JudgedRun { case, ..judged })),
        })
    }
}
