//! Judges whole solutions. `check`, `verify`, `grade` and the search for a time limit all go through
//! [`Batch::judge`], so they cannot disagree about a solution.

mod event;
mod key;
mod parallel;
mod report;
mod skip;
mod snapshot;
mod store;
mod submission;
mod test_loop;

use std::sync::Mutex;

pub use event::{Event, Listener};
pub use key::{CheckKey, ProblemKey, TIMING_LIMIT, TestKey, language_hash};
pub use parallel::{in_order, map_in_order, try_in_order};
pub use report::{Report, ShrunkInput};
pub use skip::SkipPolicy;
pub use store::{ResultStore, StoreKey};
pub use submission::{JudgedSubmission, SavedOutputs, Submission, TimeLimit};

use self::key::{SubmissionKey, TestIdentity};
use self::snapshot::ProblemSnapshot;
use self::store::StoredResults;
use self::test_loop::{Interruption, TestLoop};
use crate::diagnostic::{Error, Result};
use crate::judge::{Judge, TestRunner};
use crate::program::{Source, StartPolicy, other_compiler_warning};
use crate::verdict::Verdict;

const RUNS_DIFFER: &str = "the solution failed a test and then passed it, so all tests were run again, cold; it may depend on chance or timing";

/// Any number of submissions to one problem, judged by one [`Judge`] and remembered in one [`ResultStore`].
pub struct Batch<'a> {
    pub judge: &'a Judge<'a>,
    store: &'a ResultStore<'a>,
    /// The problem's part of each result's key. There is none if the store remembers nothing.
    problem_key: Option<Result<ProblemKey>>,
    /// There is one where results are stored under the tests' contents.
    snapshot: Option<ProblemSnapshot>,
    /// Runners between two submissions, so that a checker's sandbox serves a whole class.
    idle_runners: Mutex<Vec<TestRunner<'a>>>,
}

/// What is divided among the jobs.
#[derive(Clone, Copy)]
pub enum Parallelism {
    /// One submission is judged at a time, with its tests side by side.
    Tests,
    /// Each job takes a whole submission, so that a slow one holds up only that job.
    Submissions,
}

impl<'a> Batch<'a> {
    pub fn new(judge: &'a Judge<'a>, store: &'a ResultStore<'a>) -> Self {
        let mut batch = Self { judge, store, problem_key: None, snapshot: None, idle_runners: Mutex::default() };
        batch.problem_key = store.test_identity().map(|identity| {
            if matches!(identity, TestIdentity::Contents) {
                batch.snapshot = Some(ProblemSnapshot::take(judge.problem)?);
            }
            ProblemKey::new(judge, identity)
        });
        batch
    }

    /// The problem's part of each result's key, unless the store remembers nothing.
    pub fn problem_key(&self) -> Result<Option<&ProblemKey>> {
        let Some(key) = &self.problem_key else { return Ok(None) };
        key.as_ref().map(Some).map_err(Error::clone)
    }

    fn submission_key(&self, source: &Source) -> Result<Option<SubmissionKey<'_>>> {
        let Some(problem_key) = self.problem_key()? else { return Ok(None) };
        if let Some(snapshot) = &self.snapshot {
            snapshot.require_same_grader(self.judge.problem)?;
        }
        SubmissionKey::new(problem_key, source, self.judge.toolchains).map(Some)
    }

    /// Judges one submission on `jobs` threads. It is built and run only for the tests whose results
    /// the store lacks. Whatever goes wrong in judging gives a report with JE, so an `Err` means only
    /// that the results could not be stored.
    pub fn judge(&self, submission: &Submission<'_>, jobs: usize, listener: Listener<'_>) -> Result<JudgedSubmission> {
        // A group holds a run's measurements to limits of its own, and a warm run's are not exact enough for that.
        let has_group_limits = self.judge.problem.groups.iter().any(|group| group.limits.is_some());
        let start_policy = if has_group_limits { StartPolicy::Cold } else { StartPolicy::Warm };
        self.judge_with(submission, jobs, listener, start_policy)
    }

    fn judge_with(
        &self,
        submission: &Submission<'_>,
        jobs: usize,
        listener: Listener<'_>,
        start_policy: StartPolicy,
    ) -> Result<JudgedSubmission> {
        let problem = self.judge.problem;
        let language = &submission.source.language;
        let mut judged = JudgedSubmission::new(Report::new(problem, submission.label, language));
        let stored = match self.submission_key(submission.source) {
            Ok(key) => StoredResults::load(self.store, key, self.snapshot.as_ref()),
            Err(error) => return Ok(judged.with_error(error)),
        };

        let test_loop = TestLoop::new(self.judge, submission, &stored, &self.idle_runners, listener, start_policy);
        match test_loop.run(jobs) {
            Err(Interruption::RunsDiffer) => {
                listener(Event::Restarted);
                let mut judged = self.judge_with(submission, jobs, listener, StartPolicy::Cold)?;
                judged.report.warnings.push(RUNS_DIFFER.to_owned());
                return Ok(judged);
            }
            Ok(results) => {
                judged.report = judged.report.with_tests(problem, language, submission.tests, results.tests);
                judged.report.grader_part = judged.report.grader_part_in_tests(submission.source, problem);
                judged.report.diagnostics = submission.source.name_users_paths(&stored.compiler_warnings());
                judged.first_failure = results.first_failure;
            }
            Err(Interruption::CompileError(failure)) => {
                judged.report.grader_part = submission.source.grader_part_in_compile_error(problem, &failure.output);
                judged.report = judged.report.with_compile_error(submission.source.with_users_paths(failure));
            }
            Err(Interruption::Error(error)) => judged = judged.with_error(error),
        }
        judged.report.warn_of_guesses(submission.source);
        if matches!(judged.report.verdict, Verdict::Ce | Verdict::Re) {
            judged.report.warnings.extend(self.judge.toolchains.unused_libraries(language));
        }
        if judged.report.verdict == Verdict::Ce {
            judged.report.warnings.extend(other_compiler_warning(&judged.report.diagnostics));
        }
        judged.program = test_loop.built_program();
        judged.is_remembered = !test_loop.has_built();
        judged.has_new_results = stored.has_grown();
        if submission.is_worth_storing(&judged.report) {
            stored.save(self.judge.toolchains, language)?;
        }
        judged.compiler = stored.compiler();
        judged.report.isolation = self.judge.toolchains.host.in_force();
        Ok(judged)
    }

    /// Judges several submissions, and stops at the first that meets bad input, such as an unreadable test.
    pub fn judge_all(
        &self,
        submissions: &[Submission<'_>],
        parallelism: Parallelism,
        jobs: usize,
        listener: Listener<'_>,
    ) -> Result<Vec<JudgedSubmission>> {
        let judge_one = |submission: &Submission<'_>, jobs: usize, listener: Listener<'_>| {
            let judged = self.judge(submission, jobs, listener)?.unless_bad_input()?;
            // A failure's whole output may be large, and nobody looks for the causes of many at once.
            Ok(JudgedSubmission { first_failure: None, program: None, ..judged })
        };
        match parallelism {
            Parallelism::Tests => submissions.iter().map(|submission| judge_one(submission, jobs, listener)).collect(),
            Parallelism::Submissions => {
                listener(Event::Started(&self.judge.problem.id, submissions.len()));
                map_in_order(submissions, jobs, |submission| {
                    let judged = judge_one(submission, 1, &|_| ());
                    listener(Event::Advanced);
                    judged
                })
            }
        }
    }

    /// Removes what the store holds of `source`, so that it is judged afresh next time.
    pub fn forget(&self, source: &Source) -> Result<()> {
        match self.submission_key(source)? {
            Some(key) => self.store.forget(&key),
            None => Ok(()),
        }
    }
}
