//! `pansa gen`: makes the generated inputs and every answer. Nothing is written until all of them are ready.

mod input;
mod memory;
mod one_test;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

pub use memory::Reuse;
pub use one_test::{Fault, FileChange, GenerateScope};

use self::input::InputMaker;
use self::memory::Memory;
use self::one_test::{MadeTest, PlannedTest, TestMaker, change_to};
use super::Context;
use crate::batch::{CheckKey, Event, try_in_order};
use crate::blob::BlobFile;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::judge::{Judge, MachineLock};
use crate::problem::{Problem, ProgramRef, test_order};
use crate::store::{Digest, StagedFile};

/// What `gen` would write, and what stands in its way.
#[derive(Default)]
pub struct GenerateOutcome {
    /// How many tests were looked at.
    pub tests: usize,
    /// For how many of them nothing had changed, so that no program ran.
    pub remembered: usize,
    pub changes: Vec<FileChange>,
    /// For each input that is not as its entry asks, how it differs.
    pub warnings: Vec<String>,
    /// With any of these, nothing is written.
    pub faults: Vec<Fault>,
    /// Tests with a generated name that no entry makes any more.
    pub orphans: Vec<String>,
    /// The changes have been made on disk.
    pub is_written: bool,
}

/// Works out every file that has to change, without writing any.
pub fn prepare(context: Context<'_>, problem: &Problem, scope: GenerateScope, reuse: Reuse) -> Result<GenerateOutcome> {
    let Context { toolchains, jobs, listener } = context;
    let mut planned = plan_tests(problem);
    if planned.is_empty() {
        let error = Error::input(format!("there are no inputs in {}", problem.tests_dir.display()));
        return Err(error.help("add NAME.in, or a [[generate]] entry"));
    }
    if let Some(description) = &problem.input {
        description.check_can_generate()?;
    }
    if scope == GenerateScope::MissingOnly {
        planned.retain(|plan| plan.test.answer.is_none());
        for plan in &mut planned {
            if plan.test.input.exists() {
                plan.recipe = None;
            }
        }
    }

    listener(Event::Working("building the problem's programs"));
    let used_generators = planned.iter().filter_map(|plan| plan.recipe?.program());
    let generator_refs: BTreeMap<&str, &ProgramRef> =
        used_generators.map(|generator| (generator.name.as_str(), generator)).collect();
    let reference = problem.require_reference()?;
    let validators = problem.validators.iter().map(|validator| &validator.program);
    let jury_programs = problem.check.programs().chain(validators).chain(generator_refs.values().copied());
    let jury_sources = jury_programs.map(|program| toolchains.jury_program_source(program));
    context.build_ahead(jury_sources.chain([toolchains.solution_source(reference, problem)]));

    let machine = MachineLock::new(jobs);
    let judge = Judge::new(problem, toolchains, &machine);
    let reference_source = toolchains.oracle_source(reference, problem)?;
    let reference = judge.build_reference()?;
    judge.build_checking_programs()?;
    let memory = Memory::load(problem, toolchains, reuse);
    let inputs = InputMaker::new(&judge, planned.iter().filter_map(|plan| plan.recipe), &memory)?;
    let reference_and_check = Digest::of(&(toolchains.run_key(&reference_source)?.hex(), CheckKey::of(&judge)?))?.hex();

    let maker = TestMaker {
        problem,
        reference: &reference,
        reference_and_check: &reference_and_check,
        inputs: &inputs,
        memory: &memory,
        scope,
    };
    let start_job = || {
        let mut runner = judge.runner();
        let planned = &planned;
        move |index: usize| maker.make(&mut runner, &planned[index])
    };
    // All new contents wait in one file, since a file for each would run out of descriptors.
    let mut waiting = BlobFile::new().failed_to("make a temporary file")?;
    let mut outcome =
        GenerateOutcome { tests: planned.len(), orphans: orphans(problem, &planned), ..Default::default() };
    listener(Event::Started("generating", planned.len()));
    try_in_order(planned.len(), jobs, start_job, |_, MadeTest { changes, fault, warning, is_remembered }| {
        listener(Event::Advanced);
        for change in changes {
            let contents = waiting.put(&change.contents).failed_to("keep a generated file")?;
            outcome.changes.push(FileChange { contents, ..change });
        }
        outcome.faults.extend(fault);
        outcome.warnings.extend(warning);
        outcome.remembered += usize::from(is_remembered);
        Ok::<(), Error>(())
    })?;
    if scope == GenerateScope::Everything {
        memory.save()?;
    }
    Ok(outcome)
}

/// How the generated inputs on disk differ from what the `[[generate]]` entries make.
#[derive(Default)]
pub struct Staleness {
    pub stale: Vec<String>,
    pub orphans: Vec<String>,
    pub warnings: Vec<String>,
}

/// Makes the generated inputs again, as far as anything has changed, and compares them with their files.
pub fn find_stale_inputs(context: Context<'_>, judge: &Judge<'_>) -> Result<Staleness> {
    let problem = judge.problem;
    let planned = plan_tests(problem);
    let generated: Vec<_> = planned.iter().filter_map(|plan| Some((&plan.test, plan.recipe?))).collect();
    let memory = Memory::load(problem, context.toolchains, Reuse::WhatIsUnchanged);
    let inputs = InputMaker::new(judge, generated.iter().map(|&(_, recipe)| recipe), &memory)?;
    let start_job = || {
        let mut runner = judge.runner();
        let (generated, inputs) = (&generated, &inputs);
        move |index: usize| {
            let (test, recipe) = generated[index];
            let made = inputs.make(&mut runner, test, recipe)?;
            let is_stale =
                !made.is_remembered && change_to(&test.input, &made.data.input, problem.test_format())?.is_some();
            Ok((is_stale.then(|| test.name.clone()), made.warning))
        }
    };
    let mut staleness = Staleness { orphans: orphans(problem, &planned), ..Staleness::default() };
    (context.listener)(Event::Started("comparing the generated tests", generated.len()));
    try_in_order(generated.len(), context.jobs, start_job, |_, (stale, warning)| {
        (context.listener)(Event::Advanced);
        staleness.stale.extend(stale);
        staleness.warnings.extend(warning);
        Ok::<(), Error>(())
    })?;
    memory.save()?;
    Ok(staleness)
}

impl GenerateOutcome {
    /// Writes the changes. All are complete on disk before the first takes its place.
    pub fn write(&mut self, problem: &Problem) -> Result<()> {
        let mut staged = Vec::new();
        for change in &self.changes {
            staged.push(StagedFile::new(&change.path, &change.contents)?);
        }
        let answer_of_input: HashMap<&Path, &Path> =
            problem.tests.iter().filter_map(|test| Some((&*test.input, test.answer.as_deref()?))).collect();
        for (index, file) in staged.into_iter().enumerate() {
            // An input's changed answer comes right after it. The old answer goes first, so that if this
            // is cut short, the new input lacks an answer rather than having a wrong one.
            if let Some(&answer) = answer_of_input.get(&*self.changes[index].path)
                && self.changes.get(index + 1).is_some_and(|next| next.path == answer)
            {
                fs::remove_file(answer).cannot("replace", answer)?;
            }
            file.commit()?;
        }
        self.is_written = true;
        Ok(())
    }
}

/// The tests that exist and those that `[[generate]]` entries ask for, in test order.
fn plan_tests(problem: &Problem) -> Vec<PlannedTest<'_>> {
    let mut planned: Vec<PlannedTest<'_>> =
        problem.tests.iter().map(|test| PlannedTest { test: test.clone(), recipe: None }).collect();
    let index_by_name: HashMap<String, usize> =
        problem.tests.iter().enumerate().map(|(index, test)| (test.name.to_lowercase(), index)).collect();
    for recipe in &problem.recipes {
        match index_by_name.get(&recipe.test.to_lowercase()) {
            Some(&index) => planned[index].recipe = Some(recipe),
            None => planned.push(PlannedTest { test: problem.new_test(&recipe.test), recipe: Some(recipe) }),
        }
    }
    planned.sort_by(|left, right| test_order(&left.test.name, &right.test.name));
    planned
}

/// The name of a numbered test without its number: `random` for `random-07`.
fn family(name: &str) -> Option<&str> {
    let (family, number) = name.rsplit_once('-')?;
    number.parse::<u32>().is_ok().then_some(family)
}

/// The tests that are named like generated ones, but that no entry makes.
fn orphans(problem: &Problem, planned: &[PlannedTest<'_>]) -> Vec<String> {
    let generated_families: HashSet<&str> = problem.recipes.iter().filter_map(|recipe| family(&recipe.test)).collect();
    let hand_written = planned.iter().filter(|plan| plan.recipe.is_none()).map(|plan| &plan.test.name);
    hand_written
        .filter(|name| family(name).is_some_and(|family| generated_families.contains(family)))
        .cloned()
        .collect()
}
