//! Judges one solution on one problem.

use std::ops::Range;

use std::time::{Duration, Instant};

use super::Site;
use super::minimise::{is_shrinkable, minimise};
use crate::batch::{Batch, Event, Keep, Report, Shrunk, Skipping};

use crate::diagnostic::{Blame, Context, Error, Result};
use crate::explain::{self, Suspect};
use crate::judge::{Gate, Judged, Pairing, Rulebook, Validators};
use crate::problem::{Patterns, Problem, Setup};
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
    pub gate: &'a Gate,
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
pub fn check(site: Site<'_>, request: &Request<'_>) -> Result<Report> {
    let blank = Report::new(request.problem, request.label, &request.source.language);
    let mut report = match judge(site, request, blank.clone()) {
        Err(error) if error.blame == Blame::Judge => blank.broken(&error),
        other => other?,
    };
    report.isolation = site.workshop.host.in_force();
    Ok(report)
}

fn judge(site: Site<'_>, request: &Request<'_>, blank: Report) -> Result<Report> {
    let Site { workshop, jobs, listener } = site;
    let &Request { problem, label, source, selected, skipping, gate, keep, shrinks, explains } = request;
    listener(Event::Working(&format!("building {label}")));
    let busy = gate.share();
    if problem.check.programs().next().is_some() {
        site.build_ahead(problem.check.programs().map(|tool| workshop.source_of(tool)).chain([Ok(source.clone())]));
    }
    let (program, rulebook) = (workshop.build(source)?, Rulebook::of(problem, workshop)?);
    drop(busy);
    let program = match program {
        Ok(program) => program,
        Err(failure) => {
            let hint = explains.then(|| explain::pasted_characters(workshop, source, &failure)).flatten();
            return Ok(Report { hints: hint.into_iter().collect(), ..blank.not_compiled(failure) });
        }
    };
    listener(Event::Started(label, selected.len()));
    let results =
        Batch { workshop, rulebook: &rulebook, selected, jobs, gate, skipping, keep }.run(&program, listener)?;
    let mut report = blank.with_tests(problem, &source.language, selected, results.tests);

    let Some(mut failure) = results.first_failure.filter(|_| report.verdict != Verdict::Je) else { return Ok(report) };
    let failed = problem.tests.iter().find(|test| report.deciding_test().is_some_and(|it| it.name == test.name));
    let setup = failed.map(|test| Setup { points: None, validator_args: Default::default(), ..(*test.setup).clone() });
    let is_usual = setup.is_some_and(|setup| setup == Setup::default());
    if shrinks
        && is_usual
        && problem.check.further_passes == 0
        && let Some(smaller) = shrink(site, problem, &rulebook, &program, &failure)
    {
        let input =
            String::from_utf8_lossy(&smaller.case.input.slice(0, usize::MAX).failed_to("show the input")?).into_owned();
        report.shrunk = Some(Shrunk { input, result: rulebook.in_full("a shrunk input", &smaller)? });
        failure = smaller;
    }
    if explains {
        listener(Event::Working("looking for the cause"));
        let can_rerun = is_usual && problem.is_a_filter();
        report.hints = explain::explain(
            Suspect { workshop, source, program: &program, limits: report.limits, can_rerun },
            &failure,
        );
    }
    Ok(report)
}

/// Only ever an extra: if the reference is missing or broken, the verdict stands as it is.
fn shrink(
    site: Site<'_>,
    problem: &Problem,
    rulebook: &Rulebook<'_>,
    solution: &Program,
    failure: &Judged,
) -> Option<Judged> {
    let is_worth_it = is_shrinkable(failure.finding.verdict) && SHRINKABLE_BYTES.contains(&failure.case.input.len());
    let (description, workshop) = (problem.input.as_ref().filter(|_| is_worth_it)?, site.workshop);
    (site.listener)(Event::Working("shrinking the failing input"));
    let (oracle, validators) = (
        workshop.build_oracle(problem.reference.as_ref()?, problem, "reference").ok()?,
        Validators::build(problem, workshop).ok()?,
    );
    let pairing = Pairing {
        workshop,
        problem,
        rulebook,
        validators: &validators,
        solution,
        oracle: &oracle,
        oracle_time: Duration::MAX,
    };
    let (gate, deadline) = (Gate::new(1), Instant::now() + SHRINK_TIME);
    let mut duel = pairing.duel(&gate);
    minimise(&mut duel, description, failure, 0, deadline)
        .filter(|smaller| smaller.case.input.len() < failure.case.input.len())
}
