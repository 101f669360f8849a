//! Reads an input strictly, which is how it is validated.

use std::collections::HashMap;

use super::expr::Number;
use super::model::{Atom, Joint, Kind, Node, Order, Sequence, Value};
use super::{Description, MAX_VALUES, graph};
use crate::text::{count, quote};

type Read<T> = Result<T, String>;

/// The error names the line, the variable and the bound.
pub fn read(description: &Description, text: &[u8]) -> Read<Value> {
    let values = vec![Number::default(); description.variables.len()];
    let mut reader = Reader { description, text, at: 0, line: 1, values, indexes: Vec::new(), left: MAX_VALUES };
    let value = reader.node(&description.root)?;
    match reader.next_word() {
        _ if reader.at >= text.len() => Ok(value),
        b"" => Err(reader.fault("expected the end of the input, found a blank line")),
        word => Err(reader.fault(&format!("expected the end of the input, found {}", quote(word)))),
    }
}

struct Reader<'a> {
    description: &'a Description,
    text: &'a [u8],
    at: usize,
    line: usize,
    values: Vec<Number>,
    /// The place in each list that is being read.
    indexes: Vec<usize>,
    left: usize,
}

impl<'a> Reader<'a> {
    fn fault(&self, what: &str) -> String {
        format!("line {}: {what}", self.line)
    }

    fn name(&self, slot: usize) -> String {
        format!(
            "{}{}",
            self.description.variables[slot].name,
            self.indexes.iter().map(|index| format!("[{index}]")).collect::<String>()
        )
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn is_at_line_start(&self) -> bool {
        self.at == 0 || self.text.get(self.at - 1).is_none_or(|&byte| byte == b'\n')
    }

    fn is_at_line_end(&self) -> bool {
        self.rest().first().is_none_or(|&byte| byte == b'\n')
    }

    /// What follows the one space that may come next.
    fn after_space(&self) -> &'a [u8] {
        self.rest().strip_prefix(b" ").filter(|_| !self.is_at_line_start()).unwrap_or(self.rest())
    }

    fn next_word(&self) -> &'a [u8] {
        let rest = self.after_space();
        &rest[..rest.iter().position(|byte| matches!(byte, b' ' | b'\n')).unwrap_or(rest.len())]
    }

    fn unexpected(&self, expected: &str) -> String {
        let found = match self.next_word() {
            _ if self.at >= self.text.len() => "the end of the input".into(),
            _ if self.is_at_line_end() => "the end of the line".into(),
            b"" => "an extra space".into(),
            word => quote(word),
        };
        self.fault(&format!("expected {expected}, found {found}"))
    }

    fn skip(&mut self, length: usize) {
        self.at = self.text.len() - self.after_space().len() + length;
    }

    fn is_next(&self, words: &str) -> bool {
        self.after_space()
            .strip_prefix(words.as_bytes())
            .is_some_and(|rest| rest.first().is_none_or(|byte| matches!(byte, b' ' | b'\n')))
    }

    fn literal(&mut self, words: &str) -> Read<()> {
        if !self.is_next(words) {
            return Err(self.unexpected(&quote(words)));
        }
        self.skip(words.len());
        Ok(())
    }

    /// The last line may lack its newline.
    fn end_line(&mut self) -> Read<()> {
        if !self.is_at_line_end() || self.at > self.text.len() {
            return Err(self.unexpected("the end of the line"));
        }
        (self.at, self.line) = (self.at + 1, self.line + 1);
        Ok(())
    }

    fn node(&mut self, node: &Node) -> Read<Value> {
        self.left = self
            .left
            .checked_sub(1)
            .ok_or_else(|| self.fault(&format!("an input may have {MAX_VALUES} values at most")))?;
        match node {
            Node::Atom(atom) => self.atom(atom),
            Node::Literal(text) => self.literal(text).map(|()| Value::Number(0)),
            Node::Row(nodes) | Node::Block(nodes) => {
                let parts = nodes.iter().map(|node| self.node(node)).collect::<Read<_>>()?;
                if matches!(node, Node::Row(_)) {
                    self.end_line()?;
                }
                Ok(Value::Many(parts))
            }
            Node::Either(rows) => {
                let leads = || {
                    rows.iter().filter_map(|row| {
                        if let Some(Node::Literal(lead)) = row.children().first() { Some(lead) } else { None }
                    })
                };
                let choice = leads().position(|lead| self.is_next(lead));
                let choice = choice.ok_or_else(|| {
                    self.unexpected(&format!("one of {}", leads().map(quote).collect::<Vec<_>>().join(", ")))
                })?;
                Ok(Value::Many(vec![Value::Number(choice as i128), self.node(&rows[choice])?]))
            }
            Node::Sequence(sequence) => self.sequence(sequence),
        }
    }

    fn atom(&mut self, atom: &Atom) -> Read<Value> {
        let word = self.next_word();
        let expected = |what: &str| self.unexpected(&format!("{} ({what})", self.name(atom.slot)));
        let digits = match &atom.kind {
            Kind::Integer => number(word, 0, 0).ok_or_else(|| expected("an integer, without `+` or leading zeros"))?,
            Kind::Decimal(least, most) if least == most => {
                number(word, *least, *most).ok_or_else(|| expected(&format!("a decimal with {most} places")))?
            }
            Kind::Decimal(least, most) => number(word, *least, *most)
                .ok_or_else(|| expected(&format!("a decimal with {least} to {most} places")))?,
            Kind::Word(words) => words
                .iter()
                .position(|known| known.as_bytes() == word)
                .ok_or_else(|| expected(&format!("one of {}", words.join(", "))))?
                as i128,
            Kind::Letter(_) => 0,
        };
        let (low, high) = atom
            .range(&self.values)
            .ok_or_else(|| self.fault(&format!("the bounds of {} cannot be computed", self.name(atom.slot))))?;
        if digits < low || digits > high {
            let (side, bound) = if digits < low { ("below its minimum", low) } else { ("above its maximum", high) };
            let bound = Number { digits: bound, places: atom.places() };
            return Err(self.fault(&format!(
                "{} is {}, {side} of {bound}",
                self.name(atom.slot),
                crate::text::clip(&String::from_utf8_lossy(word), 40)
            )));
        }
        self.skip(word.len());
        Ok(atom.set(&mut self.values, digits))
    }

    fn letters(&mut self, atom: &Atom, letters: &[char]) -> Read<Vec<Value>> {
        let line = || self.after_space().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let word = if letters.contains(&' ') { line() } else { self.next_word() };
        self.left = self
            .left
            .checked_sub(word.len())
            .ok_or_else(|| self.fault(&format!("an input may have {MAX_VALUES} values at most")))?;
        let index = |(at, letter): (usize, char)| {
            let foreign = || {
                self.fault(&format!(
                    "letter {} of {} is {}, which is not in its alphabet",
                    at + 1,
                    self.name(atom.slot),
                    quote(letter.to_string())
                ))
            };
            letters.binary_search(&letter).map(|index| Value::Number(index as i128)).map_err(|_| foreign())
        };
        let items = String::from_utf8_lossy(word).chars().enumerate().map(index).collect::<Read<Vec<_>>>()?;
        if !word.is_empty() {
            self.skip(word.len());
        }
        Ok(items)
    }

    fn sequence(&mut self, sequence: &Sequence) -> Read<Value> {
        let first_line = self.line;
        let subject = |reader: &Self| {
            if sequence.joint == Joint::Lines { "the repeated block".to_owned() } else { reader.name(sequence.slot) }
        };
        let range = sequence.count.range(&self.values, 0);
        let (low, high) =
            range.ok_or_else(|| self.fault(&format!("the length of {} cannot be computed", subject(self))))?;
        let items = match &sequence.item {
            Node::Atom(atom @ Atom { kind: Kind::Letter(letters), .. }) => self.letters(atom, letters)?,
            _ => self.items(sequence, high)?,
        };
        let fault = |item: usize, what: String| {
            let is_line = sequence.joint == Joint::Lines && matches!(sequence.item, Node::Row(_) | Node::Either(_));
            Err(format!("line {}: {what}", first_line + if is_line { item } else { 0 }))
        };
        let length = items.len() as i128;
        if length < low || length > high {
            let noun = ["letter", "value", "item"][sequence.joint as usize];
            let bound = if low == high {
                format!("{low}")
            } else if length < low {
                format!("at least {low}")
            } else {
                format!("at most {high}")
            };
            return fault(0, format!("{} has {}, but must have {bound}", subject(self), count(items.len(), noun)));
        }
        if let Some((item, what)) = disorder(sequence, &items) {
            return fault(item, format!("in {}, {what}", subject(self)));
        }
        if let Some((graph, vertices)) = sequence.rules.graph.zip(sequence.vertices()) {
            let vertices =
                vertices.range(&self.values, 0).ok_or_else(|| self.fault("the vertices cannot be computed"))?;
            graph::check(graph, vertices, &items).or_else(|(edge, what)| fault(edge, what).map(drop::<Value>))?;
        }
        self.values[sequence.slot] = Number::whole(length);
        Ok(Value::Many(items))
    }

    fn items(&mut self, sequence: &Sequence, most: i128) -> Read<Vec<Value>> {
        let (mut items, mut sums) = (Vec::new(), vec![0i128; sequence.rules.totals.len()]);
        let is_list = sequence.joint == Joint::Spaces;
        loop {
            let is_spent = if is_list { self.is_at_line_end() } else { self.at >= self.text.len() };
            match &sequence.rules.until {
                Some(end)
                    if is_spent
                        || (self.is_next(end) && (is_list || self.after_space().get(end.len()) != Some(&b' '))) =>
                {
                    self.literal(end)?;
                    return if is_list { Ok(items) } else { self.end_line().map(|()| items) };
                }
                None if sequence.count.is_exact() && items.len() as i128 >= most => return Ok(items),
                None if is_spent && (is_list || !sequence.count.is_exact()) => return Ok(items),
                _ => {}
            }
            self.values[sequence.index] = Number::whole(items.len() as i128 + 1);
            self.indexes.extend(is_list.then_some(items.len() + 1));
            let (line, before) = (self.line, self.at);
            items.push(self.node(&sequence.item)?);
            self.indexes.pop_if(|_| is_list);
            if self.at == before && !sequence.count.is_exact() {
                return Err(self.unexpected("something else"));
            }
            for (total, sum) in sequence.rules.totals.iter().zip(&mut sums) {
                let [term, bound] =
                    [&total.term, &total.most].map(|expr| expr.value(&self.values).and_then(|it| it.scaled(0, true)));
                *sum = sum.saturating_add(term.unwrap_or(i128::MAX));
                if Some(*sum) > bound {
                    return Err(format!(
                        "line {line}: the sum of {} reaches {sum}, above its maximum of {}",
                        total.text,
                        bound.unwrap_or(0)
                    ));
                }
            }
        }
    }
}

/// The first item that repeats another or is out of order.
fn disorder(sequence: &Sequence, items: &[Value]) -> Option<(usize, String)> {
    let unsorted = sequence.rules.order.and_then(|order| {
        let at = items
            .windows(2)
            .position(|pair| if order == Order::Ascending { pair[0] > pair[1] } else { pair[0] < pair[1] })?
            + 1;
        Some((
            at,
            format!(
                "item {} is out of {} order",
                at + 1,
                if order == Order::Ascending { "sorted" } else { "descending" }
            ),
        ))
    });
    let mut seen = HashMap::new();
    let repeated = |(at, item)| {
        Some((at, format!("item {} repeats item {}, but they must be distinct", at + 1, seen.insert(item, at)? + 1)))
    };
    unsorted.or_else(|| items.iter().enumerate().filter(|_| sequence.rules.distinct).find_map(repeated))
}

/// In units of `most` places, if it is written the one canonical way. Too large a number saturates.
fn number(word: &[u8], least: u32, most: u32) -> Option<i128> {
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let (whole, rest) = unsigned.split_at(unsigned.iter().position(|&byte| byte == b'.').unwrap_or(unsigned.len()));
    let fraction = rest.get(1..).unwrap_or_default();
    if matches!(whole, [] | [b'0', _, ..])
        || rest == b"."
        || !(least as usize..=most as usize).contains(&fraction.len())
    {
        return None;
    }
    let mut digits: i128 = 0;
    for &digit in whole.iter().chain(fraction).chain(std::iter::repeat_n(&b'0', most as usize - fraction.len())) {
        digits = digits.min(i128::MAX / 20) * 10 + i128::from(digit.is_ascii_digit().then(|| digit - b'0')?);
    }
    if unsigned.len() == word.len() { Some(digits) } else { (digits != 0).then_some(-digits) }
}
