//! Keeps track of a description's variables and names while it is parsed.

use std::ops::Range;

use super::expression::{SpacedStar, parse_bounds};
use super::lexer;
use crate::diagnostic::Result;
use crate::input::expr::{Bounds, Slot};
use crate::input::model::{Condition, GraphRules, Sequence, SequenceKind, SortOrder, Variable};
use crate::input::plan::Shape;
use crate::input::script::{DescriptionSource, Narrowing, NarrowingKind};
use crate::input::values::Values;
use crate::text::{did_you_mean, quote};

/// In an expression, a letter counts as this plus its code point. No sensible bound is as large.
const FIRST_LETTER_CODE: i128 = 10i128.pow(30);
/// A longer word counts as this plus its position among the description's words.
const FIRST_WORD_CODE: i128 = 2 * FIRST_LETTER_CODE;

/// A name that expressions may use, and the variable that it stands for.
pub struct ScopedName {
    /// The length of a list or a string `a` has the name `len(a)`.
    pub name: String,
    pub slot: Slot,
}

/// The variables that have been declared so far, and the narrowings that apply to them.
pub struct SymbolTable<'a> {
    pub variables: Vec<Variable>,
    pub conditions: Vec<Condition>,
    /// The names of single numbers that an expression may use at this point. A later one hides an earlier one.
    pub scope: Vec<ScopedName>,
    /// All atoms so far. An expression may look back at their values, even after their block has ended.
    pub atoms: Vec<Slot>,
    /// The indexes of the sequences that are open at this point, from the outermost to the innermost.
    pub enclosing: Vec<Slot>,
    /// The choices of every `one of` so far.
    pub words: Vec<String>,
    narrowings: &'a [Narrowing],
    /// The names of the ranges parsed so far, which are those that a narrowing may name.
    range_names: Vec<String>,
    /// The shapes of narrowings that have applied to some sequence.
    used_shapes: Vec<Shape>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(narrowings: &'a [Narrowing]) -> Self {
        Self {
            variables: Vec::new(),
            conditions: Vec::new(),
            scope: Vec::new(),
            atoms: Vec::new(),
            enclosing: Vec::new(),
            words: Vec::new(),
            narrowings,
            range_names: Vec::new(),
            used_shapes: Vec::new(),
        }
    }

    /// Adds a variable, without bringing its name into scope.
    pub fn declare(&mut self, name: &str, span: Range<usize>) -> Slot {
        let slot = self.variables.len();
        let enclosing = self.enclosing.clone();
        self.variables.push(Variable { name: name.to_owned(), span, enclosing, ..Variable::default() });
        slot
    }

    /// What a word or a letter counts as in an expression. One that is written as an integer counts as that integer.
    /// There is none for a word that no field can be.
    pub fn code_of(&self, text: &str) -> Option<i128> {
        if let Ok(integer) = text.parse::<i64>()
            && integer.to_string() == text
        {
            return Some(integer.into());
        }
        match text.parse::<char>() {
            Ok(letter) => Some(FIRST_LETTER_CODE + i128::from(u32::from(letter))),
            Err(_) => Some(FIRST_WORD_CODE + self.words.iter().position(|word| word == text)? as i128),
        }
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
        let kind = NarrowingKind::Range(name.to_owned());
        for narrowing in self.narrowings.iter().filter(|narrowing| narrowing.kind == kind) {
            let range = &narrowing.written;
            let tighter = self.parse_range(range)?;
            if bounds.is_exact() && !bounds.slots().is_empty() {
                return Err(range.error_at_whole_text("this is fixed by another variable").help("narrow that one"));
            }
            bounds = bounds.intersection(tighter);
            // No decimal has more than 18 places, so rounding to that many loses no value.
            if bounds.evaluate(&Values::default(), 18).is_some_and(|values| values.is_empty()) {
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
        let bounds = parse_bounds(line, self, SpacedStar::Multiplies)?;
        line.expect_end("the end of the range")?;
        Ok(bounds)
    }

    /// Adds the rules by which `sequence` has the shapes that narrowings ask for, if they are shapes of its kind.
    pub fn apply_shapes(&mut self, sequence: &mut Sequence) -> Result<()> {
        let is_list = sequence.kind != SequenceKind::String && sequence.item.only_atom().is_some();
        let rules = &mut sequence.rules;
        for narrowing in self.narrowings {
            let NarrowingKind::Shape(shape) = narrowing.kind else { continue };
            let order = if shape == Shape::Sorted { SortOrder::Ascending } else { SortOrder::Descending };
            let contradicts = match (shape, rules.graph) {
                (_, Some(graph)) if shape.is_for_graphs() => {
                    rules.graph = Some(GraphRules { tree: true, connected: true, simple: true, ..graph });
                    // Paths and stars are caterpillars too.
                    let earlier = rules.shape.filter(|&earlier| earlier != Shape::Caterpillar);
                    rules.shape = earlier.or(Some(shape));
                    shape != Shape::Caterpillar && rules.shape != Some(shape)
                }
                (Shape::Equal, None) if is_list && !rules.distinct => {
                    rules.shape = Some(shape);
                    false
                }
                (Shape::Sorted | Shape::Reversed, None) if is_list => {
                    rules.order.replace(order).unwrap_or(order) != order
                }
                _ => continue,
            };
            if contradicts {
                let message =
                    "this shape contradicts the description, or the shape of another group with the same test";
                return Err(narrowing.written.error_at_whole_text(message));
            }
            self.used_shapes.push(shape);
        }
        Ok(())
    }

    /// Fails if a narrowing names a range that the description does not have, or a shape that nothing in it can take.
    pub fn check_narrowings_are_used(&self) -> Result<()> {
        for Narrowing { kind, written } in self.narrowings {
            match kind {
                NarrowingKind::Range(name) if !self.range_names.contains(name) => {
                    let error = written.error_at_whole_text(format!("the input has no range named {}", quote(name)));
                    return Err(error.help(did_you_mean(name, self.range_names.iter().map(String::as_str))));
                }
                NarrowingKind::Shape(shape) if !self.used_shapes.contains(shape) => {
                    let error = written.error_at_whole_text("the input has nothing that can be held to this shape");
                    return Err(error.help(
                        "a group's graphs may be a `path`, `star` or `caterpillar`, and its lists `sorted`, `reversed` or `equal`",
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
