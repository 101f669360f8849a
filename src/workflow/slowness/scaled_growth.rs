//! Measures growth on smaller versions of the failing input.
//!
//! Several counts, like the n and m of a graph, often cannot change alone. So the large ones are scaled together
//! along a ladder, and afterwards each is lowered alone, to see which of them matters.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::direction::{Direction, directions};
use super::influence::{grown_dimensions, influences, lead_dimension};
use super::ladder::{Cost, Ladder};
use super::meter::{Meter, cost_of};
use super::{limit_on, noise_floor, reference, steps, warm_up_of};
use crate::explain::{Fit, Growth, Law, Point, WarmUp, usual_exponent};
use crate::hint::Resource;
use crate::judge::{Scaling, TestData};
use crate::program::Program;

/// The longest that a run on the ladder may take, in seconds, and the same for a runtime that warms up.
const CEILING: f64 = 0.25;
const CEILING_WITH_WARM_UP: f64 = 1.2;
/// A program that takes longer than this on the smallest input gets no ladder.
const START_CEILING: f64 = 0.5;
/// A ladder goes higher only if this much of the budget is left.
const RAISED_CLIMB_SECONDS: f64 = 2.5;

pub enum GrowthFinding {
    Law(Box<Growth>),
    /// The program is stopped on this input, although it is the smallest, or although one a little smaller is quick.
    Stuck {
        input: TestData,
        start_cost: Option<f64>,
    },
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Programs<'p> {
    pub solution: &'p Arc<Program>,
    /// If there is one, it climbs the ladder in the solution's place.
    pub steady: Option<&'p Arc<Program>>,
    /// Builds the solution so that it counts its steps, if its language allows that.
    pub counting: &'p dyn Fn() -> Option<Arc<Program>>,
    /// Builds the reference, if there is one.
    pub reference: &'p dyn Fn() -> Option<Arc<Program>>,
}

pub fn measure(meter: &mut Meter<'_, '_>, programs: Programs<'_>, failing: &TestData) -> GrowthFinding {
    let mut finding = GrowthFinding::Nothing;
    for scaling in [Scaling::Copy, Scaling::Draw] {
        meter.scaling = scaling;
        meter.inputs.clear();
        let mut has_climbed = false;
        for direction in directions(&meter.test.dimensions) {
            match measure_along(meter, programs, &direction) {
                Some(GrowthFinding::Law(mut growth)) => {
                    let reference = (programs.reference)();
                    growth.reference = reference
                        .and_then(|reference| reference::growth(meter, &reference, &direction, &growth, failing));
                    return GrowthFinding::Law(growth);
                }
                Some(at_cliff @ GrowthFinding::Stuck { start_cost: Some(_), .. }) => return at_cliff,
                Some(GrowthFinding::Nothing) => has_climbed = true,
                Some(stuck) if matches!(finding, GrowthFinding::Nothing) => finding = stuck,
                _ => {}
            }
        }
        if has_climbed {
            break;
        }
    }
    finding
}

/// Returns `None` if too few valid inputs lie in this direction.
fn measure_along(meter: &mut Meter<'_, '_>, programs: Programs<'_>, direction: &Direction) -> Option<GrowthFinding> {
    let program = programs.steady.unwrap_or(programs.solution);
    let resource = meter.resource;
    let limit = limit_on(resource, meter.limits);
    let warm_up = warm_up_of(program, resource);
    let bottom = direction.bottom(meter)?;
    // Rules are easier to keep in a small copy than in a large one, so one is tried before any run.
    meter.input(&direction.factors((bottom as f64 * direction.top as f64).sqrt() as u64))?;

    let mut at_size = |size: u64, ceiling: f64| meter.cost_at(program, &direction.factors(size), ceiling);
    let start_cost = match at_size(bottom, START_CEILING.min(limit))? {
        Cost::Of(first) => match at_size(bottom, limit)? {
            Cost::Of(second) => first.min(second),
            _ => first,
        },
        Cost::AboveCeiling => {
            let (input, _) = meter.input(&direction.factors(bottom))?;
            return Some(GrowthFinding::Stuck { input, start_cost: None });
        }
        Cost::Unknown => return None,
    };
    let ceiling = match (resource, warm_up) {
        (Resource::Memory, _) => limit - start_cost,
        (_, WarmUp::None) => CEILING.min(limit).max((12.0 * start_cost).min(CEILING_WITH_WARM_UP)),
        (_, WarmUp::Unknown) => CEILING_WITH_WARM_UP,
    };
    let mut ladder = Ladder::new(bottom, direction.top, start_cost, noise_floor(resource, start_cost), ceiling);
    let is_whole = ladder.climb(&mut at_size).is_some();
    if is_whole && ladder.ends_at_cliff() {
        let Some((input, _)) = meter.input(&direction.factors(ladder.least_stopped())) else {
            return Some(GrowthFinding::Nothing);
        };
        return Some(GrowthFinding::Stuck { input, start_cost: Some(start_cost) });
    }
    if ladder.is_erratic() {
        return Some(GrowthFinding::Nothing);
    }
    if resource == Resource::Time
        && warm_up == WarmUp::None
        && let Some(repeated) = ladder.repeated(&mut at_size)
    {
        ladder = straightest(ladder, repeated, direction);
    }
    if resource == Resource::Time && (!is_clear(&ladder, direction, warm_up) || has_dear_start(&ladder)) {
        let start = Instant::now();
        let counted = steps::counted_ladder(meter, programs.counting, direction, &ladder);
        // Counting has limits of its own, and is not to use up the time for what follows it.
        meter.deadline += start.elapsed();
        ladder = counted.filter(|counted| is_clear(counted, direction, warm_up)).unwrap_or(ladder);
    }
    // A lesser term, such as that of reading the input, fades at larger sizes.
    if resource == Resource::Time
        && !is_clear(&ladder, direction, warm_up)
        && meter.has_time_for(Duration::from_secs_f64(RAISED_CLIMB_SECONDS))
    {
        ladder.raise_ceiling(ceiling * if warm_up == WarmUp::None { 4.0 } else { 2.0 });
        ladder.climb(&mut |size, ceiling| meter.cost_at(program, &direction.factors(size), ceiling));
    }

    let Some(mut growth) = growth_of(meter, program, direction, &ladder) else { return Some(GrowthFinding::Nothing) };
    if programs.steady.is_some() && warm_up == WarmUp::Unknown {
        let Some(speed) = speed_of_solution(meter, programs.solution, direction, &ladder) else {
            return Some(GrowthFinding::Nothing);
        };
        growth.scale_costs(speed);
    }
    Some(if growth.explains_failure() { GrowthFinding::Law(Box::new(growth)) } else { GrowthFinding::Nothing })
}

/// Chooses among two measurements of a ladder and their lower costs.
///
/// A machine may change its speed for seconds at a time. Runs that follow one another then agree better than the
/// lower costs do.
fn straightest(first: Ladder, repeated: Ladder, direction: &Direction) -> Ladder {
    let lower = first.lower_with(&repeated);
    let uncertainty =
        |ladder: &Ladder| Fit::of(&ladder.points(), WarmUp::None).map_or(f64::MAX, |fit| fit.uncertainty());
    let clear = [lower.clone(), first, repeated].into_iter().filter(|ladder| is_clear(ladder, direction, WarmUp::None));
    clear.min_by(|a, b| uncertainty(a).total_cmp(&uncertainty(b))).unwrap_or(lower)
}

/// Whether the ladder shows a usual law, and no steeper term is likely to hide behind it.
fn is_clear(ladder: &Ladder, direction: &Direction, warm_up: WarmUp) -> bool {
    Fit::of(&ladder.points(), warm_up).is_some_and(|fit| {
        fit.law != Law::Power
            || (usual_exponent(fit.exponent).is_some() && !may_be_only_reading(&fit, direction, warm_up))
    })
}

/// Whether the start costs so much that its noise may bend the line.
fn has_dear_start(ladder: &Ladder) -> bool {
    ladder.points().last().is_some_and(|last| last.cost < 10.0 * ladder.start_cost)
}

/// Reading the input takes linear time. In a runtime that warms up, that can hide all else until the sizes are large.
pub fn may_be_only_reading(fit: &Fit, direction: &Direction, warm_up: WarmUp) -> bool {
    let is_far_below = fit.last().size * 3.0 < direction.top as f64;
    direction.is_of_counts
        && (fit.exponent < 0.75 || (fit.exponent < 1.7 && warm_up == WarmUp::Unknown && is_far_below))
}

/// What the solution costs on the last rung, as a share of what its steady stand-in has cost there.
fn speed_of_solution(
    meter: &mut Meter<'_, '_>,
    solution: &Arc<Program>,
    direction: &Direction,
    ladder: &Ladder,
) -> Option<f64> {
    let last = *ladder.points().last()?;
    let (input, _) = meter.input(&direction.factors(last.size as u64))?;
    let ceiling = ladder.start_cost + last.cost;
    match cost_of(meter.runner, solution, &input, meter.limits, meter.resource, ceiling) {
        Cost::Of(cost) => Some(((cost - ladder.start_cost) / last.cost).clamp(0.05, 1.0)),
        Cost::AboveCeiling => Some(1.0),
        Cost::Unknown => None,
    }
}

fn growth_of(
    meter: &mut Meter<'_, '_>,
    program: &Arc<Program>,
    direction: &Direction,
    ladder: &Ladder,
) -> Option<Growth> {
    let resource = meter.resource;
    let warm_up = warm_up_of(program, resource);
    let points = ladder.points();
    let along_ladder = Fit::of(&points, warm_up).filter(|fit| !may_be_only_reading(fit, direction, warm_up))?;
    let has_grown = grown_dimensions(meter, direction, &along_ladder)?;
    let influences = influences(meter, program, direction, ladder, &along_ladder, &has_grown);
    let lead = lead_dimension(direction, &influences, &along_ladder, &has_grown)?;

    let mut measured: Vec<Point> = Vec::new();
    for point in &points {
        let (_, values) = meter.input(&direction.factors(point.size as u64))?;
        let size = values[lead] as f64;
        measured.pop_if(|earlier| earlier.size >= size);
        measured.push(Point { size, ..*point });
    }
    let fit = Fit::of(&measured, warm_up).filter(Fit::is_credible)?;
    Some(Growth {
        resource,
        limit: limit_on(resource, meter.limits),
        start_cost: ladder.start_cost,
        fit,
        measured,
        lead: meter.test.dimensions[lead].clone(),
        influences: influences.into_values().collect(),
        leads_to_failure: direction.indexes.contains(&lead),
        inputs: (meter.scaling == Scaling::Draw).then_some("random inputs"),
        reference: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_that_changes_its_speed_does_not_bend_the_line() {
        let seconds = |size: u64| 0.06 + 1.6e-7 * size as f64;
        let direction = Direction { indexes: vec![0], top: 1 << 33, is_of_counts: false, dimension_count: 1 };
        let mut first = Ladder::new(2, direction.top, 0.06, 0.018, 0.7);
        first.climb(&mut |size, _| Some(Cost::Of(seconds(size))));
        // The second time, the machine is quicker at the start and at the end.
        let share = |size: u64| if (100..900_000).contains(&size) { 0.95 } else { 0.62 };
        let repeated = first.repeated(&mut |size, _| Some(Cost::Of(seconds(size) * share(size)))).unwrap();
        let exponent = |ladder: &Ladder| usual_exponent(Fit::of(&ladder.points(), WarmUp::None)?.exponent);
        assert_ne!(exponent(&first.lower_with(&repeated)), Some(1.0));
        assert_eq!(exponent(&straightest(first, repeated, &direction)), Some(1.0));
    }
}
