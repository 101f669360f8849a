//! Makes one attempt at an input, by walking a description and drawing a value for each node.

use std::collections::HashSet;

use super::draw::{self, ItemPosition, ValueSampler};
use crate::input::expr::{Bounds, Expr, Interval, Number, Slot};
use crate::input::graph::{self, Edge};
use crate::input::model::{
    Atom, Description, InputValue, MAX_VALUES, Node, Sequence, SequenceKind, SortOrder, SumLimit,
};
use crate::input::plan::{InputPlan, Scale, Shape};
use crate::input::random::Random;
use crate::input::write;

const MAX_ITEM_ATTEMPTS: usize = 60;
/// The attempts at an item inside one that is itself being retried. They are few because they multiply.
const MAX_NESTED_ITEM_ATTEMPTS: usize = 3;
/// The shapes that a graph may get in [`Shape::Mixed`].
const MIXED_GRAPH_SHAPES: [Shape; 7] =
    [Shape::Random, Shape::Random, Shape::Path, Shape::Star, Shape::Sorted, Shape::Alternating, Shape::Max];

/// Why an attempt could not be finished.
pub enum DeadEnd {
    /// The values drawn so far leave no value for this variable.
    NoValue(Slot),
    /// This sequence would give the input more than [`MAX_VALUES`] values.
    TooLarge(Slot),
}

/// How much the item that is being made may add to a limited sum.
struct SumAllowance<'a> {
    limit: &'a SumLimit,
    amount: i128,
}

/// How the items of a sequence divide a limited sum among them.
#[derive(Clone, Copy)]
enum SumSharing {
    /// Each item may take an equal part of what is left.
    Even,
    /// Each item may take all but the least that the later ones need.
    Greedy,
}

/// The state of one attempt at an input.
pub struct InputGenerator<'a> {
    description: &'a Description,
    plan: InputPlan,
    random: &'a mut Random,
    /// The current value of each variable, by slot.
    values: Vec<Number>,
    /// The sampler of each variable, by slot.
    samplers: Vec<ValueSampler>,
    /// The position in the innermost sequence.
    position: ItemPosition,
    /// The allowances of all items that are being made, from the outermost to the innermost.
    allowances: Vec<SumAllowance<'a>>,
    /// Whether an item is being made again. Its patterns have failed, so they are ignored.
    is_retrying: bool,
    /// How many more values the input may have.
    values_left: usize,
}

impl<'a> InputGenerator<'a> {
    pub fn new(description: &'a Description, plan: InputPlan, random: &'a mut Random) -> Self {
        let variable_count = description.variables.len();
        let samplers = (0..variable_count).map(|_| ValueSampler::new(plan.shape, random)).collect();
        Self {
            description,
            plan,
            random,
            values: vec![Number::default(); variable_count],
            samplers,
            position: ItemPosition { index: 0, count: 1 },
            allowances: Vec::new(),
            is_retrying: false,
            values_left: MAX_VALUES,
        }
    }

    /// Counts the values made so far, including those of items that were thrown away.
    pub fn values_made(&self) -> usize {
        MAX_VALUES - self.values_left
    }

    /// Makes the part of the input that `node` describes.
    pub fn node(&mut self, node: &'a Node) -> Result<InputValue, DeadEnd> {
        self.values_left = self.values_left.saturating_sub(1);
        match node {
            Node::Atom(atom) => {
                let digits = self.draw(atom.slot, &atom.bounds, atom.places())?;
                Ok(atom.assign(&mut self.values, digits))
            }
            Node::Literal(_) => Ok(InputValue::LITERAL),
            Node::Row(children) | Node::Block(children) => {
                let mut parts = Vec::with_capacity(children.len());
                for child in children {
                    parts.push(self.node(child)?);
                }
                Ok(InputValue::Many(parts))
            }
            Node::Either(rows) => {
                let index = self.random.below(rows.len());
                let row = self.node(&rows[index])?;
                Ok(InputValue::choice(index, row))
            }
            Node::Sequence(sequence) => self.sequence(sequence),
        }
    }

    /// Draws the digits of a variable that has these bounds and this many decimal places.
    fn draw(&mut self, slot: Slot, bounds: &Bounds, places: u32) -> Result<i128, DeadEnd> {
        let range = self.allowed_range(slot, bounds, places)?;
        let variable = &self.description.variables[slot];
        if variable.counts_cases && self.wants_one_case() {
            return Ok(range.clamp(1));
        }
        let digits = if self.is_retrying {
            if variable.is_size && self.plan.scale != Scale::Largest {
                draw::size(Scale::Tiny, range, self.random)
            } else {
                self.random.within(range)
            }
        } else if variable.is_size {
            draw::size(self.plan.scale, range, self.random)
        } else {
            self.samplers[slot].draw(range, self.position, self.random)
        };
        Ok(digits)
    }

    /// Where cases share a limit on their total size, the largest input is either one large case or
    /// many small ones. This decides which.
    fn wants_one_case(&mut self) -> bool {
        if self.plan.scale != Scale::Largest {
            return false;
        }
        match self.plan.shape {
            Shape::Random | Shape::Min => false,
            Shape::Mixed => self.random.one_in(2),
            _ => true,
        }
    }

    /// Narrows a variable's bounds by what later lines, the plan and the limited sums allow.
    fn allowed_range(&mut self, slot: Slot, bounds: &Bounds, places: u32) -> Result<Interval, DeadEnd> {
        let mut range = bounds.evaluate(&self.values, places).ok_or(DeadEnd::NoValue(slot))?;
        for implied in &self.description.variables[slot].implied_bounds {
            if let Some(implied) = implied.evaluate(&self.values, places) {
                range = range.intersection(implied);
            }
        }
        if range.is_empty() {
            return Err(DeadEnd::NoValue(slot));
        }
        if let Scale::AllUpTo(cap) = self.plan.scale
            && places == 0
            && !self.is_retrying
        {
            range = range.near_zero(10 * i128::from(cap));
        }
        range.high = self.greatest_within_allowances(slot, places, range);
        Ok(range)
    }

    /// Finds by bisection the greatest value in `range` that keeps every sum within its allowance.
    /// If there is none, it returns the least value.
    fn greatest_within_allowances(&mut self, slot: Slot, places: u32, range: Interval) -> i128 {
        let mut high = range.high;
        for SumAllowance { limit, amount } in &self.allowances {
            if !limit.term.slots().contains(&slot) {
                continue;
            }
            let mut low = range.low;
            while low < high {
                let middle = low + (high - low + 1) / 2;
                self.values[slot] = Number { digits: middle, places };
                if limit.term.ceiling(&self.values).is_some_and(|term| term <= *amount) {
                    low = middle;
                } else {
                    high = middle - 1;
                }
            }
        }
        high
    }

    fn sequence(&mut self, sequence: &'a Sequence) -> Result<InputValue, DeadEnd> {
        let count = self.draw(sequence.slot, &sequence.count, 0)?;
        if count > self.values_left as i128 {
            return Err(DeadEnd::TooLarge(sequence.slot));
        }
        let count = usize::try_from(count).map_err(|_| DeadEnd::NoValue(sequence.slot))?;

        let outer_position = self.position;
        let items = match distinct_atom(sequence) {
            Some(atom) => self.distinct_items(atom, count),
            None => self.items(sequence, count),
        };
        self.position = outer_position;
        let mut items = items?;

        match sequence.rules.order {
            Some(SortOrder::Ascending) => items.sort_unstable(),
            Some(SortOrder::Descending) => items.sort_unstable_by(|a, b| b.cmp(a)),
            None => {}
        }
        self.values[sequence.slot] = Number::whole(count as i128);
        Ok(InputValue::Many(items))
    }

    /// Makes `count` different values of `atom` all at once.
    fn distinct_items(&mut self, atom: &Atom, count: usize) -> Result<Vec<InputValue>, DeadEnd> {
        let range = atom.range(&self.values).ok_or(DeadEnd::NoValue(atom.slot))?;
        if range.len() < count as i128 {
            return Err(DeadEnd::NoValue(atom.slot));
        }
        let shape = if self.is_retrying { Shape::Random } else { self.samplers[atom.slot].shape() };
        let numbers = draw::distinct_numbers(range, count, shape, self.random);
        self.values_left -= count;
        Ok(numbers.into_iter().map(InputValue::Number).collect())
    }

    /// Makes `count` items one by one.
    fn items(&mut self, sequence: &'a Sequence, count: usize) -> Result<Vec<InputValue>, DeadEnd> {
        let edges = self.edges(sequence, count)?;
        let limits = &sequence.rules.sum_limits;
        // Each of these is what the items that are still to be made may add to one sum.
        let mut budgets = Vec::new();
        for limit in limits {
            budgets.push(self.sum_amount(&limit.max, sequence)?);
        }
        let is_greedy = !limits.is_empty() && self.plan.shape == Shape::Mixed && !self.random.one_in(2);
        let sharing = if is_greedy { SumSharing::Greedy } else { SumSharing::Even };

        let outer_allowances = self.allowances.len();
        let mut items = Vec::with_capacity(count);
        let mut seen = HashSet::new();
        for index in 0..count {
            self.values[sequence.index_slot] = Number::whole(index as i128 + 1);
            self.position = ItemPosition { index, count };
            self.push_allowances(sequence, &budgets, sharing)?;
            let values_left_before = self.values_left;
            let item = match edges.get(index) {
                Some(&edge) => self.edge_row(sequence, edge),
                None => self.item(sequence, &mut seen),
            };
            self.allowances.truncate(outer_allowances);
            items.push(item?);

            for (limit, budget) in limits.iter().zip(&mut budgets) {
                *budget -= self.sum_amount(&limit.term, sequence)?;
            }
            let item_size = values_left_before - self.values_left;
            if self.values_left <= self.values_still_needed(sequence, item_size) {
                return Err(DeadEnd::TooLarge(sequence.slot));
            }
        }
        Ok(items)
    }

    /// Estimates low how many values the later items need, from the size of the one just made. This
    /// refuses a largest input that is far too large after four items, without making all of it.
    /// Everywhere else the estimate is 0.
    fn values_still_needed(&self, sequence: &Sequence, item_size: usize) -> usize {
        let ItemPosition { index, count } = self.position;
        let items_are_alike = self.plan.scale == Scale::Largest && sequence.rules.sum_limits.is_empty();
        if items_are_alike && index + 1 == count.min(4) { item_size * (count - index - 1) / 4 } else { 0 }
    }

    /// Works out what the current item may add to each limited sum of `sequence`.
    fn push_allowances(
        &mut self,
        sequence: &'a Sequence,
        budgets: &[i128],
        sharing: SumSharing,
    ) -> Result<(), DeadEnd> {
        let later_items = (self.position.count - self.position.index - 1) as i128;
        for (limit, budget) in sequence.rules.sum_limits.iter().zip(budgets) {
            self.assume_minimums(&sequence.item);
            let amount = match sharing {
                SumSharing::Even => budget / (later_items + 1),
                SumSharing::Greedy => budget - later_items * self.sum_amount(&limit.term, sequence)?,
            };
            self.allowances.push(SumAllowance { limit, amount });
        }
        Ok(())
    }

    /// Evaluates the term or the maximum of a limited sum, and refuses one so large that sums could overflow.
    fn sum_amount(&self, expr: &Expr, sequence: &Sequence) -> Result<i128, DeadEnd> {
        match expr.ceiling(&self.values) {
            Some(amount) if amount.unsigned_abs() < 1 << 100 => Ok(amount),
            _ => Err(DeadEnd::NoValue(sequence.slot)),
        }
    }

    /// Sets every variable in `item` to its minimum, so that the term of a sum can be evaluated before
    /// all of its variables are drawn.
    fn assume_minimums(&mut self, item: &Node) {
        for node in item.subtree() {
            let (slot, bounds, places) = match node {
                Node::Atom(atom) => (atom.slot, &atom.bounds, atom.places()),
                Node::Sequence(sequence) => (sequence.slot, &sequence.count, 0),
                _ => continue,
            };
            let digits = bounds.evaluate(&self.values, places).map_or(0, |range| range.low);
            self.values[slot] = Number { digits, places };
        }
    }

    /// Makes one item, and makes it again while it runs into a dead end or breaks a rule. `seen` holds
    /// the earlier items if they must be distinct.
    fn item(&mut self, sequence: &'a Sequence, seen: &mut HashSet<InputValue>) -> Result<InputValue, DeadEnd> {
        let was_retrying = self.is_retrying;
        let attempts = if was_retrying { MAX_NESTED_ITEM_ATTEMPTS } else { MAX_ITEM_ATTEMPTS };
        let mut blamed_slot = sequence.slot;
        for attempt in 0..attempts {
            self.is_retrying = was_retrying || attempt > 0;
            let made = self.node(&sequence.item);
            self.is_retrying = was_retrying;
            match made {
                Ok(item) => {
                    if reads_as_sentinel(sequence, &item) {
                        continue;
                    }
                    if !sequence.rules.distinct || seen.insert(item.clone()) {
                        return Ok(item);
                    }
                }
                Err(DeadEnd::NoValue(slot)) if self.values_left > 0 => blamed_slot = slot,
                Err(dead_end) => return Err(dead_end),
            }
        }
        Err(DeadEnd::NoValue(blamed_slot))
    }

    /// Makes all `count` edges of a graph. Returns none if `sequence` is no graph.
    fn edges(&mut self, sequence: &Sequence, count: usize) -> Result<Vec<Edge<i128>>, DeadEnd> {
        let Some(rules) = sequence.rules.graph else { return Ok(Vec::new()) };
        let Some(vertices) = sequence.vertices() else { return Ok(Vec::new()) };
        let shape = match self.plan.shape {
            Shape::Mixed => self.random.pick(&MIXED_GRAPH_SHAPES),
            shape => shape,
        };
        let no_graph = || DeadEnd::NoValue(sequence.slot);
        let vertices = vertices.evaluate(&self.values, 0).ok_or_else(no_graph)?;
        let vertex_count = u64::try_from(vertices.len()).map_err(|_| no_graph())?;
        let edges = graph::make(rules, vertex_count as usize, count, shape, self.random).ok_or_else(no_graph)?;
        Ok(edges.into_iter().map(|edge| edge.map(|vertex| vertices.low + vertex as i128)).collect())
    }

    /// Makes a line that begins with the ends of `edge`, and draws its other fields.
    fn edge_row(&mut self, sequence: &'a Sequence, edge: Edge<i128>) -> Result<InputValue, DeadEnd> {
        let (from, to) = sequence.edge_atoms().ok_or(DeadEnd::NoValue(sequence.slot))?;
        // Bounds like `v: int u+1..n` want the smaller end first.
        let edge = if to.bounds.slots().contains(&from.slot) { edge.smaller_first() } else { edge };
        // The row and its two ends count as three values.
        self.values_left = self.values_left.saturating_sub(3);
        let fields = sequence.item.children();
        let mut parts = Vec::with_capacity(fields.len());
        parts.push(from.assign(&mut self.values, edge.from));
        parts.push(to.assign(&mut self.values, edge.to));
        for field in &fields[2..] {
            parts.push(self.node(field)?);
        }
        Ok(InputValue::Many(parts))
    }
}

/// The item of `sequence`, if the items are distinct atoms that all come from the same range and need
/// not avoid a sentinel. Such items can be drawn together.
fn distinct_atom(sequence: &Sequence) -> Option<&Atom> {
    let atom = sequence.item.as_atom()?;
    if !sequence.rules.distinct || sequence.rules.sentinel.is_some() {
        return None;
    }
    let depends_on_index = atom.bounds.slots().contains(&sequence.index_slot);
    if depends_on_index { None } else { Some(atom) }
}

/// Whether a reader would take `item` for the word or line that ends `sequence`.
fn reads_as_sentinel(sequence: &Sequence, item: &InputValue) -> bool {
    let Some(sentinel) = &sequence.rules.sentinel else { return false };
    let text = write::write(&sequence.item, item);
    let separator = if sequence.kind == SequenceKind::Lines { b'\n' } else { b' ' };
    text.split(|&byte| byte == separator).next() == Some(sentinel.as_bytes())
}
