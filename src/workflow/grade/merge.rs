//! Joins shards into the gradebook that one run would have made.

use std::path::PathBuf;

use super::book::{Gradebook, Shard};
use super::state::GradingFolder;
use crate::diagnostic::{Error, Result};

pub fn merge(folders: &[PathBuf]) -> Result<Gradebook> {
    let (first, others) = folders.split_first().ok_or_else(|| Error::input("there is nothing to merge"))?;
    let mut whole = GradingFolder::book_in(first)?;
    let mut parts = vec![whole.shard.part];
    for folder in others {
        let book = GradingFolder::book_in(folder)?;
        if let Some(difference) = difference(&whole, &book) {
            return Err(Error::input(format!("{} and {} {difference}", first.display(), folder.display()))
                .help("grade every shard with the same command and files"));
        }
        if parts.contains(&book.shard.part) {
            return Err(Error::input(format!(
                "{} repeats shard {}/{}",
                folder.display(),
                book.shard.part,
                book.shard.of
            )));
        }
        parts.push(book.shard.part);
        whole.students.extend(book.students);
    }
    let missing: Vec<String> = (1..=whole.shard.of)
        .filter(|part| !parts.contains(part))
        .take(20)
        .map(|part| format!("{part}/{}", whole.shard.of))
        .collect();
    if !missing.is_empty() {
        return Err(Error::input(format!("these shards are missing: {}", missing.join(", "))));
    }
    whole.students.sort_by_key(|student| student.order);
    Ok(Gradebook { shard: Shard::WHOLE, ..whole })
}

fn difference(ours: &Gradebook, theirs: &Gradebook) -> Option<String> {
    let pairs = || ours.problems.iter().zip(&theirs.problems);
    if ours.shard.of != theirs.shard.of {
        return Some("are parts of different splits".into());
    }
    if ours.problems.len() != theirs.problems.len() || pairs().any(|(a, b)| a.id != b.id) {
        return Some("have different problems".into());
    }
    if let Some((a, b)) = pairs().find(|(a, b)| a != b) {
        let what = if a.tests_sha256 == b.tests_sha256 { "limits, rules or weights" } else { "tests" };
        return Some(format!("were graded against other {what} of {}", a.id));
    }
    (ours.class != theirs.class).then(|| "have different classes".into())
}
