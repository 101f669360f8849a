//! Makes a new input by changing a valid one a little.
//!
//! Inputs that are drawn afresh seldom have a rare answer, or pass a strict validator. The neighbours of one that does
//! often do, and they lie along the edges between answers, where wrong programs go wrong.

use super::edit::{self, InputEdit, Occurrence};
use super::model::{Atom, AtomKind, Description, InputValue, Node};
use super::random::Random;
use super::{read, write};

/// An edit may break a rule, so this many are tried.
const TRIES: usize = 10;

/// Numbers and letters that a program mentions. Values at them, and next to them, are likely to matter.
#[derive(Default)]
pub struct NotableValues {
    pub numbers: Vec<i128>,
    pub letters: Vec<char>,
}

impl Description {
    /// Returns a valid input that differs a little from `input`, if it finds one.
    pub fn vary(&self, input: &[u8], notable: &NotableValues, random: &mut Random) -> Option<Vec<u8>> {
        let original = read::read(self, input).ok()?;
        for _ in 0..TRIES {
            let mut value = original.clone();
            for _ in 0..random.pick(&[1, 1, 1, 2, 3]) {
                value = self.edit_at_random(&value, notable, random).unwrap_or(value);
            }
            let text = write::write(&self.root, &value);
            if value != original && read::read(self, &text).is_ok() {
                return Some(text);
            }
        }
        None
    }

    fn edit_at_random(&self, input: &InputValue, notable: &NotableValues, random: &mut Random) -> Option<InputValue> {
        let values = edit::values_by_slot(self, input);
        let mut nodes = self.root.subtree();
        nodes.retain(|node| match node {
            Node::Atom(atom) => !atom.bounds.is_exact(),
            Node::Sequence(sequence) => !sequence.count.is_exact(),
            _ => false,
        });
        let node = nodes.get(random.below(nodes.len()))?;
        let slot = node.as_atom().map(|atom| atom.slot).or(node.as_sequence().map(|sequence| sequence.slot))?;
        let own = &values[slot];
        let any_index = random.below(own.len());
        let index = random.pick(&[0, own.len().checked_sub(1)?, any_index, any_index]);
        let occurrence = Occurrence { slot, index };

        match node.as_atom() {
            Some(atom) if !self.variables[slot].is_size => {
                let to = new_value(atom, own[index], &values, notable, random);
                let edit = match random.below(8) {
                    0 => InputEdit::ReplaceInVariable { slot, from: own[index], to },
                    1 => InputEdit::Set { slot, occurrences: index..index + 1 + random.below(own.len()), to },
                    2 => InputEdit::Redraw { odds: own.len().max(2), random },
                    _ => InputEdit::set_one(occurrence, to),
                };
                edit::apply(self, input, edit)
            }
            _ => {
                let length = usize::try_from(own[index]).ok()?;
                let count = if random.one_in(2) { 1 } else { 1 + random.below(length) };
                if random.one_in(2) {
                    return edit::apply(self, input, InputEdit::Grow { size: occurrence, count });
                }
                let start = random.below(length.checked_sub(count)? + 1);
                edit::apply(self, input, InputEdit::Remove { size: occurrence, items: start..start + count })
            }
        }
    }
}

/// A value for `atom`, which the edit then moves into its bounds. `values` are all of the input's, by slot.
fn new_value(atom: &Atom, old: i128, values: &[Vec<i128>], notable: &NotableValues, random: &mut Random) -> i128 {
    let choices = match &atom.kind {
        AtomKind::Letter(letters) => {
            let mentioned: Vec<usize> =
                notable.letters.iter().filter_map(|letter| letters.binary_search(letter).ok()).collect();
            if !mentioned.is_empty() && random.one_in(2) {
                return random.pick(&mentioned) as i128 + random.pick(&[-1, 0, 0, 0, 1]);
            }
            letters.len()
        }
        AtomKind::Word(words) => words.len(),
        AtomKind::Integer | AtomKind::Decimal { .. } => return new_number(old, values, notable, random),
    };
    random.below(choices) as i128
}

fn new_number(old: i128, values: &[Vec<i128>], notable: &NotableValues, random: &mut Random) -> i128 {
    // Bounds are at most this far from zero, so an edit turns it into one of them.
    const BEYOND_BOUNDS: i128 = 10i128.pow(36);
    let mut other_value = || {
        let of_variable = &values[random.below(values.len())];
        of_variable.get(random.below(of_variable.len())).copied().unwrap_or(old)
    };
    let (first, second) = (other_value(), other_value());
    let nudge = random.pick(&[-1, 0, 0, 1]);
    match random.below(10) {
        0 | 1 => old + random.pick(&[-2, -1, -1, 1, 1, 2]),
        2 => first + nudge,
        3 => random.pick(&[first + second, first - second]) + nudge,
        4 => random.pick(&[first * 2, first / 2, -old]) + nudge,
        5 if !notable.numbers.is_empty() => random.pick(&notable.numbers) + nudge,
        6 => random.pick(&[-BEYOND_BOUNDS, BEYOND_BOUNDS]),
        7 => 10i128.pow(random.below(old.abs().max(1).ilog10() as usize + 2) as u32) * old.signum() + nudge,
        8 => random.between(-3, 10),
        _ => random.between(0, 2 * old.abs() + 10) * if old < 0 { -1 } else { 1 },
    }
}
