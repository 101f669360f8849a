//! The expressions that bounds are made of, and exact arithmetic on them.

use std::fmt;

/// The index of a variable in a description's list of variables.
pub type Slot = usize;

/// The most decimal places that the result of an operation may have.
const MAX_PLACES: u32 = 36;

/// An exact decimal: `digits` divided by ten to the power of `places`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Number {
    pub digits: i128,
    pub places: u32,
}

/// Which way a number goes when it loses decimal places.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Down,
    Up,
}

impl Number {
    pub fn whole(digits: i128) -> Self {
        Self { digits, places: 0 }
    }

    /// The digits of this number when it is written with `places` decimal places, or `None` on overflow.
    pub fn scaled(self, places: u32, rounding: Rounding) -> Option<i128> {
        if self.places == places {
            return Some(self.digits);
        }
        let factor = 10i128.checked_pow(places.abs_diff(self.places))?;
        if places > self.places {
            return self.digits.checked_mul(factor);
        }
        let floor = self.digits.div_euclid(factor);
        let is_exact = self.digits % factor == 0;
        Some(if rounding == Rounding::Up && !is_exact { floor + 1 } else { floor })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.places as usize;
        let digits = format!("{:0width$}", self.digits.unsigned_abs(), width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if self.digits < 0 { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        write!(f, "{sign}{whole}{point}{fraction}")
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Division that rounds down to a whole number.
    Divide,
    Power,
    Min,
    Max,
}

impl Operator {
    /// Returns `None` on overflow, on division by zero, and for a power that is not of whole numbers.
    fn compute(self, left: Number, right: Number) -> Option<Number> {
        let places = left.places.max(right.places);
        let a = left.scaled(places, Rounding::Down)?;
        let b = right.scaled(places, Rounding::Down)?;
        let result = match self {
            Self::Add => Number { digits: a.checked_add(b)?, places },
            Self::Subtract => Number { digits: a.checked_sub(b)?, places },
            Self::Min => Number { digits: a.min(b), places },
            Self::Max => Number { digits: a.max(b), places },
            Self::Multiply => {
                Number { digits: left.digits.checked_mul(right.digits)?, places: left.places + right.places }
            }
            Self::Divide => {
                // Euclidean division rounds down only if the divisor is positive.
                let dividend = a.checked_mul(b.signum())?;
                Number::whole(dividend.checked_div_euclid(b.checked_abs()?)?)
            }
            Self::Power if places == 0 => {
                let exponent = u32::try_from(b).ok()?;
                Number::whole(a.checked_pow(exponent)?)
            }
            Self::Power => return None,
        };
        (result.places <= MAX_PLACES).then_some(result)
    }
}

/// An arithmetic expression over the variables of a description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Constant(Number),
    Variable(Slot),
    Binary { operator: Operator, left: Box<Expr>, right: Box<Expr> },
}

/// An expression like `n`, `n+2` or `n-1`.
#[derive(Clone, Copy)]
pub struct VariablePlusConstant {
    pub slot: Slot,
    pub constant: i128,
}

impl Expr {
    pub fn whole(value: i128) -> Self {
        Self::Constant(Number::whole(value))
    }

    /// Joins two expressions with an operator. The result is a constant if it can be computed at once.
    pub fn apply(self, operator: Operator, right: Self) -> Self {
        let joined = Self::Binary { operator, left: Box::new(self), right: Box::new(right) };
        if joined.slots().is_empty()
            && let Some(number) = joined.evaluate(&[])
        {
            return Self::Constant(number);
        }
        joined
    }

    /// Computes the expression from the value of each variable, which `values` holds by slot.
    /// Returns `None` on overflow, on division by zero, and if a variable has no value.
    pub fn evaluate(&self, values: &[Number]) -> Option<Number> {
        match self {
            Self::Constant(number) => Some(*number),
            Self::Variable(slot) => values.get(*slot).copied(),
            Self::Binary { operator, left, right } => operator.compute(left.evaluate(values)?, right.evaluate(values)?),
        }
    }

    /// Computes the expression and rounds it up to a whole number.
    pub fn ceiling(&self, values: &[Number]) -> Option<i128> {
        self.evaluate(values)?.scaled(0, Rounding::Up)
    }

    /// Lists the variables that the expression uses.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(slot) => vec![*slot],
            Self::Binary { left, right, .. } => [left.slots(), right.slots()].concat(),
        }
    }

    pub fn as_variable_plus_constant(&self) -> Option<VariablePlusConstant> {
        match self {
            Self::Constant(_) => None,
            Self::Variable(slot) => Some(VariablePlusConstant { slot: *slot, constant: 0 }),
            Self::Binary { operator, left, right } => match (operator, left.as_ref(), right.as_ref()) {
                (Operator::Add, Self::Variable(slot), Self::Constant(added))
                | (Operator::Add, Self::Constant(added), Self::Variable(slot)) => {
                    let constant = added.scaled(0, Rounding::Down)?;
                    Some(VariablePlusConstant { slot: *slot, constant })
                }
                (Operator::Subtract, Self::Variable(slot), Self::Constant(subtracted)) => {
                    let constant = subtracted.scaled(0, Rounding::Down)?.checked_neg()?;
                    Some(VariablePlusConstant { slot: *slot, constant })
                }
                _ => None,
            },
        }
    }
}

/// The least and the greatest value that something may have, as expressions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: Expr,
    pub high: Expr,
}

impl Bounds {
    /// This is larger than any bound of a contest, and small enough that sums of bounds cannot overflow.
    const MAX_MAGNITUDE: u128 = 10u128.pow(36);

    pub fn exactly(value: Expr) -> Self {
        Self { low: value.clone(), high: value }
    }

    /// Whether both ends are the same expression.
    pub fn is_exact(&self) -> bool {
        self.low == self.high
    }

    /// Computes both ends as digits with `places` decimal places, rounding inwards. The interval may
    /// be empty. Returns `None` if an end cannot be computed or is too large.
    pub fn evaluate(&self, values: &[Number], places: u32) -> Option<Interval> {
        let low = self.low.evaluate(values)?.scaled(places, Rounding::Up)?;
        let high = self.high.evaluate(values)?.scaled(places, Rounding::Down)?;
        if low.unsigned_abs() > Self::MAX_MAGNITUDE || high.unsigned_abs() > Self::MAX_MAGNITUDE {
            return None;
        }
        Some(Interval { low, high })
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.apply(Operator::Max, other.low), high: self.high.apply(Operator::Min, other.high) }
    }

    /// Lists the variables that either end uses.
    pub fn slots(&self) -> Vec<Slot> {
        [self.low.slots(), self.high.slots()].concat()
    }
}

/// The integers from `low` to `high`, both included. [`Bounds`] evaluate to one.
#[derive(Clone, Copy)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    /// Counts its integers. The result is zero or negative if the interval is empty.
    pub fn len(self) -> i128 {
        self.high - self.low + 1
    }

    /// The integer in this interval that is nearest to `value`. The interval must not be empty.
    pub fn clamp(self, value: i128) -> i128 {
        value.clamp(self.low, self.high)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The part within `distance` of zero, or of the nearest end if zero is outside the interval.
    pub fn near_zero(self, distance: i128) -> Self {
        let centre = self.clamp(0);
        self.intersection(Self { low: centre - distance, high: centre + distance })
    }
}
