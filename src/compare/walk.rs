//! Walks both texts in step: in bulk where they are the same, and by tokens where they are not.

use std::io;
use std::ops::Range;

use super::cursor::Cursor;
use super::{CompareRules, Mismatch, MismatchKind, Mode, Spot, is_space, number};
use crate::blob::Blob;

/// The first wrong token; or, if there is none, the first whitespace that `rules` do not forgive.
pub fn compare(output: &Blob, answer: &Blob, rules: CompareRules) -> io::Result<Option<Mismatch>> {
    let mut walk = Walk { output: Cursor::at(output, 0), answer: Cursor::at(answer, 0), rules };
    let mut layout = None;
    while walk.skip_to_difference()? {
        let (ours, theirs) = (Step::read(&mut walk.output)?, Step::read(&mut walk.answer)?);
        if !walk.tokens_match(&ours.token, &theirs.token)? {
            let lines_agree = layout.is_none() && rules.mode != Mode::Tokens;
            return walk.wrong_token(ours, theirs, lines_agree).map(Some);
        }
        if layout.is_none() && !walk.gaps_match(&ours, &theirs)? {
            layout = Some(walk.wrong_gap(&ours, &theirs)?);
        }
        (walk.output.position, walk.answer.position) = (ours.token.end, theirs.token.end);
    }
    Ok(layout)
}

/// Whitespace, and the token after it; that is empty only at the end.
struct Step {
    gap_start: u64,
    newlines: u64,
    /// Where the whitespace of the token's own line begins.
    indent_start: u64,
    token: Range<u64>,
}

impl Step {
    fn read(cursor: &mut Cursor<'_>) -> io::Result<Self> {
        let (mut newlines, mut indent) = (0, 0);
        let gap = cursor.take_while(|byte| {
            match byte {
                b'\n' => (newlines, indent) = (newlines + 1, 0),
                _ if is_space(byte) => indent += 1,
                _ => return false,
            }
            true
        })?;
        let token = cursor.take_while(|byte| !is_space(byte))?;
        Ok(Self { gap_start: gap.start, newlines, indent_start: gap.end - indent, token })
    }

    /// The position in the gap after that many newlines.
    fn after(&self, newlines: u64, cursor: &mut Cursor<'_>) -> io::Result<u64> {
        cursor.position = self.gap_start;
        for _ in 0..newlines {
            cursor.position = cursor.take_while(|byte| byte != b'\n')?.end + 1;
        }
        Ok(cursor.position)
    }
}

struct Walk<'a> {
    output: Cursor<'a>,
    answer: Cursor<'a>,
    rules: CompareRules,
}

impl Walk<'_> {
    /// Stops before the gap and token that hold the next differing byte; false if there is none.
    fn skip_to_difference(&mut self) -> io::Result<bool> {
        let floor = self.output.position;
        if floor == 0 && self.answer.position == 0 {
            let known = self.output.blob.known_common(self.answer.blob);
            (self.output.position, self.answer.position) = (known, known);
        }
        self.output.skip_common(&mut self.answer, u64::MAX)?;
        if self.output.is_at_end() && self.answer.is_at_end() {
            return Ok(false);
        }
        let difference = self.output.position;
        self.output.back_while(floor, |byte| !is_space(byte))?;
        self.output.back_while(floor, is_space)?;
        self.answer.position -= difference - self.output.position;
        Ok(true)
    }

    fn common(&mut self, ours: &Range<u64>, theirs: &Range<u64>) -> io::Result<u64> {
        (self.output.position, self.answer.position) = (ours.start, theirs.start);
        self.output.skip_common(&mut self.answer, length(ours).min(length(theirs)))
    }

    fn same(&mut self, ours: &Range<u64>, theirs: &Range<u64>) -> io::Result<bool> {
        Ok(length(ours) == length(theirs) && self.common(ours, theirs)? == length(ours))
    }

    fn tokens_match(&mut self, ours: &Range<u64>, theirs: &Range<u64>) -> io::Result<bool> {
        if self.same(ours, theirs)? {
            return Ok(true);
        }
        let CompareRules { tolerance, kattis, .. } = self.rules;
        if kattis.is_some_and(|kattis| kattis.ignores_case()) && self.same_but_for_case(ours, theirs)? {
            return Ok(true);
        }
        if (tolerance.is_none() && kattis.is_none()) || length(ours).max(length(theirs)) > number::LONGEST {
            return Ok(false);
        }
        let (ours, theirs) = (bytes(&mut self.output, ours)?, bytes(&mut self.answer, theirs)?);
        Ok(tolerance.is_some_and(|tolerance| number::is_close(&ours, &theirs, tolerance))
            || kattis.is_some_and(|kattis| kattis.is_close(&ours, &theirs)))
    }

    fn same_but_for_case(&mut self, ours: &Range<u64>, theirs: &Range<u64>) -> io::Result<bool> {
        if length(ours) != length(theirs) {
            return Ok(false);
        }
        for offset in (0..length(ours)).step_by(number::LONGEST as usize) {
            let piece =
                |token: &Range<u64>| token.start + offset..token.end.min(token.start + offset + number::LONGEST);
            if !bytes(&mut self.output, &piece(ours))?.eq_ignore_ascii_case(&bytes(&mut self.answer, &piece(theirs))?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn gaps_match(&mut self, ours: &Step, theirs: &Step) -> io::Result<bool> {
        let ends = (ours.token.start, theirs.token.start);
        match self.rules.mode {
            Mode::Tokens => Ok(true),
            Mode::Lines if ours.token.is_empty() => Ok(true),
            Mode::Lines if ours.newlines != theirs.newlines => Ok(false),
            Mode::Lines => self.same(&(ours.indent_start..ends.0), &(theirs.indent_start..ends.1)),
            Mode::Exact => self.same(&(ours.gap_start..ends.0), &(theirs.gap_start..ends.1)),
        }
    }

    /// Where each gap is after as many newlines as both have.
    fn aligned(&mut self, ours: &Step, theirs: &Step) -> io::Result<(u64, u64)> {
        let newlines = ours.newlines.min(theirs.newlines);
        Ok((ours.after(newlines, &mut self.output)?, theirs.after(newlines, &mut self.answer)?))
    }

    fn wrong_token(&mut self, ours: Step, theirs: Step, lines_agree: bool) -> io::Result<Mismatch> {
        let one_ended = ours.token.is_empty() || theirs.token.is_empty();
        let kind = match ours.newlines.cmp(&theirs.newlines) {
            std::cmp::Ordering::Greater if lines_agree && !one_ended => MismatchKind::ShortLine,
            std::cmp::Ordering::Less if lines_agree && !one_ended => MismatchKind::LongLine,
            _ => MismatchKind::Token,
        };
        let anchors = if kind == MismatchKind::Token && !one_ended {
            (ours.token.start, theirs.token.start)
        } else {
            self.aligned(&ours, &theirs)?
        };
        let (mut output, mut answer) =
            (Spot { anchor: anchors.0, mark: ours.token }, Spot { anchor: anchors.1, mark: theirs.token });
        if kind == MismatchKind::ShortLine || output.mark.is_empty() {
            output.mark = output.anchor..output.anchor;
        }
        if kind == MismatchKind::LongLine || answer.mark.is_empty() {
            answer.mark = answer.anchor..answer.anchor;
        }
        self.narrow(&mut output, &mut answer)?;
        Ok(Mismatch { kind, output, answer })
    }

    /// In a long token, such as a row of a grid, points at the first wrong character.
    fn narrow(&mut self, output: &mut Spot, answer: &mut Spot) -> io::Result<()> {
        const LONG: u64 = 24;
        if length(&output.mark).min(length(&answer.mark)) > LONG {
            self.common(&output.mark, &answer.mark)?;
            while self.output.position > output.mark.start
                && self.output.ahead()?.first().is_some_and(|byte| byte & 0xC0 == 0x80)
            {
                self.output.position -= 1;
            }
            let same = self.output.position - output.mark.start;
            for spot in [output, answer] {
                spot.mark.start += same;
                spot.anchor = spot.mark.start;
            }
        }
        Ok(())
    }

    fn wrong_gap(&mut self, ours: &Step, theirs: &Step) -> io::Result<Mismatch> {
        let ends = (ours.token.start, theirs.token.start);
        let starts = if self.rules.mode == Mode::Exact {
            let same = self.common(&(ours.gap_start..ends.0), &(theirs.gap_start..ends.1))?;
            (ours.gap_start + same, theirs.gap_start + same)
        } else {
            self.aligned(ours, theirs)?
        };
        let spot = |start, end| Spot { anchor: start, mark: start..end };
        Ok(Mismatch { kind: MismatchKind::Whitespace, output: spot(starts.0, ends.0), answer: spot(starts.1, ends.1) })
    }
}

fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

fn bytes(cursor: &mut Cursor<'_>, range: &Range<u64>) -> io::Result<Vec<u8>> {
    cursor.position = range.start;
    match cursor.ahead()?.get(..length(range) as usize) {
        Some(bytes) => Ok(bytes.to_vec()),
        None => cursor.blob.slice(range.start, length(range) as usize),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::{Excerpt, Side, describe, tokens};
    use super::*;
    use crate::blob::{BlobFile, CHUNK};

    fn outcome(output: &Blob, answer: &Blob, mode: Mode) -> &'static str {
        match compare(output, answer, CompareRules { mode, tolerance: None, kattis: None }).unwrap() {
            None => "AC",
            Some(Mismatch { kind: MismatchKind::Whitespace, .. }) => "PE",
            Some(_) => "WA",
        }
    }

    /// The rules, said as plainly as possible.
    fn model(output: &str, answer: &str, mode: Mode) -> &'static str {
        let lines = |text: &str| text.trim_end().split('\n').map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
        match mode {
            _ if !tokens(output.as_bytes()).eq(tokens(answer.as_bytes())) => "WA",
            Mode::Lines if lines(output) != lines(answer) => "PE",
            Mode::Exact if output != answer => "PE",
            _ => "AC",
        }
    }

    #[test]
    fn lines_forgive_only_trailing_whitespace() {
        for (output, expected) in [
            ("1 2 \r\n 3", "AC"),
            ("1 2\n 3\n\n \n", "AC"),
            ("1 2\n3\n", "PE"),
            ("1  2\n 3\n", "PE"),
            ("\n1 2\n 3\n", "PE"),
            ("1\n2 4\n", "WA"),
            ("1 2\n 3 4\n", "WA"),
            ("1 2\n 3\0\n", "WA"),
            ("", "WA"),
        ] {
            assert_eq!(
                outcome(&output.as_bytes().into(), &b"1 2\n 3\n"[..].into(), Mode::Lines),
                expected,
                "{output:?}"
            );
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn agrees_with_the_model_and_always_shows_a_difference(
            answer in "[ab가 \n\r\t]{0,12}",
            (cut, removed, added) in (0..12usize, 0..3usize, "[a \n\r]{0,3}"),
            straddle in prop::option::weighted(0.03, 0..12usize),
        ) {
            let output: String = answer.chars().take(cut).chain(added.chars()).chain(answer.chars().skip(cut + removed)).collect();
            let lead = straddle.map_or(String::new(), |short| "x".repeat(CHUNK - short));
            let (output, answer) = (lead.clone() + &output, lead + &answer);
            let blob = |text: &str| match straddle {
                Some(_) => BlobFile::new().unwrap().put(&text.as_bytes().into()).unwrap(),
                None => text.as_bytes().into(),
            };
            let (ours, theirs) = (blob(&output), blob(&answer));
            for mode in [Mode::Lines, Mode::Tokens, Mode::Exact] {
                prop_assert_eq!(outcome(&ours, &theirs, mode), model(&output, &answer, mode));
                let rules = CompareRules { mode, tolerance: None, kattis: None };
                if let Some(mismatch) = compare(&ours, &theirs, rules).unwrap() {
                    prop_assert!(!describe(&ours, &theirs, &mismatch).unwrap().is_empty());
                    let excerpt = Excerpt::around(&ours, &theirs, &mismatch, rules).unwrap();
                    prop_assert!(excerpt.rows.iter().any(|row| row.side != Side::Both));
                }
            }
        }
    }
}
