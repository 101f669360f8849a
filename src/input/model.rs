//! A parsed description, and an input as a tree of the same shape.

use std::ops::Range;

use super::expr::{Bounds, Expr, Number, Slot};

#[derive(Debug)]
pub enum Node {
    Atom(Atom),
    Literal(String),
    /// Fields on one line.
    Row(Vec<Node>),
    Block(Vec<Node>),
    Sequence(Box<Sequence>),
    /// Rows, each beginning with a literal of its own.
    Either(Vec<Node>),
}

/// One number, word or letter.
#[derive(Debug)]
pub struct Atom {
    pub slot: Slot,
    pub kind: Kind,
    /// For a word or a letter, of its index.
    pub bounds: Bounds,
}

#[derive(Debug)]
pub enum Kind {
    Integer,
    /// With the least and the most decimal places.
    Decimal(u32, u32),
    Word(Vec<String>),
    /// Sorted.
    Letter(Vec<char>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Letters,
    Spaces,
    Lines,
}

/// A string, a list or repeated lines.
#[derive(Debug)]
pub struct Sequence {
    /// Holds its length.
    pub slot: Slot,
    /// Holds `i`, which counts from 1.
    pub index: Slot,
    pub item: Node,
    pub count: Bounds,
    pub joint: Joint,
    pub rules: Rules,
}

#[derive(Debug, Default)]
pub struct Rules {
    pub distinct: bool,
    pub order: Option<Order>,
    /// The word or line that ends it.
    pub until: Option<String>,
    pub totals: Vec<Total>,
    pub graph: Option<Graph>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// A bound on the sum of `term` over the items.
#[derive(Debug)]
pub struct Total {
    pub term: Expr,
    pub most: Expr,
    pub text: String,
}

/// Each line begins with the two ends of an edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Graph {
    pub tree: bool,
    pub connected: bool,
    pub simple: bool,
    pub directed: bool,
    pub acyclic: bool,
}

#[derive(Debug, Default)]
pub struct Variable {
    pub name: String,
    pub span: Range<usize>,
    /// Whether the input's size depends on it.
    pub is_size: bool,
    /// It counts cases that share a bound on their total size, so more of them means smaller ones.
    pub counts_cases: bool,
    /// What later lines demand of it, which only the generator needs to know beforehand.
    pub aims: Vec<Bounds>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Number(i128),
    /// For [`Node::Either`], the index of the row and then the row.
    Many(Vec<Value>),
}

impl Value {
    pub fn number(&self) -> i128 {
        if let Self::Number(number) = self { *number } else { 0 }
    }

    pub fn parts(&self) -> &[Self] {
        if let Self::Many(parts) = self { parts } else { &[] }
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }
}

impl Atom {
    pub fn places(&self) -> u32 {
        if let Kind::Decimal(_, most) = self.kind { most } else { 0 }
    }

    pub fn range(&self, values: &[Number]) -> Option<(i128, i128)> {
        self.bounds.range(values, self.places())
    }

    pub fn set(&self, values: &mut [Number], digits: i128) -> Value {
        values[self.slot] = Number { digits, places: self.places() };
        Value::Number(digits)
    }
}

impl Node {
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Row(nodes) | Self::Block(nodes) | Self::Either(nodes) => nodes,
            Self::Sequence(sequence) => std::slice::from_ref(&sequence.item),
            Self::Atom(_) | Self::Literal(_) => &[],
        }
    }

    /// This node and all below it, in reading order.
    pub fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children().iter().flat_map(Self::all)).collect()
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        if let Self::Atom(atom) = self { Some(atom) } else { None }
    }

    pub fn as_sequence(&self) -> Option<&Sequence> {
        if let Self::Sequence(sequence) = self { Some(sequence) } else { None }
    }
}

impl Sequence {
    /// The two ends of an edge.
    pub fn ends(&self) -> Option<(&Atom, &Atom)> {
        match &self.item {
            Node::Row(fields) => fields.first()?.as_atom().zip(fields.get(1)?.as_atom()),
            _ => None,
        }
    }

    /// The first and the last vertex.
    pub fn vertices(&self) -> Option<Bounds> {
        let (from, to) = self.rules.graph.and(self.ends())?;
        Some(Bounds { low: from.bounds.low.clone(), high: to.bounds.high.clone() })
    }
}
