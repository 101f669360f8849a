//! Makes one test's input and answer, and finds which of its files would change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::input::{InputMaker, MadeInput, add_given};
use super::memory::Memory;
use crate::blob::Blob;
use crate::compare::CompareRules;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::judge::{JudgedRun, TestData, TestResult, TestRunner, Validity};
use crate::problem::{ExitCodes, Limits, Problem, Recipe, Test};
use crate::program::Program;
use crate::store::Digest;
use crate::text::{self, TextFormat};
use crate::verdict::Verdict;

/// Which tests to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GenerateScope {
    Everything,
    /// Only what a package leaves out. Its reference gets ample time, since this machine may be a slow one.
    MissingOnly,
}

/// A file that is, or would be, written.
pub struct FileChange {
    pub path: PathBuf,
    pub is_new: bool,
    pub contents: Blob,
}

/// A mistake in a file that the setter wrote by hand.
pub enum Fault {
    /// An input, and the reason why it is invalid.
    Invalid(PathBuf, String),
    /// The reference's result on a test whose given answer, such as a sample's, it does not meet.
    ReferenceRejected(Box<TestResult>),
}

/// A test that exists or is to be made. Without a recipe, its input is written by hand.
pub struct PlannedTest<'a> {
    pub test: Test,
    pub recipe: Option<&'a Recipe>,
}

/// What has to be done for one test.
#[derive(Default)]
pub struct MadeTest {
    /// The files that differ from what they should be.
    pub changes: Vec<FileChange>,
    pub fault: Option<Fault>,
    pub warning: Option<String>,
    /// Whether neither a generator nor the reference had to run for it.
    pub is_remembered: bool,
}

/// All that it depends on whether an answer is right, besides the input and the answer themselves.
#[derive(Serialize)]
struct AnswerKey<'a> {
    reference_and_check: &'a str,
    limits: Limits,
    args: &'a [String],
    checker_args: &'a Option<Vec<String>>,
    rules: CompareRules,
    never: &'a [String],
    exit: &'a ExitCodes,
    keeps_answer: bool,
}

/// The built programs that make a problem's tests.
#[derive(Clone, Copy)]
pub struct TestMaker<'a> {
    pub problem: &'a Problem,
    pub reference: &'a Arc<Program>,
    /// A hash of how the reference runs, and of how its output is checked.
    pub reference_and_check: &'a str,
    pub inputs: &'a InputMaker<'a>,
    pub memory: &'a Memory<'a>,
    pub scope: GenerateScope,
}

impl TestMaker<'_> {
    pub fn make(&self, runner: &mut TestRunner<'_>, plan: &PlannedTest<'_>) -> Result<MadeTest> {
        let test = &plan.test;
        let check = &self.problem.check;
        let format = self.problem.test_format();
        let MadeInput { mut data, warning, is_remembered } = match plan.recipe {
            Some(recipe) => self.inputs.make(runner, test, recipe)?,
            None => {
                let data = TestData::without_contents(test)?.with_input_of(test, self.problem)?;
                MadeInput { data, warning: None, is_remembered: true }
            }
        };
        let mut made = MadeTest { warning, ..MadeTest::default() };
        let is_hand_written = plan.recipe.is_none();
        if is_hand_written
            && self.scope == GenerateScope::Everything
            && let Validity::Invalid(why) = self.inputs.validate(runner, test, &data)?
        {
            let why = if test.case.is_some() { format!("in the case {}, {why}", test.name) } else { why };
            return Ok(MadeTest { fault: Some(Fault::Invalid(test.input.clone(), why)), ..made });
        }
        if !is_remembered {
            made.changes.extend(change_to(&test.input, &data.input, format)?);
        }

        // A sample's answer comes from the statement, so the reference is held to it and does not replace it.
        // The same goes for an answer in the spec, and for one that says what to search for.
        let is_searched = check.criteria(&test.options).rules.search.is_some();
        let is_given = is_hand_written && (test.is_sample() || is_searched || test.answer_in_spec().is_some());
        let keeps_answer = test.answer.is_some() && (is_given || !check.reference_gives_answers());
        // An answer to search for depends on other tests, from which the reference's prompts are learnt.
        let can_recall = (keeps_answer || !is_searched) && (test.answer.is_some() || !check.reference_gives_answers());
        let file = format!("{}.ans", test.name);
        let old_answer = test.read_clean_answer(format)?;
        if can_recall && self.memory.recall(&file, &self.hash(test, &data, &old_answer, keeps_answer)?).is_some() {
            return Ok(MadeTest { is_remembered, ..made });
        }
        if keeps_answer {
            data = data.with_answer_of(test)?;
        }
        let run = self.run_reference(runner, test, &data)?;
        if run.judgement.verdict != Verdict::Ac {
            if keeps_answer {
                let evidence = Some(Box::new(run.evidence(self.problem)?));
                let result = Box::new(TestResult { evidence, ..run.result(&test.name) });
                return Ok(MadeTest { fault: Some(Fault::ReferenceRejected(result)), ..MadeTest::default() });
            }
            let why = run.judgement.message;
            let who = if check.programs().next().is_some() { "the checker" } else { "the spec" };
            return Err(Error::judge(format!("{who} rejects the reference's output on {}: {why}", test.name)));
        }

        let mut answer = old_answer;
        if !keeps_answer && check.reference_gives_answers() {
            let new_answer = if is_searched { &run.data.answer } else { &run.data.output };
            made.changes.extend(change_to(&self.answer_path(test), new_answer, format)?);
            answer = text::into_clean(new_answer.clone(), format.for_new_text()).failed_to("read an answer")?;
        }
        self.memory.note(file, &self.hash(test, &data, &answer, keeps_answer)?, None);
        Ok(made)
    }

    fn hash(&self, test: &Test, data: &TestData, answer: &Blob, keeps_answer: bool) -> Result<Digest> {
        let criteria = self.problem.check.criteria(&test.options);
        let mut hash = Digest::of(&AnswerKey {
            reference_and_check: self.reference_and_check,
            limits: self.problem.limits_of(&test.name, self.reference.language.family()),
            args: &test.options.args,
            checker_args: &test.options.checker_args,
            rules: criteria.rules,
            never: criteria.never,
            exit: criteria.exit,
            keeps_answer,
        })?;
        add_given(&mut hash, data).cannot("read", &test.input)?;
        hash.add_blob(answer).failed_to("read an answer")?;
        Ok(hash)
    }

    fn answer_path(&self, test: &Test) -> PathBuf {
        match (self.scope, &test.answer) {
            (GenerateScope::MissingOnly, _) => self.problem.tests_dir.join(format!("{}.ans", test.name)),
            (GenerateScope::Everything, Some(path)) => path.clone(),
            (GenerateScope::Everything, None) => test.new_answer_path(&self.problem.tests_dir),
        }
    }

    /// Runs the reference. It is an error if the run does not end with an output that can be checked.
    fn run_reference(&self, runner: &mut TestRunner<'_>, test: &Test, data: &TestData) -> Result<JudgedRun> {
        let mut limits = self.problem.limits_of(&test.name, self.reference.language.family());
        if self.scope == GenerateScope::MissingOnly {
            let jury_limits = self.problem.limits.for_jury_programs();
            limits = limits.max(Limits { time: jury_limits.cpu, memory: jury_limits.memory, output: limits.output });
        }
        let run = runner.evaluate(self.reference, data, limits)?;
        let verdict = run.judgement.verdict;
        if matches!(verdict, Verdict::Ac | Verdict::Wa | Verdict::Pe) {
            return Ok(run);
        }
        let error = Error::judge(format!("the reference got {verdict} on {}: it {}", test.name, run.judgement.message));
        Err(error.output(String::from_utf8_lossy(&run.data.stderr)).help("no file was changed"))
    }
}

/// The change that gives a file these contents. There is none if it has them, however an editor has saved it.
pub fn change_to(path: &Path, contents: &Blob, format: TextFormat) -> Result<Option<FileChange>> {
    let is_new = !path.exists();
    if !is_new {
        let old = Blob::open(path).and_then(|raw| text::into_clean(raw, format)).cannot("read", path)?;
        let new = text::into_clean(contents.clone(), format.for_new_text()).cannot("read", path)?;
        if old.same_as(&new).cannot("read", path)? {
            return Ok(None);
        }
    }
    let contents = text::encode(contents.clone(), format.encoding).cannot("write", path)?;
    Ok(Some(FileChange { path: path.to_owned(), is_new, contents }))
}
