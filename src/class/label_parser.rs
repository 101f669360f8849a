//! Tells from a name at the top of a download whose file or folder it is.
//!
//! Moodle, Brightspace, Blackboard and Canvas each have a pattern for these names. A name that fits none of
//! them is taken as one that a person chose, such as the folder `alice` or the file `alice_sum.py`.

use std::path::Path;

use regex_lite::Regex;

use super::blackboard::BlackboardNames;
use super::brightspace;
use super::canvas::CanvasNames;
use super::download::{DownloadEntry, EntrySource};
use super::label::{SenderLabel, file_name, group};
use super::names::{MAX_CUTS, SEPARATORS, is_name_of, normalized, without_extensions};
use super::student::IdKind;
use crate::problem::{Problem, has_any_extension};

/// This matches `Mina Park_123_assignsubmission_file_sum.py`, and a folder's name without the `sum.py`.
/// The team of those who are in no group has no number.
const MOODLE: &str = r"(?s)^(?<name>.*?)(?:_(?<number>\d+))?_assignsubmission_[a-z]+_?(?<file>.*)$";

/// Reads the names at the top of one download.
pub struct LabelParser<'a> {
    moodle: Regex,
    blackboard: BlackboardNames,
    canvas: CanvasNames,
    problems: &'a [Problem],
}

/// Whose a name at the top of a download is.
pub enum TopName {
    Sender(SenderLabel),
    /// It is a document that is named after a problem, and after no student.
    Handout,
    /// It is a README, or the page on which a system lists the download.
    Index,
}

/// The name of a file that a person named, taken apart.
struct SplitFileName<'a> {
    student: &'a str,
    /// The name that the file has among that student's files.
    file: &'a str,
}

impl<'a> LabelParser<'a> {
    pub fn new(problems: &'a [Problem]) -> Result<Self, regex_lite::Error> {
        Ok(Self {
            moodle: Regex::new(MOODLE)?,
            blackboard: BlackboardNames::new()?,
            canvas: CanvasNames::new()?,
            problems,
        })
    }

    /// Works out what only all names together can tell. Call it before [`Self::parse`].
    pub fn learn_from(&mut self, entries: &[DownloadEntry]) {
        let mut names: Vec<&str> = entries.iter().map(|entry| entry.path[0].as_str()).collect();
        names.dedup();
        self.blackboard.learn_from(&names, self.problems);
        self.canvas.learn_from(&names);
    }

    /// What the first name in the path of `entry` says.
    pub fn parse(&self, entry: &DownloadEntry) -> TopName {
        let top = &entry.path[0];
        let label = self.moodle_label(top).or_else(|| brightspace::label(top)).or_else(|| self.blackboard.label(top));
        if let Some(label) = label {
            return TopName::Sender(label);
        }
        let is_file = entry.path.len() == 1 && !matches!(entry.source, EntrySource::Folder);
        if !is_file {
            return TopName::Sender(SenderLabel { id: top.clone(), name: top.clone(), ..SenderLabel::default() });
        }
        if let Some(label) = self.canvas.label(top) {
            return TopName::Sender(label);
        }
        let stem = without_extensions(top);
        if is_document(top) && self.is_problem(stem) {
            return TopName::Handout;
        }
        if top.eq_ignore_ascii_case("index.html") || stem.eq_ignore_ascii_case("readme") {
            return TopName::Index;
        }
        let SplitFileName { student, file } = self.split_file_name(top);
        TopName::Sender(SenderLabel {
            id: student.into(),
            name: student.into(),
            file: Some(file.into()),
            ..SenderLabel::default()
        })
    }

    /// Whether `name` has a form that only a system gives to a student's file or folder.
    pub fn is_systems_name(&self, name: &str) -> bool {
        self.moodle.is_match(name) || brightspace::label(name).is_some() || self.blackboard.has_form(name)
    }

    /// Whether `name` is what a student would call a solution or a part of a project.
    pub fn is_name_of_work(&self, name: &str) -> bool {
        let stem = without_extensions(name);
        let is_solution = self.is_problem(stem) && !is_document(name);
        is_solution || matches!(normalized(stem).as_str(), "main" | "src" | "cargo")
    }

    fn is_problem(&self, name: &str) -> bool {
        self.problems.iter().any(|problem| is_name_of(problem, name))
    }

    fn moodle_label(&self, top: &str) -> Option<SenderLabel> {
        let found = self.moodle.captures(top)?;
        let name = group(&found, "name");
        let (id, id_kind) = match found.name("number") {
            Some(number) => (number.as_str(), IdKind::Moodle),
            None => (name, IdKind::Plain),
        };
        let file = file_name(group(&found, "file"));
        Some(SenderLabel { id: id.into(), id_kind, name: name.into(), file, ..SenderLabel::default() })
    }

    /// Finds the student's name beside a problem's: `alice_sum.py`, `alice_sum_v2.py` and
    /// `sum_alice.py` are all Alice's. Without a problem's name, the whole stem is the student's.
    fn split_file_name<'n>(&self, name: &'n str) -> SplitFileName<'n> {
        let stem = without_extensions(name);
        let cuts: Vec<usize> =
            stem.match_indices(SEPARATORS).map(|(cut, _)| cut).filter(|&cut| cut > 0).take(MAX_CUTS).collect();

        // The student comes first. The problem's name ends with the stem, or else at as late a cut as possible.
        for end in std::iter::once(stem.len()).chain(cuts.iter().rev().copied()) {
            for &cut in &cuts {
                if cut < end && self.is_problem(&stem[cut + 1..end]) {
                    return SplitFileName { student: &name[..cut], file: &name[cut + 1..] };
                }
            }
        }
        // The problem comes first.
        for &cut in cuts.iter().rev() {
            let student = &stem[cut + 1..];
            if !student.is_empty() && self.is_problem(&stem[..cut]) {
                return SplitFileName { student, file: name };
            }
        }
        SplitFileName { student: stem, file: name }
    }
}

/// Whether `name` is a document's. A name like `sum.py.txt` is not.
fn is_document(name: &str) -> bool {
    let path = Path::new(name);
    let has_one_extension = path.file_stem().is_some_and(|stem| stem == without_extensions(name));
    has_one_extension && has_any_extension(path, &["pdf", "docx", "hwp", "md", "txt", "html"])
}
