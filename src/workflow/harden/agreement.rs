//! Makes sure that all accepted solutions agree on an input, before its answer is trusted.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::candidate::Candidate;
use super::suspects::AcceptedSolution;
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::judge::{JudgedRun, TestRunner};
use crate::sync::lock;
use crate::verdict::Verdict;

/// A valid input on which a solution that the problem calls right is not accepted.
#[derive(Clone)]
pub struct Disagreement {
    pub solution: String,
    /// Whether that is the reference, which has crashed, broken a limit, or not been accepted with its own answer.
    pub is_reference: bool,
    pub input: Blob,
    pub verdict: Verdict,
    pub message: String,
}

pub struct Agreement<'a> {
    /// The reference comes first.
    solutions: &'a [AcceptedSolution],
    /// By the solution's index, the shortest input so far.
    shortest: Mutex<BTreeMap<usize, Disagreement>>,
}

impl<'a> Agreement<'a> {
    pub fn new(solutions: &'a [AcceptedSolution]) -> Self {
        Self { solutions, shortest: Mutex::default() }
    }

    /// Whether every accepted solution passes `candidate`. The reference runs again too, since the checker has not yet
    /// seen its output, and since it may not print the same each time.
    pub fn holds_on(&self, runner: &mut TestRunner<'_>, candidate: &Candidate) -> Result<bool> {
        if let Some(&known) = candidate.is_agreed.get() {
            return Ok(known);
        }
        let mut all_pass = true;
        for (index, solution) in self.solutions.iter().enumerate() {
            let limits = runner.judge.problem.widest_limits(solution.source.language.family());
            let run = runner.evaluate(&solution.program, &candidate.data, limits)?;
            if run.judgement.verdict != Verdict::Ac {
                self.note(index, &candidate.data.input, &run);
                all_pass = false;
                break;
            }
        }
        Ok(*candidate.is_agreed.get_or_init(|| all_pass))
    }

    /// Takes note of the failed run of the solution with this index.
    pub fn note(&self, index: usize, input: &Blob, run: &JudgedRun) {
        let mut shortest = lock(&self.shortest);
        if shortest.get(&index).is_some_and(|known| known.input.len() <= input.len()) {
            return;
        }
        let disagreement = Disagreement {
            solution: self.solutions[index].name.clone(),
            is_reference: index == 0,
            input: input.clone(),
            verdict: run.judgement.verdict,
            message: run.judgement.message.clone(),
        };
        shortest.insert(index, disagreement);
    }

    /// One for each solution that has failed.
    pub fn disagreements(&self) -> Vec<Disagreement> {
        lock(&self.shortest).values().cloned().collect()
    }
}
