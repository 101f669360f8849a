//! Makes a graph smaller by removing vertices.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::edge::Edge;
use crate::input::model::{GraphRules, InputValue};

/// Returns the rows of the graph without the `removed` vertices, and numbers the others without a
/// gap. If the graph must stay connected, each removed vertex is merged into a neighbour.
pub fn remove_vertices(rules: GraphRules, rows: &[InputValue], removed: Range<i128>) -> Vec<InputValue> {
    let mut merges = VertexMerges::default();
    let mut kept_rows = Vec::new();
    for row in rows {
        let edge = merges.resolve_ends(Edge::of_row(row));
        let may_contract = rules.connected && !edge.is_loop();
        if may_contract && removed.contains(&edge.from) {
            merges.merged_into.insert(edge.from, edge.to);
        } else if may_contract && removed.contains(&edge.to) {
            merges.merged_into.insert(edge.to, edge.from);
        } else {
            kept_rows.push(row);
        }
    }

    let removed_count = removed.end - removed.start;
    let mut seen = HashSet::new();
    let mut new_rows = Vec::new();
    for row in kept_rows {
        let original = Edge::of_row(row);
        let edge = merges.resolve_ends(original);
        let became_loop = edge.is_loop() && !original.is_loop();
        if became_loop || removed.contains(&edge.from) || removed.contains(&edge.to) {
            continue;
        }
        if rules.simple && !seen.insert(edge.canonical(rules)) {
            continue;
        }
        let renumbered = edge.map(|vertex| if vertex >= removed.end { vertex - removed_count } else { vertex });
        new_rows.push(renumbered.replace_in_row(row));
    }
    new_rows
}

/// Records which vertex each removed vertex was merged into.
#[derive(Default)]
struct VertexMerges {
    merged_into: HashMap<i128, i128>,
}

impl VertexMerges {
    fn resolve_ends(&mut self, edge: Edge<i128>) -> Edge<i128> {
        edge.map(|vertex| self.resolve(vertex))
    }

    /// Follows the merges from `vertex` to the vertex that it is now a part of.
    fn resolve(&mut self, vertex: i128) -> i128 {
        let mut path = Vec::new();
        let mut current = vertex;
        while let Some(&next) = self.merged_into.get(&current) {
            path.push(current);
            current = next;
        }
        // Pointing the whole path at its end makes the next search short.
        for passed in path {
            self.merged_into.insert(passed, current);
        }
        current
    }
}
