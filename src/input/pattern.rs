//! The regular expression of a `pattern` field, as an automaton over the field's letters.
//!
//! What is generated from it depends only on which strings it matches, and not on how it is written or compiled.

use std::collections::HashMap;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

const MAX_STATES: usize = 3000;
const TOO_INTRICATE: &str = "this pattern is too intricate; give a long length with `length`, and not in braces";

/// A deterministic automaton that starts in state 0.
#[derive(Debug)]
pub struct Pattern {
    /// As it was written.
    pub text: String,
    /// By state and by the letter's index in the alphabet, the next state, if a match is still possible.
    pub next: Vec<Vec<Option<usize>>>,
    /// By a number of letters and by state, whether exactly so many more letters can complete a match.
    /// Beyond its end, the list repeats from `cycle_start` on.
    can_finish: Vec<Vec<bool>>,
    cycle_start: usize,
}

impl Pattern {
    /// Compiles `text`. Also returns the sorted letters that its matches can hold.
    pub fn new(text: &str) -> Result<(Self, Vec<char>), String> {
        if !text.is_ascii() {
            return Err("a pattern may have only ASCII letters; use `string` for others".into());
        }
        let printable: Vec<u8> = (b' '..=b'~').collect();
        let (next, accepts) = explore(text, &printable)?;
        let (can_finish, cycle_start) = finishing_states(&next, accepts)?;

        let is_alive: Vec<bool> = (0..next.len()).map(|state| can_finish.iter().any(|set| set[state])).collect();
        let is_used = |&letter: &usize| next.iter().any(|targets| is_alive[targets[letter]]);
        let used: Vec<usize> = (0..printable.len()).filter(is_used).collect();
        if used.is_empty() {
            return Err("this pattern matches no printable text".into());
        }
        let live_targets = |targets: &Vec<usize>| {
            used.iter().map(|&letter| Some(targets[letter]).filter(|&target| is_alive[target])).collect()
        };
        let next = next.iter().map(live_targets).collect();
        let alphabet = used.iter().map(|&letter| char::from(printable[letter])).collect();
        Ok((Self { text: text.to_owned(), next, can_finish, cycle_start }, alphabet))
    }

    pub fn can_finish(&self, state: usize, letters_left: usize) -> bool {
        let period = self.can_finish.len() - self.cycle_start;
        let index = match letters_left.checked_sub(self.cycle_start) {
            Some(beyond) => self.cycle_start + beyond % period,
            None => letters_left,
        };
        self.can_finish[index][state]
    }

    /// The length of the shortest match, and that of the longest if there is a longest.
    pub fn lengths(&self) -> (usize, Option<usize>) {
        let shortest = self.can_finish.iter().position(|set| set[0]).unwrap_or(0);
        let longest = self.can_finish.iter().rposition(|set| set[0]).filter(|&length| length < self.cycle_start);
        (shortest, longest)
    }

    /// The length in `allowed` that some match has and that is nearest to `wanted`, looking downwards first.
    pub fn nearest_length(&self, wanted: usize, allowed: std::ops::RangeInclusive<usize>) -> Option<usize> {
        let downwards = (*allowed.start()..=wanted).rev();
        let upwards = (wanted..=*allowed.end()).take(self.can_finish.len() + 1);
        downwards.chain(upwards).find(|&length| self.can_finish(0, length))
    }

    /// `letters` are indexes in the alphabet.
    pub fn matches(&self, mut letters: impl Iterator<Item = usize>) -> bool {
        let end = letters.try_fold(0, |state, letter| self.next[state][letter]);
        end.is_some_and(|state| self.can_finish(state, 0))
    }
}

/// Lists the states that `letters` can lead to: where each letter leads from each, and which of them accept.
fn explore(text: &str, letters: &[u8]) -> Result<(Vec<Vec<usize>>, Vec<bool>), String> {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    if let Err(error) = parser.parse(text) {
        return Err(format!("this is no regular expression: {}", crate::text::last_line(&error.to_string())));
    }
    let config = DFA::config().match_kind(MatchKind::All).cache_capacity(16 << 20).minimum_cache_clear_count(Some(0));
    let dfa = DFA::builder()
        .configure(config)
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(regex_automata::nfa::thompson::Config::new().utf8(false).nfa_size_limit(Some(1 << 20)))
        .build(&format!(r"(?:{text})\z"))
        .map_err(|_| TOO_INTRICATE)?;
    let mut cache = dfa.create_cache();
    let start =
        dfa.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes)).map_err(|_| TOO_INTRICATE)?;

    let mut states = vec![start];
    let mut numbers: HashMap<LazyStateID, usize> = HashMap::from([(start, 0)]);
    let mut next = Vec::new();
    let mut accepts = Vec::new();
    while let Some(&state) = states.get(next.len()) {
        if states.len() > MAX_STATES {
            return Err(TOO_INTRICATE.into());
        }
        let mut targets = Vec::new();
        for &letter in letters {
            let target = dfa.next_state(&mut cache, state, letter).map_err(|_| TOO_INTRICATE)?;
            targets.push(*numbers.entry(target).or_insert_with(|| {
                states.push(target);
                states.len() - 1
            }));
        }
        next.push(targets);
        accepts.push(dfa.next_eoi_state(&mut cache, state).map_err(|_| TOO_INTRICATE)?.is_match());
    }
    Ok((next, accepts))
}

/// Works out the field `can_finish`, one more letter at a time, until it repeats. Also returns where it repeats from.
fn finishing_states(next: &[Vec<usize>], accepts: Vec<bool>) -> Result<(Vec<Vec<bool>>, usize), String> {
    let mut successors = next.to_vec();
    for targets in &mut successors {
        targets.sort_unstable();
        targets.dedup();
    }
    let mut sets = Vec::new();
    let mut positions = HashMap::new();
    let mut set = accepts;
    while sets.len() <= MAX_STATES {
        if let Some(earlier) = positions.insert(set.clone(), sets.len()) {
            return Ok((sets, earlier));
        }
        let one_more = successors.iter().map(|targets| targets.iter().any(|&target| set[target])).collect();
        sets.push(std::mem::replace(&mut set, one_more));
    }
    Err(TOO_INTRICATE.into())
}
