//! Records the first and the last lines of a dialogue with an interactor, in constant memory.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::exec::Speaker;
use crate::text::visible;

const FIRST_LINES: usize = 6;
const LAST_LINES: usize = 14;
const LINE_BYTES: usize = 400;

/// The start and the end of a dialogue.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub turns: VecDeque<Turn>,
    /// How many lines there were in all.
    pub lines: u64,
    /// For each [`Speaker`], the line that it has begun and not yet ended.
    #[serde(skip)]
    unfinished: [Vec<u8>; 2],
}

/// One line of a dialogue.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    /// Its place in the whole dialogue, counted from 1.
    pub number: u64,
    pub by_solution: bool,
    pub text: String,
    pub has_newline: bool,
}

impl Transcript {
    /// Adds the bytes that `speaker` has just written, which may end in the middle of a line.
    pub fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        let mut lines_to_come = memchr::memchr_iter(b'\n', bytes).count();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = &mut self.unfinished[speaker as usize];
            if lines_to_come > LAST_LINES && self.turns.len() >= FIRST_LINES {
                // The lines that follow would push this one out anyway.
                line.clear();
                self.lines += 1;
            } else {
                let text = piece.strip_suffix(b"\n").unwrap_or(piece);
                let room = LINE_BYTES - line.len();
                line.extend(&text[..text.len().min(room)]);
                if piece.ends_with(b"\n") {
                    let turn = self.take_line(speaker);
                    self.push(turn);
                }
            }
            lines_to_come = lines_to_come.saturating_sub(1);
        }
    }

    /// Adds the lines that never got their line break.
    pub fn finished(mut self) -> Self {
        for speaker in [Speaker::Interactor, Speaker::Solution] {
            if !self.unfinished[speaker as usize].is_empty() {
                let turn = self.take_line(speaker);
                self.push(Turn { has_newline: false, ..turn });
            }
        }
        self
    }

    fn take_line(&mut self, speaker: Speaker) -> Turn {
        self.lines += 1;
        let text = visible(std::mem::take(&mut self.unfinished[speaker as usize]));
        Turn { number: self.lines, by_solution: speaker == Speaker::Solution, text, has_newline: true }
    }

    fn push(&mut self, turn: Turn) {
        self.turns.push_back(turn);
        if self.turns.len() > FIRST_LINES + LAST_LINES {
            self.turns.remove(FIRST_LINES);
        }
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
            text.as_bytes().chunks(size).for_each(|chunk| transcript.record(Speaker::Solution, chunk));
            let kept: Vec<_> = transcript.finished().turns.into_iter().map(|turn| (turn.number, turn.text)).collect();
            let whole = (1..=6).chain(88..=100).map(|line| (line, line.to_string()));
            assert_eq!(kept, Vec::from_iter(whole.chain([(101, "last".into())])));
        }
    }
}
