//! Looks for an input on which a solution and an oracle disagree, and shrinks it.

mod schedule;
mod search;

use std::time::{Duration, Instant};

use search::Search;

use super::Context;
use super::minimise::{is_shrinkable, minimise};
use crate::batch::Event;
use crate::diagnostic::{Error, Result};
use crate::explain::{self, FailedProgram};
use crate::hint::Hint;
use crate::input::Description;
use crate::judge::{Bout, JudgedRun, MachineLock, Pairing, Rulebook, TestResult, Validators};
use crate::problem::{Problem, ProgramRef};
use crate::program::{CompileError, Source};

pub struct Request<'a> {
    pub problem: &'a Problem,
    pub source: &'a Source,
    /// Instead of the reference.
    pub against: Option<ProgramRef>,
    pub generator: Option<ProgramRef>,
    pub seed: u64,
    pub budget: Duration,
    pub shrinks: bool,
    pub explains: bool,
}

#[derive(Default)]
pub struct StressOutcome {
    /// Inputs that were judged, up to the first failure.
    pub runs: usize,
    pub seed: u64,
    pub elapsed: Duration,
    /// The size above which the oracle was too slow.
    pub cap: Option<u32>,
    pub end: StressEnd,
    pub hints: Vec<Hint>,
}

#[derive(Default)]
pub enum StressEnd {
    #[default]
    Survived,
    NotCompiled(CompileError),
    /// With the size of the input as it was first found.
    Found(Box<JudgedRun>, TestResult, u64),
    OracleFailed(Box<JudgedRun>, TestResult),
}

pub fn stress(context: Context<'_>, request: &Request<'_>) -> Result<StressOutcome> {
    let (Context { toolchains, listener, .. }, &Request { problem, source, seed, budget, .. }) = (context, request);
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
        let oracle = scope.spawn(|| toolchains.build_oracle(oracle, problem, "oracle"));
        (toolchains.build(source), oracle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (solution, oracle) = match (solution?, oracle?) {
        (Ok(solution), oracle) => (solution, oracle),
        (Err(failure), _) => {
            let hints = request
                .explains
                .then(|| explain::pasted_characters(toolchains, source, &failure))
                .flatten()
                .into_iter()
                .collect();
            return Ok(StressOutcome { seed, end: StressEnd::NotCompiled(failure), hints, ..StressOutcome::default() });
        }
    };
    let (rulebook, validators) = (Rulebook::of(problem, toolchains)?, Validators::build(problem, toolchains)?);
    let generator =
        request.generator.as_ref().map(|program| toolchains.build_tool(program, "generator")).transpose()?;
    // A brute force must not eat the budget on one large input.
    let oracle_time =
        if request.against.is_some() { (budget / 10).max(Duration::from_millis(500)) } else { Duration::MAX };
    let pairing = Pairing {
        toolchains,
        problem,
        rulebook: &rulebook,
        validators: &validators,
        solution: &solution,
        oracle: &oracle,
        oracle_time,
    };

    let (mut outcome, found) = Search { context, request, pairing, generator: generator.as_ref() }.run()?;
    let shown = |failure: &JudgedRun| rulebook.in_full("the input", failure);
    match found {
        Some(Bout::Failed(mut failure)) => {
            let first_size = failure.case.input.len();
            if let Some(description) =
                description.filter(|_| request.shrinks && is_shrinkable(failure.judgement.verdict))
            {
                listener(Event::Working("shrinking"));
                let (machine, deadline) = (MachineLock::new(1), Instant::now() + budget.max(Duration::from_secs(10)));
                failure = minimise(&mut pairing.duel(&machine), description, &failure, seed, deadline)
                    .map_or(failure, Box::new);
            }
            if request.explains {
                listener(Event::Working("looking for the cause"));
                let limits = problem.widest_limits(source.language.limits_key());
                outcome.hints = explain::explain(
                    FailedProgram { toolchains, source, program: &solution, limits, can_rerun: problem.is_a_filter() },
                    &failure,
                );
            }
            outcome.end = StressEnd::Found(failure.clone(), shown(&failure)?, first_size);
        }
        Some(Bout::OracleFailed(failure)) => outcome.end = StressEnd::OracleFailed(failure.clone(), shown(&failure)?),
        Some(Bout::Invalid(why)) => {
            return Err(Error::judge(format!("every input that was made is invalid; of the last: {why}")));
        }
        Some(Bout::Passed) | None => {}
    }
    Ok(outcome)
}
