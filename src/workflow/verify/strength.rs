//! Signs that a problem's tests are weak: bounds that none of them reaches, and answers that are nearly all alike.

use std::collections::{BTreeMap, HashMap};

use super::some_of;
use super::soundness::Findings;
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};
use crate::input::{Bound, Description, ReachedBounds};
use crate::judge::{Judge, TestData, TestRunner, Validity};
use crate::problem::{Problem, Test};
use crate::store::Digest;
use crate::text::{count, quote};
use crate::units::KIB;

/// The answers are nearly all alike if at least this share of them are the same, among at least so many tests.
const ALIKE_SHARE: f64 = 0.85;
const LEAST_ALIKE_TESTS: usize = 3;
/// Longer answers are taken to differ.
const MAX_COMPARED_BYTES: u64 = 64 * KIB;
/// So many inputs at a bound are offered to the validator programs.
const TRIES: u64 = 5;

/// What one test adds.
pub struct TestSummary {
    /// By the index of a group that narrows the description. Without an index, it is for the whole problem.
    reached: Vec<(Option<usize>, ReachedBounds)>,
    /// A hash of its answer, if that is short, and the test's name.
    answer: Option<(String, String)>,
}

impl TestSummary {
    pub fn of(problem: &Problem, test: &Test, input: &Blob) -> Result<Self> {
        let mut reached = Vec::new();
        if let Some(whole) = &problem.input {
            let input = input.slice(0, usize::MAX).cannot("read", &test.input)?;
            reached.extend(whole.reached_by(&input).map(|bounds| (None, bounds)));
            for (index, group) in problem.groups.iter().enumerate() {
                if !group.narrowings.is_empty() && group.patterns.matches(&test.name) {
                    reached.extend(
                        whole.narrowed(&group.narrowings)?.reached_by(&input).map(|bounds| (Some(index), bounds)),
                    );
                }
            }
        }
        let answer = test.read_answer()?;
        let is_compared =
            problem.check.is_single_run() && !test.options.is_answer_unknown && answer.len() <= MAX_COMPARED_BYTES;
        let mut hash = None;
        if is_compared {
            let text = answer.slice(0, usize::MAX).failed_to("read an answer")?;
            hash = Some((Digest::default().add(text.trim_ascii()).hex(), test.name.clone()));
        }
        Ok(Self { reached, answer: hash })
    }
}

/// What all tests have together.
#[derive(Default)]
pub struct Strength {
    reached: BTreeMap<Option<usize>, ReachedBounds>,
    /// By the hash of an answer, the first test that has it, and how many do.
    answers: HashMap<String, (String, usize)>,
}

impl Strength {
    pub fn add(&mut self, test: TestSummary) {
        for (group, bounds) in test.reached {
            self.reached.entry(group).or_default().add(&bounds);
        }
        if let Some((hash, name)) = test.answer {
            self.answers.entry(hash).or_insert((name, 0)).1 += 1;
        }
    }

    pub fn alike_answers(&self, problem: &Problem) -> Result<Option<String>> {
        let Some((name, alike)) = self.answers.values().max_by_key(|(_, alike)| *alike) else { return Ok(None) };
        let all = problem.tests.len();
        let Some(test) = problem.tests.iter().find(|test| test.name == *name) else { return Ok(None) };
        let answer = test.read_clean_answer(problem.test_format())?.slice(0, 200).failed_to("read an answer")?;
        // A checker that works the answer out for itself needs only empty files.
        let is_placeholder = answer.trim_ascii().is_empty() && problem.check.checker.is_some();
        if *alike < LEAST_ALIKE_TESTS || (*alike as f64) < ALIKE_SHARE * all as f64 || is_placeholder {
            return Ok(None);
        }
        let answer = if answer.trim_ascii().is_empty() {
            "an empty answer".to_owned()
        } else {
            format!("the answer {}", quote(answer.trim_ascii()))
        };
        Ok(Some(format!("the answers are nearly all alike: {alike} of {all} tests have {answer}")))
    }

    /// Warns of each bound that a valid input can reach and no test does.
    pub fn report_bounds(&self, judge: &Judge<'_>, findings: &mut Findings) -> Result<()> {
        let problem = judge.problem;
        let Some(whole) = &problem.input else { return Ok(()) };
        let mut runner = judge.runner();
        let mut reached_count = 0;
        let warnings_before = findings.warnings.len();
        for (group, reached) in &self.reached {
            let group = group.map(|index| &problem.groups[index]);
            let narrowed = group.map(|group| whole.narrowed(&group.narrowings)).transpose()?;
            let description = narrowed.as_ref().unwrap_or(whole);
            let bounds = if narrowed.is_some() { description.bounds_tighter_than(whole) } else { whole.bounds() };
            let mut missed = Vec::new();
            for bound in bounds {
                if reached.contains(bound) {
                    reached_count += 1;
                } else if is_within_reach(&mut runner, description, bound)? {
                    let nearest =
                        description.nearest_to(bound, reached).map(|nearest| format!(" (the nearest is {nearest})"));
                    missed.push(description.describe(bound) + &nearest.unwrap_or_default());
                }
            }
            if !missed.is_empty() {
                let place = group.map(|group| format!(" of the group {}", quote(&group.name))).unwrap_or_default();
                findings.warnings.push(format!(
                    "bounds that no test{place} reaches: {}; `pansa harden --write` adds them",
                    some_of(&missed)
                ));
            }
        }
        if findings.warnings.len() == warnings_before && reached_count > 0 {
            findings
                .proved
                .push(format!("some test reaches each bound that pansa can reach ({})", count(reached_count, "bound")));
        }
        Ok(())
    }
}

fn is_within_reach(runner: &mut TestRunner<'_>, description: &Description, bound: Bound) -> Result<bool> {
    for seed in 0..TRIES {
        let Some(text) = description.generate_at(bound, seed) else { return Ok(false) };
        if let Validity::Valid =
            runner.run_validators(&TestData { input: Blob::Memory(text), ..TestData::default() })?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
