//! Finds the law by which a cost, such as time, grows with a size.

/// Points that cost less than this share of the dearest are left out, since lesser terms still count there.
const LEAST_SHARE: f64 = 1.0 / 16.0;
/// No point may be further than this from a power law, as the logarithm of their ratio.
const MAX_POWER_ERROR: f64 = 0.2;
/// Search trees grow by fits and starts, so an exponential law is allowed more.
const MAX_EXPONENTIAL_ERROR: f64 = 1.0;
/// No polynomial that people write by accident is this steep.
const EXPONENTIAL_SLOPE: f64 = 6.5;
/// A cost that grows more slowly than this hardly depends on the size.
const LEAST_EXPONENT: f64 = 0.35;
/// Beyond this size, no cost that has been measured can be exponential.
const MAX_EXPONENTIAL_SIZE: f64 = 200.0;
/// A few points may line up by chance, so each line is taken to have at least this much error.
const ASSUMED_SQUARED_ERRORS: f64 = 0.005;
/// An exponent like 1.5 is believed only if it holds for sizes that differ by this factor.
const LEAST_UNUSUAL_SPAN: f64 = 4.0;

/// A size, and what the program costs at it beyond its start.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub size: f64,
    pub cost: f64,
}

/// Whether the costs include one of compiling the program as it runs, which stops growing early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WarmUp {
    None,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Power,
    /// The logarithm of the cost rises by this much for each unit of the size.
    Exponential(f64),
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub law: Law,
    /// The slope of the cost's logarithm against the size's.
    pub exponent: f64,
    /// The points that the law was fitted to, in ascending order.
    pub points: Vec<Point>,
}

/// A straight line through some pairs, and the distances of the pairs from it.
struct Line {
    slope: f64,
    greatest_error: f64,
    squared_errors: f64,
    /// The sum of the squared distances of the first values from their mean.
    spread: f64,
}

fn line_through(pairs: impl Iterator<Item = (f64, f64)>) -> Line {
    let pairs: Vec<(f64, f64)> = pairs.collect();
    let count = pairs.len() as f64;
    let mean_x = pairs.iter().map(|(x, _)| x).sum::<f64>() / count;
    let mean_y = pairs.iter().map(|(_, y)| y).sum::<f64>() / count;
    let covariance: f64 = pairs.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    let variance: f64 = pairs.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    let slope = covariance / variance;
    let errors = || pairs.iter().map(|(x, y)| (y - mean_y - slope * (x - mean_x)).abs());
    Line {
        slope,
        greatest_error: errors().fold(0.0, f64::max),
        squared_errors: errors().map(|error| error * error).sum(),
        spread: variance,
    }
}

fn power_line(points: &[Point], fixed_cost: f64) -> Line {
    line_through(points.iter().map(|point| (point.size.ln(), (point.cost - fixed_cost).ln())))
}

impl Fit {
    /// `points` have different sizes in ascending order, and costs above zero. Returns `None` if no law fits them well.
    pub fn of(points: &[Point], warm_up: WarmUp) -> Option<Self> {
        let [.., _, last] = *points else { return None };
        let steepest = power_line(&points[points.len().saturating_sub(4)..], 0.0).slope;
        if steepest >= EXPONENTIAL_SLOPE {
            let line = line_through(points.iter().map(|point| (point.size, point.cost.ln())));
            let fits = line.greatest_error <= MAX_EXPONENTIAL_ERROR && last.cost >= 5.0 * points[0].cost;
            return fits.then(|| Self {
                law: Law::Exponential(line.slope),
                exponent: steepest,
                points: points.to_vec(),
            });
        }

        let dear = points.iter().position(|point| point.cost >= last.cost * LEAST_SHARE)?;
        let points = &points[dear.min(points.len().checked_sub(3)?)..];
        let is_usual = |fit: &Self| usual_exponent(fit.exponent).is_some();
        let of_all = Self::power_law(points, warm_up);
        // A lesser term bends the line at its lower end, so the upper end alone may be clearer.
        let of_upper_end =
            || (1..=points.len() - 3).filter_map(|skipped| Self::power_law(&points[skipped..], warm_up)).find(is_usual);
        of_all.clone().filter(is_usual).or_else(of_upper_end).or(of_all)
    }

    fn power_law(points: &[Point], warm_up: WarmUp) -> Option<Self> {
        let last = points.last()?;
        let mut best = power_line(points, 0.0);
        if warm_up == WarmUp::Unknown && points.len() >= 4 {
            for tenths in 1..=8 {
                // Taking a cost off stretches the line, and its errors with it.
                let line = power_line(points, points[0].cost * f64::from(tenths) / 10.0);
                if line.squared_errors / line.slope.powi(2) < 0.8 * best.squared_errors / best.slope.powi(2) {
                    best = line;
                }
            }
        }
        let is_wide = last.cost >= 3.5 * points[0].cost && last.size >= 1.4 * points[0].size;
        let is_near = best.greatest_error <= MAX_POWER_ERROR * (best.slope / 2.0).max(1.0);
        let is_plausible = (LEAST_EXPONENT..EXPONENTIAL_SLOPE).contains(&best.slope);
        (is_wide && is_near && is_plausible).then(|| Self {
            law: Law::Power,
            exponent: best.slope,
            points: points.to_vec(),
        })
    }

    /// Whether the law is more likely than a bend that noise or a cache has put into another one.
    pub fn is_credible(&self) -> bool {
        let is_long = self.points.len() >= 4 && self.last().size >= LEAST_UNUSUAL_SPAN * self.points[0].size;
        match self.law {
            Law::Power => usual_exponent(self.exponent).is_some() || is_long,
            Law::Exponential(_) => self.last().size <= MAX_EXPONENTIAL_SIZE,
        }
    }

    /// How far the exponent may be off. It is smaller for more points, further apart and nearer to a line.
    pub fn uncertainty(&self) -> f64 {
        let line = power_line(&self.points, 0.0);
        let squared_error = (line.squared_errors + ASSUMED_SQUARED_ERRORS) / (self.points.len() - 1) as f64;
        (squared_error / line.spread).sqrt()
    }

    pub fn last(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    /// The cost that the law gives for a larger size.
    pub fn cost_at(&self, size: f64) -> f64 {
        let last = self.last();
        match self.law {
            // Far from the points, an error in the exponent would count for much. Only a logarithm is let through.
            Law::Power => {
                let exponent = usual_exponent(self.exponent)
                    .map_or(self.exponent, |usual| self.exponent.clamp(usual, usual + 0.1));
                last.cost * (size / last.size).powf(exponent)
            }
            Law::Exponential(rate) => last.cost * (rate * (size - last.size)).exp(),
        }
    }
}

/// The usual exponent, such as 2, that a measured one stands for. Caches and logarithms make a measured one larger.
pub fn usual_exponent(measured: f64) -> Option<f64> {
    let whole = (measured - 0.05).round();
    match measured {
        0.35..0.65 => Some(0.5),
        0.75..1.33 => Some(1.0),
        1.7.. if (-0.3..=0.42).contains(&(measured - whole)) => Some(whole),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(sizes: &[f64], warm_up: WarmUp, cost: impl Fn(f64) -> f64) -> Option<Fit> {
        let noise = [1.04, 0.97, 1.0, 1.05, 0.96].into_iter().cycle();
        let points: Vec<Point> =
            sizes.iter().zip(noise).map(|(&size, noise)| Point { size, cost: cost(size) * noise }).collect();
        Fit::of(&points, warm_up)
    }

    const SIZES: [f64; 5] = [1000.0, 1500.0, 2000.0, 3000.0, 4000.0];

    #[test]
    fn each_class_is_told_apart() {
        let class = |warm_up, cost: fn(f64) -> f64| usual_exponent(fit(&SIZES, warm_up, cost).unwrap().exponent);
        assert_eq!(class(WarmUp::None, |n| n * n.ln()), Some(1.0));
        assert_eq!(class(WarmUp::None, |n| n * n + 100.0 * n), Some(2.0));
        assert_eq!(class(WarmUp::None, |n| n * n * n), Some(3.0));
        assert_eq!(class(WarmUp::Unknown, |n| n * n + 2e6), Some(2.0));
        assert_eq!(class(WarmUp::Unknown, |n| n), Some(1.0));
        let doubling = fit(&[18.0, 20.0, 21.0, 23.0], WarmUp::None, f64::exp2).unwrap();
        assert!((doubling.cost_at(30.0) / 30f64.exp2() - 1.0).abs() < 0.2);
    }

    #[test]
    fn an_unusual_exponent_needs_a_wide_range() {
        assert!(!fit(&[1448.0, 1700.0, 2048.0], WarmUp::None, |n| n.powf(4.7)).unwrap().is_credible());
        assert!(fit(&[1448.0, 1700.0, 2048.0], WarmUp::None, |n| n.powi(4) * n.ln()).unwrap().is_credible());
        assert!(fit(&SIZES, WarmUp::None, |n| n * n.sqrt()).unwrap().is_credible());
    }

    #[test]
    fn nothing_is_said_of_a_poor_fit() {
        assert!(fit(&SIZES, WarmUp::None, |_| 5.0).is_none());
        assert!(fit(&SIZES, WarmUp::None, |n| if n < 2500.0 { 1.0 } else { 9.0 }).is_none());
        assert!(fit(&SIZES[..2], WarmUp::None, |n| n * n).is_none());
    }
}
