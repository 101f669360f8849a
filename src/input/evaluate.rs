//! Computes expressions, and measures how far a condition is from holding.

use std::collections::HashSet;
use std::ops::Range;

use super::expr::{Bounds, Expr, Interval, ListRef, ListTotal, Number, Operator, Rounding, Slot, Text, Total};
use super::values::{History, Values};

/// The distance of a condition that cannot be computed. Many of them still add up without overflow.
const FAR: i128 = 1 << 100;

impl Expr {
    /// Computes the expression. A condition gives 1 if it holds, and else 0.
    ///
    /// Returns `None` on overflow, on division by zero, and if a variable has no value or an index is out of range.
    pub fn evaluate(&self, values: &Values) -> Option<Number> {
        Evaluator { values, loop_variables: Vec::new() }.number(self)
    }

    /// Computes the expression and rounds it up to a whole number.
    pub fn ceiling(&self, values: &Values) -> Option<i128> {
        self.evaluate(values)?.scaled(0, Rounding::Up)
    }

    /// Zero if this condition holds. Otherwise it is smaller the less the `changeable` variables would have to change.
    pub fn distance(&self, values: &Values, changeable: &[Slot]) -> i128 {
        Evaluator { values, loop_variables: Vec::new() }.distance(self, changeable).unwrap_or(FAR)
    }
}

/// The state of computing one expression.
struct Evaluator<'a> {
    values: &'a Values,
    /// The variable of each `for` that is running, from the outermost to the innermost.
    loop_variables: Vec<i128>,
}

impl<'a> Evaluator<'a> {
    fn number(&mut self, expr: &Expr) -> Option<Number> {
        match expr {
            Expr::Constant(number) => Some(*number),
            Expr::Variable(slot) => self.values.get(*slot),
            Expr::Binary { operator, left, right } => {
                let left = self.number(left)?;
                // The right side may have an index that exists only if the left side leaves the matter open.
                let is_decided = match operator {
                    Operator::And => left.digits == 0,
                    Operator::Or => left.digits != 0,
                    _ => false,
                };
                if is_decided { Some(left) } else { operator.compute(left, self.number(right)?) }
            }
            Expr::LoopVariable(depth) => self.loop_variables.get(*depth).copied().map(Number::whole),
            Expr::Item(list) => {
                let (history, mut positions) = self.list(list)?;
                Some(Number { digits: history.code_at(positions.next()?), places: history.places })
            }
            Expr::OfList(total, list) => self.total_of_list(total, list),
            Expr::Over { total, range, term } => self.total_over(*total, range, term),
            Expr::SameText(left, right) => Some(Number::truth(self.text(left)? == self.text(right)?)),
        }
    }

    /// The history that `list` refers to, and the positions in it that it means.
    fn list(&mut self, list: &ListRef) -> Option<(&'a History, Range<usize>)> {
        let history = self.values.history(list.slot)?;
        let mut part = history.latest(list.first_level)?;
        for index in &list.indexes {
            let index = self.number(index)?.scaled(0, Rounding::Down)?;
            part = history.item(&part, index)?;
        }
        Some((history, history.positions(part)))
    }

    fn text(&mut self, text: &Text) -> Option<Vec<i128>> {
        match text {
            Text::Fixed(codes) => Some(codes.clone()),
            Text::List(list) => {
                let (history, positions) = self.list(list)?;
                self.values.spend(positions.len())?;
                Some(positions.map(|position| history.code_at(position)).collect())
            }
        }
    }

    fn total_of_list(&mut self, total: &ListTotal, list: &ListRef) -> Option<Number> {
        let (history, positions) = self.list(list)?;
        let places = history.places;
        if *total != ListTotal::Sum {
            self.values.spend(positions.len())?;
        }
        let codes = positions.clone().map(|position| history.code_at(position));
        match total {
            ListTotal::Sum => Some(Number { digits: history.sum(positions)?, places }),
            ListTotal::Min => Some(Number { digits: codes.min()?, places }),
            ListTotal::Max => Some(Number { digits: codes.max()?, places }),
            ListTotal::Different => Some(Number::whole(codes.collect::<HashSet<i128>>().len() as i128)),
            ListTotal::Count(wanted) => {
                let wanted = self.number(wanted)?;
                let is_possible = wanted.scaled(places, Rounding::Down) == wanted.scaled(places, Rounding::Up);
                let wanted = wanted.scaled(places, Rounding::Down)?;
                Some(Number::whole(codes.filter(|&code| is_possible && code == wanted).count() as i128))
            }
        }
    }

    fn total_over(&mut self, total: Total, range: &Bounds, term: &Expr) -> Option<Number> {
        let (operator, mut result) = match total {
            Total::Sum => (Operator::Add, Some(Number::whole(0))),
            Total::Product => (Operator::Multiply, Some(Number::whole(1))),
            Total::Min => (Operator::Min, None),
            Total::Max => (Operator::Max, None),
            Total::All => (Operator::And, Some(Number::truth(true))),
            Total::Any => (Operator::Or, Some(Number::truth(false))),
        };
        let range = self.loop_range(range)?;
        for variable in range.low..=range.high {
            let value = self.with_loop_variable(variable, |evaluator| evaluator.number(term))?;
            result = Some(match result {
                Some(so_far) => operator.compute(so_far, value)?,
                None => value,
            });
            if (total == Total::All && value.digits == 0) || (total == Total::Any && value.digits != 0) {
                break;
            }
        }
        result
    }

    fn loop_range(&mut self, range: &Bounds) -> Option<Interval> {
        let low = self.number(&range.low)?.scaled(0, Rounding::Up)?;
        let high = self.number(&range.high)?.scaled(0, Rounding::Down)?;
        let length = high.checked_sub(low)?.saturating_add(1).max(0);
        self.values.spend(usize::try_from(length).unwrap_or(usize::MAX))?;
        Some(Interval { low, high })
    }

    fn with_loop_variable<T>(&mut self, value: i128, compute: impl FnOnce(&mut Self) -> T) -> T {
        self.loop_variables.push(value);
        let result = compute(self);
        self.loop_variables.pop();
        result
    }

    fn distance(&mut self, condition: &Expr, changeable: &[Slot]) -> Option<i128> {
        match condition {
            Expr::Binary { operator: Operator::And, left, right } => {
                Some(self.distance(left, changeable)?.saturating_add(self.distance(right, changeable).unwrap_or(FAR)))
            }
            Expr::Binary { operator: Operator::Or, left, right } => match self.distance(left, changeable)? {
                0 => Some(0),
                of_left => Some(of_left.min(self.distance(right, changeable).unwrap_or(FAR))),
            },
            Expr::Binary { operator, left, right } => {
                let excess = Operator::Subtract.compute(self.number(left)?, self.number(right)?)?.digits;
                let distance = match operator {
                    Operator::Less => excess.saturating_add(1).max(0),
                    Operator::AtMost => excess.max(0),
                    Operator::Equal => excess.saturating_abs(),
                    _ => i128::from(excess == 0),
                };
                // In `i == 1 or a > 5`, the first part may be near, but nothing can bring it nearer.
                let is_out_of_reach = distance > 0 && !condition.slots().iter().any(|slot| changeable.contains(slot));
                Some(if is_out_of_reach { FAR } else { distance })
            }
            Expr::Over { total, range, term } => {
                let range = self.loop_range(range)?;
                let mut distance = if *total == Total::All { 0 } else { FAR };
                for variable in range.low..=range.high {
                    let own = self
                        .with_loop_variable(variable, |evaluator| evaluator.distance(term, changeable))
                        .unwrap_or(FAR);
                    distance = if *total == Total::All { distance.saturating_add(own) } else { distance.min(own) };
                }
                Some(distance)
            }
            _ => Some(i128::from(self.number(condition)?.digits == 0)),
        }
    }
}
