//! The JSON documents. Fields may be added here, but never changed or removed.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::list::Sample;
use crate::batch::Report;
use crate::blob::Blob;
use crate::diagnostic::Error;
use crate::exec::Protection;
use crate::hint::Hint;
use crate::judge::{Credit, GroupScore, Measurements, TestResult};
use crate::problem::{self, Problem};
use crate::text::defuse_commands;
use crate::units::KIB;
use crate::verdict::Verdict;
use crate::workflow::doctor::{Diagnosis, DoctorCheck};
use crate::workflow::stress::StressEnd;
use crate::workflow::verify::{SolutionResult, Verification};
use crate::workflow::{generate, run, stress};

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

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn lossy(bytes: &Blob) -> String {
    String::from_utf8_lossy(&bytes.slice(0, usize::MAX).unwrap_or_default()).into_owned()
}

fn name(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// What any command prints when it ends without a result.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    schema: u32,
    error: String,
}

pub fn error(error: &Error) -> Failure {
    Failure { schema: SCHEMA, error: error.to_string() }
}

#[derive(Serialize, JsonSchema)]
struct Limits {
    time_ms: f64,
    memory_kib: u64,
    output_kib: u64,
}

fn limits(limits: problem::Limits) -> Limits {
    Limits { time_ms: milliseconds(limits.time), memory_kib: limits.memory / KIB, output_kib: limits.output / KIB }
}

#[derive(Serialize, JsonSchema)]
struct Figures {
    cpu_ms: Option<f64>,
    wall_ms: Option<f64>,
    memory_kib: Option<u64>,
    /// So near the time limit that another machine might judge otherwise.
    close: bool,
}

fn figures(measured: Option<Measurements>) -> Figures {
    Figures {
        cpu_ms: measured.map(|it| milliseconds(it.cpu)),
        wall_ms: measured.map(|it| milliseconds(it.wall)),
        memory_kib: measured.map(|it| it.memory / KIB),
        close: measured.is_some_and(|it| it.close),
    }
}

/// One solution on one problem.
#[derive(Serialize, JsonSchema)]
pub struct Check<'a> {
    schema: u32,
    problem: &'a str,
    solution: &'a str,
    language: &'a str,
    verdict: Verdict,
    /// Null after a judge error.
    pub score: Option<f64>,
    /// Null where scores have no bound.
    max_score: Option<f64>,
    /// Only what was really in force.
    isolation: &'a [Protection],
    limits: Limits,
    message: &'a str,
    compiler_output: &'a str,
    hints: &'a [Hint],
    shrunk: Option<Shrunk<'a>>,
    groups: &'a [GroupScore],
    tests: Vec<Test<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Shrunk<'a> {
    input: &'a str,
    message: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Test<'a> {
    name: &'a str,
    verdict: Verdict,
    #[serde(flatten)]
    figures: Figures,
    message: &'a str,
    credit: Option<Credit>,
}

fn test(test: &TestResult) -> Test<'_> {
    Test {
        name: &test.name,
        verdict: test.verdict,
        figures: figures(test.measured),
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
        max_score: Some(report.score.max).filter(|max| max.is_finite()),
        isolation: &report.isolation,
        limits: limits(report.limits),
        message: &report.message,
        compiler_output: &report.output,
        hints: &report.hints,
        shrunk: report.shrunk.as_ref().map(|it| Shrunk { input: &it.input, message: &it.result.message }),
        groups: if report.points().is_some() { &report.score.groups } else { &[] },
        tests: report.tests.iter().map(test).collect(),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Run<'a> {
    schema: u32,
    /// Null if it ended well. Its output is not judged.
    verdict: Option<Verdict>,
    message: &'a str,
    output: String,
    stderr: String,
    #[serde(flatten)]
    figures: Figures,
    limits: Limits,
    compiler_output: &'a str,
    hints: &'a [Hint],
}

pub fn run(outcome: &run::RunOutcome) -> Run<'_> {
    Run {
        schema: SCHEMA,
        verdict: outcome.failure.as_ref().map(|failure| failure.verdict),
        message: outcome.failure.as_ref().map_or("", |failure| &failure.message),
        output: lossy(&outcome.case.output),
        stderr: String::from_utf8_lossy(&outcome.case.stderr).into_owned(),
        figures: figures(outcome.measured),
        limits: limits(outcome.limits),
        compiler_output: &outcome.compiler_output,
        hints: &outcome.hints,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Verify<'a> {
    schema: u32,
    ok: bool,
    problems: Vec<Verified<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Verified<'a> {
    problem: &'a str,
    ok: bool,
    faults: &'a [String],
    warnings: &'a [String],
    solutions: Vec<Solution<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Solution<'a> {
    expected: &'a [Verdict],
    ok: bool,
    /// Whether the result is that of an earlier run.
    remembered: bool,
    result: Check<'a>,
}

pub fn verify<'a>(problems: &'a [Verification]) -> Verify<'a> {
    let solution = |row: &'a SolutionResult| Solution {
        expected: &row.expected,
        ok: row.faults.is_empty(),
        remembered: row.is_remembered,
        result: check(&row.report),
    };
    let problem = |found: &'a Verification| Verified {
        problem: &found.problem,
        ok: found.faults.is_empty(),
        faults: &found.faults,
        warnings: &found.warnings,
        solutions: found.rows.iter().map(solution).collect(),
    };
    Verify {
        schema: SCHEMA,
        ok: problems.iter().all(|found| found.faults.is_empty()),
        problems: problems.iter().map(problem).collect(),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Generate<'a> {
    schema: u32,
    problem: &'a str,
    written: bool,
    changes: Vec<Change>,
    faults: Vec<String>,
    orphans: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Change {
    path: String,
    new: bool,
}

pub fn generate<'a>(problem: &'a Problem, outcome: &'a generate::GenerateOutcome, written: bool) -> Generate<'a> {
    Generate {
        schema: SCHEMA,
        problem: &problem.id,
        written,
        changes: outcome.changes.iter().map(|change| Change { path: name(&change.path), new: change.is_new }).collect(),
        faults: outcome.faults.iter().map(super::generate::describe).collect(),
        orphans: &outcome.orphans,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Stress<'a> {
    schema: u32,
    found: bool,
    runs: usize,
    seed: u64,
    verdict: Verdict,
    input: Option<String>,
    message: String,
    hints: &'a [Hint],
    search_ms: f64,
    size_cap: Option<u32>,
    saved: Option<String>,
}

pub fn stress<'a>(outcome: &'a stress::StressOutcome, saved: Option<&Path>) -> Stress<'a> {
    let input = match &outcome.end {
        StressEnd::Found(failure, ..) | StressEnd::OracleFailed(failure, _) => Some(lossy(&failure.case.input)),
        StressEnd::Survived | StressEnd::NotCompiled(_) => None,
    };
    Stress {
        schema: SCHEMA,
        found: matches!(outcome.end, StressEnd::Found(..)),
        runs: outcome.runs,
        seed: outcome.seed,
        verdict: super::stress::verdict(outcome),
        input,
        message: super::stress::message(outcome),
        hints: &outcome.hints,
        search_ms: milliseconds(outcome.elapsed),
        size_cap: outcome.cap,
        saved: saved.map(name),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Doctor<'a> {
    schema: u32,
    isolation: &'a [Protection],
    cgroup: Option<u8>,
    protections: &'a [DoctorCheck],
    toolchains: &'a [DoctorCheck],
}

pub fn doctor(found: &Diagnosis) -> Doctor<'_> {
    let Diagnosis { isolation, cgroup, protections, toolchains, .. } = found;
    Doctor { schema: SCHEMA, isolation, cgroup: *cgroup, protections, toolchains }
}

#[derive(Serialize, JsonSchema)]
pub struct Facts {
    id: String,
    title: Option<String>,
    source: Option<String>,
    limits: Limits,
    tests: usize,
}

fn facts(problem: &Problem) -> Facts {
    let Problem { id, title, source, .. } = problem;
    Facts {
        id: id.clone(),
        title: title.clone(),
        source: source.clone(),
        limits: limits(problem.limits.of("")),
        tests: problem.tests.len(),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Lines {
    name: String,
    input: Vec<String>,
    answer: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum List {
    All { schema: u32, problems: Vec<Facts> },
    One { schema: u32, problem: Facts, statement: Option<String>, samples: Vec<Lines> },
}

pub fn list(problems: &[Problem]) -> List {
    List::All { schema: SCHEMA, problems: problems.iter().map(facts).collect() }
}

pub fn statement(problem: &Problem, statement: Option<&str>, samples: &[Sample]) -> List {
    let lines =
        |it: &Sample| Lines { name: it.name.clone(), input: it.input.lines.clone(), answer: it.answer.lines.clone() };
    List::One {
        schema: SCHEMA,
        problem: facts(problem),
        statement: statement.map(str::to_owned),
        samples: samples.iter().map(lines).collect(),
    }
}

/// The files or folders that a command made.
#[derive(Serialize, JsonSchema)]
pub struct Written<'a> {
    schema: u32,
    paths: Vec<String>,
    warnings: &'a [String],
}

pub fn written<'a>(paths: &[PathBuf], warnings: &'a [String]) -> Written<'a> {
    Written { schema: SCHEMA, paths: paths.iter().map(|path| name(path)).collect(), warnings }
}
