//! Makes strings, lists and repeated lines, with the rules that hold among their items.

use super::{DeadEnd, InputGenerator, SumAllowance};
use crate::input::expr::{Expr, Interval, Number, Slot};
use crate::input::generate::draw::{self, ItemPosition};
use crate::input::generate::item_rules::{SeenItems, distinct_atom, reads_as_sentinel};
use crate::input::generate::letters::PatternWalk;
use crate::input::graph::{self, Edge};
use crate::input::model::{Atom, InputValue, Node, Sequence, SortOrder};
use crate::input::plan::{Scale, Shape};

const MAX_ITEM_ATTEMPTS: usize = 60;
/// The attempts at an item inside one that is itself being retried. They are few because they multiply.
const MAX_NESTED_ITEM_ATTEMPTS: usize = 3;
/// The shapes that a graph may get in [`Shape::Mixed`].
const MIXED_GRAPH_SHAPES: [Shape; 7] =
    [Shape::Random, Shape::Random, Shape::Path, Shape::Star, Shape::Sorted, Shape::Alternating, Shape::Max];

/// How the items of a sequence divide a limited sum among them.
#[derive(Clone, Copy)]
enum SumSharing {
    /// Each item may take an equal part of what is left.
    Even,
    /// Each item may take all but the least that the later ones need.
    Greedy,
}

impl<'a> InputGenerator<'a> {
    pub(super) fn sequence(&mut self, sequence: &'a Sequence) -> Result<InputValue, DeadEnd> {
        let lengths = self.allowed_range(sequence.slot, &sequence.count, 0)?;
        let count = self.draw(sequence.slot, lengths);
        if count > self.values_left as i128 {
            return Err(DeadEnd::TooLarge(sequence.slot));
        }
        let mut count = usize::try_from(count).map_err(|_| DeadEnd::NoValue(sequence.slot))?;
        let rules = &sequence.rules;
        if let Some(pattern) = &rules.pattern {
            let allowed = lengths.low.max(0) as usize..=lengths.high.min(self.values_left as i128) as usize;
            count = pattern.nearest_length(count, allowed).ok_or(DeadEnd::NoValue(sequence.slot))?;
        }

        let outer_position = self.position;
        let checkpoint = self.values.checkpoint();
        let items = match distinct_atom(sequence) {
            Some(atom) => self.distinct_items(atom, count),
            None => self.items(sequence, count),
        };
        self.position = outer_position;
        let mut items = items?;

        match rules.order {
            Some(SortOrder::Ascending) => items.sort_by(|a, b| rules.compare(a, b)),
            Some(SortOrder::Descending) => items.sort_by(|a, b| rules.compare(b, a)),
            None => {}
        }
        if rules.shape == Some(Shape::Equal)
            && let Some(first) = items.first().cloned()
        {
            items.fill(first);
        }
        let is_rearranged = rules.order.is_some() || rules.shape.is_some() || distinct_atom(sequence).is_some();
        if is_rearranged && self.values.has_histories() {
            self.values.go_back(&checkpoint);
            self.values.replay_items(sequence, &items);
        }
        self.values[sequence.slot] = Number::whole(count as i128);
        Ok(InputValue::Many(items))
    }

    /// Makes `count` different values of `atom` all at once.
    fn distinct_items(&mut self, atom: &Atom, count: usize) -> Result<Vec<InputValue>, DeadEnd> {
        let numbers = self.distinct_numbers(atom, count)?;
        self.values_left -= count;
        Ok(numbers.into_iter().map(InputValue::Number).collect())
    }

    fn distinct_numbers(&mut self, atom: &Atom, count: usize) -> Result<Vec<i128>, DeadEnd> {
        let range = atom.range(&self.values).ok_or(DeadEnd::NoValue(atom.slot))?;
        if range.len() < count as i128 {
            return Err(DeadEnd::NoValue(atom.slot));
        }
        let shape = if self.is_retrying { Shape::Random } else { self.samplers[atom.slot].shape() };
        self.has_left_shape |= shape == Shape::Equal && count > 1;
        let mut numbers = draw::distinct_numbers(range, count, shape, self.random);
        if count > 0
            && let Some(end) = self.take_aim(atom.slot, range)
            && !numbers.contains(&end)
        {
            numbers[0] = end;
        }
        Ok(numbers)
    }

    /// Draws all values of each field that `distinct(x)` is about. One by one, the last few would hardly be found.
    fn distinct_columns(&mut self, sequence: &Sequence, count: usize) -> Result<Vec<(Slot, Vec<i128>)>, DeadEnd> {
        let mut columns = Vec::new();
        for atom in sequence.distinct_fields() {
            if atom.bounds.slots().iter().all(|&slot| slot < sequence.index_slot) {
                columns.push((atom.slot, self.distinct_numbers(atom, count)?));
            }
        }
        Ok(columns)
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
        let mut seen = SeenItems::default();
        let columns = self.distinct_columns(sequence, count)?;
        let mut walk = sequence.rules.pattern.as_ref().map(|pattern| PatternWalk::new(pattern, count));
        for index in 0..count {
            self.values.begin_item(sequence, index);
            self.position = ItemPosition { index, count };
            for (slot, column) in &columns {
                self.prescribed[*slot] = Some(column[index]);
            }
            if let Some(walk) = &mut walk
                && let Node::Atom(letter) = &sequence.item
            {
                let alphabet = self.allowed_range(letter.slot, &letter.bounds, 0)?;
                let wanted = self.draw(letter.slot, alphabet) as usize;
                self.prescribed[letter.slot] = Some(walk.take(wanted, self.random) as i128);
            }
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
    fn item(&mut self, sequence: &'a Sequence, seen: &mut SeenItems) -> Result<InputValue, DeadEnd> {
        let was_retrying = self.is_retrying;
        let attempts = if was_retrying { MAX_NESTED_ITEM_ATTEMPTS } else { MAX_ITEM_ATTEMPTS };
        let checkpoint = self.values.checkpoint();
        let mut blamed = DeadEnd::NoValue(sequence.slot);
        for attempt in 0..attempts {
            self.is_retrying = was_retrying || attempt > 0;
            self.has_left_shape |= attempt > 0;
            self.values.go_back(&checkpoint);
            let made = self.finished_node(&sequence.item, &sequence.rules.each);
            self.is_retrying = was_retrying;
            match made {
                Ok(item) if !reads_as_sentinel(sequence, &item) && seen.insert(&sequence.rules, &item) => {
                    return Ok(item);
                }
                Ok(_) => {}
                Err(dead_end @ (DeadEnd::NoValue(_) | DeadEnd::Unmet(_))) if self.values_left > 0 => blamed = dead_end,
                Err(dead_end) => return Err(dead_end),
            }
        }
        Err(blamed)
    }

    /// Makes all `count` edges of a graph. Returns none if `sequence` is no graph.
    fn edges(&mut self, sequence: &Sequence, count: usize) -> Result<Vec<Edge<i128>>, DeadEnd> {
        let Some(rules) = sequence.rules.graph else { return Ok(Vec::new()) };
        let Some(vertices) = sequence.vertices() else { return Ok(Vec::new()) };
        let shape = match sequence.rules.shape.unwrap_or(self.plan.shape) {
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
        let checkpoint = self.values.checkpoint();
        parts.push(self.values.assign(from, edge.from, Interval::exactly(edge.from)));
        parts.push(self.values.assign(to, edge.to, Interval::exactly(edge.to)));
        for field in &fields[2..] {
            parts.push(self.node(field)?);
        }
        let mut row = InputValue::Many(parts);
        self.values.update(&sequence.item, &mut row, &checkpoint);
        Ok(row)
    }
}
