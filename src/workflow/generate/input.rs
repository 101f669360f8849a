//! Makes one test's input by its recipe, or validates one that is written by hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::memory::Memory;
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::input::{Bound, InputPlan, Narrowing, Scale, Shape};
use crate::judge::{
    DrawnInput, GeneratorArguments, GeneratorProgram, InputSource, Judge, TestData, TestRunner, Validity,
};
use crate::problem::{DescribedRecipe, Problem, Protocol, Recipe, RecipeKind, Test};
use crate::program::Program;
use crate::store::Digest;

/// How many described inputs a validator program may refuse for one test.
const DRAWS: u64 = 200;

/// A valid input.
pub struct MadeInput {
    pub data: TestData,
    /// How it departs from what its entry asks for.
    pub warning: Option<String>,
    /// Whether nothing had to run for it.
    pub is_remembered: bool,
}

/// All that it depends on whether an input is valid, and is what its recipe makes.
#[derive(Serialize)]
struct InputKey<'a> {
    encoding: Option<String>,
    description: Option<&'a str>,
    of_groups: Vec<(&'a str, &'a str)>,
    validators: &'a [(String, Protocol)],
    validator_args: &'a BTreeMap<String, Vec<String>>,
    skips_validation: bool,
    recipe: Option<RecipeKey<'a>>,
}

#[derive(Serialize)]
enum RecipeKey<'a> {
    Program { generator: &'a str, args: Vec<String>, output_file: &'a Option<String> },
    Described { plan: (&'static str, &'static str, bool), aim: Option<Bound>, ranges: Vec<(&'a str, &'a str)> },
    Fixed(&'a [u8]),
}

/// The built generators of a problem.
pub struct InputMaker<'a> {
    problem: &'a Problem,
    memory: &'a Memory<'a>,
    /// By name, each with a hash of how it runs.
    generators: BTreeMap<&'a str, (Arc<Program>, String)>,
    /// For each validator, a hash of how it runs.
    validators: Vec<(String, Protocol)>,
}

impl<'a> InputMaker<'a> {
    /// Builds the validators, and the generators of `recipes`.
    pub fn new(judge: &Judge<'a>, recipes: impl Iterator<Item = &'a Recipe>, memory: &'a Memory<'a>) -> Result<Self> {
        let toolchains = judge.toolchains;
        judge.build_validators()?;
        let mut generators = BTreeMap::new();
        for generator in recipes.filter_map(Recipe::program) {
            if !generators.contains_key(generator.name.as_str()) {
                let program = toolchains.build_jury_program(generator, "generator")?;
                let hash = toolchains.run_key(&toolchains.jury_program_source(generator)?)?.hex();
                generators.insert(generator.name.as_str(), (program, hash));
            }
        }
        Ok(Self { problem: judge.problem, memory, generators, validators: judge.validator_keys()? })
    }

    /// Says why an input that is written by hand is invalid, if it is.
    pub fn validate(&self, runner: &mut TestRunner<'_>, test: &Test, data: &TestData) -> Result<Validity> {
        let hash = self.hash(test, None, data)?;
        let file = format!("{}.in", test.name);
        if self.memory.recall(&file, &hash).is_some() {
            return Ok(Validity::Valid);
        }
        let validity = runner.validate(data)?;
        if let Validity::Valid = validity {
            self.memory.note(file, &hash, None);
        }
        Ok(validity)
    }

    /// Makes the input of `test`, unless its file is known to hold that already.
    pub fn make(&self, runner: &mut TestRunner<'_>, test: &Test, recipe: &Recipe) -> Result<MadeInput> {
        let template = TestData::without_contents(test)?;
        let file = format!("{}.in", test.name);
        if test.input.exists() {
            let data = template.clone().with_input_of(test, self.problem)?;
            if let Some(finding) = self.memory.recall(&file, &self.hash(test, Some(recipe), &data)?) {
                return Ok(MadeInput { data, warning: finding.warning, is_remembered: true });
            }
        }
        let (data, departure) = match &recipe.kind {
            RecipeKind::Described(described) => self.draw_described(runner, test, &template, described)?,
            RecipeKind::Fixed(text) => {
                let data = template.with_input(Blob::from(&text[..]));
                if let Validity::Invalid(why) = runner.validate(&data)? {
                    let error = Error::input(format!("`cover = \"all\"` gives {} an invalid input: {why}", test.name));
                    return Err(error.help("say in `input` or in the entry's `ranges` what keeps it out"));
                }
                (data, None)
            }
            RecipeKind::Program { generator, args, output_file } => {
                let name = generator.name.as_str();
                let args = args.of_test();
                let (program, _) = &self.generators[name];
                let source = GeneratorProgram {
                    program,
                    name,
                    arguments: GeneratorArguments::Fixed(&args),
                    writes: output_file.as_deref(),
                };
                // The recipe's arguments hold its seed already.
                match source.draw(runner, &template, 0, InputPlan::nth(0))? {
                    DrawnInput::Valid(data) => (data, None),
                    DrawnInput::Invalid(why) => {
                        return Err(Error::judge(format!("{name} made an invalid input for {}: {why}", test.name)));
                    }
                }
            }
        };
        let warning = departure.map(|departure| format!("{}: {departure}", test.name));
        self.memory.note(file, &self.hash(test, Some(recipe), &data)?, warning.clone());
        Ok(MadeInput { data, warning, is_remembered: false })
    }

    /// Draws from the description until the validator programs agree. Also says how the input departs from the recipe.
    fn draw_described(
        &self,
        runner: &mut TestRunner<'_>,
        test: &Test,
        template: &TestData,
        recipe: &DescribedRecipe,
    ) -> Result<(TestData, Option<String>)> {
        let description = self.problem.description_for(&test.name, &recipe.ranges)?;
        let mut last_refusal = String::new();
        let mut aim = recipe.aim;
        for attempt in 0..DRAWS {
            let seed = recipe.seed + (attempt << 32);
            let shared = runner.judge.machine.share();
            let at_bound = aim.and_then(|bound| description.generate_at(bound, seed));
            if at_bound.is_none() || attempt + 1 >= DRAWS / 2 {
                aim = None;
            }
            let (text, departure) = match (at_bound, recipe.aim) {
                (Some(text), _) => (text, None),
                (None, missed) => {
                    let made = description.generate_in_detail(seed, plan_for_attempt(recipe.plan, attempt))?;
                    let of_plan = made.departure(&description, recipe.plan).filter(|_| recipe.is_plan_explicit);
                    let of_aim =
                        missed.map(|bound| format!("no valid input was found with {}", description.describe(bound)));
                    (made.text, of_aim.or(of_plan))
                }
            };
            drop(shared);
            let data = template.with_input(Blob::Memory(text));
            match runner.run_validators(&data)? {
                Validity::Valid => return Ok((data, departure)),
                Validity::Invalid(why) => last_refusal = why,
            }
        }
        let message =
            format!("the validator refused {DRAWS} inputs for {}; the last because: {last_refusal}", test.name);
        Err(Error::judge(message).help("narrow `ranges`, or give the entry a `program`"))
    }

    fn hash(&self, test: &Test, recipe: Option<&Recipe>, data: &TestData) -> Result<Digest> {
        let problem = self.problem;
        let recipe = recipe.map(|recipe| match &recipe.kind {
            RecipeKind::Program { generator, args, output_file } => RecipeKey::Program {
                generator: &self.generators[generator.name.as_str()].1,
                args: args.of_test(),
                output_file,
            },
            // The seed follows from the test's name, under which the hash is kept.
            RecipeKind::Described(DescribedRecipe { seed: _, plan, is_plan_explicit, aim, ranges }) => {
                RecipeKey::Described {
                    plan: (plan.scale.name(), plan.shape.name(), *is_plan_explicit),
                    aim: *aim,
                    ranges: ranges.iter().map(Narrowing::as_pair).collect(),
                }
            }
            RecipeKind::Fixed(text) => RecipeKey::Fixed(text),
        });
        let key = InputKey {
            encoding: problem.encodings.tests.key(),
            description: problem.input.as_ref().map(|description| description.text()),
            of_groups: problem
                .narrowing_groups(&test.name)
                .flat_map(|group| &group.narrowings)
                .map(Narrowing::as_pair)
                .collect(),
            validators: &self.validators,
            validator_args: &test.options.validator_args,
            skips_validation: test.options.skips_validation,
            recipe,
        };
        let mut hash = Digest::of(&key)?;
        add_given(&mut hash, data).cannot("read", &test.input)?;
        Ok(hash)
    }
}

/// Adds the input and the files of `data` to a hash.
pub fn add_given(hash: &mut Digest, data: &TestData) -> std::io::Result<()> {
    hash.add_blob(&data.input)?;
    for (name, contents) in &data.files {
        hash.add(name).add_blob(contents)?;
    }
    Ok(())
}

/// The first attempts keep to the plan. Later ones try any shape, and the last half try smaller sizes.
/// Generated tests depend on this order, so it cannot change.
fn plan_for_attempt(plan: InputPlan, attempt: u64) -> InputPlan {
    let is_even = attempt.is_multiple_of(2);
    let scale = if attempt < DRAWS / 2 {
        plan.scale
    } else if is_even {
        Scale::Random
    } else {
        Scale::Tiny
    };
    let keeps_shape = attempt < 5 || (is_even && attempt < DRAWS / 4);
    InputPlan { scale, shape: if keeps_shape { plan.shape } else { Shape::Mixed } }
}
