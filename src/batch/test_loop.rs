//! The one loop over a submission's tests: each is skipped, taken from the store, or run.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock};

use super::event::{Event, Listener};
use super::key::keeps_remarks;
use super::parallel::in_order;
use super::skip::{SkipPolicy, SkipTracker};
use super::store::StoredResults;
use super::submission::Submission;
use crate::diagnostic::{Blame, Error, Result};
use crate::judge::{Judge, JudgedRun, TestData, TestResult, TestRunner};
use crate::problem::{Limits, Test};
use crate::program::{CompileError, CompilerEnd, Program, StartPolicy};
use crate::store::write_atomically;
use crate::sync::lock;
use crate::verdict::Verdict;

/// Later failures keep only their message, so that memory does not grow with their number.
const FAILURES_WITH_EVIDENCE: usize = 50;

/// Why a submission gets no results for its tests.
#[derive(Clone)]
pub enum Interruption {
    CompileError(CompileError),
    Error(Error),
    /// A warm run has failed a test that a cold run then passed. A program must not get to make two different guesses at
    /// each test, so all of its tests are to be run again, cold.
    RunsDiffer,
}

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A result for each test of a submission.
#[derive(Default)]
pub struct TestResults {
    pub tests: Vec<TestResult>,
    pub first_failure: Option<JudgedRun>,
    /// How many of `tests` have failed.
    failures: usize,
}

/// What one job found for one test.
struct TestOutcome {
    result: TestResult,
    /// The whole run, if it is this job's first failure. The first failure of all is one of those.
    failure: Option<JudgedRun>,
}

impl From<TestResult> for TestOutcome {
    fn from(result: TestResult) -> Self {
        Self { result, failure: None }
    }
}

/// What the jobs share while they judge one submission.
pub struct TestLoop<'l, 'a> {
    judge: &'a Judge<'a>,
    submission: &'l Submission<'l>,
    stored: &'l StoredResults<'l>,
    idle_runners: &'l Mutex<Vec<TestRunner<'a>>>,
    listener: Listener<'l>,
    start_policy: StartPolicy,
    skips: Mutex<SkipTracker<'a>>,
    /// Built by the first job that has to run a test.
    program: OnceLock<Result<Arc<Program>, Interruption>>,
}

/// One job's own state. When the job ends, its runner goes back to the idle ones.
struct Job<'l, 'a> {
    idle_runners: &'l Mutex<Vec<TestRunner<'a>>>,
    runner: Option<TestRunner<'a>>,
    /// The failures that this job has met. It cannot know how many came earlier in test order, but that is
    /// at least as many, so it spares the work of gathering evidence that would be dropped.
    own_failures: usize,
    /// Whether the solution has seen a hidden test in the sandbox that it now has.
    has_seen_hidden_test: bool,
    /// One failure is often followed by another, for which a warm run would be wasted.
    has_just_failed: bool,
}

impl Drop for Job<'_, '_> {
    fn drop(&mut self) {
        if let Some(mut runner) = self.runner.take() {
            runner.release_programs();
            lock(self.idle_runners).push(runner);
        }
    }
}

impl<'l, 'a> TestLoop<'l, 'a> {
    pub fn new(
        judge: &'a Judge<'a>,
        submission: &'l Submission<'l>,
        stored: &'l StoredResults<'l>,
        idle_runners: &'l Mutex<Vec<TestRunner<'a>>>,
        listener: Listener<'l>,
        start_policy: StartPolicy,
    ) -> Self {
        let skips = Mutex::new(SkipTracker::new(judge.problem, submission.skip_policy));
        Self { judge, submission, stored, idle_runners, listener, start_policy, skips, program: OnceLock::new() }
    }

    pub fn run(&self, jobs: usize) -> Result<TestResults, Interruption> {
        if let Some(failure) = self.stored.compile_error() {
            return Err(Interruption::CompileError(failure));
        }
        let tests = self.submission.tests;
        let start_job = || {
            let mut job = Job {
                idle_runners: self.idle_runners,
                runner: lock(self.idle_runners).pop(),
                own_failures: 0,
                has_seen_hidden_test: false,
                has_just_failed: false,
            };
            move |position: usize| {
                let outcome = self.judge_test(&mut job, tests[position]);
                (self.listener)(Event::Advanced);
                outcome
            }
        };
        // No job should begin a later test once one has failed, even while an earlier test is still running.
        let is_last = |outcome: &Result<TestOutcome, Interruption>| match outcome {
            Ok(outcome) => {
                self.submission.skip_policy == SkipPolicy::AfterFirstFailure && outcome.result.verdict.is_failure()
            }
            Err(_) => true,
        };
        let mut results = TestResults::default();
        let interruption = in_order(tests.len(), jobs, start_job, is_last, |position, outcome| match outcome {
            Ok(outcome) => {
                self.add_result(&mut results, tests[position], outcome);
                ControlFlow::Continue(())
            }
            Err(interruption) => ControlFlow::Break(interruption),
        });
        if let Some(interruption) = interruption {
            return Err(interruption);
        }
        // The tests that were not begun for that reason are reported as skipped.
        for &index in &tests[results.tests.len()..] {
            if let Some(skipped) = self.result_if_skipped(index) {
                self.add_result(&mut results, index, skipped.into());
            }
        }
        Ok(results)
    }

    /// Whether any test needed the solution, so that it was built, well or not.
    pub fn has_built(&self) -> bool {
        self.program.get().is_some()
    }

    pub fn built_program(&self) -> Option<Arc<Program>> {
        self.program.get()?.as_ref().ok().cloned()
    }

    /// One job's work on the test with this index. Jobs do this side by side, in any order.
    fn judge_test(&self, job: &mut Job<'l, 'a>, index: usize) -> Result<TestOutcome, Interruption> {
        let problem = self.judge.problem;
        let test = &problem.tests[index];
        if let Some(skipped) = self.result_if_skipped(index) {
            return Ok(skipped.into());
        }
        let stated = problem.limits_of(&test.name, self.submission.source.language.family());
        let limits = self.submission.time_limit.applied_to(stated);
        if let Some(known) = self.stored.get(index, limits)? {
            // Another test with the same contents may have given it.
            return Ok(TestResult { name: test.name.clone(), ..known }.into());
        }

        let program = self.program.get_or_init(|| self.build()).as_ref().map_err(Interruption::clone)?;
        match self.stored.with_same_test(index, test, || self.run_test(job, program, test, limits)) {
            Ok(None) => Err(Interruption::RunsDiffer),
            Ok(Some(outcome)) => {
                self.stored.insert(index, limits, &outcome.result)?;
                Ok(outcome)
            }
            // A broken checker or sandbox is this test's JE. It is not stored, so the next run tries again.
            Err(error) if error.blame == Blame::Judge => Ok(TestResult::judge_error(&test.name, &error).into()),
            Err(error) => Err(error.into()),
        }
    }

    /// Takes the outcomes in test order, so that the report does not depend on which job was quicker.
    fn add_result(&self, results: &mut TestResults, index: usize, outcome: TestOutcome) {
        // A job may have run this test before it could know that an earlier one fails.
        // Its outcome is then thrown away.
        let TestOutcome { mut result, failure } = match self.result_if_skipped(index) {
            Some(skipped) => skipped.into(),
            None => outcome,
        };
        let problem = self.judge.problem;
        result.add_labels(&problem.tests[index], &problem.check, self.submission.source);
        lock(&self.skips).note(index, result.verdict);
        if result.verdict.is_failure() {
            results.failures += 1;
            if results.failures == 1 {
                results.first_failure = failure;
            }
            if results.failures > FAILURES_WITH_EVIDENCE && result.verdict != Verdict::Je {
                result.evidence = None;
            }
        }
        (self.listener)(Event::Judged(&result));
        results.tests.push(result);
    }

    fn result_if_skipped(&self, index: usize) -> Option<TestResult> {
        let reason = lock(&self.skips).reason_to_skip(index)?;
        let test = &self.judge.problem.tests[index];
        Some(TestResult { visible: test.visible, ..TestResult::bare(&test.name, Verdict::Skip, reason.into()) })
    }

    fn build(&self) -> Result<Arc<Program>, Interruption> {
        let Submission { label, source, tests, .. } = *self.submission;
        (self.listener)(Event::Working(&format!("building {label}")));
        // First, because with a broken checker even a solution that does not compile gets JE.
        self.judge.build_checking_programs()?;
        let shared = self.judge.machine.share();
        let built = self.judge.toolchains.build(source)?;
        drop(shared);
        match built {
            Ok(program) => {
                self.stored.set_compiler_warnings(program.compiler_warnings());
                (self.listener)(Event::Started(label, tests.len()));
                Ok(program)
            }
            Err(failure) => {
                match failure.end {
                    CompilerEnd::Rejected => self.stored.insert_compile_error(&failure),
                    CompilerEnd::OutOfTime => {}
                    CompilerEnd::Interrupted => {
                        let message = format!("{}, which may be the machine's doing", failure.message);
                        return Err(Error::judge(message).output(failure.output).help("run the command again").into());
                    }
                }
                Err(Interruption::CompileError(failure))
            }
        }
    }

    /// There is no outcome if a warm and a cold run differ.
    fn run_test(
        &self,
        job: &mut Job<'l, 'a>,
        program: &Arc<Program>,
        test: &Test,
        limits: Limits,
    ) -> Result<Option<TestOutcome>> {
        let problem = self.judge.problem;
        let runner = job.runner.get_or_insert_with(|| self.judge.runner());
        // Even an emptied sandbox has counters, such as that of process ids, in which a run can leave a message.
        if test.visible && job.has_seen_hidden_test {
            runner.release_programs();
        }
        job.has_seen_hidden_test = !test.visible;
        let data = TestData::read(test, problem)?;
        let run = if self.start_policy == StartPolicy::Cold || job.has_just_failed {
            runner.evaluate(program, &data, limits)?
        } else {
            let Some(run) = runner.evaluate_warm(program, &data, limits)? else { return Ok(None) };
            run
        };
        self.save_output(test, &run)?;

        let has_failed = run.judgement.verdict.is_failure();
        job.has_just_failed = has_failed;
        if has_failed {
            job.own_failures += 1;
        }
        let needs_evidence = has_failed && job.own_failures <= FAILURES_WITH_EVIDENCE;
        let mut result = if !needs_evidence {
            run.result(&test.name)
        } else if test.visible {
            run.result_in_full(&test.name, problem)?
        } else {
            TestResult { evidence: Some(Box::new(run.evidence(problem)?)), ..run.result(&test.name) }
        };
        result.visible = test.visible;
        if !run.judgement.remarks.is_empty() && keeps_remarks(problem) {
            result.remarks = run.judgement.remarks.clone();
        }
        let failure = if has_failed && job.own_failures == 1 { Some(run) } else { None };
        Ok(Some(TestOutcome { result, failure }))
    }

    fn save_output(&self, test: &Test, run: &JudgedRun) -> Result<()> {
        let Some(saved) = self.submission.saved_outputs else { return Ok(()) };
        if saved.only_visible && !test.visible {
            return Ok(());
        }
        // Not `.out`, which would replace an answer if this were the tests' folder.
        write_atomically(&saved.folder.join(format!("{}.stdout", test.name)), &run.data.output)?;
        write_atomically(&saved.folder.join(format!("{}.stderr", test.name)), &run.data.stderr[..].into())
    }
}
