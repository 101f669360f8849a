//! Moves the values of a failing input towards zero, one by one and together.

use super::{InputShrinker, OutOfTime};
use crate::input::edit::{self, InputEdit, Occurrence};
use crate::input::expr::Slot;
use crate::input::model::{AtomKind, Node};

/// Smaller values read well enough, so they are only lowered one by one.
const LEAST_SCALED_MAGNITUDE: i128 = 20;
/// Values are lowered in pairs only if at most this many are still large.
const MAX_PAIRED_VALUES: usize = 8;

impl InputShrinker<'_> {
    /// The slots of the numbers that are no sizes.
    fn number_slots(&self) -> Vec<Slot> {
        let atoms = self.description.root.subtree().into_iter().filter_map(Node::as_atom);
        let numbers = atoms.filter(|atom| matches!(atom.kind, AtomKind::Integer | AtomKind::Decimal { .. }));
        numbers.map(|atom| atom.slot).filter(|&slot| !self.description.variables[slot].is_size).collect()
    }

    /// The different values that these variables have in the best input, in ascending order.
    fn sorted_values(&self, slots: &[Slot]) -> Vec<i128> {
        let values = edit::values_by_slot(self.description, &self.best);
        let mut sorted: Vec<i128> = slots.iter().flat_map(|&slot| values[slot].iter().copied()).collect();
        sorted.sort_unstable();
        sorted.dedup();
        sorted
    }

    /// Tries the best input with every value of these variables changed by `map`.
    fn try_map(&mut self, slots: &[Slot], map: impl Fn(i128) -> i128) -> Result<bool, OutOfTime> {
        let map_chosen = |at: Occurrence, value: i128| if slots.contains(&at.slot) { map(value) } else { value };
        self.try_edit(InputEdit::Map(&map_chosen))
    }

    /// A failure often depends on how values compare with each other, and then no single one can be lowered far.
    /// So this changes all at once: it replaces them by their ranks, moves them towards zero, and divides them.
    pub(super) fn scale_values_together(&mut self) -> Result<(), OutOfTime> {
        let all = self.number_slots();
        let sorted = self.sorted_values(&all);
        let magnitude = sorted.iter().map(|value| value.abs()).max().unwrap_or(0);
        if sorted.len() < 2 || magnitude < LEAST_SCALED_MAGNITUDE {
            return Ok(());
        }
        // Zero and the signs stay as they are.
        let rank = |value: i128| match value.signum() {
            1 => {
                (sorted.partition_point(|&other| other <= value) - sorted.partition_point(|&other| other <= 0)) as i128
            }
            _ => {
                sorted.partition_point(|&other| other < value) as i128
                    - sorted.partition_point(|&other| other < 0) as i128
            }
        };
        if self.try_map(&all, rank)? {
            return Ok(());
        }

        for slots in all.chunks(all.len()).chain(all.chunks(1)) {
            if let [least, _, ..] = self.sorted_values(slots)[..]
                && least > 1
            {
                self.try_map(slots, |value| value - (least - 1))?;
            }
        }
        for exponent in (0..magnitude.ilog10()).rev() {
            for divisor in [10, 3, 2].map(|digit| digit * 10i128.pow(exponent)) {
                if self.try_map(&all, |value| value / divisor)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Lowers two values by the same amount, which keeps a sum or a difference that the failure depends on.
    pub(super) fn lower_pairs(&mut self) -> Result<(), OutOfTime> {
        let mut large = Vec::new();
        for slot in self.number_slots() {
            let values = self.values_of(slot).into_iter().enumerate();
            let indexes = values.filter(|(_, value)| value.abs() >= LEAST_SCALED_MAGNITUDE).map(|(index, _)| index);
            large.extend(indexes.map(|index| Occurrence { slot, index }));
        }
        if large.len() > MAX_PAIRED_VALUES {
            return Ok(());
        }
        for (position, &first) in large.iter().enumerate() {
            for &second in &large[position + 1..] {
                let most = self.value_at(first).abs().min(self.value_at(second).abs());
                for amount in [most - 1, most - 3, most - most / 10, most / 2] {
                    let is_in_pair = |at: Occurrence| at == first || at == second;
                    let lower = |at, value: i128| if is_in_pair(at) { value - amount * value.signum() } else { value };
                    if amount > 0 && self.try_edit(InputEdit::Map(&lower))? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Moves the values that are no sizes towards zero.
    pub(super) fn simplify_values(&mut self) -> Result<(), OutOfTime> {
        for atom in self.description.root.subtree().into_iter().filter_map(Node::as_atom) {
            let slot = atom.slot;
            if self.description.variables[slot].is_size {
                continue;
            }
            // The edit turns zero into the value nearest to it that the bounds allow.
            self.try_edit(InputEdit::Set { slot, occurrences: 0..usize::MAX, to: 0 })?;
            if self.is_small() {
                for index in 0..self.values_of(slot).len() {
                    self.simplify_value(Occurrence { slot, index })?;
                }
            }
        }
        Ok(())
    }

    /// Moves one value towards zero. Equal values may matter only as long as they stay equal, so the
    /// first of them is lowered together with the others before it is lowered alone.
    fn simplify_value(&mut self, occurrence: Occurrence) -> Result<(), OutOfTime> {
        let Occurrence { slot, index } = occurrence;
        let values = edit::values_by_slot(self.description, &self.best);
        let Some(&value) = values[slot].get(index) else { return Ok(()) };
        let is_first = !values[slot][..index].contains(&value);
        if is_first {
            let equal_in_input = values.iter().flatten().filter(|&&other| other == value).count();
            let equal_in_variable = values[slot].iter().filter(|&&other| other == value).count();
            if equal_in_input > equal_in_variable {
                self.lower(occurrence, |from, to| InputEdit::ReplaceEverywhere { from, to })?;
            }
            if equal_in_variable > 1 {
                self.lower(occurrence, |from, to| InputEdit::ReplaceInVariable { slot, from, to })?;
            }
        }
        self.lower(occurrence, |_, to| InputEdit::set_one(occurrence, to))
    }

    /// Lowers the magnitude of a value. It tries 0 to 3 first, then powers of ten, and then bisects.
    /// `make_edit` is given the current value and the one to try.
    fn lower(
        &mut self,
        occurrence: Occurrence,
        make_edit: impl Fn(i128, i128) -> InputEdit<'static>,
    ) -> Result<(), OutOfTime> {
        let mut value = self.value_at(occurrence);
        let sign = value.signum();
        // This is the latest magnitude that did not work, and the lower end of the bisection.
        let mut rejected = 0;
        let powers_of_ten = (1..36).map(|exponent| 10i128.pow(exponent));
        let mut round_guesses = [0, 1, 2, 3].into_iter().chain(powers_of_ten);
        while value.signum() == sign {
            let magnitude = value.abs();
            let guess = match round_guesses.next() {
                Some(round) if round < magnitude => round,
                _ => (rejected + magnitude) / 2,
            };
            let is_known_to_be_rejected = 0 < guess && guess <= rejected;
            if guess >= magnitude || is_known_to_be_rejected {
                break;
            }
            let was_kept = self.try_edit(make_edit(value, guess * sign))?;
            // The edit moves the guess into the bounds, so the value need not have become the guess.
            let new_value = if was_kept { self.value_at(occurrence) } else { value };
            if new_value.abs() < magnitude {
                value = new_value;
                // A round number reads better than the exact threshold.
                if guess > 100 && guess == 10i128.pow(guess.ilog10()) {
                    break;
                }
            } else if magnitude == 1 {
                // Zero is the only smaller magnitude, and it has just been tried.
                break;
            } else {
                rejected = guess;
            }
        }
        Ok(())
    }
}
