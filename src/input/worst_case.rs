//! Largest inputs of the kinds that are known to make programs slow, and changes that may make one slower still.

use super::collisions::{self, Repeats};
use super::edit::{self, InputEdit, Occurrence};
use super::expr::{Interval, Slot};
use super::model::{Atom, AtomKind, Description, InputValue};
use super::plan::{InputPlan, Scale, Shape};
use super::primes::prime_up_to;
use super::random::Random;
use super::values::Values;
use super::{read, write};

/// No quadratic program is slow on a shorter list.
const LONG: usize = 5000;
/// With fewer different values, a list is hard neither to sort nor to hash.
const WIDE: i128 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorstCase {
    Sorted,
    Reversed,
    Equal,
    /// It rises and then falls, which defeats a pivot from the middle.
    Peak,
    GccHash,
    PythonDict,
    PythonSet,
    Path,
    Star,
}

const FOR_LISTS: [WorstCase; 7] = [
    WorstCase::Sorted,
    WorstCase::Equal,
    WorstCase::GccHash,
    WorstCase::PythonDict,
    WorstCase::PythonSet,
    WorstCase::Reversed,
    WorstCase::Peak,
];

impl WorstCase {
    /// What an input of this kind has.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Sorted => "sorted values",
            Self::Reversed => "values in falling order",
            Self::Equal => "equal values",
            Self::Peak => "values that rise and then fall",
            Self::GccHash => "keys that collide in GCC's unordered_map",
            Self::PythonDict => "keys that collide in Python's dict",
            Self::PythonSet => "keys that collide in Python's set",
            Self::Path => "a graph that is a path",
            Self::Star => "a graph that is a star",
        }
    }

    fn numbers(self, count: usize, range: Interval, repeats: Repeats) -> Option<Vec<i128>> {
        let rising = (0..count).map(|index| rising_value(index, count, range));
        match self {
            Self::Sorted => Some(rising.collect()),
            Self::Reversed => Some(rising.rev().collect()),
            Self::Equal => Some(vec![range.high; count]),
            Self::Peak => Some(rising.clone().step_by(2).chain(rising.skip(1).step_by(2).rev()).collect()),
            Self::GccHash => collisions::for_gcc(count, range, repeats),
            Self::PythonDict => collisions::for_python_dict(count, range),
            Self::PythonSet => collisions::for_python_set(count, range),
            Self::Path | Self::Star => None,
        }
    }
}

fn rising_value(index: usize, count: usize, range: Interval) -> i128 {
    let (index, count) = (index as i128, count as i128);
    range.low + range.len() / count * index + range.len() % count * index / count
}

/// A variable that is neither a size nor the end of an edge, as it occurs in one input.
struct FreeVariable {
    slot: Slot,
    range: Interval,
    /// How many values it has in a row. That is 1 if it is in no list.
    length: usize,
    is_integer: bool,
}

impl Description {
    /// The kinds that could make a difference here.
    pub fn worst_cases(&self) -> Vec<WorstCase> {
        let Some(largest) = self.largest(Shape::Max) else { return Vec::new() };
        let values = edit::values_by_slot(self, &largest);
        let mut cases = Vec::new();
        if self.graphs().flat_map(|graph| &values[graph.slot]).any(|&edges| edges >= LONG as i128) {
            cases.extend([WorstCase::Path, WorstCase::Star]);
        }
        if self.free_variables(&largest).iter().any(FreeVariable::is_hard_list) {
            cases.extend(FOR_LISTS);
        }
        cases
    }

    /// A valid input of this kind, if the rules allow one. It is always the same.
    pub fn worst_input(&self, case: WorstCase) -> Option<Vec<u8>> {
        let shape = match case {
            WorstCase::Path => return Some(write::write(&self.root, &self.largest(Shape::Sorted)?)),
            WorstCase::Star => return Some(write::write(&self.root, &self.largest(Shape::Star)?)),
            // Where cases share a limit on their size, this shape has only one.
            _ => Shape::Max,
        };
        let largest = self.largest(shape)?;
        let mut changed = None;
        for list in self.free_variables(&largest).iter().filter(|variable| variable.is_hard_list()) {
            let input = changed.as_ref().unwrap_or(&largest);
            let with = |repeats| self.with_values(input, list.slot, &case.numbers(list.length, list.range, repeats)?);
            if let Some(valid) = with(Repeats::Allowed).or_else(|| with(Repeats::Forbidden)) {
                changed = Some(valid);
            }
        }
        Some(write::write(&self.root, &changed?))
    }

    /// Gives one variable of `input` other values all through. Returns `None` if that is not valid.
    pub fn reshape(&self, input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
        let input = read::read(self, input).ok()?;
        let variables = self.free_variables(&input);
        let FreeVariable { slot, range, length, .. } = *variables.get(random.below(variables.len()))?;
        let old = edit::values_by_slot(self, &input).swap_remove(slot);
        let any = random.within(range);
        let narrow = range.near_zero(1 << random.below(range.len().ilog2() as usize + 1));
        let mut new: Vec<i128> = match random.below(8) {
            0 => vec![random.pick(&[range.low, range.high, any, prime_up_to(range.high).unwrap_or(any)])],
            1 => old.iter().map(|value| value / 2).collect(),
            2 => old.iter().map(|value| value.saturating_mul(2)).collect(),
            3 => (0..length).map(|_| random.within(narrow)).collect(),
            4 => (0..random.pick(&[2, 3, length.isqrt() + 1])).map(|_| random.within(range)).collect(),
            5 => random.pick(&FOR_LISTS).numbers(length, range, Repeats::Allowed)?,
            6 => vec![range.low, range.high],
            _ => old.clone(),
        };
        match random.below(6) {
            0 => new.sort_unstable(),
            1 => new.reverse(),
            2 => random.shuffle(&mut new),
            // The last item often decides whether a search ends early.
            3 if length > 1 => {
                new = new.iter().copied().cycle().take(length - 1).collect();
                new.push(random.pick(&[range.low, range.high, any]));
            }
            _ => {}
        }
        let changed = self.with_values(&input, slot, &new).filter(|changed| *changed != input)?;
        Some(write::write(&self.root, &changed))
    }

    fn largest(&self, shape: Shape) -> Option<InputValue> {
        read::read(self, &self.generate(0, InputPlan { scale: Scale::Largest, shape }).ok()?).ok()
    }

    /// `input` with `values`, repeated as often as it takes, as those of one variable. Returns `None` if that is not valid.
    fn with_values(&self, input: &InputValue, slot: Slot, values: &[i128]) -> Option<InputValue> {
        let map = |at: Occurrence, old: i128| {
            if at.slot == slot && !values.is_empty() { values[at.index % values.len()] } else { old }
        };
        let changed = edit::apply(self, input, InputEdit::Map(&map))?;
        read::read(self, &write::write(&self.root, &changed)).ok()
    }

    fn free_variables(&self, input: &InputValue) -> Vec<FreeVariable> {
        let nodes = self.root.subtree();
        let sequences = || nodes.iter().filter_map(|node| node.as_sequence());
        let edge_ends: Vec<Slot> =
            self.graphs().filter_map(|graph| graph.edge_atoms()).flat_map(|(from, to)| [from.slot, to.slot]).collect();
        let is_free = |atom: &&Atom| !self.variables[atom.slot].is_size && !edge_ends.contains(&atom.slot);
        let all_values = edit::values_by_slot(self, input);
        let mut last_values = Values::new(self);
        last_values.replay(&self.root, input);

        let mut variables = Vec::new();
        for atom in nodes.iter().filter_map(|node| node.as_atom()).filter(is_free) {
            let innermost = self.variables[atom.slot].enclosing.last();
            let list = sequences().find(|sequence| Some(&sequence.index_slot) == innermost);
            let length = list.and_then(|list| all_values[list.slot].first()).map_or(1, |&length| length as usize);
            if let Some(range) = atom.range(&last_values).filter(|range| range.len() > 1 && length > 0) {
                variables.push(FreeVariable {
                    slot: atom.slot,
                    range,
                    length,
                    is_integer: matches!(atom.kind, AtomKind::Integer),
                });
            }
        }
        variables
    }
}

impl FreeVariable {
    fn is_hard_list(&self) -> bool {
        self.is_integer && self.length >= LONG && self.range.len() >= WIDE
    }
}
