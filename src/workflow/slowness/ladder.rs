//! Chooses the sizes at which a program is measured.
//!
//! It climbs from the smallest size until a run costs a good part of the ceiling, and then fills in the gaps below.
//! A run that reaches the ceiling is stopped, so that a whole ladder costs only a few times the ceiling.

use crate::explain::Point;

/// So many rungs are wanted whose cost stands clear of the noise.
const WANTED_RUNGS: usize = 5;
/// Sizes that differ by a smaller factor say little about a slope.
const LEAST_STEP: f64 = 1.25;
/// A failing input of this size is seldom the first on which an exponential cost shows.
const LARGE_TOP: u64 = 1000;
const MAX_RUNS: usize = 40;
/// The rungs that cost at least this share of the dearest one are those that count.
const COUNTING_SHARE: f64 = 1.0 / 16.0;

/// What one run has cost, in seconds or in bytes.
#[derive(Clone, Copy)]
pub enum Cost {
    Of(f64),
    AboveCeiling,
    /// No valid input has that size, or the program has crashed on it.
    Unknown,
}

/// Runs a program at a size, and stops it when it costs more than a ceiling. Returns `None` once time is up.
pub type Measure<'m> = dyn FnMut(u64, f64) -> Option<Cost> + 'm;

#[derive(Clone)]
pub struct Ladder {
    /// What the program costs at the smallest size.
    pub start_cost: f64,
    /// A cost beyond the start that is smaller than this may be noise.
    pub floor: f64,
    /// Beyond the start, too.
    pub ceiling: f64,
    /// The size of the failing input.
    top: u64,
    /// In ascending order of size, and with the start.
    rungs: Vec<(u64, Cost)>,
}

impl Ladder {
    pub fn new(bottom: u64, top: u64, start_cost: f64, floor: f64, ceiling: f64) -> Self {
        Self { start_cost, floor, ceiling, top, rungs: vec![(bottom, Cost::Of(start_cost)), (top, Cost::AboveCeiling)] }
    }

    /// Measures until the rungs are enough for a fit, or nothing is left to try.
    pub fn climb(&mut self, measure: &mut Measure<'_>) -> Option<()> {
        for _ in 0..MAX_RUNS {
            let Some(size) = self.next_upwards().or_else(|| self.next_in_gap()) else { break };
            let cost = measure(size, self.start_cost + self.ceiling)?;
            let position = self.rungs.partition_point(|(other, _)| *other < size);
            self.rungs.insert(position, (size, cost));
            if self.is_erratic() {
                break;
            }
        }
        Some(())
    }

    /// A copy in which the start and each rung that counts have been measured again.
    pub fn repeated(&self, measure: &mut Measure<'_>) -> Option<Self> {
        let mut repeated = self.clone();
        let least = self.least_counting_cost();
        for (index, (size, cost)) in repeated.rungs.iter_mut().enumerate() {
            if matches!(*cost, Cost::Of(before) if index == 0 || before - self.start_cost >= least)
                && let again @ Cost::Of(_) = measure(*size, self.start_cost + 2.0 * self.ceiling)?
            {
                *cost = again;
            }
        }
        if let Cost::Of(start_cost) = repeated.rungs[0].1 {
            repeated.start_cost = start_cost;
        }
        Some(repeated)
    }

    /// A copy that has each cost of `repeated` that is lower. Noise only ever adds to a cost.
    pub fn lower_with(&self, repeated: &Self) -> Self {
        let mut lower = self.clone();
        for ((_, cost), (_, again)) in lower.rungs.iter_mut().zip(&repeated.rungs) {
            if let (Cost::Of(cost), Cost::Of(again)) = (cost, again) {
                *cost = cost.min(*again);
            }
        }
        lower.start_cost = self.start_cost.min(repeated.start_cost);
        lower
    }

    /// A copy whose only rungs above the start are these. They are free of noise, however cheap.
    pub fn with_exact_points(&self, points: &[Point]) -> Self {
        let mut rungs = vec![(self.rungs[0].0, Cost::Of(self.start_cost))];
        rungs.extend(points.iter().map(|point| (point.size as u64, Cost::Of(self.start_cost + point.cost))));
        rungs.push((self.top, Cost::AboveCeiling));
        Self { floor: self.floor.min(points[0].cost / 2.0), rungs, ..*self }
    }

    /// Lets the next climb go higher.
    pub fn raise_ceiling(&mut self, ceiling: f64) {
        self.ceiling = ceiling;
        self.rungs.retain(|&(size, cost)| size == self.top || !matches!(cost, Cost::AboveCeiling));
    }

    /// The rungs that were finished below the first one that was not, without the cost of the start.
    fn finished(&self) -> Vec<Point> {
        let below = self.rungs.iter().take_while(|(_, cost)| !matches!(cost, Cost::AboveCeiling));
        let as_point = |&(size, cost): &(u64, Cost)| match cost {
            Cost::Of(cost) => Some(Point { size: size as f64, cost: cost - self.start_cost }),
            _ => None,
        };
        below.filter_map(as_point).collect()
    }

    /// The last of the finished rungs, as far as all their costs stand clear of the noise.
    pub fn points(&self) -> Vec<Point> {
        let mut points = self.finished();
        let first_clear = points.iter().rposition(|point| point.cost < self.floor).map_or(0, |noisy| noisy + 1);
        points.split_off(first_clear)
    }

    /// The least size at which the program was stopped.
    pub fn least_stopped(&self) -> u64 {
        self.rungs.iter().find(|(_, cost)| matches!(cost, Cost::AboveCeiling)).map_or(self.top, |(size, _)| *size)
    }

    /// Whether the program was stopped, although a little below that size it costs next to nothing.
    pub fn ends_at_cliff(&self) -> bool {
        self.finished().last().is_some_and(|last| last.cost < (self.ceiling / 25.0).max(self.floor))
    }

    /// Whether a larger input has cost far less than a smaller one, so that the size is not what decides.
    pub fn is_erratic(&self) -> bool {
        self.finished().windows(2).any(|pair| pair[0].cost > 8.0 * pair[1].cost.max(self.floor))
    }

    fn least_counting_cost(&self) -> f64 {
        self.finished().last().map_or(self.floor, |last| self.floor.max(last.cost * COUNTING_SHARE))
    }

    fn next_upwards(&self) -> Option<u64> {
        let finished = self.finished();
        let last = *finished.last()?;
        if last.cost >= self.ceiling / 3.0 {
            return None;
        }
        let stopped = self.least_stopped() as f64;
        // Small steps are for a cost that may be exponential. They take too long if each run has a dear start.
        let is_cautious = last.size < 64.0 && (self.top < LARGE_TOP || self.start_cost < self.ceiling / 15.0);
        let mut step = if is_cautious { 2.0 } else { 4.0 };
        if let Some(before) = finished.iter().rfind(|before| before.size * LEAST_STEP <= last.size)
            && last.cost >= self.floor
        {
            // Aim below the ceiling, by the slope so far. Where that began in the noise, it was steeper yet.
            let slope = (last.cost / before.cost.max(self.floor / 4.0)).ln() / (last.size / before.size).ln();
            let may_be_exponential = last.size < 64.0 && before.cost < self.floor;
            let slope = if may_be_exponential { slope.max(last.size * 0.7) } else { slope.max(1.0) };
            step = (0.55 * self.ceiling / last.cost).powf(1.0 / slope).min(3.0);
        }
        let tried = self.rungs.iter().map(|(size, _)| *size as f64).filter(|&size| size < stopped).fold(0.0, f64::max);
        let halfway = (tried * stopped).sqrt();
        let is_top = stopped == self.top as f64;
        let wanted = if is_top && tried * step < 0.8 * stopped { tried * step } else { (tried * step).min(halfway) };
        let size = wanted.round().max(tried + 1.0);
        let is_near_enough = tried > 64.0 && tried > 0.75 * stopped;
        (size < stopped && !is_near_enough).then_some(size as u64)
    }

    /// The middle of the widest gap below a rung that counts.
    fn next_in_gap(&self) -> Option<u64> {
        let finished = self.finished();
        let least = self.least_counting_cost();
        if finished.iter().filter(|point| point.cost >= least).count() >= WANTED_RUNGS || self.ends_at_cliff() {
            return None;
        }
        let mut best: Option<(f64, u64)> = None;
        let has_room = |pair: &&[Point]| pair[1].size < 64.0 || pair[1].size >= LEAST_STEP * pair[0].size;
        for pair in finished.windows(2).filter(|pair| pair[1].cost >= 1.5 * least).filter(has_room) {
            let middle = (pair[0].size * pair[1].size).sqrt().round() as u64;
            let width = pair[1].cost / pair[0].cost.max(least / 1.5);
            if self.rungs.iter().all(|(size, _)| *size != middle) && best.is_none_or(|(widest, _)| width > widest) {
                best = Some((width, middle));
            }
        }
        best.map(|(_, size)| size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explain::{Fit, Law, WarmUp};

    /// The ladder of a program with this time, and all the time that it has taken.
    fn climbed(top: u64, seconds: fn(f64) -> f64) -> (Ladder, f64) {
        let mut ladder = Ladder::new(2, top, 0.001, 0.001, 0.25);
        let mut spent = 0.0;
        ladder.climb(&mut |size, ceiling| {
            let cost = 0.001 + seconds(size as f64);
            spent += cost.min(ceiling);
            Some(if cost > ceiling { Cost::AboveCeiling } else { Cost::Of(cost) })
        });
        (ladder, spent)
    }

    #[test]
    fn any_growth_is_found_for_a_few_times_the_ceiling() {
        type Seconds = fn(f64) -> f64;
        let laws: [(Seconds, Option<f64>); 5] = [
            (|n| n * 1e-5, Some(1.0)),
            (|n| n * n * 1e-9, Some(2.0)),
            (|n| n.powi(4) * 1e-8, Some(4.0)),
            (|n| n.exp2() * 1e-9, None),
            (|n| (1..=n.min(30.0) as u32).map(f64::from).product::<f64>() * 5e-9, None),
        ];
        for (seconds, exponent) in laws {
            let (ladder, spent) = climbed(200_000, seconds);
            let fit = Fit::of(&ladder.points(), WarmUp::None).unwrap();
            assert_eq!((fit.law == Law::Power).then_some(fit.exponent.round()), exponent);
            assert!(spent < 1.2 && !ladder.ends_at_cliff(), "{exponent:?} took {spent}");
        }
    }

    #[test]
    fn a_program_that_hangs_from_some_size_on_ends_at_a_cliff() {
        let (ladder, _) = climbed(200_000, |n| if n >= 10.0 { f64::INFINITY } else { 0.0 });
        assert!(ladder.ends_at_cliff());
        assert_eq!(ladder.least_stopped(), 10);
    }
}
