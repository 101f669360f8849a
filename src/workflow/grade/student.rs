//! Grades one student: finds their solution to each problem, and has it judged.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::adjustments::Adjustments;
use super::book::{GradedStudent, Mark};
use super::code::CodeStore;
use super::doubts::doubt_about;
use super::starter::StarterCode;
use crate::batch::{Batch, Report, SkipPolicy, Submission, TimeLimit};
use crate::class::{Choice, Class, Matcher, NOTHING_SENT, Upload};
use crate::diagnostic::Result;
use crate::judge::TestResult;
use crate::program::Source;
use crate::verdict::Verdict;
use crate::workflow::student_help::StudentHelper;
use crate::workflow::submission::{self, FoundSolution};

/// A whole class's diffs would not fit in memory, so a mark keeps only those of its first failures.
const VISIBLE_DIFFS: usize = 10;
const HIDDEN_DIFFS: usize = 1;

/// What all jobs of one `grade` share.
pub struct Grading<'g, 'a> {
    pub class: &'g Class,
    pub matcher: Matcher<'g>,
    /// There is a batch and a helper for each problem.
    pub batches: &'g [Batch<'a>],
    pub helpers: &'g [StudentHelper<'g, 'a>],
    /// A folder for copies of students' files.
    pub scratch: &'g Path,
    pub code_store: CodeStore,
    /// One for each problem.
    pub starters: Vec<StarterCode>,
    /// One for each student. See [`Class::teams`].
    pub teams: Vec<usize>,
    /// Counts the solutions that gained a stored result.
    pub judged_anew: AtomicUsize,
}

impl Grading<'_, '_> {
    /// Grades the student at this place in the class. An `Err` means only that the grading folder cannot be written.
    pub fn grade_student(&self, student_index: usize) -> Result<GradedStudent> {
        let student = &self.class.students[student_index];
        let upload = Upload::of_student(&self.class.download, student, &self.matcher);
        let mut flags = [&student.flags[..], &upload.flags].concat();
        let mut marks = Vec::new();
        let mut judged_attempts = Vec::new();
        for ((batch, helper), starter) in self.batches.iter().zip(self.helpers).zip(&self.starters) {
            let problem = batch.judge.problem;
            let choice = self.matcher.choose_for(student, &upload, problem);
            match &choice {
                Choice::Found { attempt, .. } => judged_attempts.push(*attempt),
                // The teacher will mark this one by hand, and will look at the latest attempt.
                Choice::Ambiguous(_) => judged_attempts.push(0),
                Choice::Missing(_) => {}
            }
            let toolchains = batch.judge.toolchains;
            match submission::load_chosen(&choice, &upload, problem, toolchains, self.scratch, Path::new(""))? {
                FoundSolution::Source { label, source } => {
                    let code = self.code_store.save(&source, problem, starter, self.teams[student_index])?;
                    let mark = Mark { code, ..self.mark(batch, helper, &label, *source)? };
                    flags.extend(doubt_about(&mark.report, problem).map(|doubt| format!("{}: {doubt}", problem.id)));
                    marks.push(mark);
                }
                FoundSolution::Refused((verdict, why)) => {
                    // A 0 for a student who has sent something needs a reason. An empty mark is always listed.
                    if verdict == Verdict::Missing && why != NOTHING_SENT {
                        flags.push(format!("{}: {why}", problem.id));
                    }
                    marks.push(Mark::without_source(Report::unjudged(problem, verdict, why)));
                }
            }
        }
        // The latest attempt comes first.
        let latest_judged = upload.attempts.get(judged_attempts.into_iter().min().unwrap_or(0));
        Ok(GradedStudent {
            order: student_index,
            id: student.id.clone(),
            name: student.name.clone(),
            flags,
            marks,
            adjustments: Adjustments::default(),
            attempt_date: latest_judged.map(|attempt| attempt.date.clone()).unwrap_or_default(),
        })
    }

    fn mark(&self, batch: &Batch<'_>, helper: &StudentHelper<'_, '_>, label: &str, source: Source) -> Result<Mark> {
        let problem = batch.judge.problem;
        let unjudged = Report::new(problem, label, &source.language);
        // The grader's files are the teacher's, so a fault in them is a judge error and never the student's zero.
        let source = match source.for_problem(problem) {
            Ok(source) => source,
            Err(error) => return Ok(Mark::without_source(unjudged.with_judge_error(&error))),
        };
        let tests: Vec<usize> = (0..problem.tests.len()).collect();
        let submission = Submission {
            label,
            source: &source,
            tests: &tests,
            skip_policy: SkipPolicy::FOR_STUDENTS,
            time_limit: TimeLimit::Stated,
            expectations: None,
            saved_outputs: None,
        };
        // The jobs are busy with other students, so this one has a single job.
        let judged = batch.judge(&submission, 1, &|_| ())?;
        if judged.has_new_results {
            self.judged_anew.fetch_add(1, Relaxed);
        }
        let compiler = judged.compiler.clone();
        let mut report = helper.report_with_help(&source, judged);
        drop_later_diffs(&mut report.tests);
        explain_judge_error(&mut report);
        Ok(Mark { source_sha256: Some(source.digest()?.hex()), compiler, ..Mark::without_source(report) })
    }
}

/// Copies the reason for a test's JE, and what the broken program printed, to the report itself, where
/// `results.json` has them for the teacher.
fn explain_judge_error(report: &mut Report) {
    let Some(test) = report.deciding_test().filter(|test| test.verdict == Verdict::Je) else { return };
    let printed = test.evidence.as_ref().map(|evidence| evidence.stderr.join("\n"));
    report.message = report.reason();
    report.diagnostics = printed.unwrap_or_default();
}

fn drop_later_diffs(tests: &mut Vec<TestResult>) {
    let mut visible_left = VISIBLE_DIFFS;
    let mut hidden_left = HIDDEN_DIFFS;
    for test in tests.iter_mut().filter(|test| test.verdict.is_failure() && test.verdict != Verdict::Je) {
        let left = if test.visible { &mut visible_left } else { &mut hidden_left };
        if *left == 0 {
            test.evidence = None;
        } else {
            *left -= 1;
        }
    }
    tests.shrink_to_fit();
}
