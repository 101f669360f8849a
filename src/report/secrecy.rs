//! What a student may see. A program can signal through anything that it influences, so of a
//! hidden test only the verdict is left.

use crate::batch::Report;
use crate::judge::TestResult;
use crate::verdict::Verdict;

const JUDGE_FAILED: &str = "the judge failed, through no fault of yours; tell your teacher";

pub fn test(test: &TestResult) -> TestResult {
    match (test.verdict, test.visible) {
        // A broken checker's words may quote its source, or an answer.
        (Verdict::Je, visible) => {
            TestResult { visible, ..TestResult::not_run(&test.name, Verdict::Je, JUDGE_FAILED.into()) }
        }
        (_, true) => TestResult {
            message: test.for_student.clone().unwrap_or_else(|| test.message.clone()),
            remarks: String::new(),
            ..test.clone()
        },
        (verdict, false) => TestResult::not_run(&test.name, verdict, String::new()),
    }
}

pub fn report(whole: &Report) -> Report {
    let is_broken = whole.verdict == Verdict::Je;
    let may_hint = whole.deciding_test().is_none_or(|test| test.visible) && !is_broken;
    Report {
        problem: whole.problem.clone(),
        solution: whole.solution.clone(),
        language: whole.language.clone(),
        limits: whole.limits,
        verdict: whole.verdict,
        score: whole.score.clone(),
        isolation: whole.isolation.clone(),
        message: if is_broken { JUDGE_FAILED.into() } else { whole.message.clone() },
        output: if is_broken { String::new() } else { whole.output.clone() },
        tests: whole.tests.iter().map(test).collect(),
        shrunk: None,
        hints: if may_hint { whole.hints.clone() } else { Vec::new() },
    }
}
