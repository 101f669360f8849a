//! Walks a description and an input together, and checks every bound and rule.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;

use super::scanner::{InputScanner, ReadResult, parse_digits};
use crate::input::bounds::ReachedBounds;
use crate::input::expr::{Interval, Number, Slot};
use crate::input::graph;
use crate::input::model::{
    Atom, AtomKind, Description, InputValue, ItemViolation, MAX_VALUES, Node, Sequence, SequenceKind, SortOrder,
    SumLimit,
};
use crate::input::plan::Shape;
use crate::input::values::{MAX_STEPS, Values};
use crate::text::{clip, count, quote};

/// Reads all of `text`. If it is invalid, the error names the line, the variable and the bound.
pub fn read(description: &Description, text: &[u8]) -> ReadResult<InputValue> {
    let (value, _) = read_with_bounds(description, text)?;
    Ok(value)
}

/// Like [`read`], and also tells which bounds the input reaches.
pub fn read_with_bounds(description: &Description, text: &[u8]) -> ReadResult<(InputValue, ReachedBounds)> {
    let mut reader = InputReader {
        description,
        scanner: InputScanner::new(text),
        values: Values::new(description),
        reached: ReachedBounds::none(description),
        list_indexes: Vec::new(),
        values_left: MAX_VALUES,
    };
    let value = reader.node(&description.root)?;
    reader.scanner.expect_end()?;
    Ok((value, reader.reached))
}

/// The state of reading one input.
struct InputReader<'a> {
    description: &'a Description,
    scanner: InputScanner<'a>,
    values: Values,
    reached: ReachedBounds,
    /// The current index in each list that is being read, counting from 1, for messages.
    list_indexes: Vec<usize>,
    /// How many more values the input may have.
    values_left: usize,
}

impl InputReader<'_> {
    /// What messages call the current value of a variable, such as `n` or `a[3]`.
    fn name(&self, slot: Slot) -> String {
        let indexes: String = self.list_indexes.iter().map(|index| format!("[{index}]")).collect();
        format!("{}{indexes}", self.description.variables[slot].name)
    }

    fn sequence_name(&self, sequence: &Sequence) -> String {
        if sequence.kind == SequenceKind::Lines { "the repeated block".to_owned() } else { self.name(sequence.slot) }
    }

    /// Counts `count` more values, and fails if the input then has too many.
    fn count_values(&mut self, count: usize) -> ReadResult<()> {
        if count > self.values_left {
            return Err(self.scanner.error(&format!("an input may have {MAX_VALUES} values at most")));
        }
        self.values_left -= count;
        Ok(())
    }

    fn node(&mut self, node: &Node) -> ReadResult<InputValue> {
        self.count_values(1)?;
        match node {
            Node::Atom(atom) => self.atom(atom),
            Node::Literal(text) => {
                self.scanner.expect_words(text)?;
                Ok(InputValue::LITERAL)
            }
            Node::Row(fields) => {
                let row = self.children(fields)?;
                self.scanner.expect_line_end()?;
                Ok(row)
            }
            Node::Block(lines) => self.children(lines),
            Node::Either(rows) => self.either(rows),
            Node::Sequence(sequence) => self.sequence(sequence),
            Node::Condition(index) => {
                self.check_condition(*index)?;
                Ok(InputValue::LITERAL)
            }
        }
    }

    fn check_condition(&self, index: usize) -> ReadResult<()> {
        let condition = &self.description.conditions[index];
        let problem = match condition.expr.evaluate(&self.values) {
            Some(truth) if truth.digits != 0 => return Ok(()),
            Some(_) => "does not hold".to_owned(),
            None if self.values.steps() > MAX_STEPS => format!("takes more than {MAX_STEPS} steps"),
            None => "cannot be computed; an index may be out of range".to_owned(),
        };
        let item = self.list_indexes.last().map(|index| format!("for item {index}, ")).unwrap_or_default();
        Err(format!("line {}: {item}{} {problem}", self.scanner.line_of_last_word(), quote(&condition.text)))
    }

    /// Checks what must hold for the item of `sequence` that was just read.
    fn check_item(&self, sequence: &Sequence) -> ReadResult<()> {
        sequence.rules.each.iter().try_for_each(|&index| self.check_condition(index))
    }

    fn children(&mut self, children: &[Node]) -> ReadResult<InputValue> {
        let mut parts = Vec::with_capacity(children.len());
        for child in children {
            parts.push(self.node(child)?);
        }
        Ok(InputValue::Many(parts))
    }

    /// Reads the one of `rows` whose first word comes next.
    fn either(&mut self, rows: &[Node]) -> ReadResult<InputValue> {
        let first_words = || rows.iter().filter_map(Node::leading_literal);
        let Some(index) = first_words().position(|word| self.scanner.is_at_words(word)) else {
            let quoted: Vec<String> = first_words().map(quote).collect();
            return Err(self.scanner.expected(&format!("one of {}", quoted.join(", "))));
        };
        let row = self.node(&rows[index])?;
        Ok(InputValue::choice(index, row))
    }

    fn atom(&mut self, atom: &Atom) -> ReadResult<InputValue> {
        let word = self.scanner.next_word();
        let Some(digits) = parse_atom(&atom.kind, word) else {
            return Err(self.scanner.expected(&format!("{} ({})", self.name(atom.slot), describe_kind(&atom.kind))));
        };
        let Some(range) = atom.range(&self.values) else {
            return Err(self.scanner.error(&format!("the bounds of {} cannot be computed", self.name(atom.slot))));
        };
        if !range.contains(digits) {
            let bound = |digits| Number { digits, places: atom.places() };
            let violation = if digits < range.low {
                format!("below its minimum of {}", bound(range.low))
            } else {
                format!("above its maximum of {}", bound(range.high))
            };
            let written = String::from_utf8_lossy(word);
            return Err(self.scanner.error(&format!(
                "{} is {}, {violation}",
                self.name(atom.slot),
                clip(&written, 40)
            )));
        }
        self.scanner.advance(word.len());
        self.reached.note(atom.slot, digits, range);
        Ok(self.values.assign(atom, digits, range))
    }

    fn sequence(&mut self, sequence: &Sequence) -> ReadResult<InputValue> {
        let first_line = self.scanner.line;
        let Some(lengths) = sequence.count.evaluate(&self.values, 0) else {
            let name = self.sequence_name(sequence);
            return Err(self.scanner.error(&format!("the length of {name} cannot be computed")));
        };
        let items = match &sequence.item {
            Node::Atom(atom @ Atom { kind: AtomKind::Letter(alphabet), .. }) => {
                let letters = self.letters(atom.slot, alphabet)?;
                self.check_letters(sequence, atom, &letters)?;
                letters
            }
            _ => self.items(sequence, lengths.high)?,
        };

        let locate = |violation| locate_violation(sequence, first_line, violation);
        self.check_length(sequence, items.len(), lengths).map_err(locate)?;
        self.check_order(sequence, &items).map_err(locate)?;
        self.check_distinct(sequence, &items).map_err(locate)?;
        self.reached.note(sequence.slot, items.len() as i128, lengths);
        if let Some(rules) = sequence.rules.graph
            && let Some(vertices) = sequence.vertices()
        {
            let Some(vertices) = vertices.evaluate(&self.values, 0) else {
                return Err(self.scanner.error("the vertices cannot be computed"));
            };
            graph::check(rules, vertices, &items).map_err(locate)?;
        }
        self.check_shape(sequence, &items).map_err(locate)?;

        self.values[sequence.slot] = Number::whole(items.len() as i128);
        Ok(InputValue::Many(items))
    }

    /// Reads a string, and returns the index of each of its letters in `alphabet`.
    fn letters(&mut self, slot: Slot, alphabet: &[char]) -> ReadResult<Vec<InputValue>> {
        let string = if alphabet.contains(&' ') { self.scanner.rest_of_line() } else { self.scanner.next_word() };
        self.count_values(string.len())?;
        let mut items = Vec::new();
        for letter in String::from_utf8_lossy(string).chars() {
            let Ok(index) = alphabet.binary_search(&letter) else {
                return Err(self.scanner.error(&format!(
                    "letter {} of {} is {}, which is not in its alphabet",
                    items.len() + 1,
                    self.name(slot),
                    quote(letter.to_string())
                )));
            };
            items.push(InputValue::Number(index as i128));
        }
        // An empty string needs no separator of its own, but at the end of a line it may have one.
        let is_last_on_line = self.scanner.rest_of_line().is_empty() && !self.scanner.is_at_end();
        if !string.is_empty() || is_last_on_line {
            self.scanner.advance(string.len());
        }
        Ok(items)
    }

    /// Holds a string that was just read to its pattern and its conditions.
    fn check_letters(&mut self, sequence: &Sequence, atom: &Atom, letters: &[InputValue]) -> ReadResult<()> {
        if let Some(pattern) = &sequence.rules.pattern
            && !pattern.matches(letters.iter().map(|letter| letter.number() as usize))
        {
            return Err(self.scanner.error(&format!(
                "{} does not match {}",
                self.name(atom.slot),
                quote(&pattern.text)
            )));
        }
        if !self.values.has_histories() && sequence.rules.each.is_empty() {
            return Ok(());
        }
        for (index, letter) in letters.iter().enumerate() {
            self.values.begin_item(sequence, index);
            self.values.assign(atom, letter.number(), Interval::exactly(letter.number()));
            self.list_indexes.push(index + 1);
            self.check_item(sequence)?;
            self.list_indexes.pop();
        }
        Ok(())
    }

    /// Reads the items of a list or of repeated lines, and their sentinel if they have one.
    fn items(&mut self, sequence: &Sequence, max_length: i128) -> ReadResult<Vec<InputValue>> {
        let is_list = sequence.kind == SequenceKind::List;
        let mut items = Vec::new();
        let mut sums = vec![0; sequence.rules.sum_limits.len()];
        while !self.is_after_last_item(sequence, items.len(), max_length) {
            let index = items.len() + 1;
            let start_line = self.scanner.line;
            let start_offset = self.scanner.offset;
            self.values.begin_item(sequence, items.len());
            if is_list {
                self.list_indexes.push(index);
            }
            items.push(self.node(&sequence.item)?);
            self.check_item(sequence)?;
            if is_list {
                self.list_indexes.pop();
            }
            // Without a fixed count, an item that takes no text would be read again for ever.
            if self.scanner.offset == start_offset && !sequence.count.is_exact() {
                return Err(self.scanner.expected("something else"));
            }
            for (limit, sum) in sequence.rules.sum_limits.iter().zip(&mut sums) {
                self.add_to_sum(limit, sum, start_line)?;
            }
        }
        for (index, (limit, sum)) in sequence.rules.sum_limits.iter().zip(sums).enumerate() {
            if limit.max.ceiling(&self.values) == Some(sum) {
                self.reached.note_sum(sequence.slot, index);
            }
        }
        if let Some(sentinel) = &sequence.rules.sentinel {
            self.scanner.expect_words(sentinel)?;
            if !is_list {
                self.scanner.expect_line_end()?;
            }
        }
        Ok(items)
    }

    /// Whether the items of `sequence` end here, after `length` of them.
    fn is_after_last_item(&self, sequence: &Sequence, length: usize, max_length: i128) -> bool {
        let scanner = &self.scanner;
        let is_list = sequence.kind == SequenceKind::List;
        match &sequence.rules.sentinel {
            Some(sentinel) if is_list => scanner.is_at_line_end() || scanner.is_at_words(sentinel),
            Some(sentinel) => scanner.is_at_end() || scanner.is_at_last_words(sentinel),
            None if sequence.count.is_exact() && length as i128 >= max_length => true,
            None if is_list => scanner.is_at_line_end(),
            // With a fixed count, a missing line is read anyway, so that the error names its first field.
            None => scanner.is_at_end() && !sequence.count.is_exact(),
        }
    }

    /// Adds the term of the item that was just read, which began on `line`, and checks the limit.
    fn add_to_sum(&self, limit: &SumLimit, sum: &mut i128, line: usize) -> ReadResult<()> {
        let term = limit.term.ceiling(&self.values).unwrap_or(i128::MAX);
        *sum = sum.saturating_add(term);
        let max = limit.max.ceiling(&self.values);
        if max.is_some_and(|max| *sum <= max) {
            return Ok(());
        }
        let max = max.unwrap_or(0);
        Err(format!("line {line}: the sum of {} reaches {sum}, above its maximum of {max}", limit.term_text))
    }

    fn check_length(&self, sequence: &Sequence, length: usize, allowed: Interval) -> Result<(), ItemViolation> {
        if allowed.contains(length as i128) {
            return Ok(());
        }
        let noun = match sequence.kind {
            SequenceKind::String => "letter",
            SequenceKind::List => "value",
            SequenceKind::Lines => "item",
        };
        let wanted = if allowed.low == allowed.high {
            allowed.low.to_string()
        } else if (length as i128) < allowed.low {
            format!("at least {}", allowed.low)
        } else {
            format!("at most {}", allowed.high)
        };
        let message = format!("{} has {}, but must have {wanted}", self.sequence_name(sequence), count(length, noun));
        Err(ItemViolation { index: 0, message })
    }

    fn check_order(&self, sequence: &Sequence, items: &[InputValue]) -> Result<(), ItemViolation> {
        let Some(order) = sequence.rules.order else { return Ok(()) };
        for index in 1..items.len() {
            let rule = match (order, sequence.rules.compare(&items[index - 1], &items[index])) {
                (SortOrder::Ascending, Ordering::Greater) => "sorted",
                (SortOrder::Descending, Ordering::Less) => "descending",
                _ => continue,
            };
            let message = format!("in {}, item {} is out of {rule} order", self.sequence_name(sequence), index + 1);
            return Err(ItemViolation { index, message });
        }
        Ok(())
    }

    fn check_distinct(&self, sequence: &Sequence, items: &[InputValue]) -> Result<(), ItemViolation> {
        let violation = |(earlier, index): (usize, usize), what: &str| {
            let name = self.sequence_name(sequence);
            let message =
                format!("in {name}, item {} repeats {what}item {}, but they must be distinct", index + 1, earlier + 1);
            Err(ItemViolation { index, message })
        };
        if sequence.rules.distinct
            && let Some(pair) = first_repeat(items.iter())
        {
            return violation(pair, "");
        }
        for key in &sequence.rules.distinct_keys {
            if let Some(pair) = first_repeat(items.iter().map(|item| key.of(item))) {
                return violation(pair, &format!("the {} of ", key.names));
            }
        }
        Ok(())
    }

    fn check_shape(&self, sequence: &Sequence, items: &[InputValue]) -> Result<(), ItemViolation> {
        match sequence.rules.shape {
            Some(Shape::Equal) => {
                let Some(index) = items.iter().position(|item| *item != items[0]) else { return Ok(()) };
                let name = self.sequence_name(sequence);
                Err(ItemViolation {
                    index,
                    message: format!("in {name}, item {} is not equal to the first", index + 1),
                })
            }
            Some(shape) => graph::check_shape(shape, items),
            None => Ok(()),
        }
    }
}

/// The indexes of the first item that repeats an earlier one, and of that earlier one, which comes first.
fn first_repeat<T: Hash + Eq>(items: impl Iterator<Item = T>) -> Option<(usize, usize)> {
    let mut indexes = HashMap::new();
    items.enumerate().find_map(|(index, item)| Some((indexes.insert(item, index)?, index)))
}

/// Puts a line number before a violation. It is the item's own line if each item takes one line, and
/// otherwise the first line of the sequence.
fn locate_violation(sequence: &Sequence, first_line: usize, violation: ItemViolation) -> String {
    let has_one_line_per_item =
        sequence.kind == SequenceKind::Lines && matches!(sequence.item, Node::Row(_) | Node::Either(_));
    let line = if has_one_line_per_item { first_line + violation.index } else { first_line };
    format!("line {line}: {}", violation.message)
}

/// Returns the digits of a number or the index of a word, or `None` if `word` is not of this kind.
fn parse_atom(kind: &AtomKind, word: &[u8]) -> Option<i128> {
    match kind {
        AtomKind::Integer => parse_digits(word, 0, 0),
        AtomKind::Decimal { min_places, max_places } => parse_digits(word, *min_places, *max_places),
        AtomKind::Word(words) => {
            let index = words.iter().position(|known| known.as_bytes() == word)?;
            Some(index as i128)
        }
        // A letter is never a word of its own: `letters` reads a whole string.
        AtomKind::Letter(_) => None,
    }
}

/// Tells the user how a value of this kind is written.
fn describe_kind(kind: &AtomKind) -> String {
    match kind {
        AtomKind::Integer => "an integer, without `+` or leading zeros".to_owned(),
        AtomKind::Decimal { min_places, max_places } if min_places == max_places => {
            format!("a decimal with {max_places} places")
        }
        AtomKind::Decimal { min_places, max_places } => format!("a decimal with {min_places} to {max_places} places"),
        AtomKind::Word(words) => format!("one of {}", words.join(", ")),
        AtomKind::Letter(_) => "a letter".to_owned(),
    }
}
