//! `[[generate]]` in the spec. Each entry becomes one recipe for every test that it writes.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::program_ref::ProgramRef;
use super::reader::{SpecReader, Word};
use super::test::{MAX_TESTS, is_test_name};
use crate::diagnostic::Result;
use crate::input::{Bound, Description, InputPlan, Narrowing, NarrowingKind, Scale, Shape};
use crate::text::{Spanned, quote};

const SEED: &str = "{seed}";
/// The most tests that `cover = "all"` makes.
const MAX_COVERED_INPUTS: usize = 1000;

/// How to generate one test's input.
pub struct Recipe {
    /// The name of the test.
    pub test: String,
    pub kind: RecipeKind,
}

/// What makes a generated input.
pub enum RecipeKind {
    /// A generator program makes it. `output_file` is the file that it writes, if it does not print the input.
    Program {
        generator: ProgramRef,
        args: GeneratorArgs,
        output_file: Option<String>,
    },
    Described(DescribedRecipe),
    /// It is this one, of all that the description allows.
    Fixed(Vec<u8>),
}

/// A generator's arguments for one test.
pub struct GeneratorArgs {
    /// They still have `{seed}` in them.
    templates: Vec<String>,
    seed: u32,
}

/// How pansa draws an input from the problem's description.
pub struct DescribedRecipe {
    pub seed: u64,
    pub plan: InputPlan,
    /// Whether the entry itself asks for the plan, so that the user must hear if the input departs from it.
    pub is_plan_explicit: bool,
    /// The bound that the input must reach, in place of a plan.
    pub aim: Option<Bound>,
    pub ranges: Arc<[Narrowing]>,
}

impl Recipe {
    /// The generator program, if the recipe uses one.
    pub fn program(&self) -> Option<&ProgramRef> {
        match &self.kind {
            RecipeKind::Program { generator, .. } => Some(generator),
            RecipeKind::Described(_) | RecipeKind::Fixed(_) => None,
        }
    }

    /// Whether it has a generator that would make another input from another seed.
    pub fn has_seeded_program(&self) -> bool {
        let RecipeKind::Program { args, .. } = &self.kind else { return false };
        args.templates.iter().any(|template| template.contains(SEED))
    }
}

impl GeneratorArgs {
    /// The arguments that give the test's own input.
    pub fn of_test(&self) -> Vec<String> {
        self.with_seed(self.seed)
    }

    pub fn with_seed(&self, seed: u32) -> Vec<String> {
        self.templates.iter().map(|template| template.replace(SEED, &seed.to_string())).collect()
    }
}

// What the tests of an entry are to cover, in place of a `count`.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Cover {
    Bounds,
    All,
}

/// A `ranges` table, as it is written. It gives narrower ranges to variables of the input description, by name.
pub type RangesSpec = BTreeMap<String, Spanned<Word>>;

// One `[[generate]]` entry, as it is written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[generate]] table")]
pub struct GenerateSpec {
    name: Spanned<String>,
    count: Option<Spanned<usize>>,
    /// If false, the one test has just `name`.
    numbered: Option<bool>,
    writes: Option<Spanned<String>>,
    program: Option<Spanned<String>>,
    #[serde(default)]
    args: Vec<Spanned<Word>>,
    size: Option<Scale>,
    shape: Option<Shape>,
    cover: Option<Spanned<Cover>>,
    #[serde(default)]
    ranges: RangesSpec,
}

impl GenerateSpec {
    /// The name of test `number` out of `count`, such as `random-07`. Numbers begin at 1.
    fn test_name(&self, number: usize, count: usize) -> String {
        let name = self.name.get_ref();
        if self.numbered == Some(false) {
            return name.clone();
        }
        let width = count.to_string().len().max(2);
        format!("{name}-{number:0width$}")
    }

    /// The size and shape of test `number`. If the entry gives neither, they vary from test to test.
    fn plan(&self, number: usize) -> InputPlan {
        if self.size.is_none() && self.shape.is_none() {
            return InputPlan::nth(number - 1);
        }
        InputPlan { scale: self.size.unwrap_or(Scale::Largest), shape: self.shape.unwrap_or(Shape::Random) }
    }
}

/// Checks the `[[generate]]` entries. `input` is the problem's input description.
pub fn read(reader: &SpecReader<'_>, specs: &[GenerateSpec], input: Option<&Description>) -> Result<Vec<Recipe>> {
    let mut recipes = Vec::new();
    let mut taken_names = HashSet::new();
    for spec in specs {
        check_entry(reader, spec, input)?;
        let ranges: Arc<[Narrowing]> = read_ranges(reader, &spec.ranges, input)?.into();
        let mut covered = covered(reader, spec, input, &ranges)?;
        let count = if spec.cover.is_some() {
            covered.len()
        } else {
            read_count(reader, spec, MAX_TESTS.saturating_sub(recipes.len()))?
        };
        covered.reverse();
        let arg_templates = reader.words(&spec.args)?;
        let generator = spec.program.as_ref().map(|name| reader.program(name));
        for number in 1..=count {
            let test = spec.test_name(number, count);
            if !taken_names.insert(test.to_lowercase()) {
                let message = format!("two entries would write the test {}", quote(&test));
                return Err(reader.error(spec.name.span(), message));
            }
            let seed = seed_of(&test);
            let described = |aim: Option<Bound>| {
                let is_plan_explicit = spec.size.is_some() || spec.shape.is_some();
                DescribedRecipe {
                    seed: seed.into(),
                    plan: spec.plan(number),
                    is_plan_explicit,
                    aim,
                    ranges: ranges.clone(),
                }
            };
            let kind = match (&generator, covered.pop()) {
                (Some(generator), _) => {
                    let with_index = |template: &String| template.replace("{index}", &number.to_string());
                    let args = GeneratorArgs { templates: arg_templates.iter().map(with_index).collect(), seed };
                    let output_file = reader.file_name(spec.writes.as_ref())?;
                    RecipeKind::Program { generator: generator.clone(), args, output_file }
                }
                (None, Some(Covered::Input(text))) => RecipeKind::Fixed(text),
                (None, Some(Covered::Bound(bound))) => RecipeKind::Described(described(Some(bound))),
                (None, None) => RecipeKind::Described(described(None)),
            };
            recipes.push(Recipe { test, kind });
        }
    }
    Ok(recipes)
}

/// What one test of an entry with `cover` is for.
enum Covered {
    Bound(Bound),
    Input(Vec<u8>),
}

/// Lists what the entry's `cover` asks for, if it has that key.
fn covered(
    reader: &SpecReader<'_>,
    spec: &GenerateSpec,
    input: Option<&Description>,
    ranges: &[Narrowing],
) -> Result<Vec<Covered>> {
    let Some(cover) = &spec.cover else { return Ok(Vec::new()) };
    let error = |message: &str| reader.error(cover.span(), message);
    let has_other_plan = spec.count.is_some() || spec.size.is_some() || spec.shape.is_some() || spec.program.is_some();
    let Some(input) = input.filter(|_| !has_other_plan) else {
        return Err(error("`cover` takes the place of `count`, `size`, `shape` and `program`"));
    };
    let description = input.narrowed(ranges)?;
    let covered: Vec<Covered> = match cover.get_ref() {
        Cover::Bounds => description.bounds().into_iter().map(Covered::Bound).collect(),
        Cover::All => {
            let too_many = || {
                error(&format!("there may be more than {MAX_COVERED_INPUTS} inputs")).help("narrow them with `ranges`")
            };
            description.all_inputs(MAX_COVERED_INPUTS).ok_or_else(too_many)?.into_iter().map(Covered::Input).collect()
        }
    };
    if covered.is_empty() { Err(error("the description leaves nothing to cover")) } else { Ok(covered) }
}

/// Fails if the entry's name is not a test's name, or if its keys do not go together.
fn check_entry(reader: &SpecReader<'_>, spec: &GenerateSpec, input: Option<&Description>) -> Result<()> {
    let error = |message: &str| reader.error(spec.name.span(), message);
    if !is_test_name(spec.name.get_ref()) {
        return Err(error("a test's name is a plain path below tests/").help("write it like \"secret/random\""));
    }
    if spec.program.is_some() {
        if spec.size.is_some() || spec.shape.is_some() || !spec.ranges.is_empty() {
            return Err(error("`size`, `shape` and `ranges` are for an entry without a `program`"));
        }
        return Ok(());
    }
    if input.is_none() {
        return Err(error("this entry needs a `program`, or the problem an `input` description"));
    }
    if !spec.args.is_empty() || spec.writes.is_some() {
        return Err(error("`args` and `writes` are for an entry with a `program`"));
    }
    Ok(())
}

/// The number of tests that the entry writes, which must be between 1 and `max_count`.
fn read_count(reader: &SpecReader<'_>, spec: &GenerateSpec, max_count: usize) -> Result<usize> {
    let count = spec.count.as_ref().map_or(1, |count| *count.get_ref());
    if (1..=max_count).contains(&count) {
        return Ok(count);
    }
    let span = spec.count.as_ref().map_or(spec.name.span(), |count| count.span());
    Err(reader.error(span, format!("`count` must be at least 1, and a problem may have {MAX_TESTS} tests at most")))
}

/// Reads a `ranges` table, and checks it against `input`, the description that it narrows.
pub fn read_ranges(
    reader: &SpecReader<'_>,
    ranges: &RangesSpec,
    input: Option<&Description>,
) -> Result<Vec<Narrowing>> {
    let Some(first) = ranges.values().next() else { return Ok(Vec::new()) };
    let Some(input) = input else {
        return Err(reader.error(first.span(), "`ranges` narrow the `input` description, and there is none"));
    };
    let mut narrowings = Vec::new();
    for (name, range) in ranges {
        let text = reader.word(range)?;
        narrowings
            .push(Narrowing { kind: NarrowingKind::Range(name.clone()), written: reader.script(text, range.span()) });
    }
    // The narrowed description is not needed yet. Making it now reports a bad range when the problem is loaded.
    input.narrowed(&narrowings)?;
    Ok(narrowings)
}

/// The FNV-1a hash of a test's name, cut to fit a C `int`. Generated tests depend on it, so it can never change.
fn seed_of(test: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811C_9DC5;
    const PRIME: u32 = 0x0100_0193;
    let mut hash = OFFSET_BASIS;
    for byte in test.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(PRIME);
    }
    hash & 0x7FFF_FFFF
}
