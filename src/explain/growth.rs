//! Puts into words how a program's time or memory grows, and what it would need for the failing input.

use std::time::Duration;

use super::fit::{Fit, Law, Point, usual_exponent};
use crate::hint::{GrowthPlot, Hint, HintKind, Resource};
use crate::input::Dimension;
use crate::units::{GIB, Size, Time};

/// A projection below this share of the limit does not explain the failure, so the smaller inputs have missed its cause.
const LEAST_EXPLAINING_SHARE: f64 = 0.6;
/// A dimension with a smaller exponent hardly matters.
const LEAST_INFLUENCE: f64 = 0.35;
/// With a larger one, the growth is probably exponential.
pub const STEEP_EXPONENT: f64 = 4.5;
/// A larger value is no bound of a loop. If it matters, then only by how it relates to other values.
const MAX_LOOP_BOUND: u64 = 10_000_000;
const CAUTIOUS_SHARE_OF_RATE: f64 = 0.6;
/// No step of a program takes fewer seconds than this, even if the processor does many at once.
const LEAST_COST_OF_STEP: f64 = 5e-11;
/// A reference that is fewer times as quick as this may well have the same algorithm.
const LEAST_LEAD_OF_ALGORITHM: f64 = 5.0;
/// A plot ends at this many times the limit.
const PLOTTED_LIMITS: f64 = 1e6;

/// What a ladder of inputs has shown. Times are in seconds, and memory is in bytes.
pub struct Growth {
    pub resource: Resource,
    pub limit: f64,
    /// What the program costs on the smallest input.
    pub start_cost: f64,
    pub fit: Fit,
    /// Every point that was measured, of which the fit may use only the last.
    pub measured: Vec<Point>,
    /// The dimension that the sizes of the points are of, as it is in the failing input.
    pub lead: Dimension,
    pub influences: Vec<Influence>,
    /// Whether the ladder would end at the failing input. It does not if the lead has only followed another dimension.
    pub leads_to_failure: bool,
    /// Which inputs were measured, if they are no smaller copies of the failing one.
    pub inputs: Option<&'static str>,
    pub reference: Option<ReferenceGrowth>,
}

/// What it does to the cost to change one dimension alone.
pub struct Influence {
    pub dimension: Dimension,
    /// Whether it has grown along the ladder.
    pub is_scaled: bool,
    /// There is none if it cannot be changed alone.
    pub exponent: Option<f64>,
}

pub struct ReferenceGrowth {
    /// On the failing input, with its start.
    pub cost: f64,
    pub fit: Option<Fit>,
}

impl Growth {
    /// What the program would cost on the failing input.
    pub fn projection(&self) -> f64 {
        self.start_cost + self.fit.cost_at(self.lead.value as f64)
    }

    pub fn explains_failure(&self) -> bool {
        !self.leads_to_failure || self.projection() >= LEAST_EXPLAINING_SHARE * self.limit
    }

    /// Multiplies what has been measured beyond the start.
    pub fn scale_costs(&mut self, factor: f64) {
        for point in self.measured.iter_mut().chain(&mut self.fit.points) {
            point.cost *= factor;
        }
    }

    pub fn hint(&self) -> Hint {
        let name = &self.lead.name;
        let subject = if self.resource == Resource::Time { "Time" } else { "Memory" };
        let [first, last] = [self.fit.points[0], self.fit.last()].map(|point| grouped(point.size.round() as u64));
        let inputs = self.inputs.map(|inputs| format!(" on {inputs},")).unwrap_or_default();
        let mut text =
            format!("{subject} grows {} (measured{inputs} from {name} = {first} to {last}).", self.law_in_words());
        text += &self.meanings();
        text += &self.other_dimensions();
        text += &self.need();
        text += &self.comparison();
        let exponent = (self.fit.exponent * 100.0).round() / 100.0;
        Hint { exponent: Some(exponent), plot: Some(Box::new(self.plot())), ..Hint::new(HintKind::Growth, text) }
    }

    /// What the program would need for the failing input.
    fn need(&self) -> String {
        let at = format!("At {} = {}", self.lead.name, grouped(self.lead.value));
        let limit = amount(self.resource, self.limit);
        let (needed, word) = match self.fit.law {
            Law::Power => (self.projection(), "about"),
            // A small error in the rate would count for very much, so only a bound is given.
            Law::Exponential(rate) => {
                let cautious = Fit { law: Law::Exponential(CAUTIOUS_SHARE_OF_RATE * rate), ..self.fit.clone() };
                (cautious.cost_at(self.lead.value as f64), "more than")
            }
        };
        if !self.leads_to_failure {
            String::new()
        } else if needed < 1.2 * self.limit {
            format!(" {at} it is over the limit of {limit}.")
        } else {
            format!(" {at} it needs {}, and the limit is {limit}.", rough_amount(self.resource, needed, word))
        }
    }

    fn scaled(&self) -> impl Iterator<Item = &Influence> {
        self.influences.iter().filter(|influence| influence.is_scaled)
    }

    fn law_in_words(&self) -> String {
        let name = &self.lead.name;
        if self.fit.law != Law::Power {
            return format!("exponentially with {name}, or faster");
        }
        let scaled: Vec<&str> = self.scaled().map(|influence| influence.dimension.name.as_str()).collect();
        match self.factors() {
            Some(factors) => format!("like {factors}"),
            None if scaled.len() > 1 => {
                format!("like {} when {} grow together", class(name, self.fit.exponent), scaled.join(" and "))
            }
            None => format!("like {}", class(name, self.fit.exponent)),
        }
    }

    /// A product like `n·m`, if the exponents of single dimensions add up to that of the ladder.
    fn factors(&self) -> Option<String> {
        let mut factors = Vec::new();
        let mut sum = 0.0;
        for influence in self.scaled() {
            let measured = influence.exponent?;
            if measured >= LEAST_INFLUENCE {
                let exponent = usual_exponent(measured)?;
                sum += exponent;
                factors.push(power(&influence.dimension.name, exponent));
            }
        }
        match factors.len() {
            // The ladder has measured that one better than a single step can.
            1 if self.scaled().all(|influence| {
                influence.exponent < Some(LEAST_INFLUENCE) || influence.dimension.name == self.lead.name
            }) && (sum - self.fit.exponent).abs() < 0.6 =>
            {
                Some(class(&self.lead.name, self.fit.exponent))
            }
            // In a sum like n + m, each part looks like a square root.
            count @ 2.. if sum <= count as f64 / 2.0 => None,
            2.. if usual_exponent(self.fit.exponent) == Some(sum) => Some(factors.join("·")),
            _ => None,
        }
    }

    /// The dimensions that stayed as they were along the ladder, and yet matter.
    fn unscaled_influences(&self) -> impl Iterator<Item = &Influence> {
        self.influences.iter().filter(|influence| !influence.is_scaled && influence.exponent >= Some(0.7))
    }

    fn other_dimensions(&self) -> String {
        let mut text = String::new();
        // Beside an exponential law, the slightest change in its dimension would pass for another's influence.
        if self.fit.law != Law::Power {
            return text;
        }
        for Influence { dimension: Dimension { name, value, is_count, is_list, .. }, exponent, .. } in
            self.unscaled_influences()
        {
            match exponent.filter(|_| *value <= MAX_LOOP_BOUND).map(|exponent| (exponent, usual_exponent(exponent))) {
                Some(_) if *is_list && !is_count => text += &format!(" It also depends on the values of {name}."),
                Some((STEEP_EXPONENT.., _)) => text += &format!(" It also grows steeply with {name}."),
                Some((_, Some(usual))) => text += &format!(" It also grows like {}.", power(name, usual)),
                Some(_) => text += &format!(" It also grows with {name}."),
                None => {}
            }
        }
        if self.factors().is_some() {
            for idle in
                self.scaled().filter(|influence| influence.exponent.is_some_and(|it| it.abs() < LEAST_INFLUENCE))
            {
                text += &format!(" {} hardly matters.", idle.dimension.name);
            }
        }
        text
    }

    fn meanings(&self) -> String {
        let others = self.scaled().chain(self.unscaled_influences()).map(|influence| &influence.dimension);
        let named = std::iter::once(&self.lead).chain(others.filter(|other| other.name != self.lead.name));
        let meanings: Vec<String> =
            named.filter_map(|it| Some(format!("{} is {}", it.name, it.meaning.as_ref()?))).collect();
        if meanings.is_empty() { String::new() } else { format!(" Here {}.", meanings.join(", and ")) }
    }

    fn comparison(&self) -> String {
        let Some(ReferenceGrowth { cost, fit }) = &self.reference else { return String::new() };
        let needs = format!("needs {}", amount(self.resource, *cost));
        let Some(fit) = fit.as_ref().filter(|fit| fit.law == Law::Power) else {
            return format!(" The reference {needs}.");
        };
        let gap = self.fit.exponent - fit.exponent;
        let is_known_whole =
            self.influences.iter().all(|influence| influence.is_scaled || influence.exponent.is_some());
        // Reading the input can make a quick quadratic reference seem to grow more slowly than it does.
        let is_far_quicker = self.projection() >= LEAST_LEAD_OF_ALGORITHM * cost;
        if gap >= 0.55 && usual_exponent(fit.exponent).is_some() && is_far_quicker {
            let class = class(&self.lead.name, fit.exponent);
            format!(
                " The reference {needs} and grows only like {class}, so it takes another algorithm or data structure."
            )
        } else if self.grows_as_reference(fit, *cost) && is_known_whole && self.unscaled_influences().next().is_none() {
            format!(
                " The reference {needs} and grows in the same way, so the growth is right and the constant factor is too large."
            )
        } else {
            format!(" The reference {needs}.")
        }
    }

    /// Caches can make a reference with n log n seem quadratic. But a quadratic one could not be so quick.
    fn grows_as_reference(&self, reference: &Fit, its_cost: f64) -> bool {
        let Some(exponent) = usual_exponent(self.fit.exponent) else { return false };
        let least_cost = (self.lead.value as f64).powf(exponent) * LEAST_COST_OF_STEP;
        usual_exponent(reference.exponent) == Some(exponent) && its_cost >= least_cost
    }

    fn plot(&self) -> GrowthPlot {
        let pairs = |points: &[Point]| points.iter().map(|point| [point.size, point.cost]).collect();
        let size = self.lead.value as f64;
        let reference = match &self.reference {
            Some(ReferenceGrowth { fit: Some(fit), .. }) => pairs(&fit.points),
            Some(ReferenceGrowth { cost, .. }) if self.fit.law == Law::Power => vec![[size, *cost]],
            _ => Vec::new(),
        };
        let ratio = size / self.fit.last().size;
        let steps = if self.fit.law == Law::Power { 16 } else { 256 };
        let sizes = (1..=steps).map(|step| self.fit.last().size * ratio.powf(f64::from(step) / f64::from(steps)));
        let ahead = sizes.map(|size| [size, self.fit.cost_at(size)]);
        GrowthPlot {
            size: self.lead.name.clone(),
            resource: self.resource,
            limit: self.limit,
            measured: pairs(&self.measured),
            projected: ahead
                .take_while(|[_, cost]| self.leads_to_failure && *cost <= PLOTTED_LIMITS * self.limit)
                .take(16)
                .collect(),
            reference,
        }
    }
}

/// Names the class of a measured exponent. A logarithm is too small to be measured.
fn class(name: &str, measured: f64) -> String {
    match usual_exponent(measured) {
        Some(1.0) => format!("{name} or {name} log {name}"),
        Some(usual) => power(name, usual),
        None => format!("{name}^{measured:.1}"),
    }
}

fn power(name: &str, exponent: f64) -> String {
    match exponent {
        0.5 => format!("√{name}"),
        1.0 => name.to_owned(),
        2.0 => format!("{name}²"),
        3.0 => format!("{name}³"),
        _ => format!("{name}^{exponent}"),
    }
}

/// `number` with a comma between each three digits.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

fn with_two_digits(value: f64) -> f64 {
    let unit = 10f64.powi(value.log10().floor() as i32 - 1);
    (value / unit).round() * unit
}

/// A measured cost or a limit.
pub fn amount(resource: Resource, cost: f64) -> String {
    match resource {
        Resource::Time => Time(Duration::try_from_secs_f64(cost).unwrap_or_default()).to_string(),
        Resource::Memory if cost >= 4.0 * GIB as f64 => {
            format!("{} GiB", grouped(with_two_digits(cost / GIB as f64) as u64))
        }
        Resource::Memory => Size(cost as u64).to_string(),
    }
}

/// A projected cost, which is uncertain and may be beyond all measure. `word` is "about" or "more than".
fn rough_amount(resource: Resource, cost: f64, word: &str) -> String {
    const UNITS: [(f64, &str); 3] = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    const YEAR: f64 = 365.0 * 86_400.0;
    const MEBIBYTE: f64 = crate::units::MIB as f64;
    match resource {
        Resource::Time if cost > YEAR => "more than a year".to_owned(),
        Resource::Time => match UNITS.iter().find(|(seconds, _)| cost >= 3.0 * seconds) {
            Some((seconds, unit)) => format!("{word} {:.0} {unit}", with_two_digits(cost / seconds)),
            None => format!("{word} {}", amount(resource, with_two_digits(cost))),
        },
        Resource::Memory if cost > 1e15 => "more than any computer has".to_owned(),
        Resource::Memory => format!("{word} {}", amount(resource, with_two_digits(cost / MEBIBYTE) * MEBIBYTE)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hint for a quadratic program, whose reference seems to have this exponent and takes 0.3 s at `size`.
    fn text_at(size: u64, exponent: f64) -> String {
        quadratic(size, exponent).hint().text
    }

    fn quadratic(size: u64, exponent: f64) -> Growth {
        let points = vec![Point { size: 100.0, cost: 0.01 }, Point { size: 400.0, cost: 0.16 }];
        let fit = Fit { law: Law::Power, exponent: 2.0, points: points.clone() };
        Growth {
            resource: Resource::Time,
            limit: 1.0,
            start_cost: 0.0,
            reference: Some(ReferenceGrowth { cost: 0.3, fit: Some(Fit { exponent, ..fit.clone() }) }),
            fit,
            measured: points,
            lead: Dimension { name: "n".into(), meaning: None, value: size, is_count: true, is_list: false },
            influences: Vec::new(),
            leads_to_failure: true,
            inputs: None,
        }
    }

    #[test]
    fn a_sum_is_not_taken_for_a_product() {
        let law = |of_ladder: f64, of_each: f64| {
            let mut growth = quadratic(5000, 1.0);
            growth.fit.exponent = of_ladder;
            for name in ["n", "m"] {
                let dimension = Dimension { name: name.into(), ..growth.lead.clone() };
                growth.influences.push(Influence { dimension, is_scaled: true, exponent: Some(of_each) });
            }
            growth.law_in_words()
        };
        assert_eq!(law(2.0, 1.0), "like n·m");
        assert_eq!(law(1.0, 0.45), "like n or n log n when n and m grow together");
    }

    #[test]
    fn the_constant_is_blamed_only_if_the_reference_can_really_grow_so() {
        assert!(text_at(5000, 1.75).contains("it needs about 25 s, and the limit is 1 s"));
        assert!(text_at(5000, 1.75).ends_with("the constant factor is too large."));
        assert!(text_at(200_000, 1.75).ends_with("The reference needs 300 ms."));
    }

    #[test]
    fn the_algorithm_is_blamed_only_if_the_reference_is_clearly_better() {
        assert!(text_at(5000, 1.0).ends_with("another algorithm or data structure."));
        assert!(text_at(5000, 1.4).ends_with("The reference needs 300 ms."));
        assert!(text_at(1100, 1.0).ends_with("The reference needs 300 ms."));
    }
}
