//! Parses conditions, and works out which values the generator may change to make each one hold.

use std::ops::Range;

use super::expression::parse_condition;
use super::lexer::TokenLine;
use super::symbols::SymbolTable;
use crate::diagnostic::Result;
use crate::input::expr::{Expr, Operator, Slot};
use crate::input::model::{Condition, Node, Variable};

/// Parses what follows `where` or `each`. Returns the index of the new condition.
pub fn parse(line: &mut TokenLine<'_>, symbols: &mut SymbolTable<'_>) -> Result<usize> {
    let start = line.position();
    let expr = parse_condition(line, symbols)?;
    let span = line.span_since(start);
    Ok(add(symbols, expr, line.script.text[span.clone()].to_owned(), span))
}

/// Takes the `even` or `odd` that may follow the integer that was just declared. Returns the index of its condition.
pub fn parse_parity(line: &mut TokenLine<'_>, symbols: &mut SymbolTable<'_>) -> Option<usize> {
    let start = line.position();
    let slot = *symbols.atoms.last()?;
    let (remainder, word) = [(0, "even"), (1, "odd")].into_iter().find(|(_, word)| line.eat(word))?;
    let halved = Expr::Variable(slot).joined(Operator::Remainder, Expr::whole(2));
    let text = format!("{} is {word}", symbols.variables[slot].name);
    Some(add(symbols, halved.joined(Operator::Equal, Expr::whole(remainder)), text, line.span_since(start)))
}

fn add(symbols: &mut SymbolTable<'_>, expr: Expr, text: String, span: Range<usize>) -> usize {
    symbols.conditions.push(Condition {
        expr,
        text,
        span,
        enclosing: symbols.enclosing.clone(),
        next_slot: symbols.variables.len(),
        changeable: Vec::new(),
        affected: Vec::new(),
    });
    symbols.conditions.len() - 1
}

/// Fills in what each condition may change, and which variables need a history.
pub fn link(root: &Node, variables: &mut [Variable], conditions: &mut [Condition]) {
    let nodes = root.subtree();
    for index in 0..conditions.len() {
        let (earlier, later) = conditions.split_at_mut(index);
        let condition = &mut later[0];
        let mut changeable = condition.expr.slots();
        changeable.sort_unstable();
        changeable.dedup();
        changeable.retain(|&slot| {
            let is_in_same_item = variables[slot].enclosing.starts_with(&condition.enclosing);
            // A condition on single items cannot be computed again once their list has ended.
            let has_inner_condition = earlier
                .iter()
                .any(|other| other.enclosing != condition.enclosing && other.expr.slots().contains(&slot));
            is_in_same_item && !has_inner_condition && is_free(slot, condition.next_slot, &nodes)
        });
        let is_affected = |&other: &usize| earlier[other].expr.slots().iter().any(|slot| changeable.contains(slot));
        condition.affected = (0..index).filter(is_affected).collect();
        condition.changeable = changeable;
    }

    let mut exprs: Vec<&Expr> = conditions.iter().map(|condition| &condition.expr).collect();
    exprs.extend(nodes.iter().flat_map(|node| exprs_of(node)));
    let lists = exprs.into_iter().flat_map(Expr::subtree).flat_map(Expr::lists);
    let changeable = conditions.iter().flat_map(|condition| condition.changeable.iter().copied());
    for slot in lists.map(|list| list.slot).chain(changeable) {
        variables[slot].has_history = true;
    }
}

/// The bounds and limits that `node` itself has.
fn exprs_of(node: &Node) -> Vec<&Expr> {
    match node {
        Node::Atom(atom) => vec![&atom.bounds.low, &atom.bounds.high],
        Node::Sequence(sequence) => {
            let limits = sequence.rules.sum_limits.iter().flat_map(|limit| [&limit.term, &limit.max]);
            [&sequence.count.low, &sequence.count.high].into_iter().chain(limits).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether `slot` is an atom that can change without harm to what comes before `next_slot`.
fn is_free(slot: Slot, next_slot: Slot, nodes: &[&Node]) -> bool {
    let mut is_an_atom = false;
    for node in nodes {
        let depends_on_it = match node {
            Node::Atom(atom) => {
                is_an_atom |= atom.slot == slot;
                atom.slot < next_slot && atom.bounds.slots().contains(&slot)
            }
            Node::Sequence(sequence) => {
                let ends = sequence.edge_atoms().filter(|_| sequence.rules.graph.is_some());
                let is_end_of_edge = ends.is_some_and(|(from, to)| slot == from.slot || slot == to.slot);
                let is_item = sequence.item.only_atom().is_some_and(|atom| atom.slot == slot);
                let has_fixed_form = sequence.rules.pattern.is_some() || sequence.rules.shape.is_some();
                let is_count = sequence.index_slot < next_slot && sequence.count.slots().contains(&slot);
                is_end_of_edge || (is_item && has_fixed_form) || is_count
            }
            _ => false,
        };
        if depends_on_it {
            return false;
        }
    }
    is_an_atom
}
