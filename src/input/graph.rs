//! Checks, makes and contracts graphs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::draw::Shape;
use super::model::{Graph, Value};
use super::random::Random;

type Edge = (usize, usize);

/// Disjoint sets, each led by its least member.
struct Components(Vec<usize>);

impl Components {
    fn leader(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }
}

fn ends(row: &Value) -> (i128, i128) {
    (row.parts()[0].number(), row.parts()[1].number())
}

pub fn with_ends(row: &Value, (from, to): (i128, i128)) -> Value {
    Value::Many([Value::Number(from), Value::Number(to)].into_iter().chain(row.parts()[2..].iter().cloned()).collect())
}

impl Graph {
    /// The same for two edges that count as one.
    fn key<T: Ord>(self, (from, to): (T, T)) -> (T, T) {
        if (self.directed && !self.tree) || from <= to { (from, to) } else { (to, from) }
    }
}

/// The error has the index of the edge at fault.
pub fn check(graph: Graph, (first, last): (i128, i128), rows: &[Value]) -> Result<(), (usize, String)> {
    let mut seen = HashSet::new();
    for (index, (from, to)) in rows.iter().map(ends).enumerate() {
        let fault = match () {
            () if from.min(to) < first || from.max(to) > last => "leaves the vertices",
            () if from == to && (graph.simple || graph.acyclic) => "is a loop",
            () if graph.simple && !seen.insert(graph.key((from, to))) => "is given twice",
            () => continue,
        };
        return Err((index, format!("the edge {from} {to} {fault}")));
    }
    if graph.connected {
        if last - first > rows.len() as i128 {
            return Err((0, format!("{} edges cannot connect {} vertices", rows.len(), last - first + 1)));
        }
        let mut components = Components((0..(last - first + 1).max(0) as usize).collect());
        for (index, (from, to)) in rows.iter().map(ends).enumerate() {
            let [a, b] = [from, to].map(|end| components.leader((end - first) as usize));
            if a == b && graph.tree {
                return Err((index, format!("the edge {from} {to} closes a cycle in the tree")));
            }
            components.0[a.max(b)] = a.min(b);
        }
        if let Some(apart) = (0..components.0.len()).find(|&vertex| components.leader(vertex) != 0) {
            return Err((
                0,
                format!("the graph is not connected: nothing joins {first} and {}", first + apart as i128),
            ));
        }
    }
    if graph.acyclic && has_cycle(rows) {
        Err((0, "the graph has a cycle, but must be acyclic".into()))
    } else {
        Ok(())
    }
}

fn has_cycle(rows: &[Value]) -> bool {
    let mut vertices = HashMap::<i128, (usize, Vec<i128>)>::new();
    for (from, to) in rows.iter().map(ends) {
        vertices.entry(from).or_default().1.push(to);
        vertices.entry(to).or_default().0 += 1;
    }
    let mut free: Vec<i128> =
        vertices.iter().filter(|(_, (entering, _))| *entering == 0).map(|(vertex, _)| *vertex).collect();
    while let Some((_, next)) = free.pop().and_then(|vertex| vertices.remove(&vertex)) {
        for to in next {
            let entering = &mut vertices.entry(to).or_default().0;
            *entering -= 1;
            free.extend((*entering == 0).then_some(to));
        }
    }
    !vertices.is_empty()
}

/// `count` edges between vertices numbered from 0; `None` if the rules leave no such graph.
pub fn make(graph: Graph, vertices: usize, count: usize, shape: Shape, random: &mut Random) -> Option<Vec<Edge>> {
    let is_one_way = !graph.directed || graph.acyclic;
    let pairs = vertices as u128 * vertices.saturating_sub(1) as u128 / if is_one_way { 2 } else { 1 };
    let has_loops = !graph.simple && !graph.acyclic;
    let room = if graph.simple {
        pairs
    } else if pairs > 0 || (has_loops && vertices > 0) {
        u128::MAX
    } else {
        0
    };
    let spanning = vertices.saturating_sub(1);
    if count as u128 > room || (graph.connected && count < spanning) {
        return None;
    }
    let parent = |child: usize| match shape {
        Shape::Sorted | Shape::Reversed | Shape::Path => child - 1,
        Shape::Equal | Shape::Star | Shape::Min => 0,
        Shape::Alternating => (child - 1) / 2,
        Shape::Max => child - 1 - random.below(child.min(3)),
        _ => random.below(child),
    };
    let framed =
        if graph.connected || !matches!(shape, Shape::Random | Shape::Mixed) { spanning.min(count) } else { 0 };
    let mut edges: Vec<Edge> = (1..=framed).map(parent).zip(1..).collect();
    let mut seen: HashSet<Edge> = edges.iter().copied().collect();
    if graph.simple && count as u128 * 2 > pairs {
        let all = (0..vertices).flat_map(|a| (0..vertices).map(move |b| (a, b)));
        let mut free: Vec<Edge> =
            all.filter(|&(a, b)| (a < b || (a > b && !is_one_way)) && !seen.contains(&(a, b))).collect();
        random.shuffle(&mut free);
        edges.extend(free.into_iter().take(count - framed));
    }
    while edges.len() < count {
        let (a, b) = (random.below(vertices), random.below(vertices));
        let edge = if is_one_way { (a.min(b), a.max(b)) } else { (a, b) };
        if (a != b || has_loops) && (!graph.simple || seen.insert(edge)) {
            edges.push(edge);
        }
    }
    match shape {
        Shape::Sorted | Shape::Equal | Shape::Alternating | Shape::Min => {}
        Shape::Reversed => edges = edges.into_iter().rev().map(|(a, b)| (spanning - a, spanning - b)).collect(),
        _ => disguise(&mut edges, vertices, !graph.directed, random),
    }
    Some(edges)
}

fn disguise(edges: &mut [Edge], vertices: usize, may_flip: bool, random: &mut Random) {
    // Where vertices far outnumber edges, they were drawn at random already.
    let mut labels: Vec<usize> = (0..vertices.min(4 * edges.len() + 4)).collect();
    random.shuffle(&mut labels);
    random.shuffle(edges);
    for edge in edges {
        let [a, b] = [edge.0, edge.1].map(|end| labels.get(end).copied().unwrap_or(end));
        *edge = if may_flip && random.one_in(2) { (b, a) } else { (a, b) };
    }
}

/// Takes out the vertices `gone`, and numbers the rest without a gap. Where the graph must stay
/// connected, each is merged into a neighbour.
pub fn without(graph: Graph, rows: &[Value], gone: Range<i128>) -> Vec<Value> {
    let renumbered = |vertex: i128| if vertex >= gone.end { vertex - (gone.end - gone.start) } else { vertex };
    let mut merged = HashMap::<i128, i128>::new();
    let home = |merged: &mut HashMap<i128, i128>, vertex: i128| {
        let path: Vec<i128> = std::iter::successors(Some(vertex), |step| merged.get(step).copied()).collect();
        let home = path[path.len() - 1];
        merged.extend(path.into_iter().filter(|&step| step != home).map(|step| (step, home)));
        home
    };
    let mut kept = Vec::new();
    for row in rows {
        match [ends(row).0, ends(row).1].map(|end| home(&mut merged, end)) {
            [a, b] | [b, a] if graph.connected && a != b && gone.contains(&a) => merged.extend([(a, b)]),
            _ => kept.push(row),
        }
    }
    let mut seen = HashSet::new();
    let moved = |row: &Value| {
        let [from, to] = [ends(row).0, ends(row).1].map(|end| home(&mut merged, end));
        let is_needless =
            (from == to && ends(row).0 != ends(row).1) || (graph.simple && !seen.insert(graph.key((from, to))));
        (!gone.contains(&from) && !gone.contains(&to) && !is_needless)
            .then(|| with_ends(row, (renumbered(from), renumbered(to))))
    };
    kept.into_iter().filter_map(moved).collect()
}
