//! An input that could become a test, with the reference's answer and all that it would cover.

use std::sync::OnceLock;
use std::time::Duration;

use super::answer_kind::{AnswerKind, EXAMINED_BYTES};
use super::suspects::AcceptedSolution;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::input::{Bound, Description, InputTrait, WorstCase, hash};
use crate::judge::{JudgedRun, TestData, TestRunner};
use crate::problem::Problem;
use crate::program::WarmPurpose;
use crate::text::quote;
use crate::verdict::Verdict;

pub struct Candidate {
    /// It has its answer.
    pub data: TestData,
    /// A hash of the input.
    pub id: u64,
    /// The CPU time that the reference takes on it.
    pub cost: Duration,
    /// The kind of the answer's first line.
    pub kind: AnswerKind,
    pub goals: Vec<Goal>,
    /// The facts about its input and its answer.
    pub traits: Vec<InputTrait>,
    /// An id for each letter and word of its input, together with the kind of its answer.
    pub choices: Vec<u64>,
    /// The way of making programs slow that it was made for.
    pub worst_case: Option<WorstCase>,
    /// Whether all accepted solutions pass it, once that is known.
    pub is_agreed: OnceLock<bool>,
}

/// Something that a problem's tests must have, if any input does.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Goal {
    Bound(Bound),
    /// A bound that the group with this index has tightened.
    GroupBound(usize, Bound),
    Answer(AnswerKind),
}

/// A group that narrows the description.
pub struct NarrowedGroup {
    pub index: usize,
    pub description: Description,
    pub bounds: Vec<Bound>,
}

/// Turns inputs into candidates.
pub struct CandidateFactory<'a> {
    pub problem: &'a Problem,
    pub reference: &'a AcceptedSolution,
    /// The options and files that every input is run with.
    pub template: &'a TestData,
    pub bounds: Vec<Bound>,
    pub groups: Vec<NarrowedGroup>,
    reference_code: String,
}

impl<'a> CandidateFactory<'a> {
    pub fn new(problem: &'a Problem, reference: &'a AcceptedSolution, template: &'a TestData) -> Result<Self> {
        let mut groups = Vec::new();
        if let Some(whole) = &problem.input {
            for (index, group) in problem.groups.iter().enumerate().filter(|(_, group)| !group.narrowings.is_empty()) {
                let description = whole.narrowed(&group.narrowings)?;
                groups.push(NarrowedGroup { index, bounds: description.bounds_tighter_than(whole), description });
            }
        }
        let bounds = problem.input.as_ref().map(Description::bounds).unwrap_or_default();
        let source = &reference.source;
        let reference_code = source.own_code_files().map(|file| source.text(file)).collect();
        Ok(Self { problem, reference, template, bounds, groups, reference_code })
    }

    /// Has the reference answer a valid input. The inner error is the reference's failed run.
    pub fn answer(&self, runner: &mut TestRunner<'_>, data: TestData) -> Result<Result<Candidate, Box<JudgedRun>>> {
        let limits = self.problem.widest_limits(self.reference.source.language.family());
        let ask = |runner: &mut TestRunner<'_>| runner.run_oracle(&self.reference.program, &data, limits);
        let run = runner.confirmed(WarmPurpose::Searching, ask, |run| run.judgement.verdict != Verdict::Ac)?;
        if run.judgement.verdict != Verdict::Ac {
            return Ok(Err(Box::new(run)));
        }
        self.examine(TestData { answer: Some(run.data.answer), ..data }, run.measured.cpu).map(Ok)
    }

    /// The data of `candidate` as it is to be written. Its answer so far may be from a warm run, and this one is not.
    pub fn with_cold_answer(&self, runner: &mut TestRunner<'_>, candidate: &Candidate) -> Result<TestData> {
        let limits = self.problem.widest_limits(self.reference.source.language.family());
        let unanswered = TestData { answer: None, ..candidate.data.clone() };
        let run = runner.run_oracle(&self.reference.program, &unanswered, limits)?;
        if run.judgement.verdict != Verdict::Ac {
            let message = format!(
                "the reference got {} on an input that it had passed: it {}",
                run.judgement.verdict, run.judgement.message
            );
            return Err(Error::judge(message));
        }
        Ok(TestData { answer: Some(run.data.answer), ..unanswered })
    }

    /// Describes an input that has its answer. One that is a test covers only the groups that it is in.
    pub fn examine(&self, data: TestData, cost: Duration) -> Result<Candidate> {
        let input = data.input.slice(0, usize::MAX).failed_to("read an input")?;
        let answer = data.answer.clone().unwrap_or_default().slice(0, EXAMINED_BYTES).failed_to("read an answer")?;
        let answer = String::from_utf8_lossy(&answer);
        let kinds = AnswerKind::all_of(&answer, &self.reference_code);
        let kind = kinds[0].clone();
        let mut goals: Vec<Goal> = kinds.into_iter().map(Goal::Answer).collect();

        let mut traits = vec![InputTrait { id: hash(("size", input.len().max(1).ilog2())), weight: 1.0 }];
        let mut choices = Vec::new();
        if let Some(facts) = self.problem.input.as_ref().and_then(|whole| whole.facts_of(&input)) {
            traits.extend(facts.traits);
            choices.extend(facts.choices.iter().map(|choice| hash((choice, &kind))));
            goals.extend(self.bounds.iter().copied().filter(|&bound| facts.reached.contains(bound)).map(Goal::Bound));
        }
        for group in &self.groups {
            let is_outside = |name: &String| !self.problem.groups[group.index].patterns.matches(name);
            if data.test_name.as_ref().is_some_and(is_outside) {
                continue;
            }
            let Some(reached) = group.description.reached_by(&input) else { continue };
            let own = group.bounds.iter().filter(|&&bound| reached.contains(bound));
            goals.extend(own.map(|&bound| Goal::GroupBound(group.index, bound)));
            traits.push(InputTrait { id: hash(("group", group.index)), weight: 3.0 });
        }
        traits.extend(traits_of_answer(&answer));
        // A fact is worth a test for each kind of answer that can go with it.
        for fact in &mut traits {
            fact.id = hash((fact.id, &kind));
        }
        Ok(Candidate {
            data,
            id: hash(&input),
            cost,
            kind,
            goals,
            traits,
            choices,
            worst_case: None,
            is_agreed: OnceLock::new(),
        })
    }

    /// Says what a test has that meets `goal`.
    pub fn describe(&self, goal: &Goal) -> String {
        match goal {
            Goal::Answer(kind) => kind.to_string(),
            Goal::Bound(bound) => self.problem.input.as_ref().map(|whole| whole.describe(*bound)).unwrap_or_default(),
            Goal::GroupBound(index, bound) => {
                let group = self.groups.iter().find(|group| group.index == *index);
                let what = group.map(|group| group.description.describe(*bound)).unwrap_or_default();
                format!("{what} in the group {}", quote(&self.problem.groups[*index].name))
            }
        }
    }
}

fn traits_of_answer(answer: &str) -> Vec<InputTrait> {
    let mut words = answer.split_whitespace();
    let mut facts = vec![hash(("words", words.clone().count().max(1).ilog2()))];
    match words.next().and_then(|first| first.parse::<i128>().ok()) {
        Some(small @ 0..=4) => facts.push(hash(("answer", small))),
        Some(number) => facts.push(hash(("answer's digits", number.unsigned_abs().ilog10()))),
        None => {}
    }
    facts.into_iter().map(|id| InputTrait { id, weight: 1.0 }).collect()
}
