//! Draws how a program's time or memory grows. Both axes are logarithmic, so that a power is a straight line.

use anstyle::Style;

use super::{Page, style};
use crate::explain::{amount, grouped};
use crate::hint::{GrowthPlot, Resource};

const ROWS: usize = 9;
const MAX_COLUMNS: usize = 48;
const LABEL_COLUMNS: usize = 11;

/// Places sizes and costs between 0 and 1.
pub struct Axes {
    pub sizes: [f64; 2],
    pub costs: [f64; 2],
}

impl Axes {
    pub fn of(plot: &GrowthPlot) -> Self {
        let points = || plot.measured.iter().chain(&plot.projected).chain(&plot.reference);
        let span = |values: Vec<f64>| {
            [values.iter().copied().fold(f64::MAX, f64::min), values.iter().copied().fold(f64::MIN_POSITIVE, f64::max)]
        };
        Self {
            sizes: span(points().map(|[size, _]| *size).collect()),
            costs: span(points().map(|[_, cost]| *cost).chain([plot.limit]).collect()),
        }
    }

    pub fn x(&self, size: f64) -> f64 {
        share(size, self.sizes)
    }

    pub fn y(&self, cost: f64) -> f64 {
        share(cost, self.costs)
    }

    pub fn size_labels(&self) -> [String; 2] {
        self.sizes.map(|size| grouped(size.round() as u64))
    }
}

fn share(value: f64, [least, greatest]: [f64; 2]) -> f64 {
    let share = (value / least).ln() / (greatest / least).ln();
    if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }
}

/// A cost with few enough digits for an axis.
pub fn cost_label(resource: Resource, cost: f64) -> String {
    match resource {
        Resource::Time if cost >= 10.0 => format!("{} s", grouped(cost as u64)),
        Resource::Time if cost >= 1.0 => amount(resource, (cost * 10.0).round() / 10.0),
        _ => amount(resource, cost),
    }
}

pub fn show(page: &mut Page, plot: &GrowthPlot) {
    let columns = MAX_COLUMNS.min(page.width.saturating_sub(LABEL_COLUMNS + 3));
    if columns < 20 {
        return;
    }
    let axes = Axes::of(plot);
    let row_of = |cost: f64| ((1.0 - axes.y(cost)) * (ROWS - 1) as f64).round() as usize;
    let mut cells: Vec<Vec<(Style, &str)>> = vec![vec![(style::PLAIN, " "); columns]; ROWS];
    cells[row_of(plot.limit)].fill((style::WARN, "╌"));
    let series =
        [(&plot.projected, style::BAD, "·"), (&plot.reference, style::GOOD, "o"), (&plot.measured, style::BAD, "●")];
    for (points, colour, mark) in series {
        for &[size, cost] in points {
            cells[row_of(cost)][(axes.x(size) * (columns - 1) as f64).round() as usize] = (colour, mark);
        }
    }

    for (row, marks) in cells.iter().enumerate() {
        let cost = match row {
            _ if row == row_of(plot.limit) => Some(plot.limit),
            0 => Some(axes.costs[1]),
            _ if row == ROWS - 1 => Some(axes.costs[0]),
            _ => None,
        };
        let label =
            format!("{:>LABEL_COLUMNS$} │", cost.map(|cost| cost_label(plot.resource, cost)).unwrap_or_default());
        page.line(&[&[(style::DIM, label.as_str())], &marks[..]].concat());
    }
    let margin = " ".repeat(LABEL_COLUMNS + 1);
    let [first, last] = axes.size_labels();
    let first = format!("{} = {first}", plot.size);
    page.line(&[(style::DIM, &format!("{margin}└{}", "─".repeat(columns)))]);
    page.line(&[(
        style::DIM,
        &format!("{margin} {first} {last:>0$}", columns.saturating_sub(first.chars().count() + 1)),
    )]);
    let mut legend =
        vec![(style::PLAIN, margin.as_str()), (style::BAD, " ● measured  · projected"), (style::WARN, "  ╌ limit")];
    if !plot.reference.is_empty() {
        legend.push((style::GOOD, "  o reference"));
    }
    page.line(&legend);
}
