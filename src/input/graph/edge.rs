//! An edge, and how a line of input holds one.

use crate::input::model::{GraphRules, InputValue};

/// The two ends of an edge, in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge<Vertex> {
    pub from: Vertex,
    pub to: Vertex,
}

impl<Vertex: Copy + Ord> Edge<Vertex> {
    pub fn is_loop(self) -> bool {
        self.from == self.to
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    pub fn smaller_first(self) -> Self {
        if self.from <= self.to { self } else { self.reversed() }
    }

    /// A form that is equal for two edges exactly if `rules` count them as the same edge.
    pub fn canonical(self, rules: GraphRules) -> Self {
        if rules.directed && !rules.tree { self } else { self.smaller_first() }
    }

    /// Replaces each end by what `rename` makes of it.
    pub fn map<Renamed>(self, mut rename: impl FnMut(Vertex) -> Renamed) -> Edge<Renamed> {
        Edge { from: rename(self.from), to: rename(self.to) }
    }
}

impl Edge<i128> {
    /// Reads the edge from the first two fields of a line.
    pub fn of_row(row: &InputValue) -> Self {
        let fields = row.parts();
        Self { from: fields[0].number(), to: fields[1].number() }
    }

    /// Copies a line, with this edge in place of its first two fields.
    pub fn replace_in_row(self, row: &InputValue) -> InputValue {
        let mut fields = row.parts().to_vec();
        fields[0] = InputValue::Number(self.from);
        fields[1] = InputValue::Number(self.to);
        InputValue::Many(fields)
    }
}
