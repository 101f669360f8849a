//! Derives a time limit for a package that stores none, from the solutions that must pass in time.

use std::ffi::OsStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Context;
use super::own_solutions::{SolutionResult, VerifyOptions, judge_solutions, read_sources, store_for};
use crate::batch::{Batch, Event, Parallelism, ProblemKey, SkipPolicy, StoreKey, Submission, TIMING_LIMIT, TimeLimit};
use crate::diagnostic::{Error, Result};
use crate::import::TimeLimitRule;
use crate::judge::{Judge, MachineLock};
use crate::problem::{Problem, Solution};
use crate::program::Source;
use crate::units::{Size, Time};

const LONGEST_LIMIT_SECONDS: f64 = 3600.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DerivedLimit {
    pub limit: Duration,
    /// The slowest run, of which the limit is a multiple.
    pub slowest: Duration,
}

/// All that a derived limit depends on. It is remembered so that it does not waver from run to run.
#[derive(Serialize)]
struct TimeLimitKey<'a> {
    /// The folder that holds the package's translated spec, which is named after its contents.
    spec_folder: &'a OsStr,
    problem: Option<&'a ProblemKey>,
    /// For each timed solution, a hash of how it runs.
    solutions: Vec<String>,
    /// For each solution that is timed on some tests only, those tests.
    partial_tests: &'a [Vec<usize>],
    multiplier: f64,
    resolution: f64,
    memory_flag: Option<Size>,
}

impl StoreKey for TimeLimitKey<'_> {
    const KIND: &'static str = "time limit";
    type Value = DerivedLimit;
}

/// The solutions that must pass in time.
#[derive(Default)]
struct TimedSolutions {
    /// Those that must do so on every test.
    whole: Vec<Solution>,
    /// Those that must do so on some tests, and for each of them those tests' indexes.
    partial: Vec<Solution>,
    partial_tests: Vec<Vec<usize>>,
}

impl TimedSolutions {
    fn new(problem: &Problem, timing: &TimeLimitRule) -> Self {
        let mut timed = Self::default();
        for solution in &problem.solutions {
            let entries = timing.solutions.iter().filter(|(name, _)| *name == solution.program.name);
            let test_sets: Vec<_> = entries.map(|(_, tests)| tests).collect();
            if test_sets.iter().any(|tests| tests.is_none()) {
                timed.whole.push(solution.clone());
                continue;
            }
            let is_timed = |name: &String| test_sets.iter().copied().flatten().any(|tests| tests.contains(name));
            let tests: Vec<usize> =
                (0..problem.tests.len()).filter(|&test| is_timed(&problem.tests[test].name)).collect();
            if !tests.is_empty() {
                timed.partial.push(solution.clone());
                timed.partial_tests.push(tests);
            }
        }
        timed
    }
}

/// Sets the problem's time limit, and returns it.
pub fn derive(context: Context<'_>, problem: &mut Problem, timing: &TimeLimitRule) -> Result<DerivedLimit> {
    problem.limits.all.time = Some(Time(TIMING_LIMIT));
    let derived = recall_or_measure(context, problem, timing)?;
    problem.limits.all.time = Some(Time(derived.limit));
    Ok(derived)
}

fn recall_or_measure(context: Context<'_>, problem: &Problem, timing: &TimeLimitRule) -> Result<DerivedLimit> {
    let toolchains = context.toolchains;
    let timed = TimedSolutions::new(problem, timing);
    let whole_sources = read_sources(&timed.whole, problem, toolchains)?;
    let partial_sources = read_sources(&timed.partial, problem, toolchains)?;
    let sources = || whole_sources.iter().chain(&partial_sources);

    let machine = MachineLock::new(context.jobs);
    let judge = Judge::new(problem, toolchains, &machine);
    let store = store_for(problem, toolchains);
    let batch = Batch::new(&judge, &store);
    let key = TimeLimitKey {
        spec_folder: problem.dir.as_os_str(),
        problem: batch.problem_key()?,
        solutions: sources().map(|source| Ok(toolchains.run_key(source)?.hex())).collect::<Result<_>>()?,
        partial_tests: &timed.partial_tests,
        multiplier: timing.multiplier,
        resolution: timing.resolution,
        memory_flag: problem.limits.flags.memory,
    };
    if let Some(known) = store.get(&key) {
        return Ok(known);
    }

    (context.listener)(Event::Working(&format!("building the solutions of {}", problem.id)));
    let checkers = problem.check.programs().map(|checker| toolchains.jury_program_source(checker));
    context.build_ahead(checkers.chain(sources().cloned().map(Ok)));
    let slowest = slowest_run(context, &batch, &timed, &whole_sources, &partial_sources)?;
    let steps = (slowest.as_secs_f64() * timing.multiplier / timing.resolution).ceil().max(1.0);
    let limit = Duration::from_secs_f64((steps * timing.resolution).min(LONGEST_LIMIT_SECONDS));
    // Shards that start together each measure, and must all grade under one limit.
    store.put_if_absent(&key, DerivedLimit { limit, slowest })
}

fn slowest_run(
    context: Context<'_>,
    batch: &Batch<'_>,
    timed: &TimedSolutions,
    whole_sources: &[Source],
    partial_sources: &[Source],
) -> Result<Duration> {
    let whole = judge_solutions(context, batch, &timed.whole, whole_sources, VerifyOptions::default())?;
    let mut submissions = Vec::new();
    for ((solution, source), tests) in timed.partial.iter().zip(partial_sources).zip(&timed.partial_tests) {
        let label = &solution.program.name;
        submissions.push(Submission {
            label,
            source,
            tests,
            skip_policy: SkipPolicy::Never,
            time_limit: TimeLimit::Stated,
            expectations: None,
            saved_outputs: None,
        });
    }
    let partial = batch.judge_all(&submissions, Parallelism::Tests, context.jobs, context.listener)?;

    let reports = whole.iter().map(|result| &result.report).chain(partial.iter().map(|judged| &judged.report));
    let times = reports.flat_map(|report| &report.tests).filter_map(|test| test.measured).map(|measured| measured.cpu);
    let slowest = times.filter(|&time| time < TIMING_LIMIT).max();
    // The times of solutions that all misbehave here say nothing about the limit.
    let any_behaves = whole.is_empty() || whole.iter().any(|result| result.faults.is_empty());
    match slowest {
        Some(slowest) if any_behaves => Ok(slowest),
        _ => Err(cannot_derive(batch.judge.problem, &whole)),
    }
}

fn cannot_derive(problem: &Problem, results: &[SolutionResult]) -> Error {
    let first_fault = results.iter().flat_map(|result| &result.faults).next();
    let why = first_fault.map_or("none of its accepted solutions can run here", String::as_str);
    Error::input(format!("{} stores no time limit, and none can be derived: {why}", problem.id))
        .help("give `--time-limit`")
}
