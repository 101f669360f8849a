//! Finds a small input on which a student's program fails, without giving a hidden test away.
//!
//! The inputs are drawn from the problem's description, with the same seed for every student. Nothing of a hidden
//! test goes into the search. The hidden inputs are read only so that none of them can come out of it by chance.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Context;
use super::stress::{OracleCrash, Search, SearchEnd, is_model};
use crate::batch::Report;
use crate::blob::Blob;
use crate::compare::tokens;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::input::{Description, InputPlan};
use crate::judge::{
    Comparison, Differential, DrawnInput, InputSource, Judge, JudgedRun, StillFails, TestData, TestRunner,
    is_shrinkable,
};
use crate::problem::{Problem, Test};
use crate::program::Program;
use crate::store::Digest;
use crate::units::KIB;
use crate::verdict::Verdict;

const SEED: u64 = 0;
/// These two counts bound the work, so that its outcome does not depend on the machine's speed.
const MAX_DRAWN_INPUTS: usize = 120;
const MAX_SHRINKING_RUNS: usize = 300;
/// A slow program gets this long for the search, and as long again for shrinking.
const TIME_BUDGET: Duration = Duration::from_secs(10);
/// A larger input teaches nothing, and is not shown.
const MAX_SHOWN_BYTES: u64 = 4 * KIB;
/// A hidden test that is larger than this cannot be equal to an input that is shown, however it is spaced or saved.
const MAX_COMPARED_BYTES: u64 = 16 * MAX_SHOWN_BYTES;
/// Where visible tests have different arguments or files, inputs are tried with this many of them.
const MAX_MODELS: usize = 3;

/// All that the search for one problem's counterexamples needs, whoever the student is.
pub struct CounterexampleSearch<'a> {
    judge: &'a Judge<'a>,
    reference: Arc<Program>,
    inputs: UnseenInputs<'a>,
    /// The visible tests whose arguments and files the drawn inputs get.
    models: Vec<&'a Test>,
}

/// A problem's description as a source of inputs, without those that are hidden tests.
struct UnseenInputs<'a> {
    description: &'a Description,
    hidden: HashSet<String>,
}

/// Whether a student with this report is to get a counterexample: they fail some test, and only hidden ones.
pub fn is_due(problem: &Problem, report: &Report) -> bool {
    let mut failures = report.tests.iter().filter(|test| test.verdict.is_failure()).peekable();
    let has_failed = failures.peek().is_some() && report.verdict != Verdict::Je;
    problem.grading_rules.counterexample && has_failed && failures.all(|test| !test.visible)
}

impl<'a> CounterexampleSearch<'a> {
    /// The error says why the problem can have no counterexamples.
    pub fn new(judge: &'a Judge<'a>) -> Result<Self> {
        let problem = judge.problem;
        let description = problem.input.as_ref().ok_or_else(|| Error::input("it has no `input` description"))?;
        description.check_can_generate()?;
        if problem.check.further_passes > 0 {
            return Err(Error::input("it has several passes"));
        }
        let models = choose_models(problem);
        if models.is_empty() && !problem.tests.iter().all(is_input_only) {
            return Err(Error::input("its tests have arguments or files, and none of them is visible"));
        }
        let reference = judge.build_reference()?;
        judge.build_checking_programs()?;
        judge.build_validators()?;

        let mut hidden = HashSet::new();
        for test in problem.tests.iter().filter(|test| !test.visible) {
            let input = test.read_input(problem.test_format())?.text;
            hidden.extend(hash_of_tokens(&input).cannot("read", &test.input)?);
        }
        Ok(Self { judge, reference, inputs: UnseenInputs { description, hidden }, models })
    }

    /// The smallest failing run of `solution` that was found, and the data that it was given.
    /// An `Err` is a failure of the judge, after which another try may succeed.
    pub fn find(&self, context: Context<'_>, solution: &Arc<Program>) -> Result<Option<(TestData, JudgedRun)>> {
        let problem = self.judge.problem;
        let differential = Differential::new(problem, solution, &self.reference);
        let mut templates = Vec::new();
        for model in &self.models {
            // The student has passed this test. If the reference's output for it fails them, it holds more than
            // the answer asks for, such as prompts, and would fail them on any input.
            let template = TestData::template_like(model)?;
            let data = template.with_input(model.read_input(problem.test_format())?.text);
            if let Comparison::Passed = differential.compare_on(&mut self.judge.runner(), &data)? {
                templates.push(template);
            }
        }
        if self.models.is_empty() {
            templates.push(TestData::default());
        }

        for template in &templates {
            let search = Search {
                context,
                judge: self.judge,
                differential,
                inputs: &self.inputs,
                template,
                seed: SEED,
                budget: TIME_BUDGET / templates.len() as u32,
                max_inputs: MAX_DRAWN_INPUTS / templates.len(),
                oracle_crash: OracleCrash::EndsSearch,
            };
            let SearchEnd::SolutionFailed(run) = search.run()?.end else { continue };
            let smallest = self.shrink(differential, template, *run);
            if smallest.data.input.len() <= MAX_SHOWN_BYTES {
                return Ok(Some((template.with_input(smallest.data.input.clone()), smallest)));
            }
        }
        Ok(None)
    }

    fn shrink(&self, differential: Differential<'_>, template: &TestData, run: JudgedRun) -> JudgedRun {
        let verdict = run.judgement.verdict;
        if !is_shrinkable(verdict) {
            return run;
        }
        let failing = template.with_input(run.data.input.clone());
        let deadline = Instant::now() + TIME_BUDGET;
        differential.shrink(&mut self.judge.runner(), &self.inputs, &failing, verdict, SEED, deadline).unwrap_or(run)
    }
}

/// The first few visible tests that differ in their arguments or files.
fn choose_models(problem: &Problem) -> Vec<&Test> {
    let mut models: Vec<&Test> = Vec::new();
    for test in problem.tests.iter().filter(|test| test.visible && is_model(problem, test)) {
        let is_alike =
            |model: &&Test| model.options.args == test.options.args && model.options.files == test.options.files;
        if models.len() < MAX_MODELS && !models.iter().any(is_alike) {
            models.push(test);
        }
    }
    models
}

fn is_input_only(test: &Test) -> bool {
    test.options.args.is_empty() && test.options.files.is_none()
}

/// A hash that is the same for inputs which differ only in their whitespace. A large input has none.
fn hash_of_tokens(input: &Blob) -> std::io::Result<Option<String>> {
    if input.len() > MAX_COMPARED_BYTES {
        return Ok(None);
    }
    let mut digest = Digest::default();
    for token in tokens(&input.slice(0, usize::MAX)?) {
        digest.add(token);
    }
    Ok(Some(digest.hex()))
}

impl UnseenInputs<'_> {
    fn may_be_hidden(&self, data: &TestData) -> bool {
        match hash_of_tokens(&data.input) {
            Ok(hash) => hash.is_some_and(|hash| self.hidden.contains(&hash)),
            Err(_) => true,
        }
    }
}

impl InputSource for UnseenInputs<'_> {
    fn draw(&self, runner: &mut TestRunner<'_>, template: &TestData, seed: u64, plan: InputPlan) -> Result<DrawnInput> {
        Ok(match self.description.draw(runner, template, seed, plan)? {
            DrawnInput::Valid(data) if self.may_be_hidden(&data) => DrawnInput::Invalid("it is a hidden test".into()),
            drawn => drawn,
        })
    }

    fn shrink(
        &self,
        runner: &mut TestRunner<'_>,
        failing: &TestData,
        seed: u64,
        deadline: Instant,
        still_fails: &mut StillFails<'_>,
    ) {
        let mut runs = 0;
        self.description.shrink(runner, failing, seed, deadline, &mut |runner, candidate| {
            if runs == MAX_SHRINKING_RUNS || self.may_be_hidden(candidate) {
                return false;
            }
            runs += 1;
            still_fails(runner, candidate)
        });
    }

    fn follows_plans(&self) -> bool {
        true
    }
}
