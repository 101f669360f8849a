//! Runs duels until one is lost or the budget ends.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::schedule::Schedule;
use super::{Outcome, Request};
use crate::batch::{Event, in_order};
use crate::blob::Blob;
use crate::diagnostic::{Context, Result};
use crate::input::{Plan, Random};
use crate::judge::{Bout, Gate, Judged, Pairing};
use crate::program::{Instance, Program};
use crate::text::count;
use crate::verdict::Verdict;
use crate::workflow::minimise::is_shrinkable;
use crate::workflow::{Site, generate};

/// Without a description, how many more inputs are drawn in the hope of a shorter failure.
const SECOND_LOOKS: usize = 300;

pub struct Search<'a> {
    pub site: Site<'a>,
    pub request: &'a Request<'a>,
    pub pairing: Pairing<'a>,
    pub generator: Option<&'a Program>,
}

impl Search<'_> {
    /// Ends with a failure; or, if no input could be judged at all, with the last reason.
    pub fn run(&self) -> Result<(Outcome, Option<Bout>)> {
        let (request, gate, schedule) = (self.request, Gate::new(self.site.jobs), Schedule::new());
        let worker = || {
            let (mut duel, schedule, gate) = (self.pairing.duel(&gate), &schedule, &gate);
            let mut generator = self.generator.map(|program| Instance::new(program, self.site.workshop));
            move |index: usize| {
                let (plan, seed) = (schedule.plan(index), Random(Random(request.seed).next() ^ index as u64).next());
                let busy = gate.share();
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

        let (start, mut outcome) = (Instant::now(), Outcome { seed: request.seed, ..Outcome::default() });
        let (mut found, mut excuse, mut told) = (None::<(usize, Box<Judged>)>, None, start);
        let stopped = in_order(usize::MAX, self.site.jobs, worker, is_last, |index, bout| {
            match (bout, &mut found) {
                (Ok(Bout::Failed(other)), Some((_, best)))
                    if other.case.input.len() < best.case.input.len()
                        && other.finding.verdict == best.finding.verdict =>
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
                (self.site.listener)(Event::Working(&format!(
                    "{} agree · {} of {:.0} s",
                    count(outcome.runs, "input"),
                    start.elapsed().as_secs(),
                    request.budget.as_secs_f64()
                )));
            }
            let has_enough = found.as_ref().is_some_and(|(first, failure)| {
                index >= first + SECOND_LOOKS || !is_shrinkable(failure.finding.verdict)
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
    fn make(&self, generator: Option<&mut Instance<'_>>, seed: u64, plan: Plan) -> Result<Result<Blob, String>> {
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
    matches!(bout, Bout::OracleFailed(failure) if matches!(failure.finding.verdict, Verdict::Tle | Verdict::Mle))
}
