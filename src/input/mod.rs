//! A small language that describes a problem's input. One description validates inputs, generates
//! them, and shrinks failing ones.
//!
//! `parse` turns the text of a description into the tree of nodes in `model`. An input is a tree of
//! values with the same shape: `read` makes one from text, `generate` makes one at random, `edit`
//! changes one, and `write` turns one into text. `labelled` shrinks the inputs of problems that have no description.

mod bounds;
mod collisions;
mod edit;
mod enumerate;
mod evaluate;
mod expr;
mod generate;
mod graph;
mod labelled;
mod model;
mod parse;
mod pattern;
mod plan;
mod primes;
mod python;
mod random;
mod read;
mod scale;
mod script;
mod shrink;
#[cfg(test)]
mod tests;
mod traits;
mod values;
mod vary;
mod worst_case;
mod write;

pub use bounds::{Bound, ReachedBounds};
pub use generate::GeneratedInput;
pub use labelled::{Candidate, LabelledInput, shrink_labelled};
pub use model::Description;
pub use plan::{InputPlan, Scale, Shape};
pub use python::python_validator;
pub use random::Random;
pub use scale::{Dimension, ScalableInput, ScaledInput};
pub use script::{DescriptionSource, Narrowing, NarrowingKind};
pub use shrink::shrink;
pub use traits::{InputTrait, hash};
pub use vary::NotableValues;
pub use worst_case::WorstCase;

use crate::blob::Blob;
use crate::diagnostic::{Error, Result};

impl Description {
    pub fn parse(script: DescriptionSource) -> Result<Self> {
        parse::parse(script, Vec::new())
    }

    /// Returns this description with `further` narrowings on top of those that it has.
    pub fn narrowed(&self, further: &[Narrowing]) -> Result<Self> {
        let narrowings = [&self.narrowings, further].concat();
        parse::parse(self.script.clone(), narrowings)
    }

    /// The description as it was written.
    pub fn text(&self) -> &str {
        &self.script.text
    }

    /// Says why `input` does not fit the description, or returns `None` if it fits.
    pub fn validation_error(&self, input: &Blob) -> std::io::Result<Option<String>> {
        let text = input.slice(0, usize::MAX)?;
        Ok(read::read(self, &text).err())
    }

    /// Makes a valid input. The same seed and plan give the same bytes, on every platform and in
    /// every later release.
    pub fn generate(&self, seed: u64, plan: InputPlan) -> Result<Vec<u8>> {
        Ok(self.generate_in_detail(seed, plan)?.text)
    }

    /// Like [`Self::generate`], and also tells how far the input follows the plan.
    pub fn generate_in_detail(&self, seed: u64, plan: InputPlan) -> Result<GeneratedInput> {
        generate::generate(self, seed, plan, None).map_err(|error| self.blame_narrowing(seed, plan).unwrap_or(error))
    }

    /// An error that points at the first narrowing after which no input is found, if there is one without them.
    fn blame_narrowing(&self, seed: u64, plan: InputPlan) -> Option<Error> {
        let can_generate = |count: usize| {
            let fewer = parse::parse(self.script.clone(), self.narrowings[..count].to_vec());
            fewer.is_ok_and(|description| generate::generate(&description, seed, plan, None).is_ok())
        };
        let culprit = &self.narrowings[(0..self.narrowings.len()).rfind(|&count| can_generate(count))?];
        let error = culprit.written.error_at_whole_text("with this, no input was found that fits the description");
        Some(error.help("widen it, or narrow the variables that depend on it too"))
    }

    /// Checks that the description can generate inputs. It fails if no input fits, or if the largest
    /// would have too many values.
    pub fn check_can_generate(&self) -> Result<()> {
        self.generate(0, InputPlan { scale: Scale::Largest, shape: Shape::Random })?;
        Ok(())
    }
}
