//! Makes generated inputs and every answer. Nothing is written until all of them are ready.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Context;
use crate::batch::{Event, try_in_order};
use crate::blob::{Blob, BlobFile};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Status;
use crate::input::{self, Narrowing, Scale, Shape};
use crate::judge::{
    Examiner, JudgedRun, MachineLock, Rulebook, RunData, TestData, TestResult, Trial, Validator, Validators,
};
use crate::problem::{Limits, MAX_TEST_SIZE, Problem, Recipe, RecipeKind, Test, test_order};
use crate::program::{Program, RunInput, SandboxedProgram, Toolchains};
use crate::store::StagedFile;
use crate::text::{self, Ending};
use crate::verdict::Verdict;

/// How many described inputs a validator program may refuse for one test.
const DRAWS: u64 = 200;

/// A file that is, or would be, written.
pub struct FileChange {
    pub path: PathBuf,
    pub is_new: bool,
    pub contents: Blob,
}

#[derive(Default)]
pub struct GenerateOutcome {
    pub tests: usize,
    pub changes: Vec<FileChange>,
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
    toolchains: &'a Toolchains,
    generators: &'a BTreeMap<&'a str, Arc<Program>>,
    /// The generator that was used last, whose sandbox is kept.
    generator: Option<(&'a str, SandboxedProgram<'a>)>,
    validator: Validator<'a>,
    reference: Trial<'a>,
    examiner: Examiner<'a>,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Everything,
    /// What a package leaves out. Its reference gets ample time, since the machine may be a slow one.
    Missing,
}

pub fn prepare(context: Context<'_>, problem: &Problem, scope: Scope) -> Result<GenerateOutcome> {
    let Context { toolchains, jobs, listener } = context;
    let mut plans = plan(problem);
    if plans.is_empty() {
        return Err(Error::input(format!("there are no inputs in {}", problem.tests_dir.display()))
            .help("add NAME.in, or a [[generate]] entry"));
    }
    problem.input.iter().try_for_each(|description| description.prove())?;
    if scope == Scope::Missing {
        plans.retain(|plan| plan.test.answer.is_none());
        plans.iter_mut().for_each(|plan| plan.recipe = plan.recipe.filter(|_| !plan.test.input.exists()));
    }
    listener(Event::Working("building the problem's programs"));
    let named: BTreeMap<&str, _> =
        plans.iter().filter_map(|plan| plan.recipe?.program()).map(|it| (it.name.as_str(), it)).collect();
    let tools =
        problem.check.programs().chain(problem.validators.iter().map(|it| &it.0)).chain(named.values().copied());
    let reference = problem.require_reference()?;
    context
        .build_ahead(tools.map(|tool| toolchains.source_of(tool)).chain([toolchains.solution_of(reference, problem)]));
    let reference = toolchains.build_oracle(reference, problem, "reference")?;
    let (rulebook, validators) = (Rulebook::of(problem, toolchains)?, Validators::build(problem, toolchains)?);
    let generators = named
        .into_iter()
        .map(|(name, program)| Ok((name, toolchains.build_tool(program, "generator")?)))
        .collect::<Result<_>>()?;
    let machine = MachineLock::new(jobs);
    let worker = || {
        let mut worker = Worker {
            problem,
            toolchains,
            generators: &generators,
            generator: None,
            validator: validators.start(toolchains),
            reference: Trial {
                instance: SandboxedProgram::new(&reference, toolchains),
                limits: problem.limits.of(""),
                machine: &machine,
            },
            examiner: Examiner::new(&rulebook, toolchains),
            scope,
        };
        let plans = &plans;
        move |index: usize| worker.make(&plans[index])
    };
    let mut shelf = BlobFile::new().failed_to("make a temporary file")?;
    let mut outcome =
        GenerateOutcome { tests: plans.len(), orphans: orphans(problem, &plans), ..GenerateOutcome::default() };
    listener(Event::Started("generating", plans.len()));
    try_in_order(plans.len(), jobs, worker, |_, made| {
        listener(Event::Advanced);
        for change in made.unwrap_or_else(|fault| {
            outcome.faults.push(fault);
            Vec::new()
        }) {
            outcome.changes.push(FileChange {
                contents: shelf.put(&change.contents).failed_to("keep a generated file")?,
                ..change
            });
        }
        Ok(())
    })?;
    Ok(outcome)
}

impl GenerateOutcome {
    pub fn write(&self, problem: &Problem) -> Result<()> {
        let staged = self
            .changes
            .iter()
            .map(|change| StagedFile::new(&change.path, &change.contents))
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
                plans.push(Plan { test: problem.new_test(&recipe.test), recipe: Some(recipe) });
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
    fn make(&mut self, plan: &Plan<'a>) -> Result<Result<Vec<FileChange>, Fault>> {
        let (test, rulebook) = (&plan.test, self.examiner.rulebook);
        let ending = rulebook.problem.check.ending();
        let input = plan.recipe.map_or_else(|| test.read_input(ending), |recipe| self.generate(test, recipe))?;
        if plan.recipe.is_none()
            && self.scope == Scope::Everything
            && let Some(why) = self.validator.objection(test, &input)?
        {
            return Ok(Err(Fault::Invalid(test.input.clone(), why)));
        }
        let keeps_answer =
            test.answer.is_some() && (test.is_sample() && plan.recipe.is_none() || !self.problem.check.has_answers());
        let JudgedRun { case, judgement, .. } = self.run_reference(test, input.clone(), keeps_answer)?;
        let mut changes =
            Vec::from_iter(plan.recipe.map(|_| change(&test.input, &input, ending)).transpose()?.flatten());
        match (judgement.verdict, keeps_answer) {
            (Verdict::Ac, false) if self.problem.check.has_answers() => {
                let beside = || test.input.with_extension("ans");
                let path = if self.scope == Scope::Missing {
                    self.problem.tests_dir.join(format!("{}.ans", test.name))
                } else {
                    test.answer.clone().unwrap_or_else(beside)
                };
                changes.extend(change(&path, &case.output, ending)?);
            }
            (Verdict::Ac, _) => {}
            (verdict, true) => {
                let evidence = Some(Box::new(rulebook.evidence(&case, verdict)?));
                return Ok(Err(Fault::Sample(TestResult {
                    evidence,
                    ..TestResult::not_run(&test.name, verdict, judgement.message)
                })));
            }
            (_, false) => {
                return Err(Error::judge(format!(
                    "the checker rejects the reference's output on {}: {}",
                    test.name, judgement.message
                )));
            }
        }
        Ok(Ok(changes))
    }

    /// `Err` unless its run comes to an end that can be checked.
    fn run_reference(&mut self, test: &Test, input: Blob, keeps_answer: bool) -> Result<JudgedRun> {
        let limits = self.problem.limits_of(&test.name, self.reference.instance.program.language.limits_key());
        let tools = self.problem.limits.of_tools();
        let ample = Limits { time: tools.cpu, memory: tools.memory, output: limits.output };
        self.reference.limits = if self.scope == Scope::Missing { limits.widened(ample) } else { limits };
        let answer = keeps_answer.then(|| test.read_answer()).transpose()?;
        let judged = self.examiner.judge(
            &mut self.reference,
            TestData { input, answer, options: &test.options, files: test.read_files()? },
        )?;
        let JudgedRun { case: RunData { stderr, .. }, judgement, .. } = &judged;
        if matches!(judgement.verdict, Verdict::Ac | Verdict::Wa | Verdict::Pe) {
            return Ok(judged);
        }
        let error =
            Error::judge(format!("the reference got {} on {}: it {}", judgement.verdict, test.name, judgement.message));
        Err(error.output(String::from_utf8_lossy(stderr)).help("no file was changed"))
    }

    /// A valid input.
    fn generate(&mut self, test: &Test, recipe: &'a Recipe) -> Result<Blob> {
        let _busy = self.reference.machine.share();
        let (name, args, writes) = match &recipe.kind {
            RecipeKind::Program(program, args, writes) => (program.name.as_str(), args, writes.as_deref()),
            RecipeKind::Described { seed, plan, ranges } => return self.describe(test, *seed, *plan, ranges),
        };
        self.generator.take_if(|(last, _)| *last != name);
        let (_, generator) = self
            .generator
            .get_or_insert_with(|| (name, SandboxedProgram::new(&self.generators[name], self.toolchains)));
        let input = run_generator(generator, name, args, writes, self.examiner.rulebook)?;
        match self.validator.objection(test, &input)? {
            Some(why) => Err(Error::judge(format!("{name} made an invalid input for {}: {why}", test.name))),
            None => Ok(input),
        }
    }

    /// Draws until the validator program agrees: first as planned, then in any shape, then smaller.
    fn describe(&mut self, test: &Test, seed: u64, plan: input::InputPlan, ranges: &[Narrowing]) -> Result<Blob> {
        let of_groups = self.problem.narrowing_groups(&test.name).flat_map(|group| &group.ranges);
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
            let input = Blob::Memory(description.generate(seed + (draw << 32), input::InputPlan { scale, shape })?);
            let Some(why) = self.validator.ask(Some(test), &input)? else { return Ok(input) };
            objection = why;
        }
        Err(Error::judge(format!(
            "the validator refused {DRAWS} inputs for {}; the last because: {objection}",
            test.name
        ))
        .help("narrow `ranges`, or give the entry a `program`"))
    }
}

/// `writes` names the file that holds the input, if that is not printed.
pub fn run_generator(
    generator: &mut SandboxedProgram<'_>,
    name: &str,
    args: &[String],
    writes: Option<&str>,
    rulebook: &Rulebook<'_>,
) -> Result<Blob> {
    let limits = rulebook.problem.limits.of_tools();
    let run = generator
        .run(RunInput { args, room: writes.map_or(0, |_| 2 * MAX_TEST_SIZE), ..RunInput::default() }, &limits)?;
    let failed = |how: String| {
        Error::judge(format!("the generator {name} {how}, given `{}`", args.join(" ")))
            .output(String::from_utf8_lossy(&run.stderr))
    };
    if run.usage.stop.is_some() || run.usage.status != Status::Exited(0) {
        return Err(failed(run.usage.describe_end(&limits)));
    }
    let input = match writes {
        Some(file) => generator.written(file, limits.stdout)?.ok_or_else(|| failed(format!("wrote no file {file}")))?,
        None => run.stdout.clone(),
    };
    if input.len() > limits.stdout {
        return Err(failed(format!("made more than {}", crate::units::Size(limits.stdout))));
    }
    text::into_clean(input, rulebook.problem.check.ending()).failed_to("read a generated input")
}

/// `None` if the file holds this already, however an editor has saved it.
fn change(path: &Path, contents: &Blob, ending: Ending) -> Result<Option<FileChange>> {
    let cleaned = |raw: Blob| text::into_clean(raw, ending);
    let is_new = !path.exists();
    let is_same = || cleaned(Blob::open(path)?)?.same_as(&cleaned(contents.clone())?);
    Ok((is_new || !is_same().cannot("read", path)?).then(|| FileChange {
        path: path.to_owned(),
        is_new,
        contents: contents.clone(),
    }))
}
