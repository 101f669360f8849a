//! Runs a solution under a problem's limits, in such a way that other jobs cannot change its verdict.

use std::time::Duration;

use super::checker::has_rejected;
use super::classify::{self, OutputFacts};
use super::machine::MachineLock;
use super::result::{Judgement, Measurements};
use super::test_data::TestData;
use super::transcript::Transcript;
use crate::diagnostic::{Error, Result};
use crate::exec::{MAX_WALL_FACTOR, RunLimits, RunOutput, Status, Stop, Usage};
use crate::problem::{ExitCodes, IoFiles, Limits, Protocol};
use crate::program::{Conversation, MemoryUse, ProgramRun, RunInput, SandboxedProgram};
use crate::text::quote;
use crate::units::Time;
use crate::verdict::Verdict;

/// A run that uses this share of the time limit, or more, is marked as close.
pub const CLOSE_TO_TIME_LIMIT: f64 = 0.9;

/// A solution in its sandbox, and the limits of the test that it is about to run.
pub struct LimitedSolution<'s, 'a> {
    pub sandbox: &'s mut SandboxedProgram<'a>,
    pub limits: Limits,
    pub exit: &'s ExitCodes,
    pub machine: &'s MachineLock,
}

/// A run of a solution whose output has not been looked at yet.
pub struct UncheckedRun {
    pub run: RunOutput,
    pub measured: Measurements,
    /// Why it has failed already. With `None`, its output decides.
    pub failure: Option<Judgement>,
}

/// An interactor in its sandbox, and all that it needs for one test.
pub struct Interactor<'s, 'a> {
    pub sandbox: &'s mut SandboxedProgram<'a>,
    pub run: ProgramRun<'s>,
    pub protocol: Protocol,
}

/// The interactor's side of a dialogue that has ended.
pub struct InteractorRun {
    pub run: RunOutput,
    pub ended_first: bool,
    pub transcript: Transcript,
}

impl LimitedSolution<'_, '_> {
    /// Runs the solution on its own. Where `io_files` names files, they take the place of stdin and stdout.
    pub fn run(&mut self, data: &TestData, io_files: &IoFiles) -> Result<UncheckedRun> {
        let output_limit = self.limits.output;
        let mut files = data.borrowed_files();
        let mut stdin = Some(&data.input);
        if let Some(input_name) = &io_files.input {
            files.retain(|(name, _)| name != input_name);
            files.push((input_name, &data.input));
            stdin = None;
        }
        let input = RunInput {
            args: &data.options.args,
            files: &files,
            output_file_bytes: if io_files.output.is_some() { output_limit } else { 0 },
            stdin,
            likely_output: data.answer.as_ref(),
        };
        let (mut unchecked, missing_file) = self.run_and_retry(|sandbox, limits| {
            let mut run = sandbox.run(input, &limits)?;
            require_fair_share(&run.usage, &limits)?;
            let Some(output_name) = &io_files.output else { return Ok((run, None)) };
            let written = sandbox.read_file(output_name, output_limit)?;
            let missing_file = if written.is_none() { Some(output_name) } else { None };
            run.stdout = written.unwrap_or_default();
            Ok((run, missing_file))
        })?;
        if let (None, Some(name)) = (&unchecked.failure, missing_file) {
            unchecked.failure = Some(Judgement::new(Verdict::Wa, format!("wrote no file {}", quote(name))));
        }
        Ok(unchecked)
    }

    /// Runs the solution with its stdin and stdout joined to the interactor's.
    pub fn interact(
        &mut self,
        data: &TestData,
        interactor: &mut Interactor<'_, '_>,
    ) -> Result<(UncheckedRun, InteractorRun)> {
        let files = data.borrowed_files();
        let input = RunInput { args: &data.options.args, files: &files, ..RunInput::default() };
        self.run_and_retry(|sandbox, limits| {
            // Time spent waiting for an interactor that works hard is not the solution's idleness,
            // so such a dialogue is held again with a longer wall limit. That ends, because the extra
            // time at least triples each round, and the interactor is stopped at its own limit.
            let mut extra_wall = Duration::ZERO;
            loop {
                let extended = RunLimits { wall: limits.wall + extra_wall, ..limits };
                let (Conversation { dialogue, was_direct }, transcript) =
                    interactor.talk_to(sandbox, input, extended)?;
                let interactor_usage = dialogue.interactor.usage;
                // An interactor that used under a tenth of the wall limit cannot be what held the solution up.
                let worked_hard = interactor_usage.cpu > extra_wall + limits.wall / 10;
                let waited_for_interactor =
                    dialogue.solution.usage.stop == Some(Stop::Wall) && worked_hard && interactor_usage.stop.is_none();
                // A direct dialogue that fails is held again through the relay anyway.
                if !waited_for_interactor || was_direct {
                    require_fair_share(&dialogue.solution.usage, &extended)?;
                    let ended_first = dialogue.interactor_ended_first;
                    return Ok((
                        dialogue.solution,
                        InteractorRun { run: dialogue.interactor, ended_first, transcript },
                    ));
                }
                // The interactor was cut short, so it needs more than it has used so far.
                extra_wall = 3 * interactor_usage.cpu;
            }
        })
    }

    /// Calls `run_once`, and again if other jobs or the timing of a garbage collector may have made the run fail.
    /// `T` is whatever else a run yields.
    fn run_and_retry<T>(
        &mut self,
        mut run_once: impl FnMut(&mut SandboxedProgram<'_>, RunLimits) -> Result<(RunOutput, T)>,
    ) -> Result<(UncheckedRun, T)> {
        let (first, first_extra) = self.run_and_retry_if_just_over(&mut run_once)?;
        self.sandbox.check_inherited_limits(&first.run, &self.limits.run_limits())?;
        let has_passed_memory_limit = first.measured.memory > self.limits.memory;
        if !has_passed_memory_limit || self.sandbox.program.language.frugal_env.is_empty() {
            return Ok((first, first_extra));
        }

        self.sandbox.memory_use = MemoryUse::Frugal;
        let frugal = self.run_and_retry_if_just_over(&mut run_once);
        self.sandbox.memory_use = MemoryUse::Usual;
        let (second, second_extra) = frugal?;
        Ok(if second.failure.is_none() { (second, second_extra) } else { (first, first_extra) })
    }

    /// Calls `run_once` beside the other jobs, with some time to spare. If the run then ended a little
    /// over the limit, the other jobs may be to blame, so it is repeated with the machine to itself.
    fn run_and_retry_if_just_over<T>(
        &mut self,
        mut run_once: impl FnMut(&mut SandboxedProgram<'_>, RunLimits) -> Result<(RunOutput, T)>,
    ) -> Result<(UncheckedRun, T)> {
        let strict = self.limits.run_limits();
        let generous = RunLimits { cpu: strict.cpu.mul_f64(self.machine.shared_time_factor()), ..strict };

        let shared = self.machine.share();
        let (first, extra) = run_once(self.sandbox, generous)?;
        drop(shared);

        // A run that had to be killed for time is too slow by more than the other jobs can explain.
        let was_killed_for_time = matches!(first.usage.stop, Some(Stop::Cpu | Stop::Wall));
        if first.usage.cpu <= strict.cpu || was_killed_for_time {
            return Ok((self.classify(first), extra));
        }

        let _alone = self.machine.take_alone();
        let (second, extra) = run_once(self.sandbox, strict)?;
        let mut unchecked = self.classify(second);
        if first.usage.stop.is_none() {
            unchecked.measured.close = true;
        }
        Ok((unchecked, extra))
    }

    fn classify(&self, run: RunOutput) -> UncheckedRun {
        let usage = run.usage;
        let out_of_memory = self.sandbox.program.language.out_of_memory.as_ref();
        let heap_ran_out =
            usage.status != Status::Exited(0) && out_of_memory.is_some_and(|pattern| pattern.is_in(&run.stderr));
        let crash = self.sandbox.program.language.crash.as_ref();
        let has_crashed = !self.exit.is_default() && crash.is_some_and(|pattern| pattern.is_in(&run.stderr));
        let facts = OutputFacts { stdout_bytes: run.stdout.len(), heap_ran_out, has_crashed };
        let failure = classify::failure(&usage, facts, &self.limits.run_limits(), self.exit);
        let close = usage.stop.is_none() && usage.cpu >= self.limits.time.mul_f64(CLOSE_TO_TIME_LIMIT);
        let idle = usage.stop == Some(Stop::Wall);
        let measured = Measurements { cpu: usage.cpu, wall: usage.wall, memory: usage.memory, close, idle };
        UncheckedRun { run, measured, failure }
    }
}

/// Fails if the run was given up because it hardly ever got a core. That says nothing about the solution.
fn require_fair_share(usage: &Usage, limits: &RunLimits) -> Result<()> {
    if usage.stop == Some(Stop::Wall) && usage.wall > limits.wall * MAX_WALL_FACTOR {
        let message =
            format!("the machine is too busy: a run got {} of CPU time in {}", Time(usage.cpu), Time(usage.wall));
        return Err(Error::judge(message).help("run the command again, with fewer `--jobs`"));
    }
    Ok(())
}

impl Interactor<'_, '_> {
    /// Holds one dialogue with a solution, and records it.
    fn talk_to(
        &mut self,
        solution: &mut SandboxedProgram<'_>,
        input: RunInput<'_>,
        limits: RunLimits,
    ) -> Result<(Conversation, Transcript)> {
        let protocol = self.protocol;
        let settles_verdict = |usage: &Usage| has_rejected(protocol, usage);
        let host = &solution.toolchains.host;
        let attempt = || {
            let mut transcript = Transcript::default();
            let mut record = |speaker, bytes: &[u8]| transcript.record(speaker, bytes);
            let conversation = solution.converse(
                ProgramRun { input, limits },
                self.sandbox,
                self.run,
                settles_verdict,
                &mut record,
            )?;
            Ok((conversation, transcript.finished()))
        };
        host.undisturbed(attempt, |(Conversation { dialogue, .. }, _)| {
            vec![dialogue.solution.usage, dialogue.interactor.usage]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_was_starved_of_cores_gets_no_verdict() {
        let second = Duration::from_secs(1);
        let limits = RunLimits { cpu: second, wall: 3 * second, memory: 1, stdout: 1, stderr: None, stack: None };
        let slept = Usage {
            status: Status::Signaled(9),
            stop: Some(Stop::Wall),
            cpu: second / 2,
            wall: 4 * second,
            memory: 1,
            memory_event: None,
        };
        assert!(require_fair_share(&slept, &limits).is_ok());
        assert!(require_fair_share(&Usage { wall: 61 * second, ..slept }, &limits).is_err());
    }
}
