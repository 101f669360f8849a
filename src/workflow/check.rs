//! Judges one solution on one problem.

use std::ops::Range;
use std::sync::Arc;

use std::time::{Duration, Instant};

use super::Context;
use super::minimise::{is_shrinkable, minimise};
use crate::batch::{Batch, Event, Keep, Report, ShrunkInput, Skipping};

use crate::diagnostic::{Blame, Error, IoResultExt, Result};
use crate::explain::{self, FailedProgram};
use crate::judge::{JudgedRun, MachineLock, Pairing, Rulebook, Validators};
use crate::problem::{Patterns, Problem, TestOptions};
use crate::program::{Program, Source};
use crate::text::{nearest, quote};
use crate::units::MIB;
use crate::verdict::Verdict;

/// A smaller input can be read as it is, and a larger one cannot be shrunk in the time.
const SHRINKABLE_BYTES: Range<u64> = 64..16 * MIB;
const SHRINK_TIME: Duration = Duration::from_secs(2);

pub struct Request<'a> {
    pub problem: &'a Problem,
    /// The solution as the user named it.
    pub label: &'a str,
    pub source: &'a Source,
    pub selected: &'a [usize],
    pub skipping: Skipping,
    /// Shared with whatever else runs meanwhile.
    pub machine: &'a MachineLock,
    pub keep: Option<Keep<'a>>,
    pub shrinks: bool,
    pub explains: bool,
}

/// The tests that match any of `patterns`; all, if there are none.
pub fn select(problem: &Problem, patterns: &[String]) -> Result<Vec<usize>> {
    let mut chosen = vec![patterns.is_empty(); problem.tests.len()];
    for pattern in patterns {
        let matcher = Patterns::of(pattern).map_err(Error::input)?;
        let matching: Vec<usize> =
            (0..chosen.len()).filter(|&test| matcher.matches(&problem.tests[test].name)).collect();
        if matching.is_empty() {
            let names = problem.tests.iter().map(|test| test.name.as_str());
            let example = nearest(pattern, names.clone().take(1000)).or(names.clone().next()).unwrap_or_default();
            return Err(Error::input(format!("{} matches no test", quote(pattern)))
                .help(format!("tests have names like `{example}`")));
        }
        matching.into_iter().for_each(|test| chosen[test] = true);
    }
    Ok((0..chosen.len()).filter(|&test| chosen[test]).collect())
}

/// A failure of the judge comes back as a report with JE; `Err` is bad input.
pub fn check(context: Context<'_>, request: &Request<'_>) -> Result<Report> {
    let blank = Report::new(request.problem, request.label, &request.source.language);
    let mut report = match judge(context, request, blank.clone()) {
        Err(error) if error.blame == Blame::Judge => blank.broken(&error),
        other => other?,
    };
    report.isolation = context.toolchains.host.in_force();
    Ok(report)
}

fn judge(context: Context<'_>, request: &Request<'_>, blank: Report) -> Result<Report> {
    let Context { toolchains, jobs, listener } = context;
    let &Request { problem, label, source, selected, skipping, machine, keep, shrinks, explains } = request;
    listener(Event::Working(&format!("building {label}")));
    let busy = machine.share();
    if problem.check.programs().next().is_some() {
        context
            .build_ahead(problem.check.programs().map(|tool| toolchains.source_of(tool)).chain([Ok(source.clone())]));
    }
    let (program, rulebook) = (toolchains.build(source)?, Rulebook::of(problem, toolchains)?);
    drop(busy);
    let program = match program {
        Ok(program) => program,
        Err(failure) => {
            let hint = explains.then(|| explain::pasted_characters(toolchains, source, &failure)).flatten();
            return Ok(Report { hints: hint.into_iter().collect(), ..blank.not_compiled(failure) });
        }
    };
    listener(Event::Started(label, selected.len()));
    let results =
        Batch { toolchains, rulebook: &rulebook, selected, jobs, machine, skipping, keep }.run(&program, listener)?;
    let mut report = blank.with_tests(problem, &source.language, selected, results.tests);

    let Some(mut failure) = results.first_failure.filter(|_| report.verdict != Verdict::Je) else { return Ok(report) };
    let failed = problem.tests.iter().find(|test| report.deciding_test().is_some_and(|it| it.name == test.name));
    let options =
        failed.map(|test| TestOptions { points: None, validator_args: Default::default(), ..(*test.options).clone() });
    let is_usual = options.is_some_and(|options| options == TestOptions::default());
    if shrinks
        && is_usual
        && problem.check.further_passes == 0
        && let Some(smaller) = shrink(context, problem, &rulebook, &program, &failure)
    {
        let input =
            String::from_utf8_lossy(&smaller.case.input.slice(0, usize::MAX).failed_to("show the input")?).into_owned();
        report.shrunk = Some(ShrunkInput { input, result: rulebook.in_full("a shrunk input", &smaller)? });
        failure = smaller;
    }
    if explains {
        listener(Event::Working("looking for the cause"));
        let can_rerun = is_usual && problem.is_a_filter();
        report.hints = explain::explain(
            FailedProgram { toolchains, source, program: &program, limits: report.limits, can_rerun },
            &failure,
        );
    }
    Ok(report)
}

/// Only ever an extra: if the reference is missing or broken, the verdict stands as it is.
fn shrink(
    context: Context<'_>,
    problem: &Problem,
    rulebook: &Rulebook<'_>,
    solution: &Arc<Program>,
    failure: &JudgedRun,
) -> Option<JudgedRun> {
    let is_worth_it = is_shrinkable(failure.judgement.verdict) && SHRINKABLE_BYTES.contains(&failure.case.input.len());
    let (description, toolchains) = (problem.input.as_ref().filter(|_| is_worth_it)?, context.toolchains);
    (context.listener)(Event::Working("shrinking the failing input"));
    let (oracle, validators) = (
        toolchains.build_oracle(problem.reference.as_ref()?, problem, "reference").ok()?,
        Validators::build(problem, toolchains).ok()?,
    );
    let pairing = Pairing {
        toolchains,
        problem,
        rulebook,
        validators: &validators,
        solution,
        oracle: &oracle,
        oracle_time: Duration::MAX,
    };
    let (machine, deadline) = (MachineLock::new(1), Instant::now() + SHRINK_TIME);
    let mut duel = pairing.duel(&machine);
    minimise(&mut duel, description, failure, 0, deadline)
        .filter(|smaller| smaller.case.input.len() < failure.case.input.len())
}
