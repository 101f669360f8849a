//! `pansa stress --slowest`: climbs towards the input that takes the solution longest.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Search, StressEnd, StressOutcome, StressRequest, hints_for};
use crate::batch::Event;
use crate::diagnostic::{Error, Result};
use crate::judge::{Climb, SlowestSearch, TestData, TimedInput};
use crate::program::Program;
use crate::text::count;
use crate::units::Time;
use crate::verdict::Verdict;

pub struct SlowestInput {
    /// It has the oracle's answer, if there is one.
    pub data: TestData,
    /// What it has, like "sorted values".
    pub origin: String,
    pub time: Duration,
    pub time_limit: Duration,
    /// The time of the largest random input.
    pub ordinary_time: Option<Duration>,
}

pub fn search(
    search: &Search<'_>,
    request: &StressRequest<'_>,
    solution: &Arc<Program>,
    oracle: Option<&Arc<Program>>,
) -> Result<StressOutcome> {
    let problem = request.problem;
    let start = Instant::now();
    let mut runner = search.judge.runner();
    let progress = |climb: &Climb| {
        let slowest = climb.slowest.as_ref().map(|slowest| slowest.run.measured.cpu).unwrap_or_default();
        let line = format!("{} · the slowest takes {}", count(climb.runs, "input"), Time(slowest));
        (search.context.listener)(Event::Working(&line));
    };
    let climbing = SlowestSearch {
        inputs: search.inputs,
        template: request.template,
        solution,
        seed: request.seed,
        deadline: start + request.budget,
    };
    let climb = climbing.run(&mut runner, &progress)?;
    let TimedInput { mut data, mut run, origin } =
        climb.slowest.ok_or_else(|| Error::judge("every largest input that was made is invalid"))?;
    let mut outcome = StressOutcome {
        runs: climb.runs,
        lacks_oracle: oracle.is_none(),
        seed: request.seed,
        elapsed: start.elapsed(),
        warnings: request.source.notes.clone(),
        ..StressOutcome::default()
    };

    if let Some(oracle) = oracle {
        let its_run = runner.run_oracle(oracle, &data, problem.widest_limits(oracle.language.family()))?;
        match its_run.judgement.verdict {
            Verdict::Ac => data.answer = Some(its_run.data.answer),
            verdict => outcome.warnings.push(format!("the oracle gets {verdict} on this input")),
        }
    }
    let limits = problem.widest_limits(solution.language.family());
    let time = run.measured.cpu;
    // Only the last input is worth an answer, but a wrong one there must not pass for AC.
    if data.answer.is_some() && !run.judgement.verdict.is_failure() {
        run = runner.evaluate(solution, &data, limits)?;
    }
    outcome.lacks_answer = data.answer.is_none();
    if run.judgement.verdict.is_failure() {
        run.data.answer = data.answer.clone().unwrap_or_default();
        outcome.hints = hints_for(search.context, request, solution, &run);
        let result = run.result_in_full("the input", problem)?;
        outcome.end = StressEnd::Found(Box::new(run), result, data.input.len());
    }
    outcome.slowest =
        Some(SlowestInput { data, origin, time, time_limit: limits.time, ordinary_time: climb.ordinary_time });
    Ok(outcome)
}
