//! A class's marks, with all that is needed to write every export again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::batch::Report;
use crate::class::{Override, Overrides};
use crate::units::rounded;

/// Part K of N, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub part: usize,
    pub of: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { part: 1, of: 1 };

    /// Students are dealt out like cards, in the order of their ids.
    pub fn has(self, student: usize) -> bool {
        student % self.of == self.part - 1
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(part, of)| part.parse().ok().zip(of.parse().ok()));
        numbers
            .filter(|&(part, of)| (1..=of).contains(&part) && of <= 100_000)
            .map(|(part, of)| Self { part, of })
            .ok_or("write it like 2/8; the first number counts from 1".into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Gradebook {
    pub format: u32,
    pub shard: Shard,
    /// A hash of the whole class's ids, whichever shard this is.
    pub class: String,
    pub problems: Vec<Column>,
    pub students: Vec<GradedStudent>,
    pub warnings: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Column {
    pub id: String,
    pub weight: f64,
    pub max_score: f64,
    pub tests_sha256: String,
    /// A hash of all else that decides a mark: limits, checker, groups and languages.
    pub rules_sha256: String,
}

#[derive(Serialize, Deserialize)]
pub struct GradedStudent {
    /// The place in the whole class.
    pub order: usize,
    pub id: String,
    pub name: String,
    pub flags: Vec<String>,
    /// One for each problem.
    pub marks: Vec<Mark>,
}

#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub report: Report,
    pub source_sha256: Option<String>,
    pub compiler: Option<String>,
    pub overridden: Option<Override>,
}

impl Mark {
    pub fn points(&self) -> Option<f64> {
        self.overridden.as_ref().map(|it| it.score).or(self.report.points())
    }
}

impl Gradebook {
    pub const FORMAT: u32 = 1;

    /// Of the figures as they are shown. Empty while any mark is.
    pub fn total(&self, student: &GradedStudent) -> Option<f64> {
        student
            .marks
            .iter()
            .zip(&self.problems)
            .map(|(mark, problem)| Some(mark.points()? * problem.weight))
            .sum::<Option<f64>>()
            .map(rounded)
    }

    pub fn max_total(&self) -> f64 {
        rounded(self.problems.iter().map(|problem| problem.max_score * problem.weight).sum())
    }

    pub fn empty_marks(&self) -> usize {
        self.students.iter().flat_map(|student| &student.marks).filter(|mark| mark.points().is_none()).count()
    }

    pub fn apply(&mut self, overrides: &Overrides) {
        for student in &mut self.students {
            for (mark, problem) in student.marks.iter_mut().zip(&self.problems) {
                mark.overridden =
                    overrides.0.get(&(student.id.clone(), problem.id.clone())).cloned().or(mark.overridden.take());
            }
        }
    }

    /// All that the teacher should look at for one student.
    pub fn notes(&self, student: &GradedStudent) -> Vec<String> {
        let of_mark = |(mark, problem): (&Mark, &Column)| match (&mark.overridden, mark.report.points()) {
            (Some(by_hand), _) if by_hand.score > problem.max_score => Some(format!(
                "{}: overridden, to more than its {} points: {}",
                problem.id, problem.max_score, by_hand.reason
            )),
            (Some(by_hand), _) => Some(format!("{}: overridden: {}", problem.id, by_hand.reason)),
            (None, None) => Some(format!("{}: {}: {}", problem.id, mark.report.verdict, mark.report.reason())),
            _ => None,
        };
        student.flags.iter().cloned().chain(student.marks.iter().zip(&self.problems).filter_map(of_mark)).collect()
    }
}
