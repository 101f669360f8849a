//! Grades a class, or joins the shards of one.

mod book;
mod marker;
mod merge;
mod paper;
mod state;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub use book::{Column, Gradebook, GradedStudent, Mark, Shard};
use marker::Marker;
pub use merge::merge;
use paper::Paper;
pub use state::{GradingFolder, LastRun};

use super::Context;
use crate::batch::{Event, try_in_order};
use crate::class::{Class, Matcher, Overrides};
use crate::diagnostic::{IoResultExt, Result};
use crate::judge::MachineLock;
use crate::problem::Problem;
use crate::store::Digest;

/// What a run had to do.
#[derive(Default)]
pub struct GradingStats {
    /// Solutions for which anything was compiled or run.
    pub judged: usize,
    /// The time of all jobs, added up.
    pub busy: Duration,
}

/// A mark that differs from the last run's.
pub struct MarkChange {
    pub student: String,
    pub problem: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

pub fn grade(
    context: Context<'_>,
    class: &Class,
    problems: &[Problem],
    shard: Shard,
    state: &GradingFolder,
) -> Result<(Gradebook, GradingStats)> {
    let Context { toolchains, jobs, listener } = context;
    state.drop_book();
    listener(Event::Working("reading the tests"));
    let papers = problems.iter().map(|problem| Paper::new(problem, toolchains)).collect::<Result<Vec<_>>>()?;
    let orders: Vec<usize> = (0..class.students.len()).filter(|&order| shard.has(order)).collect();
    let (matcher, machine) = (Matcher { problems, languages: &toolchains.languages }, MachineLock::new(jobs));
    let (judged, busy_micros) = (AtomicUsize::new(0), AtomicU64::new(0));
    let worker = || {
        let mut marker = Marker {
            toolchains,
            class,
            matcher: &matcher,
            papers: &papers,
            state,
            machine: &machine,
            judged: &judged,
            examiners: HashMap::new(),
        };
        let (orders, busy_micros) = (&orders, &busy_micros);
        move |index: usize| {
            let start = Instant::now();
            let graded = marker.grade(orders[index]);
            busy_micros.fetch_add(start.elapsed().as_micros() as u64, Relaxed);
            listener(Event::Advanced);
            graded
        }
    };
    let mut students = Vec::new();
    listener(Event::Started("students", orders.len()));
    try_in_order(orders.len(), jobs, worker, |_, graded| {
        students.push(graded);
        Ok(())
    })?;
    let ids = class.students.iter().fold(Digest::default(), |mut digest, student| digest.add(&student.id).clone());
    let problems = papers.into_iter().map(|paper| paper.column).collect();
    let book = Gradebook {
        format: Gradebook::FORMAT,
        shard,
        class: ids.hex(),
        problems,
        students,
        warnings: class.warnings.clone(),
    };
    Ok((book, GradingStats { judged: judged.into_inner(), busy: Duration::from_micros(busy_micros.into_inner()) }))
}

/// From the flag, or the file that it named last time; and from `overrides.csv` in the output folder.
pub fn overrides(
    state: &GradingFolder,
    flag: Option<&Path>,
    students: &[&str],
    problems: &[&str],
) -> Result<Overrides> {
    let mut last_run = state.last_run();
    let chosen: Option<PathBuf> =
        flag.map(|path| std::path::absolute(path).cannot("read", path)).transpose()?.or(last_run.overrides.clone());
    let beside = Some(state.out.join("overrides.csv")).filter(|path| path.exists());
    if let Some(gone) = chosen.as_ref().filter(|path| flag.is_none() && !path.exists()) {
        return Err(crate::diagnostic::Error::input(format!(
            "the overrides of the last run, {}, are gone",
            gone.display()
        ))
        .help("name them with `--overrides`; a file with only a header has none"));
    }
    let overrides = Overrides::read(&beside.into_iter().chain(chosen.clone()).collect::<Vec<_>>(), students, problems)?;
    if last_run.overrides != chosen {
        last_run.overrides = chosen;
        state.save_last_run(&last_run)?;
    }
    Ok(overrides)
}

/// Puts `book`'s marks in place of the memo's, and returns those that differ.
pub fn changes(last_run: &mut LastRun, book: &Gradebook) -> Vec<MarkChange> {
    let (old, mut changes) = (std::mem::take(&mut last_run.marks), Vec::new());
    for student in &book.students {
        for (mark, problem) in student.marks.iter().zip(&book.problems) {
            let before = old
                .get(&student.id)
                .and_then(|marks| marks.get(&problem.id))
                .filter(|before| **before != mark.points());
            changes.extend(before.map(|&before| MarkChange {
                student: student.id.clone(),
                problem: problem.id.clone(),
                before,
                after: mark.points(),
            }));
            last_run.marks.entry(student.id.clone()).or_default().insert(problem.id.clone(), mark.points());
        }
    }
    changes
}
