//! Tells from a download's names whose each file is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use regex_lite::Regex;

use super::download::{Download, Item, Origin};
use super::{Attempt, Student, gradescope, plain};
use crate::diagnostic::{Error, Result};
use crate::problem::Problem;

/// What one name at the top of a download says.
#[derive(Default)]
struct Label {
    id: String,
    name: String,
    date: String,
    /// The name that the student gave the file; `None` for the student's own folder.
    file: Option<String>,
    /// Of two files with one name, the greater is the later.
    serial: u64,
    is_numbered_apart: bool,
    is_receipt: bool,
    aliases: Vec<String>,
}

struct Reader<'a> {
    moodle: Regex,
    canvas: Regex,
    blackboard: Regex,
    problems: &'a [Problem],
    /// The assignment's title, with which each Blackboard name begins.
    title: String,
    is_canvas: bool,
}

pub fn students(
    download: &Download,
    mut items: Vec<Item>,
    problems: &[Problem],
) -> Result<(Vec<Student>, Vec<String>)> {
    let mut reader = Reader::new(problems).map_err(|error| Error::judge(error.to_string()))?;
    let (mut warnings, is_stray) = (Vec::new(), |item: &mut Item| item.path.first().is_none_or(|top| top == ".."));
    warnings.extend(
        items
            .extract_if(.., is_stray)
            .map(|item| format!("{} was refused: its path climbs out of the archive", item.path.join("/"))),
    );
    while reader.is_wrapped(download, &items) {
        items.iter_mut().for_each(|item| drop(item.path.remove(0)));
        items.retain(|item| !item.path.is_empty());
    }
    if let Some(students) = gradescope::students(download, &items)? {
        return Ok((students, warnings));
    }
    reader.find_title(&items);
    reader.is_canvas = reader.is_canvas(&items);

    let mut students = BTreeMap::<(String, String), Student>::new();
    let mut serials = HashMap::new();
    for Item { mut path, origin } in items {
        let is_file = path.len() == 1 && !matches!(origin, Origin::Folder);
        let Some(label) = reader.label(&path.remove(0), is_file) else { continue };
        let key = (label.id.clone(), label.name.clone());
        let student = students.entry(key.clone()).or_insert_with(|| Student {
            id: label.id,
            name: label.name,
            is_numbered_apart: label.is_numbered_apart,
            aliases: label.aliases,
            ..Student::default()
        });
        path.splice(0..0, label.file);
        let item = Item { path, origin };
        if label.is_receipt {
            if let Some(known) = receipt(download, &item) {
                (student.name, student.id) = known;
            }
            continue;
        }
        if student.attempts.last().is_none_or(|attempt| attempt.date != label.date) {
            student.attempts.push(Attempt { date: label.date, items: Vec::new() });
        }
        let Some(attempt) = student.attempts.last_mut() else { continue };
        if label.serial > 0 {
            let latest = serials.entry((key, item.path.clone())).or_insert(label.serial);
            if label.serial < *latest {
                continue;
            }
            *latest = label.serial;
            attempt.items.retain(|earlier| earlier.path != item.path);
        }
        attempt.items.push(item);
    }
    Ok((students.into_values().collect(), warnings))
}

/// Blackboard's begins `Name: Mina Park (mpark)`.
fn receipt(download: &Download, item: &Item) -> Option<(String, String)> {
    let bytes = crate::text::clean_source(download.read(item, 1 << 20).ok()?).ok()?;
    let line = str::from_utf8(&bytes).ok()?.lines().next()?.split_once(':')?.1;
    let (name, user) = line.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().to_owned(), user.to_owned())).filter(|_| !name.trim().is_empty() && !user.is_empty())
}

impl<'a> Reader<'a> {
    fn new(problems: &'a [Problem]) -> Result<Self, regex_lite::Error> {
        Ok(Self {
            moodle: Regex::new(r"(?s)^(.*?)_(\d+)_assignsubmission_(?:file|onlinetext)_?(.*)$")?,
            canvas: Regex::new(r"(?s)^(?:(?:LATE_|late_)?(anon_[^_]+)|([^_]*)_(?:LATE_|late_)?(\d+))_(\d+)_(.+)$")?,
            blackboard: Regex::new(r"(?s)^(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)$")?,
            problems,
            title: String::new(),
            is_canvas: false,
        })
    }

    fn is_problem(&self, stem: &str) -> bool {
        self.problems.iter().any(|problem| super::matching::names_of(problem).contains(&plain(stem)))
    }

    /// Whether all lies in one folder that is not a student's, as after zipping a folder.
    fn is_wrapped(&self, download: &Download, items: &[Item]) -> bool {
        let Some(top) = items.first().map(|item| &item.path[0]) else { return false };
        let inside = || items.iter().filter_map(|item| item.path.get(1));
        let is_work = |name: &String| {
            (self.is_problem(stem(name)) && !is_document(name))
                || matches!(&*plain(stem(name)), "main" | "src" | "cargo")
        };
        let is_export = inside()
            .any(|name| name == gradescope::METADATA || self.moodle.is_match(name) || self.blackboard.is_match(name));
        let is_class = download.is_zip()
            && !self.moodle.is_match(top)
            && !inside().any(is_work)
            && inside().any(|name| Some(name) != inside().next());
        items.iter().all(|item| item.path[0] == *top) && (is_export || is_class)
    }

    /// User names may hold `_` too, so the title is what all names share, up to a `_`.
    fn find_title(&mut self, items: &[Item]) {
        let heads: Vec<&str> =
            items.iter().filter_map(|item| Some(self.blackboard.captures(&item.path[0])?.get(1)?.as_str())).collect();
        let titles = heads.first().into_iter().flat_map(|first| first.rmatch_indices('_').map(|(at, _)| &first[..=at]));
        self.title = titles
            .into_iter()
            .find(|title| heads.iter().all(|head| head.starts_with(title)))
            .unwrap_or_default()
            .to_owned();
    }

    fn label(&self, top: &str, is_file: bool) -> Option<Label> {
        let groups = |pattern: &Regex| {
            Some(
                pattern
                    .captures(top)?
                    .iter()
                    .skip(1)
                    .map(|group| group.map_or("", |it| it.as_str()).to_owned())
                    .collect::<Vec<_>>(),
            )
        };
        let named = |file: &String| Some(file.clone()).filter(|file| !file.is_empty());
        if let Some([name, number, file]) = groups(&self.moodle).as_deref() {
            return Some(Label {
                id: number.clone(),
                name: name.clone(),
                file: named(file),
                is_numbered_apart: true,
                ..Label::default()
            });
        }
        if let Some([head, date, file]) = groups(&self.blackboard).as_deref() {
            let user = head.strip_prefix(&self.title).unwrap_or(head);
            return Some(Label {
                id: user.into(),
                name: user.into(),
                date: date.clone(),
                file: named(file),
                is_receipt: file.is_empty(),
                // The title may have taken the start of the user name.
                aliases: self
                    .title
                    .match_indices('_')
                    .map(|(at, _)| head.get(at + 1..).unwrap_or(head).to_owned())
                    .collect(),
                ..Label::default()
            });
        }
        if let Some([anonymous, name, user, serial, file]) =
            groups(&self.canvas).as_deref().filter(|_| is_file && self.is_canvas)
        {
            let (id, name) = if anonymous.is_empty() { (user, name) } else { (anonymous, anonymous) };
            return Some(Label {
                id: id.clone(),
                name: name.clone(),
                file: Some(self.without_resubmission(file)),
                serial: serial.parse().unwrap_or(u64::MAX),
                ..Label::default()
            });
        }
        if !is_file {
            return Some(Label { id: top.into(), name: top.into(), ..Label::default() });
        }
        let (student, file) = self.split(top);
        let is_handout = is_document(top) && self.is_problem(stem(top));
        let is_teachers =
            is_handout || top.eq_ignore_ascii_case("index.html") || stem(top).eq_ignore_ascii_case("readme");
        (!is_teachers).then(|| Label {
            id: student.into(),
            name: student.into(),
            file: Some(file.into()),
            ..Label::default()
        })
    }

    /// `alice_sum.py`, `alice_sum_v2.py` and `sum_alice.py` are all Alice's.
    fn split<'n>(&self, top: &'n str) -> (&'n str, &'n str) {
        let whole = stem(top);
        let cuts: Vec<usize> =
            whole.match_indices(['_', '-', ' ']).map(|(at, _)| at).filter(|&at| at > 0).take(20).collect();
        let ends = || std::iter::once(whole.len()).chain(cuts.iter().rev().copied());
        let after = ends().find_map(|end| cuts.iter().find(|&&at| at < end && self.is_problem(&whole[at + 1..end])));
        let before = || cuts.iter().rev().find(|&&at| at + 1 < whole.len() && self.is_problem(&whole[..at]));
        after
            .map(|&at| (&top[..at], &top[at + 1..]))
            .or_else(|| before().map(|&at| (&whole[at + 1..], top)))
            .unwrap_or((whole, top))
    }

    /// Plain names like `hw_1_2026001_sum.py` fit Canvas's pattern too, but would make one student
    /// of the class, or give two files one id.
    fn is_canvas(&self, items: &[Item]) -> bool {
        let found: Vec<_> = items
            .iter()
            .filter(|item| item.path.len() == 1)
            .filter_map(|item| self.canvas.captures(&item.path[0]))
            .collect();
        let kinds = |groups: &[usize]| {
            found
                .iter()
                .map(|it| groups.iter().map(|&group| it.get(group).map(|it| it.as_str())).collect::<Vec<_>>())
                .collect::<HashSet<_>>()
                .len()
        };
        kinds(&[1, 3, 4]) == found.len() && (kinds(&[1, 2, 3]) > 1 || kinds(&[5]) == found.len())
    }

    /// Canvas turns a second `sum.py` into `sum-1.py`.
    fn without_resubmission(&self, file: &str) -> String {
        let is_count = |count: &str| count.len() <= 2 && count.parse::<u8>().is_ok();
        match stem(file).rsplit_once('-').filter(|(_, count)| {
            is_count(count) && !self.is_problem(stem(file)) && !self.is_problem(stem(self.split(file).1))
        }) {
            Some((first, _)) => format!("{first}{}", &file[stem(file).len()..]),
            None => file.to_owned(),
        }
    }
}

fn stem(name: &str) -> &str {
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}

fn is_document(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| {
        ["pdf", "docx", "hwp", "md", "txt", "html"].iter().any(|kind| extension.eq_ignore_ascii_case(kind))
    })
}
