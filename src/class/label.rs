//! Tells from a name at the top of a download whose file or folder it is.
//!
//! Moodle, Blackboard and Canvas each have a pattern for these names. A name that fits none of them
//! is taken as one that a person chose, such as the folder `alice` or the file `alice_sum.py`.

use std::collections::HashSet;
use std::path::Path;

use regex_lite::{Captures, Regex};

use super::download::{DownloadEntry, EntrySource};
use super::names::{MAX_CUTS, SEPARATORS, has_any_extension, is_name_of, normalized};
use crate::problem::Problem;

/// This matches `Mina Park_123_assignsubmission_file_sum.py`, and a folder's name without the `sum.py`.
const MOODLE: &str = r"(?s)^(?<name>.*?)_(?<number>\d+)_assignsubmission_(?:file|onlinetext)_?(?<file>.*)$";
/// This matches `parkmina_123_4567_sum.py`, and `anon_x7_4567_sum.py` from anonymous grading.
const CANVAS: &str = concat!(
    r"(?s)^(?:(?:LATE_|late_)?(?<anonymous>anon_[^_]+)|(?<name>[^_]*)_(?:LATE_|late_)?(?<user>\d+))",
    r"_(?<serial>\d+)_(?<file>.+)$"
);
/// This matches `Homework 1_mpark_attempt_2026-03-02-10-00-00_sum.py`, and a receipt, which has `.txt` after the date.
const BLACKBOARD: &str = r"(?s)^(?<title_and_user>.+?)_attempt_(?<date>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$";

/// What one name at the top of a download says.
#[derive(Default)]
pub struct SenderLabel {
    pub id: String,
    pub name: String,
    /// Further things that a roster may know the student by.
    pub aliases: Vec<String>,
    /// Whether `id` is Moodle's participant number.
    pub has_participant_number: bool,
    /// The date of the attempt, which is empty if the name has none.
    pub date: String,
    /// The name that the student gave the file. It is `None` for the student's own folder.
    pub file: Option<String>,
    /// Canvas's number for the file, or 0. Of two files with one name, the later has the greater number.
    pub serial: u64,
    /// Whether this is the text file in which Blackboard describes an attempt.
    pub is_receipt: bool,
}

/// Reads the names at the top of one download.
pub struct LabelParser<'a> {
    moodle: Regex,
    canvas: Regex,
    blackboard: Regex,
    problems: &'a [Problem],
    /// The assignment's title and the `_` after it, with which each Blackboard name begins.
    blackboard_title: String,
    is_canvas_download: bool,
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
            canvas: Regex::new(CANVAS)?,
            blackboard: Regex::new(BLACKBOARD)?,
            problems,
            blackboard_title: String::new(),
            is_canvas_download: false,
        })
    }

    /// Works out what only all names together can tell. Call it before [`Self::parse`].
    pub fn learn_from(&mut self, entries: &[DownloadEntry]) {
        self.blackboard_title = self.find_blackboard_title(entries).to_owned();
        self.is_canvas_download = self.looks_like_canvas(entries);
    }

    /// What the first name in the path of `entry` says, or `None` if the entry is the teacher's own file.
    pub fn parse(&self, entry: &DownloadEntry) -> Option<SenderLabel> {
        let top = &entry.path[0];
        if let Some(found) = self.moodle.captures(top) {
            return Some(moodle_label(&found));
        }
        if let Some(found) = self.blackboard.captures(top) {
            return Some(self.blackboard_label(&found));
        }
        let is_file = entry.path.len() == 1 && !matches!(entry.source, EntrySource::Folder);
        if !is_file {
            return Some(SenderLabel { id: top.clone(), name: top.clone(), ..SenderLabel::default() });
        }
        if self.is_canvas_download
            && let Some(found) = self.canvas.captures(top)
        {
            return Some(self.canvas_label(&found));
        }
        if self.is_teachers_file(top) {
            return None;
        }
        let SplitFileName { student, file } = self.split_file_name(top);
        Some(SenderLabel {
            id: student.into(),
            name: student.into(),
            file: Some(file.into()),
            ..SenderLabel::default()
        })
    }

    pub fn is_moodle_name(&self, name: &str) -> bool {
        self.moodle.is_match(name)
    }

    pub fn is_blackboard_name(&self, name: &str) -> bool {
        self.blackboard.is_match(name)
    }

    /// Whether `name` is what a student would call a solution or a part of a project.
    pub fn is_name_of_work(&self, name: &str) -> bool {
        let is_solution = self.is_problem(stem(name)) && !is_document(name);
        is_solution || matches!(normalized(stem(name)).as_str(), "main" | "src" | "cargo")
    }

    fn is_problem(&self, name: &str) -> bool {
        self.problems.iter().any(|problem| is_name_of(problem, name))
    }

    fn is_teachers_file(&self, name: &str) -> bool {
        let is_handout = is_document(name) && self.is_problem(stem(name));
        is_handout || name.eq_ignore_ascii_case("index.html") || stem(name).eq_ignore_ascii_case("readme")
    }

    /// User names may hold `_` too, so the title is the longest start that all names share, up to a `_`.
    fn find_blackboard_title<'e>(&self, entries: &'e [DownloadEntry]) -> &'e str {
        let starts: Vec<&str> = entries
            .iter()
            .filter_map(|entry| self.blackboard.captures(&entry.path[0]))
            .map(|found| group(&found, "title_and_user"))
            .collect();
        let Some(first) = starts.first() else { return "" };
        for (end, _) in first.rmatch_indices('_') {
            let title = &first[..=end];
            if starts.iter().all(|start| start.starts_with(title)) {
                return title;
            }
        }
        ""
    }

    fn blackboard_label(&self, found: &Captures<'_>) -> SenderLabel {
        let title_and_user = group(found, "title_and_user");
        let user = title_and_user.strip_prefix(&self.blackboard_title).unwrap_or(title_and_user);
        // The title may have taken the start of the user name, so that name may begin after any `_` of the title.
        let mut aliases = Vec::new();
        for (underscore, _) in self.blackboard_title.match_indices('_') {
            aliases.push(title_and_user.get(underscore + 1..).unwrap_or(title_and_user).to_owned());
        }
        let file = file_group(found);
        SenderLabel {
            id: user.into(),
            name: user.into(),
            aliases,
            date: group(found, "date").into(),
            is_receipt: file.is_none(),
            file,
            ..SenderLabel::default()
        }
    }

    /// Plain names like `hw_1_2026001_sum.py` fit Canvas's pattern too. Read that way, they would
    /// make one student of the whole class, or give two files one id, which Canvas never does.
    fn looks_like_canvas(&self, entries: &[DownloadEntry]) -> bool {
        let files: Vec<Captures<'_>> = entries
            .iter()
            .filter(|entry| entry.path.len() == 1)
            .filter_map(|entry| self.canvas.captures(&entry.path[0]))
            .collect();
        let has_unique_file_ids = count_distinct(&files, &["anonymous", "user", "serial"]) == files.len();
        let has_several_students = count_distinct(&files, &["anonymous", "name", "user"]) > 1;
        let has_unique_file_names = count_distinct(&files, &["file"]) == files.len();
        has_unique_file_ids && (has_several_students || has_unique_file_names)
    }

    fn canvas_label(&self, found: &Captures<'_>) -> SenderLabel {
        let anonymous = found.name("anonymous").map(|text| text.as_str());
        SenderLabel {
            id: anonymous.unwrap_or(group(found, "user")).into(),
            name: anonymous.unwrap_or(group(found, "name")).into(),
            file: Some(self.without_resubmission_count(group(found, "file"))),
            serial: group(found, "serial").parse().unwrap_or(u64::MAX),
            ..SenderLabel::default()
        }
    }

    /// Canvas turns a second `sum.py` into `sum-1.py`. This undoes that, unless `sum-1` is itself a problem.
    fn without_resubmission_count(&self, file: &str) -> String {
        let Some((original, count)) = stem(file).rsplit_once('-') else { return file.to_owned() };
        let is_count = count.len() <= 2 && count.parse::<u8>().is_ok();
        if !is_count || self.is_problem(stem(file)) || self.is_problem(stem(self.split_file_name(file).file)) {
            return file.to_owned();
        }
        let extension = &file[stem(file).len()..];
        format!("{original}{extension}")
    }

    /// Finds the student's name beside a problem's: `alice_sum.py`, `alice_sum_v2.py` and
    /// `sum_alice.py` are all Alice's. Without a problem's name, the whole stem is the student's.
    fn split_file_name<'n>(&self, name: &'n str) -> SplitFileName<'n> {
        let stem = stem(name);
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

fn moodle_label(found: &Captures<'_>) -> SenderLabel {
    SenderLabel {
        id: group(found, "number").into(),
        name: group(found, "name").into(),
        has_participant_number: true,
        file: file_group(found),
        ..SenderLabel::default()
    }
}

/// The text of a named group, which is empty if the group took no part in the match.
fn group<'t>(found: &Captures<'t>, name: &str) -> &'t str {
    found.name(name).map_or("", |text| text.as_str())
}

/// The text of the group `file`, unless it is empty.
fn file_group(found: &Captures<'_>) -> Option<String> {
    let file = group(found, "file");
    if file.is_empty() { None } else { Some(file.to_owned()) }
}

/// How many different combinations of the named `groups` there are among `matches`.
fn count_distinct(matches: &[Captures<'_>], groups: &[&str]) -> usize {
    let mut combinations = HashSet::<Vec<&str>>::new();
    for found in matches {
        combinations.insert(groups.iter().map(|name| group(found, name)).collect());
    }
    combinations.len()
}

fn stem(name: &str) -> &str {
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}

fn is_document(name: &str) -> bool {
    has_any_extension(Path::new(name), &["pdf", "docx", "hwp", "md", "txt", "html"])
}
