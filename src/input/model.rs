//! A parsed description, which is a tree of nodes, and an input, which is a tree of the same shape.

use std::ops::Range;

use super::expr::{Bounds, Expr, Interval, Slot, VariablePlusConstant};
use super::pattern::Pattern;
use super::plan::Shape;
use super::script::{DescriptionSource, Narrowing};
use super::values::Values;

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
    pub(super) conditions: Vec<Condition>,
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
    /// The index of a condition that must hold at this point. It stands for no text.
    Condition(usize),
}

/// Something that must hold, which is written after `where` or `each`.
#[derive(Debug)]
pub struct Condition {
    pub expr: Expr,
    /// As it was written, for messages.
    pub text: String,
    pub span: Range<usize>,
    /// The indexes of the sequences around it, from the outermost to the innermost.
    pub enclosing: Vec<Slot>,
    /// The variables with a lower slot than this one come before it.
    pub next_slot: Slot,
    /// The atoms that the generator may change to make it hold, from the first to the last.
    pub changeable: Vec<Slot>,
    /// The indexes of earlier conditions that such a change could break.
    pub affected: Vec<usize>,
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
    /// Each of these must differ from line to line, as `distinct(x, y)` demands.
    pub distinct_keys: Vec<ItemKey>,
    pub order: Option<SortOrder>,
    /// What `order` is about, if not whole items.
    pub order_key: Option<ItemKey>,
    /// The indexes of the conditions that must hold after each item.
    pub each: Vec<usize>,
    pub pattern: Option<Pattern>,
    /// What a group demands beyond the other rules: equal items, or a tree of some form.
    pub shape: Option<Shape>,
    /// The word or line that ends the sequence, which is written after `until`.
    pub sentinel: Option<String>,
    pub sum_limits: Vec<SumLimit>,
    pub graph: Option<GraphRules>,
}

/// Some of the fields of a repeated line or block.
#[derive(Debug)]
pub struct ItemKey {
    /// For each field, the indexes of the children that lead from the item to it.
    pub paths: Vec<Vec<usize>>,
    /// The fields' names, for messages.
    pub names: String,
}

impl ItemKey {
    pub fn of<'a>(&self, item: &'a InputValue) -> Vec<&'a InputValue> {
        self.paths.iter().map(|path| path.iter().fold(item, |value, &index| &value.parts()[index])).collect()
    }

    pub fn fields<'a>(&self, item: &'a Node) -> Vec<&'a Node> {
        self.paths.iter().map(|path| path.iter().fold(item, |node, &index| &node.children()[index])).collect()
    }
}

impl SequenceRules {
    /// Compares two items by what `order` is about, in ascending order.
    pub fn compare(&self, a: &InputValue, b: &InputValue) -> std::cmp::Ordering {
        match &self.order_key {
            Some(key) => key.of(a).cmp(&key.of(b)),
            None => a.cmp(b),
        }
    }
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
    /// The indexes of the sequences around it, from the outermost to the innermost.
    pub enclosing: Vec<Slot>,
    /// Whether an expression looks back at its values, or the generator may change them afterwards.
    pub has_history: bool,
    /// For words and letters, the number that each choice counts as in an expression.
    pub codes: Vec<i128>,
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

impl Description {
    /// The repeated lines that form graphs.
    pub(super) fn graphs(&self) -> impl Iterator<Item = &Sequence> {
        self.root.subtree().into_iter().filter_map(Node::as_sequence).filter(|sequence| sequence.rules.graph.is_some())
    }

    pub fn has_graph(&self) -> bool {
        self.graphs().next().is_some()
    }
}

impl InputValue {
    /// The value of a [`Node::Literal`] or a [`Node::Condition`], which carries no information.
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
    pub fn range(&self, values: &Values) -> Option<Interval> {
        self.bounds.evaluate(values, self.places())
    }
}

impl Node {
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Row(nodes) | Self::Block(nodes) | Self::Either(nodes) => nodes,
            Self::Sequence(sequence) => std::slice::from_ref(&sequence.item),
            Self::Atom(_) | Self::Literal(_) | Self::Condition(_) => &[],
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

    /// The atom that this is, or that is alone on this line.
    pub fn only_atom(&self) -> Option<&Atom> {
        let Self::Row(fields) = self else { return self.as_atom() };
        let (first, rest) = fields.split_first()?;
        if rest.iter().all(Self::is_condition) { first.as_atom() } else { None }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Condition(_))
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

    /// The atoms that must each differ from line to line, as `distinct(x)` demands.
    pub fn distinct_fields(&self) -> impl Iterator<Item = &Atom> {
        let single_fields = self.rules.distinct_keys.iter().filter(|key| key.paths.len() == 1);
        single_fields.filter_map(|key| key.fields(&self.item)[0].as_atom())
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
