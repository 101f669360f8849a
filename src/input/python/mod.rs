//! Translates descriptions into a validator in Python, for a judge that does not have pansa.
//!
//! The program is `runtime.py`, and after it one function for each description.

mod expression;

use std::collections::BTreeMap;

use self::expression::{quoted, variable_name};
use super::expr::{Bounds, Expr, Slot};
use super::model::{Atom, AtomKind, Description, ItemKey, Node, Sequence, SequenceKind, SortOrder};
use super::pattern::Pattern;
use super::plan::Shape;

const RUNTIME: &str = include_str!("runtime.py");

/// A validator that holds an input to `whole`. Given the name of one of `groups`, it holds the input to that too.
pub fn python_validator(whole: &Description, groups: &[(String, Description)]) -> String {
    let mut program = format!("{RUNTIME}\n\n");
    for line in whole.text().lines() {
        program += &format!("# {}\n", line.replace(char::is_control, " "));
    }
    let mut readers = Vec::new();
    let named = groups.iter().map(|(name, description)| (name.as_str(), description));
    for (index, (name, description)) in [("", whole)].into_iter().chain(named).enumerate() {
        let mut writer = FunctionWriter { description, code: format!("def read_{index}(r):\n"), depth: 1 };
        writer.function();
        program += &format!("{}\n\n", writer.code);
        readers.push(format!("{}: read_{index}", quoted(name)));
    }
    program + &format!("main({{{}}})\n", readers.join(", "))
}

/// Writes the function that reads one description.
struct FunctionWriter<'a> {
    description: &'a Description,
    code: String,
    /// How far the next line is indented.
    depth: usize,
}

impl FunctionWriter<'_> {
    fn line(&mut self, line: &str) {
        self.code += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn name(&self, slot: Slot) -> String {
        variable_name(self.description, slot)
    }

    fn expr(&self, expr: &Expr) -> String {
        expression::translate(self.description, expr)
    }

    fn bounds(&self, bounds: &Bounds) -> String {
        format!("{}, {}", self.expr(&bounds.low), self.expr(&bounds.high))
    }

    fn function(&mut self) {
        let description = self.description;
        for (slot, variable) in description.variables.iter().enumerate().filter(|(_, variable)| variable.has_history) {
            self.line(&format!("{}_all = History({})", self.name(slot), variable.enclosing.len()));
        }
        self.node(&description.root);
    }

    /// Writes the lines that read `node`. Returns an expression for its value, which compares as an `InputValue` does.
    fn node(&mut self, node: &Node) -> String {
        match node {
            Node::Atom(atom) => return self.atom(atom),
            Node::Sequence(sequence) => return self.sequence(sequence),
            Node::Either(rows) => return self.either(rows),
            Node::Row(children) | Node::Block(children) => {
                let parts: String = children.iter().map(|child| self.node(child) + ", ").collect();
                if let Node::Row(_) = node {
                    self.line("r.end_line()");
                }
                return format!("({parts})");
            }
            Node::Literal(text) => self.line(&format!("r.literal({})", quoted(text))),
            Node::Condition(index) => self.condition(*index),
        }
        "0".into()
    }

    fn condition(&mut self, index: usize) {
        let condition = &self.description.conditions[index];
        self.line(&format!("require({}, {})", self.expr(&condition.expr), quoted(&condition.text)));
    }

    fn atom(&mut self, atom: &Atom) -> String {
        let name = self.name(atom.slot);
        let shown = quoted(&self.description.variables[atom.slot].name);
        let bounds = self.bounds(&atom.bounds);
        let read = match &atom.kind {
            AtomKind::Integer => format!("r.integer({shown}, {bounds})"),
            AtomKind::Decimal { min_places, max_places } => {
                format!("r.decimal({shown}, {bounds}, {min_places}, {max_places})")
            }
            AtomKind::Word(words) => {
                format!("r.choice({shown}, [{}])", words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(", "))
            }
            AtomKind::Letter(letters) => format!("{}.index(letter)", quoted(&String::from_iter(letters))),
        };
        self.line(&format!("{name} = {read}"));
        let variable = &self.description.variables[atom.slot];
        if variable.has_history {
            let code = if variable.codes.is_empty() { name.clone() } else { format!("{:?}[{name}]", variable.codes) };
            self.line(&format!("{name}_all.add({code})"));
        }
        name
    }

    fn either(&mut self, rows: &[Node]) -> String {
        let name = format!("choice_{}", self.code.len());
        for (index, row) in rows.iter().enumerate() {
            let keyword = if index == 0 { "if" } else { "elif" };
            self.line(&format!("{keyword} r.at({}):", quoted(row.leading_literal().unwrap_or_default())));
            self.depth += 1;
            let value = self.node(row);
            self.line(&format!("{name} = ({index}, {value})"));
            self.depth -= 1;
        }
        self.line("else:");
        self.line("    raise Invalid(\"expected one of the kinds of line\")");
        name
    }

    fn sequence(&mut self, sequence: &Sequence) -> String {
        let length = self.name(sequence.slot);
        let items = format!("{length}_items");
        match &sequence.item {
            Node::Atom(Atom { kind: AtomKind::Letter(letters), slot, .. }) => {
                self.string(sequence, letters, *slot, &items)
            }
            _ => self.items(sequence, &items),
        }
        self.line(&format!("{length} = len({items})"));
        self.rules(sequence, &items);
        format!("tuple({items})")
    }

    fn string(&mut self, sequence: &Sequence, letters: &[char], slot: Slot, items: &str) {
        let variable = &self.description.variables[slot];
        let arguments = [quoted(&variable.name), quoted(&String::from_iter(letters)), self.bounds(&sequence.count)];
        self.line(&format!("{items} = r.string({})", arguments.join(", ")));
        if let Some(pattern) = &sequence.rules.pattern {
            self.line(&format!(
                "require(matches({items}, {}), {})",
                automaton(pattern, letters),
                quoted(&pattern.text)
            ));
        }
        if variable.has_history || !sequence.rules.each.is_empty() {
            self.line(&format!("for {}, letter in enumerate({items}, 1):", self.name(sequence.index_slot)));
            self.depth += 1;
            self.item(sequence);
            self.depth -= 1;
        }
    }

    fn items(&mut self, sequence: &Sequence, items: &str) {
        let truth = |holds: bool| if holds { "True" } else { "False" };
        let limits = &sequence.rules.sum_limits;
        self.line(&format!("{items} = []"));
        if !limits.is_empty() {
            self.line(&format!("{items}_sums = [0] * {}", limits.len()));
        }
        self.line(&format!(
            "for {} in r.items({}, {}, {}, {}):",
            self.name(sequence.index_slot),
            self.bounds(&sequence.count),
            truth(sequence.kind == SequenceKind::List),
            truth(sequence.count.is_exact()),
            quoted(sequence.rules.sentinel.as_deref().unwrap_or_default())
        ));
        self.depth += 1;
        let value = self.item(sequence);
        self.line(&format!("{items}.append({value})"));
        for (index, limit) in limits.iter().enumerate() {
            // Both sides are rounded up, as pansa does.
            self.line(&format!("{items}_sums[{index}] -= -{} // 1", self.expr(&limit.term)));
            let what = quoted(&format!("a smaller sum of {}", limit.term_text));
            self.line(&format!("require({items}_sums[{index}] <= -(-{} // 1), {what})", self.expr(&limit.max)));
        }
        self.depth -= 1;
    }

    fn item(&mut self, sequence: &Sequence) -> String {
        for (slot, variable) in
            self.description.variables.iter().enumerate().filter(|(_, variable)| variable.has_history)
        {
            if let Some(level) = variable.enclosing.iter().position(|&index| index == sequence.index_slot) {
                self.line(&format!("{}_all.begin_item({level})", self.name(slot)));
            }
        }
        let value = self.node(&sequence.item);
        for &index in &sequence.rules.each {
            self.condition(index);
        }
        value
    }

    /// Writes the checks of a whole sequence, whose items are in the variable `items`.
    fn rules(&mut self, sequence: &Sequence, items: &str) {
        let rules = &sequence.rules;
        let keys_of = |key: &ItemKey| {
            let field = |path: &Vec<usize>| {
                path.iter().fold("item".to_owned(), |code, index| format!("{code}[{index}]")) + ", "
            };
            format!("[({}) for item in {items}]", key.paths.iter().map(field).collect::<String>())
        };
        for distinct in
            rules.distinct.then(|| items.to_owned()).into_iter().chain(rules.distinct_keys.iter().map(keys_of))
        {
            self.line(&format!("require(is_distinct({distinct}), \"distinct items\")"));
        }
        if let Some(order) = rules.order {
            let keys = rules.order_key.as_ref().map_or(format!("list({items})"), keys_of);
            let reversal = if order == SortOrder::Descending { "[::-1]" } else { "" };
            self.line(&format!("require(is_sorted({keys}{reversal}), \"items in order\")"));
        }
        if rules.shape == Some(Shape::Equal) {
            self.line(&format!("require(len(set({items})) <= 1, \"equal items\")"));
        }
        if let (Some(graph), Some(vertices)) = (rules.graph, sequence.vertices()) {
            let all = [
                (graph.tree, "tree"),
                (graph.connected, "connected"),
                (graph.simple, "simple"),
                (graph.directed, "directed"),
                (graph.acyclic, "acyclic"),
            ];
            let names: Vec<&str> = all
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, name)| *name)
                .chain(rules.shape.map(Shape::name))
                .collect();
            self.line(&format!("check_graph({items}, between({}), {names:?})", self.bounds(&vertices)));
        }
    }
}

/// The last two arguments of the runtime's `matches`. A table means the same in any language, and a regular expression does not.
fn automaton(pattern: &Pattern, letters: &[char]) -> String {
    let steps_of = |targets: &Vec<Option<usize>>| {
        let mut letters_by_target: BTreeMap<usize, String> = BTreeMap::new();
        for (letter, target) in letters.iter().zip(targets) {
            if let Some(target) = target {
                letters_by_target.entry(*target).or_default().push(*letter);
            }
        }
        let steps: Vec<String> =
            letters_by_target.iter().map(|(target, letters)| format!("{}: {target}", quoted(letters))).collect();
        format!("{{{}}}", steps.join(", "))
    };
    let steps: Vec<String> = pattern.next.iter().map(steps_of).collect();
    let accepting: Vec<usize> = (0..steps.len()).filter(|&state| pattern.can_finish(state, 0)).collect();
    format!("[{}], {accepting:?}", steps.join(", "))
}
