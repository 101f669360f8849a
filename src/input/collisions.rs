//! Lists of numbers that make a hash table slow, because each has to be looked for along a long chain of others.
//!
//! GCC's and CPython's hash of a number is the number itself, and their tables grow in a fixed way. The figures here
//! are facts of libstdc++'s `_Prime_rehash_policy`, and of CPython's `dictobject.c` and `setobject.c`.

use std::collections::HashSet;

use super::expr::Interval;

/// The numbers of buckets that an `unordered_map` goes through as it grows, since GCC 10. It is full at one key a bucket.
const GCC_BUCKET_COUNTS: [i128; 11] =
    [541, 1109, 2357, 5087, 10_273, 20_753, 42_043, 85_229, 172_933, 351_061, 712_697];
/// CPython mixes this many more bits of the hash into each probe.
const PERTURB_SHIFT: u32 = 5;
/// A set tries this many slots after each probe, before it jumps.
const SET_LINEAR_PROBES: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Allowed,
    Forbidden,
}

/// `count` numbers in `range`, most of which fall into one bucket of an `unordered_map` or an `unordered_set`.
pub fn for_gcc(count: usize, range: Interval, repeats: Repeats) -> Option<Vec<i128>> {
    let count = count as i128;
    let low = range.low.max(0);
    // For each size of the table: the keys that collide, and the others that it takes to make the table that large.
    let plans = GCC_BUCKET_COUNTS.windows(2).map(|sizes| {
        let colliding = ((range.high - low) / sizes[1] + 1).min(sizes[1]).min(count);
        (sizes[1], colliding, (sizes[0] + 1 - colliding).max(0))
    });
    let steps = |&(_, colliding, fillers): &(i128, i128, i128)| match repeats {
        Repeats::Allowed => colliding * (count - fillers - colliding / 2),
        Repeats::Forbidden => colliding * colliding,
    };
    let (buckets, colliding, fillers) =
        plans.filter(|(_, colliding, fillers)| colliding + fillers <= count && *colliding > 1).max_by_key(steps)?;

    let mut others = (low..=range.high).filter(|number| (number - low) % buckets != 0);
    let mut numbers: Vec<i128> = others.by_ref().take(fillers as usize).collect();
    let chain = (0..colliding).map(|index| low + index * buckets);
    match repeats {
        Repeats::Allowed => numbers.extend(chain.cycle().take((count - fillers) as usize)),
        Repeats::Forbidden => numbers.extend(chain.chain(others).take((count - fillers) as usize)),
    }
    (numbers.len() as i128 == count).then_some(numbers)
}

/// `count` numbers in `range`. The first half take the slots that a `dict` tries for one key, and the rest are that key.
pub fn for_python_dict(count: usize, range: Interval) -> Option<Vec<i128>> {
    // A dict doubles when two thirds of it are full.
    let slots_for = |keys: usize| (keys * 3).div_ceil(2).next_power_of_two();
    along_probes(count, range, slots_for, 0)
}

/// The same for a `set`.
pub fn for_python_set(count: usize, range: Interval) -> Option<Vec<i128>> {
    let slots_for = |keys: usize| {
        let mut slots = 8;
        loop {
            let full_at = ((slots - 1) * 3usize).div_ceil(5);
            if keys < full_at {
                return slots;
            }
            slots = (full_at * if full_at > 50_000 { 2 } else { 4 } + 1).next_power_of_two();
        }
    };
    along_probes(count, range, slots_for, SET_LINEAR_PROBES)
}

/// `slots_for` gives the size of a table with so many keys.
fn along_probes(
    count: usize,
    range: Interval,
    slots_for: impl Fn(usize) -> usize,
    linear_probes: usize,
) -> Option<Vec<i128>> {
    // Each key is the number of its slot, so the range must be wider than the table.
    let mut lengths =
        std::iter::successors(Some(count / 2), |length| Some(length * 7 / 8)).take_while(|&length| length > 100);
    let length = lengths.find(|&length| range.low <= 1 && range.high > slots_for(length + 1) as i128)?;
    let slots = slots_for(length + 1);
    let target = slots + 1;

    let mut numbers = Vec::with_capacity(count);
    let mut taken = HashSet::new();
    let mut perturb = target;
    let mut slot = target % slots;
    while numbers.len() < length {
        let last = if slot + linear_probes < slots { slot + linear_probes } else { slot };
        for tried in (slot..=last).filter(|&tried| taken.insert(tried)) {
            numbers.push(if tried == 0 { slots } else { tried } as i128);
        }
        perturb >>= PERTURB_SHIFT;
        slot = (5 * slot + 1 + perturb) % slots;
    }
    numbers.truncate(length);
    numbers.resize(count, target as i128);
    Some(numbers)
}
