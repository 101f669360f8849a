//! The part of `verify` that needs no solution: it validates the inputs, sees how much they cover, and gives the
//! checker junk.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::Serialize;

use super::strength::{Strength, TestSummary};
use crate::batch::{Batch, Event, ProblemKey, ResultStore, StoreKey, try_in_order};
use crate::blob::Blob;
use crate::diagnostic::{Blame, Error, IoResultExt, Result};
use crate::input::Narrowing;
use crate::judge::{JUNK, Judge, Junk, TestData, TestRunner, Validity};
use crate::problem::{Protocol, Test};
use crate::store::Digest;
use crate::text::count;
use crate::workflow::Context;
use crate::workflow::own_solutions::VerifyOptions;

/// The checker is given junk for this many tests, spread over all.
const JUNK_TESTS: usize = 5;

/// What is wrong with a problem's inputs or its checker.
#[derive(Default)]
pub struct Findings {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub proved: Vec<String>,
    pub checker_failed: bool,
}

/// All that the findings depend on.
#[derive(Serialize)]
struct SoundnessKey<'a> {
    pansa_version: &'static str,
    problem: &'a ProblemKey,
    description: Option<&'a str>,
    /// For each validator, a hash of how it runs.
    validators: Vec<(String, Protocol)>,
    tests: Vec<ValidatedTestKey<'a>>,
}

/// What a test's validation depends on, besides its files.
#[derive(Serialize)]
struct ValidatedTestKey<'a> {
    name: &'a str,
    validator_args: &'a BTreeMap<String, Vec<String>>,
    /// Each variable that the test's groups narrow, and its range.
    ranges: Vec<(&'a str, &'a str)>,
}

impl StoreKey for SoundnessKey<'_> {
    const KIND: &'static str = "soundness and strength";
    /// The warnings, and what was proved. Findings with a fault are not remembered.
    type Value = (Vec<String>, Vec<String>);
}

impl<'a> SoundnessKey<'a> {
    fn new(judge: &Judge<'a>, problem_key: &'a ProblemKey) -> Result<Self> {
        let problem = judge.problem;
        let test_key = |test: &'a Test| {
            let narrowings = problem.narrowing_groups(&test.name).flat_map(|group| &group.narrowings);
            let ranges = narrowings.map(Narrowing::as_pair).collect();
            ValidatedTestKey { name: &test.name, validator_args: &test.options.validator_args, ranges }
        };
        Ok(Self {
            pansa_version: env!("CARGO_PKG_VERSION"),
            problem: problem_key,
            description: problem.input.as_ref().map(|description| description.text()),
            validators: judge.validator_keys()?,
            tests: problem.tests.iter().map(test_key).collect(),
        })
    }
}

impl Findings {
    /// What has been found so far stays in `self`, even if this ends with an error.
    pub fn recall_or_check(
        &mut self,
        context: Context<'_>,
        batch: &Batch<'_>,
        store: &ResultStore<'_>,
        options: VerifyOptions,
    ) -> Result<()> {
        let judge = batch.judge;
        let key = batch.problem_key()?.map(|problem_key| SoundnessKey::new(judge, problem_key)).transpose()?;
        if !options.again
            && let Some(key) = &key
            && let Some((warnings, proved)) = store.get(key)
        {
            self.warnings = warnings;
            self.proved = proved;
            return Ok(());
        }

        judge.build_checking_programs()?;
        self.check_inputs(context, judge)?;
        let check = &judge.problem.check;
        if check.checker.is_some() && check.is_single_run() {
            let mut runner = judge.runner();
            let complaints_before = self.faults.len() + self.warnings.len();
            for junk in &JUNK {
                self.try_checker(&mut runner, junk)?;
            }
            if self.faults.len() + self.warnings.len() == complaints_before {
                self.proved.push(format!("the checker rejects {} kinds of junk", JUNK.len()));
            }
        }
        match key {
            Some(key) if self.faults.is_empty() => store.put(&key, &(self.warnings.clone(), self.proved.clone())),
            Some(key) => store.forget(&key),
            None => Ok(()),
        }
    }

    /// Validates every input, and warns of tests that repeat another.
    fn check_inputs(&mut self, context: Context<'_>, judge: &Judge<'_>) -> Result<()> {
        let problem = judge.problem;
        judge.build_validators()?;
        let has_input_files = problem.tests.iter().any(|test| test.case.is_none());
        let checks_inputs = !problem.validators.is_empty() || problem.input.is_some();
        if has_input_files && !checks_inputs {
            self.warnings.push("there is no `input` description or validator, so the inputs are not checked".into());
        }
        let start_job = || {
            let mut runner = judge.runner();
            move |index: usize| {
                let test = &problem.tests[index];
                let input = test.read_input(problem.test_format())?.text;
                let data = TestData { input, ..TestData::without_contents(test)? };
                Ok((
                    runner.validate(&data)?,
                    hash_of_given(test, &data.input)?,
                    TestSummary::of(problem, test, &data.input)?,
                ))
            }
        };
        let mut first_with_hash: HashMap<String, &Test> = HashMap::new();
        let mut strength = Strength::default();
        (context.listener)(Event::Started("validating", problem.tests.len()));
        try_in_order(problem.tests.len(), context.jobs, start_job, |index, (validity, hash, summary)| {
            strength.add(summary);
            (context.listener)(Event::Advanced);
            let test = &problem.tests[index];
            if let Validity::Invalid(why) = validity {
                let way_out = if test.case.is_some() { "; if it is meant to be, write `validate = false`" } else { "" };
                self.faults.push(format!("the input of {} is invalid: {why}{way_out}", test.name));
            }
            let first = *first_with_hash.entry(hash).or_insert(test);
            // A link is how a package puts a test into a second group, and so is no mistake.
            if first.input != test.input && !is_same_file(&first.input, &test.input) {
                self.warnings.push(format!("{} has the same input as {}", test.name, first.name));
            }
            Ok::<(), Error>(())
        })?;
        if self.faults.is_empty() && checks_inputs {
            let validated = problem.tests.iter().filter(|test| !test.options.skips_validation).count();
            self.proved.push(format!("the inputs are valid ({})", count(validated, "test")));
            strength.report_bounds(judge, self)?;
        }
        self.warnings.extend(strength.alike_answers(problem)?);
        Ok(())
    }

    /// Gives the checker one kind of junk as the output of several tests, until it fails to reject it.
    fn try_checker(&mut self, runner: &mut TestRunner<'_>, junk: &Junk) -> Result<()> {
        let problem = runner.judge.problem;
        let description = junk.description;
        for test in problem.tests.iter().step_by(problem.tests.len().div_ceil(JUNK_TESTS)) {
            let data = TestData::read(test, problem)?;
            match runner.accepted_junk(&data, junk) {
                Ok(None) => continue,
                Ok(Some(judgement)) => {
                    let sentence = format!("the checker accepts {description} on {}", test.name);
                    // Where outputs are scored, or judged by another judge's rules, that may be meant.
                    if judgement.credit.is_some() || problem.package().is_some() {
                        self.warnings.push(sentence);
                    } else {
                        self.faults.push(sentence);
                    }
                }
                Err(error) if error.blame == Blame::Input => return Err(error),
                Err(error) => {
                    self.faults.push(format!("given {description} on {}, {error}", test.name));
                    self.checker_failed = true;
                }
            }
            break;
        }
        Ok(())
    }
}

/// A hash of what a solution is given in a test. A test with a `.files` folder is like no other.
fn hash_of_given(test: &Test, input: &Blob) -> Result<String> {
    let folder = test.options.files.as_ref().map(|folder| folder.as_os_str());
    let mut hash = Digest::of(&(&test.options.args, folder))?;
    hash.add_blob(input).cannot("read", &test.input)?;
    Ok(hash.hex())
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(first) == identity(second)
}
