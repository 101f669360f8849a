//! A class: who is in it, and what each student sent.

mod download;
mod gradescope;
mod matching;
mod naming;
mod overrides;
mod program;
mod roster;
mod sheet;
mod unpack;

use std::collections::HashSet;
use std::path::Path;

pub use download::Download;
use download::Item;
pub use matching::{Choice, Matcher, Pick};
pub use overrides::{Override, Overrides};
pub use unpack::{Upload, UploadedFiles};

use crate::diagnostic::{Error, Result};
use crate::problem::Problem;
use crate::text::natural_order;

#[derive(Default)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// Further things that a roster may know the student by, such as an e-mail address.
    aliases: Vec<String>,
    /// The download's number is not a user's, and so must match no roster id.
    is_numbered_apart: bool,
    attempts: Vec<Attempt>,
    /// For the teacher's attention.
    pub flags: Vec<String>,
    /// Somebody sent work under this student's name, and it may be theirs.
    pub is_in_doubt: bool,
}

#[derive(Clone)]
struct Attempt {
    /// Later ones sort later. Empty if the download does not date them.
    date: String,
    items: Vec<Item>,
}

pub struct Class {
    pub download: Download,
    /// In the same order everywhere.
    pub students: Vec<Student>,
    pub warnings: Vec<String>,
}

impl Class {
    /// `apart` are the teacher's own files and folders, which may lie among the submissions.
    pub fn read(submissions: &Path, roster: Option<&Path>, problems: &[Problem], apart: &[&Path]) -> Result<Self> {
        let (download, items) = Download::open(submissions, apart)?;
        let (mut students, warnings) = naming::students(&download, items, problems)?;
        if let Some(path) = roster {
            students = roster::join(students, roster::read(path)?);
        }
        if students.is_empty() {
            return Err(Error::input(format!("there are no submissions in {}", submissions.display()))
                .help("it should hold a file or a folder for each student"));
        }
        students.sort_by(|a, b| natural_order(&a.id, &b.id).then_with(|| natural_order(&a.name, &b.name)));
        let mut taken = HashSet::new();
        for student in &mut students {
            let ids = std::iter::once(student.id.clone()).chain((2..).map(|copy| format!("{}~{copy}", student.id)));
            let id = ids.into_iter().find(|id| taken.insert(id.clone())).unwrap_or_default();
            student.flags.extend((id != student.id).then(|| format!("somebody else has the id {} too", student.id)));
            student.id = id;
        }
        Ok(Self { download, students, warnings })
    }
}

/// Only letters and digits, in lower case: what stays of a name from one system to the next.
fn plain(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn words(text: &str) -> Vec<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
