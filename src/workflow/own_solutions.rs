//! Judges the solutions that come with a problem, and holds each to what is expected of it.
//!
//! A package from another judge is treated as its authors' tools treat it: tests that can no longer
//! matter are skipped, and a solution that has done as expected is remembered until something changes.

use super::Context;
use crate::batch::{
    Batch, Event, JudgedSubmission, Parallelism, Report, ResultStore, SkipPolicy, Submission, TimeLimit,
};
use crate::diagnostic::Result;
use crate::judge::unmet_expectations;
use crate::problem::{Problem, Solution};
use crate::program::{Source, Toolchains};
use crate::verdict::Verdict;

/// The flags of `pansa verify`.
#[derive(Clone, Copy, Default)]
pub struct VerifyOptions {
    pub fail_fast: bool,
    pub all_tests: bool,
    /// Rely on no earlier run.
    pub again: bool,
}

/// How one of the problem's own solutions has fared.
pub struct SolutionResult {
    pub expected: Vec<Verdict>,
    pub report: Report,
    /// A sentence for each way in which the report differs from what is expected.
    pub faults: Vec<String>,
    /// All of its results are those of an earlier run.
    pub is_remembered: bool,
}

impl SolutionResult {
    fn new(solution: &Solution, judged: JudgedSubmission) -> Self {
        let report = judged.report;
        let faults = unmet_expectations(solution, report.verdict, &report.score, &report.tests);
        Self { expected: solution.expected().to_vec(), report, faults, is_remembered: judged.is_remembered }
    }
}

/// Where the results of a problem's own solutions are remembered.
pub fn store_for<'a>(problem: &Problem, toolchains: &'a Toolchains) -> ResultStore<'a> {
    if problem.package().is_some() { ResultStore::Cache(&toolchains.cache) } else { ResultStore::Off }
}

pub fn read_sources(solutions: &[Solution], problem: &Problem, toolchains: &Toolchains) -> Result<Vec<Source>> {
    solutions.iter().map(|solution| toolchains.solution_source(&solution.program, problem)).collect()
}

/// Judges `solutions`, whose files are `sources`, on all tests.
pub fn judge_solutions(
    context: Context<'_>,
    batch: &Batch<'_>,
    solutions: &[Solution],
    sources: &[Source],
    options: VerifyOptions,
) -> Result<Vec<SolutionResult>> {
    let problem = batch.judge.problem;
    (context.listener)(Event::Working(&format!("judging the solutions of {}", problem.id)));
    if options.again {
        for source in sources {
            batch.forget(source)?;
        }
    }
    let all_tests: Vec<usize> = (0..problem.tests.len()).collect();
    let submissions: Vec<Submission<'_>> = solutions
        .iter()
        .zip(sources)
        .map(|(solution, source)| Submission {
            label: &solution.program.name,
            source,
            tests: &all_tests,
            skip_policy: skip_policy(problem, solution, options),
            time_limit: TimeLimit::Stated,
            expectations: Some(solution),
            saved_outputs: None,
        })
        .collect();
    let judge_all = |submissions: &[Submission<'_>]| {
        let has_many = problem.package().is_some() && submissions.len() >= 2 * context.jobs;
        let parallelism = if has_many { Parallelism::Submissions } else { Parallelism::Tests };
        batch.judge_all(submissions, parallelism, context.jobs, context.listener)
    };

    let judged = judge_all(&submissions)?;
    let mut results: Vec<SolutionResult> =
        solutions.iter().zip(judged).map(|(solution, judged)| SolutionResult::new(solution, judged)).collect();

    // What is expected of a solution may lie in a test that was skipped, so these get all the tests.
    let unfinished: Vec<usize> =
        (0..results.len()).filter(|&index| may_need_skipped_tests(&solutions[index], &results[index])).collect();
    let in_full: Vec<Submission<'_>> =
        unfinished.iter().map(|&index| Submission { skip_policy: SkipPolicy::Never, ..submissions[index] }).collect();
    for (index, mut judged) in unfinished.into_iter().zip(judge_all(&in_full)?) {
        judged.is_remembered &= results[index].is_remembered;
        results[index] = SolutionResult::new(&solutions[index], judged);
    }
    if options.again {
        // A solution may have shared the results of an identical one, but those are from this run too.
        for result in &mut results {
            result.is_remembered = false;
        }
    }
    Ok(results)
}

fn skip_policy(problem: &Problem, solution: &Solution, options: VerifyOptions) -> SkipPolicy {
    let has_rule_for_every_test = solution.rules.iter().any(|rule| !rule.every.is_empty());
    if options.fail_fast {
        SkipPolicy::AfterFirstFailure
    } else if options.all_tests || problem.package().is_none() {
        SkipPolicy::Never
    } else if has_rule_for_every_test {
        SkipPolicy::GroupsLostToTimeouts
    } else {
        SkipPolicy::LostGroups
    }
}

fn may_need_skipped_tests(solution: &Solution, result: &SolutionResult) -> bool {
    let expects_more_than_a_verdict = solution
        .rules
        .iter()
        .any(|rule| !rule.some.is_empty() || rule.message.is_some() || rule.score.is_some() || rule.group.is_some());
    expects_more_than_a_verdict && !result.faults.is_empty() && result.report.count(Verdict::Skip) > 0
}
