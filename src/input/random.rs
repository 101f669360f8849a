//! The source of random numbers for generated inputs.
//!
//! Users regenerate their tests from seeds, and the results depend on every detail of this file. That
//! is why it uses no crate, and why none of its functions may ever give other results.

use super::expr::Interval;

/// The SplitMix64 generator. The field is its state, which begins as the seed.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Draws a number from 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.next()) * count as u128) >> 64) as usize
    }

    /// Draws a number from `low` to `high`, both included.
    pub fn between(&mut self, low: i128, high: i128) -> i128 {
        let count = high.abs_diff(low).saturating_add(1);
        let first = u128::from(self.next());
        let offset = if count < 1 << 40 {
            (first * count) >> 64
        } else {
            // 64 random bits would favour some values of so wide a range, or miss them.
            let second = u128::from(self.next());
            (first << 64 | second) % count
        };
        low.wrapping_add_unsigned(offset)
    }

    /// Draws a number from `range`.
    pub(super) fn within(&mut self, range: Interval) -> i128 {
        self.between(range.low, range.high)
    }

    /// Returns true with a chance of one in `count`.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
