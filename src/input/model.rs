//! A parsed description, which is a tree of nodes, and an input, which is a tree of the same shape.

use std::ops::Range;

use super::expr::{Bounds, Expr, Interval, Number, Slot, VariablePlusConstant};
use super::script::{DescriptionSource, Narrowing};

/// The most numbers and letters that one input may have.
pub const MAX_VALUES: usize = 10_000_000;

/// The format of a problem's input and the bounds on its values.
#[derive(Debug)]
pub struct Description {
    pub(super) script: DescriptionSource,
    pub(super) narrowings: Vec<Narrowing>,
    pub(super) root: Node,
    /// Every variable, indexed by its slot.
    pub(super) variables: Vec<Variable>,
}

/// One part of a description.
#[derive(Debug)]
pub enum Node {
    Atom(Atom),
    /// Fixed text.
    Literal(String),
    /// The fields of one line.
    Row(Vec<Node>),
    /// Lines that follow one another.
    Block(Vec<Node>),
    Sequence(Box<Sequence>),
    /// A choice among rows, each of which begins with a literal of its own.
    Either(Vec<Node>),
}

/// One number, word or letter.
#[derive(Debug)]
pub struct Atom {
    pub slot: Slot,
    pub kind: AtomKind,
    /// The bounds of a number. For a word or a letter, they bound its index among the choices.
    pub bounds: Bounds,
}

/// The type of an atom.
#[derive(Debug)]
pub enum AtomKind {
    Integer,
    Decimal {
        min_places: u32,
        max_places: u32,
    },
    /// One of these words.
    Word(Vec<String>),
    /// One of these letters, which are sorted.
    Letter(Vec<char>),
}

/// One item that is repeated: a string, a list or repeated lines.
#[derive(Debug)]
pub struct Sequence {
    /// The variable that holds the number of items.
    pub slot: Slot,
    /// The variable `i`, which counts the items from 1.
    pub index_slot: Slot,
    pub item: Node,
    /// The bounds on the number of items.
    pub count: Bounds,
    pub kind: SequenceKind,
    pub rules: SequenceRules,
}

/// How the items of a sequence are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceKind {
    /// Letters with nothing between them.
    String,
    /// Values on one line, with a space between them.
    List,
    /// Items that each take one or more whole lines.
    Lines,
}

/// What a description demands of a sequence as a whole.
#[derive(Debug, Default)]
pub struct SequenceRules {
    pub distinct: bool,
    pub order: Option<SortOrder>,
    /// The word or line that ends the sequence, which is written after `until`.
    pub sentinel: Option<String>,
    pub sum_limits: Vec<SumLimit>,
    pub graph: Option<GraphRules>,
}

/// The order that a sequence's items must be in. Neighbours may be equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortOrder {
    Ascending,
    Descending,
}

/// A rule like `sum n <= 2e5`: over all items of a sequence, `term` adds up to at most `max`.
#[derive(Debug)]
pub struct SumLimit {
    pub term: Expr,
    pub max: Expr,
    /// The term as it was written, for messages.
    pub term_text: String,
}

/// The rules for repeated lines that form a graph. Each line begins with the two ends of an edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct GraphRules {
    pub tree: bool,
    pub connected: bool,
    /// Whether loops and repeated edges are forbidden.
    pub simple: bool,
    pub directed: bool,
    pub acyclic: bool,
}

/// Something that has a number as its value: an atom, a sequence's length, or a sequence's `i`.
#[derive(Debug, Default)]
pub struct Variable {
    pub name: String,
    /// Where the description declares it.
    pub span: Range<usize>,
    /// Whether the input's size depends on it.
    pub is_size: bool,
    /// Whether it counts cases that share a limit on their total size, so that more cases are smaller ones.
    pub counts_cases: bool,
    /// Bounds that follow from the rules of later lines. Only the generator needs them in advance.
    pub implied_bounds: Vec<Bounds>,
}

/// The part of an input that one [`Node`] describes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InputValue {
    /// An integer, the digits of a decimal, or the index of a word or a letter.
    Number(i128),
    /// The values of a node's children or items. For [`Node::Either`], these are the index of the
    /// chosen row and then the row.
    Many(Vec<InputValue>),
}

impl InputValue {
    /// The value of a [`Node::Literal`], which carries no information.
    pub const LITERAL: Self = Self::Number(0);

    /// Makes the value of a [`Node::Either`].
    pub fn choice(index: usize, row: Self) -> Self {
        Self::Many(vec![Self::Number(index as i128), row])
    }

    /// Takes the value of a [`Node::Either`] apart, into the index of the chosen row and the row.
    pub fn chosen_row(&self) -> (usize, &Self) {
        let parts = self.parts();
        (parts[0].number() as usize, &parts[1])
    }

    /// The number that this is, or 0 if it has parts.
    pub fn number(&self) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Many(_) => 0,
        }
    }

    /// The values directly below this one. A number has none.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Number(_) => &[],
            Self::Many(parts) => parts,
        }
    }

    /// Counts this value and all values below it.
    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }
}

impl Atom {
    /// The number of decimal places that its value is stored with.
    pub fn places(&self) -> u32 {
        match self.kind {
            AtomKind::Decimal { max_places, .. } => max_places,
            _ => 0,
        }
    }

    /// Evaluates its bounds, given the current value of each variable.
    pub fn range(&self, values: &[Number]) -> Option<Interval> {
        self.bounds.evaluate(values, self.places())
    }

    /// Makes `digits` the current value of its variable, and returns it as a part of an input.
    pub fn assign(&self, values: &mut [Number], digits: i128) -> InputValue {
        values[self.slot] = Number { digits, places: self.places() };
        InputValue::Number(digits)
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

    /// Lists this node and all nodes below it, in reading order.
    pub fn subtree(&self) -> Vec<&Self> {
        let mut nodes = vec![self];
        for child in self.children() {
            nodes.extend(child.subtree());
        }
        nodes
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        match self {
            Self::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    pub fn as_sequence(&self) -> Option<&Sequence> {
        match self {
            Self::Sequence(sequence) => Some(sequence),
            _ => None,
        }
    }

    /// The fixed text that this row begins with, if it begins with any.
    pub fn leading_literal(&self) -> Option<&str> {
        match self.children().first() {
            Some(Self::Literal(text)) => Some(text),
            _ => None,
        }
    }
}

impl Sequence {
    /// The variable that decides the number of items, if the count is written like `n` or `n-1`.
    pub fn count_variable(&self) -> Option<VariablePlusConstant> {
        if self.count.is_exact() { self.count.high.as_variable_plus_constant() } else { None }
    }

    /// The first two fields of the repeated line. In a graph, they are the ends of an edge.
    pub fn edge_atoms(&self) -> Option<(&Atom, &Atom)> {
        let Node::Row(fields) = &self.item else { return None };
        let from = fields.first()?.as_atom()?;
        let to = fields.get(1)?.as_atom()?;
        Some((from, to))
    }

    /// The numbers of the first and the last vertex, if this sequence is a graph.
    pub fn vertices(&self) -> Option<Bounds> {
        self.rules.graph?;
        let (from, to) = self.edge_atoms()?;
        Some(Bounds { low: from.bounds.low.clone(), high: to.bounds.high.clone() })
    }
}

/// A rule of a sequence that an input breaks.
pub struct ItemViolation {
    /// The index of the item that breaks it, which counts from 0.
    pub index: usize,
    pub message: String,
}
