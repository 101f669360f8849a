//! Finds which dimensions of an input a program's cost depends on, by lowering one at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::direction::Direction;
use super::ladder::{Cost, Ladder};
use super::meter::Meter;
use crate::explain::{Fit, Influence, Law, Point, STEEP_EXPONENT};
use crate::program::Program;

const MAX_UNSCALED_INFLUENCES: usize = 3;

/// For each dimension, whether it is larger at the last point of `fit` than at the first.
pub fn grown_dimensions(meter: &mut Meter<'_, '_>, direction: &Direction, fit: &Fit) -> Option<Vec<bool>> {
    let (_, lowest) = meter.input(&direction.factors(fit.points[0].size as u64))?;
    let (_, highest) = meter.input(&direction.factors(fit.last().size as u64))?;
    Some(lowest.iter().zip(&highest).map(|(low, high)| low < high).collect())
}

/// The dimension in which the growth is told: the first, unless another clearly matters more.
pub fn lead_dimension(
    direction: &Direction,
    influences: &BTreeMap<usize, Influence>,
    fit: &Fit,
    has_grown: &[bool],
) -> Option<usize> {
    let mut lead = *direction.indexes.iter().find(|index| influences[index].is_scaled)?;
    let are_all_known = influences.values().all(|influence| !influence.is_scaled || influence.exponent.is_some());
    for (&index, influence) in influences {
        let exponent = influence.exponent.unwrap_or(0.0);
        // A bound like `k <= n` makes a dimension grow along the ladder unasked.
        let has_followed = !influence.is_scaled && has_grown[index];
        if has_followed && influence.exponent.is_none() && fit.law != Law::Power {
            return None;
        }
        let has_followed_steeply = has_followed && exponent > STEEP_EXPONENT;
        let matters_more = influence.is_scaled && are_all_known && Some(exponent - 0.4) > influences[&lead].exponent;
        if has_followed_steeply || matters_more {
            lead = index;
        }
    }
    Some(lead)
}

/// Lowers one dimension after another, from a rung that is cheap and yet far above the noise.
pub fn influences(
    meter: &mut Meter<'_, '_>,
    program: &Arc<Program>,
    direction: &Direction,
    ladder: &Ladder,
    fit: &Fit,
    has_grown: &[bool],
) -> BTreeMap<usize, Influence> {
    let is_clear = |point: &&Point| point.cost >= (30.0 * ladder.floor).max(fit.last().cost / 4.0);
    let base = fit.points.iter().find(is_clear).copied().unwrap_or(fit.last());
    let base_factors = direction.factors(base.size as u64);
    let unscaled = (0..direction.dimension_count).filter(|index| !direction.indexes.contains(index));
    // The machine's speed may have changed since the ladder was climbed.
    let mut base_cost = base.cost;
    if direction.dimension_count > 1
        && let Some(Cost::Of(again)) = meter.cost_at(program, &base_factors, ladder.start_cost + 2.0 * base.cost)
        && again > ladder.start_cost + ladder.floor
    {
        base_cost = again - ladder.start_cost;
    }
    let mut influences = BTreeMap::new();
    for index in direction.indexes.iter().copied().chain(unscaled.take(MAX_UNSCALED_INFLUENCES)) {
        // A small count may be down to its least value all along the ladder.
        let is_scaled = direction.indexes.contains(&index) && has_grown[index];
        let is_whole_ladder = is_scaled && direction.indexes.len() == 1;
        let exponent =
            if is_whole_ladder { None } else { influence_of(index, meter, program, ladder, &base_factors, base_cost) };
        influences.insert(index, Influence { dimension: meter.test.dimensions[index].clone(), is_scaled, exponent });
    }
    influences
}

/// The exponent of the dimension with this `index`, if it can be lowered alone.
fn influence_of(
    index: usize,
    meter: &mut Meter<'_, '_>,
    program: &Arc<Program>,
    ladder: &Ladder,
    base_factors: &[f64],
    base_cost: f64,
) -> Option<f64> {
    let (_, before) = meter.input(base_factors)?;
    let mut factors = base_factors.to_vec();
    factors[index] /= if before[index] >= 32 { 3.0 } else { 2.0 };
    let (_, after) = meter.input(&factors)?;
    let has_stayed =
        |other: usize| !meter.test.dimensions[other].is_count || after[other] as f64 >= 0.9 * before[other] as f64;
    if after[index] >= before[index] || !(0..after.len()).filter(|&other| other != index).all(has_stayed) {
        return None;
    }
    let Cost::Of(cost) = meter.cost_at(program, &factors, ladder.start_cost + 2.0 * base_cost)? else { return None };
    let cost = (cost - ladder.start_cost).max(ladder.floor / 4.0);
    Some((base_cost / cost).ln() / (before[index] as f64 / after[index] as f64).ln())
}
