//! Works out what the parts of a parsed description mean for each other: which variables are sizes,
//! and which bounds follow from the rules of later lines.

use crate::diagnostic::Result;
use crate::input::expr::Operator::{Add, Divide, Multiply, Subtract};
use crate::input::expr::{Bounds, Expr, Slot};
use crate::input::model::{AtomKind, GraphRules, Node, Sequence, SequenceKind, Variable};
use crate::input::script::DescriptionSource;

/// Fills in what `variables` say beyond their names. Fails if repeated lines have no recognisable end.
pub fn link(root: &Node, variables: &mut [Variable], script: &DescriptionSource) -> Result<()> {
    let nodes = root.subtree();
    for sequence in nodes.iter().filter_map(|node| node.as_sequence()) {
        if runs_to_end_of_input(sequence) && !comes_last(sequence, root) {
            let span = variables[sequence.slot].span.clone();
            let error = script.error(span, "nothing shows where these lines end, so they must come last");
            return Err(error.help("give their count in an earlier line, or end them with `until \"0 0\"`"));
        }
        mark_sizes(sequence, variables);
        for length in implied_lengths(sequence) {
            add_implied_bounds(sequence, length, variables);
        }
    }
    // A variable in the lower bound of a size is a size too. Bounds only use earlier variables, so
    // going backwards follows a chain of them in one pass.
    for atom in nodes.iter().rev().filter_map(|node| node.as_atom()) {
        if variables[atom.slot].is_size {
            for slot in atom.bounds.low.slots() {
                variables[slot].is_size = true;
            }
        }
    }
    Ok(())
}

/// Whether only the end of the input can show where these repeated lines end.
fn runs_to_end_of_input(sequence: &Sequence) -> bool {
    sequence.kind == SequenceKind::Lines && !sequence.count.is_exact() && sequence.rules.sentinel.is_none()
}

fn comes_last(sequence: &Sequence, root: &Node) -> bool {
    let last = root.children().iter().rfind(|node| !node.is_condition()).and_then(Node::as_sequence);
    last.is_some_and(|last| last.slot == sequence.slot)
}

/// Marks the variables that decide how many items and vertices `sequence` has.
fn mark_sizes(sequence: &Sequence, variables: &mut [Variable]) {
    let mut sizes = sequence.count.slots();
    sizes.push(sequence.slot);
    if let Some(vertices) = sequence.vertices() {
        sizes.extend(vertices.slots());
    }
    for slot in sizes {
        variables[slot].is_size = true;
    }
    if !sequence.rules.sum_limits.is_empty() {
        let case_count = sequence.count_variable().map_or(sequence.slot, |count| count.slot);
        variables[case_count].counts_cases = true;
    }
}

/// The bounds that a sequence's rules put on its length.
fn implied_lengths(sequence: &Sequence) -> Vec<Bounds> {
    let mut lengths = vec![at_most(unlimited())];
    let whole_item = if sequence.rules.distinct { sequence.item.only_atom() } else { None };
    for atom in whole_item.into_iter().chain(sequence.distinct_fields()) {
        if !matches!(atom.kind, AtomKind::Decimal { .. }) {
            lengths.push(at_most(count_of_integers(atom.bounds.clone())));
        }
    }
    if let Some(graph) = sequence.rules.graph
        && let Some(vertices) = sequence.vertices()
    {
        lengths.push(edge_count_bounds(graph, count_of_integers(vertices)));
    }
    lengths
}

/// How many edges a graph with these rules and this many vertices can have.
fn edge_count_bounds(graph: GraphRules, vertex_count: Expr) -> Bounds {
    let tree_edges = vertex_count.clone().apply(Subtract, Expr::whole(1));
    let ordered_pairs = vertex_count.apply(Multiply, tree_edges.clone());
    let high = if graph.tree {
        tree_edges.clone()
    } else if graph.simple && graph.directed && !graph.acyclic {
        ordered_pairs
    } else if graph.simple {
        ordered_pairs.apply(Divide, Expr::whole(2))
    } else if graph.acyclic {
        // This is zero for a single vertex, whose only possible edge is a loop.
        tree_edges.clone().apply(Multiply, unlimited())
    } else {
        unlimited()
    };
    let low = if graph.connected { tree_edges } else { Expr::whole(0) };
    Bounds { low, high }
}

/// A length that no input reaches.
fn unlimited() -> Expr {
    Expr::whole(u64::MAX.into())
}

fn at_most(high: Expr) -> Bounds {
    Bounds { low: Expr::whole(0), high }
}

fn count_of_integers(bounds: Bounds) -> Expr {
    bounds.high.apply(Subtract, bounds.low).apply(Add, Expr::whole(1))
}

/// Passes bounds on a sequence's length to the variable that decides the length. They are dropped if
/// they use a variable that has no value yet when that one is generated.
fn add_implied_bounds(sequence: &Sequence, length: Bounds, variables: &mut [Variable]) {
    // Slots are numbered in reading order, and those from the index on are inside the sequence.
    let is_known_before = |slot: Slot| length.slots().iter().all(|&used| used < slot.min(sequence.index_slot));
    if !sequence.count.is_exact() {
        if is_known_before(sequence.slot) {
            variables[sequence.slot].implied_bounds.push(length);
        }
    } else if let Some(count) = sequence.count_variable()
        && is_known_before(count.slot)
    {
        let low = length.low.apply(Subtract, Expr::whole(count.constant));
        let high = length.high.apply(Subtract, Expr::whole(count.constant));
        variables[count.slot].implied_bounds.push(Bounds { low, high });
    }
}
