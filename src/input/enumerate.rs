//! Lists every input of a description that allows only a few.

use super::expr::{Interval, Number};
use super::model::{Description, InputValue, Node};
use super::values::Values;
use super::{read, write};

/// Rules and conditions may refuse this many combinations of values for each input that is allowed.
const TRIES_PER_INPUT: usize = 30;
/// An input with more values than this is no tiny one.
const MAX_VALUES: usize = 200;

impl Description {
    /// Lists all valid inputs, from the one with the least values on. Returns `None` if there may be more than `most`.
    pub fn all_inputs(&self, most: usize) -> Option<Vec<Vec<u8>>> {
        let mut inputs = Vec::new();
        let mut choices = Vec::new();
        let tries = most * TRIES_PER_INPUT;
        for _ in 0..tries {
            let mut walker = Walker { values: Values::new(self), choices, chosen: 0, values_left: MAX_VALUES };
            let value = walker.node(&self.root);
            choices = walker.choices;
            if walker.values_left == 0 || choices.iter().any(|choice| choice.range.len() > tries as i128) {
                return None;
            }
            if let Some(text) = value.map(|value| write::write(&self.root, &value))
                && read::read(self, &text).is_ok()
            {
                inputs.push(text);
            }
            if inputs.len() > most {
                return None;
            }
            // The choices advance like the digits of a counter.
            while choices.pop_if(|choice| choice.value == choice.range.high).is_some() {}
            match choices.last_mut() {
                Some(choice) => choice.value += 1,
                None => return Some(inputs),
            }
        }
        None
    }
}

struct Choice {
    value: i128,
    range: Interval,
}

/// Makes the input that some choices stand for. Where they run out, it adds the least that is allowed.
struct Walker {
    values: Values,
    choices: Vec<Choice>,
    /// How many of the choices have been used.
    chosen: usize,
    values_left: usize,
}

impl Walker {
    fn choose(&mut self, range: Interval) -> Option<i128> {
        if range.is_empty() {
            return None;
        }
        if self.chosen == self.choices.len() {
            self.choices.push(Choice { value: range.low, range });
        }
        self.chosen += 1;
        Some(self.choices[self.chosen - 1].value)
    }

    fn node(&mut self, node: &Node) -> Option<InputValue> {
        self.values_left = self.values_left.checked_sub(1)?;
        match node {
            Node::Atom(atom) => {
                let range = atom.range(&self.values)?;
                let digits = self.choose(range)?;
                Some(self.values.assign(atom, digits, range))
            }
            Node::Literal(_) | Node::Condition(_) => Some(InputValue::LITERAL),
            Node::Row(children) | Node::Block(children) => {
                children.iter().map(|child| self.node(child)).collect::<Option<_>>().map(InputValue::Many)
            }
            Node::Either(rows) => {
                let index = self.choose(Interval { low: 0, high: rows.len() as i128 - 1 })? as usize;
                Some(InputValue::choice(index, self.node(&rows[index])?))
            }
            Node::Sequence(sequence) => {
                let count = self.choose(sequence.count.evaluate(&self.values, 0)?)?;
                let mut items = Vec::new();
                for index in 0..usize::try_from(count).ok()? {
                    self.values.begin_item(sequence, index);
                    items.push(self.node(&sequence.item)?);
                }
                self.values[sequence.slot] = Number::whole(count);
                Some(InputValue::Many(items))
            }
        }
    }
}
