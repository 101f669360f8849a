//! Works out what programs would earn that do not even try to solve the problem.

use super::output::{judge_output, whole};
use super::result::{RunData, TestResult};
use super::score::Score;
use super::test_data::TestData;
use crate::blob::Blob;
use crate::compare::{SearchMode, example_of_pattern, sought_lines};
use crate::diagnostic::Result;
use crate::problem::{Problem, Test};
use crate::text::list_first;
use crate::units::format_decimal;
use crate::verdict::Verdict;

/// Nobody pastes more answers than this into a program.
const MAX_PASTED_BYTES: usize = 64 * 1024;
const NAMED_TESTS: usize = 3;

/// A program that solves nothing, and ends with exit code 0.
enum Freeloader {
    Silent,
    Echoing,
    /// It prints this text, which holds the answers of all tests, whatever its input is.
    Reciting(Blob),
}

impl Freeloader {
    fn output(&self, data: &TestData) -> Blob {
        match self {
            Self::Silent => Blob::default(),
            Self::Echoing => data.input.clone(),
            Self::Reciting(answers) => answers.clone(),
        }
    }

    fn description(&self) -> &'static str {
        match self {
            Self::Silent => "prints nothing",
            Self::Echoing => "echoes its input",
            Self::Reciting(_) => "prints every answer",
        }
    }

    fn remedy(&self) -> &'static str {
        match self {
            Self::Silent => "give such a test an `answer`",
            Self::Echoing => "look for something that is not in the input",
            Self::Reciting(_) => "forbid another test's answer with `never`",
        }
    }
}

/// A warning for each kind of freeloader that would earn points. Tests that a checker judges are taken as failed.
pub fn freeloader_warnings(problem: &Problem) -> Result<Vec<String>> {
    let is_for_assignment = problem.tests.iter().any(|test| problem.check.is_for_assignment(test));
    if !is_for_assignment || !problem.check.is_single_run() {
        return Ok(Vec::new());
    }
    let mut warnings = Vec::new();
    for freeloader in [Freeloader::Silent, Freeloader::Echoing, Freeloader::Reciting(every_answer(problem)?)] {
        let results: Vec<TestResult> =
            problem.tests.iter().map(|test| result_on(problem, test, &freeloader)).collect::<Result<_>>()?;
        let (score, _) = Score::of(problem, "", &results.iter().map(Some).collect::<Vec<_>>());
        if score.points > 0.0 {
            warnings.push(format!(
                "a program that {} would earn {} of {} points, since it passes {}; {}",
                freeloader.description(),
                format_decimal(score.points, 2),
                format_decimal(score.max, 2),
                passed_tests(&results),
                freeloader.remedy()
            ));
        }
    }
    Ok(warnings)
}

fn result_on(problem: &Problem, test: &Test, freeloader: &Freeloader) -> Result<TestResult> {
    let criteria = problem.check.criteria(&test.options);
    let mut verdict = Verdict::Wa;
    if criteria.exit.allows(0) && !problem.check.uses_checker(&test.options) {
        let data = TestData::read(test, problem)?;
        let output = freeloader.output(&data);
        let mut run_data = RunData { output, rules: Some(criteria.rules), ..RunData::before_run(&data) };
        verdict = judge_output(problem, &mut run_data, criteria)?.verdict;
    }
    Ok(TestResult::bare(&test.name, verdict, String::new()))
}

/// The distinct answers, one after another. In place of a pattern, there is a text that it matches.
fn every_answer(problem: &Problem) -> Result<Blob> {
    let mut answers: Vec<Vec<u8>> = Vec::new();
    let mut room = MAX_PASTED_BYTES;
    for test in &problem.tests {
        let mut answer = whole(&test.read_clean_answer(problem.test_format())?)?;
        if problem.check.criteria(&test.options).rules.search == Some(SearchMode::Regex) {
            answer = sought_lines(&answer).flat_map(|line| [example_of_pattern(line), vec![b'\n']]).flatten().collect();
        }
        if answer.len() <= room && !answers.contains(&answer) {
            room -= answer.len();
            answers.push(answer);
        }
    }
    Ok(Blob::Memory(answers.join(&b'\n')))
}

fn passed_tests(results: &[TestResult]) -> String {
    let passed = results.iter().filter(|result| result.verdict == Verdict::Ac);
    let names: Vec<&str> = passed.map(|result| result.name.as_str()).collect();
    list_first(&names, NAMED_TESTS)
}
