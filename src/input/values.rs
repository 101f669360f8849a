//! What the variables of a description hold, at one point of an input that is being read, made or edited.

use std::cell::Cell;
use std::ops::{Index, IndexMut, Range};

use super::expr::{Interval, Number, Slot};
use super::model::{Atom, Description, InputValue, Node, Sequence};

/// How many items the sums, counts and `for`s of one input may look at together.
pub const MAX_STEPS: usize = 200_000_000;

/// The current value of each variable, and every earlier value of those that expressions look back at.
#[derive(Default)]
pub struct Values {
    /// By slot.
    current: Vec<Number>,
    /// By slot. It is empty if the description looks back at nothing.
    histories: Vec<Option<History>>,
    /// By the slot of a sequence's index: the histories inside that sequence, each with the sequence's level in it.
    histories_inside: Vec<Vec<(Slot, usize)>>,
    steps: Cell<usize>,
}

/// All values that one atom has had, and the items of the sequences around it in which it had them.
///
/// The outermost of those sequences is level 0. For the letters of a grid, level 0 is the rows and level 1 the columns.
#[derive(Default)]
pub struct History {
    /// As in an [`InputValue`], so a word or a letter is its index among the choices.
    pub digits: Vec<i128>,
    /// The range that each was allowed.
    pub ranges: Vec<Interval>,
    /// The sum of the values up to and including each one, unless that has overflowed.
    sums: Vec<Option<i128>>,
    /// For each level, where each of its items begins in the next level, or else in `digits`.
    item_starts: Vec<Vec<usize>>,
    /// What a word or a letter counts as in an expression, by its index. It is empty for numbers.
    codes: Vec<i128>,
    pub places: u32,
}

/// Some neighbouring items of one level of a [`History`]. Below the last level, they are single values.
pub struct HistoryPart {
    level: usize,
    items: Range<usize>,
}

/// The lengths of all histories at some moment, to go back to.
pub struct Checkpoint(Vec<(usize, Vec<usize>)>);

impl Values {
    pub fn new(description: &Description) -> Self {
        let variables = &description.variables;
        let mut values = Self { current: vec![Number::default(); variables.len()], ..Self::default() };
        if !variables.iter().any(|variable| variable.has_history) {
            return values;
        }
        values.histories.resize_with(variables.len(), || None);
        values.histories_inside.resize(variables.len(), Vec::new());
        for atom in description.root.subtree().into_iter().filter_map(Node::as_atom) {
            let variable = &variables[atom.slot];
            if !variable.has_history {
                continue;
            }
            for (level, &index_slot) in variable.enclosing.iter().enumerate() {
                values.histories_inside[index_slot].push((atom.slot, level));
            }
            values.histories[atom.slot] = Some(History {
                item_starts: vec![Vec::new(); variable.enclosing.len()],
                codes: variable.codes.clone(),
                places: atom.places(),
                ..History::default()
            });
        }
        values
    }

    pub fn get(&self, slot: Slot) -> Option<Number> {
        self.current.get(slot).copied()
    }

    pub fn history(&self, slot: Slot) -> Option<&History> {
        self.histories.get(slot)?.as_ref()
    }

    pub fn has_histories(&self) -> bool {
        !self.histories.is_empty()
    }

    /// Notes that the item of `sequence` with this index begins. The index counts from 0.
    pub fn begin_item(&mut self, sequence: &Sequence, index: usize) {
        self.current[sequence.index_slot] = Number::whole(index as i128 + 1);
        let Some(inside) = self.histories_inside.get(sequence.index_slot) else { return };
        for &(slot, level) in inside {
            if let Some(history) = &mut self.histories[slot] {
                let start = history.length_of_level(level + 1);
                history.item_starts[level].push(start);
            }
        }
    }

    /// Makes `digits`, which was taken from `range`, the next value of `atom`. Returns it as a part of an input.
    pub fn assign(&mut self, atom: &Atom, digits: i128, range: Interval) -> InputValue {
        self.current[atom.slot] = Number { digits, places: atom.places() };
        if let Some(Some(history)) = self.histories.get_mut(atom.slot) {
            history.digits.push(digits);
            history.ranges.push(range);
            history.add_up_from(history.digits.len() - 1);
        }
        InputValue::Number(digits)
    }

    /// Overwrites the values in a variable's history from `start` on.
    pub fn overwrite(&mut self, slot: Slot, start: usize, digits: &[i128]) {
        let Some(Some(history)) = self.histories.get_mut(slot) else { return };
        history.digits[start..start + digits.len()].copy_from_slice(digits);
        history.add_up_from(start);
        if let Some(&last) = history.digits.last() {
            self.current[slot].digits = last;
        }
    }

    /// Counts `count` more steps. Returns `None` once there have been too many.
    pub fn spend(&self, count: usize) -> Option<()> {
        self.steps.set(self.steps.get().saturating_add(count));
        (self.steps.get() <= MAX_STEPS).then_some(())
    }

    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let lengths = |history: &History| (history.digits.len(), history.item_starts.iter().map(Vec::len).collect());
        Checkpoint(self.histories.iter().flatten().map(lengths).collect())
    }

    /// Forgets all that the histories have gained since `checkpoint`.
    pub fn go_back(&mut self, checkpoint: &Checkpoint) {
        for (history, (length, item_counts)) in self.histories.iter_mut().flatten().zip(&checkpoint.0) {
            history.digits.truncate(*length);
            history.ranges.truncate(*length);
            history.sums.truncate(*length);
            for (starts, &count) in history.item_starts.iter_mut().zip(item_counts) {
                starts.truncate(count);
            }
        }
    }

    /// Goes through a finished part of an input, as if it were read.
    pub fn replay(&mut self, node: &Node, value: &InputValue) {
        match node {
            Node::Atom(atom) => {
                let range = atom.range(self).unwrap_or(Interval::exactly(value.number()));
                self.assign(atom, value.number(), range);
            }
            Node::Literal(_) | Node::Condition(_) => {}
            Node::Row(children) | Node::Block(children) => {
                for (child, part) in children.iter().zip(value.parts()) {
                    self.replay(child, part);
                }
            }
            Node::Either(rows) => {
                let (index, row) = value.chosen_row();
                self.replay(&rows[index], row);
            }
            Node::Sequence(sequence) => self.replay_items(sequence, value.parts()),
        }
    }

    pub fn replay_items(&mut self, sequence: &Sequence, items: &[InputValue]) {
        for (index, item) in items.iter().enumerate() {
            self.begin_item(sequence, index);
            self.replay(&sequence.item, item);
        }
        self.current[sequence.slot] = Number::whole(items.len() as i128);
    }

    /// Copies into `value`, which was made since `checkpoint`, whatever [`Self::overwrite`] has changed meanwhile.
    pub fn update(&self, node: &Node, value: &mut InputValue, checkpoint: &Checkpoint) {
        if !self.has_histories() {
            return;
        }
        let mut lengths = checkpoint.0.iter().map(|(length, _)| *length);
        let start_of = |history: &Option<History>| history.as_ref().and_then(|_| lengths.next()).unwrap_or(0);
        let mut positions: Vec<usize> = self.histories.iter().map(start_of).collect();
        self.update_from(node, value, &mut positions);
    }

    /// `positions` holds, by slot, where in its history each variable's next value is.
    fn update_from(&self, node: &Node, value: &mut InputValue, positions: &mut [usize]) {
        match (node, value) {
            (Node::Atom(atom), InputValue::Number(digits)) => {
                if let Some(history) = self.history(atom.slot) {
                    *digits = history.digits[positions[atom.slot]];
                    positions[atom.slot] += 1;
                }
            }
            (Node::Row(children) | Node::Block(children), InputValue::Many(parts)) => {
                for (child, part) in children.iter().zip(parts) {
                    self.update_from(child, part, positions);
                }
            }
            (Node::Either(rows), InputValue::Many(parts)) => {
                let index = parts[0].number() as usize;
                self.update_from(&rows[index], &mut parts[1], positions);
            }
            (Node::Sequence(sequence), InputValue::Many(items)) => {
                for item in items {
                    self.update_from(&sequence.item, item, positions);
                }
            }
            _ => {}
        }
    }
}

impl Index<Slot> for Values {
    type Output = Number;

    fn index(&self, slot: Slot) -> &Number {
        &self.current[slot]
    }
}

impl IndexMut<Slot> for Values {
    fn index_mut(&mut self, slot: Slot) -> &mut Number {
        &mut self.current[slot]
    }
}

impl History {
    /// What the value at `position` counts as in an expression.
    pub fn code_at(&self, position: usize) -> i128 {
        let digits = self.digits[position];
        if self.codes.is_empty() { digits } else { self.codes[digits as usize] }
    }

    pub fn sum(&self, positions: Range<usize>) -> Option<i128> {
        let sum_before = |end: usize| if end == 0 { Some(0) } else { self.sums[end - 1] };
        sum_before(positions.end)?.checked_sub(sum_before(positions.start)?)
    }

    fn add_up_from(&mut self, start: usize) {
        self.sums.truncate(start);
        for position in start..self.digits.len() {
            let before = self.sums.last().copied().unwrap_or(Some(0));
            self.sums.push(before.and_then(|sum| sum.checked_add(self.code_at(position))));
        }
    }

    fn length_of_level(&self, level: usize) -> usize {
        self.item_starts.get(level).map_or(self.digits.len(), Vec::len)
    }

    /// What lies inside the latest item of each of the first `levels` levels.
    pub fn latest(&self, levels: usize) -> Option<HistoryPart> {
        let mut part = HistoryPart { level: 0, items: 0..self.length_of_level(0) };
        for _ in 0..levels {
            part = self.item(&part, part.items.len() as i128)?;
        }
        Some(part)
    }

    /// What lies inside one item of `part`. `index` counts from 1.
    pub fn item(&self, part: &HistoryPart, index: i128) -> Option<HistoryPart> {
        if !(1..=part.items.len() as i128).contains(&index) {
            return None;
        }
        let item = part.items.start + index as usize - 1;
        Some(self.inside(part.level, item..item + 1))
    }

    /// The positions of all values in `part`.
    pub fn positions(&self, mut part: HistoryPart) -> Range<usize> {
        while part.level < self.item_starts.len() {
            part = self.inside(part.level, part.items);
        }
        part.items
    }

    fn inside(&self, level: usize, items: Range<usize>) -> HistoryPart {
        let end_of_next = self.length_of_level(level + 1);
        let start_of = |item: usize| self.item_starts[level].get(item).copied().unwrap_or(end_of_next);
        HistoryPart { level: level + 1, items: start_of(items.start)..start_of(items.end) }
    }
}
