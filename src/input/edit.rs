//! Changes an input in one way, and then mends what depends on the change: lengths, counts and bounds.

use std::ops::Range;

use super::expr::{Bounds, Number, Slot};
use super::model::{Atom, Kind, Node, Sequence, Value};
use super::random::Random;
use super::{Description, graph};

/// A variable, and which of its occurrences in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub slot: Slot,
    pub occurrence: usize,
}

pub enum Edit<'a> {
    /// Lowers a size by taking the items `gone` out of everything that it counts.
    Remove {
        site: Site,
        gone: Range<usize>,
    },
    Set {
        slot: Slot,
        occurrences: Range<usize>,
        to: i128,
    },
    /// In one variable, or in every integer that is no size.
    Replace {
        slot: Option<Slot>,
        from: i128,
        to: i128,
    },
    /// Puts the items of every such sequence in order.
    Sort(Slot),
    /// Draws again, with a chance of one in `odds`, each value that is no size.
    Scramble {
        random: &'a mut Random,
        odds: usize,
    },
}

/// The values of each variable, by slot. A sequence's are its lengths.
pub fn census(description: &Description, value: &Value) -> Vec<Vec<i128>> {
    fn visit(node: &Node, value: &Value, census: &mut [Vec<i128>]) {
        match node {
            Node::Atom(atom) => census[atom.slot].push(value.number()),
            Node::Either(rows) => visit(&rows[value.parts()[0].number() as usize], &value.parts()[1], census),
            Node::Sequence(sequence) => {
                census[sequence.slot].push(value.parts().len() as i128);
                value.parts().iter().for_each(|item| visit(&sequence.item, item, census));
            }
            _ => node.children().iter().zip(value.parts()).for_each(|(node, value)| visit(node, value, census)),
        }
    }
    let mut census = vec![Vec::new(); description.variables.len()];
    visit(&description.root, value, &mut census);
    census
}

/// `None` if the edit plainly cannot be mended. Only reading the result proves it valid.
pub fn apply(description: &Description, value: &Value, edit: Edit<'_>) -> Option<Value> {
    let count = description.variables.len();
    let mut editor = Editor {
        description,
        edit,
        values: vec![Number::default(); count],
        seen: vec![0; count],
        is_active: false,
        recounts: Vec::new(),
        last_drawn: 0,
    };
    let edited = editor.node(&description.root, value)?;
    let recount = |value: Value, &(site, to): &(Site, i128)| {
        apply(description, &value, Edit::Set { slot: site.slot, occurrences: site.occurrence..site.occurrence + 1, to })
    };
    match editor.recounts.as_slice() {
        [] => Some(edited),
        [only] => recount(edited, only),
        _ => None,
    }
}

struct Editor<'a> {
    description: &'a Description,
    edit: Edit<'a>,
    values: Vec<Number>,
    /// How often each variable has occurred so far.
    seen: Vec<usize>,
    /// Whether the size that is being lowered now has the value that it is being lowered at.
    is_active: bool,
    /// The count of edges, where a graph lost some with its vertices.
    recounts: Vec<(Site, i128)>,
    last_drawn: i128,
}

impl Editor<'_> {
    fn occur(&mut self, slot: Slot) -> usize {
        let occurrence = self.seen[slot];
        self.seen[slot] += 1;
        if let Edit::Remove { site, .. } = self.edit
            && site.slot == slot
        {
            self.is_active = site.occurrence == occurrence;
        }
        occurrence
    }

    /// The size that is being lowered here, and what goes.
    fn removal(&self) -> Option<(Slot, Range<usize>)> {
        match &self.edit {
            Edit::Remove { site, gone } if self.is_active => Some((site.slot, gone.clone())),
            _ => None,
        }
    }

    /// The labels that go, if `bounds` run up to the size that is being lowered.
    fn lost_labels(&self, bounds: &Bounds) -> Option<Range<i128>> {
        let (slot, gone) = self.removal()?;
        let (_, offset) = bounds.high.as_offset().filter(|(used, _)| *used == slot)?;
        let first = 1 + offset.clamp(-1, 0);
        Some(first + gone.start as i128..first + gone.end as i128)
    }

    fn node(&mut self, node: &Node, value: &Value) -> Option<Value> {
        match node {
            Node::Atom(atom) => self.atom(atom, value.number(), true),
            Node::Literal(_) => Some(value.clone()),
            Node::Row(nodes) | Node::Block(nodes) => nodes
                .iter()
                .zip(value.parts())
                .map(|(node, value)| self.node(node, value))
                .collect::<Option<_>>()
                .map(Value::Many),
            Node::Either(rows) => {
                let [choice, row] = value.parts() else { return None };
                Some(Value::Many(vec![choice.clone(), self.node(&rows[choice.number() as usize], row)?]))
            }
            Node::Sequence(sequence) => self.sequence(sequence, value.parts()),
        }
    }

    fn atom(&mut self, atom: &Atom, old: i128, may_relabel: bool) -> Option<Value> {
        let (occurrence, is_size) = (self.occur(atom.slot), self.description.variables[atom.slot].is_size);
        let (low, high) = atom.range(&self.values).filter(|(low, high)| low <= high)?;
        let lost = self.lost_labels(&atom.bounds).filter(|_| may_relabel && !is_size);
        let new = match &mut self.edit {
            Edit::Remove { site, gone } if site.slot == atom.slot && self.is_active => {
                Some(old - gone.len() as i128).filter(|new| *new >= low)?
            }
            Edit::Remove { .. } => lost
                .filter(|lost| old >= lost.start)
                .map_or(old, |lost| (old - (lost.end - lost.start)).max(lost.start - 1)),
            Edit::Set { slot, occurrences, to } if *slot == atom.slot && occurrences.contains(&occurrence) => *to,
            Edit::Replace { slot, from, to }
                if *from == old
                    && slot.map_or(!is_size && matches!(atom.kind, Kind::Integer), |slot| slot == atom.slot) =>
            {
                *to
            }
            Edit::Scramble { random, odds } if !is_size => {
                self.last_drawn = match (random.one_in(*odds), random.below(8)) {
                    (false, _) => old,
                    (true, 0) => self.last_drawn,
                    (true, 1) if high - low > 20 => random.pick(&[low, high]),
                    (true, 2..=4) if high - low > 20 => 0.clamp(low, high) + random.between(-5, 5),
                    (true, _) => random.between(low, high),
                };
                self.last_drawn
            }
            _ => old,
        };
        Some(atom.set(&mut self.values, new.clamp(low, high)))
    }

    fn sequence(&mut self, sequence: &Sequence, old: &[Value]) -> Option<Value> {
        self.occur(sequence.slot);
        let (low, high) = sequence.count.range(&self.values, 0)?;
        let counter = sequence.count.high.as_offset().filter(|_| sequence.count.is_exact());
        let mut kept: Vec<&Value> = old.iter().collect();
        let (mut most, mut is_relabelled) = (high.max(0) as usize, false);

        let rewritten: Vec<Value>;
        if let Some((graph, gone)) =
            sequence.rules.graph.zip(sequence.vertices().and_then(|vertices| self.lost_labels(&vertices)))
        {
            rewritten = graph::without(graph, old, gone);
            (kept, most, is_relabelled) = (rewritten.iter().collect(), usize::MAX, true);
            if let Some((slot, offset)) = counter.filter(|_| kept.len() as i128 != high) {
                self.recounts
                    .push((Site { slot, occurrence: self.seen[slot].checked_sub(1)? }, kept.len() as i128 - offset));
            }
        } else if let Some((slot, gone)) = self.removal() {
            if let Some(offset) =
                counter.filter(|it| it.0 == slot).map(|it| it.1).or((slot == sequence.slot).then_some(0))
            {
                let start =
                    ((gone.start as i128 + offset.min(0)).max(0) as usize).min(kept.len().checked_sub(gone.len())?);
                kept.drain(start..start + gone.len());
            }
            if let Some(atom) = sequence
                .item
                .as_atom()
                .filter(|atom| sequence.rules.distinct && self.lost_labels(&atom.bounds).is_some())
            {
                rewritten = ranked(&kept, atom.range(&self.values)?);
                (kept, is_relabelled) = (rewritten.iter().collect(), true);
            }
        }
        if matches!(self.edit, Edit::Sort(slot) if slot == sequence.slot) {
            kept.sort_unstable();
        }
        kept.truncate(most);
        if (kept.len() as i128) < low && self.recounts.is_empty() {
            return None;
        }

        let mut items = Vec::with_capacity(kept.len());
        for (index, item) in kept.into_iter().enumerate() {
            self.values[sequence.index] = Number::whole(index as i128 + 1);
            items.push(match &sequence.item {
                Node::Atom(atom) => self.atom(atom, item.number(), !is_relabelled)?,
                Node::Row(fields) if is_relabelled => {
                    let field = |(at, (field, value)): (usize, (&Node, &Value))| match field.as_atom() {
                        Some(end) if at < 2 => self.atom(end, value.number(), false),
                        _ => self.node(field, value),
                    };
                    Value::Many(fields.iter().zip(item.parts()).enumerate().map(field).collect::<Option<_>>()?)
                }
                node => self.node(node, item)?,
            });
        }
        self.values[sequence.slot] = Number::whole(items.len() as i128);
        Some(Value::Many(items))
    }
}

/// Distinct values in the same order as before, moved down only as far as the new range demands.
fn ranked(items: &[&Value], (_, high): (i128, i128)) -> Vec<Value> {
    let mut sorted: Vec<i128> = items.iter().map(|item| item.number()).collect();
    sorted.sort_unstable();
    let fitted =
        |number: i128| number.min(high - (sorted.len() - 1 - sorted.partition_point(|&other| other < number)) as i128);
    items.iter().map(|item| Value::Number(fitted(item.number()))).collect()
}
