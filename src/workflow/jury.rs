//! Judges a problem's own solutions, and holds each to what is expected of it.
//!
//! A package is taken as its authors' tools take it: tests that can no longer matter are skipped,
//! and a solution that has done as expected is remembered until something changes.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::Context;
use super::check::{self, Request};
use crate::batch::{Event, Report, Skipping, try_in_order};
use crate::diagnostic::{IoResultExt, Result};
use crate::judge::{MachineLock, TestResult, shortfalls};
use crate::problem::{Problem, Solution};
use crate::program::{Source, Toolchains};
use crate::store::Digest;
use crate::verdict::Verdict;

/// The limit under which solutions are timed, to derive the real one.
pub const AMPLE_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Default)]
pub struct VerifyOptions {
    pub fail_fast: bool,
    pub all_tests: bool,
    /// Rely on no earlier run.
    pub again: bool,
}

pub struct SolutionResult {
    pub expected: Vec<Verdict>,
    pub report: Report,
    /// How it differs from what is expected.
    pub faults: Vec<String>,
    pub is_remembered: bool,
}

/// Changes when a package's spec, programs or tests do, or what runs its checker.
pub fn stamp(problem: &Problem, toolchains: &Toolchains) -> Result<Digest> {
    let mut stamp = Digest::default();
    for tool in problem.check.programs() {
        stamp.add(toolchains.run_key(&toolchains.source_of(tool)?)?.hex());
    }
    stamp.add(env!("CARGO_PKG_VERSION")).add(problem.dir.as_os_str().as_encoded_bytes());
    for test in &problem.tests {
        for path in [&test.input].into_iter().chain(&test.answer) {
            let file = path.metadata().cannot("read", path)?;
            stamp.add(&test.name).add(format!("{:?}", (file.ino(), file.len(), file.ctime(), file.ctime_nsec())));
        }
        for (name, contents) in test.read_files()? {
            stamp.add(name).add_blob(&contents).cannot("read", &test.input)?;
        }
    }
    Ok(stamp)
}

struct Jury<'a> {
    context: Context<'a>,
    problem: &'a Problem,
    verify_options: VerifyOptions,
    machine: MachineLock,
    /// Only of a package.
    stamp: Option<Digest>,
}

pub fn judge(
    context: Context<'_>,
    problem: &Problem,
    solutions: &[Solution],
    verify_options: VerifyOptions,
) -> Result<Vec<SolutionResult>> {
    let toolchains = context.toolchains;
    let sources =
        solutions.iter().map(|it| toolchains.solution_of(&it.program, problem)).collect::<Result<Vec<_>>>()?;
    let tools = || problem.check.programs().map(|tool| toolchains.source_of(tool));
    let stamp = problem.package().map(|_| stamp(problem, toolchains)).transpose()?;
    (context.listener)(Event::Working(&format!("building the solutions of {}", problem.id)));
    context.build_ahead(tools().chain(sources.iter().cloned().map(Ok)));
    // Side by side, one that is stopped by the clock holds up only one job.
    let abreast = if stamp.is_some() && solutions.len() >= 2 * context.jobs { context.jobs } else { 1 };
    let each = if abreast > 1 { Context { jobs: 1, listener: &|_| (), ..context } } else { context };
    let (jury, mut rows) =
        (Jury { context: each, problem, verify_options, machine: MachineLock::new(context.jobs), stamp }, Vec::new());
    (context.listener)(Event::Started(&problem.id, solutions.len()));
    let worker =
        || |index: usize| jury.row(&solutions[index], &sources[index]).inspect(|_| (context.listener)(Event::Advanced));
    try_in_order(solutions.len(), abreast, worker, |_, row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

/// On some tests only, with no regard to what is expected.
pub fn judge_on(context: Context<'_>, problem: &Problem, solution: &Solution, tests: &[usize]) -> Result<Report> {
    let jury = Jury {
        context,
        problem,
        verify_options: VerifyOptions::default(),
        machine: MachineLock::new(context.jobs),
        stamp: None,
    };
    jury.run(solution, &context.toolchains.solution_of(&solution.program, problem)?, tests, Skipping::Nothing)
}

impl Jury<'_> {
    fn row(&self, solution: &Solution, source: &Source) -> Result<SolutionResult> {
        let looks_at_each = solution.rules.iter().any(|rule| !rule.every.is_empty());
        let skipping = match self.verify_options {
            VerifyOptions { fail_fast: true, .. } => Skipping::AfterFailure,
            VerifyOptions { all_tests, .. } if all_tests || self.stamp.is_none() => Skipping::Nothing,
            _ if looks_at_each => Skipping::PointlessAfterTle,
            _ => Skipping::Pointless,
        };
        let row = |report: Report, is_remembered| SolutionResult {
            expected: solution.expected().to_vec(),
            faults: shortfalls(solution, report.verdict, &report.score, &report.tests),
            report,
            is_remembered,
        };
        let blank = Report::new(self.problem, &solution.program.name, &source.language);
        let (cache, key) = (&self.context.toolchains.cache, self.key(solution, source, &blank, skipping)?);
        let at = |time: Duration| key.clone().map(|mut key| key.add(time.as_micros().to_le_bytes()).clone());
        let recalled =
            [blank.limits.time, AMPLE_TIME].into_iter().filter(|_| !self.verify_options.again).find_map(|time| {
                let report: Report = cache.recall(&at(time)?)?;
                let fits = |test: &TestResult| {
                    test.measured.is_none_or(|it| {
                        it.cpu < blank.limits.time.mul_f64(0.9) && it.wall < blank.limits.strict().wall
                    })
                };
                (time == blank.limits.time || report.tests.iter().all(fits)).then(|| Report {
                    limits: blank.limits,
                    problem: blank.problem.clone(),
                    ..report
                })
            });
        if let Some(report) = recalled {
            return Ok(row(report, true));
        }
        let all = Vec::from_iter(0..self.problem.tests.len());
        let mut fresh = row(self.run(solution, source, &all, skipping)?, false);
        let may_have_missed = solution.rules.iter().any(|rule| {
            !rule.some.is_empty() || rule.message.is_some() || rule.score.is_some() || rule.group.is_some()
        });
        if !fresh.faults.is_empty() && may_have_missed && fresh.report.count(Verdict::Skip) > 0 {
            fresh = row(self.run(solution, source, &all, Skipping::Nothing)?, false);
        }
        let is_sure = fresh.faults.is_empty() && !fresh.report.peak().is_some_and(|peak| peak.close);
        at(blank.limits.time).filter(|_| is_sure).iter().try_for_each(|key| cache.remember(key, &fresh.report))?;
        Ok(fresh)
    }

    /// Of all that decides a report, but the time limit.
    fn key(&self, solution: &Solution, source: &Source, blank: &Report, skipping: Skipping) -> Result<Option<Digest>> {
        let Some(mut key) = self.stamp.clone() else { return Ok(None) };
        key.add(self.context.toolchains.run_key(source)?.hex())
            .add(&solution.program.name)
            .add(format!("{:?}", (blank.limits.memory, skipping)));
        Ok(Some(key))
    }

    fn run(&self, solution: &Solution, source: &Source, selected: &[usize], skipping: Skipping) -> Result<Report> {
        let request = Request {
            problem: self.problem,
            label: &solution.program.name,
            source,
            selected,
            skipping,
            machine: &self.machine,
            keep: None,
            shrinks: false,
            explains: false,
        };
        check::check(self.context, &request)
    }
}
