//! Generates a graph. Generated inputs depend on the number and the order of the random draws here.

use std::collections::HashSet;

use super::edge::Edge;
use crate::input::model::GraphRules;
use crate::input::plan::Shape;
use crate::input::random::Random;

/// Makes `edge_count` edges between vertices that are numbered from 0. Returns `None` if no such
/// graph keeps the rules.
pub fn make(
    rules: GraphRules,
    vertex_count: usize,
    edge_count: usize,
    shape: Shape,
    random: &mut Random,
) -> Option<Vec<Edge<usize>>> {
    let allowed = AllowedEdges { rules, vertex_count };
    let spanning_count = vertex_count.saturating_sub(1);
    if edge_count as u128 > allowed.max_count() || (rules.connected && edge_count < spanning_count) {
        return None;
    }

    // A tree comes first. It makes the graph connected, and gives it its shape.
    let mut edges = Vec::new();
    if rules.connected || !matches!(shape, Shape::Random | Shape::Mixed) {
        let last_child = spanning_count.min(edge_count);
        for child in 1..=last_child {
            edges.push(Edge { from: parent_in_tree(child, last_child, shape, random), to: child });
        }
    }

    // In a dense simple graph, most edges drawn at random would be there already.
    if rules.simple && edge_count as u128 * 2 > allowed.pair_count() {
        allowed.fill_from_all_pairs(&mut edges, edge_count, random);
    } else {
        allowed.fill_by_drawing(&mut edges, edge_count, random);
    }

    match shape {
        Shape::Sorted | Shape::Equal | Shape::Alternating | Shape::Min => {}
        Shape::Reversed => {
            edges.reverse();
            for edge in &mut edges {
                *edge = edge.map(|vertex| vertex_count - 1 - vertex);
            }
        }
        _ => shuffle_graph(&mut edges, rules, vertex_count, random),
    }
    Some(edges)
}

/// Chooses the parent of `child` among the vertices before it.
fn parent_in_tree(child: usize, last_child: usize, shape: Shape, random: &mut Random) -> usize {
    match shape {
        Shape::Sorted | Shape::Reversed | Shape::Path => child - 1,
        Shape::Equal | Shape::Star | Shape::Min => 0,
        // Half of the vertices form a path, and the others hang from it.
        Shape::Caterpillar if child <= last_child / 2 => child - 1,
        Shape::Caterpillar => random.below(last_child / 2 + 1),
        // This gives a binary tree.
        Shape::Alternating => (child - 1) / 2,
        // This gives a deep tree with short branches.
        Shape::Max => child - 1 - random.below(child.min(3)),
        Shape::Random | Shape::Mixed => random.below(child),
    }
}

/// The edges that a graph with these rules and this many vertices may be made of.
struct AllowedEdges {
    rules: GraphRules,
    vertex_count: usize,
}

impl AllowedEdges {
    /// Whether every edge is made with its smaller end first. That loses nothing in an undirected
    /// graph, and keeps a directed one free of cycles.
    fn has_smaller_first(&self) -> bool {
        !self.rules.directed || self.rules.acyclic
    }

    fn has_loops(&self) -> bool {
        !self.rules.simple && !self.rules.acyclic
    }

    /// Counts the different edges that are no loops.
    fn pair_count(&self) -> u128 {
        let ordered_pairs = self.vertex_count as u128 * self.vertex_count.saturating_sub(1) as u128;
        if self.has_smaller_first() { ordered_pairs / 2 } else { ordered_pairs }
    }

    /// The most edges that the graph can have.
    fn max_count(&self) -> u128 {
        if self.rules.simple {
            return self.pair_count();
        }
        let has_any_edge = self.pair_count() > 0 || (self.has_loops() && self.vertex_count > 0);
        if has_any_edge { u128::MAX } else { 0 }
    }

    /// Adds edges until there are `count`, by shuffling all that a simple graph still lacks.
    fn fill_from_all_pairs(&self, edges: &mut Vec<Edge<usize>>, count: usize, random: &mut Random) {
        let used: HashSet<Edge<usize>> = edges.iter().copied().collect();
        let mut unused = Vec::new();
        for from in 0..self.vertex_count {
            let first_to = if self.has_smaller_first() { from + 1 } else { 0 };
            for to in first_to..self.vertex_count {
                let edge = Edge { from, to };
                if !edge.is_loop() && !used.contains(&edge) {
                    unused.push(edge);
                }
            }
        }
        random.shuffle(&mut unused);
        unused.truncate(count - edges.len());
        edges.extend(unused);
    }

    /// Adds edges until there are `count`, by drawing both ends and skipping what the rules forbid.
    fn fill_by_drawing(&self, edges: &mut Vec<Edge<usize>>, count: usize, random: &mut Random) {
        let mut used: HashSet<Edge<usize>> = edges.iter().copied().collect();
        while edges.len() < count {
            let from = random.below(self.vertex_count);
            let to = random.below(self.vertex_count);
            let mut edge = Edge { from, to };
            if self.has_smaller_first() {
                edge = edge.smaller_first();
            }
            if edge.is_loop() && !self.has_loops() {
                continue;
            }
            if !self.rules.simple || used.insert(edge) {
                edges.push(edge);
            }
        }
    }
}

/// Hides how the graph was built: it shuffles the numbers of the vertices, the order of the edges
/// and, in an undirected graph, the ends of each edge.
fn shuffle_graph(edges: &mut [Edge<usize>], rules: GraphRules, vertex_count: usize, random: &mut Random) {
    // Where vertices far outnumber edges, they were drawn at random already, so the later ones keep
    // their numbers.
    let renumbered_count = vertex_count.min(4 * edges.len() + 4);
    let mut new_numbers: Vec<usize> = (0..renumbered_count).collect();
    random.shuffle(&mut new_numbers);
    random.shuffle(edges);
    for edge in edges {
        *edge = edge.map(|vertex| new_numbers.get(vertex).copied().unwrap_or(vertex));
        if !rules.directed && random.one_in(2) {
            *edge = edge.reversed();
        }
    }
}
