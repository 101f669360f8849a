//! Smaller versions of one input, from the problem's description or from its validator.

use super::Judge;
use super::reversed::ReversedValidator;
use super::runner::TestRunner;
use super::test_data::TestData;
use super::validator::Validity;
use crate::blob::Blob;
use crate::input::{Dimension, LabelledInput, ScalableInput, ScaledInput};
use crate::units::MIB;

/// Taking a larger input apart would take too long.
const MAX_SCALED_BYTES: u64 = 32 * MIB;

/// An input of which smaller ones can be made.
pub struct ScalableTest<'a> {
    original: &'a TestData,
    parts: Parts<'a>,
    pub dimensions: Vec<Dimension>,
}

enum Parts<'a> {
    Described(ScalableInput<'a>),
    /// With the label of each dimension.
    Labelled(&'a ReversedValidator, LabelledInput, Vec<u64>),
}

/// How a smaller input comes about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scaling {
    /// It is cut from the original, and so has its shape.
    Copy,
    /// It is drawn at random, and has only its sizes from the original.
    Draw,
}

impl<'a> ScalableTest<'a> {
    /// Returns `None` if the problem has no means of taking an input apart.
    pub fn new(judge: &'a Judge<'a>, runner: &mut TestRunner<'_>, original: &'a TestData) -> Option<Self> {
        let problem = judge.problem;
        if original.input.len() > MAX_SCALED_BYTES {
            return None;
        }
        let text = original.input.slice(0, usize::MAX).ok()?;
        if let Some(description) = &problem.input {
            let input = ScalableInput::new(description, &text)?;
            return Some(Self { original, dimensions: input.dimensions.clone(), parts: Parts::Described(input) });
        }
        // An input that only a skipped validator would refuse must not pass for valid.
        if problem.skipped_validators().next().is_some() {
            return None;
        }
        let reversed = judge.reversed_validator().ok()??;
        let labelled = reversed.label(runner, &text)?;
        let (labels, dimensions) = labelled.dimensions().into_iter().unzip();
        Some(Self { original, dimensions, parts: Parts::Labelled(reversed, labelled, labels) })
    }

    /// A valid input in which each dimension is multiplied by its factor, and the values that the dimensions then have.
    pub fn scaled(
        &self,
        runner: &mut TestRunner<'_>,
        scaling: Scaling,
        factors: &[f64],
    ) -> Option<(TestData, Vec<u64>)> {
        let ScaledInput { text, values } = match (&self.parts, scaling) {
            (Parts::Described(input), Scaling::Copy) => input.scaled(factors)?,
            (Parts::Described(input), Scaling::Draw) => input.drawn(factors)?,
            (Parts::Labelled(reversed, input, labels), Scaling::Copy) => {
                let repaired = reversed.repair(runner, &input.scaled(labels, factors))?;
                let values = labels.iter().map(|&label| repaired.greatest_size(label)).collect();
                ScaledInput { text: repaired.text().into(), values }
            }
            (Parts::Labelled(..), Scaling::Draw) => return None,
        };
        let data = self.original.with_input(Blob::Memory(text));
        matches!(runner.run_validators(&data), Ok(Validity::Valid)).then_some((data, values))
    }
}
