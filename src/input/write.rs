//! Prints an input.

use std::io::Write;

use super::expr::Number;
use super::model::{Atom, Joint, Kind, Node, Value};

pub fn write(node: &Node, value: &Value) -> Vec<u8> {
    let mut writer = Writer(Vec::new());
    writer.node(node, value);
    writer.0
}

struct Writer(Vec<u8>);

impl Writer {
    fn separate(&mut self) {
        if self.0.last().is_some_and(|&last| last != b'\n') {
            self.0.push(b' ');
        }
    }

    fn word(&mut self, word: &str) {
        self.separate();
        self.0.extend(word.as_bytes());
    }

    fn node(&mut self, node: &Node, value: &Value) {
        match node {
            Node::Atom(atom) => self.atom(atom, value.number()),
            Node::Literal(text) => self.word(text),
            Node::Row(nodes) | Node::Block(nodes) => {
                nodes.iter().zip(value.parts()).for_each(|(node, value)| self.node(node, value));
                self.0.extend(matches!(node, Node::Row(_)).then_some(b'\n'));
            }
            Node::Either(rows) => self.node(&rows[value.parts()[0].number() as usize], &value.parts()[1]),
            Node::Sequence(sequence) => {
                if sequence.joint == Joint::Letters && !value.parts().is_empty() {
                    self.separate();
                }
                value.parts().iter().for_each(|item| self.node(&sequence.item, item));
                if let Some(end) = &sequence.rules.until {
                    self.word(end);
                    self.0.extend((sequence.joint == Joint::Lines).then_some(b'\n'));
                }
            }
        }
    }

    fn atom(&mut self, atom: &Atom, digits: i128) {
        match &atom.kind {
            Kind::Letter(letters) => self.0.extend(letters[digits as usize].encode_utf8(&mut [0; 4]).as_bytes()),
            Kind::Word(words) => self.word(&words[digits as usize]),
            Kind::Integer => {
                self.separate();
                let _ = match i64::try_from(digits) {
                    Ok(small) => write!(self.0, "{small}"),
                    Err(_) => write!(self.0, "{digits}"),
                };
            }
            Kind::Decimal(least, most) => {
                let mut number = Number { digits, places: *most };
                while number.places > *least && number.digits % 10 == 0 {
                    number = Number { digits: number.digits / 10, places: number.places - 1 };
                }
                self.word(&number.to_string());
            }
        }
    }
}
