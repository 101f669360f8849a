//! Parses bounds, with the names that are in scope.

use super::expr::{Bounds, Expr, Operator, Slot};
use super::lexer::{Kind, Line};
use crate::diagnostic::Result;
use crate::text::{nearest, quote};

/// Keeps the recursion of everything that walks an expression shallow.
const MOST_TERMS: usize = 64;

/// A name that bounds may use. A list's is written `len(a)`.
pub type Scope = [(String, Slot)];

pub struct Reader<'l, 'a> {
    line: &'l mut Line<'a>,
    scope: &'l Scope,
    /// In a field's range, ` * ` between spaces begins its count rather than a product.
    star_ends: bool,
    terms: usize,
}

impl<'l, 'a> Reader<'l, 'a> {
    pub fn new(line: &'l mut Line<'a>, scope: &'l Scope, star_ends: bool) -> Self {
        Self { line, scope, star_ends, terms: 0 }
    }

    /// `A..B`, or one value.
    pub fn bounds(mut self) -> Result<Bounds> {
        let start = self.line.position();
        let low = self.sum()?;
        let bounds = if self.line.eat("..") { Bounds { low, high: self.sum()? } } else { Bounds::exactly(low) };
        let error = |message: &str| Err(self.line.script.error(self.line.since(start), message));
        let overflows = |end: &Expr| end.slots().is_empty() && Bounds::exactly(end.clone()).range(&[], 0).is_none();
        if overflows(&bounds.low) || overflows(&bounds.high) {
            return error("this cannot be computed, or is beyond 1e36");
        }
        match bounds.high.clone().apply(Operator::Subtract, bounds.low.clone()) {
            Expr::Constant(width) if width.digits < 0 => error("this range is empty"),
            _ => Ok(bounds),
        }
    }

    pub fn sum(&mut self) -> Result<Expr> {
        let mut sum = self.product()?;
        while let Some((_, operator)) =
            [("+", Operator::Add), ("-", Operator::Subtract)].into_iter().find(|(sign, _)| self.line.eat(sign))
        {
            sum = sum.apply(operator, self.product()?);
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Expr> {
        let mut product = self.power()?;
        loop {
            let is_count = self.star_ends && self.line.peek(0).is_some_and(|star| star.follows_space);
            let operator = match () {
                () if !is_count && self.line.eat("*") => Operator::Multiply,
                () if self.line.eat("/") => Operator::Divide,
                () => return Ok(product),
            };
            product = product.apply(operator, self.power()?);
        }
    }

    fn power(&mut self) -> Result<Expr> {
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return Err(self.line.expected("a shorter expression"));
        }
        if self.line.eat("-") {
            return Ok(Expr::whole(0).apply(Operator::Subtract, self.power()?));
        }
        let base = self.term()?;
        Ok(if self.line.eat("^") { base.apply(Operator::Power, self.power()?) } else { base })
    }

    /// One or more values, up to and with the `)`.
    fn arguments(&mut self, operator: Option<Operator>) -> Result<Expr> {
        let star_ends = std::mem::replace(&mut self.star_ends, false);
        let mut value = self.sum()?;
        while let Some(operator) = operator.filter(|_| self.line.eat(",")) {
            value = value.apply(operator, self.sum()?);
        }
        self.star_ends = star_ends;
        self.line.expect(")").map(|()| value)
    }

    fn term(&mut self) -> Result<Expr> {
        if self.line.eat("(") {
            return self.arguments(None);
        }
        let Some(token) = self.line.peek(0).filter(|token| matches!(token.kind, Kind::Word | Kind::Number(_))).cloned()
        else {
            return Err(self.line.expected("a number or a name"));
        };
        self.line.take();
        let name = match (token.kind, token.text) {
            (Kind::Number(number), _) => return Ok(Expr::Constant(number)),
            (_, "min") if self.line.eat("(") => return self.arguments(Some(Operator::Min)),
            (_, "max") if self.line.eat("(") => return self.arguments(Some(Operator::Max)),
            (_, "len") if self.line.eat("(") => {
                let list = self.line.take().map_or("", |token| token.text);
                self.line.expect(")").map(|()| format!("len({list})"))?
            }
            (_, name) => name.to_owned(),
        };
        let found = self.scope.iter().rev().find(|(known, _)| *known == name);
        found.map(|&(_, slot)| Expr::Variable(slot)).ok_or_else(|| {
            let error = self
                .line
                .script
                .error(self.line.since(token.span.start), format!("{} is not known here", quote(&name)));
            let length = format!("len({name})");
            match self
                .scope
                .iter()
                .map(|(known, _)| known.as_str())
                .find(|known| *known == length)
                .or_else(|| nearest(&name, self.scope.iter().map(|it| it.0.as_str())))
            {
                Some(near) => error.help(format!("did you mean `{near}`?")),
                None => error.help("a bound may use the numbers that come before it"),
            }
        })
    }
}
