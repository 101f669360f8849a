//! A short diff around the first difference. Only a window is diffed, so its cost is bounded.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use super::lines::{self, Line};
use super::{CompareRules, Mismatch, Mode, compare, tokens};
use crate::blob::Blob;
use crate::text::visible;

const WINDOW: usize = 40;
const CONTEXT: usize = 2;
const MOST_ROWS: usize = 12;
const DEADLINE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub rows: Vec<DiffRow>,
    /// Whether either text goes on.
    pub more: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Both,
    Answer,
    Output,
}

/// One line, already safe to show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DiffRow {
    pub side: Side,
    pub number: u64,
    pub before: String,
    pub marked: String,
    pub after: String,
}

/// The indexes of an answer's line and an output's line that belong together.
type Pair = (Option<usize>, Option<usize>);

impl Excerpt {
    pub fn around(output: &Blob, answer: &Blob, mismatch: &Mismatch, rules: CompareRules) -> io::Result<Self> {
        let got = window(output, mismatch.output.anchor, &mismatch.output.mark, rules)?;
        let expected = window(answer, mismatch.answer.anchor, &mismatch.answer.mark, rules)?;
        let context = lines::before(output, mismatch.output.anchor, got.first().map(|line| line.number), CONTEXT)?;
        let mut rows: Vec<DiffRow> = context.iter().map(|line| DiffRow::new(Side::Both, line, 0..0)).collect();

        let pairs = pair_up(&expected, &got, rules)?;
        let mut more = [&got, &expected].iter().any(|lines| lines.len() == WINDOW);
        for (index, pair) in pairs.into_iter().enumerate() {
            let (theirs, ours) = (pair.0.map(|at| &expected[at]), pair.1.map(|at| &got[at]));
            let settled = rows.iter().rev().take_while(|row| row.side == Side::Both).count() >= CONTEXT;
            let marks = match (theirs, ours) {
                _ if index == 0 => Some((mismatch.answer.mark.clone(), mismatch.output.mark.clone())),
                (Some(theirs), Some(ours)) => difference(theirs, ours, rules)?,
                _ => Some((mismatch.answer.mark.clone(), mismatch.output.mark.clone())),
            };
            if rows.len() >= MOST_ROWS || (settled && marks.is_none()) {
                more = true;
                break;
            }
            match marks {
                None => rows.extend(ours.map(|line| DiffRow::new(Side::Both, line, 0..0))),
                Some(marks) => {
                    rows.extend(theirs.map(|line| DiffRow::new(Side::Answer, line, marks.0)));
                    rows.extend(ours.map(|line| DiffRow::new(Side::Output, line, marks.1)));
                }
            }
        }
        Ok(Self { rows, more })
    }
}

fn window(blob: &Blob, anchor: u64, mark: &Range<u64>, rules: CompareRules) -> io::Result<Vec<Line>> {
    let mut lines = lines::from(blob, anchor, WINDOW)?;
    let is_padding = |line: &Line| tokens(&line.text).next().is_none() && line.start >= mark.end && !line.cut_left;
    while rules.mode != Mode::Exact && lines.last().is_some_and(is_padding) {
        lines.pop();
    }
    Ok(lines)
}

/// What to mark in each of two lines, if they differ.
fn difference(expected: &Line, got: &Line, rules: CompareRules) -> io::Result<Option<(Range<u64>, Range<u64>)>> {
    let mismatch = compare(&got.text[..].into(), &expected.text[..].into(), rules)?;
    let within = |line: &Line, mark: Range<u64>| line.start + mark.start..line.start + mark.end;
    Ok(mismatch.map(|found| (within(expected, found.answer.mark), within(got, found.output.mark))))
}

/// Line by line, unless a diff explains the difference with fewer changes, as for a missing line.
fn pair_up(expected: &[Line], got: &[Line], rules: CompareRules) -> io::Result<Vec<Pair>> {
    let zipped = |theirs: Range<usize>, ours: Range<usize>| {
        (0..theirs.len().max(ours.len())).map(move |step| (theirs.clone().nth(step), ours.clone().nth(step)))
    };
    let key = |line: &Line| match rules.mode {
        Mode::Exact => line.text.clone(),
        Mode::Lines => line.text.trim_ascii_end().to_vec(),
        Mode::Tokens => tokens(&line.text).collect::<Vec<_>>().join(&b' '),
    };
    let (old, new): (Vec<_>, Vec<_>) = (expected.iter().map(key).collect(), got.iter().map(key).collect());
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DEADLINE));
    let operations: Vec<_> = operations.iter().map(|operation| operation.as_tag_tuple()).collect();
    let changes = operations.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);
    let diff_cost: usize = changes.map(|(_, theirs, ours)| theirs.len().max(ours.len())).sum();

    let mut plain_cost = expected.len().abs_diff(got.len());
    for (theirs, ours) in expected.iter().zip(got) {
        plain_cost += usize::from(difference(theirs, ours, rules)?.is_some());
    }
    if plain_cost <= diff_cost || operations.first().is_none_or(|(tag, ..)| *tag == DiffTag::Equal) {
        return Ok(zipped(0..expected.len(), 0..got.len()).collect());
    }
    Ok(operations.into_iter().flat_map(|(_, theirs, ours)| zipped(theirs, ours)).collect())
}

impl DiffRow {
    fn new(side: Side, line: &Line, mark: Range<u64>) -> Self {
        let index = |offset: u64| (offset.saturating_sub(line.start) as usize).min(line.text.len());
        let (start, end) = (index(mark.start), index(mark.end));
        let (start, end) = if start == end { (0, 0) } else { (start, end) };
        let marked = &line.text[start..end];
        let (marked, newline) = marked.strip_suffix(b"\n").map_or((marked, ""), |rest| (rest, "⏎"));
        let dots = |cut| if cut { "…" } else { "" };
        Self {
            side,
            number: line.number,
            before: format!("{}{}", dots(line.cut_left), visible(&line.text[..start])),
            marked: visible(marked).replace(' ', "·") + newline,
            after: visible(line.text[end..].trim_ascii_end()) + dots(line.cut_right),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(output: &str, answer: &str, rules: CompareRules) -> Vec<String> {
        let (output, answer) = (output.as_bytes().into(), answer.as_bytes().into());
        let mismatch = compare(&output, &answer, rules).unwrap().unwrap();
        let rows = Excerpt::around(&output, &answer, &mismatch, rules).unwrap().rows;
        let sign = |side| [" ", "-", "+"][side as usize];
        rows.iter()
            .map(|row| format!("{}{} {}[{}]{}", sign(row.side), row.number, row.before, row.marked, row.after))
            .collect()
    }

    #[test]
    fn a_missing_line_does_not_make_the_rest_wrong() {
        assert_eq!(
            shown("a\nc\nd\n", "a\nb\nc\nd\n", CompareRules::default()),
            [" 1 []a", "-2 [b]", " 2 []c", " 3 []d"]
        );
    }

    #[test]
    fn one_wrong_line_among_alike_ones_stays_in_place() {
        assert_eq!(
            shown("NO\nNO\nYES\n", "YES\nNO\nYES\n", CompareRules::default()),
            ["-1 [YES]", "+1 [NO]", " 2 []NO", " 3 []YES"]
        );
    }

    #[test]
    fn lines_within_the_tolerance_are_not_marked() {
        let rules = CompareRules { tolerance: Some(0.01), ..CompareRules::default() };
        assert_eq!(
            shown("1.001 5.0\n2.001\n", "1.0 3.0\n2.0\n", rules),
            ["-1 1.0 [3.0]", "+1 1.001 [5.0]", " 2 []2.001"]
        );
    }

    #[test]
    fn whitespace_at_fault_is_drawn() {
        assert_eq!(shown("1  2\n", "1 2\n", CompareRules::default()), ["-1 1[·]2", "+1 1[··]2"]);
        assert_eq!(
            shown("1", "1\n", CompareRules { mode: Mode::Exact, ..CompareRules::default() }),
            ["-1 1[⏎]", "+1 []1"]
        );
    }
}
