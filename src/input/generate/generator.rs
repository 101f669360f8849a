//! Makes one attempt at an input, by walking a description and drawing a value for each node.

mod sequences;

use super::draw::{self, ItemPosition, ValueSampler};
use super::repair::repair;
use crate::input::bounds::Bound;
use crate::input::expr::{Bounds, Interval, Number, Slot};
use crate::input::model::{Description, InputValue, MAX_VALUES, Node, SumLimit};
use crate::input::plan::{InputPlan, Scale, Shape};
use crate::input::random::Random;
use crate::input::values::Values;

/// So many steps of a condition take about as long as making one value.
const STEPS_PER_VALUE: usize = 20;

/// Why an attempt could not be finished.
pub enum DeadEnd {
    /// The values drawn so far leave no value for this variable.
    NoValue(Slot),
    /// This sequence would give the input more than [`MAX_VALUES`] values.
    TooLarge(Slot),
    /// The condition with this index could not be made to hold.
    Unmet(usize),
}

/// How much the item that is being made may add to a limited sum.
struct SumAllowance<'a> {
    limit: &'a SumLimit,
    amount: i128,
}

/// The state of one attempt at an input.
pub struct InputGenerator<'a> {
    description: &'a Description,
    plan: InputPlan,
    random: &'a mut Random,
    values: Values,
    /// The bound that the next value of its variable is to be at.
    aim: Option<Bound>,
    /// By slot, the value that an atom is to get in the current item, because it was drawn together with the others.
    prescribed: Vec<Option<i128>>,
    /// Whether some values had to leave the plan's shape.
    pub has_left_shape: bool,
    /// The sampler of each variable, by slot.
    samplers: Vec<ValueSampler>,
    /// The position in the innermost sequence.
    position: ItemPosition,
    /// The allowances of all items that are being made, from the outermost to the innermost.
    allowances: Vec<SumAllowance<'a>>,
    /// Whether an item is being made again. Its patterns have failed, so they are ignored.
    is_retrying: bool,
    /// How many more values the input may have.
    values_left: usize,
}

impl<'a> InputGenerator<'a> {
    pub fn new(description: &'a Description, plan: InputPlan, aim: Option<Bound>, random: &'a mut Random) -> Self {
        let variable_count = description.variables.len();
        let samplers = (0..variable_count).map(|_| ValueSampler::new(plan.shape, random)).collect();
        Self {
            description,
            plan,
            random,
            values: Values::new(description),
            aim,
            prescribed: vec![None; variable_count],
            has_left_shape: false,
            samplers,
            position: ItemPosition { index: 0, count: 1 },
            allowances: Vec::new(),
            is_retrying: false,
            values_left: MAX_VALUES,
        }
    }

    /// Counts the values made so far, including those of items that were thrown away.
    pub fn values_made(&self) -> usize {
        MAX_VALUES - self.values_left + self.values.steps() / STEPS_PER_VALUE
    }

    /// Makes the part of the input that `node` describes, with whatever its conditions have changed in it.
    pub fn finished_node(&mut self, node: &'a Node, conditions: &[usize]) -> Result<InputValue, DeadEnd> {
        let checkpoint = self.values.checkpoint();
        let mut value = self.node(node)?;
        for &index in conditions {
            self.meet_condition(index)?;
        }
        self.values.update(node, &mut value, &checkpoint);
        Ok(value)
    }

    fn meet_condition(&mut self, index: usize) -> Result<(), DeadEnd> {
        let holds = repair(self.description, &self.description.conditions[index], &mut self.values, self.random);
        if holds { Ok(()) } else { Err(DeadEnd::Unmet(index)) }
    }

    fn node(&mut self, node: &'a Node) -> Result<InputValue, DeadEnd> {
        self.values_left = self.values_left.saturating_sub(1);
        match node {
            Node::Atom(atom) => {
                let range = self.allowed_range(atom.slot, &atom.bounds, atom.places())?;
                let digits = self.draw(atom.slot, range);
                Ok(self.values.assign(atom, digits, range))
            }
            Node::Literal(_) => Ok(InputValue::LITERAL),
            Node::Condition(index) => {
                self.meet_condition(*index)?;
                Ok(InputValue::LITERAL)
            }
            Node::Row(children) | Node::Block(children) => {
                let mut parts = Vec::with_capacity(children.len());
                for child in children {
                    parts.push(self.node(child)?);
                }
                Ok(InputValue::Many(parts))
            }
            Node::Either(rows) => {
                let index = self.random.below(rows.len());
                let row = self.node(&rows[index])?;
                Ok(InputValue::choice(index, row))
            }
            Node::Sequence(sequence) => self.sequence(sequence),
        }
    }

    /// Draws the digits of a variable from `range`.
    fn draw(&mut self, slot: Slot, range: Interval) -> i128 {
        if let Some(digits) = self.prescribed[slot].take().or_else(|| self.take_aim(slot, range)) {
            return digits;
        }
        let variable = &self.description.variables[slot];
        if variable.counts_cases && self.wants_one_case() {
            return range.clamp(1);
        }
        if self.is_retrying {
            if variable.is_size && self.plan.scale != Scale::Largest {
                draw::size(Scale::Tiny, range, self.random)
            } else {
                self.random.within(range)
            }
        } else if variable.is_size {
            draw::size(self.plan.scale, range, self.random)
        } else {
            self.samplers[slot].draw(range, self.position, self.random)
        }
    }

    /// The end of `range` that this variable is to be at, if it is the one that is aimed at. That holds only once.
    fn take_aim(&mut self, slot: Slot, range: Interval) -> Option<i128> {
        let end = match self.aim? {
            Bound::Least(aimed) if aimed == slot => range.low,
            Bound::Greatest(aimed) if aimed == slot => range.high,
            _ => return None,
        };
        self.aim = None;
        Some(end)
    }

    /// Where cases share a limit on their total size, the largest input is either one large case or
    /// many small ones. This decides which.
    fn wants_one_case(&mut self) -> bool {
        if matches!(self.aim, Some(Bound::Greatest(_))) {
            return true;
        }
        if self.plan.scale != Scale::Largest {
            return false;
        }
        match self.plan.shape {
            Shape::Random | Shape::Min => false,
            Shape::Mixed => self.random.one_in(2),
            _ => true,
        }
    }

    /// Narrows a variable's bounds by what later lines, the plan and the limited sums allow.
    fn allowed_range(&mut self, slot: Slot, bounds: &Bounds, places: u32) -> Result<Interval, DeadEnd> {
        let mut range = bounds.evaluate(&self.values, places).ok_or(DeadEnd::NoValue(slot))?;
        for implied in &self.description.variables[slot].implied_bounds {
            if let Some(implied) = implied.evaluate(&self.values, places) {
                range = range.intersection(implied);
            }
        }
        if range.is_empty() {
            return Err(DeadEnd::NoValue(slot));
        }
        if let Scale::AllUpTo(cap) = self.plan.scale
            && places == 0
            && !self.is_retrying
        {
            range = range.near_zero(10 * i128::from(cap));
        }
        range.high = self.greatest_within_allowances(slot, places, range);
        Ok(range)
    }

    /// Finds by bisection the greatest value in `range` that keeps every sum within its allowance.
    /// If there is none, it returns the least value.
    fn greatest_within_allowances(&mut self, slot: Slot, places: u32, range: Interval) -> i128 {
        let mut high = range.high;
        for SumAllowance { limit, amount } in &self.allowances {
            if !limit.term.slots().contains(&slot) {
                continue;
            }
            let mut low = range.low;
            while low < high {
                let middle = low + (high - low + 1) / 2;
                self.values[slot] = Number { digits: middle, places };
                if limit.term.ceiling(&self.values).is_some_and(|term| term <= *amount) {
                    low = middle;
                } else {
                    high = middle - 1;
                }
            }
        }
        high
    }
}
