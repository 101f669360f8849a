//! Makes a smaller graph of the same shape, so that a path stays a path and a star a star.

use std::collections::HashSet;

use super::disjoint_sets::DisjointSets;
use super::edge::Edge;
use crate::input::model::{GraphRules, MAX_VALUES};

/// A smaller graph. Vertices are numbered from 0.
pub struct Contraction {
    /// The index that each edge had before, and its new ends.
    pub edges: Vec<(usize, Edge<usize>)>,
    /// The vertex that each old one has become a part of.
    pub new_numbers: Vec<usize>,
}

/// Merges vertices until `new_count` are left, and keeps `edge_count` edges.
pub fn contract(
    rules: GraphRules,
    edges: &[Edge<usize>],
    old_count: usize,
    new_count: usize,
    edge_count: usize,
) -> Option<Contraction> {
    if new_count == 0 || new_count > old_count || old_count > MAX_VALUES {
        return None;
    }
    let order = if rules.acyclic { topological_order(edges, old_count) } else { depth_first_order(edges, old_count) };
    let new_numbers = merge_neighbours(&order, new_count);
    let merged = || edges.iter().map(|edge| edge.map(|vertex| new_numbers[vertex])).enumerate();

    // The edges that hold the graph together come first.
    let mut components = DisjointSets::new(new_count);
    let mut kept = Vec::new();
    let mut others = Vec::new();
    for (index, edge) in merged() {
        if kept.len() < edge_count && components.join(edge.from, edge.to) {
            kept.push((index, edge));
        } else if !edge.is_loop() || edges[index].is_loop() {
            others.push((index, edge));
        }
    }
    if rules.simple {
        let mut seen: HashSet<Edge<usize>> = kept.iter().map(|(_, edge)| edge.canonical(rules)).collect();
        others.retain(|(_, edge)| seen.insert(edge.canonical(rules)));
    }
    let missing = Some(edge_count - kept.len()).filter(|&missing| missing <= others.len())?;
    kept.extend((0..missing).map(|turn| others[turn * others.len() / missing]));
    kept.sort_by_key(|(index, _)| *index);
    Some(Contraction { edges: kept, new_numbers })
}

/// Gives neighbours in `order` the same new number. The new numbers rise as the old ones do.
fn merge_neighbours(order: &[usize], new_count: usize) -> Vec<usize> {
    let mut group_of = vec![0; order.len()];
    for (position, &vertex) in order.iter().enumerate() {
        group_of[vertex] = position * new_count / order.len();
    }
    let mut numbers: Vec<Option<usize>> = vec![None; new_count];
    let mut numbered = 0;
    let mut number_of = |group: usize| {
        *numbers[group].get_or_insert_with(|| {
            numbered += 1;
            numbered - 1
        })
    };
    group_of.into_iter().map(&mut number_of).collect()
}

fn depth_first_order(edges: &[Edge<usize>], count: usize) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); count];
    for edge in edges {
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    let mut is_seen = vec![false; count];
    let mut order = Vec::with_capacity(count);
    let mut waiting: Vec<usize> = (0..count).rev().collect();
    while let Some(vertex) = waiting.pop() {
        if !std::mem::replace(&mut is_seen[vertex], true) {
            order.push(vertex);
            waiting.extend(neighbours[vertex].iter().rev());
        }
    }
    order
}

/// Merging neighbours in this order makes no cycle.
fn topological_order(edges: &[Edge<usize>], count: usize) -> Vec<usize> {
    let mut successors = vec![Vec::new(); count];
    let mut predecessor_counts = vec![0; count];
    for edge in edges {
        successors[edge.from].push(edge.to);
        predecessor_counts[edge.to] += 1;
    }
    let mut ready: Vec<usize> = (0..count).rev().filter(|&vertex| predecessor_counts[vertex] == 0).collect();
    let mut order = Vec::with_capacity(count);
    while let Some(vertex) = ready.pop() {
        order.push(vertex);
        for &next in &successors[vertex] {
            predecessor_counts[next] -= 1;
            if predecessor_counts[next] == 0 {
                ready.push(next);
            }
        }
    }
    if order.len() == count { order } else { depth_first_order(edges, count) }
}
