//! Measures the reference, to set beside a solution's growth.
//!
//! It is too quick for the solution's ladder, and so gets a short one that ends at the failing input.

use std::sync::Arc;

use super::direction::Direction;
use super::ladder::Cost;
use super::meter::{Meter, cost_of};
use super::scaled_growth::may_be_only_reading;
use super::{limit_on, noise_floor, warm_up_of};
use crate::explain::{Fit, Growth, Point, ReferenceGrowth, WarmUp};
use crate::hint::Resource;
use crate::judge::TestData;
use crate::program::Program;

/// The failing input is divided by each of these.
const DIVISORS: [u64; 3] = [8, 4, 2];
/// A run that takes fewer seconds than this is repeated.
const QUICK_RUN: f64 = 0.06;
const QUICK_RUN_REPEATS: usize = 2;

pub fn growth(
    meter: &mut Meter<'_, '_>,
    reference: &Arc<Program>,
    direction: &Direction,
    solution: &Growth,
    failing: &TestData,
) -> Option<ReferenceGrowth> {
    meter.limits = meter.runner.judge.problem.widest_limits(reference.language.family());
    let cost = least_cost(meter, reference, failing)?;
    let has_ladder = solution.leads_to_failure && warm_up_of(reference, meter.resource) == WarmUp::None;
    let top = Point { size: solution.lead.value as f64, cost };
    Some(ReferenceGrowth { cost, fit: if has_ladder { fit(meter, reference, direction, top) } else { None } })
}

fn fit(meter: &mut Meter<'_, '_>, reference: &Arc<Program>, direction: &Direction, top: Point) -> Option<Fit> {
    let bottom = direction.bottom(meter)?;
    let resource = meter.resource;
    let mut at_size = |size: u64| {
        let (input, _) = meter.has_time().then(|| meter.input(&direction.factors(size)))??;
        least_cost(meter, reference, &input)
    };
    let start_cost = at_size(bottom)?;
    let floor = noise_floor(resource, start_cost) / 2.0;
    if top.cost - start_cost < 4.0 * floor {
        return None;
    }
    let mut points = Vec::new();
    for divisor in DIVISORS {
        let cost = at_size((direction.top / divisor).max(1))?;
        points.push(Point { size: top.size / divisor as f64, cost: cost - start_cost });
    }
    points.push(Point { cost: top.cost - start_cost, ..top });
    points.retain(|point| point.cost >= floor);
    // Nothing grows more slowly than the input that it has to read.
    Fit::of(&points, WarmUp::None).filter(|fit| !may_be_only_reading(fit, direction, WarmUp::None))
}

fn least_cost(meter: &mut Meter<'_, '_>, reference: &Arc<Program>, input: &TestData) -> Option<f64> {
    let Meter { limits, resource, .. } = *meter;
    let mut run = || match cost_of(meter.runner, reference, input, limits, resource, limit_on(resource, limits)) {
        Cost::Of(cost) => Some(cost),
        _ => None,
    };
    let mut least = run()?;
    if resource == Resource::Time && least < QUICK_RUN {
        for _ in 0..QUICK_RUN_REPEATS {
            least = least.min(run()?);
        }
    }
    Some(least)
}
