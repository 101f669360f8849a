//! What a new item of a sequence must not be: one that is there already, or the sequence's sentinel.

use std::collections::HashSet;

use crate::input::model::{Atom, InputValue, Sequence, SequenceKind, SequenceRules};
use crate::input::write;

/// The items of a sequence so far, as far as they must be distinct.
#[derive(Default)]
pub struct SeenItems {
    whole: HashSet<InputValue>,
    /// The index of a rule like `distinct(x, y)`, and those fields of an item.
    keys: HashSet<(usize, Vec<InputValue>)>,
}

impl SeenItems {
    /// Adds `item` unless it repeats an earlier one against `rules`. Returns whether it was added.
    pub fn insert(&mut self, rules: &SequenceRules, item: &InputValue) -> bool {
        let fields = rules.distinct_keys.iter().map(|key| key.of(item).into_iter().cloned().collect());
        let keys: Vec<(usize, Vec<InputValue>)> = fields.enumerate().collect();
        if keys.iter().any(|key| self.keys.contains(key)) || (rules.distinct && !self.whole.insert(item.clone())) {
            return false;
        }
        self.keys.extend(keys);
        true
    }
}

/// The item of `sequence`, if the items are distinct atoms that all come from the same range and need
/// not avoid a sentinel. Such items can be drawn together.
pub fn distinct_atom(sequence: &Sequence) -> Option<&Atom> {
    let atom = sequence.item.as_atom()?;
    if !sequence.rules.distinct || sequence.rules.sentinel.is_some() || !sequence.rules.each.is_empty() {
        return None;
    }
    let depends_on_index = atom.bounds.slots().contains(&sequence.index_slot);
    if depends_on_index { None } else { Some(atom) }
}

/// Whether a reader would take `item` for the word or line that ends `sequence`.
pub fn reads_as_sentinel(sequence: &Sequence, item: &InputValue) -> bool {
    let Some(sentinel) = &sequence.rules.sentinel else { return false };
    let text = write::write(&sequence.item, item);
    let separator = if sequence.kind == SequenceKind::Lines { b'\n' } else { b' ' };
    text.split(|&byte| byte == separator).next() == Some(sentinel.as_bytes())
}
