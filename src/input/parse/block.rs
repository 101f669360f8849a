//! Parses a description's lines, and the blocks that `repeat` and `either` begin.

use std::ops::Range;

use super::condition;
use super::expression::{SpacedStar, parse_count, parse_expr};
use super::lexer::{TokenKind, TokenLine};
use super::row::{eat_sequence_rule, parse_row};
use super::symbols::{ScopedName, SymbolTable};
use crate::diagnostic::Result;
use crate::input::model::{
    AtomKind, GraphRules, ItemKey, Node, Sequence, SequenceKind, SequenceRules, SortOrder, SumLimit,
};
use crate::input::script::DescriptionSource;
use crate::text::{did_you_mean, quote};

/// How many blocks may be inside each other.
const MAX_DEPTH: usize = 8;
/// The rules of `repeat` that are suggested for a misspelt one.
const RULE_NAMES: [&str; 10] =
    ["distinct", "sorted", "descending", "until", "sum", "tree", "connected", "simple", "directed", "acyclic"];

/// Parses all lines of a description into its root node.
pub fn parse_lines(mut lines: Vec<TokenLine<'_>>, symbols: &mut SymbolTable<'_>) -> Result<Node> {
    let indent = lines.first().map_or(0, |line| line.indent);
    lines.reverse();
    let mut parser = BlockParser { unread: lines, symbols };
    let nodes = parser.block(indent, 0)?;
    if let Some(line) = parser.unread.last() {
        return Err(line.expected("a line that is indented like the first"));
    }
    Ok(Node::Block(nodes))
}

/// The state of parsing a description line by line.
struct BlockParser<'p, 'a, 'n> {
    /// The lines that are still to be read, in reverse, so that the next one can be popped.
    unread: Vec<TokenLine<'a>>,
    symbols: &'p mut SymbolTable<'n>,
}

/// The rules in the first line of a `repeat`.
struct RepeatRules<'a> {
    /// All rules but the `sum` ones.
    rules: SequenceRules,
    /// For each `sum` rule, the line at the start of its term. A term uses the names of the repeated
    /// block, so it can be parsed only after that block.
    unparsed_sums: Vec<TokenLine<'a>>,
    /// The same for each rule like `distinct(x, y)`, with the line at the start of the rule.
    unparsed_keys: Vec<TokenLine<'a>>,
}

impl<'a> BlockParser<'_, 'a, '_> {
    /// Parses lines until one is indented less than `indent`. `depth` counts the blocks around them.
    fn block(&mut self, indent: usize, depth: usize) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        while let Some(mut line) = self.unread.pop_if(|line| line.indent >= indent) {
            if line.indent > indent {
                let error = line.expected("a line that is indented like the one above");
                return Err(error.help("only `repeat …:` and `either:` begin a block"));
            }
            match (self.statement(&mut line, depth)?, nodes.last_mut()) {
                // A block of one line and its conditions still counts as one line, as a graph needs.
                (condition @ Node::Condition(_), Some(Node::Row(fields))) => fields.push(condition),
                (node, _) => nodes.push(node),
            }
        }
        Ok(nodes)
    }

    /// Parses the rest of `line`, and the block below it if it begins one.
    fn statement(&mut self, line: &mut TokenLine<'a>, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(line.expected(&format!("at most {MAX_DEPTH} blocks inside each other")));
        }
        let start = line.position();
        if line.eat("repeat") {
            self.repeat(line, start, depth)
        } else if line.eat("either") {
            self.either(line)
        } else if !line.is_at(1, ":") && line.eat("where") {
            let condition = condition::parse(line, self.symbols)?;
            line.expect_end("`and`, `or` or the end of the line")?;
            Ok(Node::Condition(condition))
        } else if line.peek(1).is_none() && line.eat("blank") {
            Ok(Node::Row(Vec::new()))
        } else {
            parse_row(line, self.symbols)
        }
    }

    /// The indentation of the block below `line`, which has been read up to and including its colon.
    fn indent_below(&self, line: &TokenLine<'_>) -> Result<usize> {
        match self.unread.last() {
            Some(next) if next.indent > line.indent => Ok(next.indent),
            _ => {
                let colon = line.position() - 1;
                Err(line.error_since(colon, "expected indented lines below this"))
            }
        }
    }

    /// Parses what follows the word `either`.
    fn either(&mut self, line: &mut TokenLine<'_>) -> Result<Node> {
        line.expect(":")?;
        line.expect_end("the choices on indented lines below")?;
        let indent = self.indent_below(line)?;
        let outer_names = self.symbols.scope.len();
        let mut rows: Vec<Node> = Vec::new();
        while let Some(mut choice) = self.unread.pop_if(|choice| choice.indent >= indent) {
            let start = choice.position();
            let row = parse_row(&mut choice, self.symbols)?;
            let has_own_word = row.leading_literal().is_some_and(|word| {
                !word.contains(' ') && rows.iter().all(|earlier| earlier.leading_literal() != Some(word))
            });
            if !has_own_word {
                let message = "each choice must begin with a fixed word of its own, like 1 or \"push\"";
                return Err(choice.error_since(start, message));
            }
            self.symbols.scope.truncate(outer_names);
            rows.push(row);
        }
        Ok(Node::Either(rows))
    }

    /// Parses what follows the word `repeat`, which is written at `start`.
    fn repeat(&mut self, line: &mut TokenLine<'a>, start: usize, depth: usize) -> Result<Node> {
        let count = parse_count(line, self.symbols, SpacedStar::Multiplies)?;
        let index_name = parse_index_name(line)?;
        let RepeatRules { mut rules, unparsed_sums, unparsed_keys } = self.repeat_rules(line)?;
        let header = line.span_since(start);

        let outer_names = self.symbols.scope.len();
        let index_slot = self.symbols.declare_index(header.clone());
        self.symbols.scope.extend(index_name.map(|name| ScopedName { name, slot: index_slot }));
        self.symbols.enclosing.push(index_slot);
        let item = self.repeated_item(line, depth + 1)?;
        let mut terms = Vec::new();
        for mut sum in unparsed_sums {
            let term_start = sum.position();
            let term = parse_expr(&mut sum, self.symbols)?;
            let term_text = sum.script.text[sum.span_since(term_start)].to_owned();
            terms.push((term, term_text, sum));
        }
        self.symbols.enclosing.pop();
        self.symbols.scope.truncate(outer_names);
        for (term, term_text, mut sum) in terms {
            sum.expect("<=")?;
            rules.sum_limits.push(SumLimit { term, max: parse_expr(&mut sum, self.symbols)?, term_text });
        }
        for key in unparsed_keys {
            self.keyed_rule(key, &item, &mut rules)?;
        }

        let slot = self.symbols.declare("repeat", header.clone());
        let mut sequence = Sequence { slot, index_slot, item, count, kind: SequenceKind::Lines, rules };
        if sequence.rules.graph.is_some() {
            check_edge_list(&sequence, line.script, header)?;
        }
        self.symbols.apply_shapes(&mut sequence)?;
        Ok(Node::Sequence(Box::new(sequence)))
    }

    /// Parses the rules of a `repeat`, and the colon after them.
    fn repeat_rules(&self, line: &mut TokenLine<'a>) -> Result<RepeatRules<'a>> {
        let mut rules = SequenceRules::default();
        let mut unparsed_sums = Vec::new();
        let mut unparsed_keys = Vec::new();
        while !line.eat(":") {
            line.eat(",");
            if line.eat("sum") {
                unparsed_sums.push(line.clone());
                skip_past(line, "<=")?;
                parse_expr(line, self.symbols)?;
            } else if line.is_at(1, "(") && ["distinct", "sorted", "descending"].contains(&line.next_text()) {
                unparsed_keys.push(line.clone());
                skip_past(line, ")")?;
            } else if !eat_sequence_rule(line, &mut rules)? && !eat_graph_rule(line, &mut rules) {
                return Err(line.expected("`:` or a rule").help(did_you_mean(line.next_text(), RULE_NAMES)));
            }
        }
        Ok(RepeatRules { rules, unparsed_sums, unparsed_keys })
    }

    /// Parses a rule like `distinct(x, y)`, whose names are fields of `item`.
    fn keyed_rule(&self, mut line: TokenLine<'_>, item: &Node, rules: &mut SequenceRules) -> Result<()> {
        let rule = line.next_text();
        line.take();
        line.expect("(")?;
        let mut names = Vec::new();
        let mut paths = Vec::new();
        while names.is_empty() || line.eat(",") {
            let name = line.next_text();
            let Some(path) = self.path_to_field(item, name) else {
                return Err(line.expected("the name of a field on the repeated lines"));
            };
            line.take();
            names.push(quote(name));
            paths.push(path);
        }
        line.expect(")")?;
        let key = ItemKey { paths, names: names.join(" and ") };
        if rule == "distinct" {
            rules.distinct_keys.push(key);
        } else {
            rules.order = Some(if rule == "sorted" { SortOrder::Ascending } else { SortOrder::Descending });
            rules.order_key = Some(key);
        }
        Ok(())
    }

    /// The indexes of the children that lead from `node` to the field with this name.
    fn path_to_field(&self, node: &Node, name: &str) -> Option<Vec<usize>> {
        let slot = match node {
            Node::Atom(atom) => atom.slot,
            Node::Sequence(sequence) if sequence.kind != SequenceKind::Lines => sequence.slot,
            Node::Row(children) | Node::Block(children) => {
                let through = |(index, child)| Some([vec![index], self.path_to_field(child, name)?].concat());
                return children.iter().enumerate().find_map(through);
            }
            _ => return None,
        };
        (self.symbols.variables[slot].name == name).then(Vec::new)
    }

    /// Parses what a `repeat` repeats: the rest of its line, or else the block below it.
    fn repeated_item(&mut self, line: &mut TokenLine<'a>, depth: usize) -> Result<Node> {
        if !line.is_at_end() {
            return self.statement(line, depth);
        }
        let indent = self.indent_below(line)?;
        let mut nodes = self.block(indent, depth)?;
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Block(nodes) })
    }
}

/// Parses the `as NAME` that may follow the count of a `repeat`.
fn parse_index_name(line: &mut TokenLine<'_>) -> Result<Option<String>> {
    if !line.eat("as") {
        return Ok(None);
    }
    match line.take_kind(|kind| *kind == TokenKind::Word) {
        Some(name) => Ok(Some(name.text.to_owned())),
        None => Err(line.expected("a name for the number of the repeat")),
    }
}

fn skip_past(line: &mut TokenLine<'_>, symbol: &str) -> Result<()> {
    while !line.eat(symbol) {
        if line.take().is_none() {
            return Err(line.expected(&format!("`{symbol}`")));
        }
    }
    Ok(())
}

/// Takes a rule like `tree` if one is next, and says whether one was.
fn eat_graph_rule(line: &mut TokenLine<'_>, rules: &mut SequenceRules) -> bool {
    let earlier = rules.graph.unwrap_or_default();
    let graph = if line.eat("tree") {
        GraphRules { tree: true, connected: true, simple: true, ..earlier }
    } else if line.eat("connected") {
        GraphRules { connected: true, ..earlier }
    } else if line.eat("simple") {
        GraphRules { simple: true, ..earlier }
    } else if line.eat("directed") {
        GraphRules { directed: true, ..earlier }
    } else if line.eat("acyclic") {
        GraphRules { directed: true, acyclic: true, ..earlier }
    } else if line.eat("graph") {
        earlier
    } else {
        return false;
    };
    rules.graph = Some(graph);
    true
}

/// Fails unless repeated lines can be read as the edges of a graph. `header` is the span of their first line.
fn check_edge_list(sequence: &Sequence, script: &DescriptionSource, header: Range<usize>) -> Result<()> {
    let ends_are_integers = sequence
        .edge_atoms()
        .is_some_and(|(from, to)| matches!(from.kind, AtomKind::Integer) && matches!(to.kind, AtomKind::Integer));
    // Slots are numbered in reading order, so those below the index come from before the block.
    let vertices_are_fixed =
        sequence.vertices().is_some_and(|vertices| vertices.slots().iter().all(|&slot| slot < sequence.index_slot));
    if ends_are_integers && vertices_are_fixed && sequence.rules.order.is_none() {
        return Ok(());
    }
    let message = "a graph's block is one line that begins with the two ends of an edge, in any order of edges";
    Err(script.error(header, message).help("write it like `u: int 1..n, v: int 1..n`"))
}
