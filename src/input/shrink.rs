//! Makes a failing input as small as it can, keeping it valid and failing.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::edit::{self, Edit, Site};
use super::model::Value;
use super::random::Random;
use super::{Description, read, write};

/// Up to this size, values are simplified one by one and shorter inputs are searched for.
const SMALL: usize = 400;
/// How many new inputs the search tries after its last success.
const SEARCH_RUNS: usize = 600;
/// So many repeats or invalid inputs in a row mean that the search has seen all there are.
const SEARCH_MISSES: usize = 2000;

struct OutOfTime;
type Step<T = ()> = Result<T, OutOfTime>;

/// Offers `test` ever smaller valid inputs; the last that fails is the smallest. `has_time` is
/// asked between them. Does nothing if `input` does not fit the description.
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
    let _ = Shrinker { description, best, has_time, test, hasher, tried, runs: 0, wins: 0 }.run(Random(seed));
}

struct Shrinker<'a> {
    description: &'a Description,
    best: Value,
    has_time: &'a dyn Fn() -> bool,
    test: &'a mut dyn FnMut(&[u8]) -> bool,
    hasher: RandomState,
    tried: HashSet<u64>,
    runs: usize,
    wins: usize,
}

impl Shrinker<'_> {
    fn run(&mut self, mut random: Random) -> Step {
        // Where order does not matter, this brings together the like values that halving would part.
        let sequences = self.description.root.all().into_iter().filter_map(|node| node.as_sequence());
        for slot in sequences.map(|sequence| sequence.slot).filter(|_| self.best.size() > SMALL).collect::<Vec<_>>() {
            self.attempt(Edit::Sort(slot))?;
        }
        loop {
            loop {
                let before = self.wins;
                self.remove_items()?;
                self.simplify_values()?;
                if self.wins == before {
                    break;
                }
            }
            if self.best.size() > SMALL || !self.search(&mut random)? {
                return Ok(());
            }
        }
    }

    fn offer(&mut self, candidate: Option<Value>) -> Step<bool> {
        if !(self.has_time)() {
            return Err(OutOfTime);
        }
        let Some(candidate) = candidate else { return Ok(false) };
        let text = write::write(&self.description.root, &candidate);
        if !self.tried.insert(self.hasher.hash_one(&text)) {
            return Ok(false);
        }
        let Ok(valid) = read::read(self.description, &text) else { return Ok(false) };
        self.runs += 1;
        let fails = (self.test)(&text);
        if fails {
            (self.best, self.wins) = (valid, self.wins + 1);
        }
        Ok(fails)
    }

    fn attempt(&mut self, edit: Edit<'_>) -> Step<bool> {
        self.offer(edit::apply(self.description, &self.best, edit))
    }

    fn values_of(&self, slot: usize) -> Vec<i128> {
        edit::census(self.description, &self.best).swap_remove(slot)
    }

    /// The variables whose lowering removes items, outermost first.
    fn sizes(&self) -> Vec<usize> {
        let slots =
            self.description.root.all().into_iter().filter_map(|node| match (node.as_atom(), node.as_sequence()) {
                (Some(atom), _) => self.description.variables[atom.slot].is_size.then_some(atom.slot),
                (_, sequence) => sequence.filter(|it| !it.count.is_exact()).map(|it| it.slot),
            });
        slots.collect()
    }

    /// Removes halves, then quarters, and so on. All sizes advance together, so that none is
    /// picked at item by item while another still makes every run slow.
    fn remove_items(&mut self) -> Step {
        let sizes = self.sizes();
        let longest = |shrinker: &Self| {
            sizes.iter().flat_map(|&slot| shrinker.values_of(slot)).max().unwrap_or(0).clamp(0, 1 << 60) as usize
        };
        let mut chunk = longest(self);
        while chunk > 0 {
            for &slot in &sizes {
                for (occurrence, length) in self.values_of(slot).into_iter().enumerate() {
                    self.remove_chunks(Site { slot, occurrence }, length.clamp(0, 1 << 60) as usize, chunk)?;
                }
            }
            chunk = if chunk == 1 { 0 } else { chunk.min(longest(self)).div_ceil(2) };
        }
        Ok(())
    }

    fn remove_chunks(&mut self, site: Site, length: usize, chunk: usize) -> Step {
        // A short one is halved in any round, since it may multiply the others.
        let chunk = chunk.min(length.div_ceil(2));
        let mut end = length;
        while end > 0 {
            let start = end.saturating_sub(chunk);
            self.attempt(Edit::Remove { site, gone: start..end })?;
            end = start;
        }
        Ok(())
    }

    fn simplify_values(&mut self) -> Step {
        let slots: Vec<usize> =
            self.description.root.all().into_iter().filter_map(|node| Some(node.as_atom()?.slot)).collect();
        for slot in slots.into_iter().filter(|&slot| !self.description.variables[slot].is_size) {
            // Zero stands for the value nearest to it that the bounds allow.
            self.attempt(Edit::Set { slot, occurrences: 0..usize::MAX, to: 0 })?;
            if self.best.size() > SMALL {
                continue;
            }
            for occurrence in 0..self.values_of(slot).len() {
                let census = edit::census(self.description, &self.best);
                let Some(&value) = census[slot].get(occurrence) else { break };
                let twins = |values: &Vec<i128>| values.iter().filter(|&&other| other == value).count();
                let site = Site { slot, occurrence };
                // Equal values may matter only as long as they stay equal.
                if !census[slot][..occurrence].contains(&value) {
                    if census.iter().map(twins).sum::<usize>() > twins(&census[slot]) {
                        self.lower(site, |from, to| Edit::Replace { slot: None, from, to })?;
                    }
                    if twins(&census[slot]) > 1 {
                        self.lower(site, |from, to| Edit::Replace { slot: Some(slot), from, to })?;
                    }
                }
                self.lower(site, |_, to| Edit::Set { slot, occurrences: occurrence..occurrence + 1, to })?;
            }
        }
        Ok(())
    }

    /// Moves a value towards zero: a few small ones first, then round ones, then by bisection.
    fn lower(&mut self, site: Site, edit: impl Fn(i128, i128) -> Edit<'static>) -> Step {
        let current = |shrinker: &Self| shrinker.values_of(site.slot).get(site.occurrence).copied().unwrap_or(0);
        let (mut value, mut passing) = (current(self), 0);
        let sign = value.signum();
        let mut guesses = [0, 1, 2, 3].into_iter().chain((1..36).map(|power| 10i128.pow(power)));
        loop {
            let guess = guesses.next().filter(|&guess| guess < value.abs()).unwrap_or((passing + value.abs()) / 2);
            if guess >= value.abs() || (guess <= passing && guess > 0) || value.signum() != sign {
                return Ok(());
            }
            if self.attempt(edit(value, guess * sign))? && current(self).abs() < value.abs() {
                value = current(self);
                // A round number reads better than the exact threshold.
                if guess > 100 && guess == 10i128.pow(guess.ilog10()) {
                    return Ok(());
                }
            } else if guess == 0 && value.abs() == 1 {
                return Ok(());
            } else {
                passing = guess;
            }
        }
    }

    /// Removing items cannot reach a shorter input that needs other values; this tries some.
    fn search(&mut self, random: &mut Random) -> Step<bool> {
        let census = edit::census(self.description, &self.best);
        let occurrences = |slot: usize| {
            census[slot]
                .iter()
                .enumerate()
                .map(move |(occurrence, &length)| (Site { slot, occurrence }, length as usize))
        };
        let sites: Vec<(Site, usize)> =
            self.sizes().into_iter().flat_map(occurrences).filter(|(_, length)| (1..=SMALL).contains(length)).collect();
        // The longer the input, the less likely that chance finds a shorter one.
        let (enough, mut misses) = (self.runs + if self.best.size() > 40 { SEARCH_RUNS / 6 } else { SEARCH_RUNS }, 0);
        while !sites.is_empty() && self.runs < enough && misses < SEARCH_MISSES {
            let (site, length) = random.pick(&sites);
            let count = if random.one_in(4) { 1 + random.below(length) } else { 1 };
            let start = random.below(length - count + 1);
            let shorter = edit::apply(self.description, &self.best, Edit::Remove { site, gone: start..start + count });
            let (odds, before) = (random.pick(&[1, 1, 2, 3]), self.runs);
            if self.offer(
                shorter.and_then(|shorter| edit::apply(self.description, &shorter, Edit::Scramble { random, odds })),
            )? {
                return Ok(true);
            }
            misses = if self.runs == before { misses + 1 } else { 0 };
        }
        Ok(false)
    }
}
