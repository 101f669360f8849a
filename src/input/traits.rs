//! Describes an input by many small facts, such as "n is 2", "k equals n" or "the last value is the greatest".
//!
//! Wrong programs tend to fail on all inputs that share some such fact. So tests that together have many of the facts
//! reject many wrong programs, including those that nobody has thought of.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::bounds::{Bound, ReachedBounds};
use super::edit;
use super::expr::Slot;
use super::model::{AtomKind, Description, Node};
use super::read;

/// Each number up to this is a case of its own.
const SMALL: i128 = 8;
/// Only this many single numbers are compared with each other, since the pairs soon become too many.
const MAX_PAIRED: usize = 6;

/// One fact about an input.
#[derive(Clone, Copy)]
pub struct InputTrait {
    /// Equal for two inputs if they share the fact.
    pub id: u64,
    /// How much a test with it is worth. A fact with many alternatives is worth less.
    pub weight: f64,
}

/// The id of a fact. It may differ in another build of pansa, so it must not be stored.
pub fn hash(fact: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    fact.hash(&mut hasher);
    hasher.finish()
}

/// All that is known of one valid input.
pub struct InputFacts {
    pub traits: Vec<InputTrait>,
    /// An id for each letter and each word that a variable has somewhere in the input.
    pub choices: Vec<u64>,
    pub reached: ReachedBounds,
}

/// Gathers the facts about one input.
struct TraitList<'a> {
    traits: Vec<InputTrait>,
    choices: Vec<u64>,
    reached: &'a ReachedBounds,
}

/// A variable that has one value in the input.
#[derive(Clone, Copy)]
struct Single {
    slot: Slot,
    value: i128,
}

impl Description {
    /// Returns `None` if `input` is not valid.
    pub fn facts_of(&self, input: &[u8]) -> Option<InputFacts> {
        let (value, reached) = read::read_with_bounds(self, input).ok()?;
        let values = edit::values_by_slot(self, &value);
        let mut list = TraitList { traits: Vec::new(), choices: Vec::new(), reached: &reached };
        let mut singles = Vec::new();
        let mut lists = Vec::new();
        for node in self.root.subtree() {
            let slot = match node {
                Node::Atom(atom) if matches!(atom.kind, AtomKind::Letter(_) | AtomKind::Word(_)) => {
                    list.add_choices(atom.slot, &values[atom.slot], self.variables[atom.slot].codes.len());
                    continue;
                }
                Node::Atom(atom) if !atom.bounds.is_exact() => atom.slot,
                Node::Sequence(sequence) if !sequence.count.is_exact() => sequence.slot,
                _ => continue,
            };
            match values[slot][..] {
                [] => list.add(("absent", slot), 1.0),
                [value] if self.variables[slot].enclosing.is_empty() => singles.push(Single { slot, value }),
                _ => lists.push(slot),
            }
        }

        for &single in &singles {
            list.add_single(single);
        }
        // Every other fact draws towards special values, but some mistakes show only on large, irregular ones.
        let is_ordinary = |single: &Single| single.value.abs() > SMALL && !matches!(single.value.abs() % 10, 0 | 9);
        if singles.iter().all(is_ordinary) {
            list.add(("ordinary", input.len().max(1).ilog2()), 3.0);
        }
        singles.truncate(MAX_PAIRED);
        for (position, &first) in singles.iter().enumerate() {
            for &second in &singles[position + 1..] {
                list.add_pair(first, second);
            }
        }
        for slot in lists {
            list.add_list(slot, &values[slot], &singles);
        }
        Some(InputFacts { traits: list.traits, choices: list.choices, reached })
    }
}

impl TraitList<'_> {
    fn add(&mut self, fact: impl Hash, weight: f64) {
        self.traits.push(InputTrait { id: hash(fact), weight });
    }

    fn ends_of(&self, slot: Slot) -> (bool, bool) {
        (self.reached.contains(Bound::Least(slot)), self.reached.contains(Bound::Greatest(slot)))
    }

    fn add_single(&mut self, Single { slot, value }: Single) {
        self.add(("ends", slot, self.ends_of(slot)), 2.0);
        self.add(("digits", slot, value.signum(), digits(value)), 1.0);
        self.add(("parity", slot, value.signum(), value % 2, value.abs() > SMALL), 1.0);
        if value.abs() <= SMALL {
            self.add(("value", slot, value), 4.0 / (1 + value.abs()) as f64);
        } else {
            let is_round = |value: i128| value == 10i128.pow(digits(value) - 1);
            self.add(("round", slot, value % 10 == 0, is_round(value.abs()), is_round(value.abs() + 1)), 0.5);
        }
    }

    fn add_pair(&mut self, first: Single, second: Single) {
        let slots = (first.slot, second.slot);
        let (a, b) = (first.value, second.value);
        let divides = |divisor: i128, number: i128| divisor.abs() > 1 && number % divisor == 0;
        self.add(("difference", slots, (a.abs() - b.abs()).clamp(-2, 2), a.abs() > SMALL), 0.7);
        self.add(("signs", slots, a.signum(), b.signum(), a.abs().cmp(&b.abs())), 1.0);
        self.add(("both ends", slots, self.ends_of(first.slot), self.ends_of(second.slot)), 1.0);
        let size_class =
            |value: i128| if value.abs() <= 2 { value.abs() } else { 2 + i128::from(digits(value).min(2)) };
        self.add(("sizes", slots, size_class(a), size_class(b)), 0.7);
        self.add(("parities", slots, a % 2 == 0, b % 2 == 0), 0.5);
        self.add(("divides", slots, divides(a, b), divides(b, a)), 0.5);
    }

    fn add_list(&mut self, slot: Slot, values: &[i128], singles: &[Single]) {
        let (Some(&least), Some(&greatest)) = (values.iter().min(), values.iter().max()) else { return };
        self.add(("ends", slot, self.ends_of(slot)), 1.0);
        self.add(("signs", slot, least.signum(), greatest.signum()), 1.0);
        self.add(("digits", slot, digits(least.abs().max(greatest.abs())).div_ceil(2)), 0.5);
        self.add_arrangement(slot, values);
        for (end, value) in [values[0], values[values.len() - 1]].into_iter().enumerate() {
            self.add(("extreme at an end", slot, end, value == least, value == greatest, value == 0), 0.7);
        }
        for single in singles {
            let spread = greatest - least;
            self.add(("spread", slot, single.slot, (spread - single.value).clamp(-2, 2)), 0.3);
            self.add(("top", slot, single.slot, (greatest - single.value).signum()), 0.3);
        }
    }

    /// `values` are indexes among this many `choices` of words or letters.
    fn add_choices(&mut self, slot: Slot, values: &[i128], choices: usize) {
        let (Some(&first), Some(&last)) = (values.first(), values.last()) else { return };
        let weight = (10.0 / choices as f64).min(1.0);
        for choice in BTreeSet::from_iter(values) {
            self.add(("has", slot, choice), weight);
            self.choices.push(self.traits[self.traits.len() - 1].id);
        }
        self.add(("first", slot, first), weight);
        self.add(("last", slot, last), weight);
        self.add_arrangement(slot, values);
    }

    fn add_arrangement(&mut self, slot: Slot, values: &[i128]) {
        let different = BTreeSet::from_iter(values).len();
        let is_long = values.len() as i128 > SMALL;
        self.add(("order", slot, values.is_sorted(), values.iter().rev().is_sorted(), is_long), 1.0);
        self.add(("repeats", slot, different.min(3), different == values.len(), is_long), 1.0);
    }
}

fn digits(value: i128) -> u32 {
    value.abs().max(1).ilog10() + 1
}
