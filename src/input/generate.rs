//! Makes an input that fits a description. For a given seed and plan its output must never change.

use std::collections::HashSet;

use super::draw::{InputPlan, Scale, Shape, Style};
use super::expr::{Bounds, Number, Slot};
use super::model::{Atom, Joint, Node, Order, Sequence, Total, Value};
use super::random::Random;
use super::{Description, MAX_VALUES, graph, read, write};
use crate::diagnostic::Result;

const ATTEMPTS: usize = 2000;
const ATTEMPTS_AT_AN_ITEM: usize = 60;
/// Over all attempts, so that an impossible description is refused quickly.
const PATIENCE: usize = 3_000_000;

enum Stuck {
    /// These choices left no value for the variable.
    At(Slot),
    Huge(Slot),
}

pub fn generate(description: &Description, seed: u64, wanted: InputPlan) -> Result<Vec<u8>> {
    let (mut random, mut spent) = (Random(seed), 0);
    let mut reason = (0, String::new());
    for attempt in 0..ATTEMPTS {
        let mut generator = Generator::new(description, relaxed(wanted, attempt, spent), &mut random);
        let made = generator.node(&description.root);
        spent += MAX_VALUES - generator.left;
        reason = match made.map(|value| write::write(&description.root, &value)) {
            Ok(text) => match read::read(description, &text) {
                Ok(_) => return Ok(text),
                Err(why) => (0, format!("in the last attempt, {why}")),
            },
            Err(Stuck::At(slot)) => (slot, "the lines before leave no way to fill this".to_owned()),
            Err(Stuck::Huge(slot)) => {
                let error = description.script.error(
                    description.variables[slot].span.clone(),
                    format!("this would make an input of more than {MAX_VALUES} values"),
                );
                return Err(error.help("lower a bound, or limit the total like `repeat t, sum n <= 2e5:`"));
            }
        };
        if spent > PATIENCE && attempt >= 8 {
            break;
        }
    }
    let span = description.variables.get(reason.0).map(|variable| variable.span.clone()).unwrap_or_default();
    Err(description.script.error(span, format!("found no input that fits the description: {}", reason.1)))
}

/// After dead ends, gives up the shape, and then more and more of the size.
fn relaxed(wanted: InputPlan, attempt: usize, spent: usize) -> InputPlan {
    let scale = match wanted.scale {
        _ if attempt < 3 => wanted.scale,
        Scale::Largest | Scale::Random if attempt < 40 && spent < PATIENCE / 2 => Scale::Random,
        Scale::UpTo(_) | Scale::AllUpTo(_) if attempt < 20 && spent < PATIENCE / 2 => wanted.scale,
        _ if attempt % 50 == 49 => Scale::Random,
        _ => Scale::UpTo(2 + attempt as u32 % 50 * (attempt as u32 / 100 + 1) / 4),
    };
    InputPlan {
        scale,
        shape: if attempt == 0 {
            wanted.shape
        } else if attempt % 2 == 1 {
            Shape::Random
        } else {
            Shape::Mixed
        },
    }
}

struct Generator<'a> {
    description: &'a Description,
    plan: InputPlan,
    random: &'a mut Random,
    values: Vec<Number>,
    styles: Vec<Style>,
    /// The index and the count of the innermost sequence.
    position: (usize, usize),
    /// What the item being made may add to each sum.
    allowances: Vec<(&'a Total, i128)>,
    /// Set while an item is tried again, when its pattern has proved impossible.
    is_retrying: bool,
    left: usize,
}

impl<'a> Generator<'a> {
    fn new(description: &'a Description, plan: InputPlan, random: &'a mut Random) -> Self {
        let styles = description.variables.iter().map(|_| Style::new(plan.shape, random)).collect();
        let values = vec![Number::default(); description.variables.len()];
        Self {
            description,
            plan,
            random,
            values,
            styles,
            position: (0, 1),
            allowances: Vec::new(),
            is_retrying: false,
            left: MAX_VALUES,
        }
    }

    fn node(&mut self, node: &'a Node) -> Result<Value, Stuck> {
        self.left = self.left.saturating_sub(1);
        Ok(match node {
            Node::Atom(atom) => {
                let digits = self.draw(atom.slot, &atom.bounds, atom.places())?;
                atom.set(&mut self.values, digits)
            }
            Node::Literal(_) => Value::Number(0),
            Node::Row(nodes) | Node::Block(nodes) => {
                Value::Many(nodes.iter().map(|node| self.node(node)).collect::<Result<_, _>>()?)
            }
            Node::Either(rows) => {
                let choice = self.random.below(rows.len());
                Value::Many(vec![Value::Number(choice as i128), self.node(&rows[choice])?])
            }
            Node::Sequence(sequence) => self.sequence(sequence)?,
        })
    }

    fn draw(&mut self, slot: Slot, bounds: &Bounds, places: u32) -> Result<i128, Stuck> {
        let variable = &self.description.variables[slot];
        let (mut low, mut high) = bounds.range(&self.values, places).ok_or(Stuck::At(slot))?;
        for (least, most) in variable.aims.iter().filter_map(|aim| aim.range(&self.values, places)) {
            (low, high) = (low.max(least), high.min(most));
        }
        if low > high {
            return Err(Stuck::At(slot));
        }
        if let (Scale::AllUpTo(cap), 0, false) = (self.plan.scale, places, self.is_retrying) {
            let (zero, reach) = (0.clamp(low, high), 10 * i128::from(cap));
            (low, high) = (low.max(zero - reach), high.min(zero + reach));
        }
        let range = (low, self.affordable(slot, places, low, high));
        let wants_one_case = variable.counts_cases
            && self.plan.scale == Scale::Largest
            && match self.plan.shape {
                Shape::Random | Shape::Min => false,
                Shape::Mixed => self.random.one_in(2),
                _ => true,
            };
        Ok(match () {
            () if wants_one_case => 1.clamp(range.0, range.1),
            () if variable.is_size && self.is_retrying && self.plan.scale != Scale::Largest => {
                Scale::Tiny.draw(range, self.random)
            }
            () if variable.is_size && !self.is_retrying => self.plan.scale.draw(range, self.random),
            () if self.is_retrying => self.random.between(range.0, range.1),
            () => self.styles[slot].draw(range, self.position, self.random),
        })
    }

    /// The greatest value that keeps every sum within this item's allowance.
    fn affordable(&mut self, slot: Slot, places: u32, low: i128, mut high: i128) -> i128 {
        for (total, allowance) in self.allowances.iter().filter(|(total, _)| total.term.slots().contains(&slot)) {
            let mut fitting = low;
            while fitting < high {
                let middle = fitting + (high - fitting + 1) / 2;
                self.values[slot] = Number { digits: middle, places };
                let fits = total
                    .term
                    .value(&self.values)
                    .and_then(|term| term.scaled(0, true))
                    .is_some_and(|term| term <= *allowance);
                if fits { fitting = middle } else { high = middle - 1 }
            }
        }
        high
    }

    /// Sets every variable below `node` to its least, as the stand-in for those not yet drawn.
    fn assume_least(&mut self, node: &Node) {
        for node in node.all() {
            let (slot, bounds, places) = match node {
                Node::Atom(atom) => (atom.slot, &atom.bounds, atom.places()),
                Node::Sequence(sequence) => (sequence.slot, &sequence.count, 0),
                _ => continue,
            };
            self.values[slot] =
                Number { digits: bounds.range(&self.values, places).map_or(0, |range| range.0), places };
        }
    }

    fn sequence(&mut self, sequence: &'a Sequence) -> Result<Value, Stuck> {
        let count = self.draw(sequence.slot, &sequence.count, 0)?;
        if count > self.left as i128 {
            return Err(Stuck::Huge(sequence.slot));
        }
        let count = usize::try_from(count).map_err(|_| Stuck::At(sequence.slot))?;
        let outer = self.position;
        let items = match sequence.item.as_atom() {
            Some(atom)
                if sequence.rules.distinct
                    && sequence.rules.until.is_none()
                    && !atom.bounds.slots().contains(&sequence.index) =>
            {
                self.distinct(atom, count)
            }
            _ => self.items(sequence, count),
        };
        self.position = outer;
        let mut items = items?;
        if let Some(order) = sequence.rules.order {
            items.sort_unstable_by(|a, b| if order == Order::Ascending { a.cmp(b) } else { b.cmp(a) });
        }
        self.values[sequence.slot] = Number::whole(count as i128);
        Ok(Value::Many(items))
    }

    fn distinct(&mut self, atom: &Atom, count: usize) -> Result<Vec<Value>, Stuck> {
        let (low, high) = atom
            .range(&self.values)
            .filter(|(low, high)| high - low + 1 >= count as i128)
            .ok_or(Stuck::At(atom.slot))?;
        let shape = if self.is_retrying { Shape::Random } else { self.styles[atom.slot].shape() };
        let (low, high) = match shape {
            Shape::Min => (low, low + count as i128 - 1),
            Shape::Max => (high - count as i128 + 1, high),
            _ => (low, high),
        };
        // Floyd's sampling takes one draw for each value, however crowded the range.
        let (mut seen, mut numbers) = (HashSet::new(), Vec::new());
        for top in high - count as i128 + 1..=high {
            let drawn = self.random.between(low, top);
            numbers.push(if seen.insert(drawn) { drawn } else { top });
            seen.insert(numbers[numbers.len() - 1]);
        }
        numbers.sort_unstable();
        match shape {
            Shape::Sorted | Shape::Min => {}
            Shape::Reversed | Shape::Max => numbers.reverse(),
            Shape::Alternating => {
                numbers = (0..count).map(|at| numbers[if at % 2 == 0 { at / 2 } else { count - 1 - at / 2 }]).collect()
            }
            _ => self.random.shuffle(&mut numbers),
        }
        self.left -= count;
        Ok(numbers.into_iter().map(Value::Number).collect())
    }

    fn edges(&mut self, sequence: &Sequence, count: usize) -> Result<Vec<(i128, i128)>, Stuck> {
        let Some((graph, vertices)) = sequence.rules.graph.zip(sequence.vertices()) else { return Ok(Vec::new()) };
        let shape = match self.plan.shape {
            Shape::Mixed => self.random.pick(&[
                Shape::Random,
                Shape::Random,
                Shape::Path,
                Shape::Star,
                Shape::Sorted,
                Shape::Alternating,
                Shape::Max,
            ]),
            shape => shape,
        };
        let (first, last) = vertices.range(&self.values, 0).ok_or(Stuck::At(sequence.slot))?;
        let edges = u64::try_from(last - first + 1)
            .ok()
            .and_then(|vertices| graph::make(graph, vertices as usize, count, shape, self.random));
        Ok(edges
            .ok_or(Stuck::At(sequence.slot))?
            .into_iter()
            .map(|(from, to)| (first + from as i128, first + to as i128))
            .collect())
    }

    /// A row whose first two fields are given, turned round if their bounds want the smaller first.
    fn edge(&mut self, sequence: &'a Sequence, edge: (i128, i128)) -> Result<Value, Stuck> {
        let (from, to) = sequence.ends().ok_or(Stuck::At(sequence.slot))?;
        let edge = if to.bounds.slots().contains(&from.slot) { (edge.0.min(edge.1), edge.0.max(edge.1)) } else { edge };
        self.left = self.left.saturating_sub(3);
        let ends = [from.set(&mut self.values, edge.0), to.set(&mut self.values, edge.1)];
        Ok(Value::Many(
            ends.into_iter()
                .map(Ok)
                .chain(sequence.item.children()[2..].iter().map(|field| self.node(field)))
                .collect::<Result<_, _>>()?,
        ))
    }

    fn items(&mut self, sequence: &'a Sequence, count: usize) -> Result<Vec<Value>, Stuck> {
        let (edges, totals) = (self.edges(sequence, count)?, &sequence.rules.totals);
        let amount = |generator: &Self, expr: &super::expr::Expr| {
            expr.value(&generator.values)
                .and_then(|it| it.scaled(0, true))
                .filter(|it| it.unsigned_abs() < 1 << 100)
                .ok_or(Stuck::At(sequence.slot))
        };
        let mut budgets = totals.iter().map(|total| amount(self, &total.most)).collect::<Result<Vec<_>, _>>()?;
        // Either the first items take all that they can, or all share alike.
        let shares = !totals.is_empty() && (self.plan.shape != Shape::Mixed || self.random.one_in(2));
        let (mut items, mut seen, outer) = (Vec::with_capacity(count), HashSet::new(), self.allowances.len());
        for index in 0..count {
            self.values[sequence.index] = Number::whole(index as i128 + 1);
            self.position = (index, count);
            for (total, budget) in totals.iter().zip(&budgets) {
                self.assume_least(&sequence.item);
                let later = (count - index - 1) as i128;
                self.allowances.push((
                    total,
                    if shares { budget / (later + 1) } else { budget - later * amount(self, &total.term)? },
                ));
            }
            let before = self.left;
            let item = match edges.get(index) {
                Some(&edge) => self.edge(sequence, edge),
                None => self.item(sequence, &mut seen),
            };
            self.allowances.truncate(outer);
            items.push(item?);
            for (total, budget) in totals.iter().zip(&mut budgets) {
                *budget -= amount(self, &total.term)?;
            }
            let forecast = if self.plan.scale == Scale::Largest && totals.is_empty() && index == count.min(4) - 1 {
                (before - self.left) * (count - index - 1) / 4
            } else {
                0
            };
            if self.left <= forecast {
                return Err(Stuck::Huge(sequence.slot));
            }
        }
        Ok(items)
    }

    /// One item that is neither the sentinel nor, where that matters, a repeat.
    fn item(&mut self, sequence: &'a Sequence, seen: &mut HashSet<Value>) -> Result<Value, Stuck> {
        let (was_retrying, mut stuck) = (self.is_retrying, Stuck::At(sequence.slot));
        for _ in 0..if was_retrying { 3 } else { ATTEMPTS_AT_AN_ITEM } {
            let made = self.node(&sequence.item);
            self.is_retrying = was_retrying;
            let is_sentinel = |item: &Value, end: &String| {
                let (text, stop) =
                    (write::write(&sequence.item, item), if sequence.joint == Joint::Lines { b'\n' } else { b' ' });
                text.split(|&byte| byte == stop).next() == Some(end.as_bytes())
            };
            match made {
                Ok(item) if sequence.rules.until.as_ref().is_some_and(|end| is_sentinel(&item, end)) => {}
                Ok(item) if !sequence.rules.distinct || seen.insert(item.clone()) => return Ok(item),
                Ok(_) => {}
                Err(Stuck::At(slot)) if self.left > 0 => stuck = Stuck::At(slot),
                Err(hopeless) => return Err(hopeless),
            }
            self.is_retrying = true;
        }
        self.is_retrying = was_retrying;
        Err(stuck)
    }
}
