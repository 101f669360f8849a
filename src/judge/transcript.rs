//! The two ends of a dialogue, line by line, in constant memory.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::exec::Speaker;
use crate::text::visible;

const FIRST_LINES: usize = 6;
const LAST_LINES: usize = 14;
const LINE_BYTES: usize = 400;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub turns: VecDeque<Turn>,
    /// How many lines there were in all.
    pub lines: u64,
    /// By [`Speaker`], a line that has not ended yet.
    #[serde(skip)]
    open: [Vec<u8>; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    /// From 1.
    pub number: u64,
    pub by_solution: bool,
    pub text: String,
    pub has_newline: bool,
}

impl Transcript {
    pub fn hear(&mut self, speaker: Speaker, bytes: &[u8]) {
        let mut left = memchr::memchr_iter(b'\n', bytes).count();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let open = &mut self.open[speaker as usize];
            if left > LAST_LINES && self.turns.len() >= FIRST_LINES {
                // It would be pushed out by what follows anyway.
                open.clear();
                self.lines += 1;
            } else {
                let text = piece.strip_suffix(b"\n").unwrap_or(piece);
                open.extend(&text[..text.len().min(LINE_BYTES - open.len())]);
                if piece.ends_with(b"\n") {
                    self.end_line(speaker, true);
                }
            }
            left = left.saturating_sub(1);
        }
    }

    fn end_line(&mut self, speaker: Speaker, has_newline: bool) {
        self.lines += 1;
        let text = visible(std::mem::take(&mut self.open[speaker as usize]));
        self.turns.push_back(Turn { number: self.lines, by_solution: speaker == Speaker::Solution, text, has_newline });
        if self.turns.len() > FIRST_LINES + LAST_LINES {
            self.turns.remove(FIRST_LINES);
        }
    }

    pub fn finished(mut self) -> Self {
        for speaker in [Speaker::Interactor, Speaker::Solution] {
            if !self.open[speaker as usize].is_empty() {
                self.end_line(speaker, false);
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_dialogue_keeps_its_two_ends_however_it_is_cut_up() {
        let text: String = (1..=100).map(|line| format!("{line}\n")).collect::<String>() + "last";
        for size in [1, 7, 1000] {
            let mut transcript = Transcript::default();
            text.as_bytes().chunks(size).for_each(|chunk| transcript.hear(Speaker::Solution, chunk));
            let kept: Vec<_> = transcript.finished().turns.into_iter().map(|turn| (turn.number, turn.text)).collect();
            let whole = (1..=6).chain(88..=100).map(|line| (line, line.to_string()));
            assert_eq!(kept, Vec::from_iter(whole.chain([(101, "last".into())])));
        }
    }
}
