//! Judges one program on one test, and computes a score from many such results.
//!
//! A [`Judge`] holds a problem's own programs, built once. Each job asks it for a [`TestRunner`],
//! which runs programs in sandboxes of its own and gives the verdicts.

mod checker;
mod classify;
mod differential;
mod entry_inputs;
mod evidence;
mod expectation;
mod freeloader;
mod inputs;
mod junk;
mod machine;
mod near_miss;
mod oracle_answer;
mod output;
mod own_inputs;
mod profiled;
mod result;
mod reversed;
mod runner;
mod sanitized;
mod scaled;
mod score;
mod shrinking_inputs;
mod slowest;
mod solution;
mod test_data;
mod transcript;
mod validator;
mod warm;

use std::sync::{Arc, OnceLock};

pub use differential::{Comparison, Differential, is_shrinkable};
pub use entry_inputs::EntryInputs;
pub use evidence::{Evidence, Preview};
pub use expectation::unmet_expectations;
pub use freeloader::freeloader_warnings;
pub use inputs::{DrawnInput, GeneratorArguments, GeneratorProgram, InputSource, StillFails};
pub use junk::{JUNK, Junk};
pub use machine::MachineLock;
pub use own_inputs::OwnInputs;
pub use profiled::ProfiledRun;
pub use result::{Credit, JudgedRun, Judgement, Measurements, RunData, TestResult};
pub use reversed::ReversedValidator;
pub use runner::TestRunner;
pub use sanitized::SanitizedSolution;
pub use scaled::{ScalableTest, Scaling};
pub use score::{GroupScore, Score};
pub use shrinking_inputs::ShrinkingInputs;
pub use slowest::{Climb, SlowestSearch, TimedInput};
pub use solution::{CLOSE_TO_TIME_LIMIT, UncheckedRun};
pub use test_data::TestData;
pub use transcript::Transcript;
pub use validator::Validity;

use crate::diagnostic::{Error, Result};
use crate::problem::{Problem, ProgramRef, Protocol, ValidatorRef};
use crate::program::{Program, Toolchains};

/// A problem that is ready to judge on. All jobs share one.
///
/// Each of the problem's programs is built when it is first needed, because a problem is often handed
/// out without some of them: `check` must work although the validator is missing.
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub toolchains: &'a Toolchains,
    pub machine: &'a MachineLock,
    checking_programs: OnceLock<Result<CheckingPrograms>>,
    validators: OnceLock<Result<Vec<Arc<Program>>>>,
    reversed_validator: OnceLock<Result<Option<ReversedValidator>>>,
}

/// The programs that decide whether an output is right. With neither, pansa compares the output itself.
struct CheckingPrograms {
    checker: Option<Arc<Program>>,
    interactor: Option<Arc<Program>>,
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem, toolchains: &'a Toolchains, machine: &'a MachineLock) -> Self {
        Self {
            problem,
            toolchains,
            machine,
            checking_programs: OnceLock::new(),
            validators: OnceLock::new(),
            reversed_validator: OnceLock::new(),
        }
    }

    /// A runner for one job.
    pub fn runner(&self) -> TestRunner<'_> {
        TestRunner::new(self)
    }

    /// Builds the checker and the interactor now, so that a fault in them shows before any test runs.
    pub fn build_checking_programs(&self) -> Result<()> {
        self.checking_programs()?;
        Ok(())
    }

    /// Builds the validators now, so that a fault in them shows before any input is read.
    pub fn build_validators(&self) -> Result<()> {
        self.validators()?;
        Ok(())
    }

    /// Builds the reference solution. It is an error if the problem has none.
    pub fn build_reference(&self) -> Result<Arc<Program>> {
        self.toolchains.build_oracle(self.problem.require_reference()?, self.problem, "reference")
    }

    /// For each validator, a hash of how it runs, and its protocol.
    pub fn validator_keys(&self) -> Result<Vec<(String, Protocol)>> {
        let mut keys = Vec::new();
        for ValidatorRef { program, protocol } in &self.problem.validators {
            let source = self.toolchains.jury_program_source(program)?;
            keys.push((self.toolchains.run_key(&source)?.hex(), *protocol));
        }
        Ok(keys)
    }

    /// The problem's validator as a writer of inputs, if it can be made one.
    pub fn reversed_validator(&self) -> Result<Option<&ReversedValidator>> {
        let reversed = self.reversed_validator.get_or_init(|| ReversedValidator::of(self));
        reversed.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    fn checking_programs(&self) -> Result<&CheckingPrograms> {
        let build = |program: &Option<ProgramRef>, role: &str| match program {
            Some(program) => self.toolchains.build_jury_program(program, role).map(Some),
            None => Ok(None),
        };
        let built = self.checking_programs.get_or_init(|| {
            let checker = build(&self.problem.check.checker, "checker")?;
            let interactor = build(&self.problem.check.interactor, "interactor")?;
            Ok(CheckingPrograms { checker, interactor })
        });
        built.as_ref().map_err(Error::clone)
    }

    /// The built validators, in the order of the problem's list.
    fn validators(&self) -> Result<&[Arc<Program>]> {
        let built = self.validators.get_or_init(|| {
            let listed = self.problem.validators.iter();
            listed.map(|validator| self.toolchains.build_jury_program(&validator.program, "validator")).collect()
        });
        built.as_deref().map_err(Error::clone)
    }
}
