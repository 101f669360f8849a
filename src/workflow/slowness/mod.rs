//! Explains a TLE or an MLE, once the verdict is out: how the cost grows, which line has it, and why.
//!
//! Two things are measured, side by side if there are two jobs. A sampler runs inside the solution on the failing input,
//! and the solution runs on ever larger versions of that input. Whatever goes wrong only means fewer hints.

mod direction;
mod endless;
mod influence;
mod ladder;
mod meter;
mod other_limits;
mod passed_tests;
mod reference;
mod scaled_growth;
mod steps;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::meter::Meter;
use self::other_limits::SlowTests;
use self::scaled_growth::{GrowthFinding, Programs};
use super::Context;
use super::check::HelpAudience;
use crate::batch::{Event, Report, ShrunkInput};
use crate::explain::{self, Growth, Law, WarmUp};
use crate::hint::{Hint, HintKind, Resource};
use crate::judge::{Judge, JudgedRun, MachineLock, ProfiledRun, ScalableTest, Scaling, TestData};
use crate::problem::{Limits, Problem};
use crate::program::{Profiler, Program, Source};
use crate::units::MIB;
use crate::verdict::Verdict;

/// No run for the growth begins after this long.
const GROWTH_BUDGET: Duration = Duration::from_secs(6);
/// The CPU time of the profiled run.
const PROFILE_TIME: Duration = Duration::from_millis(1500);
/// The profiled run gets this much more memory, for the sampler's own.
const SAMPLER_MEMORY: u64 = 32 * MIB;

/// A run that has broken the limit on time or on memory.
pub struct SlowRun<'a> {
    pub source: &'a Source,
    /// Its input, options and files.
    pub data: TestData,
    pub limits: Limits,
    pub resource: Resource,
    /// The results of the other tests, if the user may see them all.
    pub report: Option<&'a Report>,
}

#[derive(Default)]
pub struct SlownessHelp {
    pub hints: Vec<Hint>,
    /// A tiny input on which the solution does not end.
    pub shrunk: Option<ShrunkInput>,
}

/// The resource to explain, unless the run has failed otherwise, or `hints` have explained it already.
pub fn resource_to_explain(problem: &Problem, verdict: Verdict, hints: &[Hint]) -> Option<Resource> {
    let is_cause = |hint: &Hint| {
        matches!(hint.kind, HintKind::Idle | HintKind::Flush | HintKind::NamedFile | HintKind::StackOverflow)
    };
    match verdict {
        _ if hints.iter().any(is_cause) || !problem.check.is_single_run() => None,
        Verdict::Tle => Some(Resource::Time),
        Verdict::Mle => Some(Resource::Memory),
        _ => None,
    }
}

/// Explains the test that has decided `report`. For a student, it explains only a test that they may see.
pub fn explain_report(
    context: Context<'_>,
    problem: &Problem,
    source: &Source,
    report: &Report,
    audience: HelpAudience,
) -> Option<SlownessHelp> {
    let is_owner = audience == HelpAudience::Owner;
    let resource = resource_to_explain(problem, report.verdict, &report.hints)?;
    let failed = report.tests.iter().find(|test| test.verdict == report.verdict && (is_owner || test.visible))?;
    let test = problem.tests.iter().find(|test| test.name == failed.name)?;
    let input = TestData::default().with_input_of(test, problem).ok()?.input;
    let slow = SlowRun {
        source,
        data: TestData::template_like(test).ok()?.with_input(input),
        limits: problem.limits_of(&test.name, source.language.family()),
        resource,
        report: is_owner.then_some(report),
    };
    let mut help = explain(context, problem, &slow);
    // A smaller input could be a hidden test, which only the search for counterexamples rules out.
    help.shrunk = help.shrunk.filter(|_| is_owner);
    Some(help)
}

pub fn explain(context: Context<'_>, problem: &Problem, slow: &SlowRun<'_>) -> SlownessHelp {
    let what = if slow.resource == Resource::Time { "time" } else { "memory" };
    (context.listener)(Event::Working(&format!("measuring where the {what} goes")));
    let machine = MachineLock::new(1);
    let judge = Judge::new(problem, context.toolchains, &machine);
    let Ok(Ok(program)) = context.toolchains.build(slow.source) else { return SlownessHelp::default() };
    // A ladder that takes longer than the profile would be disturbed on some of its rungs only, which bends the line.
    let is_side_by_side = context.jobs > 1 && warm_up_of(&program, slow.resource) == WarmUp::None;
    let (profiled, (growth, endless)) = if is_side_by_side {
        std::thread::scope(|scope| {
            let profiling = scope.spawn(|| profile(context, problem, slow));
            let growth = measure_growth(&judge, &program, slow);
            (profiling.join().ok().flatten(), growth)
        })
    } else {
        (profile(context, problem, slow), measure_growth(&judge, &program, slow))
    };

    let mut help = SlownessHelp::default();
    let is_endless = endless.is_some();
    if let Some((hint, run)) = endless {
        help.hints.push(hint);
        help.shrunk = run.and_then(|run| ShrunkInput::of(&run, "a shrunk input", problem).ok());
    }
    help.hints.extend(growth.as_ref().map(Growth::hint));
    let is_exponential = growth.as_ref().is_some_and(|growth| growth.fit.law != Law::Power);
    if slow.resource == Resource::Memory {
        help.hints
            .extend(profiled.and_then(|profiled| explain::explain_memory(slow.source, &profiled, slow.limits.memory)));
        return help;
    }
    if let Some(hot) = profiled
        .as_ref()
        .and_then(|profiled| explain::explain_time(slow.source, profiled, &slow.data.input, slow.limits.time))
    {
        help.hints.push(hot.hint);
        match hot.recursive_call.filter(|_| is_exponential) {
            Some(call) => help.hints.push(repeated_calls(&call)),
            None => help.hints.extend(hot.cause.filter(|_| !is_endless)),
        }
    }

    if let Some(tests) = slow.report.filter(|_| !is_endless).and_then(|report| SlowTests::of(&judge, slow, report)) {
        let finished = profiled.filter(|profiled| profiled.run.failure.is_none());
        let projection = growth
            .map(|growth| growth.projection())
            .or(finished.map(|profiled| profiled.run.measured.cpu.as_secs_f64()));
        help.hints.extend(tests.under_pypy(projection).or_else(|| tests.with_allowance(projection)));
    }
    help
}

fn repeated_calls(call: &str) -> Hint {
    let text = format!(
        "The recursion at {call} branches again and again. If the same arguments come back, store each result the first time."
    );
    Hint::new(HintKind::SlowCode, text)
}

fn profile(context: Context<'_>, problem: &Problem, slow: &SlowRun<'_>) -> Option<ProfiledRun> {
    // With a lock of its own, it never makes the ladder wait.
    let machine = MachineLock::new(1);
    let judge = Judge::new(problem, context.toolchains, &machine);
    let time =
        if slow.resource == Resource::Time { PROFILE_TIME.min(2 * slow.limits.time) } else { 2 * slow.limits.time };
    let limits = Limits { time, memory: slow.limits.memory + SAMPLER_MEMORY, ..slow.limits };
    let sure_time = (slow.resource == Resource::Time).then_some(time.mul_f64(0.7).min(slow.limits.time));
    judge.runner().profile(slow.source, &slow.data, limits, sure_time)
}

/// The hint about an endless loop, and the run on a shrunk input that it rests on.
type EndlessLoop = (Hint, Option<JudgedRun>);

fn measure_growth(
    judge: &Judge<'_>,
    program: &Arc<Program>,
    slow: &SlowRun<'_>,
) -> (Option<Growth>, Option<EndlessLoop>) {
    let problem = judge.problem;
    let mut runner = judge.runner();
    let reference = || judge.build_reference().ok();
    let passed = slow.report.into_iter().flat_map(|report| &report.tests).filter(|test| test.verdict == Verdict::Ac);
    let quickest = passed.filter_map(|test| Some(test.measured?.cpu.as_secs_f64())).reduce(f64::min);
    let mut finding = GrowthFinding::Nothing;
    if let Some(test) = ScalableTest::new(judge, &mut runner, &slow.data) {
        let mut meter = Meter {
            runner: &mut runner,
            test: &test,
            scaling: Scaling::Copy,
            resource: slow.resource,
            limits: slow.limits,
            deadline: Instant::now() + GROWTH_BUDGET,
            inputs: HashMap::new(),
        };
        let steady = if slow.resource == Resource::Time { judge.toolchains.build_steady(slow.source) } else { None };
        let counting = || judge.toolchains.build_counting(slow.source);
        let programs =
            Programs { solution: program, steady: steady.as_ref(), counting: &counting, reference: &reference };
        finding = scaled_growth::measure(&mut meter, programs, &slow.data);
        if test.dimensions.is_empty() {
            finding = GrowthFinding::Stuck { input: slow.data.clone(), start_cost: None };
        }
    }
    let stuck = match finding {
        GrowthFinding::Law(growth) => return (Some(*growth), None),
        GrowthFinding::Stuck { input, start_cost } if slow.resource == Resource::Time => Some((input, start_cost)),
        _ => None,
    };
    if let Some((input, start_cost)) = stuck
        && let Some((hint, run)) =
            endless::shrink(&mut runner, program, reference().as_ref(), input, start_cost.or(quickest))
    {
        return (None, Some((hint, Some(run))));
    }
    let warm_up = warm_up_of(program, slow.resource);
    let growth = slow.report.and_then(|report| passed_tests::growth(problem, slow, report, slow.resource, warm_up));
    if growth.is_some() || slow.resource != Resource::Time {
        return (growth, None);
    }
    let is_ever_quick = quickest.is_some_and(|seconds| endless::is_quick(seconds, slow.limits.time));
    let endless = endless::on_tiny_test(&slow.data, is_ever_quick);
    (None, endless.map(|hint| (hint, None)))
}

/// In seconds or in bytes.
fn limit_on(resource: Resource, limits: Limits) -> f64 {
    match resource {
        Resource::Time => limits.time.as_secs_f64(),
        Resource::Memory => limits.memory as f64,
    }
}

/// By how much the cost of starting a program varies from run to run.
fn noise_floor(resource: Resource, start_cost: f64) -> f64 {
    match resource {
        Resource::Time => (0.3 * start_cost).max(0.001),
        Resource::Memory => (0.3 * start_cost).max(MIB as f64),
    }
}

fn warm_up_of(program: &Program, resource: Resource) -> WarmUp {
    let language = &program.language;
    // A runtime that collects garbage also holds some memory that the program no longer needs.
    let has_fixed_cost = language.profiler.is_some_and(Profiler::warms_up)
        || (language.runtime_memory.is_some() && (language.profiler.is_none() || resource == Resource::Memory));
    if has_fixed_cost { WarmUp::Unknown } else { WarmUp::None }
}
