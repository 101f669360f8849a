//! Judges each suspect on the tests, and looks for an input on which one that they accept fails.
//!
//! Such an input is a witness. Most mutants that pass the tests are right, so no witness for them exists. The search
//! therefore goes in rounds, in each of which every open suspect gets more inputs than in the last.

mod suspect_search;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use self::suspect_search::SuspectSearch;
use super::Clock;
use super::agreement::Agreement;
use super::candidate::{Candidate, CandidateFactory};
use super::choose::{ENOUGH_TESTS, Variety};
use super::corpus::{Corpus, Sources};
use super::rarity::{self, FailureRecord};
use super::suspects::{AcceptedSolution, Suspect};
use crate::batch::{Batch, Event, try_in_order};
use crate::diagnostic::{Error, Result};
use crate::input::InputTrait;
use crate::judge::{Judgement, TestRunner};
use crate::sync::lock;
use crate::units::KIB;
use crate::workflow::Context;

/// The shares of the budget at which each step ends at the latest.
const SURVEY_END: f64 = 0.82;
const CLIMBING_END: f64 = 0.85;
const PRUNING_END: f64 = 0.87;
const CONFIRMING_END: f64 = 0.9;
/// The search leaves this share to the survey of corners, if that is needed.
const SURVEY_SHARE: f64 = 0.14;
/// Building leaves this share to the later rounds of the search.
const LATER_ROUNDS_SHARE: f64 = 0.1;
/// The inputs that each suspect gets in the first round. They are the most varied ones.
const FIRST_ROUND: usize = 24;
/// So many more inputs are ordered by their variety.
const ORDERED_INPUTS: usize = 150;
/// A longer input comes after the first round, since it takes long and makes a poor witness.
const SHORT_BYTES: u64 = 20 * KIB;
/// The tests that a suspect meets first take the reference this long together.
const QUICK_TESTS_TIME: Duration = Duration::from_millis(100);

/// What has become of a suspect.
#[derive(Clone, Default)]
pub enum Fate {
    #[default]
    Untried,
    /// It does not compile, or is the same program as another.
    Unusable,
    Rejected,
    Undecided,
    /// It takes far longer than the original on this input, but has not been given the whole time limit.
    Stalls(Arc<Candidate>),
    Fails(Failure),
}

#[derive(Clone)]
pub struct Failure {
    pub witness: Arc<Candidate>,
    pub judgement: Judgement,
}

impl Fate {
    /// The input that a test should have, for the sake of this suspect.
    pub fn witness(&self) -> Option<&Arc<Candidate>> {
        match self {
            Self::Stalls(witness) | Self::Fails(Failure { witness, .. }) => Some(witness),
            _ => None,
        }
    }
}

/// What a hunt has found.
pub struct Catch {
    /// One for each suspect.
    pub fates: Vec<Fate>,
    /// By the id of an input, a trait for each corner of the problem that it lies in.
    pub corners: HashMap<u64, Vec<InputTrait>>,
}

/// What the jobs share.
pub struct Hunt<'h, 'a> {
    context: Context<'h>,
    batch: &'h Batch<'a>,
    factory: &'h CandidateFactory<'h>,
    sources: &'h Sources<'h>,
    agreement: &'h Agreement<'h>,
    seed: u64,
    clock: Clock,
    /// The share of the budget at which the search ends.
    search_end: f64,
    /// The corpus, in the order in which it is tried.
    inputs: Vec<Arc<Candidate>>,
    /// The indexes of the problem's tests, from the quickest to the slowest, and how many of them are quick.
    tests: Vec<usize>,
    quick_tests: usize,
    /// One witness serves many suspects, so those that are known are tried first.
    witnesses: Mutex<Vec<Arc<Candidate>>>,
    /// The hashes of the programs that have been built.
    built: Mutex<HashSet<String>>,
}

impl<'h, 'a> Hunt<'h, 'a> {
    #[expect(clippy::too_many_arguments)]
    pub fn new(
        context: Context<'h>,
        batch: &'h Batch<'a>,
        factory: &'h CandidateFactory<'h>,
        corpus: &Corpus,
        sources: &'h Sources<'h>,
        agreement: &'h Agreement<'h>,
        seed: u64,
        clock: Clock,
    ) -> Self {
        let times = &factory.reference.times;
        let mut tests: Vec<usize> = (0..times.len()).collect();
        tests.sort_by_key(|&test| times[test]);
        let mut total = Duration::ZERO;
        let is_quick = |&&test: &&usize| {
            total += times[test] + Duration::from_millis(1);
            total <= QUICK_TESTS_TIME
        };
        let quick_tests = tests.iter().take_while(is_quick).count().max(1).min(tests.len());
        let inputs = in_search_order(corpus);
        let (witnesses, built) = (Mutex::default(), Mutex::default());
        let search_end = if times.len() < ENOUGH_TESTS { SURVEY_END - SURVEY_SHARE } else { SURVEY_END };
        Self {
            context,
            batch,
            factory,
            sources,
            agreement,
            seed,
            clock,
            search_end,
            inputs,
            tests,
            quick_tests,
            witnesses,
            built,
        }
    }

    pub fn run(&self, suspects: &[Suspect<'_>], accepted: &[AcceptedSolution]) -> Result<Catch> {
        for solution in accepted {
            lock(&self.built).insert(solution.program.digest()?.hex());
        }
        let searches: Vec<Mutex<SuspectSearch<'_>>> =
            suspects.iter().map(|suspect| Mutex::new(SuspectSearch::new(suspect))).collect();
        self.for_each("judging wrong programs", &searches, self.search_end - LATER_ROUNDS_SHARE, |runner, search| {
            search.begin(self, runner)?;
            search.advance(self, runner, FIRST_ROUND)
        })?;

        let mut reach = FIRST_ROUND;
        while reach < self.inputs.len() && self.clock.is_before(self.search_end) {
            reach *= 3;
            let label = format!("searching {} inputs for each", reach.min(self.inputs.len()));
            self.for_each(&label, &searches, self.search_end, |runner, search| search.advance(self, runner, reach))?;
            // This is after the second round, so that slow tests do not keep the easy witnesses from being found.
            self.for_each("judging on the slow tests", &searches, self.search_end, |_, search| {
                search.meet_slow_tests(self)
            })?;
        }
        self.for_each("judging on the slow tests", &searches, self.search_end, |_, search| {
            search.meet_slow_tests(self)
        })?;

        self.for_each("looking for slow inputs", &searches, CLIMBING_END, |runner, search| search.climb(self, runner))?;
        let corners = if self.tests.len() < ENOUGH_TESTS { self.survey_corners(&searches)? } else { HashMap::new() };
        self.prune_witnesses(&searches)?;
        self.for_each("confirming timeouts", &searches, CONFIRMING_END, |runner, search| {
            search.confirm_stall(self, runner)
        })?;
        Ok(Catch { fates: searches.iter().map(|search| lock(search).fate.clone()).collect(), corners })
    }

    /// Runs each wrong program on ever more inputs, until it proves to fail often.
    fn survey_corners(&self, searches: &[Mutex<SuspectSearch<'_>>]) -> Result<HashMap<u64, Vec<InputTrait>>> {
        let mut reach = FIRST_ROUND / 2;
        while reach < 3 * self.inputs.len() && self.clock.is_before(SURVEY_END) {
            self.for_each("looking for rare failures", searches, SURVEY_END, |runner, search| {
                search.survey(self, runner, reach)
            })?;
            reach *= 3;
        }
        let records: Vec<FailureRecord> = searches.iter().map(|search| lock(search).record.clone()).collect();
        Ok(rarity::corner_traits(&records, &self.inputs))
    }

    /// Does `work` for one search after another on all jobs, until the share `end` of the budget is spent.
    fn for_each(
        &self,
        label: &str,
        searches: &[Mutex<SuspectSearch<'_>>],
        end: f64,
        work: impl Fn(&mut TestRunner<'a>, &mut SuspectSearch<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        (self.context.listener)(Event::Started(label, searches.len()));
        let start_job = || {
            let mut runner = self.batch.judge.runner();
            let work = &work;
            move |index: usize| {
                if self.clock.is_before(end) { work(&mut runner, &mut lock(&searches[index])) } else { Ok(()) }
            }
        };
        try_in_order(searches.len(), self.context.jobs, start_job, |_, ()| {
            (self.context.listener)(Event::Advanced);
            Ok::<(), Error>(())
        })
    }

    /// Drops each witness whose suspects all fail on other witnesses too. The first ones were found for the plainest
    /// mistakes, and so are the most likely to go.
    fn prune_witnesses(&self, searches: &[Mutex<SuspectSearch<'_>>]) -> Result<()> {
        (self.context.listener)(Event::Working("dropping needless inputs"));
        let mut runner = self.batch.judge.runner();
        let all = lock(&self.witnesses).clone();
        let mut kept = all.clone();
        'witnesses: for witness in &all {
            let others: Vec<_> = kept.iter().filter(|other| other.id != witness.id).cloned().collect();
            let mut moves = Vec::new();
            // The suspects that came first include the one that this witness was found for, which is the hardest to move.
            for search in
                searches.iter().filter(|search| lock(search).fate.witness().is_some_and(|own| own.id == witness.id))
            {
                match lock(search).fate_on_any(self, &mut runner, &others, PRUNING_END)? {
                    Some(fate) => moves.push((search, fate)),
                    None => continue 'witnesses,
                }
            }
            for (search, fate) in moves {
                lock(search).fate = fate;
            }
            kept = others;
        }
        Ok(())
    }
}

/// The most varied short inputs, then the long ones, and then the rest.
fn in_search_order(corpus: &Corpus) -> Vec<Arc<Candidate>> {
    let (mut short, long): (Vec<_>, Vec<_>) =
        corpus.candidates.iter().cloned().partition(|candidate| candidate.data.input.len() <= SHORT_BYTES);
    let mut variety = Variety::default();
    for test in &corpus.tests {
        variety.add(test);
    }
    let mut ordered = Vec::new();
    while ordered.len() < ORDERED_INPUTS
        && let Some(best) = variety.take_best(&mut short)
    {
        variety.add(&best);
        ordered.push(best);
    }
    let first_round = FIRST_ROUND.min(ordered.len());
    ordered[..first_round].sort_by_key(|candidate| candidate.data.input.len());
    ordered.splice(first_round..first_round, long);
    ordered.extend(short);
    ordered
}
