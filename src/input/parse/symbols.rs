//! Keeps track of a description's variables and names while it is parsed.

use std::ops::Range;

use super::expression::{ScopedName, SpacedStar, parse_bounds};
use super::lexer;
use crate::diagnostic::Result;
use crate::input::expr::{Bounds, Slot};
use crate::input::model::Variable;
use crate::input::script::{DescriptionSource, Narrowing};
use crate::text::{did_you_mean, quote};

/// The variables that have been declared so far, and the narrowings that apply to them.
pub struct SymbolTable<'a> {
    variables: Vec<Variable>,
    /// The names that an expression may use at this point. A later one hides an earlier one.
    pub scope: Vec<ScopedName>,
    narrowings: &'a [Narrowing],
    /// The names of the ranges parsed so far, which are those that a narrowing may name.
    range_names: Vec<String>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(narrowings: &'a [Narrowing]) -> Self {
        Self { variables: Vec::new(), scope: Vec::new(), narrowings, range_names: Vec::new() }
    }

    /// Adds a variable, without bringing its name into scope.
    pub fn declare(&mut self, name: &str, span: Range<usize>) -> Slot {
        let slot = self.variables.len();
        self.variables.push(Variable { name: name.to_owned(), span, ..Variable::default() });
        slot
    }

    /// Adds the variable that counts a sequence's items. It comes into scope as `i`, unless the
    /// description has an `i` of its own.
    pub fn declare_index(&mut self, span: Range<usize>) -> Slot {
        // The empty name tells such a variable from one that the user called `i`.
        let slot = self.declare("", span);
        let is_taken = self.scope.iter().any(|known| known.name == "i" && !self.variables[known.slot].name.is_empty());
        if !is_taken {
            self.scope.push(ScopedName { name: "i".to_owned(), slot });
        }
        slot
    }

    /// Tightens `bounds` by every narrowing that has this name.
    pub fn narrow(&mut self, name: &str, mut bounds: Bounds) -> Result<Bounds> {
        self.range_names.push(name.to_owned());
        for narrowing in self.narrowings.iter().filter(|narrowing| narrowing.name == name) {
            let range = &narrowing.range;
            let tighter = self.parse_range(range)?;
            if bounds.is_exact() && !bounds.slots().is_empty() {
                return Err(range.error_at_whole_text("this is fixed by another variable").help("narrow that one"));
            }
            bounds = bounds.intersection(tighter);
            // No decimal has more than 18 places, so rounding to that many loses no value.
            if bounds.evaluate(&[], 18).is_some_and(|values| values.is_empty()) {
                return Err(range.error_at_whole_text(format!("this leaves no value for {}", quote(name))));
            }
        }
        Ok(bounds)
    }

    fn parse_range(&self, range: &DescriptionSource) -> Result<Bounds> {
        let mut lines = lexer::tokenize(range)?;
        let [line] = lines.as_mut_slice() else {
            return Err(range.error_at_whole_text("expected a range like 1..100"));
        };
        let bounds = parse_bounds(line, &self.scope, SpacedStar::Multiplies)?;
        line.expect_end("the end of the range")?;
        Ok(bounds)
    }

    /// Fails if a narrowing names a range that the description does not have.
    pub fn check_narrowings_are_used(&self) -> Result<()> {
        for Narrowing { name, range } in self.narrowings {
            if !self.range_names.contains(name) {
                let error = range.error_at_whole_text(format!("the input has no range named {}", quote(name)));
                return Err(error.help(did_you_mean(name, self.range_names.iter().map(String::as_str))));
            }
        }
        Ok(())
    }

    pub fn into_variables(self) -> Vec<Variable> {
        self.variables
    }
}
