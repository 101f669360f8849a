//! Derives a time limit from the solutions that must pass in time, and keeps it in the cache.

use std::time::Duration;

use super::{Context, jury};
use crate::diagnostic::{Error, Result};
use crate::import::Timing;
use crate::problem::{Problem, Solution};
use crate::units::Time;

/// And the slowest run that it rests on.
pub fn derive(context: Context<'_>, problem: &mut Problem, timing: &Timing) -> Result<(Duration, Duration)> {
    let mut key = jury::stamp(problem, context.toolchains)?;
    key.add("time limit").add(format!("{:?}", (timing.multiplier, timing.resolution, problem.limits.flags.memory)));
    for (name, tests) in &timing.solutions {
        if let Some(solution) = problem.solutions.iter().find(|it| it.program.name == *name) {
            let source = context.toolchains.solution_of(&solution.program, problem)?;
            key.add(context.toolchains.run_key(&source)?.hex()).add(format!("{:?}", tests.as_ref().map(|it| it.len())));
        }
    }
    if let Some(known) = context.toolchains.cache.recall(&key) {
        return Ok(known);
    }

    problem.limits.all.time = Some(Time(jury::AMPLE_TIME));
    let is_timed_whole = |it: &&Solution| timing.solutions.contains(&(it.program.name.clone(), None));
    let whole: Vec<Solution> = problem.solutions.iter().filter(is_timed_whole).cloned().collect();
    let rows = jury::judge(context, problem, &whole, jury::VerifyOptions::default())?;
    let mut in_part = Vec::new();
    for solution in problem.solutions.iter().filter(|it| !is_timed_whole(it)) {
        let sets = || timing.solutions.iter().filter(|(name, _)| *name == solution.program.name).flat_map(|it| &it.1);
        let tests: Vec<usize> = (0..problem.tests.len())
            .filter(|&test| sets().any(|set| set.contains(&problem.tests[test].name)))
            .collect();
        in_part.extend((!tests.is_empty()).then(|| jury::judge_on(context, problem, solution, &tests)).transpose()?);
    }
    let results = rows.iter().map(|row| &row.report).chain(&in_part).flat_map(|report| &report.tests);
    let slowest = results.filter_map(|it| Some(it.measured?.cpu)).filter(|&cpu| cpu < jury::AMPLE_TIME).max();
    let slowest =
        slowest.filter(|_| rows.is_empty() || rows.iter().any(|row| row.faults.is_empty())).ok_or_else(|| {
            let why = rows
                .iter()
                .flat_map(|row| &row.faults)
                .next()
                .map_or("none of its accepted solutions can run here", String::as_str);
            Error::input(format!("{} stores no time limit, and none can be derived: {why}", problem.id))
                .help("give `--time-limit`")
        })?;
    let steps = (slowest.as_secs_f64() * timing.multiplier / timing.resolution).ceil().max(1.0);
    let found = (Duration::from_secs_f64((steps * timing.resolution).min(3600.0)), slowest);
    context.toolchains.cache.remember(&key, &found)?;
    Ok(context.toolchains.cache.recall(&key).unwrap_or(found))
}
