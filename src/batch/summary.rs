//! The result of judging one solution on one problem.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Error;
use crate::exec::Protection;
use crate::hint::Hint;
use crate::judge::{Measurements, Score, TestResult};
use crate::problem::{Limits, Problem};
use crate::program::{CompileError, Language};
use crate::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub problem: String,
    pub solution: String,
    pub language: String,
    pub limits: Limits,
    pub verdict: Verdict,
    pub score: Score,
    pub isolation: Vec<Protection>,
    /// Why no test ran, and what the compiler printed.
    pub message: String,
    pub output: String,
    pub tests: Vec<TestResult>,
    /// A smaller input that fails as the deciding test does.
    pub shrunk: Option<ShrunkInput>,
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShrunkInput {
    pub input: String,
    pub result: TestResult,
}

impl Report {
    /// Of a solution that has not run, and so has no points.
    pub fn new(problem: &Problem, solution: &str, language: &Language) -> Self {
        Self {
            problem: problem.id.clone(),
            solution: solution.to_owned(),
            language: language.id.clone(),
            limits: problem.widest_limits(language.limits_key()),
            verdict: Verdict::Skip,
            score: Score::zero(problem),
            isolation: Vec::new(),
            message: String::new(),
            output: String::new(),
            tests: Vec::new(),
            shrunk: None,
            hints: Vec::new(),
        }
    }

    /// Where there was nothing to judge.
    pub fn unjudged(problem: &Problem, verdict: Verdict, message: String) -> Self {
        Self { verdict, message, ..Self::new(problem, "", &Language::default()) }
    }

    /// Why it is not accepted, in one line.
    pub fn reason(&self) -> String {
        match self.deciding_test() {
            Some(test) if test.message.is_empty() => format!("{} on {}", test.verdict.meaning(), test.name),
            Some(test) => format!("on {}: {}", test.name, test.message),
            None => self.message.clone(),
        }
    }

    pub fn with_tests(
        self,
        problem: &Problem,
        language: &Language,
        selected: &[usize],
        tests: Vec<TestResult>,
    ) -> Self {
        let mut results = vec![None; problem.tests.len()];
        selected.iter().zip(&tests).for_each(|(&index, test)| results[index] = Some(test));
        let (score, fault) = Score::of(problem, language.limits_key(), &results);
        let verdict =
            Verdict::overall(tests.iter().map(|test| test.verdict).chain(fault.as_ref().map(|_| Verdict::Je)));
        Self { verdict, score, tests, message: fault.unwrap_or_default(), ..self }
    }

    pub fn not_compiled(self, failure: CompileError) -> Self {
        Self { verdict: Verdict::Ce, message: failure.message, output: failure.output, ..self }
    }

    pub fn broken(self, error: &Error) -> Self {
        Self { verdict: Verdict::Je, message: error.to_string(), output: error.output.clone(), ..self }
    }

    /// None after a judge error, which must never pass for a mark.
    pub fn points(&self) -> Option<f64> {
        (!matches!(self.verdict, Verdict::Je | Verdict::Ambiguous)).then_some(self.score.points)
    }

    /// The test that gave the overall verdict.
    pub fn deciding_test(&self) -> Option<&TestResult> {
        self.tests.iter().find(|test| test.verdict == self.verdict && test.verdict.is_failure())
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.tests.iter().filter(|test| test.verdict == verdict).count()
    }

    pub fn peak(&self) -> Option<Measurements> {
        Measurements::peak(self.tests.iter().filter_map(|test| test.measured))
    }
}
