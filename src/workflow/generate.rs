//! Makes generated inputs and every answer. Nothing is written until all of them are ready.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::Site;
use crate::batch::{Event, try_in_order};
use crate::blob::{Blob, Shelf};
use crate::diagnostic::{Context, Error, Result};
use crate::exec::Status;
use crate::input::{self, Narrowing, Scale, Shape};
use crate::judge::{Case, Examiner, Gate, OWN_LIMITS, Rulebook, TestResult, Trial, Validator};
use crate::problem::{Maker, Problem, Recipe, Test, test_order};
use crate::program::{Feed, Instance, Program, Workshop};
use crate::store::Staged;
use crate::text::{self, Ending};
use crate::verdict::Verdict;

/// How many described inputs a validator program may refuse for one test.
const DRAWS: u64 = 200;

/// A file that is, or would be, written.
pub struct Change {
    pub path: PathBuf,
    pub is_new: bool,
    contents: Blob,
}

#[derive(Default)]
pub struct Outcome {
    pub tests: usize,
    pub changes: Vec<Change>,
    /// With any of these, nothing is written.
    pub faults: Vec<Fault>,
    /// Tests with a generated name that no entry makes any more.
    pub orphans: Vec<String>,
}

pub enum Fault {
    /// A hand-written input, and the validator's objection.
    Invalid(PathBuf, String),
    /// The reference's result on a sample.
    Sample(TestResult),
}

struct Plan<'a> {
    test: Test,
    recipe: Option<&'a Recipe>,
}

struct Worker<'a> {
    problem: &'a Problem,
    workshop: &'a Workshop,
    generators: &'a BTreeMap<&'a str, Program>,
    /// The generator that was used last, whose sandbox is kept.
    generator: Option<(&'a str, Instance<'a>)>,
    validator: Validator<'a>,
    reference: Trial<'a>,
    examiner: Examiner<'a>,
}

pub fn prepare(site: Site<'_>, problem: &Problem) -> Result<Outcome> {
    let Site { workshop, jobs, listener } = site;
    let plans = plan(problem);
    if plans.is_empty() {
        return Err(Error::input(format!("there are no inputs in {}", problem.tests_dir.display()))
            .help("add NAME.in, or a [[generate]] entry"));
    }
    problem.input.iter().try_for_each(|description| description.prove())?;
    listener(Event::Working("building the problem's programs"));
    let reference = workshop.build_own(problem.require_reference()?, "reference")?;
    let (rulebook, validator) = (Rulebook::of(problem, workshop)?, Validator::build(problem, workshop)?);
    let named: BTreeMap<&str, _> =
        problem.recipes.iter().filter_map(Recipe::program).map(|program| (program.name.as_str(), program)).collect();
    let generators = named
        .into_iter()
        .map(|(name, program)| Ok((name, workshop.build_own(program, "generator")?)))
        .collect::<Result<_>>()?;

    let (limits, gate) = (problem.limits.of(reference.language.limits_key()), Gate::new(jobs));
    let worker = || {
        let mut worker = Worker {
            problem,
            workshop,
            generators: &generators,
            generator: None,
            validator: Validator::new(validator.as_ref(), workshop),
            reference: Trial { instance: Instance::new(&reference, workshop), limits, gate: &gate },
            examiner: Examiner::new(&rulebook, workshop, limits.output),
        };
        let plans = &plans;
        move |index: usize| worker.make(&plans[index])
    };
    let mut shelf = Shelf::new().failed_to("make a temporary file")?;
    let mut outcome = Outcome { tests: plans.len(), orphans: orphans(problem, &plans), ..Outcome::default() };
    listener(Event::Started("generating", plans.len()));
    try_in_order(plans.len(), jobs, worker, |_, made| {
        listener(Event::Advanced);
        for change in made.unwrap_or_else(|fault| {
            outcome.faults.push(fault);
            Vec::new()
        }) {
            outcome
                .changes
                .push(Change { contents: shelf.put(&change.contents).failed_to("keep a generated file")?, ..change });
        }
        Ok(())
    })?;
    Ok(outcome)
}

impl Outcome {
    pub fn write(&self, problem: &Problem) -> Result<()> {
        let staged = self
            .changes
            .iter()
            .map(|change| Staged::new(&change.path, &change.contents))
            .collect::<Result<Vec<_>>>()?;
        // Should this be cut short, a new input lacks an answer rather than having its old one.
        let answers: HashMap<&Path, &Path> =
            problem.tests.iter().filter_map(|test| Some((&*test.input, test.answer.as_deref()?))).collect();
        for (index, file) in staged.into_iter().enumerate() {
            let next = self.changes.get(index + 1).map(|change| &*change.path);
            if let Some(answer) = answers.get(&*self.changes[index].path).filter(|answer| Some(**answer) == next) {
                fs::remove_file(answer).cannot("replace", answer)?;
            }
            file.commit()?;
        }
        Ok(())
    }
}

fn plan(problem: &Problem) -> Vec<Plan<'_>> {
    let mut plans: Vec<Plan<'_>> = problem.tests.iter().map(|test| Plan { test: test.clone(), recipe: None }).collect();
    let known: HashMap<String, usize> =
        problem.tests.iter().enumerate().map(|(index, test)| (test.name.to_lowercase(), index)).collect();
    for recipe in &problem.recipes {
        match known.get(&recipe.test.to_lowercase()) {
            Some(&index) => plans[index].recipe = Some(recipe),
            None => {
                let input = problem.tests_dir.join(format!("{}.in", recipe.test));
                plans.push(Plan {
                    test: Test { name: recipe.test.clone(), input, answer: None, visible: false },
                    recipe: Some(recipe),
                });
            }
        }
    }
    plans.sort_by(|a, b| test_order(&a.test.name, &b.test.name));
    plans
}

fn orphans(problem: &Problem, plans: &[Plan<'_>]) -> Vec<String> {
    let family = |name: &str| {
        name.rsplit_once('-').filter(|(_, index)| index.parse::<u32>().is_ok()).map(|(family, _)| family.to_owned())
    };
    let generated: std::collections::HashSet<_> =
        problem.recipes.iter().filter_map(|recipe| family(&recipe.test)).collect();
    let is_orphan = |plan: &&Plan<'_>| {
        plan.recipe.is_none() && family(&plan.test.name).is_some_and(|family| generated.contains(&family))
    };
    plans.iter().filter(is_orphan).map(|plan| plan.test.name.clone()).collect()
}

impl<'a> Worker<'a> {
    fn make(&mut self, plan: &Plan<'a>) -> Result<Result<Vec<Change>, Fault>> {
        let (test, rulebook) = (&plan.test, self.examiner.rulebook);
        let ending = rulebook.ending();
        let input = plan.recipe.map_or_else(|| test.read_input(ending), |recipe| self.generate(recipe, ending))?;
        if plan.recipe.is_none()
            && let Some(why) = self.validator.objection(self.problem, &test.name, &input)?
        {
            return Ok(Err(Fault::Invalid(test.input.clone(), why)));
        }
        let attempt = self.reference.run(&input, None)?;
        if let Some(failure) = attempt.failure {
            let error =
                Error::judge(format!("the reference got {} on {}: it {}", failure.verdict, test.name, failure.message));
            return Err(error.output(String::from_utf8_lossy(&attempt.run.stderr)).help("no file was changed"));
        }
        let mut changes =
            Vec::from_iter(plan.recipe.map(|_| change(&test.input, &input, ending)).transpose()?.flatten());
        let keeps_answer = test.is_sample() && test.answer.is_some() && plan.recipe.is_none();
        let answer = if keeps_answer { test.read_answer()? } else { attempt.run.stdout.clone() };
        let mut case = Case { input, answer, output: attempt.run.stdout, stderr: attempt.run.stderr };
        let finding = self.examiner.examine(&mut case)?;
        match (finding.verdict, keeps_answer) {
            (Verdict::Ac, true) => {}
            (Verdict::Ac, false) => {
                let path = test.answer.clone().unwrap_or_else(|| test.input.with_extension("ans"));
                changes.extend(change(&path, &case.output, ending)?);
            }
            (verdict, true) => {
                let evidence = Some(Box::new(rulebook.evidence(&case, verdict)?));
                return Ok(Err(Fault::Sample(TestResult {
                    evidence,
                    ..TestResult::not_run(&test.name, verdict, finding.message)
                })));
            }
            (_, false) => {
                return Err(Error::judge(format!(
                    "the checker rejects the reference's output on {}: {}",
                    test.name, finding.message
                )));
            }
        }
        Ok(Ok(changes))
    }

    /// A valid input.
    fn generate(&mut self, recipe: &'a Recipe, ending: Ending) -> Result<Blob> {
        let (test, _busy) = (&recipe.test, self.reference.gate.share());
        let (name, args) = match &recipe.maker {
            Maker::Program(program, args) => (program.name.as_str(), args),
            Maker::Described { seed, plan, ranges } => return self.describe(test, *seed, *plan, ranges),
        };
        self.generator.take_if(|(last, _)| *last != name);
        let (_, generator) =
            self.generator.get_or_insert_with(|| (name, Instance::new(&self.generators[name], self.workshop)));
        let input = run_generator(generator, name, args, ending)?;
        match self.validator.objection(self.problem, test, &input)? {
            Some(why) => Err(Error::judge(format!("{name} made an invalid input for {test}: {why}"))),
            None => Ok(input),
        }
    }

    /// Draws until the validator program agrees: first as planned, then in any shape, then smaller.
    fn describe(&mut self, test: &str, seed: u64, plan: input::Plan, ranges: &[Narrowing]) -> Result<Blob> {
        let of_groups = self.problem.narrowing_groups(test).flat_map(|group| &group.ranges);
        let ranges: Vec<Narrowing> = ranges.iter().chain(of_groups).cloned().collect();
        let description = self
            .problem
            .input
            .as_ref()
            .ok_or_else(|| Error::input("there is no `input` description"))?
            .narrowed(&ranges)?;
        let mut objection = String::new();
        for draw in 0..DRAWS {
            let scale = if draw < DRAWS / 2 { plan.scale } else { [Scale::Random, Scale::Tiny][draw as usize % 2] };
            let shape = if draw < 5 || draw % 2 == 0 && draw < DRAWS / 4 { plan.shape } else { Shape::Mixed };
            let input = Blob::Memory(description.generate(seed + (draw << 32), input::Plan { scale, shape })?);
            let Some(why) = self.validator.ask(&input)? else { return Ok(input) };
            objection = why;
        }
        Err(Error::judge(format!("the validator refused {DRAWS} inputs for {test}; the last because: {objection}"))
            .help("narrow `ranges`, or give the entry a `program`"))
    }
}

pub fn run_generator(generator: &mut Instance<'_>, name: &str, args: &[String], ending: Ending) -> Result<Blob> {
    let run = generator.run(Feed { args, ..Feed::default() }, &OWN_LIMITS)?;
    if run.usage.stop.is_some() || run.usage.status != Status::Exited(0) || run.stdout.len() > OWN_LIMITS.stdout {
        let error = Error::judge(format!(
            "the generator {name} {}, given `{}`",
            run.usage.describe_end(&OWN_LIMITS),
            args.join(" ")
        ));
        return Err(error.output(String::from_utf8_lossy(&run.stderr)));
    }
    Ok(text::clean(&run.stdout, ending).failed_to("read a generated input")?.unwrap_or(run.stdout))
}

/// `None` if the file holds this already, however an editor has saved it.
fn change(path: &Path, contents: &Blob, ending: Ending) -> Result<Option<Change>> {
    let cleaned = |raw: Blob| text::clean(&raw, ending).map(|clean| clean.unwrap_or(raw));
    let is_new = !path.exists();
    let is_same = || cleaned(Blob::open(path)?)?.same_as(&cleaned(contents.clone())?);
    Ok((is_new || !is_same().cannot("read", path)?).then(|| Change {
        path: path.to_owned(),
        is_new,
        contents: contents.clone(),
    }))
}
