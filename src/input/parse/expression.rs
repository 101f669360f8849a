//! Parses expressions and bounds by recursive descent.

use super::lexer::{TokenKind, TokenLine};
use super::symbols::SymbolTable;
use crate::diagnostic::{Error, Result};
use crate::input::expr::{Bounds, Expr, Operator};
use crate::input::values::Values;
use crate::text::{nearest, quote};

/// This limit keeps the recursion shallow in everything that walks an expression.
const MAX_TERMS: usize = 64;
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// What a `*` means when a space comes before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpacedStar {
    Multiplies,
    /// It ends the expression. In a field like `a: int 1..9 * n`, it begins the count of a list.
    EndsExpression,
}

/// Parses one expression.
pub fn parse_expr(line: &mut TokenLine<'_>, symbols: &SymbolTable<'_>) -> Result<Expr> {
    ExprParser::new(line, symbols, SpacedStar::Multiplies).sum()
}

/// Parses an expression that gives yes or no.
pub fn parse_condition(line: &mut TokenLine<'_>, symbols: &SymbolTable<'_>) -> Result<Expr> {
    let mut parser = ExprParser::new(line, symbols, SpacedStar::Multiplies);
    parser.condition_by(ExprParser::disjunction)
}

/// Parses `A..B`, or a single expression that is both ends.
pub fn parse_bounds(line: &mut TokenLine<'_>, symbols: &SymbolTable<'_>, star: SpacedStar) -> Result<Bounds> {
    let start = line.position();
    let bounds = ExprParser::new(line, symbols, star).bounds()?;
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
pub fn parse_count(line: &mut TokenLine<'_>, symbols: &SymbolTable<'_>, star: SpacedStar) -> Result<Bounds> {
    let start = line.position();
    let count = parse_bounds(line, symbols, star)?;
    for end in [&count.low, &count.high] {
        if matches!(end, Expr::Constant(number) if number.digits < 0 || number.places > 0) {
            return Err(line.error_since(start, "a count is a whole number, 0 or more"));
        }
    }
    Ok(count)
}

/// Whether `expr` uses no variable, and yet cannot be computed or is too large for a bound.
fn is_unusable_constant(expr: &Expr) -> bool {
    expr.slots().is_empty() && Bounds::exactly(expr.clone()).evaluate(&Values::default(), 0).is_none()
}

/// The state of parsing one expression or one pair of bounds. Each level of precedence has a method.
pub(super) struct ExprParser<'l, 'a> {
    pub line: &'l mut TokenLine<'a>,
    pub symbols: &'l SymbolTable<'l>,
    /// The variable of each `for` around this point, from the outermost to the innermost.
    pub loop_names: Vec<&'a str>,
    star: SpacedStar,
    term_count: usize,
}

impl<'l, 'a> ExprParser<'l, 'a> {
    fn new(line: &'l mut TokenLine<'a>, symbols: &'l SymbolTable<'l>, star: SpacedStar) -> Self {
        Self { line, symbols, loop_names: Vec::new(), star, term_count: 0 }
    }

    /// Parses with `parse`, and fails unless that gives a condition.
    pub fn condition_by(&mut self, parse: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let start = self.line.position();
        let expr = parse(self)?;
        self.require_condition(expr, start)
    }

    fn require_condition(&self, expr: Expr, start: usize) -> Result<Expr> {
        if expr.is_condition() {
            return Ok(expr);
        }
        Err(self.line.error_since(start, "expected a condition").help("compare it with something, like `n != 1`"))
    }

    pub fn disjunction(&mut self) -> Result<Expr> {
        self.conditions_joined_by("or", Operator::Or, Self::conjunction)
    }

    fn conjunction(&mut self) -> Result<Expr> {
        self.conditions_joined_by("and", Operator::And, Self::negation)
    }

    fn conditions_joined_by(
        &mut self,
        word: &str,
        operator: Operator,
        parse: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let start = self.line.position();
        let mut joined = parse(self)?;
        while self.line.is_at(0, word) {
            joined = self.require_condition(joined, start)?;
            self.line.take();
            joined = joined.joined(operator, self.condition_by(parse)?);
        }
        Ok(joined)
    }

    fn negation(&mut self) -> Result<Expr> {
        let is_a_name = self.symbols.scope.iter().any(|known| known.name == "not");
        if is_a_name || !self.line.eat("not") {
            return self.comparison();
        }
        self.count_term()?;
        Ok(self.condition_by(Self::negation)?.negated())
    }

    fn comparison(&mut self) -> Result<Expr> {
        if let Some(comparison) = self.comparison_of_texts()? {
            return Ok(comparison);
        }
        let left = self.sum()?;
        if self.line.is_at(0, "=") {
            return Err(self.line.expected("`==`"));
        }
        let Some(symbol) = COMPARISONS.into_iter().find(|symbol| self.line.eat(symbol)) else { return Ok(left) };
        let right = self.sum()?;
        if COMPARISONS.iter().any(|symbol| self.line.is_at(0, symbol)) {
            return Err(self.line.expected("`and` or `or`").help("write `a < b < c` as `a < b and b < c`"));
        }
        Ok(match symbol {
            "<" => left.joined(Operator::Less, right),
            "<=" => left.joined(Operator::AtMost, right),
            ">" => right.joined(Operator::Less, left),
            ">=" => right.joined(Operator::AtMost, left),
            "==" => left.joined(Operator::Equal, right),
            _ => left.joined(Operator::NotEqual, right),
        })
    }

    pub fn count_term(&mut self) -> Result<()> {
        self.term_count += 1;
        if self.term_count > MAX_TERMS { Err(self.line.expected("a shorter expression")) } else { Ok(()) }
    }

    pub fn bounds(&mut self) -> Result<Bounds> {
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
            } else if self.line.eat("%") {
                Operator::Remainder
            } else {
                return Ok(product);
            };
            product = product.apply(operator, self.power()?);
        }
    }

    /// Parses a term, with any minus signs before it and any exponent after it.
    fn power(&mut self) -> Result<Expr> {
        self.count_term()?;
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

    /// Parses a number, a quoted letter or word, a name, a call, or an expression in brackets.
    fn term(&mut self) -> Result<Expr> {
        if self.line.eat("(") {
            let inner = self.in_brackets(Self::disjunction)?;
            self.line.expect(")")?;
            return Ok(inner);
        }
        let Some(token) = self.line.take_kind(|kind| *kind != TokenKind::Symbol) else {
            return Err(self.line.expected("a number or a name"));
        };
        let start = token.span.start;
        match token.kind {
            TokenKind::Number(number) => Ok(Expr::Constant(number)),
            TokenKind::Quoted => self.quoted_choice(token.text, start),
            _ if self.line.eat("(") => {
                let call = self.in_brackets(|parser| parser.call(token.text, start))?;
                self.line.expect(")")?;
                Ok(call)
            }
            _ => self.named_value(token.text, start),
        }
    }

    /// Parses the arguments of the function `name`, which is written at `start`.
    fn call(&mut self, name: &str, start: usize) -> Result<Expr> {
        if let Some(total) = self.total(name)? {
            return Ok(total);
        }
        match name {
            "min" => self.arguments(Operator::Min),
            "max" => self.arguments(Operator::Max),
            "gcd" => self.arguments(Operator::Gcd),
            "abs" => Ok(self.sum()?.apply(Operator::Distance, Expr::whole(0))),
            "len" => {
                let length = format!("len({})", self.line.next_text());
                self.line.take();
                self.variable(&length).ok_or_else(|| self.unknown_name(&length, start))
            }
            "sum" | "count" | "different" => {
                Err(self.line.expected("the name of an earlier list, or a term with `for`"))
            }
            "all" | "any" | "product" => Err(self.line.expected("a term with `for`, like `a[j] > 0 for j in 1..n`")),
            _ => {
                let error = self.line.error_since(start, format!("there is no function {}", quote(name)));
                Err(error.help("there are min, max, abs, gcd, len, sum, product, count, different, all and any"))
            }
        }
    }

    /// Parses one or more arguments, and joins them with `operator`.
    fn arguments(&mut self, operator: Operator) -> Result<Expr> {
        let mut joined = self.sum()?;
        while self.line.eat(",") {
            joined = joined.apply(operator, self.sum()?);
        }
        Ok(joined)
    }

    /// Parses something inside brackets, where every `*` multiplies.
    pub fn in_brackets(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let outer_star = std::mem::replace(&mut self.star, SpacedStar::Multiplies);
        let inner = parse(self);
        self.star = outer_star;
        inner
    }

    /// Finds the single number that has this name here.
    pub fn variable(&self, name: &str) -> Option<Expr> {
        if let Some(depth) = self.loop_names.iter().rposition(|known| *known == name) {
            return Some(Expr::LoopVariable(depth));
        }
        self.symbols.scope.iter().rfind(|known| known.name == name).map(|known| Expr::Variable(known.slot))
    }

    pub fn unknown_name(&self, name: &str, start: usize) -> Error {
        let error = self.line.error_since(start, format!("{} is not known here", quote(name)));
        let length = format!("len({name})");
        let suggestion = if self.symbols.scope.iter().any(|known| known.name == length) {
            Some(length.as_str())
        } else {
            nearest(name, self.symbols.scope.iter().map(|known| known.name.as_str()))
        };
        match suggestion {
            Some(suggestion) => error.help(format!("did you mean `{suggestion}`?")),
            None => error.help("a bound may use the numbers that come before it"),
        }
    }
}
