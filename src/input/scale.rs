//! Makes smaller copies of an input that keep its shape, on which the growth of a program's time can be measured.
//!
//! A list keeps some runs of its items, from all over it. So a sorted list stays sorted, and a pattern stays a pattern.
//! A value whose bounds have shrunk keeps its place between them, and a graph is contracted.

use super::edit;
use super::expr::{Interval, Number, Slot};
use super::graph::{self, Contraction, Edge};
use super::model::{Atom, AtomKind, Description, InputValue, Node, Sequence};
use super::plan::{InputPlan, Scale, Shape};
use super::primes::{is_prime, prime_up_to};
use super::script::{DescriptionSource, Narrowing, NarrowingKind};
use super::values::Values;
use super::{read, write};

/// A smaller count or value leaves no room to scale it down.
pub const LEAST_COUNT: u64 = 4;
pub const LEAST_VALUE: u64 = 6;
/// Contraction merges some edges, so a graph may have to do with a part of those that it should have.
const EDGE_SHARES: [f64; 4] = [1.0, 0.97, 0.75, 0.4];
/// A smaller number would change too much if it had to stay odd or prime.
const LEAST_ADJUSTED: i128 = 100;
const MAX_RUNS: usize = 8;
const MIN_RUN_LENGTH: usize = 16;

/// A number of an input that a program's time may depend on.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub name: String,
    /// What the name stands for, if pansa has made it up.
    pub meaning: Option<String>,
    /// If it occurs several times, this is the greatest.
    pub value: u64,
    /// Whether the length of the input depends on it.
    pub is_count: bool,
    /// Whether it occurs many times, as the values of a list do.
    pub is_list: bool,
}

pub struct ScaledInput {
    pub text: Vec<u8>,
    /// The value that each dimension has in it.
    pub values: Vec<u64>,
}

/// A valid input, taken apart.
pub struct ScalableInput<'a> {
    description: &'a Description,
    value: InputValue,
    /// The variable of each dimension.
    slots: Vec<Slot>,
    pub dimensions: Vec<Dimension>,
}

/// `value` times `factor`, as a whole number that is no nearer to zero than 1.
pub fn times(value: i128, factor: f64) -> i128 {
    if factor >= 1.0 { value } else { ((value.abs() as f64 * factor).round() as i128).max(1) * value.signum() }
}

/// `value` times about `factor`. Unless that is small, it keeps its remainder by `modulus`.
fn times_keeping_remainder(value: i128, factor: f64, modulus: i128) -> i128 {
    let scaled = times(value, factor);
    if scaled < LEAST_ADJUSTED { scaled } else { scaled - (scaled - value).rem_euclid(modulus) }
}

/// `value` times about `factor`. A prime stays a prime, and another number keeps its parity and its remainder by 4.
pub fn times_alike(value: i128, factor: f64) -> i128 {
    let scaled = times(value, factor);
    if factor < 1.0 && scaled >= LEAST_ADJUSTED && u64::try_from(value).is_ok_and(is_prime) {
        return prime_up_to(scaled).unwrap_or(scaled);
    }
    times_keeping_remainder(value, factor, 4)
}

fn greatest(values: &[i128]) -> u64 {
    values.iter().map(|value| u64::try_from(value.unsigned_abs()).unwrap_or(u64::MAX)).max().unwrap_or(0)
}

/// Whether `atom` has the same greatest value as the vertices of a graph, and so is probably one.
fn is_vertex(description: &Description, atom: &Atom) -> bool {
    let mut graphs = description.graphs().filter_map(Sequence::vertices);
    let high = atom.bounds.high.slots();
    !high.is_empty() && graphs.any(|vertices| vertices.high.slots() == high)
}

impl<'a> ScalableInput<'a> {
    /// Returns `None` if `text` does not fit the description.
    pub fn new(description: &'a Description, text: &[u8]) -> Option<Self> {
        let value = read::read(description, text).ok()?;
        let values = edit::values_by_slot(description, &value);
        let mut input = Self { description, value, slots: Vec::new(), dimensions: Vec::new() };
        let nodes = description.root.subtree();
        // A label, like a vertex up to `n`, follows the variable in its bounds. That then counts something.
        let is_label = |atom: &&Atom| {
            let variable = &description.variables[atom.slot];
            !variable.is_size && !variable.enclosing.is_empty() && !atom.bounds.slots().is_empty()
        };
        let labels: Vec<&Atom> = nodes.iter().filter_map(|node| node.as_atom()).filter(is_label).collect();
        let is_count = |slot: Slot| {
            let bounds_labels = labels.iter().any(|label| label.bounds.slots().contains(&slot));
            description.variables[slot].is_size || (bounds_labels && values[slot].len() == 1)
        };
        for &node in &nodes {
            let (slot, is_count) = match node {
                Node::Atom(atom) if !matches!(atom.kind, AtomKind::Integer) || atom.bounds.is_exact() => continue,
                Node::Atom(atom) if is_count(atom.slot) => (atom.slot, true),
                Node::Atom(atom) if is_label(&atom) || is_vertex(description, atom) => continue,
                Node::Atom(atom) => (atom.slot, false),
                Node::Sequence(sequence) if !sequence.count.is_exact() => (sequence.slot, true),
                _ => continue,
            };
            let value = greatest(&values[slot]);
            if value >= if is_count { LEAST_COUNT } else { LEAST_VALUE } {
                let name = &description.variables[slot].name;
                let name = if node.as_atom().is_some() { name.clone() } else { format!("len({name})") };
                input.slots.push(slot);
                input.dimensions.push(Dimension {
                    name,
                    meaning: None,
                    value,
                    is_count,
                    is_list: values[slot].len() > 1,
                });
            }
        }
        Some(input)
    }

    /// A valid copy in which each dimension is multiplied by its factor, which is at most 1.
    pub fn scaled(&self, factors: &[f64]) -> Option<ScaledInput> {
        let other_than_trees =
            self.description.graphs().filter(|graph| graph.rules.graph.is_some_and(|rules| !rules.tree));
        let edge_counts: Vec<Slot> = other_than_trees.filter_map(|graph| Some(graph.count_variable()?.slot)).collect();
        let shares = if edge_counts.is_empty() { &EDGE_SHARES[..1] } else { &EDGE_SHARES[..] };
        shares.iter().find_map(|share| {
            let mut by_slot = vec![1.0; self.description.variables.len()];
            for (&slot, &factor) in self.slots.iter().zip(factors) {
                by_slot[slot] = if edge_counts.contains(&slot) { factor * share } else { factor };
            }
            // A program may treat an odd count differently from an even one, but the other counts may leave no choice.
            self.scaled_by_slot(by_slot.clone(), 2).or_else(|| self.scaled_by_slot(by_slot, 1))
        })
    }

    fn scaled_by_slot(&self, factors: Vec<f64>, count_modulus: i128) -> Option<ScaledInput> {
        let mut scaler = InputScaler {
            description: self.description,
            prescribed: vec![None; factors.len()],
            factors,
            count_modulus,
            old: Values::new(self.description),
            new: Values::new(self.description),
            vertices: None,
        };
        let value = scaler.node(&self.description.root, &self.value)?;
        self.if_valid(write::write(&self.description.root, &value))
    }

    /// A random input with the counts that [`Self::scaled`] would give, for rules that a copy cannot keep.
    pub fn drawn(&self, factors: &[f64]) -> Option<ScaledInput> {
        let mut narrowings = Vec::new();
        for (dimension, &factor) in self.dimensions.iter().zip(factors) {
            let value = times(dimension.value.into(), factor);
            let range = match dimension.is_count {
                true => format!("0..{value}"),
                false if factor < 1.0 => format!("{}..{value}", -value),
                false => continue,
            };
            let written = DescriptionSource::named("a size", &range);
            narrowings.push(Narrowing { kind: NarrowingKind::Range(dimension.name.clone()), written });
        }
        let narrowed = self.description.narrowed(&narrowings).ok()?;
        let plan = InputPlan { scale: Scale::Largest, shape: Shape::Random };
        self.if_valid(super::generate::generate(&narrowed, 0, plan, None).ok()?.text)
    }

    fn if_valid(&self, text: Vec<u8>) -> Option<ScaledInput> {
        let values = edit::values_by_slot(self.description, &read::read(self.description, &text).ok()?);
        Some(ScaledInput { text, values: self.slots.iter().map(|&slot| greatest(&values[slot])).collect() })
    }
}

/// The state of one pass, which copies an input. Its methods return `None` if the copy cannot be valid.
struct InputScaler<'a> {
    description: &'a Description,
    /// By slot.
    factors: Vec<f64>,
    /// A count keeps its remainder by this.
    count_modulus: i128,
    /// The variables as they are in the input, and as they are in the copy.
    old: Values,
    new: Values,
    /// By slot, the value that an atom is to get in the current item.
    prescribed: Vec<Option<i128>>,
    /// The vertices of the last graph, and the new number of each, counted from 0.
    vertices: Option<(Interval, Vec<usize>)>,
}

/// The values that one atom is to have in the items of a sequence.
type Column = (Slot, Vec<i128>);

impl InputScaler<'_> {
    fn node(&mut self, node: &Node, value: &InputValue) -> Option<InputValue> {
        match node {
            Node::Atom(atom) => self.atom(atom, value.number()),
            Node::Literal(_) | Node::Condition(_) => Some(value.clone()),
            Node::Row(children) | Node::Block(children) => {
                let parts = children.iter().zip(value.parts()).map(|(child, part)| self.node(child, part));
                parts.collect::<Option<_>>().map(InputValue::Many)
            }
            Node::Either(rows) => {
                let (index, row) = value.chosen_row();
                Some(InputValue::choice(index, self.node(&rows[index], row)?))
            }
            Node::Sequence(sequence) => self.sequence(sequence, value.parts()),
        }
    }

    fn atom(&mut self, atom: &Atom, old: i128) -> Option<InputValue> {
        let range = atom.range(&self.new).filter(|range| !range.is_empty())?;
        let old_range = atom.range(&self.old).unwrap_or(range);
        self.old.assign(atom, old, old_range);
        let factor = self.factors[atom.slot];
        let new = match self.prescribed[atom.slot].take() {
            Some(prescribed) => prescribed,
            None if self.description.variables[atom.slot].is_size => {
                times_keeping_remainder(old, factor, self.count_modulus)
            }
            None if factor < 1.0 => times_alike(old, factor),
            None => self.new_vertex(old, old_range).unwrap_or_else(|| at_same_place(old, old_range, range)),
        };
        Some(self.new.assign(atom, range.clamp(new), range))
    }

    /// What has become of a value that has the range of the vertices, and so probably is one.
    fn new_vertex(&self, old: i128, old_range: Interval) -> Option<i128> {
        let (vertices, new_numbers) = self.vertices.as_ref()?;
        let is_vertex = vertices.high == old_range.high && (vertices.low..=vertices.low + 1).contains(&old_range.low);
        let new_number = new_numbers.get(usize::try_from(old - vertices.low).ok()?).filter(|_| is_vertex)?;
        Some(vertices.low + *new_number as i128)
    }

    fn sequence(&mut self, sequence: &Sequence, old: &[InputValue]) -> Option<InputValue> {
        let lengths = sequence.count.evaluate(&self.new, 0).filter(|lengths| !lengths.is_empty())?;
        let length = usize::try_from(lengths.clamp(times(old.len() as i128, self.factors[sequence.slot]))).ok()?;
        if length > old.len() {
            return None;
        }
        let (kept, columns) = match sequence.vertices() {
            Some(_) => self.contracted_graph(sequence, old, length)?,
            None => {
                let kept = runs(old.len(), length);
                let columns = self.distinct_columns(sequence, old, &kept);
                (kept, columns)
            }
        };
        let mut items = Vec::with_capacity(length);
        for (index, &old_index) in kept.iter().enumerate() {
            self.old.begin_item(sequence, old_index);
            self.new.begin_item(sequence, index);
            for (slot, column) in &columns {
                self.prescribed[*slot] = Some(column[index]);
            }
            items.push(self.node(&sequence.item, &old[old_index])?);
        }
        self.old[sequence.slot] = Number::whole(old.len() as i128);
        self.new[sequence.slot] = Number::whole(length as i128);
        Some(InputValue::Many(items))
    }

    /// Values that must differ, and whose range has shrunk, are moved apart again where they would meet.
    fn distinct_columns(&self, sequence: &Sequence, old: &[InputValue], kept: &[usize]) -> Vec<Column> {
        let whole_item = sequence.item.only_atom().filter(|_| sequence.rules.distinct);
        let mut columns = Vec::new();
        for atom in whole_item.into_iter().chain(sequence.distinct_fields()) {
            let (Some(old_range), Some(range)) = (atom.range(&self.old), atom.range(&self.new)) else { continue };
            let factor = self.factors[atom.slot];
            let values: Option<Vec<i128>> =
                kept.iter().map(|&item| value_of(atom.slot, &sequence.item, &old[item])).collect();
            let Some(mut values) = values.filter(|_| factor < 1.0 || old_range != range) else { continue };
            let mut by_rank: Vec<usize> = (0..values.len()).collect();
            by_rank.sort_by_key(|&index| values[index]);
            let mut least = range.low;
            for (rank, &index) in by_rank.iter().enumerate() {
                let wanted = if factor < 1.0 {
                    times(values[index], factor)
                } else {
                    at_same_place(values[index], old_range, range)
                };
                let greater_count = (by_rank.len() - 1 - rank) as i128;
                values[index] = wanted.max(least).min(range.high - greater_count);
                least = values[index] + 1;
            }
            columns.push((atom.slot, values));
        }
        columns
    }

    /// The indexes of the lines that a graph keeps, and the new ends of their edges.
    fn contracted_graph(
        &mut self,
        sequence: &Sequence,
        old: &[InputValue],
        length: usize,
    ) -> Option<(Vec<usize>, Vec<Column>)> {
        let (from, to) = sequence.edge_atoms()?;
        let old_vertices = sequence.vertices()?.evaluate(&self.old, 0)?;
        let new_vertices = sequence.vertices()?.evaluate(&self.new, 0)?;
        let end = |row: &InputValue, index: usize| usize::try_from(row.parts()[index].number() - old_vertices.low).ok();
        let edges: Vec<Edge<usize>> =
            old.iter().map(|row| Some(Edge { from: end(row, 0)?, to: end(row, 1)? })).collect::<Option<_>>()?;
        let [old_count, new_count] = [old_vertices, new_vertices].map(|vertices| usize::try_from(vertices.len()).ok());
        let Contraction { edges: mut contracted, new_numbers } =
            graph::contract(sequence.rules.graph?, &edges, old_count?, new_count?, length)?;
        self.vertices = Some((old_vertices, new_numbers));
        if to.bounds.slots().contains(&from.slot) {
            contracted.iter_mut().for_each(|(_, edge)| *edge = edge.smaller_first());
        }
        let column = |end: fn(&Edge<usize>) -> usize| {
            contracted.iter().map(|(_, edge)| new_vertices.low + end(edge) as i128).collect()
        };
        let columns = vec![(from.slot, column(|edge| edge.from)), (to.slot, column(|edge| edge.to))];
        Some((contracted.iter().map(|(index, _)| *index).collect(), columns))
    }
}

/// The value that lies in `range` where `old` lies in `old_range`.
fn at_same_place(old: i128, old_range: Interval, range: Interval) -> i128 {
    if old_range == range || old_range.len() <= 1 {
        return old;
    }
    let share = (old - old_range.low) as f64 / (old_range.high - old_range.low) as f64;
    range.low.saturating_add((share * (range.high - range.low) as f64).round() as i128)
}

/// The indexes of `length` items out of `total`, in a few runs that are evenly apart.
fn runs(total: usize, length: usize) -> Vec<usize> {
    let run_count = (length / MIN_RUN_LENGTH).clamp(2, MAX_RUNS).min(length.max(1));
    // The first item and the last are often special, and so both are kept.
    let skipped_before = |run: usize| run * (total - length) / (run_count - 1).max(1);
    (0..length).map(|index| index + skipped_before(index * run_count / length)).collect()
}

/// The value of an atom that occurs once in `node`.
fn value_of(slot: Slot, node: &Node, value: &InputValue) -> Option<i128> {
    match node {
        Node::Atom(atom) => (atom.slot == slot).then(|| value.number()),
        Node::Row(children) | Node::Block(children) => {
            children.iter().zip(value.parts()).find_map(|(child, part)| value_of(slot, child, part))
        }
        _ => None,
    }
}
