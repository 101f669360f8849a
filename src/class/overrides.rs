//! Marks that the teacher sets by hand.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::roster::ID_COLUMNS;
use super::sheet::{Sheet, cell};
use crate::diagnostic::{Error, Result};
use crate::text::{did_you_mean, nearest, quote};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Override {
    pub score: f64,
    pub reason: String,
}

/// By student's id and problem's id.
#[derive(Default)]
pub struct Overrides(pub HashMap<(String, String), Override>);

impl Overrides {
    /// A later file wins over an earlier one.
    pub fn read(files: &[PathBuf], students: &[&str], problems: &[&str]) -> Result<Self> {
        let mut all = Self::default();
        for path in files {
            all.0.extend(read_one(path, students, problems)?.0);
        }
        Ok(all)
    }
}

fn read_one(path: &Path, students: &[&str], problems: &[&str]) -> Result<Overrides> {
    let is_header = |header: &[String]| {
        usize::from(["score", "reason"].iter().all(|name| header.iter().any(|column| column == name)))
    };
    let sheet = Sheet::read(path, is_header, "the columns id, problem, score and reason")?;
    let columns = [&[&ID_COLUMNS[..], &["student"]].concat()[..], &["problem"], &["score"], &["reason"]]
        .map(|names| sheet.column(names));
    let mut overrides = Overrides::default();
    for (line, row) in &sheet.rows {
        let [id, problem, score, reason] = columns.map(|column| cell(row, column));
        let fault = |what: String| Error::input(format!("{}:{line}: {what}", path.display()));
        let without_zeros = || students.iter().find(|known| !id.is_empty() && known.trim_start_matches('0') == id);
        let id = students.iter().find(|known| **known == id).or_else(without_zeros).ok_or_else(|| {
            let advice = nearest(id, students.iter().copied())
                .map_or("ids are as in grades.csv".into(), |near| format!("did you mean `{near}`?"));
            fault(format!("no student has the id {}", quote(id))).help(advice)
        })?;
        let means = |known: &&&str| known.eq_ignore_ascii_case(problem) || (problem.is_empty() && problems.len() == 1);
        let problem = problems.iter().find(means).ok_or_else(|| {
            fault(format!("{} is not being graded", quote(problem)))
                .help(did_you_mean(problem, problems.iter().copied()))
        })?;
        if score.split_once([',', '.']).is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0") {
            return Err(fault(format!("{} may be thousands or decimals", quote(score)))
                .help("write it with two decimals at most, and no separator"));
        }
        let points = score.replace(',', ".").parse().ok().filter(|points| (0.0..=1e12).contains(points));
        let score: f64 = points.ok_or_else(|| fault(format!("{} is not a score of 0 or more", quote(score))))?;
        if reason.is_empty() {
            return Err(fault("an override needs a reason".into()));
        }
        if overrides
            .0
            .insert(
                ((*id).into(), (*problem).into()),
                Override { score: crate::units::rounded(score), reason: reason.into() },
            )
            .is_some()
        {
            return Err(fault(format!("there is an override for {} on {} already", quote(id), quote(problem))));
        }
    }
    Ok(overrides)
}
