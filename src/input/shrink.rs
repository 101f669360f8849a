//! Makes a failing input as small as it can, while keeping it valid and failing.

mod values;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::edit::{self, InputEdit, Occurrence};
use super::expr::Slot;
use super::model::{Description, InputValue, Node};
use super::random::Random;
use super::{read, write};

/// In an input with at most this many values, they are simplified one by one, and a random search
/// looks for a shorter input.
const SMALL_INPUT: usize = 400;
/// How many new inputs the random search tests after its last success.
const SEARCH_RUNS: usize = 600;
/// After this many repeated or invalid inputs in a row, the search has probably seen all that there are.
const SEARCH_MISSES: usize = 2000;
/// In an input with at most this many values, each is also given the first few magnitudes in turn.
const TINY_INPUT: usize = 2;
const SCANNED_MAGNITUDES: i128 = 100;

/// The error that ends shrinking when the caller has no more time.
struct OutOfTime;

/// Calls `test` with ever smaller valid inputs, and `test` says whether each one fails. The last that
/// fails is the smallest. `has_time` is asked before each one. Nothing happens if `input` does not fit
/// the description.
pub fn shrink(
    description: &Description,
    input: &[u8],
    seed: u64,
    has_time: &dyn Fn() -> bool,
    test: &mut dyn FnMut(&[u8]) -> bool,
) {
    let Ok(best) = read::read(description, input) else { return };
    let hasher = RandomState::new();
    let tried = HashSet::from([hasher.hash_one(write::write(&description.root, &best))]);
    let mut shrinker = InputShrinker { description, best, has_time, test, hasher, tried, runs: 0, improvements: 0 };
    // Running out of time is no error, because `test` has already seen the best input so far.
    let _ = shrinker.run(&mut Random(seed));
}

/// The state of shrinking one input.
struct InputShrinker<'a> {
    description: &'a Description,
    /// The smallest failing input so far.
    best: InputValue,
    has_time: &'a dyn Fn() -> bool,
    test: &'a mut dyn FnMut(&[u8]) -> bool,
    hasher: RandomState,
    /// The hashes of the inputs that have been tried, so that none is tested twice.
    tried: HashSet<u64>,
    /// How often `test` has been called.
    runs: usize,
    /// How often `best` has been replaced.
    improvements: usize,
}

/// One occurrence of a size in the input, and how many items it counts.
#[derive(Clone, Copy)]
struct SizeOccurrence {
    occurrence: Occurrence,
    length: usize,
}

impl InputShrinker<'_> {
    fn run(&mut self, random: &mut Random) -> Result<(), OutOfTime> {
        if !self.is_small() {
            self.sort_sequences()?;
        }
        loop {
            self.reduce_until_stuck()?;
            if !self.is_small() || !self.search_for_shorter(random)? {
                return self.scan_small_values();
            }
        }
    }

    /// Bisection misses a failure that only scattered values have, such as one that comes from rounding.
    fn scan_small_values(&mut self) -> Result<(), OutOfTime> {
        let values = edit::values_by_slot(self.description, &self.best);
        if values.iter().flatten().count() > TINY_INPUT {
            return Ok(());
        }
        for atom in self.description.root.subtree().into_iter().filter_map(Node::as_atom) {
            let slot = atom.slot;
            if self.description.variables[slot].is_size {
                continue;
            }
            for (index, &value) in values[slot].iter().enumerate() {
                for magnitude in 1..value.abs().min(SCANNED_MAGNITUDES + 1) {
                    if self.try_edit(InputEdit::set_one(Occurrence { slot, index }, magnitude * value.signum()))? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn is_small(&self) -> bool {
        self.best.size() <= SMALL_INPUT
    }

    /// Tests a candidate if it is new and valid, and keeps it if it fails. Returns whether it was kept.
    fn try_candidate(&mut self, candidate: Option<InputValue>) -> Result<bool, OutOfTime> {
        if !(self.has_time)() {
            return Err(OutOfTime);
        }
        let Some(candidate) = candidate else { return Ok(false) };
        let text = write::write(&self.description.root, &candidate);
        let is_new = self.tried.insert(self.hasher.hash_one(&text));
        if !is_new {
            return Ok(false);
        }
        let Ok(valid) = read::read(self.description, &text) else { return Ok(false) };
        self.runs += 1;
        let fails = (self.test)(&text);
        if fails {
            self.best = valid;
            self.improvements += 1;
        }
        Ok(fails)
    }

    /// Tries the best input with one edit, and returns whether the result was kept.
    fn try_edit(&mut self, edit: InputEdit<'_>) -> Result<bool, OutOfTime> {
        let candidate = edit::apply(self.description, &self.best, edit);
        self.try_candidate(candidate)
    }

    /// The values that a variable has in the best input, in reading order.
    fn values_of(&self, slot: Slot) -> Vec<i128> {
        edit::values_by_slot(self.description, &self.best).swap_remove(slot)
    }

    /// The value of one occurrence in the best input, or 0 if it no longer exists.
    fn value_at(&self, occurrence: Occurrence) -> i128 {
        self.values_of(occurrence.slot).get(occurrence.index).copied().unwrap_or(0)
    }

    /// Lists the variables that remove items when they are lowered, outermost first.
    fn size_slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for node in self.description.root.subtree() {
            match node {
                Node::Atom(atom) if self.description.variables[atom.slot].is_size => slots.push(atom.slot),
                Node::Sequence(sequence) if !sequence.count.is_exact() => slots.push(sequence.slot),
                _ => {}
            }
        }
        slots
    }

    /// Where order does not matter to the failure, sorting brings equal values together, which
    /// removing halves would otherwise separate.
    fn sort_sequences(&mut self) -> Result<(), OutOfTime> {
        for sequence in self.description.root.subtree().into_iter().filter_map(Node::as_sequence) {
            self.try_edit(InputEdit::Sort(sequence.slot))?;
        }
        Ok(())
    }

    /// Removes items and simplifies values, until neither changes the input.
    fn reduce_until_stuck(&mut self) -> Result<(), OutOfTime> {
        loop {
            let improvements_before = self.improvements;
            self.remove_items()?;
            self.scale_values_together()?;
            self.simplify_values()?;
            if self.improvements == improvements_before {
                self.lower_pairs()?;
            }
            if self.improvements == improvements_before {
                return Ok(());
            }
        }
    }

    /// Removes halves, then quarters, and so on. All sizes advance together, so that none is reduced
    /// item by item while another still makes every run slow.
    fn remove_items(&mut self) -> Result<(), OutOfTime> {
        let slots = self.size_slots();
        let mut chunk = self.greatest_length(&slots);
        while chunk > 0 {
            for &slot in &slots {
                for (index, value) in self.values_of(slot).into_iter().enumerate() {
                    let size = SizeOccurrence { occurrence: Occurrence { slot, index }, length: as_length(value) };
                    self.remove_chunks(size, chunk)?;
                }
            }
            if chunk == 1 {
                break;
            }
            chunk = chunk.min(self.greatest_length(&slots)).div_ceil(2);
        }
        Ok(())
    }

    /// The greatest value that any of these sizes has in the best input.
    fn greatest_length(&self, slots: &[Slot]) -> usize {
        let values = slots.iter().flat_map(|&slot| self.values_of(slot));
        as_length(values.max().unwrap_or(0))
    }

    /// Tries to remove each run of `chunk` items, from the last to the first.
    fn remove_chunks(&mut self, size: SizeOccurrence, chunk: usize) -> Result<(), OutOfTime> {
        // A small size is halved in any round, since it may multiply the others.
        let chunk = chunk.min(size.length.div_ceil(2));
        let mut end = size.length;
        while end > 0 {
            let start = end.saturating_sub(chunk);
            self.try_edit(InputEdit::Remove { size: size.occurrence, items: start..end })?;
            end = start;
        }
        Ok(())
    }

    /// Removing items cannot reach a shorter input that fails only with other values. This tries such
    /// inputs at random, and returns whether one failed.
    fn search_for_shorter(&mut self, random: &mut Random) -> Result<bool, OutOfTime> {
        let sizes = self.small_sizes();
        if sizes.is_empty() {
            return Ok(false);
        }
        // The longer the input, the less likely it is that chance finds a shorter one.
        let allowed_runs = if self.best.size() > 40 { SEARCH_RUNS / 6 } else { SEARCH_RUNS };
        let last_run = self.runs + allowed_runs;
        let mut misses = 0;
        while self.runs < last_run && misses < SEARCH_MISSES {
            let runs_before = self.runs;
            let candidate = self.random_shorter_input(&sizes, random);
            if self.try_candidate(candidate)? {
                return Ok(true);
            }
            let was_tested = self.runs > runs_before;
            misses = if was_tested { 0 } else { misses + 1 };
        }
        Ok(false)
    }

    /// Lists the sizes in the best input that count at least one item and at most [`SMALL_INPUT`].
    fn small_sizes(&self) -> Vec<SizeOccurrence> {
        let values = edit::values_by_slot(self.description, &self.best);
        let mut sizes = Vec::new();
        for slot in self.size_slots() {
            for (index, &value) in values[slot].iter().enumerate() {
                let length = value as usize;
                if (1..=SMALL_INPUT).contains(&length) {
                    sizes.push(SizeOccurrence { occurrence: Occurrence { slot, index }, length });
                }
            }
        }
        sizes
    }

    /// Removes some items of one of the `sizes` from the best input, and draws some of its values again.
    fn random_shorter_input(&self, sizes: &[SizeOccurrence], random: &mut Random) -> Option<InputValue> {
        let SizeOccurrence { occurrence, length } = random.pick(sizes);
        let count = if random.one_in(4) { 1 + random.below(length) } else { 1 };
        let start = random.below(length - count + 1);
        let odds = random.pick(&[1, 1, 2, 3]);
        let removal = InputEdit::Remove { size: occurrence, items: start..start + count };
        let shorter = edit::apply(self.description, &self.best, removal)?;
        edit::apply(self.description, &shorter, InputEdit::Redraw { random, odds })
    }
}

/// Turns the value of a size into a number of items. A size may be negative, or too large for a `usize`.
fn as_length(value: i128) -> usize {
    value.clamp(0, 1 << 60) as usize
}
