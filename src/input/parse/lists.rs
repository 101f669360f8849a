//! Parses the parts of an expression that look back at earlier values: `a[i]`, `sum(a)`, a `for`, and `s == t`.

use super::expression::ExprParser;
use super::lexer::TokenKind;
use crate::diagnostic::Result;
use crate::input::expr::{Expr, ListRef, ListTotal, Slot, Text, Total};
use crate::text::{count, quote};

impl ExprParser<'_, '_> {
    /// Parses the indexes that may follow `name`, which is written at `start`. Together they must mean one value.
    pub fn named_value(&mut self, name: &str, start: usize) -> Result<Expr> {
        if !self.line.is_at(0, "[")
            && let Some(variable) = self.variable(name)
        {
            return Ok(variable);
        }
        let Some(slot) = self.atom_named(name) else { return Err(self.unknown_name(name, start)) };
        let list = self.indexes(slot, start)?;
        if self.is_one_value(&list) {
            return Ok(Expr::Item(list));
        }
        let error = self.line.error_since(start, format!("{} has many values here", quote(name)));
        Err(match self.variable(&format!("len({name})")) {
            Some(_) => error.help(format!("did you mean `len({name})`? There are also `{name}[1]` and `sum({name})`")),
            None => error.help(format!("take one like `{name}[1]`, or all like `sum({name})`")),
        })
    }

    /// What a quoted letter or word counts as. It must be one that some earlier field can have.
    pub fn quoted_choice(&self, text: &str, start: usize) -> Result<Expr> {
        let is_possible = |code: &i128| self.symbols.variables.iter().any(|variable| variable.codes.contains(code));
        match self.symbols.code_of(text).filter(is_possible) {
            Some(code) => Ok(Expr::whole(code)),
            None => Err(self.line.error_since(start, format!("no earlier letter or word can be {}", quote(text)))),
        }
    }

    /// Parses the arguments of the function `name`, if they are a list or a term with `for`.
    pub fn total(&mut self, name: &str) -> Result<Option<Expr>> {
        if let Some(loop_name_at) = self.loop_name_ahead() {
            return self.total_over(name, loop_name_at);
        }
        let start = self.line.position();
        let is_on_numbers = name == "min" || name == "max";
        // `min(n)` of a single number is that number.
        let is_a_number = self.line.is_at(1, ")") && self.variable(self.line.next_text()).is_some();
        let closer = if name == "count" { "," } else { ")" };
        let Some(slot) = self.list_ahead(closer) else { return Ok(None) };
        if !(is_on_numbers || ["sum", "count", "different"].contains(&name)) || (is_on_numbers && is_a_number) {
            return Ok(None);
        }
        self.line.take();
        let mut list = self.indexes(slot, start)?;
        if self.is_one_value(&list) {
            // Inside its own list or block, a total is of the values so far.
            if !list.indexes.is_empty() || list.first_level == 0 {
                return Err(self.line.error_since(start, format!("`{name}` needs a list, and this is one value")));
            }
            list.first_level -= 1;
        }
        let total = match name {
            "sum" => ListTotal::Sum,
            "min" => ListTotal::Min,
            "max" => ListTotal::Max,
            "different" => ListTotal::Different,
            _ => {
                self.line.expect(",")?;
                ListTotal::Count(Box::new(self.disjunction()?))
            }
        };
        Ok(Some(Expr::OfList(total, list)))
    }

    /// Parses `TERM for NAME in A..B`. The token at `loop_name_at` is NAME.
    fn total_over(&mut self, function: &str, loop_name_at: usize) -> Result<Option<Expr>> {
        let total = match function {
            "sum" | "count" => Total::Sum,
            "product" => Total::Product,
            "min" => Total::Min,
            "max" => Total::Max,
            "all" => Total::All,
            "any" => Total::Any,
            _ => return Ok(None),
        };
        self.loop_names.extend(self.line.peek(loop_name_at).map(|token| token.text));
        let needs_condition = ["count", "all", "any"].contains(&function);
        let term = if needs_condition { self.condition_by(Self::disjunction)? } else { self.disjunction()? };
        self.loop_names.pop();
        self.line.expect("for")?;
        self.line.take();
        self.line.expect("in")?;
        let range = self.bounds()?;
        Ok(Some(Expr::Over { total, range: Box::new(range), term: Box::new(term) }))
    }

    /// Parses something like `s != t` or `s == "abc"`, if a whole string or list comes next.
    pub fn comparison_of_texts(&mut self) -> Result<Option<Expr>> {
        if self.list_ahead("==").or(self.list_ahead("!=")).is_none() {
            return Ok(None);
        }
        let before = self.line.clone();
        let Some(left) = self.whole_list()? else {
            *self.line = before;
            return Ok(None);
        };
        let must_differ = self.line.eat("!=");
        self.line.eat("==");
        let start = self.line.position();
        let right = match self.line.take_kind(|kind| *kind == TokenKind::Quoted) {
            Some(quoted) => {
                let codes = quoted.text.chars().filter_map(|letter| self.symbols.code_of(&letter.to_string()));
                Text::Fixed(codes.collect())
            }
            None => match self.whole_list()? {
                Some(list) => Text::List(list),
                None => return Err(self.line.error_since(start, "expected a string, a list or quoted text")),
            },
        };
        let same = Expr::SameText(Text::List(left), right);
        Ok(Some(if must_differ { same.negated() } else { same }))
    }

    /// Parses a name and its indexes. Returns `None` unless they mean many values.
    fn whole_list(&mut self) -> Result<Option<ListRef>> {
        let start = self.line.position();
        let name = self.line.next_text();
        let is_a_number = !self.line.is_at(1, "[") && self.variable(name).is_some();
        let Some(slot) = self.atom_named(name).filter(|_| !is_a_number) else { return Ok(None) };
        self.line.take();
        let list = self.indexes(slot, start)?;
        Ok(if self.is_one_value(&list) { None } else { Some(list) })
    }

    /// Parses the indexes after the name of the atom in `slot`.
    ///
    /// They are for the sequences that lie around the atom and have ended. If there are more indexes than that,
    /// the first ones go back to earlier items of the sequences that are still open.
    fn indexes(&mut self, slot: Slot, start: usize) -> Result<ListRef> {
        let mut indexes = Vec::new();
        while self.line.eat("[") {
            self.count_term()?;
            indexes.push(self.in_brackets(Self::disjunction)?);
            self.line.expect("]")?;
        }
        let levels = &self.symbols.variables[slot].enclosing;
        let Some(unindexed) = levels.len().checked_sub(indexes.len()) else {
            let most = count(levels.len(), "pair");
            return Err(self.line.error_since(start, format!("this takes {most} of square brackets at most")));
        };
        let open_levels = levels.iter().zip(&self.symbols.enclosing).take_while(|(own, open)| own == open).count();
        Ok(ListRef { slot, first_level: open_levels.min(unindexed), indexes })
    }

    fn is_one_value(&self, list: &ListRef) -> bool {
        list.first_level + list.indexes.len() == self.symbols.variables[list.slot].enclosing.len()
    }

    fn atom_named(&self, name: &str) -> Option<Slot> {
        self.symbols.atoms.iter().copied().rfind(|&slot| self.symbols.variables[slot].name == name)
    }

    /// The atom whose name comes next, if `closer` follows that name and its indexes.
    fn list_ahead(&self, closer: &str) -> Option<Slot> {
        let name = self.line.peek(0).filter(|token| token.kind == TokenKind::Word)?;
        let mut open_brackets = 0;
        let mut ahead = 1;
        while open_brackets > 0 || self.line.is_at(ahead, "[") {
            self.line.peek(ahead)?;
            open_brackets += i32::from(self.line.is_at(ahead, "[")) - i32::from(self.line.is_at(ahead, "]"));
            ahead += 1;
        }
        if self.line.is_at(ahead, closer) { self.atom_named(name.text) } else { None }
    }

    /// How far ahead the NAME of a `for NAME in` is, if the call that is open has one.
    fn loop_name_ahead(&self) -> Option<usize> {
        let mut open_brackets = 1;
        let mut ahead = 0;
        while open_brackets > 0 {
            self.line.peek(ahead)?;
            if open_brackets == 1 && self.line.is_at(ahead, "for") && self.line.is_at(ahead + 2, "in") {
                return Some(ahead + 1);
            }
            open_brackets += i32::from(self.line.is_at(ahead, "(")) - i32::from(self.line.is_at(ahead, ")"));
            ahead += 1;
        }
        None
    }
}
