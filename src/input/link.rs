//! Works out what the parts of a description mean for each other.

use super::expr::Operator::{Add, Divide, Multiply, Subtract};
use super::expr::{Bounds, Expr, Slot};
use super::model::{Joint, Kind, Node, Sequence, Variable};
use super::script::Script;
use crate::diagnostic::Result;

pub fn link(root: &Node, variables: &mut [Variable], script: &Script) -> Result<()> {
    let nodes = root.all();
    let sequences = || nodes.iter().filter_map(|node| node.as_sequence());
    for sequence in sequences() {
        let is_last = root.children().last().and_then(Node::as_sequence).is_some_and(|last| last.slot == sequence.slot);
        if sequence.joint == Joint::Lines && !sequence.count.is_exact() && sequence.rules.until.is_none() && !is_last {
            let error = script.error(
                variables[sequence.slot].span.clone(),
                "nothing shows where these lines end, so they must come last",
            );
            return Err(error.help("give their count in an earlier line, or end them with `until \"0 0\"`"));
        }
        let vertices = sequence.vertices().map(|vertices| vertices.slots()).unwrap_or_default();
        for slot in sequence.count.slots().into_iter().chain(vertices).chain([sequence.slot]) {
            variables[slot].is_size = true;
        }
        if !sequence.rules.totals.is_empty() {
            let counter = sequence.count.high.as_offset().filter(|_| sequence.count.is_exact());
            variables[counter.map_or(sequence.slot, |(slot, _)| slot)].counts_cases = true;
        }
        for demand in demands(sequence) {
            aim(sequence, demand, variables);
        }
    }
    // What a size is at least, it is a size too. Later lines come first, since bounds only look back.
    for atom in nodes.iter().rev().filter_map(|node| node.as_atom()) {
        if variables[atom.slot].is_size {
            atom.bounds.low.slots().into_iter().for_each(|slot| variables[slot].is_size = true);
        }
    }
    Ok(())
}

fn width(bounds: Bounds) -> Expr {
    bounds.high.apply(Subtract, bounds.low).apply(Add, Expr::whole(1))
}

/// The bounds that a sequence's rules put on its length.
fn demands(sequence: &Sequence) -> Vec<Bounds> {
    let (none, any) = (|| Expr::whole(0), || Expr::whole(u64::MAX.into()));
    let mut demands = vec![Bounds { low: none(), high: any() }];
    let alone = match &sequence.item {
        Node::Row(fields) if fields.len() == 1 => fields[0].as_atom(),
        item => item.as_atom(),
    };
    if let Some(atom) = alone.filter(|atom| sequence.rules.distinct && !matches!(atom.kind, Kind::Decimal(..))) {
        demands.push(Bounds { low: none(), high: width(atom.bounds.clone()) });
    }
    if let Some((graph, vertices)) = sequence.rules.graph.zip(sequence.vertices().map(width)) {
        let others = vertices.clone().apply(Subtract, Expr::whole(1));
        let pairs = vertices.clone().apply(Multiply, others.clone());
        let high = match () {
            () if graph.tree => others.clone(),
            () if graph.simple && graph.directed && !graph.acyclic => pairs,
            () if graph.simple => pairs.apply(Divide, Expr::whole(2)),
            () if graph.acyclic => others.clone().apply(Multiply, any()),
            () => any(),
        };
        demands.push(Bounds { low: if graph.connected { others } else { none() }, high });
    }
    demands
}

/// Hands a demand to the variable that decides the length, if all that it needs is known by then.
fn aim(sequence: &Sequence, demand: Bounds, variables: &mut [Variable]) {
    let known_before = |slot: Slot| demand.slots().iter().all(|&used| used < slot.min(sequence.index));
    match sequence.count.high.as_offset() {
        _ if !sequence.count.is_exact() && known_before(sequence.slot) => variables[sequence.slot].aims.push(demand),
        Some((slot, offset)) if sequence.count.is_exact() && known_before(slot) => {
            let shifted = |end: Expr| end.apply(Subtract, Expr::whole(offset));
            variables[slot].aims.push(Bounds { low: shifted(demand.low), high: shifted(demand.high) });
        }
        _ => {}
    }
}
