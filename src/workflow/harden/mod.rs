//! `pansa harden`: looks for wrong programs that a problem's tests accept, and for tests that would reject them.
//!
//! 1. `suspects` gathers the programs: the accepted solutions, their mutants, and the pool.
//! 2. `corpus` makes some thousand inputs, and has the reference answer them.
//! 3. `hunt` judges each suspect on the tests, and looks in the corpus for an input on which it fails.
//! 4. `choose` picks the new tests: those inputs, and then others for what no test covers.

mod agreement;
mod answer_kind;
mod candidate;
mod choose;
mod corpus;
mod hunt;
mod pool;
mod rarity;
mod suspects;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::agreement::Agreement;
pub use self::agreement::Disagreement;
use self::candidate::CandidateFactory;
use self::corpus::{Corpus, Sources};
use self::hunt::{Catch, Fate, Hunt};
use self::suspects::{Origin, Suspect};
use super::Context;
use super::add::{self, TestName};
use super::placement::{self, PlacedTest};
use super::stress::InputTemplate;
use crate::batch::{Batch, Event, ResultStore};
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::judge::{Judge, MachineLock};
use crate::problem::Problem;
use crate::text::count;
use crate::verdict::Verdict;

/// New tests are called `harden-01` and so on.
const TEST_WORD: &str = "harden";

pub struct HardenRequest<'a> {
    pub problem: &'a Problem,
    /// Files, and folders or zips of submissions, that may hold wrong programs.
    pub pool: &'a [PathBuf],
    pub budget: Duration,
    pub seed: u64,
}

/// What became of some programs. Each is counted once.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The tests reject these.
    pub rejected: usize,
    /// These pass the tests, and fail on another input.
    pub survived: usize,
    /// No input was found on which these fail. Most of them are as right as the reference.
    pub undecided: usize,
    /// These do not compile, or are the same program as another.
    pub unusable: usize,
    /// The budget ended before these were judged.
    pub untried: usize,
}

impl Tally {
    /// How many were judged.
    pub fn judged(self) -> usize {
        self.rejected + self.survived + self.undecided
    }
}

/// A wrong program that the tests accept, and the proof that it is wrong.
pub struct Survivor {
    /// The program, or the solution that it is a mutant of.
    pub solution: String,
    /// For a mutant, the line and what was changed there.
    pub change: Option<(usize, String)>,
    pub input: Blob,
    pub verdict: Verdict,
    pub message: String,
}

#[derive(Default)]
pub struct HardenOutcome {
    pub mutants: Tally,
    pub pool: Tally,
    pub survivors: Vec<Survivor>,
    pub disagreements: Vec<Disagreement>,
    /// What no test has yet, and a new one would, like "n = 100000".
    pub gaps: Vec<String>,
    pub new_tests: Vec<PlacedTest>,
    /// How many inputs the search had to choose from.
    pub inputs: usize,
    /// Whether those were all the inputs that the description allows.
    pub has_every_input: bool,
    pub seed: u64,
    pub elapsed: Duration,
    pub warnings: Vec<String>,
}

/// The budget, which each step may use up to a certain share of.
#[derive(Clone, Copy)]
struct Clock {
    start: Instant,
    budget: Duration,
}

impl Clock {
    /// The moment when this share of the budget is spent.
    fn at(self, share: f64) -> Instant {
        self.start + self.budget.mul_f64(share)
    }

    fn is_before(self, share: f64) -> bool {
        Instant::now() < self.at(share)
    }

    /// The same clock with what is left of its budget, but at least half.
    fn restarted(self) -> Self {
        Self { start: Instant::now(), budget: self.budget.saturating_sub(self.start.elapsed()).max(self.budget / 2) }
    }
}

/// Works out the new tests, without writing them.
pub fn harden(context: Context<'_>, request: &HardenRequest<'_>) -> Result<HardenOutcome> {
    let problem = request.problem;
    let clock = Clock { start: Instant::now(), budget: request.budget };
    let mut outcome = HardenOutcome { seed: request.seed, ..HardenOutcome::default() };
    problem.require_reference()?;
    if !problem.tests.is_empty() || !problem.recipes.is_empty() {
        problem.require_tests()?;
    }
    let template = InputTemplate::choose(problem, &add::new_test(problem, TestName::Numbered(TEST_WORD), &[])?)?;
    outcome.warnings.extend(template.warning.clone());

    (context.listener)(Event::Working("building"));
    let machine = MachineLock::new(context.jobs);
    let judge = Judge::new(problem, context.toolchains, &machine);
    let store = ResultStore::Off;
    let batch = Batch::new(&judge, &store);
    let sources = Sources::new(&judge)?;
    let accepted = suspects::accepted_solutions(context, &batch, &mut outcome.warnings)?;
    let suspects = suspects::gather(context, request, &accepted, &mut outcome.warnings)?;

    let search_clock = clock.restarted();
    let factory = CandidateFactory::new(problem, &accepted[0], &template.data)?;
    let agreement = Agreement::new(&accepted);
    let corpus = Corpus::build(context, &judge, &factory, &sources, &agreement, request.seed, search_clock)?;
    let hunt = Hunt::new(context, &batch, &factory, &corpus, &sources, &agreement, request.seed, search_clock);
    let Catch { fates, corners } = hunt.run(&suspects, &accepted)?;

    (context.listener)(Event::Working("choosing tests"));
    let mut runner = judge.runner();
    let choice = choose::choose(&mut runner, &factory, &corpus, &fates, corners, &agreement)?;
    outcome.warnings.extend(runner.junk_warning());
    outcome.gaps = choice.gaps;
    if template.fits_new_test {
        for candidate in choice.tests {
            let data = factory.with_cold_answer(&mut runner, &candidate)?;
            let placed = placement::place(&mut runner, TEST_WORD, &data, &outcome.new_tests)?;
            outcome.new_tests.push(placed);
        }
        outcome.warnings.extend(placement::warnings(problem, &outcome.new_tests));
    }
    outcome.add_fates(&suspects, fates);
    outcome.disagreements = agreement.disagreements();
    outcome.inputs = corpus.candidates.len();
    outcome.has_every_input = corpus.has_every_input;
    outcome.elapsed = clock.start.elapsed();
    Ok(outcome)
}

/// Fails if a new test would be run in another way than the inputs that were tried.
pub fn require_room_for_tests(problem: &Problem) -> Result<()> {
    problem.require_writable()?;
    let new_test = add::new_test(problem, TestName::Numbered(TEST_WORD), &[])?;
    InputTemplate::choose(problem, &new_test)?.require_fit(&new_test, "--write")
}

impl HardenOutcome {
    fn add_fates(&mut self, suspects: &[Suspect<'_>], fates: Vec<Fate>) {
        for (suspect, fate) in suspects.iter().zip(fates) {
            let tally = match suspect.origin {
                Origin::Mutant(..) => &mut self.mutants,
                Origin::Real(_) => &mut self.pool,
                Origin::Accepted(_) => continue,
            };
            match fate {
                Fate::Untried => tally.untried += 1,
                Fate::Unusable => tally.unusable += 1,
                Fate::Rejected => tally.rejected += 1,
                Fate::Undecided | Fate::Stalls(_) => tally.undecided += 1,
                Fate::Fails(failure) => {
                    tally.survived += 1;
                    self.survivors.push(Survivor {
                        solution: suspect.name.clone(),
                        change: suspect.change(),
                        input: failure.witness.data.input.clone(),
                        verdict: failure.judgement.verdict,
                        message: failure.judgement.message,
                    });
                }
            }
        }
        // Real programs come first, and then each file's mutants from top to bottom.
        self.survivors.sort_by_cached_key(|survivor| {
            (survivor.change.is_some(), survivor.solution.clone(), survivor.change.clone())
        });
        let untried = self.mutants.untried + self.pool.untried;
        if untried > 0 {
            self.warnings
                .push(format!("the budget left {} untried; give a larger `--budget`", count(untried, "program")));
        }
    }
}

fn no_source_of_inputs() -> Error {
    Error::input("there is nothing to make inputs from").help(
        "describe them with `input` in problem.toml; a testlib validator or a generator that takes a seed serves too",
    )
}
