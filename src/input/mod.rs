//! One description of a problem's input, which validates, generates and shrinks.

mod draw;
mod edit;
mod expr;
mod generate;
mod graph;
mod lexer;
mod link;
mod model;
mod parse;
mod parse_expr;
mod parse_field;
mod random;
mod read;
mod script;
mod shrink;
#[cfg(test)]
mod tests;
mod write;

pub use draw::{InputPlan, Scale, Shape};
use model::{Node, Variable};
pub use random::Random;
pub use script::{Narrowing, Script};
pub use shrink::shrink;

use crate::blob::Blob;
use crate::diagnostic::Result;

/// The most numbers and letters in one input.
const MAX_VALUES: usize = 10_000_000;

#[derive(Debug)]
pub struct Description {
    script: Script,
    narrowings: Vec<Narrowing>,
    root: Node,
    /// Indexed by slot.
    variables: Vec<Variable>,
}

impl Description {
    pub fn parse(script: Script) -> Result<Self> {
        parse::parse(script, Vec::new())
    }

    pub fn narrowed(&self, further: &[Narrowing]) -> Result<Self> {
        parse::parse(self.script.clone(), [&self.narrowings, further].concat())
    }

    /// The description as it was written.
    pub fn text(&self) -> &str {
        &self.script.text
    }

    /// Why `input` does not fit, if it does not.
    pub fn objection(&self, input: &Blob) -> std::io::Result<Option<String>> {
        Ok(read::read(self, &input.slice(0, usize::MAX)?).err())
    }

    /// The same for the same seed and plan, on every platform and in every later release.
    pub fn generate(&self, seed: u64, plan: InputPlan) -> Result<Vec<u8>> {
        generate::generate(self, seed, plan)
    }

    /// Fails if no input fits, or if the largest would be huge.
    pub fn prove(&self) -> Result<()> {
        self.generate(0, InputPlan { scale: Scale::Largest, shape: Shape::Random }).map(drop)
    }
}
