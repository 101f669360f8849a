//! One job of a grading: marks one student after another.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::book::{GradedStudent, Mark};
use super::paper::Paper;
use super::state::{GradingFolder, Record};
use crate::batch::{Report, Worker};
use crate::class::{Choice, Class, Matcher, Upload};
use crate::diagnostic::{Error, Result};
use crate::judge::{Examiner, MachineLock, Prospects, TestResult, Trial};
use crate::program::{SandboxedProgram, Source, Toolchains};
use crate::verdict::Verdict;
use crate::workflow::submission;

/// The failed visible tests of a mark that keep their diffs; of the hidden ones, only the first does.
const VISIBLE_DIFFS: usize = 10;

pub struct Marker<'a> {
    pub toolchains: &'a Toolchains,
    pub class: &'a Class,
    pub matcher: &'a Matcher<'a>,
    pub papers: &'a [Paper<'a>],
    pub state: &'a GradingFolder,
    pub machine: &'a MachineLock,
    /// Counts the solutions for which anything had to be run.
    pub judged: &'a AtomicUsize,
    /// By problem, so that a checker's sandbox serves every student.
    pub examiners: HashMap<usize, Examiner<'a>>,
}

impl<'a> Marker<'a> {
    /// `Err` only if results cannot be stored.
    pub fn grade(&mut self, order: usize) -> Result<GradedStudent> {
        let student = &self.class.students[order];
        let upload = Upload::of_student(&self.class.download, student, self.matcher);
        let (mut flags, mut marks) = ([&student.flags[..], &upload.flags].concat(), Vec::new());
        for (index, Paper { problem, .. }) in self.papers.iter().enumerate() {
            let choice = self.matcher.choose_for(student, &upload, problem);
            flags.extend(choice.note().map(|note| format!("{}: {note}", problem.id)));
            marks.push(self.mark(index, &choice, &upload)?);
        }
        Ok(GradedStudent { order, id: student.id.clone(), name: student.name.clone(), flags, marks })
    }

    fn mark(&mut self, index: usize, choice: &Choice, upload: &Upload) -> Result<Mark> {
        let (paper, toolchains) = (&self.papers[index], self.toolchains);
        let problem = paper.problem;
        let (name, source) = match submission::load(choice, upload, problem, toolchains, &self.state.scratch())? {
            Ok(found) => found,
            Err((verdict, why)) => {
                return Ok(Mark {
                    report: Report::unjudged(problem, verdict, why),
                    source_sha256: None,
                    compiler: None,
                    overridden: None,
                });
            }
        };
        let blank = Report::new(problem, &name, &source.language);
        let mut mark = Mark {
            report: blank.clone(),
            source_sha256: Some(source.digest()?.hex()),
            compiler: None,
            overridden: None,
        };
        let key = match toolchains.run_key(&source) {
            Ok(mut key) => key
                .add(&paper.check_hash)
                .add(format!(
                    "{:?}",
                    (
                        problem.limits.of(source.language.limits_key()),
                        toolchains.host.in_force(),
                        env!("CARGO_PKG_VERSION")
                    )
                ))
                .hex(),
            Err(error) => return Ok(Mark { report: blank.broken(&error), ..mark }),
        };

        let mut record = self.state.record(&key);
        let known = (record.tests.len(), record.compile_error.is_some());
        let outcome = self.judge(index, &source, &blank, &mut record);
        if known != (record.tests.len(), record.compile_error.is_some()) {
            self.judged.fetch_add(1, Relaxed);
            (record.isolation, record.compiler) =
                (toolchains.host.in_force(), toolchains.version_of(&source.language.id).ok().flatten());
            self.state.keep_record(&key, &record)?;
        }
        mark.report = match (outcome, record.compile_error) {
            (Err(error), _) => blank.broken(&error),
            (Ok(_), Some(failure)) => blank.not_compiled(failure),
            (Ok(tests), None) => {
                blank.with_tests(problem, &source.language, &Vec::from_iter(0..tests.len()), trimmed(tests))
            }
        };
        mark.report.isolation = record.isolation;
        Ok(Mark { compiler: record.compiler, ..mark })
    }

    /// Runs only the tests that `record` lacks, and adds them to it.
    fn judge(&mut self, index: usize, source: &Source, blank: &Report, record: &mut Record) -> Result<Vec<TestResult>> {
        let (paper, toolchains, machine) = (&self.papers[index], self.toolchains, self.machine);
        let (problem, mut results) = (paper.problem, Vec::new());
        let mut prospects = Prospects::new(problem);
        // Takes results from the record, up to the first test that has to be run.
        let mut advance = |results: &mut Vec<TestResult>, record: &Record| {
            while let Some(test) = problem.tests.get(results.len()) {
                let result = match prospects.can_count(results.len()) {
                    true => record.tests.get(&paper.test_hashes[results.len()]).cloned(),
                    false => Some(TestResult::not_run("", Verdict::Skip, "its group has failed already".into())),
                };
                let Some(result) = result else { return Some(test) };
                if result.verdict.is_failure() {
                    prospects.note_failure(results.len());
                }
                results.push(TestResult { name: test.name.clone(), visible: test.visible, ..result });
            }
            None
        };
        if record.compile_error.is_some() || advance(&mut results, record).is_none() {
            return Ok(results);
        }

        let rulebook = paper.rulebook.as_ref().map_err(Error::clone)?;
        let built = (machine.share(), toolchains.build(source)?).1;
        let program = match built {
            Ok(program) => program,
            Err(failure) => {
                record.compile_error = Some(failure);
                return Ok(Vec::new());
            }
        };
        let examiner = self.examiners.entry(index).or_insert_with(|| Examiner::new(rulebook, toolchains));
        let mut worker = Worker::new(
            Trial { instance: SandboxedProgram::new(&program, toolchains), limits: blank.limits, machine },
            None,
        );
        while let Some(test) = advance(&mut results, record) {
            let (result, _) = worker
                .judge(test, examiner)
                .map_err(|error| Error::judge(format!("on {}: {error}", test.name)).output(error.output.clone()))?;
            record.tests.insert(paper.test_hashes[results.len()].clone(), result);
        }
        Ok(results)
    }
}

/// A whole class's diffs would not fit in memory.
fn trimmed(mut tests: Vec<TestResult>) -> Vec<TestResult> {
    let mut room = [1, VISIBLE_DIFFS];
    for test in tests.iter_mut().filter(|test| test.verdict.is_failure()) {
        let room = &mut room[usize::from(test.visible)];
        test.evidence.take_if(|_| *room == 0);
        *room = room.saturating_sub(1);
    }
    tests.shrink_to_fit();
    tests
}
