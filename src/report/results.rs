//! `results.json`: every mark, and what stands behind it. Fields may be added, but never changed.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::grade::MatchedStudent;
use super::json::{self, SCHEMA};
use crate::verdict::Verdict;
use crate::workflow::grade::{Column, Gradebook, Mark, MarkChange, Shard};

#[derive(Serialize, JsonSchema)]
struct Student<'a> {
    id: &'a str,
    name: &'a str,
    total: Option<f64>,
    flags: Vec<String>,
    results: Vec<Backed<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Backed<'a> {
    #[serde(flatten)]
    check: json::Check<'a>,
    source_sha256: &'a Option<String>,
    tests_sha256: &'a str,
    compiler: &'a Option<String>,
    r#override: Option<ByHand<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ByHand<'a> {
    score: f64,
    reason: &'a str,
    judged_score: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
struct Changed<'a> {
    id: &'a str,
    problem: &'a str,
    before: Option<f64>,
    after: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Results<'a> {
    schema: u32,
    pansa: &'a str,
    shard: Shard,
    max_total: f64,
    problems: &'a [Column],
    warnings: &'a [String],
    /// Since the last run; not in `results.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<Vec<Changed<'a>>>,
    // Last, so that the students can be written after the rest.
    students: Vec<Student<'a>>,
}

fn backed<'a>((mark, problem): (&'a Mark, &'a Column)) -> Backed<'a> {
    let mut check = json::check(&mark.report);
    check.score = mark.points();
    let r#override = mark.overridden.as_ref().map(|it| ByHand {
        score: it.score,
        reason: &it.reason,
        judged_score: mark.report.points(),
    });
    Backed {
        check,
        source_sha256: &mark.source_sha256,
        tests_sha256: &problem.tests_sha256,
        compiler: &mark.compiler,
        r#override,
    }
}

/// A student at a time, since a large class's document is too large to hold.
pub fn write<'a>(book: &'a Gradebook, changes: Option<&'a [MarkChange]>, sink: &mut dyn Write) -> io::Result<()> {
    let change =
        |it: &'a MarkChange| Changed { id: &it.student, problem: &it.problem, before: it.before, after: it.after };
    let head = Results {
        schema: SCHEMA,
        pansa: env!("CARGO_PKG_VERSION"),
        shard: book.shard,
        max_total: book.max_total(),
        problems: &book.problems,
        warnings: &book.warnings,
        changed: changes.map(|changes| changes.iter().map(change).collect()),
        students: Vec::new(),
    };
    write!(sink, "{}", json::text(&head).trim_end_matches("]}\n"))?;
    for (index, student) in book.students.iter().enumerate() {
        let results = student.marks.iter().zip(&book.problems).map(backed).collect();
        let document = Student {
            id: &student.id,
            name: &student.name,
            total: book.total(student),
            flags: book.notes(student),
            results,
        };
        write!(sink, "{}\n{}", if index == 0 { "" } else { "," }, json::text(&document).trim_end())?;
    }
    writeln!(sink, "\n]}}")
}

#[derive(Serialize, JsonSchema)]
pub struct DryRun<'a> {
    schema: u32,
    warnings: &'a [String],
    students: Vec<Sender<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Sender<'a> {
    id: &'a str,
    name: &'a str,
    flags: &'a [String],
    files: Vec<Match<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Match<'a> {
    problem: &'a str,
    solution: Option<&'a str>,
    verdict: Option<Verdict>,
    message: &'a str,
}

pub fn dry_run<'a>(students: &'a [MatchedStudent], warnings: &'a [String]) -> DryRun<'a> {
    let student = |found: &'a MatchedStudent| {
        let files = found.files.iter().map(|(problem, file)| match file {
            Ok(file) => Match { problem, solution: Some(file), verdict: None, message: "" },
            Err((verdict, why)) => Match { problem, solution: None, verdict: Some(*verdict), message: why },
        });
        Sender { id: &found.id, name: &found.name, flags: &found.flags, files: files.collect() }
    };
    DryRun { schema: SCHEMA, warnings, students: students.iter().map(student).collect() }
}
