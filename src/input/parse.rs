//! Parses a description's lines and blocks.

use std::ops::Range;

use super::expr::{Bounds, Slot};
use super::lexer::{self, Line};
use super::model::{Graph, Joint, Kind, Node, Rules, Sequence, Total, Variable};
use super::parse_expr::Reader;
use super::parse_field::shared_rule;
use super::script::{Narrowing, Script};
use super::{Description, link};
use crate::diagnostic::Result;
use crate::text::{did_you_mean, quote};

const DEEPEST: usize = 8;
const RULES: [&str; 10] =
    ["distinct", "sorted", "descending", "until", "sum", "tree", "connected", "simple", "directed", "acyclic"];

pub struct Parser<'a> {
    /// Those still to read, last first.
    lines: Vec<Line<'a>>,
    narrowings: &'a [Narrowing],
    narrowable: Vec<String>,
    variables: Vec<Variable>,
    pub scope: Vec<(String, Slot)>,
}

pub fn parse(script: Script, narrowings: Vec<Narrowing>) -> Result<Description> {
    let mut lines = lexer::lines(&script)?;
    lines.reverse();
    let indent = lines
        .last()
        .map(|line| line.indent)
        .ok_or_else(|| script.error(0..0, "the description is empty").help("begin with a line like `n: int 1..100`"))?;
    let mut parser =
        Parser { lines, narrowings: &narrowings, narrowable: Vec::new(), variables: Vec::new(), scope: Vec::new() };
    let root = Node::Block(parser.block(indent, 0)?);
    if let Some(line) = parser.lines.last() {
        return Err(line.expected("a line that is indented like the first"));
    }
    if let Some(unknown) = narrowings.iter().find(|narrowing| !parser.narrowable.contains(&narrowing.name)) {
        let error = unknown
            .range
            .error(0..unknown.range.text.len(), format!("the input has no range named {}", quote(&unknown.name)));
        return Err(error.help(did_you_mean(&unknown.name, parser.narrowable.iter().map(String::as_str))));
    }
    let mut variables = parser.variables;
    link::link(&root, &mut variables, &script)?;
    Ok(Description { script, narrowings, root, variables })
}

impl<'a> Parser<'a> {
    pub fn declare(&mut self, name: &str, span: Range<usize>) -> Slot {
        self.variables.push(Variable { name: name.to_owned(), span, ..Variable::default() });
        self.variables.len() - 1
    }

    /// Brings `i` into scope, unless the description has an `i` of its own.
    pub fn declare_index(&mut self, span: Range<usize>) -> Slot {
        let slot = self.declare("", span);
        if !self.scope.iter().any(|(name, slot)| name == "i" && !self.variables[*slot].name.is_empty()) {
            self.scope.push(("i".into(), slot));
        }
        slot
    }

    pub fn narrow(&mut self, name: &str, mut bounds: Bounds) -> Result<Bounds> {
        self.narrowable.push(name.to_owned());
        for Narrowing { range, .. } in self.narrowings.iter().filter(|narrowing| narrowing.name == name) {
            let whole = |message: &str| range.error(0..range.text.len(), message);
            let mut lines = lexer::lines(range)?;
            let [line] = lines.as_mut_slice() else { return Err(whole("expected a range like 1..100")) };
            let tighter = Reader::new(line, &self.scope, false).bounds()?;
            line.expect_end("the end of the range")?;
            if bounds.is_exact() && !bounds.slots().is_empty() {
                return Err(whole("this is fixed by another variable").help("narrow that one"));
            }
            bounds = bounds.within(tighter);
            if bounds.range(&[], 18).is_some_and(|(low, high)| low > high) {
                return Err(whole(&format!("this leaves no value for {}", quote(name))));
            }
        }
        Ok(bounds)
    }

    fn block(&mut self, indent: usize, depth: usize) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        while let Some(mut line) = self.lines.pop_if(|line| line.indent >= indent) {
            if line.indent > indent {
                return Err(line
                    .expected("a line that is indented like the one above")
                    .help("only `repeat …:` and `either:` begin a block"));
            }
            nodes.push(self.statement(&mut line, depth)?);
        }
        Ok(nodes)
    }

    fn statement(&mut self, line: &mut Line<'a>, depth: usize) -> Result<Node> {
        if depth > DEEPEST {
            return Err(line.expected(&format!("at most {DEEPEST} blocks inside each other")));
        }
        let start = line.position();
        match () {
            () if line.eat("repeat") => self.repeat(line, start, depth),
            () if line.eat("either") => self.either(line),
            () => self.row(line),
        }
    }

    /// The indentation of the block below `line`.
    fn deeper(&self, line: &Line<'_>) -> Result<usize> {
        self.lines
            .last()
            .map(|next| next.indent)
            .filter(|&indent| indent > line.indent)
            .ok_or_else(|| line.script.error(line.since(line.position() - 1), "expected indented lines below this"))
    }

    fn either(&mut self, line: &mut Line<'_>) -> Result<Node> {
        line.expect(":")?;
        line.expect_end("the choices on indented lines below")?;
        let (indent, outer) = (self.deeper(line)?, self.scope.len());
        let (mut rows, mut leads) = (Vec::new(), Vec::new());
        while let Some(mut choice) = self.lines.pop_if(|choice| choice.indent >= indent) {
            let (start, row) = (choice.position(), self.row(&mut choice)?);
            match row.children().first() {
                Some(Node::Literal(lead)) if !leads.contains(lead) && !lead.contains(' ') => leads.push(lead.clone()),
                _ => {
                    return Err(choice.script.error(
                        choice.since(start),
                        "each choice must begin with a fixed word of its own, like 1 or \"push\"",
                    ));
                }
            }
            self.scope.truncate(outer);
            rows.push(row);
        }
        Ok(Node::Either(rows))
    }

    fn repeat(&mut self, line: &mut Line<'a>, start: usize, depth: usize) -> Result<Node> {
        let count = self.count(line, false)?;
        let (mut rules, mut sums) = (Rules::default(), Vec::new());
        while !line.eat(":") {
            line.eat(",");
            if line.eat("sum") {
                // Its names are those of the block, which is yet to be read.
                sums.push(line.clone());
                while !line.eat("<=") {
                    line.take().ok_or_else(|| line.expected("`<=`"))?;
                }
                Reader::new(line, &self.scope, false).sum()?;
            } else if !shared_rule(line, &mut rules)? && !graph_rule(line, &mut rules) {
                let typed = line.peek(0).map_or("", |token| token.text);
                return Err(line.expected("`:` or a rule").help(did_you_mean(typed, RULES)));
            }
        }
        let (header, outer) = (line.since(start), self.scope.len());
        let index = self.declare_index(header.clone());
        let mut body = if line.peek(0).is_some() {
            vec![self.statement(line, depth + 1)?]
        } else {
            self.block(self.deeper(line)?, depth + 1)?
        };
        for mut sum in sums {
            let (start, term) = (sum.position(), Reader::new(&mut sum, &self.scope, false).sum()?);
            let text = sum.script.text[sum.since(start)].to_owned();
            sum.expect("<=")?;
            rules.totals.push(Total { term, most: Reader::new(&mut sum, &self.scope[..outer], false).sum()?, text });
        }
        self.scope.truncate(outer);

        let item = if body.len() == 1 { body.swap_remove(0) } else { Node::Block(body) };
        let sequence =
            Sequence { slot: self.declare("repeat", header.clone()), index, item, count, joint: Joint::Lines, rules };
        let are_integers =
            sequence.ends().is_some_and(|ends| matches!((&ends.0.kind, &ends.1.kind), (Kind::Integer, Kind::Integer)));
        let is_fixed = sequence.vertices().is_some_and(|vertices| vertices.slots().iter().all(|&slot| slot < index));
        if sequence.rules.graph.is_some() && !(are_integers && is_fixed && sequence.rules.order.is_none()) {
            let error = line.script.error(
                header,
                "a graph's block is one line that begins with the two ends of an edge, in any order of edges",
            );
            return Err(error.help("write it like `u: int 1..n, v: int 1..n`"));
        }
        Ok(Node::Sequence(Box::new(sequence)))
    }
}

fn graph_rule(line: &mut Line<'_>, rules: &mut Rules) -> bool {
    let graph = rules.graph.unwrap_or_default();
    rules.graph = Some(match () {
        () if line.eat("tree") => Graph { tree: true, connected: true, simple: true, ..graph },
        () if line.eat("connected") => Graph { connected: true, ..graph },
        () if line.eat("simple") => Graph { simple: true, ..graph },
        () if line.eat("directed") => Graph { directed: true, ..graph },
        () if line.eat("acyclic") => Graph { directed: true, acyclic: true, ..graph },
        () if line.eat("graph") => graph,
        () => return false,
    });
    true
}
