//! The plot of a program's growth, as a picture.

use maud::{Markup, html};

use crate::hint::GrowthPlot;
use crate::report::plot::{Axes, cost_label};
use crate::text::visible;

// The edges of the area in which the points lie.
const LEFT: f64 = 100.0;
const RIGHT: f64 = 500.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 200.0;

pub fn picture(plot: &GrowthPlot) -> Markup {
    let axes = Axes::of(plot);
    let x = |size: f64| (LEFT + axes.x(size) * (RIGHT - LEFT)).round();
    let y = |cost: f64| (BOTTOM - axes.y(cost) * (BOTTOM - TOP)).round();
    let path = |points: &[[f64; 2]]| {
        Vec::from_iter(points.iter().map(|&[size, cost]| format!("{},{}", x(size), y(cost)))).join(" ")
    };
    let ahead: Vec<[f64; 2]> = plot.measured.last().into_iter().chain(&plot.projected).copied().collect();
    let [first, last] = axes.size_labels();
    // A label that would run into the limit's is left out.
    let labelled = axes.costs.into_iter().filter(|&cost| (y(cost) - y(plot.limit)).abs() > 14.0).chain([plot.limit]);
    html! {
        svg.plot viewBox="0 0 520 260" role="img" aria-label="The growth, on logarithmic axes" {
            path.dim d=(format!("M{} {TOP}V{}H{RIGHT}", LEFT - 8.0, BOTTOM + 8.0)) {}
            path.warn.dashed d=(format!("M{LEFT} {}H{RIGHT}", y(plot.limit))) {}
            polyline.bad.dashed points=(path(&ahead)) {}
            @for (points, colour) in [(&plot.reference, "good"), (&plot.measured, "bad")] {
                polyline class=(colour) points=(path(points)) {}
                @for &[size, cost] in points {
                    circle class=(colour) cx=(x(size)) cy=(y(cost)) r="3" {}
                }
            }
            @for cost in labelled {
                text x=(LEFT - 14.0) y=(y(cost) + 4.0) text-anchor="end" { (cost_label(plot.resource, cost)) }
            }
            text x=(LEFT) y=(BOTTOM + 26.0) { (visible(&plot.size)) " = " (first) }
            text x=(RIGHT) y=(BOTTOM + 26.0) text-anchor="end" { (last) }
            text x=(LEFT) y=(BOTTOM + 48.0) {
                tspan.bad { "measured, then projected" }
                tspan.warn dx="16" { "limit" }
                @if !plot.reference.is_empty() {
                    tspan.good dx="16" { "reference" }
                }
            }
        }
    }
}
