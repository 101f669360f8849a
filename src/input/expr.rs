//! Exact arithmetic on bounds.

use std::fmt;

/// The index of a variable.
pub type Slot = usize;

/// `digits` divided by ten to the power of `places`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Number {
    pub digits: i128,
    pub places: u32,
}

impl Number {
    pub fn whole(digits: i128) -> Self {
        Self { digits, places: 0 }
    }

    /// In units of that many places, rounded down or up.
    pub fn scaled(self, places: u32, up: bool) -> Option<i128> {
        if self.places == places {
            return Some(self.digits);
        }
        let factor = 10i128.checked_pow(places.abs_diff(self.places))?;
        if places > self.places {
            return self.digits.checked_mul(factor);
        }
        Some(self.digits.div_euclid(factor) + i128::from(up && self.digits % factor != 0))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{:0width$}", self.digits.unsigned_abs(), width = self.places as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - self.places as usize);
        write!(
            f,
            "{}{whole}{}{fraction}",
            if self.digits < 0 { "-" } else { "" },
            if fraction.is_empty() { "" } else { "." }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Rounds down.
    Divide,
    Power,
    Min,
    Max,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Constant(Number),
    Variable(Slot),
    Apply(Operator, Box<(Expr, Expr)>),
}

impl Expr {
    pub fn whole(value: i128) -> Self {
        Self::Constant(Number::whole(value))
    }

    pub fn apply(self, operator: Operator, right: Self) -> Self {
        let applied = Self::Apply(operator, Box::new((self, right)));
        match applied.slots().as_slice() {
            [] => applied.value(&[]).map_or(applied, Self::Constant),
            _ => applied,
        }
    }

    /// `None` on overflow or division by zero.
    pub fn value(&self, values: &[Number]) -> Option<Number> {
        let (operator, left, right) = match self {
            Self::Constant(number) => return Some(*number),
            Self::Variable(slot) => return values.get(*slot).copied(),
            Self::Apply(operator, operands) => (operator, operands.0.value(values)?, operands.1.value(values)?),
        };
        let places = left.places.max(right.places);
        let (a, b) = (left.scaled(places, false)?, right.scaled(places, false)?);
        let (digits, places) = match operator {
            Operator::Add => (a.checked_add(b)?, places),
            Operator::Subtract => (a.checked_sub(b)?, places),
            Operator::Min => (a.min(b), places),
            Operator::Max => (a.max(b), places),
            Operator::Multiply => (left.digits.checked_mul(right.digits)?, left.places + right.places),
            Operator::Divide => (a.checked_mul(b.signum())?.checked_div_euclid(b.checked_abs()?)?, 0),
            Operator::Power if places == 0 => (a.checked_pow(b.try_into().ok()?)?, 0),
            Operator::Power => return None,
        };
        (places <= 36).then_some(Number { digits, places })
    }

    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(slot) => vec![*slot],
            Self::Apply(_, operands) => [operands.0.slots(), operands.1.slots()].concat(),
        }
    }

    /// The variable and the constant, if this is their sum.
    pub fn as_offset(&self) -> Option<(Slot, i128)> {
        let Self::Apply(operator, operands) = self else { return self.slots().pop().map(|slot| (slot, 0)) };
        match (operator, &**operands) {
            (
                Operator::Add,
                (Self::Variable(slot), Self::Constant(it)) | (Self::Constant(it), Self::Variable(slot)),
            ) => Some((*slot, it.scaled(0, false)?)),
            (Operator::Subtract, (Self::Variable(slot), Self::Constant(it))) => {
                Some((*slot, it.scaled(0, false)?.checked_neg()?))
            }
            _ => None,
        }
    }
}

/// Both ends included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: Expr,
    pub high: Expr,
}

impl Bounds {
    /// Larger than any bound of a contest, and small enough that sums of bounds cannot overflow.
    pub const GREATEST: i128 = 10i128.pow(36);

    pub fn exactly(value: Expr) -> Self {
        Self { low: value.clone(), high: value }
    }

    pub fn is_exact(&self) -> bool {
        self.low == self.high
    }

    /// In units of that many places. It may be empty.
    pub fn range(&self, values: &[Number], places: u32) -> Option<(i128, i128)> {
        let end = |expr: &Expr, up| {
            expr.value(values)?.scaled(places, up).filter(|end| end.unsigned_abs() <= Self::GREATEST as u128)
        };
        end(&self.low, true).zip(end(&self.high, false))
    }

    pub fn within(self, other: Self) -> Self {
        Self { low: self.low.apply(Operator::Max, other.low), high: self.high.apply(Operator::Min, other.high) }
    }

    pub fn slots(&self) -> Vec<Slot> {
        [self.low.slots(), self.high.slots()].concat()
    }
}
