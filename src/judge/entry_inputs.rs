//! New inputs from a problem's `[[generate]]` entries, which get other seeds than those of its tests.

use std::sync::Arc;
use std::time::Instant;

use super::Judge;
use super::inputs::{DrawnInput, GeneratorArguments, GeneratorProgram, InputSource, StillFails, shrink_drawn};
use super::runner::TestRunner;
use super::shrinking_inputs::ShrinkingInputs;
use super::test_data::TestData;
use crate::diagnostic::{Error, Result};
use crate::input::{Description, InputPlan, Random};
use crate::problem::{Recipe, RecipeKind};
use crate::program::Program;

/// Some of a problem's recipes as a source of inputs. Each draw follows one of them.
pub struct EntryInputs<'a> {
    makers: Vec<(&'a Recipe, Maker)>,
}

/// What a recipe's inputs come from.
enum Maker {
    Program(Arc<Program>),
    Description(Box<Description>, InputPlan),
}

impl<'a> EntryInputs<'a> {
    /// Builds the generators of `recipes`, of which there must be at least one.
    pub fn new(judge: &Judge<'_>, recipes: &[&'a Recipe]) -> Result<Self> {
        let problem = judge.problem;
        let mut makers: Vec<(&Recipe, Maker)> = Vec::new();
        for &recipe in recipes {
            let maker = match &recipe.kind {
                RecipeKind::Program { generator, .. } => {
                    // Recipes that share a program share its sandbox too.
                    let built = makers.iter().find_map(|(earlier, maker)| match maker {
                        Maker::Program(program) if earlier.program()?.name == generator.name => {
                            Some(Arc::clone(program))
                        }
                        _ => None,
                    });
                    Maker::Program(
                        built.map_or_else(|| judge.toolchains.build_jury_program(generator, "generator"), Ok)?,
                    )
                }
                RecipeKind::Described(described) => Maker::Description(
                    Box::new(problem.description_for(&recipe.test, &described.ranges)?),
                    described.plan,
                ),
                RecipeKind::Fixed(_) => continue,
            };
            makers.push((recipe, maker));
        }
        if makers.is_empty() {
            return Err(Error::input("these [[generate]] entries always make the same inputs"));
        }
        Ok(Self { makers })
    }
}

impl InputSource for EntryInputs<'_> {
    fn draw(&self, runner: &mut TestRunner<'_>, template: &TestData, seed: u64, _: InputPlan) -> Result<DrawnInput> {
        let (recipe, maker) = &self.makers[Random(seed).below(self.makers.len())];
        match (maker, &recipe.kind) {
            (Maker::Description(description, plan), _) => description.draw(runner, template, seed, *plan),
            (Maker::Program(program), RecipeKind::Program { generator, args, output_file }) => {
                // 31 bits, as for a test.
                let args = args.with_seed((seed >> 33) as u32);
                let arguments = GeneratorArguments::Fixed(&args);
                let writes = output_file.as_deref();
                GeneratorProgram { program, name: &generator.name, arguments, writes }.draw(
                    runner,
                    template,
                    seed,
                    InputPlan::nth(0),
                )
            }
            (Maker::Program(_), _) => Err(Error::judge("a recipe without a generator has a program")),
        }
    }

    fn shrink(
        &self,
        runner: &mut TestRunner<'_>,
        failing: &TestData,
        seed: u64,
        deadline: Instant,
        still_fails: &mut StillFails<'_>,
    ) {
        let judge = runner.judge;
        let can_check_edits = judge.problem.input.is_some() || !judge.problem.validators.is_empty();
        if can_check_edits && let Ok(inputs) = ShrinkingInputs::of(judge) {
            inputs.source().shrink(runner, failing, seed, deadline, still_fails);
        } else {
            shrink_drawn(self, runner, failing, seed, deadline, still_fails);
        }
    }

    fn follows_plans(&self) -> bool {
        false
    }
}
