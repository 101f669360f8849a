//! Draws numbers from a range, so that they follow a scale or a pattern.

use std::collections::HashSet;

use crate::input::expr::Interval;
use crate::input::plan::{Scale, Shape};
use crate::input::random::Random;

/// The cap on sizes at [`Scale::Tiny`].
const TINY_SIZE: i128 = 6;

/// Draws a number that the input's size depends on.
pub fn size(scale: Scale, range: Interval, random: &mut Random) -> i128 {
    let cap = match scale {
        Scale::Smallest => return range.low,
        Scale::Largest => return range.high,
        Scale::Random => return random.within(range),
        Scale::Tiny => TINY_SIZE,
        Scale::UpTo(cap) | Scale::AllUpTo(cap) => i128::from(cap),
    };
    // A size that cannot be as small as the cap still varies a little.
    let high = cap.max(range.low + cap / 4).min(range.high);
    // The larger of two draws favours sizes near the cap.
    let first = random.between(range.low, high);
    let second = random.between(range.low, high);
    first.max(second)
}

/// Draws `count` different numbers and arranges them in `shape`. The range must have that many.
pub fn distinct_numbers(range: Interval, count: usize, shape: Shape, random: &mut Random) -> Vec<i128> {
    let range = match shape {
        Shape::Min => Interval { high: range.low + count as i128 - 1, ..range },
        Shape::Max => Interval { low: range.high - count as i128 + 1, ..range },
        _ => range,
    };
    let mut numbers = sorted_sample(range, count, random);
    match shape {
        Shape::Sorted | Shape::Min => {}
        Shape::Reversed | Shape::Max => numbers.reverse(),
        Shape::Alternating => numbers = from_both_ends(&numbers),
        _ => random.shuffle(&mut numbers),
    }
    numbers
}

/// Chooses `count` different numbers by Floyd's algorithm, which takes one draw for each number,
/// however few are left to choose from.
fn sorted_sample(range: Interval, count: usize, random: &mut Random) -> Vec<i128> {
    let mut seen = HashSet::new();
    let mut numbers = Vec::new();
    for top in range.high - count as i128 + 1..=range.high {
        let drawn = random.between(range.low, top);
        let chosen = if seen.contains(&drawn) { top } else { drawn };
        seen.insert(chosen);
        numbers.push(chosen);
    }
    numbers.sort_unstable();
    numbers
}

/// Returns the first number, the last, the second, the last but one, and so on.
fn from_both_ends(numbers: &[i128]) -> Vec<i128> {
    let source = |index: usize| if index.is_multiple_of(2) { index / 2 } else { numbers.len() - 1 - index / 2 };
    (0..numbers.len()).map(|index| numbers[source(index)]).collect()
}

/// How the values of one variable relate to each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValuePattern {
    /// One of the shapes that a plan can ask for.
    Shape(Shape),
    /// Every value is one of the two bounds.
    Extremes,
    /// Values are near zero, or near the bound that is nearest to zero.
    Small,
    /// Any number of digits is as likely as any other.
    Magnitudes,
    /// A few values occur again and again.
    Few,
    /// A value is repeated for a while, and then another one is.
    Runs,
}

/// The patterns that a variable may get in [`Shape::Mixed`]. One that is listed more often is more likely.
const MIXED_PATTERNS: [ValuePattern; 18] = [
    ValuePattern::Shape(Shape::Random),
    ValuePattern::Shape(Shape::Random),
    ValuePattern::Shape(Shape::Random),
    ValuePattern::Shape(Shape::Random),
    ValuePattern::Shape(Shape::Random),
    ValuePattern::Shape(Shape::Min),
    ValuePattern::Shape(Shape::Max),
    ValuePattern::Shape(Shape::Equal),
    ValuePattern::Shape(Shape::Sorted),
    ValuePattern::Shape(Shape::Reversed),
    ValuePattern::Shape(Shape::Alternating),
    ValuePattern::Extremes,
    ValuePattern::Small,
    ValuePattern::Small,
    ValuePattern::Small,
    ValuePattern::Magnitudes,
    ValuePattern::Few,
    ValuePattern::Runs,
];

/// Which item of a sequence is being made.
#[derive(Clone, Copy)]
pub struct ItemPosition {
    /// The index of the item, which counts from 0.
    pub index: usize,
    /// The number of items in the sequence.
    pub count: usize,
}

/// Draws the values of one variable within one input, so that they follow a pattern.
pub struct ValueSampler {
    pattern: ValuePattern,
    /// The values that the pattern repeats.
    repeated: Vec<i128>,
}

impl ValueSampler {
    pub fn new(shape: Shape, random: &mut Random) -> Self {
        let pattern = if shape == Shape::Mixed { random.pick(&MIXED_PATTERNS) } else { ValuePattern::Shape(shape) };
        Self { pattern, repeated: Vec::new() }
    }

    /// The shape that its pattern is, or [`Shape::Random`] if the pattern is none of the shapes.
    pub fn shape(&self) -> Shape {
        match self.pattern {
            ValuePattern::Shape(shape) => shape,
            _ => Shape::Random,
        }
    }

    /// Draws the variable's value for the item at `position`.
    pub fn draw(&mut self, range: Interval, position: ItemPosition, random: &mut Random) -> i128 {
        let ItemPosition { index, count } = position;
        match self.pattern {
            ValuePattern::Shape(Shape::Min) => range.low,
            ValuePattern::Shape(Shape::Max) => range.high,
            ValuePattern::Shape(Shape::Equal) => self.repeated_value(0, range, random),
            ValuePattern::Shape(Shape::Alternating) => self.repeated_value(index % 2, range, random),
            ValuePattern::Shape(Shape::Sorted) => random.within(equal_part(range, index, count)),
            ValuePattern::Shape(Shape::Reversed) => random.within(equal_part(range, count - 1 - index, count)),
            ValuePattern::Shape(_) => random.within(range),
            ValuePattern::Extremes => random.pick(&[range.low, range.high]),
            ValuePattern::Small => random.within(range.near_zero(5)),
            ValuePattern::Magnitudes => {
                let max_bits = (range.high - range.low).max(1).ilog2();
                let bits = random.between(0, max_bits.into());
                random.within(range.near_zero(1 << bits))
            }
            ValuePattern::Few => {
                let which = random.below(3);
                self.repeated_value(which, range, random)
            }
            ValuePattern::Runs => {
                let value = self.repeated_value(0, range, random);
                let run_ends = random.one_in(count.isqrt() + 1);
                if run_ends {
                    self.repeated.clear();
                }
                value
            }
        }
    }

    /// Returns the repeated value with the index `which`. It is drawn when it is first needed, and
    /// differs from the one before it if the range allows.
    fn repeated_value(&mut self, which: usize, range: Interval, random: &mut Random) -> i128 {
        while self.repeated.len() <= which {
            let mut value = random.within(range);
            if self.repeated.last() == Some(&value) {
                value = if value == range.low { range.high } else { range.low };
            }
            self.repeated.push(value);
        }
        // The range may depend on other variables, and so may have changed since the value was drawn.
        range.clamp(self.repeated[which])
    }
}

/// Cuts `range` into `count` nearly equal parts and returns the one at `index`. No part is empty, so
/// neighbours overlap if the range has fewer than `count` numbers.
fn equal_part(range: Interval, index: usize, count: usize) -> Interval {
    let count = count as i128;
    let quotient = range.len() / count;
    let remainder = range.len() % count;
    // This is `low + len * part / count`, computed so that it cannot overflow.
    let start_of = |part: i128| range.low + quotient * part + remainder * part / count;
    let low = start_of(index as i128);
    let next = start_of(index as i128 + 1);
    Interval { low, high: (next - 1).max(low) }
}
