//! Parses the fields of one line.
//!
//! The order in which variables are declared here decides their slots, and generated inputs depend on those.

use super::condition;
use super::expression::{SpacedStar, parse_bounds, parse_count, parse_expr};
use super::lexer::{Token, TokenKind, TokenLine};
use super::symbols::{ScopedName, SymbolTable};
use crate::diagnostic::Result;
use crate::input::expr::{Bounds, Expr, Interval, Slot};
use crate::input::model::{Atom, AtomKind, Node, Sequence, SequenceKind, SequenceRules, SortOrder};
use crate::input::pattern::Pattern;
use crate::input::values::Values;
use crate::text::{did_you_mean, quote};

/// The types that are suggested for a misspelt one.
const TYPE_NAMES: [&str; 6] = ["int", "decimal", "string", "pattern", "one of", "permutation"];
/// The most letters that a string's alphabet may have.
const MAX_LETTERS: usize = 20_000;

/// Parses fields with commas between them, up to the end of the line.
pub fn parse_row(line: &mut TokenLine<'_>, symbols: &mut SymbolTable<'_>) -> Result<Node> {
    let mut fields = Vec::new();
    loop {
        let start = line.position();
        let (field, parity) = parse_field(line, symbols)?;
        let is_open_ended = runs_to_end_of_line(&field);
        fields.push(field);
        fields.extend(parity.map(Node::Condition));
        if line.eat("where") {
            fields.push(Node::Condition(condition::parse(line, symbols)?));
        }
        if line.is_at(0, ",") && is_open_ended {
            let error = line.error_since(start, "nothing shows where this ends, so it must be last on its line");
            return Err(error.help("a list may end with `until 0`"));
        }
        if !line.eat(",") {
            line.expect_end("`,`, ` * COUNT` or the end of the line")?;
            return Ok(Node::Row(fields));
        }
    }
}

/// Whether only the end of the line can show where this field ends in an input.
fn runs_to_end_of_line(field: &Node) -> bool {
    let is_open_list = field
        .as_sequence()
        .is_some_and(|list| list.kind == SequenceKind::List && list.rules.sentinel.is_none() && !list.count.is_exact());
    let mut atoms = field.subtree().into_iter().filter_map(Node::as_atom);
    is_open_list || atoms.any(|atom| matches!(&atom.kind, AtomKind::Letter(letters) if letters.contains(&' ')))
}

/// Parses fixed text, or a field like `n: int 1..9`. Also returns the condition that `even` or `odd` stands for.
fn parse_field(line: &mut TokenLine<'_>, symbols: &mut SymbolTable<'_>) -> Result<(Node, Option<usize>)> {
    let Some(name) = line.take_kind(|kind| *kind == TokenKind::Word) else {
        return Ok((Node::Literal(parse_literal(line)?), None));
    };
    if !line.eat(":") {
        let help = format!(
            "a field is written `{0}: int 1..9`, fixed text \"{0}\", and repeated lines `repeat n:`",
            name.text
        );
        return Err(line.expected("`:`").help(help));
    }
    let mut parser = FieldParser { line, symbols, name, parity: None };
    let field = parser.field()?;
    Ok((field, parser.parity))
}

/// The state of parsing what follows a field's name and colon.
struct FieldParser<'p, 'a, 'n> {
    line: &'p mut TokenLine<'a>,
    symbols: &'p mut SymbolTable<'n>,
    name: Token<'a>,
    /// The condition that `even` or `odd` stands for, until a list takes it.
    parity: Option<usize>,
}

impl FieldParser<'_, '_, '_> {
    /// Parses the field, and brings its value or its length into scope for what follows.
    fn field(&mut self) -> Result<Node> {
        let mut node = if is_list_ahead(self.line) { self.list()? } else { self.single()? };
        if let Node::Sequence(sequence) = &mut node {
            self.symbols.apply_shapes(sequence)?;
        }
        match &node {
            Node::Atom(Atom { slot, kind: AtomKind::Integer | AtomKind::Decimal { .. }, .. }) => {
                self.symbols.scope.push(ScopedName { name: self.name.text.to_owned(), slot: *slot });
            }
            Node::Sequence(sequence) => {
                let name = self.length_name();
                self.symbols.scope.push(ScopedName { name, slot: sequence.slot });
            }
            _ => {}
        }
        Ok(node)
    }

    fn length_name(&self) -> String {
        format!("len({})", self.name.text)
    }

    /// Declares a variable with the field's name.
    fn declare(&mut self) -> Slot {
        self.symbols.declare(self.name.text, self.name.span.clone())
    }

    /// Declares the index of a string or a permutation, which only `each` can use.
    fn declare_hidden_index(&mut self) -> Slot {
        self.symbols.declare("i", self.name.span.clone())
    }

    fn declare_atom(&mut self, kind: AtomKind, bounds: Bounds) -> Node {
        let slot = self.declare();
        let choices = match &kind {
            AtomKind::Word(words) => {
                self.symbols.words.extend_from_slice(words);
                words.clone()
            }
            AtomKind::Letter(letters) => letters.iter().map(char::to_string).collect(),
            AtomKind::Integer | AtomKind::Decimal { .. } => Vec::new(),
        };
        self.symbols.variables[slot].codes = choices.iter().filter_map(|choice| self.symbols.code_of(choice)).collect();
        self.symbols.atoms.push(slot);
        Node::Atom(Atom { slot, kind, bounds })
    }

    /// Declares the item of a string or a permutation, and then makes the whole sequence.
    fn sequence_of(
        &mut self,
        item: (AtomKind, Bounds),
        count: Bounds,
        kind: SequenceKind,
        rules: SequenceRules,
    ) -> Result<Node> {
        let index_slot = self.declare_hidden_index();
        self.symbols.enclosing.push(index_slot);
        let item = self.declare_atom(item.0, item.1);
        self.symbols.enclosing.pop();
        self.finish_sequence(Sequence { slot: 0, index_slot, item, count, kind, rules })
    }

    /// Parses the `each` that may follow a sequence, and declares the sequence's length.
    fn finish_sequence(&mut self, mut sequence: Sequence) -> Result<Node> {
        if self.line.eat("each") {
            let outer_names = self.symbols.scope.len();
            self.symbols.scope.push(ScopedName { name: "i".to_owned(), slot: sequence.index_slot });
            self.symbols.enclosing.push(sequence.index_slot);
            sequence.rules.each.push(condition::parse(self.line, self.symbols)?);
            self.symbols.enclosing.pop();
            self.symbols.scope.truncate(outer_names);
        }
        sequence.slot = self.declare();
        Ok(Node::Sequence(Box::new(sequence)))
    }

    /// Parses `TYPE * COUNT RULES`.
    fn list(&mut self) -> Result<Node> {
        // In the item, `i` is the index in this list. In the count, it is that of the block around it.
        let outer_names = self.symbols.scope.len();
        let index_slot = self.symbols.declare_index(self.name.span.clone());
        self.symbols.enclosing.push(index_slot);
        let item = self.single()?;
        self.symbols.enclosing.pop();
        self.symbols.scope.truncate(outer_names);

        // The `*` further on in this line is then that of another list.
        if self.line.is_at(1, ":") {
            return Err(self.line.expected("`;` or `,`"));
        }
        self.line.expect("*")?;
        let count = parse_count(self.line, self.symbols, SpacedStar::Multiplies)?;
        let mut rules = self.rules()?;
        rules.each.extend(self.parity.take());
        let count = self.symbols.narrow(&self.length_name(), count)?;
        self.finish_sequence(Sequence { slot: 0, index_slot, item, count, kind: SequenceKind::List, rules })
    }

    /// Parses a type and what belongs to it, such as `int 1..9`.
    fn single(&mut self) -> Result<Node> {
        if self.line.eat("int") {
            let bounds = self.range()?;
            let atom = self.declare_atom(AtomKind::Integer, bounds);
            self.parity = condition::parse_parity(self.line, self.symbols);
            Ok(atom)
        } else if self.line.eat("decimal") {
            let bounds = self.range()?;
            let kind = parse_decimal_places(self.line)?;
            Ok(self.declare_atom(kind, bounds))
        } else if self.line.eat("one") {
            self.line.expect("of")?;
            let words = parse_words(self.line)?;
            let bounds = index_bounds(words.len());
            Ok(self.declare_atom(AtomKind::Word(words), bounds))
        } else if self.line.eat("string") {
            self.string()
        } else if self.line.eat("pattern") {
            self.pattern()
        } else if self.line.eat("permutation") {
            self.permutation()
        } else {
            Err(self.line.expected("a type").help(did_you_mean(self.line.next_text(), TYPE_NAMES)))
        }
    }

    /// Parses the bounds of a number, and narrows them.
    fn range(&mut self) -> Result<Bounds> {
        let bounds = parse_bounds(self.line, self.symbols, SpacedStar::EndsExpression)?;
        self.symbols.narrow(self.name.text, bounds)
    }

    /// Parses `ALPHABET length COUNT RULES`.
    fn string(&mut self) -> Result<Node> {
        let letters = parse_alphabet(self.line)?;
        self.line.expect("length")?;
        let count = parse_count(self.line, self.symbols, SpacedStar::EndsExpression)?;
        let count = self.symbols.narrow(self.name.text, count)?;

        let rules_start = self.line.position();
        let rules = self.rules()?;
        if rules.sentinel.is_some() {
            let message = "a string ends at a space or at the end of its line, and takes no `until`";
            return Err(self.line.error_since(rules_start, message));
        }

        let bounds = index_bounds(letters.len());
        self.sequence_of((AtomKind::Letter(letters), bounds), count, SequenceKind::String, rules)
    }

    /// Parses `"REGEX"`, and the `length COUNT` that may follow.
    fn pattern(&mut self) -> Result<Node> {
        let start = self.line.position();
        let Some(token) = self.line.take_kind(|kind| *kind == TokenKind::Quoted) else {
            return Err(self.line.expected("a regular expression in quotes, like \"[A-Z][a-z]*\""));
        };
        let (pattern, letters) = Pattern::new(token.text).map_err(|why| self.line.error_since(start, why))?;
        let count = match pattern.lengths() {
            _ if self.line.eat("length") => parse_count(self.line, self.symbols, SpacedStar::EndsExpression)?,
            (shortest, Some(longest)) => {
                Bounds { low: Expr::whole(shortest as i128), high: Expr::whole(longest as i128) }
            }
            (_, None) => {
                let error = self.line.error_since(start, "this pattern has no longest match");
                return Err(error.help("follow it with something like `length 1..100`"));
            }
        };
        let count = self.symbols.narrow(self.name.text, count)?;
        let bounds = index_bounds(letters.len());
        let rules = SequenceRules { pattern: Some(pattern), ..SequenceRules::default() };
        self.sequence_of((AtomKind::Letter(letters), bounds), count, SequenceKind::String, rules)
    }

    /// Parses the length of a permutation, which is a list of that many distinct integers from 1 on.
    fn permutation(&mut self) -> Result<Node> {
        let length = parse_expr(self.line, self.symbols)?;
        let bounds = Bounds { low: Expr::whole(1), high: length.clone() };
        let rules = SequenceRules { distinct: true, ..SequenceRules::default() };
        self.sequence_of((AtomKind::Integer, bounds), Bounds::exactly(length), SequenceKind::List, rules)
    }

    /// Parses the rules after a list or a string.
    fn rules(&mut self) -> Result<SequenceRules> {
        let mut rules = SequenceRules::default();
        while eat_sequence_rule(self.line, &mut rules)? {}
        Ok(rules)
    }
}

/// Whether the field that comes next has ` * COUNT` outside brackets. This must be known before its
/// type is parsed, because the type of a list's items may use `i`.
fn is_list_ahead(line: &TokenLine<'_>) -> bool {
    let mut open_brackets = 0;
    let mut ahead = 0;
    while line.peek(ahead).is_some() {
        let is_at_condition = line.is_at_condition(ahead, "where") || line.is_at_condition(ahead, "each");
        if line.is_at(ahead, "(") || line.is_at(ahead, "[") {
            open_brackets += 1;
        } else if line.is_at(ahead, ")") || line.is_at(ahead, "]") {
            open_brackets -= 1;
        } else if open_brackets <= 0 && (line.is_at(ahead, ",") || is_at_condition) {
            return false;
        } else if open_brackets == 0 && line.is_at_spaced_star(ahead) {
            return true;
        }
        ahead += 1;
    }
    false
}

/// Takes one of the rules that strings, lists and repeated lines share, and says whether one was next.
pub fn eat_sequence_rule(line: &mut TokenLine<'_>, rules: &mut SequenceRules) -> Result<bool> {
    if line.eat("distinct") {
        rules.distinct = true;
    } else if line.eat("sorted") {
        rules.order = Some(SortOrder::Ascending);
    } else if line.eat("descending") {
        rules.order = Some(SortOrder::Descending);
    } else if line.eat("until") {
        rules.sentinel = Some(parse_literal(line)?);
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// The bounds of an index among `count` choices.
fn index_bounds(count: usize) -> Bounds {
    Bounds { low: Expr::whole(0), high: Expr::whole(count as i128 - 1) }
}

/// Parses fixed text, which is quoted text or a bare word or number.
fn parse_literal(line: &mut TokenLine<'_>) -> Result<String> {
    let start = line.position();
    let sign = if line.eat("-") { "-" } else { "" };
    let Some(token) = line.take_kind(|kind| *kind != TokenKind::Symbol) else {
        return Err(line.expected("a word, a number or quoted text"));
    };
    let text = format!("{sign}{}", token.text);
    if text.split(' ').any(str::is_empty) || text.contains(char::is_control) {
        return Err(line.error_since(start, "fixed text is words with one space between them"));
    }
    Ok(text)
}

/// Parses `places 2` or `places 0..6`, and returns the type of such a decimal.
fn parse_decimal_places(line: &mut TokenLine<'_>) -> Result<AtomKind> {
    let help = "write `places 2` for exactly two decimals, or `places 0..6` for at most six";
    line.expect("places").map_err(|error| error.help(help))?;
    let start = line.position();
    let places = parse_bounds(line, &SymbolTable::new(&[]), SpacedStar::EndsExpression)?;
    match places.evaluate(&Values::default(), 0) {
        Some(Interval { low, high }) if (0..=high).contains(&low) && (1..=18).contains(&high) => {
            Ok(AtomKind::Decimal { min_places: low as u32, max_places: high as u32 })
        }
        _ => Err(line.error_since(start, "a decimal has from 1 to 18 places")),
    }
}

/// Parses the choices after `one of`. There is at least one.
fn parse_words(line: &mut TokenLine<'_>) -> Result<Vec<String>> {
    let mut words = Vec::new();
    loop {
        let start = line.position();
        let word = parse_literal(line)?;
        if word.contains(' ') || words.contains(&word) {
            return Err(line.error_since(start, "each choice is one word, given once"));
        }
        words.push(word);
        if line.is_at_end() || line.is_at(0, ",") || line.is_at(0, "*") || line.is_at_condition(0, "where") {
            return Ok(words);
        }
    }
}

/// Parses ranges like `a-z` and quoted letters, up to the word `length`. The result is sorted.
fn parse_alphabet(line: &mut TokenLine<'_>) -> Result<Vec<char>> {
    let mut letters = Vec::new();
    while letters.is_empty() || !line.is_at(0, "length") {
        let start = line.position();
        letters.extend(parse_letters(line)?);
        let unprintable = letters.iter().find(|letter| letter.is_control());
        let surplus = letters.get(MAX_LETTERS);
        if let Some(letter) = unprintable.or(surplus) {
            let letter = quote(letter.to_string());
            let message = format!("an alphabet is at most {MAX_LETTERS} printable letters, and cannot take {letter}");
            return Err(line.error_since(start, message));
        }
    }
    letters.sort_unstable();
    letters.dedup();
    Ok(letters)
}

/// Parses one part of an alphabet: quoted letters, or a range like `a-z` or `"!"-"~"`.
fn parse_letters(line: &mut TokenLine<'_>) -> Result<Vec<char>> {
    if let Some(token) = line.peek(0)
        && token.kind == TokenKind::Quoted
        && !token.text.is_empty()
        && !line.is_at(1, "-")
    {
        let letters = token.text.chars().collect();
        line.take();
        return Ok(letters);
    }
    let letter_at = |ahead: usize| line.peek(ahead)?.text.parse::<char>().ok();
    if let Some(first) = letter_at(0)
        && line.is_at(1, "-")
        && let Some(last) = letter_at(2)
        && first <= last
    {
        for _ in 0..3 {
            line.take();
        }
        // One letter too many is enough for the caller to refuse the alphabet.
        return Ok((first..=last).take(MAX_LETTERS + 1).collect());
    }
    Err(line.expected("letters like a-z or \"01\", and then `length`"))
}
