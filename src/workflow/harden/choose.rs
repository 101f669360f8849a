//! Chooses the new tests.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::agreement::Agreement;
use super::answer_kind::AnswerKind;
use super::candidate::{Candidate, CandidateFactory, Goal};
use super::corpus::Corpus;
use super::hunt::Fate;
use crate::diagnostic::Result;
use crate::input::InputTrait;
use crate::judge::TestRunner;

/// A problem with fewer tests than this gets more, for variety. If it allows no more inputs than this, it gets them all.
pub const ENOUGH_TESTS: usize = 30;
/// Each test that has a trait leaves it worth this much of what it was.
const REPEAT_FACTOR: f64 = 0.3;
/// A wrong program may treat one letter wrongly. So many tests may go to showing each letter with each kind of answer.
const TESTS_FOR_CHOICES: usize = 8;
/// Traits draw towards special inputs, but some mistakes show only on ordinary ones. So many tests are drawn by lot.
const TESTS_BY_LOT: usize = 6;
/// A kind of answer that fewer inputs have takes no part in the lot.
const COMMON_KIND: usize = 20;
/// After so many inputs on which the accepted solutions disagree, no more are tried for variety.
const MAX_DISAGREEMENTS: usize = 30;

pub struct Choice {
    pub tests: Vec<Arc<Candidate>>,
    /// What these tests have that the problem's own lack.
    pub gaps: Vec<String>,
}

/// How often some tests have each trait.
#[derive(Default)]
pub struct Variety {
    counts: HashMap<u64, i32>,
    /// By the id of an input, the traits that it has been found to have since it was made.
    further: HashMap<u64, Vec<InputTrait>>,
}

impl Variety {
    pub fn add(&mut self, test: &Candidate) {
        for fact in test.traits.iter().chain(self.further.get(&test.id).into_iter().flatten()) {
            *self.counts.entry(fact.id).or_default() += 1;
        }
    }

    /// How much `candidate` would add. Of two that add about as much, the shorter is worth more.
    pub fn gain(&self, candidate: &Candidate) -> f64 {
        let repeats = |id: u64| self.counts.get(&id).copied().unwrap_or(0);
        let traits = candidate.traits.iter().chain(self.further.get(&candidate.id).into_iter().flatten());
        let gain: f64 = traits.map(|fact| fact.weight * REPEAT_FACTOR.powi(repeats(fact.id))).sum();
        gain / (1.0 + (candidate.data.input.len() as f64 / 1e4).ln_1p())
    }

    /// Takes out of `candidates` the one that would add most.
    pub fn take_best(&self, candidates: &mut Vec<Arc<Candidate>>) -> Option<Arc<Candidate>> {
        let gains = candidates.iter().map(|candidate| self.gain(candidate)).enumerate();
        let (best, _) = gains.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some(candidates.swap_remove(best))
    }
}

/// The tests that the problem has, and those chosen so far.
#[derive(Default)]
struct TestSet {
    new: Vec<Arc<Candidate>>,
    inputs: HashSet<u64>,
    goals: HashSet<Goal>,
    choices: HashSet<u64>,
    variety: Variety,
}

impl TestSet {
    fn cover(&mut self, test: &Candidate) {
        self.inputs.insert(test.id);
        self.goals.extend(test.goals.iter().cloned());
        self.choices.extend(&test.choices);
        self.variety.add(test);
    }

    fn add(&mut self, test: &Arc<Candidate>) {
        if !self.inputs.contains(&test.id) {
            self.cover(test);
            self.new.push(Arc::clone(test));
        }
    }

    fn open_goals(&self, candidate: &Candidate) -> usize {
        candidate.goals.iter().filter(|goal| !self.goals.contains(goal)).count()
    }

    fn new_choices(&self, candidate: &Candidate) -> usize {
        candidate.choices.iter().filter(|choice| !self.choices.contains(choice)).count()
    }

    /// Takes out of `candidates` the one with the greatest `count`, unless that is 0 for all.
    fn take_most(
        &self,
        candidates: &mut Vec<Arc<Candidate>>,
        count: fn(&Self, &Candidate) -> usize,
    ) -> Option<Arc<Candidate>> {
        let most = candidates.iter().map(|candidate| count(self, candidate)).max().filter(|&most| most > 0)?;
        let mut best: Vec<_> = candidates.extract_if(.., |candidate| count(self, candidate) == most).collect();
        let taken = self.variety.take_best(&mut best);
        candidates.extend(best);
        taken
    }
}

/// Chooses the inputs on which survivors fail, then those that meet open goals, and then others for variety.
pub fn choose(
    runner: &mut TestRunner<'_>,
    factory: &CandidateFactory<'_>,
    corpus: &Corpus,
    fates: &[Fate],
    corners: HashMap<u64, Vec<InputTrait>>,
    agreement: &Agreement<'_>,
) -> Result<Choice> {
    let mut set = TestSet { variety: Variety { further: corners, ..Variety::default() }, ..TestSet::default() };
    for test in &corpus.tests {
        set.cover(test);
    }
    let goals_before = set.goals.clone();
    for witness in fates.iter().filter_map(Fate::witness) {
        set.add(witness);
    }

    let own_tests = factory.problem.tests.len();
    let wants_every_input = corpus.has_every_input && corpus.tests.len() + corpus.candidates.len() <= ENOUGH_TESTS;
    let mut candidates = corpus.candidates.clone();
    candidates.retain(|candidate| !set.inputs.contains(&candidate.id));
    let mut by_lot = draw_lots(&candidates);
    let mut tests_for_choices = 0;
    let mut disagreements = 0;
    while disagreements < MAX_DISAGREEMENTS {
        let has_room = wants_every_input || own_tests + set.new.len() < ENOUGH_TESTS;
        let mut candidate = set.take_most(&mut candidates, TestSet::open_goals);
        // No number of other tests can stand in for these.
        if candidate.is_none() && set.new.len() < ENOUGH_TESTS {
            candidate = set.take_most(&mut candidates, |_, candidate| usize::from(candidate.worst_case.is_some()));
        }
        if candidate.is_none() && has_room && tests_for_choices < TESTS_FOR_CHOICES {
            tests_for_choices += 1;
            candidate = set.take_most(&mut candidates, TestSet::new_choices);
        }
        if candidate.is_none() && has_room {
            candidate = by_lot.pop().or_else(|| set.variety.take_best(&mut candidates));
        }
        let Some(candidate) = candidate else { break };
        if agreement.holds_on(runner, &candidate)? {
            set.add(&candidate);
        } else {
            disagreements += 1;
        }
    }

    let mut gaps: Vec<String> = set.goals.difference(&goals_before).map(|goal| factory.describe(goal)).collect();
    gaps.extend(set.new.iter().filter_map(|test| Some(test.worst_case?.describe().to_owned())));
    gaps.sort();
    set.new.sort_by_key(|test| (test.data.input.len(), test.id));
    Ok(Choice { tests: set.new, gaps })
}

/// A few of `candidates`, taken without regard to their traits, from each common kind of answer in turn.
fn draw_lots(candidates: &[Arc<Candidate>]) -> Vec<Arc<Candidate>> {
    let mut by_kind: BTreeMap<&AnswerKind, Vec<&Arc<Candidate>>> = BTreeMap::new();
    for candidate in candidates {
        by_kind.entry(&candidate.kind).or_default().push(candidate);
    }
    let mut kinds: Vec<Vec<&Arc<Candidate>>> = by_kind.into_values().filter(|kind| kind.len() > COMMON_KIND).collect();
    for kind in &mut kinds {
        // An id is a hash, so this shuffles them.
        kind.sort_by_key(|candidate| candidate.id);
    }
    let in_turn = (0..TESTS_BY_LOT).flat_map(|turn| kinds.iter().map(move |kind| Arc::clone(kind[turn])));
    in_turn.take(TESTS_BY_LOT).collect()
}
