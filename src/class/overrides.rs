//! Reads the sheet in which the teacher sets marks by hand, and makes arrangements for single students.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::arrangements::{ArrangementColumns, Arrangements, COLUMN_NAMES};
use super::names::{normalized, without_leading_zeros};
use super::roster::ID_COLUMNS;
use super::sheet::{Sheet, cell};
use crate::diagnostic::{Error, Result};
use crate::text::{TextEncoding, did_you_mean, nearest, quote};
use crate::units::round_points;

const MAX_SCORE: f64 = 1e12;

/// A score that replaces the judged one, for one student on one problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub score: f64,
    pub reason: String,
}

/// All overrides of a class.
#[derive(Default)]
pub struct Overrides {
    /// The key is the student's id and the problem's id.
    by_mark: HashMap<(String, String), Override>,
    /// The key is the student's id.
    arrangements: HashMap<String, Arrangements>,
    /// The rows that may not say what the teacher meant.
    pub warnings: Vec<String>,
}

impl Overrides {
    pub fn get(&self, student: &str, problem: &str) -> Option<&Override> {
        self.by_mark.get(&(student.to_owned(), problem.to_owned()))
    }

    pub fn arrangements(&self, student: &str) -> Option<&Arrangements> {
        self.arrangements.get(student)
    }

    /// Reads CSV files, of which a later one wins over an earlier one.
    /// `students` and `problems` are the ids that a row may name.
    pub fn read(files: &[PathBuf], encoding: TextEncoding, students: &[&str], problems: &[&str]) -> Result<Self> {
        let mut all = Self::default();
        for path in files {
            let file = read_file(path, encoding, students, problems)?;
            all.by_mark.extend(file.by_mark);
            for (student, arrangements) in file.arrangements {
                all.arrangements.entry(student).or_default().update(arrangements);
            }
            all.warnings.extend(file.warnings);
        }
        Ok(all)
    }
}

fn read_file(path: &Path, encoding: TextEncoding, students: &[&str], problems: &[&str]) -> Result<Overrides> {
    let needed = "the columns id, problem, score and reason; or id and one of manual, excused, extension and submitted";
    let sheet = Sheet::read(path, encoding, score_header, needed)?;
    let arrangement_columns = ArrangementColumns::of(&sheet);
    let id_column = sheet.column(ID_COLUMNS).or_else(|| sheet.column(&["student"]));
    let problem_column = sheet.column(&["problem"]);
    let score_column = sheet.column(&["score"]);
    let reason_column = sheet.column(&["reason"]);

    let mut overrides = Overrides::default();
    overrides.warnings.extend(sheet.warning.clone());
    overrides.warnings.extend(misspelt_columns(&sheet));
    for row in &sheet.rows {
        let parser = OverrideParser { path, line: row.line, encoding_warning: sheet.warning.as_deref() };
        let student = parser.student(cell(&row.cells, id_column), students)?;
        let place = format!("{}:{}", path.display(), row.line);
        let mut reason = cell(&row.cells, reason_column).to_owned();
        if let Some(extra) = sheet.extra_cells(row) {
            // In `80,5,late`, the delimiter that is too many is the score's.
            if reason.parse::<u64>().is_ok() || (arrangement_columns.is_some() && !sheet.is_last_column(reason_column))
            {
                let error = parser.error("the row has more cells than the header");
                return Err(error.help("write a score with a decimal point, and put a reason in quotes"));
            }
            let mut fate = "was not used";
            if sheet.is_last_column(reason_column) {
                reason = sheet.rejoin(&[&reason, &extra]);
                fate = "was added to the reason";
            }
            overrides.warnings.push(format!("{place}: the header has no column for {}, which {fate}", quote(extra)));
        }
        let typed_problem = cell(&row.cells, problem_column);
        let typed_score = cell(&row.cells, score_column);
        if let Some(columns) = &arrangement_columns {
            let arranged = columns.read(&row.cells, &reason, &place).map_err(|what| parser.error(&what))?;
            if typed_score.is_empty() && !typed_problem.is_empty() && (problems.len() > 1 || arranged.is_empty()) {
                let error = parser.error("the row names a problem, and has no score");
                return Err(error.help("the other columns are for the whole assignment, so leave the problem empty"));
            }
            if typed_score.is_empty() && arranged.is_empty() && !reason.is_empty() {
                overrides.warnings.push(format!("{place}: the row was not used, because it has only a reason"));
            }
            let earlier = overrides.arrangements.entry(student.to_owned()).or_default();
            if let Some(column) = earlier.overlap(&arranged) {
                return Err(parser.error(&format!("an earlier row has `{column}` for {} already", quote(student))));
            }
            earlier.update(arranged);
            if typed_score.is_empty() {
                continue;
            }
        }
        let problem = parser.problem(typed_problem, problems)?;
        let score = parser.score(typed_score)?;
        if reason.is_empty() {
            return Err(parser.error("an override needs a reason"));
        }
        let key = (student.to_owned(), problem.to_owned());
        if overrides.by_mark.contains_key(&key) {
            let what = format!("there is an override for {} on {} already", quote(student), quote(problem));
            return Err(parser.error(&what));
        }
        overrides.by_mark.insert(key, Override { score, reason });
    }
    Ok(overrides)
}

/// The header is the first record that has both `score` and `reason`, or an id and a column of arrangements.
fn score_header(header: &[String]) -> usize {
    let has_any = |names: &[&str]| header.iter().any(|column| names.contains(&column.as_str()));
    let has_arrangements = (has_any(ID_COLUMNS) || has_any(&["student"])) && has_any(&COLUMN_NAMES.concat());
    usize::from(has_arrangements || (has_any(&["score"]) && has_any(&["reason"])))
}

/// A teacher may keep columns of their own in the sheet, so only a near miss is worth a warning.
fn misspelt_columns(sheet: &Sheet) -> Vec<String> {
    let mut warnings = Vec::new();
    for title in &sheet.titles {
        let typed = normalized(title);
        for names in COLUMN_NAMES.iter().filter(|names| sheet.column(names).is_none()) {
            let name = names[0];
            if typed.starts_with(name) || strsim::damerau_levenshtein(&typed, name) <= 2 {
                let path = sheet.path.display();
                warnings.push(format!("{path}: the column {} was not used; did you mean `{name}`?", quote(title)));
            }
        }
    }
    warnings
}

/// Reads points with a decimal point or a decimal comma, and rounds them to two decimals. They may be negative.
pub(super) fn parse_points(typed: &str) -> Result<f64, String> {
    if may_be_thousands(typed) {
        return Err(format!("{} may be thousands or decimals; write it with two decimals at most", quote(typed)));
    }
    match typed.replace(',', ".").replace('−', "-").parse::<f64>() {
        Ok(points) if points.abs() <= MAX_SCORE => Ok(round_points(points)),
        _ => Err(format!("{} is not a number of points", quote(typed))),
    }
}

fn may_be_thousands(typed: &str) -> bool {
    typed.split_once([',', '.']).is_some_and(|(whole, fraction)| fraction.len() == 3 && whole != "0")
}

/// Parses the cells of one row, and names the row's file and line in each error.
struct OverrideParser<'a> {
    path: &'a Path,
    line: u64,
    encoding_warning: Option<&'a str>,
}

impl OverrideParser<'_> {
    fn error(&self, what: &str) -> Error {
        Error::input(format!("{}:{}: {what}", self.path.display(), self.line))
    }

    /// The id among `students` that `typed` means.
    fn student<'s>(&self, typed: &str, students: &[&'s str]) -> Result<&'s str> {
        if let Some(id) = students.iter().find(|id| **id == typed) {
            return Ok(id);
        }
        // Brightspace's sheets have a `#` before each id.
        if let Some(id) = students.iter().find(|id| typed.strip_prefix('#') == Some(id)) {
            return Ok(id);
        }
        let mut with_zeros = students.iter().filter(|id| !typed.is_empty() && without_leading_zeros(id) == typed);
        match (with_zeros.next(), with_zeros.next()) {
            (Some(only), None) => return Ok(only),
            (Some(first), Some(second)) => {
                let error = self.error(&format!("{} may be {} or {}", quote(typed), quote(first), quote(second)));
                return Err(error.help("write the id with its leading zeros, in a column that is formatted as text"));
            }
            (None, _) => {}
        }
        let help = match (self.encoding_warning, nearest(typed, students.iter().copied())) {
            (Some(warning), _) if !typed.is_ascii() => warning.to_owned(),
            (_, Some(id)) => format!("did you mean `{id}`?"),
            (_, None) => "ids are as in grades.csv".to_owned(),
        };
        Err(self.error(&format!("no student has the id {}", quote(typed))).help(help))
    }

    /// The id among `problems` that `typed` means. It may be left empty if there is only one problem.
    fn problem<'p>(&self, typed: &str, problems: &[&'p str]) -> Result<&'p str> {
        if typed.is_empty()
            && let [only] = problems
        {
            return Ok(only);
        }
        if let Some(id) = problems.iter().find(|id| id.eq_ignore_ascii_case(typed)) {
            return Ok(id);
        }
        let help = did_you_mean(typed, problems.iter().copied());
        Err(self.error(&format!("{} is not being graded", quote(typed))).help(help))
    }

    /// A score with a decimal point or a decimal comma, rounded to two decimals.
    fn score(&self, typed: &str) -> Result<f64> {
        let score = parse_points(typed).map_err(|what| self.error(&what))?;
        if score < 0.0 {
            return Err(self.error(&format!("{} is not a score of 0 or more", quote(typed))));
        }
        Ok(score)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_without_its_leading_zeros_must_fit_only_one_student() {
        let parser = OverrideParser { path: Path::new("by-hand.csv"), line: 2, encoding_warning: None };
        let student = |typed: &str| parser.student(typed, &["007", "07", "008"]).map_err(|error| error.message.clone());
        assert_eq!(student("8"), Ok("008"));
        assert_eq!(student("07"), Ok("07"));
        assert_eq!(student("7"), Err("by-hand.csv:2: `7` may be `007` or `07`".to_owned()));
    }
}
