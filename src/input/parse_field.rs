//! Parses the fields of one line.

use super::expr::{Bounds, Expr};
use super::lexer::{self, Line, Token};
use super::model::{Atom, Joint, Kind, Node, Order, Rules, Sequence};
use super::parse::Parser;
use super::parse_expr::Reader;
use crate::diagnostic::Result;
use crate::text::{did_you_mean, quote};

const TYPES: [&str; 5] = ["int", "decimal", "string", "one of", "permutation"];
const MOST_LETTERS: usize = 20_000;

fn indexes(count: usize) -> Bounds {
    Bounds { low: Expr::whole(0), high: Expr::whole(count as i128 - 1) }
}

/// Quoted text, or a bare word or number.
pub fn literal(line: &mut Line<'_>) -> Result<String> {
    let (start, is_negative) = (line.position(), line.eat("-"));
    let Some(token) = line.peek(0).filter(|token| token.kind != lexer::Kind::Symbol).cloned() else {
        return Err(line.expected("a word, a number or quoted text"));
    };
    line.take();
    let text = format!("{}{}", if is_negative { "-" } else { "" }, token.text);
    if text.split(' ').any(str::is_empty) || text.contains(char::is_control) {
        return Err(line.script.error(line.since(start), "fixed text is words with one space between them"));
    }
    Ok(text)
}

/// Takes one of the rules that lists and repeated lines share.
pub fn shared_rule(line: &mut Line<'_>, rules: &mut Rules) -> Result<bool> {
    match () {
        () if line.eat("distinct") => rules.distinct = true,
        () if line.eat("sorted") => rules.order = Some(Order::Ascending),
        () if line.eat("descending") => rules.order = Some(Order::Descending),
        () if line.eat("until") => rules.until = Some(literal(line)?),
        () => return Ok(false),
    }
    Ok(true)
}

impl Parser<'_> {
    pub fn row(&mut self, line: &mut Line<'_>) -> Result<Node> {
        let mut fields = Vec::new();
        loop {
            let start = line.position();
            let field = self.field(line)?;
            let has_spaces = |node: &&Node| matches!(node.as_atom(), Some(Atom { kind: Kind::Letter(letters), .. }) if letters.contains(&' '));
            let is_open = field.as_sequence().is_some_and(|list| {
                list.joint == Joint::Spaces && list.rules.until.is_none() && !list.count.is_exact()
            });
            if line.is_at(0, ",") && (is_open || field.all().iter().any(has_spaces)) {
                return Err(line
                    .script
                    .error(line.since(start), "nothing shows where this ends, so it must be last on its line")
                    .help("a list may end with `until 0`"));
            }
            fields.push(field);
            if !line.eat(",") {
                return line.expect_end("`,`, ` * COUNT` or the end of the line").map(|()| Node::Row(fields));
            }
        }
    }

    fn field(&mut self, line: &mut Line<'_>) -> Result<Node> {
        let Some(name) = line.peek(0).filter(|token| token.kind == lexer::Kind::Word).cloned() else {
            return literal(line).map(Node::Literal);
        };
        line.take();
        if !line.eat(":") {
            let help = format!(
                "a field is written `{0}: int 1..9`, fixed text \"{0}\", and repeated lines `repeat n:`",
                name.text
            );
            return Err(line.expected("`:`").help(help));
        }
        // `i` belongs to this field if it turns out to be a list.
        let counts =
            |ahead: &usize| line.is_at(*ahead, "*") && line.peek(*ahead).is_some_and(|star| star.follows_space);
        let mut depth = 0;
        let at_top = (0..).map_while(|ahead| {
            depth += i32::from(line.is_at(ahead, "(")) - i32::from(line.is_at(ahead, ")"));
            line.peek(ahead).filter(|_| depth > 0 || !line.is_at(ahead, ",")).map(|_| (ahead, depth))
        });
        let is_list = at_top.filter(|(_, depth)| *depth == 0).any(|(ahead, _)| counts(&ahead));
        let outer = self.scope.len();
        let index = is_list.then(|| self.declare_index(name.span.clone()));
        let item = self.single(line, &name)?;
        self.scope.truncate(outer);

        let node = match index {
            Some(index) => {
                line.expect("*")?;
                let count = self.count(line, false)?;
                self.sequence(line, &name, index, item, count, Joint::Spaces)?
            }
            None => item,
        };
        match &node {
            Node::Atom(Atom { slot, kind: Kind::Integer | Kind::Decimal(..), .. }) => {
                self.scope.push((name.text.to_owned(), *slot))
            }
            Node::Sequence(list) => self.scope.push((format!("len({})", name.text), list.slot)),
            _ => {}
        }
        Ok(node)
    }

    fn single(&mut self, line: &mut Line<'_>, name: &Token<'_>) -> Result<Node> {
        let (kind, bounds) = match () {
            () if line.eat("int") => (Kind::Integer, self.range(line, name.text)?),
            () if line.eat("decimal") => {
                let bounds = self.range(line, name.text)?;
                (self.places(line)?, bounds)
            }
            () if line.eat("one") => {
                let words = words(line)?;
                let bounds = indexes(words.len());
                (Kind::Word(words), bounds)
            }
            () if line.eat("string") => {
                let letters = alphabet(line)?;
                line.expect("length")?;
                let count = self.count(line, true)?;
                let count = self.narrow(name.text, count)?;
                let (index, bounds) = (self.declare("i", name.span.clone()), indexes(letters.len()));
                let item = Node::Atom(Atom {
                    slot: self.declare(name.text, name.span.clone()),
                    kind: Kind::Letter(letters),
                    bounds,
                });
                return self.sequence(line, name, index, item, count, Joint::Letters);
            }
            () if line.eat("permutation") => {
                let high = Reader::new(line, &self.scope, false).sum()?;
                let (index, bounds) =
                    (self.declare("i", name.span.clone()), Bounds { low: Expr::whole(1), high: high.clone() });
                let item =
                    Node::Atom(Atom { slot: self.declare(name.text, name.span.clone()), kind: Kind::Integer, bounds });
                let (slot, rules) =
                    (self.declare(name.text, name.span.clone()), Rules { distinct: true, ..Rules::default() });
                return Ok(Node::Sequence(Box::new(Sequence {
                    slot,
                    index,
                    item,
                    count: Bounds::exactly(high),
                    joint: Joint::Spaces,
                    rules,
                })));
            }
            () => {
                return Err(line
                    .expected("a type")
                    .help(did_you_mean(line.peek(0).map_or("", |token| token.text), TYPES)));
            }
        };
        Ok(Node::Atom(Atom { slot: self.declare(name.text, name.span.clone()), kind, bounds }))
    }

    fn range(&mut self, line: &mut Line<'_>, name: &str) -> Result<Bounds> {
        let bounds = Reader::new(line, &self.scope, true).bounds()?;
        self.narrow(name, bounds)
    }

    pub fn count(&self, line: &mut Line<'_>, star_ends: bool) -> Result<Bounds> {
        let start = line.position();
        let count = Reader::new(line, &self.scope, star_ends).bounds()?;
        if [&count.low, &count.high]
            .iter()
            .any(|end| matches!(end, Expr::Constant(number) if number.digits < 0 || number.places > 0))
        {
            return Err(line.script.error(line.since(start), "a count is a whole number, 0 or more"));
        }
        Ok(count)
    }

    fn places(&self, line: &mut Line<'_>) -> Result<Kind> {
        line.expect("places").map_err(|error| {
            error.help("write `places 2` for exactly two decimals, or `places 0..6` for at most six")
        })?;
        let start = line.position();
        match Reader::new(line, &[], true).bounds()?.range(&[], 0) {
            Some((least @ 0.., most @ 1..=18)) if least <= most => Ok(Kind::Decimal(least as u32, most as u32)),
            _ => Err(line.script.error(line.since(start), "a decimal has from 1 to 18 places")),
        }
    }

    fn sequence(
        &mut self,
        line: &mut Line<'_>,
        name: &Token<'_>,
        index: usize,
        item: Node,
        count: Bounds,
        joint: Joint,
    ) -> Result<Node> {
        let (mut rules, start) = (Rules::default(), line.position());
        while shared_rule(line, &mut rules)? {}
        if joint == Joint::Letters && rules.until.is_some() {
            return Err(line
                .script
                .error(line.since(start), "a string ends at a space or at the end of its line, and takes no `until`"));
        }
        let count = if joint == Joint::Letters { count } else { self.narrow(&format!("len({})", name.text), count)? };
        Ok(Node::Sequence(Box::new(Sequence {
            slot: self.declare(name.text, name.span.clone()),
            index,
            item,
            count,
            joint,
            rules,
        })))
    }
}

fn words(line: &mut Line<'_>) -> Result<Vec<String>> {
    line.expect("of")?;
    let mut words = Vec::new();
    while words.is_empty() || (line.peek(0).is_some() && !line.is_at(0, ",") && !line.is_at(0, "*")) {
        let (start, word) = (line.position(), literal(line)?);
        if word.contains(' ') || words.contains(&word) {
            return Err(line.script.error(line.since(start), "each choice is one word, given once"));
        }
        words.push(word);
    }
    Ok(words)
}

/// Ranges like `a-z`, and quoted letters.
fn alphabet(line: &mut Line<'_>) -> Result<Vec<char>> {
    let mut letters = Vec::new();
    while letters.is_empty() || !line.is_at(0, "length") {
        let (start, single) =
            (line.position(), |ahead| line.peek(ahead).and_then(|token| token.text.parse::<char>().ok()));
        match (line.peek(0), single(0).zip(single(2))) {
            (Some(token), _) if token.kind == lexer::Kind::Quoted && !token.text.is_empty() => {
                letters.extend(token.text.chars())
            }
            (_, Some((first, last))) if line.is_at(1, "-") && first <= last => {
                letters.extend((first..=last).take(MOST_LETTERS + 1));
                line.take();
                line.take();
            }
            _ => return Err(line.expected("letters like a-z or \"01\", and then `length`")),
        }
        line.take();
        if let Some(odd) = letters.iter().find(|letter| letter.is_control()).or(letters.get(MOST_LETTERS)) {
            return Err(line.script.error(
                line.since(start),
                format!(
                    "an alphabet is at most {MOST_LETTERS} printable letters, and cannot take {}",
                    quote(odd.to_string())
                ),
            ));
        }
    }
    letters.sort_unstable();
    letters.dedup();
    Ok(letters)
}
