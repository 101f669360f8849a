//! Changes an input in one way, and then repairs what depends on the change: lengths, counts and
//! values that have left their bounds.

use std::ops::Range;

use super::expr::{Bounds, Interval, Number, Slot};
use super::graph;
use super::model::{Atom, AtomKind, Description, InputValue, Node, Sequence};
use super::random::Random;
use super::values::Values;

/// One of the values that a variable has in an input. In repeated lines, a variable has many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub slot: Slot,
    /// Which of the variable's values this is, counting from 0 in reading order.
    pub index: usize,
}

/// One change to an input.
pub enum InputEdit<'a> {
    /// Lowers a size, by removing the `items` with these indexes from everything that it counts.
    Remove { size: Occurrence, items: Range<usize> },
    /// Gives these occurrences of a variable a new value.
    Set { slot: Slot, occurrences: Range<usize>, to: i128 },
    /// Replaces a value wherever this variable has it.
    ReplaceInVariable { slot: Slot, from: i128, to: i128 },
    /// Replaces a value in every integer that is no size.
    ReplaceEverywhere { from: i128, to: i128 },
    /// Raises a size by `count`. What it counts gains as many items, which repeat its last ones.
    Grow { size: Occurrence, count: usize },
    /// Gives each value that is no size what this function makes of it.
    Map(&'a dyn Fn(Occurrence, i128) -> i128),
    /// Sorts the items in every occurrence of this sequence.
    Sort(Slot),
    /// Draws each value that is no size again, with a chance of one in `odds`.
    Redraw { random: &'a mut Random, odds: usize },
}

impl InputEdit<'_> {
    /// The edit that gives one occurrence a new value.
    pub fn set_one(occurrence: Occurrence, to: i128) -> Self {
        Self::Set { slot: occurrence.slot, occurrences: occurrence.index..occurrence.index + 1, to }
    }
}

/// Lists the values of each variable in reading order, by slot. A sequence's values are its lengths.
pub fn values_by_slot(description: &Description, input: &InputValue) -> Vec<Vec<i128>> {
    let mut values = vec![Vec::new(); description.variables.len()];
    collect_values(&description.root, input, &mut values);
    values
}

fn collect_values(node: &Node, value: &InputValue, values: &mut [Vec<i128>]) {
    match node {
        Node::Atom(atom) => values[atom.slot].push(value.number()),
        Node::Literal(_) | Node::Condition(_) => {}
        Node::Row(children) | Node::Block(children) => {
            for (child, part) in children.iter().zip(value.parts()) {
                collect_values(child, part, values);
            }
        }
        Node::Either(rows) => {
            let (index, row) = value.chosen_row();
            collect_values(&rows[index], row, values);
        }
        Node::Sequence(sequence) => {
            values[sequence.slot].push(value.parts().len() as i128);
            for item in value.parts() {
                collect_values(&sequence.item, item, values);
            }
        }
    }
}

/// Returns the edited input, or `None` if it plainly cannot be repaired. The result may still be
/// invalid, which only reading it can tell.
pub fn apply(description: &Description, input: &InputValue, edit: InputEdit<'_>) -> Option<InputValue> {
    let variable_count = description.variables.len();
    let mut editor = InputEditor {
        description,
        edit,
        values: Values::new(description),
        occurrence_counts: vec![0; variable_count],
        is_removing: false,
        edge_count_fixes: Vec::new(),
        last_redrawn: 0,
    };
    let edited = editor.node(&description.root, input)?;
    match editor.edge_count_fixes.as_slice() {
        [] => Some(edited),
        [fix] => apply(description, &edited, InputEdit::set_one(fix.variable, fix.value)),
        _ => None,
    }
}

/// A new value for the variable that counts a graph's edges, after the graph lost some with its
/// vertices. The variable comes before the graph, so it takes a second pass to set it.
struct EdgeCountFix {
    variable: Occurrence,
    value: i128,
}

/// Whether the labels in some items have been adjusted to a removal. A label is a value that refers
/// to one of the things that a size counts, like `u` in `u: int 1..n`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelState {
    Original,
    Renumbered,
}

/// The state of one pass over an input, which copies it with an edit. Its methods return `None` if
/// the input cannot be repaired.
struct InputEditor<'a> {
    description: &'a Description,
    edit: InputEdit<'a>,
    /// Those of the edited input.
    values: Values,
    /// How often each variable has occurred so far, by slot.
    occurrence_counts: Vec<usize>,
    /// Whether the latest occurrence of the size in [`InputEdit::Remove`] is the one to lower.
    is_removing: bool,
    edge_count_fixes: Vec<EdgeCountFix>,
    /// The value that [`InputEdit::Redraw`] gave to the previous atom.
    last_redrawn: i128,
}

impl InputEditor<'_> {
    /// Notes that a variable occurs here, and returns the index of this occurrence.
    fn count_occurrence(&mut self, slot: Slot) -> usize {
        let index = self.occurrence_counts[slot];
        self.occurrence_counts[slot] += 1;
        if let InputEdit::Remove { size, .. } = self.edit
            && size.slot == slot
        {
            self.is_removing = size.index == index;
        }
        index
    }

    /// The size that is lowered in this part of the input, and the indexes of the items that it loses.
    fn current_removal(&self) -> Option<(Slot, Range<usize>)> {
        match &self.edit {
            InputEdit::Remove { size, items } if self.is_removing => Some((size.slot, items.clone())),
            _ => None,
        }
    }

    /// The labels of the removed items, if `bounds` run up to the size that is lowered.
    fn removed_labels(&self, bounds: &Bounds) -> Option<Range<i128>> {
        let (size_slot, items) = self.current_removal()?;
        let high = bounds.high.as_variable_plus_constant()?;
        if high.slot != size_slot {
            return None;
        }
        // Labels that run up to `n-1` are taken to count from 0, and those up to `n` from 1.
        let first_label = if high.constant < 0 { 0 } else { 1 };
        Some(first_label + items.start as i128..first_label + items.end as i128)
    }

    fn node(&mut self, node: &Node, value: &InputValue) -> Option<InputValue> {
        match node {
            Node::Atom(atom) => self.atom(atom, value.number(), LabelState::Original),
            Node::Literal(_) | Node::Condition(_) => Some(value.clone()),
            Node::Row(children) | Node::Block(children) => {
                let mut parts = Vec::with_capacity(children.len());
                for (child, part) in children.iter().zip(value.parts()) {
                    parts.push(self.node(child, part)?);
                }
                Some(InputValue::Many(parts))
            }
            Node::Either(rows) => {
                let (index, row) = value.chosen_row();
                let row = self.node(&rows[index], row)?;
                Some(InputValue::choice(index, row))
            }
            Node::Sequence(sequence) => self.sequence(sequence, value.parts()),
        }
    }

    /// Edits one value, and moves the result into the atom's bounds.
    fn atom(&mut self, atom: &Atom, old: i128, labels: LabelState) -> Option<InputValue> {
        let occurrence = self.count_occurrence(atom.slot);
        let this = Occurrence { slot: atom.slot, index: occurrence };
        let is_size = self.description.variables[atom.slot].is_size;
        let is_integer = matches!(atom.kind, AtomKind::Integer);
        let range = atom.range(&self.values)?;
        if range.is_empty() {
            return None;
        }
        let new = match &mut self.edit {
            InputEdit::Remove { size, items } if size.slot == atom.slot && self.is_removing => {
                let lowered = old - items.len() as i128;
                if lowered < range.low {
                    return None;
                }
                lowered
            }
            InputEdit::Remove { .. } if labels == LabelState::Original && !is_size => {
                match self.removed_labels(&atom.bounds) {
                    Some(removed) => renumber_label(old, removed),
                    None => old,
                }
            }
            InputEdit::Set { slot, occurrences, to } if *slot == atom.slot && occurrences.contains(&occurrence) => *to,
            InputEdit::ReplaceInVariable { slot, from, to } if *slot == atom.slot && *from == old => *to,
            InputEdit::ReplaceEverywhere { from, to } if is_integer && !is_size && *from == old => *to,
            InputEdit::Grow { size, count } if *size == this => old + *count as i128,
            InputEdit::Map(map) if !is_size => map(this, old),
            InputEdit::Redraw { random, odds } if !is_size => {
                self.last_redrawn = redraw(old, self.last_redrawn, range, *odds, random);
                self.last_redrawn
            }
            _ => old,
        };
        Some(self.values.assign(atom, range.clamp(new), range))
    }

    /// Decides which items a sequence keeps and in what order, and then edits each of them.
    fn sequence(&mut self, sequence: &Sequence, old: &[InputValue]) -> Option<InputValue> {
        let this = Occurrence { slot: sequence.slot, index: self.count_occurrence(sequence.slot) };
        let lengths = sequence.count.evaluate(&self.values, 0)?;
        let max_length = lengths.high.max(0) as usize;

        if let Some(rules) = sequence.rules.graph
            && let Some(vertices) = sequence.vertices()
            && let Some(removed) = self.removed_labels(&vertices)
        {
            let rows = graph::remove_vertices(rules, old, removed);
            if rows.len() as i128 != lengths.high {
                self.fix_edge_count_later(sequence, rows.len())?;
            }
            return self.items(sequence, rows.iter().collect(), lengths.low, LabelState::Renumbered);
        }

        let mut kept: Vec<&InputValue> = old.iter().collect();
        self.remove_items(sequence, &mut kept)?;

        // Renumbering distinct labels one by one could make two of them equal.
        if sequence.rules.distinct
            && let Some(atom) = sequence.item.as_atom()
            && self.removed_labels(&atom.bounds).is_some()
        {
            let lowered = lower_distinct(&kept, atom.range(&self.values)?.high);
            let kept = lowered.iter().take(max_length).collect();
            return self.items(sequence, kept, lengths.low, LabelState::Renumbered);
        }

        if matches!(self.edit, InputEdit::Sort(slot) if slot == sequence.slot) {
            kept.sort_unstable();
        }
        if let InputEdit::Grow { size, count } = self.edit {
            let wanted = if size == this { old.len() + count } else { usize::try_from(lengths.low).ok()? };
            repeat_last_items(&mut kept, wanted.min(max_length));
        }
        kept.truncate(max_length);
        self.items(sequence, kept, lengths.low, LabelState::Original)
    }

    /// Notes the value that the variable that counts this graph's edges must get, if there is such a variable.
    fn fix_edge_count_later(&mut self, sequence: &Sequence, edge_count: usize) -> Option<()> {
        if let Some(count) = sequence.count_variable() {
            let latest = self.occurrence_counts[count.slot].checked_sub(1)?;
            let variable = Occurrence { slot: count.slot, index: latest };
            self.edge_count_fixes.push(EdgeCountFix { variable, value: edge_count as i128 - count.constant });
        }
        Some(())
    }

    /// Takes the removed items out of `items`, if the size that is lowered counts this sequence.
    fn remove_items(&self, sequence: &Sequence, items: &mut Vec<&InputValue>) -> Option<()> {
        let Some((size_slot, removed)) = self.current_removal() else { return Some(()) };
        // A sequence of `n-1` items is taken to lack the first of the `n`, as a list of parents lacks the root.
        let shift = match sequence.count_variable() {
            Some(count) if count.slot == size_slot => count.constant.min(0),
            _ if sequence.slot == size_slot => 0,
            _ => return Some(()),
        };
        let last_start = items.len().checked_sub(removed.len())?;
        let shifted_start = (removed.start as i128 + shift).max(0) as usize;
        let start = shifted_start.min(last_start);
        items.drain(start..start + removed.len());
        Some(())
    }

    /// Edits each of the items that a sequence keeps.
    fn items(
        &mut self,
        sequence: &Sequence,
        kept: Vec<&InputValue>,
        min_length: i128,
        labels: LabelState,
    ) -> Option<InputValue> {
        // A count that the second pass will correct says nothing yet.
        if (kept.len() as i128) < min_length && self.edge_count_fixes.is_empty() {
            return None;
        }
        let mut items = Vec::with_capacity(kept.len());
        for (index, old) in kept.into_iter().enumerate() {
            self.values.begin_item(sequence, index);
            let item = match &sequence.item {
                Node::Atom(atom) => self.atom(atom, old.number(), labels)?,
                Node::Row(fields) if labels == LabelState::Renumbered => self.renumbered_edge_row(fields, old)?,
                node => self.node(node, old)?,
            };
            items.push(item);
        }
        self.values[sequence.slot] = Number::whole(items.len() as i128);
        Some(InputValue::Many(items))
    }

    /// Edits a line of a graph whose first two fields, the ends of an edge, are renumbered already.
    fn renumbered_edge_row(&mut self, fields: &[Node], row: &InputValue) -> Option<InputValue> {
        let mut parts = Vec::with_capacity(fields.len());
        for (index, (field, old)) in fields.iter().zip(row.parts()).enumerate() {
            let part = match field {
                Node::Atom(end) if index < 2 => self.atom(end, old.number(), LabelState::Renumbered)?,
                _ => self.node(field, old)?,
            };
            parts.push(part);
        }
        Some(InputValue::Many(parts))
    }
}

/// Makes `items` as long as `length`, by repeating as many of its last ones as are missing. A list that has to grow
/// more than tenfold is left as it is, since its length may follow from a product or a power.
fn repeat_last_items(items: &mut Vec<&InputValue>, length: usize) {
    let period = length.saturating_sub(items.len()).min(items.len());
    if period == 0 || length > 10 * items.len() {
        return;
    }
    while items.len() < length {
        items.push(items[items.len() - period]);
    }
}

/// Closes the gap that the `removed` labels leave. A removed label becomes the one before the gap.
fn renumber_label(label: i128, removed: Range<i128>) -> i128 {
    if label < removed.start {
        label
    } else if label < removed.end {
        removed.start - 1
    } else {
        label - (removed.end - removed.start)
    }
}

/// Lowers distinct values only as far as it takes to make them all at most `high`. They stay distinct,
/// and any two compare as before.
fn lower_distinct(items: &[&InputValue], high: i128) -> Vec<InputValue> {
    let mut sorted: Vec<i128> = items.iter().map(|item| item.number()).collect();
    sorted.sort_unstable();
    let mut lowered = Vec::with_capacity(items.len());
    for item in items {
        let number = item.number();
        let smaller_count = sorted.partition_point(|&other| other < number);
        let greater_count = sorted.len() - 1 - smaller_count;
        lowered.push(InputValue::Number(number.min(high - greater_count as i128)));
    }
    lowered
}

/// Returns a new value with a chance of one in `odds`, and otherwise `old`. It favours values that
/// often matter to a bug: the `previous` value again, the bounds, and small numbers.
fn redraw(old: i128, previous: i128, range: Interval, odds: usize, random: &mut Random) -> i128 {
    let changes = random.one_in(odds);
    let roll = random.below(8);
    if !changes {
        return old;
    }
    let is_wide = range.high - range.low > 20;
    match roll {
        0 => previous,
        1 if is_wide => random.pick(&[range.low, range.high]),
        2..=4 if is_wide => range.clamp(0) + random.between(-5, 5),
        _ => random.within(range),
    }
}
