//! Looks for an input on which a solution and an oracle disagree, and shrinks it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::minimise::{is_shrinkable, minimise};
use super::{Site, generate};
use crate::batch::{Event, in_order};
use crate::blob::Blob;
use crate::diagnostic::{Context, Error, Result};
use crate::explain::{self, Suspect};
use crate::hint::Hint;
use crate::input::{Description, Plan, Random, Scale, Shape};
use crate::judge::{Bout, Failure, Gate, Pairing, Rulebook, TestResult, Validator};
use crate::problem::{Named, Problem};
use crate::program::{CompileError, Instance, Program, Source};
use crate::store::Staged;
use crate::text::count;
use crate::verdict::Verdict;

/// The sizes above tiny, which each round climbs once. The last stands for the largest.
const LADDER: [u32; 13] = [15, 20, 25, 30, 50, 100, 300, 1000, 3000, 10_000, 30_000, u32::MAX - 1, u32::MAX];
const TINY: u32 = 12;
/// A slow solution makes few runs, so the first rounds are short; later ones are mostly tiny inputs.
const ROUNDS: [usize; 3] = [40, 80, 300];
/// Without a description, how many more inputs are drawn in the hope of a shorter failure.
const SECOND_LOOKS: usize = 300;

pub struct Request<'a> {
    pub problem: &'a Problem,
    pub source: &'a Source,
    /// Instead of the reference.
    pub against: Option<Named>,
    pub generator: Option<Named>,
    pub seed: u64,
    pub budget: Duration,
    pub shrinks: bool,
    pub explains: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// Inputs that were judged, up to the first failure.
    pub runs: usize,
    pub seed: u64,
    pub elapsed: Duration,
    /// The size above which the oracle was too slow.
    pub cap: Option<u32>,
    pub end: End,
    pub hints: Vec<Hint>,
}

#[derive(Default)]
pub enum End {
    #[default]
    Survived,
    NotCompiled(CompileError),
    /// With the size of the input as it was first found.
    Found(Box<Failure>, TestResult, u64),
    OracleFailed(Box<Failure>, TestResult),
}

/// The size for run number `index`, which depends on nothing else but `cap`.
fn size(index: usize, cap: u32) -> u32 {
    let (mut step, mut round) = (index, 0);
    while step >= ROUNDS[round] {
        (step, round) =
            if round + 1 < ROUNDS.len() { (step - ROUNDS[round], round + 1) } else { (step % ROUNDS[round], round) };
    }
    let tiny_steps = ROUNDS[round] - LADDER.len();
    step.checked_sub(tiny_steps).map_or(1 + (step * TINY as usize / tiny_steps) as u32, |rung| LADDER[rung]).min(cap)
}

fn plan(index: usize, size: u32) -> Plan {
    match size {
        u32::MAX => Plan {
            scale: Scale::Largest,
            shape: [Shape::Random, Shape::Mixed, Shape::Mixed, Shape::Equal][index / 40 % 4],
        },
        _ if size == u32::MAX - 1 => {
            Plan { scale: Scale::Largest, shape: if index < ROUNDS[0] { Shape::Max } else { Shape::Mixed } }
        }
        _ if index == 0 => Plan { scale: Scale::Smallest, shape: Shape::Min },
        _ => Plan { scale: Scale::UpTo(size), shape: Shape::Mixed },
    }
}

pub fn stress(site: Site<'_>, request: &Request<'_>) -> Result<Outcome> {
    let (Site { workshop, listener, .. }, &Request { problem, source, seed, budget, .. }) = (site, request);
    let description = problem.input.as_ref();
    if description.is_none() && request.generator.is_none() {
        return Err(Error::input("there is nothing to make inputs from")
            .help("describe them with `input` in problem.toml or `--input`, or give `--generator PROGRAM`"));
    }
    description.filter(|_| request.generator.is_none()).map_or(Ok(()), Description::prove)?;
    let no_oracle = |_| {
        Error::input("there is nothing to compare with")
            .help("give `--against PROGRAM`, or a `reference` in problem.toml")
    };
    let oracle = request.against.as_ref().map_or_else(|| problem.require_reference().map_err(no_oracle), Ok)?;

    listener(Event::Working("building"));
    let (solution, oracle) = std::thread::scope(|scope| {
        let oracle = scope.spawn(|| workshop.build_own(oracle, "oracle"));
        (workshop.build(source), oracle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (solution, oracle) = match (solution?, oracle?) {
        (Ok(solution), oracle) => (solution, oracle),
        (Err(failure), _) => {
            let hints = request
                .explains
                .then(|| explain::pasted_characters(workshop, source, &failure))
                .flatten()
                .into_iter()
                .collect();
            return Ok(Outcome { seed, end: End::NotCompiled(failure), hints, ..Outcome::default() });
        }
    };
    let (rulebook, validator) = (Rulebook::of(problem, workshop)?, Validator::build(problem, workshop)?);
    let generator = request.generator.as_ref().map(|program| workshop.build_own(program, "generator")).transpose()?;
    // A brute force must not eat the budget on one large input.
    let oracle_time =
        if request.against.is_some() { (budget / 10).max(Duration::from_millis(500)) } else { Duration::MAX };
    let pairing = Pairing {
        workshop,
        problem,
        rulebook: &rulebook,
        validator: validator.as_ref(),
        solution: &solution,
        oracle: &oracle,
        oracle_time,
    };

    let (mut outcome, found) = Search { site, request, pairing, generator: generator.as_ref() }.run()?;
    let shown = |failure: &Failure| rulebook.in_full("the input", failure);
    match found {
        Some(Bout::Failed(mut failure)) => {
            let first_size = failure.case.input.len();
            if let Some(description) = description.filter(|_| request.shrinks && is_shrinkable(failure.finding.verdict))
            {
                listener(Event::Working("shrinking"));
                let (gate, deadline) = (Gate::new(1), Instant::now() + budget.max(Duration::from_secs(10)));
                failure =
                    minimise(&mut pairing.duel(&gate), description, &failure, seed, deadline).map_or(failure, Box::new);
            }
            if request.explains {
                listener(Event::Working("looking for the cause"));
                let limits = problem.limits.of(source.language.limits_key());
                outcome.hints = explain::explain(Suspect { workshop, source, program: &solution, limits }, &failure);
            }
            outcome.end = End::Found(failure.clone(), shown(&failure)?, first_size);
        }
        Some(Bout::OracleFailed(failure)) => outcome.end = End::OracleFailed(failure.clone(), shown(&failure)?),
        Some(Bout::Invalid(why)) => {
            return Err(Error::judge(format!("every input that was made is invalid; of the last: {why}")));
        }
        Some(Bout::Passed) | None => {}
    }
    Ok(outcome)
}

struct Search<'a> {
    site: Site<'a>,
    request: &'a Request<'a>,
    pairing: Pairing<'a>,
    generator: Option<&'a Program>,
}

impl Search<'_> {
    /// Ends with a failure; or, if no input could be judged at all, with the last reason.
    fn run(&self) -> Result<(Outcome, Option<Bout>)> {
        let (request, gate, cap) = (self.request, Gate::new(self.site.jobs), AtomicU32::new(u32::MAX));
        let worker = || {
            let (mut duel, cap, gate) = (self.pairing.duel(&gate), &cap, &gate);
            let mut generator = self.generator.map(|program| Instance::new(program, self.site.workshop));
            move |index: usize| {
                let (size, seed) =
                    (size(index, cap.load(Relaxed)), Random(Random(request.seed).next() ^ index as u64).next());
                let busy = gate.share();
                let input = self.make(generator.as_mut(), seed, plan(index, size))?;
                drop(busy);
                let bout = input.map_or_else(|why| Ok(Bout::Invalid(why)), |input| duel.fight(input))?;
                if is_too_slow(&bout) && generator.is_none() {
                    cap.fetch_min(
                        LADDER
                            .into_iter()
                            .rfind(|&rung| rung < size.min(u32::MAX - 1))
                            .unwrap_or(TINY.min(size - 1))
                            .max(1),
                        Relaxed,
                    );
                }
                Ok(bout)
            }
        };
        let looks_again = request.shrinks && request.problem.input.is_none();
        let is_last =
            |bout: &Result<Bout>| bout.as_ref().map_or(true, |bout| matches!(bout, Bout::Failed(_)) && !looks_again);

        let (start, mut outcome) = (Instant::now(), Outcome { seed: request.seed, ..Outcome::default() });
        let (mut found, mut excuse, mut told) = (None::<(usize, Box<Failure>)>, None, start);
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
        (outcome.elapsed, outcome.cap) = (start.elapsed(), Some(cap.into_inner()).filter(|&cap| cap < u32::MAX));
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
        let input = generate::run_generator(
            generator,
            &named.name,
            std::slice::from_ref(&seed),
            self.pairing.rulebook.ending(),
        )?;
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

/// Adds the failure to the problem's tests, unless one has that input. Returns the input's file.
pub fn save(problem: &Problem, failure: &Failure) -> Result<PathBuf> {
    for test in &problem.tests {
        if test.read_input(crate::text::Ending::AddNewline)?.same_as(&failure.case.input).cannot("read", &test.input)? {
            return Ok(test.input.clone());
        }
    }
    let folder =
        Some(problem.tests_dir.join("secret")).filter(|secret| secret.is_dir()).unwrap_or(problem.tests_dir.clone());
    let is_free = |base: &PathBuf| {
        ["in", "ans", "out"].iter().all(|extension| base.with_extension(extension).symlink_metadata().is_err())
    };
    let base = (1..).map(|number| folder.join(format!("stress-{number:02}"))).find(is_free).unwrap_or(folder);
    // The answer first: alone, it is no test.
    let files = [
        Staged::new(&base.with_extension("ans"), &failure.case.answer)?,
        Staged::new(&base.with_extension("in"), &failure.case.input)?,
    ];
    files.into_iter().try_for_each(Staged::commit).map(|()| base.with_extension("in"))
}
