//! How large a generated input is, and what pattern its values follow.

use schemars::JsonSchema;
use serde::Deserialize;

use super::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Smallest,
    Tiny,
    Random,
    Largest,
    /// Every size is at most this, where its bounds allow.
    #[serde(skip)]
    UpTo(u32),
    /// The same, and every other number is within ten times this of zero.
    #[serde(skip)]
    AllUpTo(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Random,
    Min,
    Max,
    Equal,
    Sorted,
    Reversed,
    Alternating,
    Path,
    Star,
    /// Each variable follows a pattern of its own.
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputPlan {
    pub scale: Scale,
    pub shape: Shape,
}

impl InputPlan {
    /// For the test of a `[[generate]]` entry with that index, from 0: the most telling come first.
    pub fn nth(index: usize) -> Self {
        use {Scale::*, Shape::*};
        let first =
            [(Scale::Random, Shape::Random), (Largest, Shape::Random), (Smallest, Min), (Largest, Max), (Tiny, Mixed)];
        let then = [Equal, Sorted, Alternating, Reversed, Min].map(|shape| (Largest, shape));
        let (scale, shape) =
            first.into_iter().chain(then).nth(index).unwrap_or(([Tiny, Scale::Random, Largest][index % 3], Mixed));
        Self { scale, shape }
    }
}

impl Scale {
    pub fn draw(self, (low, high): (i128, i128), random: &mut Random) -> i128 {
        let cap = match self {
            Self::Smallest => return low,
            Self::Largest => return high,
            Self::Random => return random.between(low, high),
            Self::Tiny => 6,
            Self::UpTo(cap) | Self::AllUpTo(cap) => i128::from(cap),
        };
        // A size that cannot be as small as the cap still varies a little.
        let top = cap.max(low + cap / 4).min(high);
        random.between(low, top).max(random.between(low, top))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pattern {
    Shape(Shape),
    /// Only the two bounds.
    Extremes,
    /// Near zero, or near the bound that is nearest to it.
    Small,
    /// Any number of digits is as likely as any other.
    Magnitudes,
    /// A few values, again and again.
    Few,
    /// Stretches of one value.
    Runs,
}

/// The way one variable gets its values within one input.
pub struct Style {
    pattern: Pattern,
    remembered: Vec<i128>,
}

impl Style {
    pub fn new(shape: Shape, random: &mut Random) -> Self {
        use Shape::*;
        let shapes = [Random, Random, Random, Random, Random, Min, Max, Equal, Sorted, Reversed, Alternating]
            .map(Pattern::Shape);
        let others = [
            Pattern::Extremes,
            Pattern::Small,
            Pattern::Small,
            Pattern::Small,
            Pattern::Magnitudes,
            Pattern::Few,
            Pattern::Runs,
        ];
        let pattern =
            if shape == Mixed { random.pick(&[&shapes[..], &others].concat()) } else { Pattern::Shape(shape) };
        Self { pattern, remembered: Vec::new() }
    }

    pub fn shape(&self) -> Shape {
        if let Pattern::Shape(shape) = self.pattern { shape } else { Shape::Random }
    }

    /// The value at `index`, from 0, among `count`.
    pub fn draw(&mut self, (low, high): (i128, i128), (index, count): (usize, usize), random: &mut Random) -> i128 {
        let near_zero = |reach: i128, random: &mut Random| {
            let zero = 0.clamp(low, high);
            random.between(low.max(zero - reach), high.min(zero + reach))
        };
        let mut recall = |which: usize, random: &mut Random| {
            while self.remembered.len() <= which {
                let fresh = random.between(low, high);
                let is_repeat = self.remembered.last() == Some(&fresh);
                self.remembered.push(if !is_repeat {
                    fresh
                } else if fresh == low {
                    high
                } else {
                    low
                });
            }
            self.remembered[which].clamp(low, high)
        };
        let rising = |index: usize, random: &mut Random| {
            let (width, count) = (high - low + 1, count as i128);
            let edge = |step: i128| low + width / count * step + width % count * step / count;
            random.between(edge(index as i128), (edge(index as i128 + 1) - 1).max(edge(index as i128)))
        };
        match self.pattern {
            Pattern::Shape(Shape::Min) => low,
            Pattern::Shape(Shape::Max) => high,
            Pattern::Shape(Shape::Equal) => recall(0, random),
            Pattern::Shape(Shape::Alternating) => recall(index % 2, random),
            Pattern::Shape(Shape::Sorted) => rising(index, random),
            Pattern::Shape(Shape::Reversed) => rising(count - 1 - index, random),
            Pattern::Shape(_) => random.between(low, high),
            Pattern::Extremes => random.pick(&[low, high]),
            Pattern::Small => near_zero(5, random),
            Pattern::Magnitudes => near_zero(1 << random.between(0, (high - low).max(1).ilog2().into()), random),
            Pattern::Few => recall(random.below(3), random),
            Pattern::Runs => {
                let value = recall(0, random);
                self.remembered.truncate(usize::from(!random.one_in(count.isqrt() + 1)));
                value
            }
        }
    }
}
