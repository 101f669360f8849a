//! `[[generate]]` entries, as one recipe for each test.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::ProgramRef;
use super::cases::{MAX_TESTS, is_test_name};
use super::spec::{Reader, Word};
use crate::diagnostic::Result;
use crate::input::{Description, InputPlan, Narrowing, Scale, Shape};
use crate::text::Spanned;
use crate::text::quote;

/// How to generate one test's input.
pub struct Recipe {
    pub test: String,
    pub kind: RecipeKind,
}

pub enum RecipeKind {
    /// With its arguments, and the file that it writes instead of printing.
    Program(ProgramRef, Vec<String>, Option<String>),
    Described {
        seed: u64,
        plan: InputPlan,
        ranges: std::sync::Arc<[Narrowing]>,
    },
}

pub type Ranges = BTreeMap<String, Spanned<Word>>;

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
    #[serde(default)]
    ranges: Ranges,
}

impl Recipe {
    pub fn program(&self) -> Option<&ProgramRef> {
        if let RecipeKind::Program(program, ..) = &self.kind { Some(program) } else { None }
    }
}

impl Reader<'_> {
    pub fn recipes(&self, specs: &[GenerateSpec], input: Option<&Description>) -> Result<Vec<Recipe>> {
        let (mut recipes, mut taken) = (Vec::new(), HashSet::new());
        for spec in specs {
            let (name, count) = (spec.name.get_ref(), self.checked_count(spec, input, MAX_TESTS - recipes.len())?);
            let words = spec.args.iter().map(|arg| self.word(arg)).collect::<Result<Vec<_>>>()?;
            let program = spec.program.as_ref().map(|program| self.named(program));
            let ranges: std::sync::Arc<[Narrowing]> = self.narrowings(&spec.ranges, input)?.into();
            for index in 1..=count {
                let width = count.to_string().len().max(2);
                let test = if spec.numbered == Some(false) { name.clone() } else { format!("{name}-{index:0width$}") };
                if !taken.insert(test.to_lowercase()) {
                    return Err(self
                        .file
                        .error(spec.name.span(), format!("two entries would write the test {}", quote(&test))));
                }
                let seed = seed_of(&test);
                let fill =
                    |word: &String| word.replace("{seed}", &seed.to_string()).replace("{index}", &index.to_string());
                let plan = match (spec.size, spec.shape) {
                    (None, None) => InputPlan::nth(index - 1),
                    (size, shape) => {
                        InputPlan { scale: size.unwrap_or(Scale::Largest), shape: shape.unwrap_or(Shape::Random) }
                    }
                };
                let kind = match &program {
                    Some(program) => RecipeKind::Program(
                        program.clone(),
                        words.iter().map(fill).collect(),
                        self.file_name(&spec.writes)?,
                    ),
                    None => RecipeKind::Described { seed: seed.into(), plan, ranges: ranges.clone() },
                };
                recipes.push(Recipe { test, kind });
            }
        }
        Ok(recipes)
    }

    fn checked_count(&self, spec: &GenerateSpec, input: Option<&Description>, room: usize) -> Result<usize> {
        let at_name = |message: &str| self.file.error(spec.name.span(), message);
        match &spec.program {
            _ if !is_test_name(spec.name.get_ref()) => {
                Err(at_name("a test's name is a plain path below tests/").help("write it like \"secret/random\""))
            }
            Some(_) if spec.size.is_some() || spec.shape.is_some() || !spec.ranges.is_empty() => {
                Err(at_name("`size`, `shape` and `ranges` are for an entry without a `program`"))
            }
            None if input.is_none() => {
                Err(at_name("this entry needs a `program`, or the problem an `input` description"))
            }
            None if !spec.args.is_empty() || spec.writes.is_some() => {
                Err(at_name("`args` and `writes` are for an entry with a `program`"))
            }
            _ => Some(spec.count.as_ref().map_or(1, |count| *count.get_ref()))
                .filter(|count| (1..=room).contains(count))
                .ok_or_else(|| {
                    let span = spec.count.as_ref().map_or(spec.name.span(), |it| it.span());
                    self.file.error(
                        span,
                        format!("`count` must be at least 1, and a problem may have {MAX_TESTS} tests at most"),
                    )
                }),
        }
    }

    /// Checked against the description that they narrow.
    pub fn narrowings(&self, ranges: &Ranges, input: Option<&Description>) -> Result<Vec<Narrowing>> {
        let narrowing = |(name, range): (&String, &Spanned<Word>)| match input {
            Some(_) => Ok(Narrowing { name: name.clone(), range: self.script(self.word(range)?, range.span()) }),
            None => Err(self.file.error(range.span(), "`ranges` narrow the `input` description, and there is none")),
        };
        let narrowings = ranges.iter().map(narrowing).collect::<Result<Vec<_>>>()?;
        input.filter(|_| !narrowings.is_empty()).map(|input| input.narrowed(&narrowings)).transpose()?;
        Ok(narrowings)
    }
}

/// FNV-1a, cut to fit an `int`. Generated tests depend on it, so it can never change.
fn seed_of(test: &str) -> u32 {
    test.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) & 0x7FFF_FFFF
}
