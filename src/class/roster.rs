//! Reads a roster: the table of the students in a class.

use std::collections::HashMap;
use std::path::Path;

use super::sheet::{Sheet, cell};
use super::student::Student;
use crate::diagnostic::{Error, Result};
use crate::text::quote;

/// The columns that may hold a student's id. Of several, the first in this list that is filled in gives the id.
pub const ID_COLUMNS: [&str; 13] = [
    "studentid",
    "학번",
    "sid",
    "idnumber",
    "studentnumber",
    "studentno",
    "sisuserid",
    "id",
    "userid",
    "identifier",
    "username",
    "아이디",
    "login",
];
const ALIAS_COLUMNS: [&str; 6] = ["email", "emailaddress", "이메일", "sisloginid", "github", "githubusername"];
const FULL_NAME_COLUMNS: [&str; 6] = ["name", "fullname", "studentname", "student", "이름", "성명"];
const GIVEN_NAME_COLUMNS: [&str; 2] = ["firstname", "givenname"];
const FAMILY_NAME_COLUMNS: [&str; 3] = ["lastname", "surname", "familyname"];

/// The students on the roster at `path`, in its order and with no work yet.
pub fn read(path: &Path) -> Result<Vec<Student>> {
    let sheet = Sheet::read(path, count_known_columns, "a column `id` or `name`")?;
    let columns = RosterColumns::of(&sheet);
    let mut students = Vec::new();
    let mut line_of_id = HashMap::new();
    for row in &sheet.rows {
        let name = columns.name(&row.cells);
        let aliases = columns.aliases(&row.cells);
        // Canvas has a row of maximum points below its header.
        if aliases.is_empty() && (name.is_empty() || name == "Points Possible") {
            continue;
        }
        let id = aliases.first().unwrap_or(&name).clone();
        let fault = |what: String| Error::input(format!("{}:{}: {what}", path.display(), row.line));
        if id.contains("E+") && id.parse::<f64>().is_ok() {
            return Err(fault(format!(
                "the id {} was rounded by a spreadsheet; format that column as text, and enter it again",
                quote(&id)
            )));
        }
        // Two students may share a name, so a name that stands in for an id may repeat.
        let earlier_line = line_of_id.insert(id.clone(), row.line);
        if let Some(earlier_line) = earlier_line
            && !aliases.is_empty()
        {
            return Err(fault(format!("the id {} is on line {earlier_line} too", quote(&id))));
        }
        let name = if name.is_empty() { id.clone() } else { name };
        students.push(Student { id, name, aliases, ..Student::default() });
    }
    Ok(students)
}

fn count_known_columns(header: &[String]) -> usize {
    let known: [&[&str]; 5] =
        [&ID_COLUMNS, &ALIAS_COLUMNS, &FULL_NAME_COLUMNS, &GIVEN_NAME_COLUMNS, &FAMILY_NAME_COLUMNS];
    let is_known = |column: &str| known.iter().any(|names| names.contains(&column));
    header.iter().filter(|column| is_known(column)).count()
}

/// The positions of the columns that a roster has.
struct RosterColumns {
    /// The columns of ids come first, and then those of other aliases.
    aliases: Vec<usize>,
    full_name: Option<usize>,
    given_name: Option<usize>,
    family_name: Option<usize>,
}

impl RosterColumns {
    fn of(sheet: &Sheet) -> Self {
        Self {
            aliases: ID_COLUMNS.iter().chain(&ALIAS_COLUMNS).filter_map(|name| sheet.column(&[name])).collect(),
            full_name: sheet.column(&FULL_NAME_COLUMNS),
            given_name: sheet.column(&GIVEN_NAME_COLUMNS),
            family_name: sheet.column(&FAMILY_NAME_COLUMNS),
        }
    }

    /// The student's name, which is empty if the row has none.
    fn name(&self, row: &[String]) -> String {
        let full_name = cell(row, self.full_name);
        if !full_name.is_empty() {
            return full_name.to_owned();
        }
        let joined = format!("{} {}", cell(row, self.given_name), cell(row, self.family_name));
        joined.trim().to_owned()
    }

    /// Everything but the name that the row knows the student by, with the id first.
    fn aliases(&self, row: &[String]) -> Vec<String> {
        let cells = self.aliases.iter().map(|&column| cell(row, Some(column)));
        cells.filter(|alias| !alias.is_empty()).map(str::to_owned).collect()
    }
}
