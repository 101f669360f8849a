//! Parses expressions and bounds by recursive descent.

use super::lexer::{TokenKind, TokenLine};
use crate::diagnostic::{Error, Result};
use crate::input::expr::{Bounds, Expr, Operator, Slot};
use crate::text::{nearest, quote};

/// This limit keeps the recursion shallow in everything that walks an expression.
const MAX_TERMS: usize = 64;

/// A name that expressions may use, and the variable that it stands for.
pub struct ScopedName {
    /// The length of a list or a string `a` has the name `len(a)`.
    pub name: String,
    pub slot: Slot,
}

/// What a `*` means when a space comes before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpacedStar {
    Multiplies,
    /// It ends the expression. In a field like `a: int 1..9 * n`, it begins the count of a list.
    EndsExpression,
}

/// Parses one expression.
pub fn parse_expr(line: &mut TokenLine<'_>, scope: &[ScopedName]) -> Result<Expr> {
    ExprParser { line, scope, star: SpacedStar::Multiplies, term_count: 0 }.sum()
}

/// Parses `A..B`, or a single expression that is both ends.
pub fn parse_bounds(line: &mut TokenLine<'_>, scope: &[ScopedName], star: SpacedStar) -> Result<Bounds> {
    let start = line.position();
    let bounds = ExprParser { line, scope, star, term_count: 0 }.bounds()?;
    if is_unusable_constant(&bounds.low) || is_unusable_constant(&bounds.high) {
        return Err(line.error_since(start, "this cannot be computed, or is beyond 1e36"));
    }
    let difference = bounds.high.clone().apply(Operator::Subtract, bounds.low.clone());
    if matches!(difference, Expr::Constant(number) if number.digits < 0) {
        return Err(line.error_since(start, "this range is empty"));
    }
    Ok(bounds)
}

/// Parses the bounds on a number of items.
pub fn parse_count(line: &mut TokenLine<'_>, scope: &[ScopedName], star: SpacedStar) -> Result<Bounds> {
    let start = line.position();
    let count = parse_bounds(line, scope, star)?;
    for end in [&count.low, &count.high] {
        if matches!(end, Expr::Constant(number) if number.digits < 0 || number.places > 0) {
            return Err(line.error_since(start, "a count is a whole number, 0 or more"));
        }
    }
    Ok(count)
}

/// Whether `expr` uses no variable, and yet cannot be computed or is too large for a bound.
fn is_unusable_constant(expr: &Expr) -> bool {
    expr.slots().is_empty() && Bounds::exactly(expr.clone()).evaluate(&[], 0).is_none()
}

/// The state of parsing one expression or one pair of bounds. Each level of precedence has a method.
struct ExprParser<'l, 'a> {
    line: &'l mut TokenLine<'a>,
    scope: &'l [ScopedName],
    star: SpacedStar,
    term_count: usize,
}

impl ExprParser<'_, '_> {
    fn bounds(&mut self) -> Result<Bounds> {
        let low = self.sum()?;
        if !self.line.eat("..") {
            return Ok(Bounds::exactly(low));
        }
        let high = self.sum()?;
        Ok(Bounds { low, high })
    }

    fn sum(&mut self) -> Result<Expr> {
        let mut sum = self.product()?;
        loop {
            let operator = if self.line.eat("+") {
                Operator::Add
            } else if self.line.eat("-") {
                Operator::Subtract
            } else {
                return Ok(sum);
            };
            sum = sum.apply(operator, self.product()?);
        }
    }

    fn product(&mut self) -> Result<Expr> {
        let mut product = self.power()?;
        loop {
            if self.star == SpacedStar::EndsExpression && self.line.is_at_spaced_star(0) {
                return Ok(product);
            }
            let operator = if self.line.eat("*") {
                Operator::Multiply
            } else if self.line.eat("/") {
                Operator::Divide
            } else {
                return Ok(product);
            };
            product = product.apply(operator, self.power()?);
        }
    }

    /// Parses a term, with any minus signs before it and any exponent after it.
    fn power(&mut self) -> Result<Expr> {
        self.term_count += 1;
        if self.term_count > MAX_TERMS {
            return Err(self.line.expected("a shorter expression"));
        }
        if self.line.eat("-") {
            let negated = self.power()?;
            return Ok(Expr::whole(0).apply(Operator::Subtract, negated));
        }
        let base = self.term()?;
        if !self.line.eat("^") {
            return Ok(base);
        }
        let exponent = self.power()?;
        Ok(base.apply(Operator::Power, exponent))
    }

    /// Parses a number, a name, a call of `min`, `max` or `len`, or an expression in brackets.
    fn term(&mut self) -> Result<Expr> {
        if self.line.eat("(") {
            let inner = self.sum_in_brackets()?;
            self.line.expect(")")?;
            return Ok(inner);
        }
        let Some(token) = self.line.take_kind(|kind| matches!(kind, TokenKind::Word | TokenKind::Number(_))) else {
            return Err(self.line.expected("a number or a name"));
        };
        if let TokenKind::Number(number) = token.kind {
            return Ok(Expr::Constant(number));
        }
        match token.text {
            "min" if self.line.eat("(") => self.arguments(Operator::Min),
            "max" if self.line.eat("(") => self.arguments(Operator::Max),
            "len" if self.line.eat("(") => {
                let list = self.line.next_text();
                self.line.take();
                self.line.expect(")")?;
                self.variable(&format!("len({list})"), token.span.start)
            }
            name => self.variable(name, token.span.start),
        }
    }

    /// Parses one or more arguments and the closing bracket, and joins them with `operator`.
    fn arguments(&mut self, operator: Operator) -> Result<Expr> {
        let mut joined = self.sum_in_brackets()?;
        while self.line.eat(",") {
            joined = joined.apply(operator, self.sum_in_brackets()?);
        }
        self.line.expect(")")?;
        Ok(joined)
    }

    /// Parses an expression inside brackets, where every `*` multiplies.
    fn sum_in_brackets(&mut self) -> Result<Expr> {
        let outer_star = std::mem::replace(&mut self.star, SpacedStar::Multiplies);
        let sum = self.sum();
        self.star = outer_star;
        sum
    }

    /// Finds the latest variable with this name, which is written at `start`.
    fn variable(&self, name: &str, start: usize) -> Result<Expr> {
        match self.scope.iter().rfind(|known| known.name == name) {
            Some(known) => Ok(Expr::Variable(known.slot)),
            None => Err(self.unknown_name(name, start)),
        }
    }

    fn unknown_name(&self, name: &str, start: usize) -> Error {
        let error = self.line.error_since(start, format!("{} is not known here", quote(name)));
        let length = format!("len({name})");
        let suggestion = if self.scope.iter().any(|known| known.name == length) {
            Some(length.as_str())
        } else {
            nearest(name, self.scope.iter().map(|known| known.name.as_str()))
        };
        match suggestion {
            Some(suggestion) => error.help(format!("did you mean `{suggestion}`?")),
            None => error.help("a bound may use the numbers that come before it"),
        }
    }
}
