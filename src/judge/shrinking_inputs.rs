//! Chooses where the smaller forms of a failing input come from.

use super::Judge;
use super::inputs::InputSource;
use super::own_inputs::OwnInputs;
use crate::diagnostic::Result;
use crate::input::Description;

/// The problem's description if it has one, since that needs no program to run, and else its own programs.
pub enum ShrinkingInputs<'a> {
    Described(&'a Description),
    Own(OwnInputs<'a>),
}

impl<'a> ShrinkingInputs<'a> {
    pub fn of(judge: &'a Judge<'a>) -> Result<Self> {
        match &judge.problem.input {
            Some(description) => Ok(Self::Described(description)),
            None => OwnInputs::new(judge).map(Self::Own),
        }
    }

    pub fn source(&self) -> &dyn InputSource {
        match self {
            Self::Described(description) => *description,
            Self::Own(inputs) => inputs,
        }
    }
}
