//! Steers the letters of a string, so that it matches a pattern.

use crate::input::pattern::Pattern;
use crate::input::random::Random;

/// How far a string that is being made has come through its pattern.
pub struct PatternWalk<'a> {
    pattern: &'a Pattern,
    state: usize,
    letters_left: usize,
}

impl<'a> PatternWalk<'a> {
    /// Some match of `pattern` must have this length.
    pub fn new(pattern: &'a Pattern, length: usize) -> Self {
        Self { pattern, state: 0, letters_left: length }
    }

    /// Takes the letter with the index `wanted` if a match can go on with it, and else one with which it can.
    pub fn take(&mut self, wanted: usize, random: &mut Random) -> usize {
        self.letters_left -= 1;
        let next = &self.pattern.next[self.state];
        let state_after =
            |letter: usize| next[letter].filter(|&state| self.pattern.can_finish(state, self.letters_left));
        let mut letter = wanted;
        if state_after(wanted).is_none() {
            let possible: Vec<usize> = (0..next.len()).filter(|&letter| state_after(letter).is_some()).collect();
            letter = random.pick(&possible);
        }
        self.state = state_after(letter).unwrap_or(0);
        letter
    }
}
