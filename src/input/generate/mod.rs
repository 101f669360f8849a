//! Makes an input that fits a description.
//!
//! For a given seed and plan, the input must never change. So everything in this module must keep
//! the number and the order of its random draws.

mod draw;
mod generator;
mod item_rules;
mod letters;
mod repair;

use super::bounds::Bound;
use super::model::{Description, MAX_VALUES};
use super::plan::{InputPlan, Scale, Shape};
use super::random::Random;
use super::{read, write};
use crate::diagnostic::Result;
use generator::{DeadEnd, InputGenerator};

const MAX_ATTEMPTS: usize = 2000;
/// How many values all attempts together may make. It lets an impossible description be refused quickly.
const VALUE_BUDGET: usize = 3_000_000;
/// How many attempts are made even if they exceed [`VALUE_BUDGET`].
const MIN_ATTEMPTS: usize = 9;
/// How many more attempts keep the wanted plan, if the description has conditions.
const EXTRA_ATTEMPTS: usize = 8;

/// A valid input.
pub struct GeneratedInput {
    pub text: Vec<u8>,
    /// The plan that gave it. That is not the wanted one if no valid input was found by that.
    pub plan: InputPlan,
    /// Whether some values do not follow the shape of `plan`, because that would have broken a rule.
    pub has_left_shape: bool,
}

impl GeneratedInput {
    /// Says how it differs from what `wanted` asks for, if it does.
    pub fn departure(&self, description: &Description, wanted: InputPlan) -> Option<String> {
        let InputPlan { scale, shape } = wanted;
        let keeps_any_shape = matches!(shape, Shape::Random | Shape::Mixed);
        let asked =
            format!("no valid input was found with the size `{}` and the shape `{}`", scale.name(), shape.name());
        if self.plan.scale != scale {
            Some(format!("{asked}, so its size is {} and its shape {}", self.plan.scale.name(), self.plan.shape.name()))
        } else if keeps_any_shape {
            None
        } else if self.plan.shape != shape {
            Some(format!("{asked}, so its shape is {}", self.plan.shape.name()))
        } else if shape.is_for_graphs() {
            (!description.has_graph())
                .then(|| format!("the shape `{}` is for graphs, and the description has none", shape.name()))
        } else {
            self.has_left_shape
                .then(|| format!("some of its values leave the shape `{}`, to keep a rule", shape.name()))
        }
    }
}

/// Makes attempts until one gives a valid input. Later attempts depart from the `wanted` plan.
pub fn generate(description: &Description, seed: u64, wanted: InputPlan, aim: Option<Bound>) -> Result<GeneratedInput> {
    let Description { script, root, variables, conditions, .. } = description;
    let span_of = |slot: usize| variables.get(slot).map(|variable| variable.span.clone()).unwrap_or_default();
    let mut random = Random(seed);
    let mut values_made = 0;
    let mut blamed_span = 0..0;
    let mut reason = String::new();
    // Whether a condition can be met is often a matter of luck, so the wanted plan gets more chances.
    let extra_attempts = if conditions.is_empty() { 0 } else { EXTRA_ATTEMPTS };
    for attempt in std::iter::repeat_n(0, extra_attempts).chain(0..MAX_ATTEMPTS) {
        if attempt == 0 && values_made > VALUE_BUDGET / 2 {
            continue;
        }
        let scale = scale_for_attempt(wanted.scale, attempt, values_made);
        let plan = InputPlan { scale, shape: shape_for_attempt(wanted.shape, attempt) };
        let mut generator = InputGenerator::new(description, plan, aim, &mut random);
        let made = generator.finished_node(root, &[]);
        values_made += generator.values_made();
        match made.map(|value| write::write(root, &value)) {
            // The generator does not keep every rule by construction, so the reader has the last word.
            Ok(text) => match read::read(description, &text) {
                Ok(_) => return Ok(GeneratedInput { text, plan, has_left_shape: generator.has_left_shape }),
                Err(why) => {
                    blamed_span = span_of(0);
                    reason = format!("in the last attempt, {why}");
                }
            },
            Err(DeadEnd::NoValue(slot)) => {
                blamed_span = span_of(slot);
                reason = "the lines before leave no way to fill this".to_owned();
            }
            Err(DeadEnd::Unmet(index)) => {
                blamed_span = conditions[index].span.clone();
                reason = "this condition could not be met".to_owned();
            }
            Err(DeadEnd::TooLarge(slot)) => {
                let message = format!("this would make an input of more than {MAX_VALUES} values");
                let error = script.error(variables[slot].span.clone(), message);
                return Err(error.help("lower a bound, or limit the total like `repeat t, sum n <= 2e5:`"));
            }
        }
        if values_made > VALUE_BUDGET && attempt + 1 >= MIN_ATTEMPTS {
            break;
        }
    }
    Err(script.error(blamed_span, format!("found no input that fits the description: {reason}")))
}

/// The first three attempts keep the wanted scale. Later ones give up more and more of the size.
fn scale_for_attempt(wanted: Scale, attempt: usize, values_made: usize) -> Scale {
    if attempt < 3 {
        return wanted;
    }
    if values_made < VALUE_BUDGET / 2 {
        match wanted {
            Scale::Largest | Scale::Random if attempt < 40 => return Scale::Random,
            Scale::UpTo(_) | Scale::AllUpTo(_) if attempt < 20 => return wanted,
            _ => {}
        }
    }
    // The remaining attempts come in rounds of 50. The cap on sizes grows within a round, and grows
    // faster in later rounds. The last attempt of a round has no cap.
    let step = attempt as u32 % 50;
    let growth = attempt as u32 / 100 + 1;
    if step == 49 { Scale::Random } else { Scale::UpTo(2 + step * growth / 4) }
}

/// Only the first attempt keeps the wanted shape.
fn shape_for_attempt(wanted: Shape, attempt: usize) -> Shape {
    if attempt == 0 {
        wanted
    } else if attempt % 2 == 1 {
        Shape::Random
    } else {
        Shape::Mixed
    }
}
