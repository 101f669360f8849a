//! The expressions that bounds are made of, and exact arithmetic on them.

use std::fmt;

use super::values::Values;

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

    /// What a condition gives: 1 if it holds, and else 0.
    pub fn truth(holds: bool) -> Self {
        Self::whole(holds.into())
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
    /// What [`Self::Divide`] leaves.
    Remainder,
    /// The absolute value of the difference.
    Distance,
    Gcd,
    Less,
    AtMost,
    Equal,
    NotEqual,
    And,
    Or,
}

impl Operator {
    /// Returns `None` on overflow, on division by zero, and for a power that is not of whole numbers.
    pub fn compute(self, left: Number, right: Number) -> Option<Number> {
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
            Self::Gcd if places == 0 => Number::whole(gcd(a.checked_abs()?, b.checked_abs()?)),
            Self::Power | Self::Gcd => return None,
            Self::Remainder => {
                let quotient = Self::Divide.compute(left, right)?.digits;
                Number { digits: a.checked_sub(quotient.checked_mul(b)?)?, places }
            }
            Self::Distance => Number { digits: a.checked_sub(b)?.checked_abs()?, places },
            Self::Less => Number::truth(a < b),
            Self::AtMost => Number::truth(a <= b),
            Self::Equal => Number::truth(a == b),
            Self::NotEqual => Number::truth(a != b),
            Self::And => Number::truth(a != 0 && b != 0),
            Self::Or => Number::truth(a != 0 || b != 0),
        };
        (result.places <= MAX_PLACES).then_some(result)
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// A formula over the variables of a description. It gives a number, or it is a condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Constant(Number),
    Variable(Slot),
    Binary {
        operator: Operator,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// The variable of a `for`, which has this many other `for`s around it.
    LoopVariable(usize),
    /// One earlier value, like `a[3]`.
    Item(ListRef),
    /// Something like `sum(a)`.
    OfList(ListTotal, ListRef),
    /// Something like `sum(a[j] * j for j in 1..n)`.
    Over {
        total: Total,
        range: Box<Bounds>,
        term: Box<Expr>,
    },
    /// Whether two strings or lists are equal.
    SameText(Text, Text),
}

/// Some of the values that an atom has had, like `a` or `row[2]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListRef {
    pub slot: Slot,
    /// The level of the atom's history that the first index is for. In the levels above, the latest item is meant.
    pub first_level: usize,
    pub indexes: Vec<Expr>,
}

/// What can be computed from all values of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListTotal {
    Sum,
    Min,
    Max,
    /// How many different values it has.
    Different,
    /// How often it has this value.
    Count(Box<Expr>),
}

/// How the terms of a `for` are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Total {
    Sum,
    Product,
    Min,
    Max,
    All,
    Any,
}

/// One side of a comparison of whole strings or lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Text {
    Fixed(Vec<i128>),
    List(ListRef),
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
        if let (Self::Constant(a), Self::Constant(b)) = (&self, &right)
            && let Some(number) = operator.compute(*a, *b)
        {
            return Self::Constant(number);
        }
        self.joined(operator, right)
    }

    /// Whether it gives yes or no, and not an amount.
    pub fn is_condition(&self) -> bool {
        use Operator::{And, AtMost, Equal, Less, NotEqual, Or};
        matches!(
            self,
            Self::Binary { operator: Less | AtMost | Equal | NotEqual | And | Or, .. }
                | Self::Over { total: Total::All | Total::Any, .. }
                | Self::SameText(..)
        )
    }

    /// Joins two expressions with an operator, and keeps it as it is even if it is constant.
    pub fn joined(self, operator: Operator, right: Self) -> Self {
        Self::Binary { operator, left: Box::new(self), right: Box::new(right) }
    }

    /// The condition that holds exactly where this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Binary { operator: Operator::Less, left, right } => right.joined(Operator::AtMost, *left),
            Self::Binary { operator: Operator::AtMost, left, right } => right.joined(Operator::Less, *left),
            Self::Binary { operator: Operator::Equal, left, right } => left.joined(Operator::NotEqual, *right),
            Self::Binary { operator: Operator::NotEqual, left, right } => left.joined(Operator::Equal, *right),
            Self::Binary { operator: Operator::And, left, right } => {
                left.negated().joined(Operator::Or, right.negated())
            }
            Self::Binary { operator: Operator::Or, left, right } => {
                left.negated().joined(Operator::And, right.negated())
            }
            Self::Over { total, range, term } => {
                let total = if total == Total::All { Total::Any } else { Total::All };
                Self::Over { total, range, term: Box::new(term.negated()) }
            }
            other => other.joined(Operator::Equal, Self::whole(0)),
        }
    }

    /// Lists the variables that the expression uses.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for part in self.subtree() {
            if let Self::Variable(slot) = part {
                slots.push(*slot);
            }
            slots.extend(part.lists().iter().map(|list| list.slot));
        }
        slots
    }

    /// Lists this expression and all that are inside it.
    pub fn subtree(&self) -> Vec<&Self> {
        let mut children: Vec<&Self> = match self {
            Self::Binary { left, right, .. } => vec![left, right],
            Self::OfList(ListTotal::Count(wanted), _) => vec![wanted],
            Self::Over { range, term, .. } => vec![&range.low, &range.high, term],
            _ => Vec::new(),
        };
        children.extend(self.lists().into_iter().flat_map(|list| &list.indexes));
        let mut all = vec![self];
        all.extend(children.into_iter().flat_map(Self::subtree));
        all
    }

    /// The earlier values that this expression itself refers to, and not one inside it.
    pub fn lists(&self) -> Vec<&ListRef> {
        match self {
            Self::Item(list) | Self::OfList(_, list) => vec![list],
            Self::SameText(left, right) => [left, right].into_iter().filter_map(Text::as_list).collect(),
            _ => Vec::new(),
        }
    }

    pub fn as_variable_plus_constant(&self) -> Option<VariablePlusConstant> {
        match self {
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
            _ => None,
        }
    }
}

impl Text {
    fn as_list(&self) -> Option<&ListRef> {
        match self {
            Self::List(list) => Some(list),
            Self::Fixed(_) => None,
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
    pub fn evaluate(&self, values: &Values, places: u32) -> Option<Interval> {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn exactly(value: i128) -> Self {
        Self { low: value, high: value }
    }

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
