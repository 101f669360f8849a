//! Checks that the edges in an input keep the rules of their graph.

use std::collections::{HashMap, HashSet};

use super::disjoint_sets::DisjointSets;
use super::edge::Edge;
use crate::input::expr::Interval;
use crate::input::model::{GraphRules, InputValue, ItemViolation};
use crate::input::plan::Shape;

/// Checks the edges that `rows` begin with. A violation by the graph as a whole names the first edge.
pub fn check(rules: GraphRules, vertices: Interval, rows: &[InputValue]) -> Result<(), ItemViolation> {
    check_each_edge(rules, vertices, rows)?;
    if rules.connected {
        check_connected(rules, vertices, rows)?;
    }
    if rules.acyclic && has_directed_cycle(rows) {
        return Err(ItemViolation { index: 0, message: "the graph has a cycle, but must be acyclic".into() });
    }
    Ok(())
}

/// Checks that a tree is a path, a star or a caterpillar, which is a path with leaves hanging from it.
pub fn check_shape(shape: Shape, rows: &[InputValue]) -> Result<(), ItemViolation> {
    let mut degrees = HashMap::<i128, usize>::new();
    for edge in rows.iter().map(Edge::of_row) {
        *degrees.entry(edge.from).or_default() += 1;
        *degrees.entry(edge.to).or_default() += 1;
    }
    let mut path_degrees = HashMap::<i128, usize>::new();
    for (index, edge) in rows.iter().map(Edge::of_row).enumerate() {
        let ends_in_leaf = degrees[&edge.from] == 1 || degrees[&edge.to] == 1;
        if ends_in_leaf && shape != Shape::Path {
            continue;
        }
        for end in [edge.from, edge.to] {
            let degree = path_degrees.entry(end).or_default();
            *degree += 1;
            if *degree > 2 || shape == Shape::Star {
                return Err(edge_violation(index, edge, &format!("keeps the tree from being a {}", shape.name())));
            }
        }
    }
    Ok(())
}

fn edge_violation(index: usize, edge: Edge<i128>, what: &str) -> ItemViolation {
    ItemViolation { index, message: format!("the edge {} {} {what}", edge.from, edge.to) }
}

fn check_each_edge(rules: GraphRules, vertices: Interval, rows: &[InputValue]) -> Result<(), ItemViolation> {
    let mut seen = HashSet::new();
    for (index, edge) in rows.iter().map(Edge::of_row).enumerate() {
        if !vertices.contains(edge.from) || !vertices.contains(edge.to) {
            return Err(edge_violation(index, edge, "leaves the vertices"));
        }
        if edge.is_loop() && (rules.simple || rules.acyclic) {
            return Err(edge_violation(index, edge, "is a loop"));
        }
        if rules.simple && !seen.insert(edge.canonical(rules)) {
            return Err(edge_violation(index, edge, "is given twice"));
        }
    }
    Ok(())
}

/// Checks that the edges join all vertices if their direction is ignored, and that a tree has no cycle.
fn check_connected(rules: GraphRules, vertices: Interval, rows: &[InputValue]) -> Result<(), ItemViolation> {
    // This comes first so that no memory is taken for a huge number of vertices.
    if vertices.len() - 1 > rows.len() as i128 {
        let message = format!("{} edges cannot connect {} vertices", rows.len(), vertices.len());
        return Err(ItemViolation { index: 0, message });
    }
    let vertex_count = vertices.len().max(0) as usize;
    let mut components = DisjointSets::new(vertex_count);
    for (index, edge) in rows.iter().map(Edge::of_row).enumerate() {
        let Edge { from, to } = edge.map(|vertex| (vertex - vertices.low) as usize);
        let were_apart = components.join(from, to);
        if rules.tree && !were_apart {
            return Err(edge_violation(index, edge, "closes a cycle in the tree"));
        }
    }
    if let Some(offset) = (0..vertex_count).find(|&vertex| components.root(vertex) != 0) {
        let unreached = vertices.low + offset as i128;
        let message = format!("the graph is not connected: nothing joins {} and {unreached}", vertices.low);
        return Err(ItemViolation { index: 0, message });
    }
    Ok(())
}

/// The edges at one vertex of a directed graph.
#[derive(Default)]
struct Adjacency {
    in_degree: usize,
    successors: Vec<i128>,
}

/// Uses Kahn's algorithm: it removes vertices that no edge enters, and only a cycle leaves any behind.
fn has_directed_cycle(rows: &[InputValue]) -> bool {
    let mut remaining = HashMap::<i128, Adjacency>::new();
    for edge in rows.iter().map(Edge::of_row) {
        remaining.entry(edge.from).or_default().successors.push(edge.to);
        remaining.entry(edge.to).or_default().in_degree += 1;
    }
    let mut sources = Vec::new();
    for (&vertex, adjacency) in &remaining {
        if adjacency.in_degree == 0 {
            sources.push(vertex);
        }
    }
    while let Some(source) = sources.pop() {
        let removed = remaining.remove(&source).unwrap_or_default();
        for successor in removed.successors {
            let adjacency = remaining.entry(successor).or_default();
            adjacency.in_degree -= 1;
            if adjacency.in_degree == 0 {
                sources.push(successor);
            }
        }
    }
    !remaining.is_empty()
}
