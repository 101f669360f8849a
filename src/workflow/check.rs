//! `pansa check`: judges one solution, and then looks for a small failing input and for the cause.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Context;
use super::last_failure::FailingInput;
use super::made_tests;
use super::student_help::StudentHelper;
use crate::batch::{Batch, Event, Report, ResultStore, ShrunkInput, Submission};
use crate::diagnostic::{Error, Result};
use crate::explain::{self, FailedProgram, HintEffort};
use crate::judge::{Differential, Judge, JudgedRun, MachineLock, ShrinkingInputs, TestData, is_shrinkable};
use crate::problem::{Patterns, Problem};
use crate::program::{CompileError, Program};
use crate::text::{nearest, quote};
use crate::units::MIB;
use crate::verdict::Verdict;

/// A smaller input can be read as it is.
const READABLE_BYTES: u64 = 64;
/// A larger input cannot be shrunk in the time.
const MAX_SHRINKABLE_BYTES: u64 = 16 * MIB;
const SHRINK_TIME: Duration = Duration::from_secs(2);
/// With a validator in place of a description, each try takes two more runs.
const SHRINK_TIME_WITH_VALIDATOR: Duration = Duration::from_secs(4);

pub struct CheckOutcome {
    pub report: Report,
    /// The input of the failure that the report shows. A student gets none.
    pub failing: Option<FailingInput>,
}

impl From<Report> for CheckOutcome {
    fn from(report: Report) -> Self {
        Self { report, failing: None }
    }
}

/// The help that is given after a failure. None of it changes a verdict.
#[derive(Clone, Copy)]
pub struct FailureHelp {
    pub shrink: bool,
    pub hints: bool,
    pub audience: HelpAudience,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HelpAudience {
    /// Somebody who may see every test.
    Owner,
    /// A student, whose help must owe nothing to a hidden test.
    Student,
}

/// The indexes of the tests that match any of `patterns`, or of all tests if there are no patterns.
pub fn select(problem: &Problem, patterns: &[String]) -> Result<Vec<usize>> {
    let mut is_chosen = vec![patterns.is_empty(); problem.tests.len()];
    for pattern in patterns {
        let matcher = Patterns::of(pattern).map_err(Error::input)?;
        let mut matches_any = false;
        for (index, test) in problem.tests.iter().enumerate() {
            if matcher.matches(&test.name) {
                is_chosen[index] = true;
                matches_any = true;
            }
        }
        if !matches_any {
            let names = || problem.tests.iter().map(|test| test.name.as_str());
            let example = nearest(pattern, names().take(1000)).or(names().next()).unwrap_or_default();
            let error = Error::input(format!("{} matches no test", quote(pattern)));
            return Err(error.help(format!("tests have names like `{example}`")));
        }
    }
    Ok((0..is_chosen.len()).filter(|&index| is_chosen[index]).collect())
}

/// A failure of the judge comes back as a report with JE, so an `Err` means bad input.
pub fn check(
    context: Context<'_>,
    problem: &Problem,
    submission: &Submission<'_>,
    help: FailureHelp,
) -> Result<CheckOutcome> {
    let toolchains = context.toolchains;
    let source = submission.source;
    let machine = MachineLock::new(context.jobs.min(submission.tests.len()));
    let judge = Judge::new(problem, toolchains, &machine);
    // Only packages repeat tests, and to save every output, every test has to run.
    let shares_results = problem.package().is_some() && submission.saved_outputs.is_none();
    let store = if shares_results { ResultStore::Temporary } else { ResultStore::Off };

    if problem.check.programs().next().is_some() {
        (context.listener)(Event::Working(&format!("building {}", submission.label)));
        let checkers = problem.check.programs().map(|checker| toolchains.jury_program_source(checker));
        context.build_ahead(checkers.chain([Ok(source.clone())]));
    }
    let batch = Batch::new(&judge, &store);
    let mut judged = batch.judge(submission, context.jobs, context.listener)?.unless_bad_input()?;
    if judged.report.count(Verdict::Ac) > 0 {
        judged.report.warnings.extend(judge.runner().junk_warning());
    }
    if help.audience == HelpAudience::Student {
        let helper = StudentHelper::new(context, &batch, &store, help.hints.then_some(HintEffort::Full));
        let mut report = helper.report_with_help(source, judged);
        // The reason may quote the reference, so only `grade` gives it.
        if helper.warning().is_some() {
            report.warnings.push("no counterexample could be made, through no fault of yours".into());
        }
        return Ok(report.into());
    }

    let mut report = judged.report;
    report.warnings.extend(made_tests::drawn_input_warning(problem, &report));
    if report.verdict == Verdict::Ce && help.hints {
        let failure = CompileError {
            message: report.message.clone(),
            output: report.diagnostics.clone(),
            ..CompileError::default()
        };
        report.hints.extend(explain::pasted_characters(toolchains, source, &failure));
    }
    let (Some(program), Some(mut failure)) = (judged.program, judged.first_failure) else { return Ok(report.into()) };
    let failed_name = report.deciding_test().map(|result| &result.name);
    let failed_test = problem.tests.iter().find(|test| Some(&test.name) == failed_name);
    let Some(failed_test) = failed_test else { return Ok(report.into()) };
    if report.verdict == Verdict::Je {
        return Ok(report.into());
    }

    let failing = TestData::template_like(failed_test)?.with_input(failure.data.input.clone());
    let doubt = explain::doubt_comparison(problem, &failure, &mut Vec::new());
    // Shrinking would only look for the smallest input with several right answers.
    if help.shrink
        && doubt.is_none()
        && let Some(smaller) = shrink(context, &judge, &program, &failing, report.verdict)
        && let Ok(shrunk) = ShrunkInput::of(&smaller, "a shrunk input", problem)
    {
        report.shrunk = Some(shrunk);
        failure = smaller;
    }
    if help.hints {
        (context.listener)(Event::Working("looking for the cause"));
        let can_rerun = problem.uses_only_stdio() && failing.is_input_only();
        let failed = FailedProgram {
            toolchains,
            source,
            program: &program,
            limits: report.limits,
            can_rerun,
            effort: HintEffort::Full,
        };
        report.hints = explain::explain(failed, &failure);
        explain::doubt_comparison(problem, &failure, &mut report.hints);
    }
    report.warnings.extend(doubt);
    let data = TestData { input: failure.data.input, answer: Some(failure.data.answer), ..failing };
    let failing = FailingInput { data, model: Some(failed_test.name.clone()), is_new: report.shrunk.is_some() };
    Ok(CheckOutcome { report, failing: Some(failing) })
}

/// Looks for a shorter input than `failing` that gives the same verdict. This is only ever an extra:
/// if the description or the reference is missing or broken, the failure is shown as it is.
fn shrink(
    context: Context<'_>,
    judge: &Judge<'_>,
    solution: &Arc<Program>,
    failing: &TestData,
    verdict: Verdict,
) -> Option<JudgedRun> {
    let problem = judge.problem;
    let size = failing.input.len();
    // After several passes, the failed run's input is one that the checker made, and fits no description.
    if !is_shrinkable(verdict) || size >= MAX_SHRINKABLE_BYTES || problem.check.further_passes > 0 {
        return None;
    }
    let is_worth_trying = match problem.input {
        Some(_) => size >= READABLE_BYTES,
        // An edit that only a skipped validator would refuse must not be shown as valid.
        None => !problem.validators.is_empty() && problem.skipped_validators().next().is_none(),
    };
    if !is_worth_trying || problem.reference.is_none() {
        return None;
    }
    (context.listener)(Event::Working("shrinking the failing input"));
    let reference = judge.build_reference().ok()?;
    judge.build_validators().ok()?;

    let inputs = ShrinkingInputs::of(judge).ok()?;
    let time = if problem.input.is_some() { SHRINK_TIME } else { SHRINK_TIME_WITH_VALIDATOR };
    let witnesses = made_tests::witnesses(judge);
    let differential = Differential::new(problem, solution, &reference).with_witnesses(&witnesses);
    let deadline = Instant::now() + time;
    let smallest = differential.shrink(&mut judge.runner(), inputs.source(), failing, verdict, 0, deadline)?;
    (smallest.data.input.len() < size).then_some(smallest)
}
