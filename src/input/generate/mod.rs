//! Makes an input that fits a description.
//!
//! For a given seed and plan, the input must never change. So everything in this module must keep
//! the number and the order of its random draws.

mod draw;
mod generator;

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

/// Makes attempts until one gives a valid input. Later attempts depart from the `wanted` plan.
pub fn generate(description: &Description, seed: u64, wanted: InputPlan) -> Result<Vec<u8>> {
    let Description { script, root, variables, .. } = description;
    let mut random = Random(seed);
    let mut values_made = 0;
    let mut blamed_slot = 0;
    let mut reason = String::new();
    for attempt in 0..MAX_ATTEMPTS {
        let scale = scale_for_attempt(wanted.scale, attempt, values_made);
        let shape = shape_for_attempt(wanted.shape, attempt);
        let mut generator = InputGenerator::new(description, InputPlan { scale, shape }, &mut random);
        let made = generator.node(root);
        values_made += generator.values_made();
        match made.map(|value| write::write(root, &value)) {
            // The generator does not keep every rule by construction, so the reader has the last word.
            Ok(text) => match read::read(description, &text) {
                Ok(_) => return Ok(text),
                Err(why) => {
                    blamed_slot = 0;
                    reason = format!("in the last attempt, {why}");
                }
            },
            Err(DeadEnd::NoValue(slot)) => {
                blamed_slot = slot;
                reason = "the lines before leave no way to fill this".to_owned();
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
    let span = variables.get(blamed_slot).map(|variable| variable.span.clone()).unwrap_or_default();
    Err(script.error(span, format!("found no input that fits the description: {reason}")))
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
