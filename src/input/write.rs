//! Turns the values of an input into its text.

use std::io::Write;

use super::expr::Number;
use super::model::{Atom, AtomKind, InputValue, Node, Sequence, SequenceKind};

/// Returns the text of `value`, which must have the shape of `node`.
pub fn write(node: &Node, value: &InputValue) -> Vec<u8> {
    let mut writer = InputWriter { text: Vec::new() };
    writer.node(node, value);
    writer.text
}

/// Holds the text that has been written so far.
struct InputWriter {
    text: Vec<u8>,
}

impl InputWriter {
    fn node(&mut self, node: &Node, value: &InputValue) {
        match node {
            Node::Atom(atom) => self.atom(atom, value.number()),
            Node::Literal(text) => self.word(text),
            Node::Condition(_) => {}
            Node::Row(fields) => {
                self.children(fields, value);
                self.text.push(b'\n');
            }
            Node::Block(lines) => self.children(lines, value),
            Node::Either(rows) => {
                let (index, row) = value.chosen_row();
                self.node(&rows[index], row);
            }
            Node::Sequence(sequence) => self.sequence(sequence, value.parts()),
        }
    }

    fn children(&mut self, children: &[Node], value: &InputValue) {
        for (child, part) in children.iter().zip(value.parts()) {
            self.node(child, part);
        }
    }

    fn sequence(&mut self, sequence: &Sequence, items: &[InputValue]) {
        if sequence.kind == SequenceKind::String && !items.is_empty() {
            self.begin_word();
        }
        for item in items {
            self.node(&sequence.item, item);
        }
        if let Some(sentinel) = &sequence.rules.sentinel {
            self.word(sentinel);
            if sequence.kind == SequenceKind::Lines {
                self.text.push(b'\n');
            }
        }
    }

    fn atom(&mut self, atom: &Atom, digits: i128) {
        match &atom.kind {
            AtomKind::Letter(letters) => {
                let mut buffer = [0; 4];
                let encoded = letters[digits as usize].encode_utf8(&mut buffer);
                self.text.extend(encoded.as_bytes());
            }
            AtomKind::Word(words) => self.word(&words[digits as usize]),
            AtomKind::Integer => {
                self.begin_word();
                // An `i64` is quicker to format than an `i128`. Writing to a `Vec` cannot fail.
                let _ = match i64::try_from(digits) {
                    Ok(small) => write!(self.text, "{small}"),
                    Err(_) => write!(self.text, "{digits}"),
                };
            }
            AtomKind::Decimal { min_places, max_places } => {
                // Zeros at the end are left out as far as the description allows.
                let mut number = Number { digits, places: *max_places };
                while number.places > *min_places && number.digits % 10 == 0 {
                    number.digits /= 10;
                    number.places -= 1;
                }
                self.word(&number.to_string());
            }
        }
    }

    fn word(&mut self, word: &str) {
        self.begin_word();
        self.text.extend(word.as_bytes());
    }

    /// Writes a space, unless the next word is the first of its line.
    fn begin_word(&mut self) {
        if self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b' ');
        }
    }
}
