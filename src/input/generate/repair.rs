//! Makes a condition hold, by changing values that have just been drawn.
//!
//! Drawing again until it holds would hardly ever give something like `sum(a) == 1000`. So this climbs instead: it
//! tries one change after another, and keeps those that bring the condition nearer to holding.

use std::collections::HashSet;
use std::ops::Range;

use crate::input::expr::{Interval, Slot};
use crate::input::model::{Condition, Description, Node, SequenceRules, SortOrder};
use crate::input::random::Random;
use crate::input::values::{MAX_STEPS, Values};

/// The climb ends after so many changes in a row that bring no gain.
const MAX_FRUITLESS_CHANGES: usize = 120;
const MAX_CHANGES: usize = 5000;

/// Some neighbouring values in the history of one atom, which may be changed.
struct Target<'a> {
    slot: Slot,
    positions: Range<usize>,
    /// The rules of the list that they make up, if it must stay sorted or distinct.
    rules: Option<&'a SequenceRules>,
}

/// Returns whether `condition` holds in the end.
pub fn repair(description: &Description, condition: &Condition, values: &mut Values, random: &mut Random) -> bool {
    let distance_of = |values: &Values| {
        let affected = condition.affected.iter().map(|&index| &description.conditions[index]);
        affected
            .chain([condition])
            .map(|each| each.expr.distance(values, &condition.changeable))
            .fold(0, i128::saturating_add)
    };
    if condition.expr.evaluate(values).is_some_and(|truth| truth.digits != 0) {
        return true;
    }
    let targets: Vec<Target<'_>> =
        condition.changeable.iter().filter_map(|&slot| Target::new(description, condition, slot, values)).collect();
    let mut distance = distance_of(values);
    let mut fruitless = 0;
    for _ in 0..MAX_CHANGES {
        if distance == 0 || targets.is_empty() || fruitless == MAX_FRUITLESS_CHANGES || values.steps() > MAX_STEPS / 4 {
            break;
        }
        // Later variables are changed more often, since the earlier ones tend to matter more.
        let target = &targets[random.below(targets.len()).max(random.below(targets.len()))];
        let Some(history) = values.history(target.slot) else { break };
        let old = history.digits[target.positions.clone()].to_vec();
        let ranges = &history.ranges[target.positions.clone()];
        let mut new = old.clone();
        let is_single_change = change(&mut new, ranges, distance, random);
        values.spend(old.len());
        fruitless += 1;
        if !target.restore_rules(&mut new) {
            continue;
        }

        values.overwrite(target.slot, target.positions.start, &new);
        let new_distance = distance_of(values);
        if new_distance < distance {
            fruitless = 0;
        }
        // A change that gains nothing may open the way for the next, but a large one would only spoil the list.
        if new_distance < distance || (new_distance == distance && is_single_change) {
            distance = new_distance;
        } else {
            values.overwrite(target.slot, target.positions.start, &old);
        }
    }
    distance == 0
}

impl<'a> Target<'a> {
    fn new(description: &'a Description, condition: &Condition, slot: Slot, values: &Values) -> Option<Self> {
        let history = values.history(slot)?;
        let positions = history.positions(history.latest(condition.enclosing.len())?);
        let mut rules = None;
        if positions.len() > 1 {
            let mut sequences = description.root.subtree().into_iter().filter_map(Node::as_sequence);
            let own = sequences.find(|sequence| sequence.item.only_atom().is_some_and(|atom| atom.slot == slot));
            let is_one_list = description.variables[slot].enclosing.len() == condition.enclosing.len() + 1;
            rules = own.filter(|_| is_one_list).map(|sequence| &sequence.rules);
        }
        (!positions.is_empty()).then_some(Self { slot, positions, rules })
    }

    /// Sorts `digits` again if the list must be sorted. Returns false if they must be distinct and are not.
    fn restore_rules(&self, digits: &mut [i128]) -> bool {
        let Some(rules) = self.rules else { return true };
        match rules.order {
            Some(SortOrder::Ascending) => digits.sort_unstable(),
            Some(SortOrder::Descending) => digits.sort_unstable_by(|a, b| b.cmp(a)),
            None => {}
        }
        !rules.distinct || digits.iter().collect::<HashSet<_>>().len() == digits.len()
    }
}

/// Changes some of `digits`, each within its range. Returns whether it was only one.
fn change(digits: &mut [i128], ranges: &[Interval], distance: i128, random: &mut Random) -> bool {
    let length = digits.len();
    let sign = random.pick(&[-1, 1]);
    let distance = distance.min(1 << 124);
    let some_range = random.pick(ranges);
    let some_value = random.within(some_range);
    let present_value = digits[random.below(length)];
    let positions = |count: i128, random: &mut Random| {
        let mut positions: Vec<usize> = (0..length).collect();
        random.shuffle(&mut positions);
        positions.truncate(count.clamp(1, length as i128) as usize);
        positions
    };
    match if length == 1 { 0 } else { random.below(8) } {
        0..=2 => {
            let position = random.below(length);
            digits[position] = nearby(digits[position], ranges[position], sign, distance, random);
            return true;
        }
        // These two mend a sum: all values share the distance, or some do.
        3 | 4 => {
            let count = if random.one_in(2) { distance } else { distance >> random.below(20) };
            let chosen = positions(count, random);
            let share = (distance / chosen.len() as i128).max(1);
            for position in chosen {
                digits[position] = ranges[position].clamp(digits[position] + sign * share);
            }
        }
        // These two mend a count: some values become a certain one, or stop being it.
        5 => {
            for position in positions(distance >> random.below(3), random) {
                digits[position] = ranges[position].clamp(some_value);
            }
        }
        6 => {
            let mut chosen = positions(length as i128, random);
            chosen.retain(|&position| digits[position] == present_value);
            for position in chosen.into_iter().take(distance.min(length as i128) as usize) {
                digits[position] = random.within(ranges[position]);
            }
        }
        // This keeps the values as varied as they are, where a shift would press them all against a bound.
        _ => {
            let divisor = 2 << random.below(3);
            for (value, range) in digits.iter_mut().zip(ranges) {
                let end = if sign < 0 { range.low } else { range.high };
                *value = end + (*value - end) / divisor;
            }
        }
    }
    false
}

/// Another value for one variable. It is most often near the old one, so that a largest input stays nearly the largest.
fn nearby(old: i128, range: Interval, sign: i128, distance: i128, random: &mut Random) -> i128 {
    let step = match random.below(8) {
        0 | 1 => 1,
        2..=4 => distance,
        5 | 6 => {
            let bits = random.between(0, range.len().max(1).ilog2().into());
            random.between(1, 1 << bits)
        }
        _ => return random.within(range),
    };
    range.clamp(old + sign * step)
}
