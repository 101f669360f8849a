//! Parses a description's lines, and the blocks that `repeat` and `either` begin.

use std::ops::Range;

use super::expression::{SpacedStar, parse_count, parse_expr};
use super::lexer::TokenLine;
use super::row::{eat_sequence_rule, parse_row};
use super::symbols::SymbolTable;
use crate::diagnostic::Result;
use crate::input::model::{AtomKind, GraphRules, Node, Sequence, SequenceKind, SequenceRules, SumLimit};
use crate::input::script::DescriptionSource;
use crate::text::did_you_mean;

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
            nodes.push(self.statement(&mut line, depth)?);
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
        let count = parse_count(line, &self.symbols.scope, SpacedStar::Multiplies)?;
        let RepeatRules { mut rules, unparsed_sums } = self.repeat_rules(line)?;
        let header = line.span_since(start);

        let outer_names = self.symbols.scope.len();
        let index_slot = self.symbols.declare_index(header.clone());
        let item = self.repeated_item(line, depth + 1)?;
        for sum in unparsed_sums {
            rules.sum_limits.push(self.sum_limit(sum, outer_names)?);
        }
        self.symbols.scope.truncate(outer_names);

        let slot = self.symbols.declare("repeat", header.clone());
        let sequence = Sequence { slot, index_slot, item, count, kind: SequenceKind::Lines, rules };
        if sequence.rules.graph.is_some() {
            check_edge_list(&sequence, line.script, header)?;
        }
        Ok(Node::Sequence(Box::new(sequence)))
    }

    /// Parses the rules of a `repeat`, and the colon after them.
    fn repeat_rules(&self, line: &mut TokenLine<'a>) -> Result<RepeatRules<'a>> {
        let mut rules = SequenceRules::default();
        let mut unparsed_sums = Vec::new();
        while !line.eat(":") {
            line.eat(",");
            if line.eat("sum") {
                unparsed_sums.push(line.clone());
                self.skip_sum_limit(line)?;
            } else if !eat_sequence_rule(line, &mut rules)? && !eat_graph_rule(line, &mut rules) {
                return Err(line.expected("`:` or a rule").help(did_you_mean(line.next_text(), RULE_NAMES)));
            }
        }
        Ok(RepeatRules { rules, unparsed_sums })
    }

    /// Moves past `TERM <= MAX`.
    fn skip_sum_limit(&self, line: &mut TokenLine<'_>) -> Result<()> {
        while !line.eat("<=") {
            if line.take().is_none() {
                return Err(line.expected("`<=`"));
            }
        }
        parse_expr(line, &self.symbols.scope)?;
        Ok(())
    }

    /// Parses `TERM <= MAX`. The maximum may use only the first `outer_names` of the scope, which
    /// come from outside the repeated block.
    fn sum_limit(&self, mut line: TokenLine<'_>, outer_names: usize) -> Result<SumLimit> {
        let start = line.position();
        let term = parse_expr(&mut line, &self.symbols.scope)?;
        let term_text = line.script.text[line.span_since(start)].to_owned();
        line.expect("<=")?;
        let max = parse_expr(&mut line, &self.symbols.scope[..outer_names])?;
        Ok(SumLimit { term, max, term_text })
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
