//! Reads growth from the tests that a solution has passed, for a problem that cannot make inputs.
//!
//! Nothing says what a test's size is. So the first few numbers of its first line are tried, and then its length.

use super::{SlowRun, limit_on, noise_floor};
use crate::batch::Report;
use crate::explain::{Fit, Growth, Law, Point, WarmUp, usual_exponent};
use crate::hint::Resource;
use crate::input::Dimension;
use crate::judge::TestData;
use crate::problem::Problem;
use crate::verdict::Verdict;

const FIRST_NUMBERS: usize = 3;
const MAX_TESTS: usize = 200;

/// The first numbers, where they are whole and positive, and then the length.
fn sizes_of(data: &TestData) -> Vec<Option<u64>> {
    let start = data.input.slice(0, 200).unwrap_or_default();
    let start = String::from_utf8_lossy(&start);
    let mut words = start.lines().next().unwrap_or_default().split_whitespace();
    let mut sizes: Vec<Option<u64>> =
        (0..FIRST_NUMBERS).map(|_| words.next()?.parse().ok().filter(|&number| number > 0)).collect();
    sizes.push(Some(data.input.len()));
    sizes
}

pub fn growth(
    problem: &Problem,
    slow: &SlowRun<'_>,
    report: &Report,
    resource: Resource,
    warm_up: WarmUp,
) -> Option<Growth> {
    let mut passed = Vec::new();
    for result in report.tests.iter().filter(|result| result.verdict == Verdict::Ac).take(MAX_TESTS) {
        let test = problem.tests.iter().find(|test| test.name == result.name)?;
        let measured = result.measured?;
        let cost = if resource == Resource::Time { measured.cpu.as_secs_f64() } else { measured.memory as f64 };
        passed.push((sizes_of(&TestData::default().with_input_of(test, problem).ok()?), cost));
    }
    let start_cost = passed.iter().map(|(_, cost)| *cost).reduce(f64::min)?;
    // The tests are few, so cheaper ones count than on a ladder. A noisy one then spoils the fit.
    let floor = 0.5 * noise_floor(resource, start_cost);

    for (index, failing_size) in sizes_of(&slow.data).into_iter().enumerate() {
        let as_point = |(sizes, cost): &(Vec<Option<u64>>, f64)| {
            Some(Point { size: sizes[index]? as f64, cost: cost - start_cost })
        };
        let (Some(value), Some(all)) = (failing_size, passed.iter().map(as_point).collect::<Option<Vec<Point>>>())
        else {
            continue;
        };
        let measured = dearest_so_far(all.clone(), floor);
        let Some(fit) = Fit::of(&measured, warm_up) else { continue };
        // If some tests lie far below the line, the size alone does not decide, and a few points may line up by chance.
        let is_off_line =
            |point: &Point| point.size >= fit.points[0].size && point.cost < fit.cost_at(point.size) / 2.0;
        let off_line = all.iter().filter(|point| is_off_line(point)).count();
        let is_convincing = fit.points.len() >= if off_line == 0 { 3 } else { 5 } && off_line <= fit.points.len();
        let is_length = index == FIRST_NUMBERS;
        // Tests differ in more than their size, so an unusual exponent is likely to be a mix of two laws.
        let is_usual = if fit.law == Law::Power { usual_exponent(fit.exponent).is_some() } else { !is_length };
        if !is_convincing || !is_usual || !fit.is_credible() || (value as f64) <= fit.last().size {
            continue;
        }
        let meaning = if is_length {
            "the length of the input in bytes".to_owned()
        } else {
            format!("number {} on line 1", index + 1)
        };
        let growth = Growth {
            resource,
            limit: limit_on(resource, slow.limits),
            start_cost,
            fit,
            measured,
            lead: Dimension { name: "n".into(), meaning: Some(meaning), value, is_count: true, is_list: false },
            influences: Vec::new(),
            leads_to_failure: true,
            inputs: Some("the tests that it passed"),
            reference: None,
        };
        if growth.explains_failure() {
            return Some(growth);
        }
    }
    None
}

/// The points above `floor` that cost more than all with a size up to their own.
fn dearest_so_far(mut points: Vec<Point>, floor: f64) -> Vec<Point> {
    points.sort_by(|a, b| a.size.total_cmp(&b.size).then(b.cost.total_cmp(&a.cost)));
    let mut dearest = floor;
    points.retain(|point| {
        let is_dearer = point.cost > dearest;
        dearest = dearest.max(point.cost);
        is_dearer
    });
    points
}
