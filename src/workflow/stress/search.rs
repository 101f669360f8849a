//! Runs duels until one is lost or the budget ends.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::schedule::Schedule;
use super::{Request, StressOutcome};
use crate::batch::{Event, in_order};
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};
use crate::input::{InputPlan, Random};
use crate::judge::{Bout, JudgedRun, MachineLock, Pairing};
use crate::program::{Program, SandboxedProgram};
use crate::text::count;
use crate::verdict::Verdict;
use crate::workflow::minimise::is_shrinkable;
use crate::workflow::{Context, generate};

/// Without a description, how many more inputs are drawn in the hope of a shorter failure.
const SECOND_LOOKS: usize = 300;

pub struct Search<'a> {
    pub context: Context<'a>,
    pub request: &'a Request<'a>,
    pub pairing: Pairing<'a>,
    pub generator: Option<&'a Arc<Program>>,
}

impl Search<'_> {
    /// Ends with a failure; or, if no input could be judged at all, with the last reason.
    pub fn run(&self) -> Result<(StressOutcome, Option<Bout>)> {
        let (request, machine, schedule) = (self.request, MachineLock::new(self.context.jobs), Schedule::new());
        let worker = || {
            let (mut duel, schedule, machine) = (self.pairing.duel(&machine), &schedule, &machine);
            let mut generator = self.generator.map(|program| SandboxedProgram::new(program, self.context.toolchains));
            move |index: usize| {
                let (plan, seed) = (schedule.plan(index), Random(Random(request.seed).next() ^ index as u64).next());
                let busy = machine.share();
                let input = self.make(generator.as_mut(), seed, plan)?;
                drop(busy);
                let bout = input.map_or_else(|why| Ok(Bout::Invalid(why)), |input| duel.fight(input))?;
                if is_too_slow(&bout) && generator.is_none() {
                    schedule.note_too_slow(plan);
                }
                Ok(bout)
            }
        };
        let looks_again = request.shrinks && request.problem.input.is_none();
        let is_last =
            |bout: &Result<Bout>| bout.as_ref().map_or(true, |bout| matches!(bout, Bout::Failed(_)) && !looks_again);

        let (start, mut outcome) = (Instant::now(), StressOutcome { seed: request.seed, ..StressOutcome::default() });
        let (mut found, mut excuse, mut told) = (None::<(usize, Box<JudgedRun>)>, None, start);
        let stopped = in_order(usize::MAX, self.context.jobs, worker, is_last, |index, bout| {
            match (bout, &mut found) {
                (Ok(Bout::Failed(other)), Some((_, best)))
                    if other.case.input.len() < best.case.input.len()
                        && other.judgement.verdict == best.judgement.verdict =>
                {
                    *best = other
                }
                (_, Some(_)) => {}
                (Ok(Bout::Passed), None) => outcome.runs += 1,
                (Ok(Bout::Failed(failure)), None) => (outcome.runs, found) = (outcome.runs + 1, Some((index, failure))),
                (Ok(bout), None) if is_too_slow(&bout) || matches!(bout, Bout::Invalid(_)) => excuse = Some(bout),
                (other, None) => return ControlFlow::Break(Some(other)),
            }
            if told.elapsed() > Duration::from_millis(100) {
                told = Instant::now();
                (self.context.listener)(Event::Working(&format!(
                    "{} agree · {} of {:.0} s",
                    count(outcome.runs, "input"),
                    start.elapsed().as_secs(),
                    request.budget.as_secs_f64()
                )));
            }
            let has_enough = found.as_ref().is_some_and(|(first, failure)| {
                index >= first + SECOND_LOOKS || !is_shrinkable(failure.judgement.verdict)
            });
            if has_enough || start.elapsed() >= request.budget {
                ControlFlow::Break(None)
            } else {
                ControlFlow::Continue(())
            }
        });
        (outcome.elapsed, outcome.cap) = (start.elapsed(), schedule.cap());
        let excuse = excuse.filter(|_| outcome.runs == 0);
        Ok((outcome, stopped.flatten().transpose()?.or(found.map(|(_, failure)| Bout::Failed(failure))).or(excuse)))
    }

    /// An input, or why the generator's is invalid.
    fn make(
        &self,
        generator: Option<&mut SandboxedProgram<'_>>,
        seed: u64,
        plan: InputPlan,
    ) -> Result<Result<Blob, String>> {
        let description = self.request.problem.input.as_ref();
        let (Some(generator), Some(named)) = (generator, &self.request.generator) else {
            return Ok(Ok(Blob::Memory(
                description.map(|description| description.generate(seed, plan)).transpose()?.unwrap_or_default(),
            )));
        };
        let seed = (seed >> 33).to_string();
        let input =
            generate::run_generator(generator, &named.name, std::slice::from_ref(&seed), None, self.pairing.rulebook)?;
        let objection = description
            .map(|description| description.objection(&input))
            .transpose()
            .failed_to("read a generated input")?;
        Ok(objection.flatten().map_or(Ok(input), Err))
    }
}

fn is_too_slow(bout: &Bout) -> bool {
    matches!(bout, Bout::OracleFailed(failure) if matches!(failure.judgement.verdict, Verdict::Tle | Verdict::Mle))
}
