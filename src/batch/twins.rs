//! Packages put one test into several groups by links. Such a test needs to run only once.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::judge::TestResult;
use crate::problem::{Problem, Test};
use crate::verdict::Verdict;

#[derive(Default)]
pub struct Twins {
    /// For each test that has a twin, the first of them.
    first: HashMap<usize, usize>,
    results: HashMap<usize, OnceLock<TestResult>>,
}

impl Twins {
    pub fn of(problem: &Problem, language: &str, is_wanted: bool) -> Self {
        let (mut twins, mut seen) = (Self::default(), HashMap::new());
        let terms = |test: &Test| {
            format!("{:?}", (test.options.terms(), &test.options.files, problem.limits_of(&test.name, language)))
        };
        for (index, test) in problem.tests.iter().enumerate().filter(|_| is_wanted && problem.package().is_some()) {
            let first = *seen.entry((&test.input, &test.answer, terms(test))).or_insert(index);
            if first != index {
                twins.first.extend([(first, first), (index, first)]);
                twins.results.entry(first).or_default();
            }
        }
        twins
    }

    fn slot(&self, test: usize) -> Option<&OnceLock<TestResult>> {
        self.results.get(self.first.get(&test)?)
    }

    pub fn recall(&self, test: usize) -> Option<TestResult> {
        self.slot(test)?.get().cloned()
    }

    pub fn note(&self, test: usize, result: &TestResult) {
        if let Some(slot) = self.slot(test).filter(|_| result.verdict != Verdict::Skip) {
            slot.get_or_init(|| result.clone());
        }
    }
}
