//! Makes the inputs that suspects are tried on, and that new tests are chosen from.
//!
//! It begins with the inputs that are aimed at something, such as a bound. After those it goes in rounds, which mix
//! fresh inputs with variations of the earlier ones that had something new.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::agreement::Agreement;
use super::answer_kind::AnswerKind;
use super::candidate::{Candidate, CandidateFactory};
use super::{Clock, no_source_of_inputs};
use crate::batch::{Event, in_order};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::input::{Bound, Description, InputPlan, InputTrait, NotableValues, Random, Scale, Shape, WorstCase, hash};
use crate::judge::{DrawnInput, EntryInputs, InputSource, Judge, OwnInputs, TestData, TestRunner, Validity};
use crate::mutation;
use crate::problem::Recipe;
use crate::text::count;
use crate::units::{KIB, MIB};
use crate::workflow::Context;
use crate::workflow::stress::is_model;

/// The shares of the budget at which the aimed inputs end at the latest, and at which the rounds do.
const AIMED_END: f64 = 0.35;
const ROUNDS_END: f64 = 0.2;
/// A description with no more inputs than this is searched whole.
const MAX_LISTED_INPUTS: usize = 1500;
const ROUNDS: usize = 50;
const ROUND_LENGTH: usize = 120;
/// The caps on the sizes of fresh inputs. One that is listed twice is twice as likely.
const SIZES: [u32; 14] = [1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 20, 40, 100, 300];
/// A longer input is not varied, and is kept only if it has something new.
const SMALL_BYTES: u64 = 4 * KIB;
const MAX_KEPT_BYTES: u64 = 256 * MIB;

/// Where a problem's inputs can come from.
pub struct Sources<'a> {
    description: Option<&'a Description>,
    /// The validator and the `generators`, where there is no description.
    own: Option<OwnInputs<'a>>,
    entries: Option<EntryInputs<'a>>,
}

impl<'a> Sources<'a> {
    pub fn new(judge: &'a Judge<'a>) -> Result<Self> {
        let problem = judge.problem;
        let mut sources = Self { description: problem.input.as_ref(), own: None, entries: None };
        match sources.description {
            Some(description) => description.check_can_generate()?,
            None => sources.own = Some(OwnInputs::new(judge)?).filter(OwnInputs::can_draw),
        }
        let seeded: Vec<&Recipe> = problem.recipes.iter().filter(|recipe| recipe.has_seeded_program()).collect();
        if !seeded.is_empty() {
            sources.entries = Some(EntryInputs::new(judge, &seeded)?);
        }
        sources.main()?;
        Ok(sources)
    }

    /// The source that most inputs come from, and that shrinks them.
    pub fn main(&self) -> Result<&dyn InputSource> {
        match (self.description, &self.own, &self.entries) {
            (Some(description), _, _) => Ok(description),
            (_, Some(own), _) => Ok(own),
            (_, _, Some(entries)) => Ok(entries),
            _ => Err(no_source_of_inputs()),
        }
    }
}

/// How one input is to be made.
enum Draw<'a> {
    Listed(Vec<u8>),
    AtBound(&'a Description, Bound),
    Worst(&'a Description, WorstCase),
    Fresh(&'a dyn InputSource, InputPlan),
    Varied(&'a Description, Arc<Candidate>),
}

#[derive(Default)]
pub struct Corpus {
    /// The problem's own tests.
    pub tests: Vec<Arc<Candidate>>,
    /// Different inputs that are no tests yet.
    pub candidates: Vec<Arc<Candidate>>,
    /// Whether the tests and the candidates are all the inputs that the description allows.
    pub has_every_input: bool,
    /// By their kind of answer, the small inputs that had a trait which none before them had.
    novel: BTreeMap<AnswerKind, Vec<Arc<Candidate>>>,
    known_inputs: HashSet<u64>,
    known_traits: HashSet<u64>,
    kept_bytes: u64,
}

/// What the jobs need to make inputs.
struct CorpusMaker<'m> {
    context: Context<'m>,
    judge: &'m Judge<'m>,
    factory: &'m CandidateFactory<'m>,
    agreement: &'m Agreement<'m>,
    notable: NotableValues,
    clock: Clock,
}

impl Corpus {
    pub fn build(
        context: Context<'_>,
        judge: &Judge<'_>,
        factory: &CandidateFactory<'_>,
        sources: &Sources<'_>,
        agreement: &Agreement<'_>,
        seed: u64,
        clock: Clock,
    ) -> Result<Self> {
        let problem = judge.problem;
        let mut corpus = Self::default();
        for (test, &cost) in
            problem.tests.iter().zip(&factory.reference.times).filter(|(test, _)| is_model(problem, test))
        {
            let known = Arc::new(factory.examine(TestData::read(test, problem)?, cost)?);
            corpus.known_inputs.insert(known.id);
            corpus.learn_from(&known);
            corpus.tests.push(known);
        }

        let notable = mutation::notable_values(&factory.reference.source);
        let maker = CorpusMaker { context, judge, factory, agreement, notable, clock };
        let mut random = Random(seed);
        let listed = sources.description.and_then(|description| description.all_inputs(MAX_LISTED_INPUTS));
        maker.add(&mut corpus, &aimed_draws(factory, sources)?, random.next(), AIMED_END)?;
        if let Some(mut inputs) = listed {
            // If time runs out, those that were made are a fair sample.
            random.shuffle(&mut inputs);
            let draws: Vec<Draw<'_>> = inputs.into_iter().map(Draw::Listed).collect();
            corpus.has_every_input = maker.add(&mut corpus, &draws, 0, AIMED_END)?;
        } else {
            for round in 0..ROUNDS {
                let draws = (0..ROUND_LENGTH).map(|_| corpus.next_draw(factory, sources, &mut random));
                let draws = draws.collect::<Result<Vec<Draw<'_>>>>()?;
                if !maker.add(&mut corpus, &draws, random.next(), if round == 0 { AIMED_END } else { ROUNDS_END })? {
                    break;
                }
            }
        }
        if corpus.candidates.is_empty() && !corpus.has_every_input && agreement.disagreements().is_empty() {
            let error = Error::judge("no new input was found that the validator accepts");
            return Err(error.help("say in `input` what the validator demands, or give a larger `--budget`"));
        }
        Ok(corpus)
    }

    fn next_draw<'a>(
        &self,
        factory: &'a CandidateFactory<'_>,
        sources: &'a Sources<'_>,
        random: &mut Random,
    ) -> Result<Draw<'a>> {
        // Each kind of answer gets as many variations as any other, however rare it is.
        if let Some(description) = sources.description
            && let Some(parents) = self.novel.values().nth(random.below(self.novel.len()))
            && !random.one_in(3)
        {
            return Ok(Draw::Varied(description, Arc::clone(&parents[random.below(parents.len())])));
        }
        let size = random.pick(&SIZES);
        let scale = if random.one_in(3) { Scale::AllUpTo(size) } else { Scale::UpTo(size) };
        let source: &dyn InputSource =
            match (&sources.entries, factory.groups.get(random.below(4 * factory.groups.len()))) {
                (Some(entries), _) if random.one_in(40) => entries,
                (_, Some(group)) => &group.description,
                _ => sources.main()?,
            };
        Ok(Draw::Fresh(source, InputPlan { scale, shape: Shape::Mixed }))
    }

    /// Takes note of the traits of `candidate`. Returns whether any was new.
    fn learn_from(&mut self, candidate: &Arc<Candidate>) -> bool {
        let known_before = self.known_traits.len();
        self.known_traits.extend(candidate.traits.iter().map(|fact| fact.id));
        self.known_traits.extend(candidate.goals.iter().map(hash));
        let is_novel = self.known_traits.len() > known_before;
        if is_novel && candidate.data.input.len() <= SMALL_BYTES {
            self.novel.entry(candidate.kind.clone()).or_default().push(Arc::clone(candidate));
        }
        is_novel
    }

    fn keep(&mut self, candidate: Candidate) {
        let bytes = candidate.data.input.len() + candidate.data.answer.as_ref().map_or(0, Blob::len);
        let is_small = candidate.data.input.len() <= SMALL_BYTES && bytes <= 16 * SMALL_BYTES;
        if !self.known_inputs.insert(candidate.id) || (!is_small && self.kept_bytes + bytes > MAX_KEPT_BYTES) {
            return;
        }
        let candidate = Arc::new(candidate);
        if self.learn_from(&candidate) || is_small || candidate.worst_case.is_some() {
            self.kept_bytes += bytes;
            self.candidates.push(candidate);
        }
    }
}

/// The inputs at the bounds, the classic worst cases, and the largest ones in each shape.
fn aimed_draws<'a>(factory: &'a CandidateFactory<'_>, sources: &'a Sources<'_>) -> Result<Vec<Draw<'a>>> {
    let main = sources.main()?;
    let mut draws: Vec<Draw<'a>> = (0..5).map(|index| Draw::Fresh(main, InputPlan::nth(index))).collect();
    if let Some(description) = sources.description {
        draws.extend(factory.bounds.iter().map(|&bound| Draw::AtBound(description, bound)));
        draws.extend(description.worst_cases().into_iter().map(|case| Draw::Worst(description, case)));
    }
    for group in &factory.groups {
        draws.extend(group.bounds.iter().map(|&bound| Draw::AtBound(&group.description, bound)));
        draws.push(Draw::Fresh(&group.description, InputPlan::nth(1)));
    }
    draws.extend((5..16).map(|index| Draw::Fresh(main, InputPlan::nth(index))));
    Ok(draws)
}

impl CorpusMaker<'_> {
    /// Makes `draws` until the share `end` of the budget is spent. Returns whether it has made them all.
    fn add(&self, corpus: &mut Corpus, draws: &[Draw<'_>], seed: u64, end: f64) -> Result<bool> {
        (self.context.listener)(Event::Working(&format!(
            "making inputs · {}",
            count(corpus.candidates.len(), "input")
        )));
        let known_inputs = corpus.known_inputs.clone();
        let start_job = || {
            let mut runner = self.judge.runner();
            let known_inputs = &known_inputs;
            move |index: usize| self.make(&mut runner, &draws[index], Random(seed ^ index as u64).next(), known_inputs)
        };
        let stopped = in_order(draws.len(), self.context.jobs, start_job, Result::is_err, |_, made| {
            match made {
                Ok(Some(candidate)) => corpus.keep(candidate),
                Ok(None) => {}
                Err(error) => return ControlFlow::Break(Err(error)),
            }
            if self.clock.is_before(end) { ControlFlow::Continue(()) } else { ControlFlow::Break(Ok(false)) }
        });
        stopped.unwrap_or(Ok(true))
    }

    fn make(
        &self,
        runner: &mut TestRunner<'_>,
        draw: &Draw<'_>,
        seed: u64,
        known: &HashSet<u64>,
    ) -> Result<Option<Candidate>> {
        let Some(data) = self.valid_input(runner, draw, seed)? else { return Ok(None) };
        if known.contains(&hash(data.input.slice(0, usize::MAX).failed_to("read an input")?)) {
            return Ok(None);
        }
        let input = data.input.clone();
        let mut candidate = match self.factory.answer(runner, data)? {
            Ok(candidate) => candidate,
            Err(failed_run) => {
                self.agreement.note(0, &input, &failed_run);
                return Ok(None);
            }
        };
        if let Draw::Worst(_, case) = draw {
            candidate.worst_case = Some(*case);
        }
        // A small change has given another kind of answer, so this input lies at the edge between the two.
        if let Draw::Varied(_, parent) = draw
            && parent.kind != candidate.kind
        {
            let size = candidate.data.input.len().max(1).ilog2() / 2;
            candidate.traits.push(InputTrait { id: hash((&parent.kind, &candidate.kind, size)), weight: 2.0 });
        }
        Ok(Some(candidate))
    }

    fn valid_input(&self, runner: &mut TestRunner<'_>, draw: &Draw<'_>, seed: u64) -> Result<Option<TestData>> {
        let template = self.factory.template;
        let text = match draw {
            Draw::Fresh(source, plan) => {
                let DrawnInput::Valid(data) = source.draw(runner, template, seed, *plan)? else { return Ok(None) };
                return Ok(Some(data));
            }
            Draw::Listed(text) => Some(text.clone()),
            Draw::AtBound(description, bound) => description.generate_at(*bound, seed),
            Draw::Worst(description, case) => description.worst_input(*case),
            Draw::Varied(description, parent) => {
                let text = parent.data.input.slice(0, usize::MAX).failed_to("read an input")?;
                description.vary(&text, &self.notable, &mut Random(seed))
            }
        };
        let Some(text) = text else { return Ok(None) };
        let data = template.with_input(Blob::Memory(text));
        Ok(matches!(runner.validate(&data)?, Validity::Valid).then_some(data))
    }
}
