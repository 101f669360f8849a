//! Translates an expression into Python. Decimals become fractions, so the arithmetic stays exact.

use crate::input::expr::{Expr, ListRef, ListTotal, Operator, Slot, Text, Total};
use crate::input::model::Description;

/// A string of Python. JSON's strings are that too.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The slot at its end keeps it apart from other variables, and from Python's own names.
pub fn variable_name(description: &Description, slot: Slot) -> String {
    let name = &description.variables[slot].name;
    let is_plain = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric());
    format!("{}_v{slot}", if is_plain { name } else { "i" })
}

/// The result needs no further brackets.
pub fn translate(description: &Description, expr: &Expr) -> String {
    Translator { description, loop_depth: 0 }.expr(expr)
}

#[derive(Clone, Copy)]
struct Translator<'a> {
    description: &'a Description,
    /// How many `for`s are around this point.
    loop_depth: usize,
}

impl Translator<'_> {
    fn expr(self, expr: &Expr) -> String {
        match expr {
            Expr::Constant(number) if number.places > 0 => format!("Fraction(\"{number}\")"),
            Expr::Constant(number) if number.digits < 0 => format!("({number})"),
            Expr::Constant(number) => number.to_string(),
            Expr::Variable(slot) => variable_name(self.description, *slot),
            Expr::LoopVariable(depth) => format!("j{depth}"),
            Expr::Binary { operator, left, right } => binary(*operator, &self.expr(left), &self.expr(right)),
            Expr::Item(list) => format!("{}[0]", self.call("values", list)),
            Expr::OfList(ListTotal::Sum, list) => self.call("total", list),
            Expr::OfList(ListTotal::Min, list) => format!("min({})", self.call("values", list)),
            Expr::OfList(ListTotal::Max, list) => format!("max({})", self.call("values", list)),
            Expr::OfList(ListTotal::Different, list) => format!("len(set({}))", self.call("values", list)),
            Expr::OfList(ListTotal::Count(wanted), list) => {
                format!("{}.count({})", self.call("values", list), self.expr(wanted))
            }
            Expr::SameText(left, right) => format!("({} == {})", self.text(left), self.text(right)),
            Expr::Over { total, range, term } => {
                let function = match total {
                    Total::Sum => "sum",
                    Total::Product => "product",
                    Total::Min => "min",
                    Total::Max => "max",
                    Total::All => "all",
                    Total::Any => "any",
                };
                let term = Self { loop_depth: self.loop_depth + 1, ..self }.expr(term);
                let (low, high) = (self.expr(&range.low), self.expr(&range.high));
                format!("{function}({term} for j{} in between({low}, {high}))", self.loop_depth)
            }
        }
    }

    /// A call of a method of the history that `list` refers to.
    fn call(self, method: &str, list: &ListRef) -> String {
        let indexes: String = list.indexes.iter().map(|index| format!(", {}", self.expr(index))).collect();
        format!("{}_all.{method}({}{indexes})", variable_name(self.description, list.slot), list.first_level)
    }

    fn text(self, text: &Text) -> String {
        match text {
            Text::Fixed(codes) => format!("{codes:?}"),
            Text::List(list) => self.call("values", list),
        }
    }
}

fn binary(operator: Operator, left: &str, right: &str) -> String {
    let symbol = match operator {
        Operator::Min => return format!("min({left}, {right})"),
        Operator::Max => return format!("max({left}, {right})"),
        Operator::Gcd => return format!("gcd({left}, {right})"),
        Operator::Distance => return format!("abs({left} - {right})"),
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "//",
        Operator::Remainder => "%",
        Operator::Power => "**",
        Operator::Less => "<",
        Operator::AtMost => "<=",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::And => "and",
        Operator::Or => "or",
    };
    format!("({left} {symbol} {right})")
}
