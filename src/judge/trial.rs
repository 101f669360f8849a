//! Runs a solution under a problem's limits, so that other jobs cannot change its verdict.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::classify::{self, Conduct};
use super::{Finding, Measured};
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::exec::{self, Run, Status, Stop};
use crate::problem::Limits;
use crate::program::{Feed, Instance};

/// From this share of the time limit up, a result is marked as close.
const CLOSE: f64 = 0.9;

/// Shared by jobs that run at once, so that one of them can have the machine to itself.
pub struct Gate {
    lock: RwLock<()>,
    /// How far past the time limit a first run may go. Beside another job, one that is bound by
    /// memory takes up to a third longer.
    grace: f64,
}

impl Gate {
    pub fn new(jobs: usize) -> Self {
        Self { lock: RwLock::new(()), grace: if jobs > 1 { 1.5 } else { 1.1 } }
    }

    /// To be held during any heavy work.
    pub fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.lock.read().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Trial<'a> {
    pub instance: Instance<'a>,
    pub limits: Limits,
    pub gate: &'a Gate,
}

pub struct Attempt {
    pub run: Run,
    pub measured: Measured,
    /// `None` if only the output is left to check.
    pub failure: Option<Finding>,
}

impl Trial<'_> {
    pub fn run(&mut self, input: &Blob, answer: Option<&Blob>) -> Result<Attempt> {
        let feed = Feed { stdin: Some(input), likely_output: answer, ..Feed::default() };
        let (gate, strict) = (self.gate, self.limits.strict());
        let shared = gate.share();
        let run = self.instance.run(feed, &exec::Limits { cpu: strict.cpu.mul_f64(gate.grace), ..strict })?;
        drop(shared);
        // One that had to be killed for time is too slow by more than company explains.
        if run.usage.cpu <= strict.cpu || matches!(run.usage.stop, Some(Stop::Cpu | Stop::Wall)) {
            return Ok(self.classified(run, false));
        }
        let finished = run.usage.stop.is_none();
        let _alone = gate.lock.write().unwrap_or_else(PoisonError::into_inner);
        let run = self.instance.run(feed, &strict)?;
        Ok(self.classified(run, finished))
    }

    fn classified(&self, run: Run, was_just_over: bool) -> Attempt {
        let (usage, marker) = (run.usage, &self.instance.program.language.out_of_memory);
        let heap_ran_out =
            usage.status != Status::Exited(0) && marker.as_ref().is_some_and(|marker| marker.is_in(&run.stderr));
        let failure =
            classify::failure(&usage, Conduct { output_bytes: run.stdout.len(), heap_ran_out }, &self.limits.strict());
        let close = was_just_over || (usage.stop.is_none() && usage.cpu >= self.limits.time.mul_f64(CLOSE));
        Attempt { measured: Measured { cpu: usage.cpu, wall: usage.wall, memory: usage.memory, close }, failure, run }
    }
}
