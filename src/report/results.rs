//! `results.json`: every mark, and what stands behind it. Fields may be added, but never changed.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::grade::Found;
use super::json::{self, SCHEMA};
use crate::workflow::grade::{Change, Column, Gradebook, Mark};

#[derive(Serialize)]
struct Student<'a> {
    id: &'a str,
    name: &'a str,
    total: Option<f64>,
    flags: Vec<String>,
    results: Vec<Backed<'a>>,
}

#[derive(Serialize)]
struct Backed<'a> {
    #[serde(flatten)]
    check: json::Check<'a>,
    source_sha256: &'a Option<String>,
    tests_sha256: &'a str,
    compiler: &'a Option<String>,
    r#override: Option<Value>,
}

fn backed<'a>((mark, problem): (&'a Mark, &'a Column)) -> Backed<'a> {
    let mut check = json::check(&mark.report);
    check.score = mark.points();
    let r#override = mark
        .overridden
        .as_ref()
        .map(|it| json!({"score": it.score, "reason": it.reason, "judged_score": mark.report.points()}));
    Backed {
        check,
        source_sha256: &mark.source_sha256,
        tests_sha256: &problem.tests_sha256,
        compiler: &mark.compiler,
        r#override,
    }
}

/// A student at a time, since a large class's document is too large to hold.
pub fn write(book: &Gradebook, changes: Option<&[Change]>, sink: &mut dyn Write) -> io::Result<()> {
    let head = [
        ("pansa", json!(env!("CARGO_PKG_VERSION"))),
        ("shard", json!(book.shard)),
        ("max_total", json!(book.max_total())),
        ("problems", json!(book.problems)),
        ("warnings", json!(book.warnings)),
    ];
    let change = |it: &Change| json!({"id": it.student, "problem": it.problem, "before": it.before, "after": it.after});
    write!(sink, "{{\"schema\":{SCHEMA},")?;
    for (key, value) in head.into_iter().chain(changes.map(|changes| ("changed", changes.iter().map(change).collect())))
    {
        write!(sink, "\"{key}\":{},", json::text(&value).trim_end())?;
    }
    write!(sink, "\"students\":[")?;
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

pub fn dry_run(students: &[Found], warnings: &[String]) -> Value {
    let student = |found: &Found| {
        let files = found.files.iter().map(|(problem, file)| match file {
            Ok(file) => json!({"problem": problem, "solution": file, "verdict": null, "message": ""}),
            Err((verdict, why)) => json!({"problem": problem, "solution": null, "verdict": verdict, "message": why}),
        });
        json!({"id": found.id, "name": found.name, "flags": found.flags, "files": files.collect::<Vec<_>>()})
    };
    json!({"schema": SCHEMA, "warnings": warnings, "students": students.iter().map(student).collect::<Vec<_>>()})
}
