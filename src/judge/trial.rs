//! Runs a solution under a problem's limits, so that other jobs cannot change its verdict.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use super::checker::has_refused;
use super::classify::{self, Conduct};
use super::{Judgement, Measurements, TestData, Transcript};
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::exec::{self, RunOutput, Status, Stop};
use crate::problem::{IoFiles, Limits, Protocol};
use crate::program::{RunInput, SandboxedProgram};
use crate::text::quote;
use crate::verdict::Verdict;

/// From this share of the time limit up, a result is marked as close.
const CLOSE: f64 = 0.9;

/// Shared by jobs that run at once, so that one of them can have the machine to itself.
pub struct MachineLock {
    lock: RwLock<()>,
    /// How far past the time limit a first run may go. Beside another job, one that is bound by
    /// memory takes up to a third longer.
    grace: f64,
}

impl MachineLock {
    pub fn new(jobs: usize) -> Self {
        Self { lock: RwLock::new(()), grace: if jobs > 1 { 1.5 } else { 1.1 } }
    }

    /// To be held during any heavy work.
    pub fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.lock.read().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Trial<'a> {
    pub instance: SandboxedProgram<'a>,
    pub limits: Limits,
    pub machine: &'a MachineLock,
}

pub struct Attempt {
    pub run: RunOutput,
    pub measured: Measurements,
    /// `None` if only the output is left to check.
    pub failure: Option<Judgement>,
}

/// An attempt against an interactor.
pub struct Exchange {
    pub attempt: Attempt,
    pub reply: RunOutput,
    pub interactor_ended_first: bool,
    pub transcript: Transcript,
}

impl Trial<'_> {
    pub fn run(&mut self, task: &TestData<'_>, names: &IoFiles) -> Result<Attempt> {
        let (mut files, most) = (task_files(task), self.limits.output);
        files.retain(|(name, _)| names.input.as_deref() != Some(name));
        files.extend(names.input.as_deref().map(|name| (name, &task.input)));
        let feed = RunInput {
            args: &task.options.args,
            files: &files,
            room: names.output.as_ref().map_or(0, |_| most),
            stdin: names.input.is_none().then_some(&task.input),
            likely_output: task.answer.as_ref(),
        };
        let (mut attempt, is_missing) = self.fairly(|instance, limits| {
            let mut run = instance.run(feed, &limits)?;
            let Some(name) = &names.output else { return Ok((run, None)) };
            let written = instance.written(name, most)?;
            let is_missing = written.is_none().then_some(name);
            run.stdout = written.unwrap_or_default();
            Ok((run, is_missing))
        })?;
        let missing = is_missing.map(|name| Judgement::new(Verdict::Wa, format!("wrote no file {}", quote(name))));
        attempt.failure = attempt.failure.or(missing);
        Ok(attempt)
    }

    pub fn converse(
        &mut self,
        task: &TestData<'_>,
        (interactor, their_feed, their_limits): (&mut SandboxedProgram<'_>, RunInput<'_>, exec::RunLimits),
        protocol: Protocol,
    ) -> Result<Exchange> {
        let files = task_files(task);
        let feed = RunInput { args: &task.options.args, files: &files, ..RunInput::default() };
        let (attempt, (reply, interactor_ended_first, transcript)) = self.fairly(|instance, limits| {
            let mut talk = |limits| {
                let mut transcript = Transcript::default();
                let (settles, hear) = (|usage: &_| has_refused(protocol, usage), &mut |speaker, bytes: &_| {
                    transcript.hear(speaker, bytes)
                });
                let dialogue =
                    instance.converse((feed, limits), (&mut *interactor, their_feed, their_limits), settles, hear)?;
                Ok((dialogue, transcript))
            };
            let (mut dialogue, mut transcript) = talk(limits)?;
            // Waiting for an interactor that works hard is not the solution's idleness.
            let mut excused = Duration::ZERO;
            while dialogue.solution.usage.stop == Some(Stop::Wall)
                && dialogue.interactor.usage.cpu > excused + limits.wall / 10
                && dialogue.interactor.usage.stop.is_none()
            {
                excused = 3 * dialogue.interactor.usage.cpu;
                (dialogue, transcript) = talk(exec::RunLimits { wall: limits.wall + excused, ..limits })?;
            }
            Ok((dialogue.solution, (dialogue.interactor, dialogue.interactor_ended_first, transcript.finished())))
        })?;
        Ok(Exchange { attempt, reply, interactor_ended_first, transcript })
    }

    /// Once; and again, with the machine to itself, if that was just over the time limit.
    fn fairly<T>(
        &mut self,
        mut once: impl FnMut(&mut SandboxedProgram<'_>, exec::RunLimits) -> Result<(RunOutput, T)>,
    ) -> Result<(Attempt, T)> {
        let (machine, strict) = (self.machine, self.limits.strict());
        let shared = machine.share();
        let (run, rest) =
            once(&mut self.instance, exec::RunLimits { cpu: strict.cpu.mul_f64(machine.grace), ..strict })?;
        drop(shared);
        // One that had to be killed for time is too slow by more than company explains.
        if run.usage.cpu <= strict.cpu || matches!(run.usage.stop, Some(Stop::Cpu | Stop::Wall)) {
            return Ok((self.classified(run, false), rest));
        }
        let finished = run.usage.stop.is_none();
        let _alone = machine.lock.write().unwrap_or_else(PoisonError::into_inner);
        let (run, rest) = once(&mut self.instance, strict)?;
        Ok((self.classified(run, finished), rest))
    }

    fn classified(&self, run: RunOutput, was_just_over: bool) -> Attempt {
        let (usage, marker) = (run.usage, &self.instance.program.language.out_of_memory);
        let heap_ran_out =
            usage.status != Status::Exited(0) && marker.as_ref().is_some_and(|marker| marker.is_in(&run.stderr));
        let failure =
            classify::failure(&usage, Conduct { output_bytes: run.stdout.len(), heap_ran_out }, &self.limits.strict());
        let close = was_just_over || (usage.stop.is_none() && usage.cpu >= self.limits.time.mul_f64(CLOSE));
        Attempt {
            measured: Measurements { cpu: usage.cpu, wall: usage.wall, memory: usage.memory, close },
            failure,
            run,
        }
    }
}

fn task_files<'a>(task: &'a TestData<'_>) -> Vec<(&'a str, &'a Blob)> {
    task.files.iter().map(|(name, contents)| (name.as_str(), contents)).collect()
}
