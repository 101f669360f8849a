//! The bounds of a description as goals for tests: which of them an input reaches, and an input that reaches one.

use serde::Serialize;

use super::expr::{Interval, Number, Slot};
use super::generate::{self, GeneratedInput};
use super::model::{Atom, AtomKind, Description, Node, SequenceKind};
use super::plan::{InputPlan, Scale, Shape};
use super::read;
use super::values::Values;

/// The plans under which an input at a bound is sought. A bound may be open only to small inputs, or only to large ones.
const PLANS: [(Scale, Shape); 8] = [
    (Scale::Tiny, Shape::Random),
    (Scale::UpTo(30), Shape::Random),
    (Scale::Tiny, Shape::Max),
    (Scale::Tiny, Shape::Min),
    (Scale::Smallest, Shape::Random),
    (Scale::Largest, Shape::Random),
    (Scale::Largest, Shape::Max),
    (Scale::Largest, Shape::Min),
];

/// One end of the range of a number or of a length, or the limit on a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Bound {
    Least(Slot),
    Greatest(Slot),
    /// The `sum` rule with this index, of the sequence in this slot.
    Sum(Slot, usize),
}

/// Which bounds some inputs reach, and how near they come to the others.
#[derive(Clone, Default)]
pub struct ReachedBounds {
    /// By slot.
    variables: Vec<ReachedEnds>,
    sums: Vec<Bound>,
}

#[derive(Clone, Copy, Default)]
struct ReachedEnds {
    least: bool,
    greatest: bool,
    /// From the least value that the variable has had to the greatest.
    seen: Option<Interval>,
}

impl ReachedBounds {
    pub(super) fn none(description: &Description) -> Self {
        Self { variables: vec![ReachedEnds::default(); description.variables.len()], sums: Vec::new() }
    }

    /// Takes note of a value. A range of one value leaves nothing to test, so neither of its ends counts.
    pub(super) fn note(&mut self, slot: Slot, digits: i128, range: Interval) {
        let has_choice = range.low < range.high;
        let least = has_choice && digits == range.low;
        let greatest = has_choice && digits == range.high;
        self.variables[slot].add(ReachedEnds { least, greatest, seen: Some(Interval::exactly(digits)) });
    }

    pub(super) fn note_sum(&mut self, slot: Slot, index: usize) {
        if !self.contains(Bound::Sum(slot, index)) {
            self.sums.push(Bound::Sum(slot, index));
        }
    }

    /// Adds what another input of the same description reaches.
    pub fn add(&mut self, other: &Self) {
        self.variables.resize(other.variables.len().max(self.variables.len()), ReachedEnds::default());
        for (own, &theirs) in self.variables.iter_mut().zip(&other.variables) {
            own.add(theirs);
        }
        let new: Vec<Bound> = other.sums.iter().copied().filter(|&sum| !self.contains(sum)).collect();
        self.sums.extend(new);
    }

    pub fn contains(&self, bound: Bound) -> bool {
        match bound {
            Bound::Least(slot) => self.ends(slot).least,
            Bound::Greatest(slot) => self.ends(slot).greatest,
            Bound::Sum(..) => self.sums.contains(&bound),
        }
    }

    fn ends(&self, slot: Slot) -> ReachedEnds {
        self.variables.get(slot).copied().unwrap_or_default()
    }
}

impl ReachedEnds {
    fn add(&mut self, other: Self) {
        self.least |= other.least;
        self.greatest |= other.greatest;
        self.seen = match (self.seen, other.seen) {
            (Some(own), Some(theirs)) => {
                Some(Interval { low: own.low.min(theirs.low), high: own.high.max(theirs.high) })
            }
            (own, theirs) => own.or(theirs),
        };
    }
}

impl Description {
    /// Lists the bounds of all numbers, lengths and sums, in reading order. Some may be out of any input's reach.
    pub fn bounds(&self) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for node in self.root.subtree() {
            match node {
                Node::Atom(Atom { slot, kind: AtomKind::Integer | AtomKind::Decimal { .. }, bounds: own })
                    if !own.is_exact() =>
                {
                    bounds.extend([Bound::Least(*slot), Bound::Greatest(*slot)]);
                }
                Node::Sequence(sequence) => {
                    if !sequence.count.is_exact() {
                        bounds.extend([Bound::Least(sequence.slot), Bound::Greatest(sequence.slot)]);
                    }
                    bounds.extend((0..sequence.rules.sum_limits.len()).map(|index| Bound::Sum(sequence.slot, index)));
                }
                _ => {}
            }
        }
        bounds
    }

    /// Those of [`Self::bounds`] that narrowings have moved from where `wider` has them.
    pub fn bounds_tighter_than(&self, wider: &Self) -> Vec<Bound> {
        let mut bounds = self.bounds();
        bounds
            .retain(|&bound| self.fixed_value(bound).is_some() && self.fixed_value(bound) != wider.fixed_value(bound));
        bounds
    }

    /// The bounds that `input` reaches, if it is valid.
    pub fn reached_by(&self, input: &[u8]) -> Option<ReachedBounds> {
        let (_, reached) = read::read_with_bounds(self, input).ok()?;
        Some(reached)
    }

    /// Makes a small input that reaches `bound`, if one can be found.
    pub fn generate_at(&self, bound: Bound, seed: u64) -> Option<Vec<u8>> {
        PLANS.into_iter().find_map(|(scale, shape)| {
            let GeneratedInput { text, .. } =
                generate::generate(self, seed, InputPlan { scale, shape }, Some(bound)).ok()?;
            self.reached_by(&text)?.contains(bound).then_some(text)
        })
    }

    /// Says what an input has that reaches `bound`, like "n = 100000" or "k at its greatest".
    pub fn describe(&self, bound: Bound) -> String {
        let name = self.name_of(bound);
        match (self.fixed_value(bound), bound) {
            (Some(value), _) => format!("{name} = {value}"),
            (None, Bound::Least(_)) => format!("{name} at its least"),
            (None, _) => format!("{name} at its greatest"),
        }
    }

    /// Of the values in `reached`, the nearest to `bound`, if that bound is a fixed number.
    pub fn nearest_to(&self, bound: Bound, reached: &ReachedBounds) -> Option<String> {
        let places = self.fixed_value(bound)?.places;
        let digits = match bound {
            Bound::Least(slot) => reached.ends(slot).seen?.low,
            Bound::Greatest(slot) => reached.ends(slot).seen?.high,
            Bound::Sum(..) => return None,
        };
        Some(Number { digits, places }.to_string())
    }

    fn node_of(&self, bound: Bound) -> Option<&Node> {
        let (Bound::Least(slot) | Bound::Greatest(slot) | Bound::Sum(slot, _)) = bound;
        let slot_of = |node: &Node| node.as_atom().map(|atom| atom.slot).or(node.as_sequence().map(|list| list.slot));
        self.root.subtree().into_iter().find(|node| slot_of(node) == Some(slot))
    }

    fn name_of(&self, bound: Bound) -> String {
        match (self.node_of(bound), bound) {
            (Some(Node::Sequence(sequence)), Bound::Sum(_, index)) => {
                format!("the sum of {}", sequence.rules.sum_limits[index].term_text)
            }
            (Some(Node::Sequence(sequence)), _) if sequence.kind == SequenceKind::Lines => {
                "the number of repeats".into()
            }
            (Some(Node::Sequence(sequence)), _) => format!("len({})", self.variables[sequence.slot].name),
            (Some(Node::Atom(atom)), _) => self.variables[atom.slot].name.clone(),
            _ => String::new(),
        }
    }

    /// The value of a bound that depends on no variable.
    fn fixed_value(&self, bound: Bound) -> Option<Number> {
        let (bounds, places) = match (self.node_of(bound)?, bound) {
            (Node::Sequence(sequence), Bound::Sum(_, index)) => {
                return sequence.rules.sum_limits[index].max.evaluate(&Values::default());
            }
            (Node::Sequence(sequence), _) => (&sequence.count, 0),
            (Node::Atom(atom), _) => (&atom.bounds, atom.places()),
            _ => return None,
        };
        let end = if matches!(bound, Bound::Least(_)) { &bounds.low } else { &bounds.high };
        let digits = end.evaluate(&Values::default())?.scaled(places, super::expr::Rounding::Down)?;
        Some(Number { digits, places })
    }
}
