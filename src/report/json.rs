//! The JSON documents. Fields may be added here, but never changed or removed.

use std::fmt::Write;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::list::Sample;
use crate::batch::Report;
use crate::diagnostic::Error;
use crate::exec::Protection;
use crate::hint::Hint;
use crate::judge::{Credit, GroupScore, TestResult};
use crate::problem::{Limits, Problem};
use crate::text::defuse_commands;
use crate::units::KIB;
use crate::verdict::Verdict;
use crate::workflow::doctor::{self, Diagnosis};
use crate::workflow::generate::Outcome;
use crate::workflow::stress::{self, End};
use crate::workflow::verify::{Row, Verification};

pub const SCHEMA: u32 = 1;

/// One line, in which nothing can act on a terminal or a CI log.
pub fn text(document: &impl Serialize) -> String {
    let plain = serde_json::to_string(document)
        .unwrap_or_else(|error| json!({"schema": SCHEMA, "error": error.to_string()}).to_string());
    let mut safe = String::with_capacity(plain.len() + 1);
    for letter in defuse_commands(&plain, "\\u005b").chars() {
        let _ = match letter {
            '\u{7F}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                write!(safe, "\\u{:04x}", letter as u32)
            }
            _ => safe.write_char(letter),
        };
    }
    safe + "\n"
}

pub fn error(error: &Error) -> Value {
    json!({"schema": SCHEMA, "error": error.to_string()})
}

#[derive(Serialize)]
pub struct Check<'a> {
    schema: u32,
    problem: &'a str,
    solution: &'a str,
    language: &'a str,
    verdict: Verdict,
    pub score: Option<f64>,
    max_score: f64,
    isolation: &'a [Protection],
    limits: Value,
    message: &'a str,
    compiler_output: &'a str,
    hints: &'a [Hint],
    shrunk: Option<Value>,
    groups: &'a [GroupScore],
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    verdict: Verdict,
    cpu_ms: Option<f64>,
    wall_ms: Option<f64>,
    memory_kib: Option<u64>,
    close: bool,
    message: &'a str,
    credit: Option<Credit>,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn limits(limits: Limits) -> Value {
    json!({"time_ms": milliseconds(limits.time), "memory_kib": limits.memory / KIB, "output_kib": limits.output / KIB})
}

fn test(test: &TestResult) -> Test<'_> {
    Test {
        name: &test.name,
        verdict: test.verdict,
        cpu_ms: test.measured.map(|it| milliseconds(it.cpu)),
        wall_ms: test.measured.map(|it| milliseconds(it.wall)),
        memory_kib: test.measured.map(|it| it.memory / KIB),
        close: test.measured.is_some_and(|it| it.close),
        message: &test.message,
        credit: test.credit,
    }
}

pub fn check(report: &Report) -> Check<'_> {
    Check {
        schema: SCHEMA,
        problem: &report.problem,
        solution: &report.solution,
        language: &report.language,
        verdict: report.verdict,
        score: report.points(),
        max_score: report.score.max,
        isolation: &report.isolation,
        limits: limits(report.limits),
        message: &report.message,
        compiler_output: &report.output,
        hints: &report.hints,
        shrunk: report.shrunk.as_ref().map(|it| json!({"input": it.input, "message": it.result.message})),
        groups: if report.points().is_some() { &report.score.groups } else { &[] },
        tests: report.tests.iter().map(test).collect(),
    }
}

pub fn verify(problems: &[Verification]) -> Value {
    let solution = |row: &Row| json!({"expected": row.expected, "ok": row.faults.is_empty(), "remembered": row.is_remembered, "result": check(&row.report)});
    let problem = |found: &Verification| {
        let solutions: Vec<Value> = found.rows.iter().map(solution).collect();
        json!({"problem": found.problem, "ok": found.faults.is_empty(), "faults": found.faults, "warnings": found.warnings, "solutions": solutions})
    };
    let ok = problems.iter().all(|found| found.faults.is_empty());
    json!({"schema": SCHEMA, "ok": ok, "problems": problems.iter().map(problem).collect::<Vec<_>>()})
}

pub fn generate(problem: &Problem, outcome: &Outcome, written: bool) -> Value {
    let changes: Vec<Value> = outcome
        .changes
        .iter()
        .map(|change| json!({"path": change.path.to_string_lossy(), "new": change.is_new}))
        .collect();
    let faults: Vec<String> = outcome.faults.iter().map(super::generate::describe).collect();
    json!({"schema": SCHEMA, "problem": problem.id, "written": written, "changes": changes, "faults": faults, "orphans": outcome.orphans})
}

pub fn stress(outcome: &stress::Outcome, saved: Option<&std::path::Path>) -> Value {
    let input = match &outcome.end {
        End::Found(failure, ..) | End::OracleFailed(failure, _) => failure.case.input.slice(0, usize::MAX).ok(),
        End::Survived | End::NotCompiled(_) => None,
    };
    json!({
        "schema": SCHEMA,
        "found": matches!(outcome.end, End::Found(..)),
        "runs": outcome.runs,
        "seed": outcome.seed,
        "verdict": super::stress::verdict(outcome),
        "input": input.as_deref().map(String::from_utf8_lossy),
        "message": super::stress::message(outcome),
        "hints": outcome.hints,
        "search_ms": milliseconds(outcome.elapsed),
        "size_cap": outcome.cap,
        "saved": saved.map(|path| path.to_string_lossy()),
    })
}

pub fn doctor(found: &Diagnosis) -> Value {
    let finding =
        |it: &doctor::Finding| json!({"name": it.name, "ok": it.ok, "detail": it.detail, "remedy": it.remedy});
    let list = |findings: &[doctor::Finding]| findings.iter().map(finding).collect::<Vec<_>>();
    json!({"schema": SCHEMA, "isolation": found.isolation, "cgroup": found.cgroup, "protections": list(&found.protections), "toolchains": list(&found.toolchains)})
}

fn facts(problem: &Problem) -> Value {
    json!({"id": problem.id, "title": problem.title, "source": problem.source, "limits": limits(problem.limits.of("")), "tests": problem.tests.len()})
}

pub fn list(problems: &[Problem]) -> Value {
    json!({"schema": SCHEMA, "problems": problems.iter().map(facts).collect::<Vec<_>>()})
}

pub fn statement(problem: &Problem, statement: Option<&str>, samples: &[Sample]) -> Value {
    let sample = |it: &Sample| json!({"name": it.name, "input": it.input.lines, "answer": it.answer.lines});
    json!({"schema": SCHEMA, "problem": facts(problem), "statement": statement, "samples": samples.iter().map(sample).collect::<Vec<_>>()})
}
