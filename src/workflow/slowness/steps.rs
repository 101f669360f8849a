//! Counts the steps of a C or C++ program, where its times are too unsteady to show a law.
//!
//! A count depends neither on the machine's load nor on its caches. But it needs a build of its own, and it misses
//! the work inside the C library, such as moving the items of a vector. So it is only a second opinion.

use std::sync::Arc;
use std::time::Duration;

use super::direction::Direction;
use super::ladder::Ladder;
use super::meter::Meter;
use crate::explain::Point;
use crate::problem::Limits;
use crate::program::Program;

/// The count is taken at a rung that took fewer seconds than this, since counting slows a program down several times.
const DEAREST_RUNG: f64 = 0.6;
const RUN_LIMIT: Duration = Duration::from_millis(2500);
/// It is taken at that rung's size divided by each of these. The longest run is first, since it may pass its limit.
const DIVISORS: [f64; 3] = [1.0, 1.6, 2.5];
/// Smaller sizes are too coarse to be divided.
const LEAST_SIZE: f64 = 30.0;
/// If a step seems to take more seconds than this, most of the work has not been counted.
const MAX_COST_OF_STEP: f64 = 2e-8;

/// A ladder whose costs are in proportion to the steps, and agree with `timed` at its last rung.
pub fn counted_ladder(
    meter: &mut Meter<'_, '_>,
    build_counting: &dyn Fn() -> Option<Arc<Program>>,
    direction: &Direction,
    timed: &Ladder,
) -> Option<Ladder> {
    let is_cheap = |point: &Point| timed.start_cost + point.cost <= DEAREST_RUNG;
    let last = timed.points().into_iter().rfind(is_cheap).filter(|point| point.size >= LEAST_SIZE)?;
    let bottom = direction.bottom(meter)?;
    let program = build_counting()?;
    let limits = Limits { time: RUN_LIMIT, ..meter.limits };
    let mut steps_at = |size: u64| {
        let (input, _) = meter.input(&direction.factors(size))?;
        meter.runner.count_steps(&program, &input, limits).map(|steps| steps as f64)
    };

    let mut counts = Vec::new();
    for divisor in DIVISORS {
        let size = (last.size / divisor).round();
        counts.push(Point { size, cost: steps_at(size as u64)? });
    }
    let start_steps = steps_at(bottom)?;
    let cost_of_step = last.cost / (counts[0].cost - start_steps);
    if !(0.0..=MAX_COST_OF_STEP).contains(&cost_of_step) {
        return None;
    }
    let in_seconds = |count: &Point| Point { size: count.size, cost: (count.cost - start_steps) * cost_of_step };
    let points: Vec<Point> = counts.iter().rev().map(in_seconds).collect();
    (points[0].cost > 0.0).then(|| timed.with_exact_points(&points))
}
