//! Reads a roster, and finds each submission's row in it.

use std::collections::HashMap;
use std::path::Path;

use super::sheet::{Sheet, cell};
use super::{Attempt, Student, plain, words};
use crate::diagnostic::{Error, Result};
use crate::text::quote;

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
const NAME_COLUMNS: [&str; 6] = ["name", "fullname", "studentname", "student", "이름", "성명"];
const GIVEN_COLUMNS: [&str; 2] = ["firstname", "givenname"];
const FAMILY_COLUMNS: [&str; 3] = ["lastname", "surname", "familyname"];

pub fn read(path: &Path) -> Result<Vec<Student>> {
    let known = [&ID_COLUMNS[..], &ALIAS_COLUMNS, &NAME_COLUMNS, &GIVEN_COLUMNS, &FAMILY_COLUMNS].concat();
    let sheet = Sheet::read(
        path,
        |header| header.iter().filter(|column| known.contains(&column.as_str())).count(),
        "a column `id` or `name`",
    )?;
    let keys: Vec<Option<usize>> = ID_COLUMNS.iter().chain(&ALIAS_COLUMNS).map(|name| sheet.column(&[name])).collect();
    let (mut students, mut lines) = (Vec::new(), HashMap::new());
    for (line, row) in &sheet.rows {
        let split_name = [&GIVEN_COLUMNS[..], &FAMILY_COLUMNS].map(|names| cell(row, sheet.column(names))).join(" ");
        let name = [cell(row, sheet.column(&NAME_COLUMNS)), split_name.trim()]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default();
        let aliases: Vec<String> =
            keys.iter().map(|&column| cell(row, column).to_owned()).filter(|alias| !alias.is_empty()).collect();
        // Canvas has a row of maximum points below its header.
        if aliases.is_empty() && (name.is_empty() || name == "Points Possible") {
            continue;
        }
        let id = aliases.first().map_or(name, String::as_str).to_owned();
        let fault = |what: String| Err(Error::input(format!("{}:{line}: {what}", path.display())));
        if id.contains("E+") && id.parse::<f64>().is_ok() {
            return fault(format!(
                "the id {} was rounded by a spreadsheet; format that column as text, and enter it again",
                quote(&id)
            ));
        }
        if let Some(first) = lines.insert(id.clone(), line).filter(|_| !aliases.is_empty()) {
            return fault(format!("the id {} is on line {first} too", quote(&id)));
        }
        students.push(Student {
            name: if name.is_empty() { id.clone() } else { name.to_owned() },
            id,
            aliases,
            ..Student::default()
        });
    }
    Ok(students)
}

/// A name in each order that some system writes it in: `Mina Park`, `Park, Mina`, `parkmina`.
fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    (0..words.len().min(6)).map(|turn| [&words[turn..], &words[..turn]].concat().concat()).collect()
}

/// Spreadsheets drop leading zeros.
fn alias_key(alias: &str) -> String {
    let alias = alias.to_lowercase();
    if alias.bytes().all(|byte| byte.is_ascii_digit()) { alias.trim_start_matches('0').to_owned() } else { alias }
}

fn index<K: IntoIterator<Item = String>>(
    roster: &[Student],
    keys: impl Fn(&Student) -> K,
) -> HashMap<String, Vec<usize>> {
    let mut rows = HashMap::<String, Vec<usize>>::new();
    for (row, student) in roster.iter().enumerate() {
        for key in keys(student) {
            let known = rows.entry(key).or_default();
            known.extend((known.last() != Some(&row)).then_some(row));
        }
    }
    rows
}

fn rows_for(keys: impl IntoIterator<Item = String>, index: &HashMap<String, Vec<usize>>) -> Vec<usize> {
    let mut rows: Vec<usize> = keys.into_iter().filter_map(|key| index.get(&key)).flatten().copied().collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// What a folder like `hw1-mpark` or `20231234_kim` may be named after.
fn parts(name: &str) -> Vec<String> {
    let cuts: Vec<usize> = name.match_indices(['_', '-', ' ']).map(|(at, _)| at).take(20).collect();
    let ends = cuts.iter().flat_map(|&at| [&name[..at], &name[at + 1..]]);
    ends.chain(name.split(['_', '-', ' '])).filter(|part| part.chars().count() >= 3).map(str::to_owned).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Id,
    Name,
    Part,
}

/// Several senders with one id are one student, whose files are then in a folder for each.
fn hand_over(mut senders: Vec<Student>, row: &mut Student) {
    row.flags.extend(senders.iter_mut().flat_map(|sender| std::mem::take(&mut sender.flags)));
    if let [only] = senders.as_mut_slice() {
        row.attempts = std::mem::take(&mut only.attempts);
        return;
    }
    let mut items = Vec::new();
    for (sender, index) in senders.into_iter().zip(1..) {
        let latest = sender.attempts.into_iter().max_by(|a, b| a.date.cmp(&b.date));
        for mut item in latest.into_iter().flat_map(|attempt| attempt.items) {
            item.path.insert(0, format!("({index}) {}", sender.id.replace('/', "_")));
            items.push(item);
        }
    }
    row.attempts = vec![Attempt { date: String::new(), items }];
}

/// Everybody on the roster, with their work; and whoever else sent some.
pub fn join(senders: Vec<Student>, mut roster: Vec<Student>) -> Vec<Student> {
    let local_part = |alias: &String| alias.split_once('@').map(|(user, _)| user.to_lowercase());
    let by_alias = index(&roster, |row| {
        row.aliases
            .iter()
            .map(|alias| alias_key(alias))
            .chain(row.aliases.iter().filter_map(local_part))
            .collect::<Vec<_>>()
    });
    let by_name = index(&roster, |row| spellings(&row.name));
    // As in GitHub Classroom's `hw1-mpark`, which is then as good as `mpark`.
    let first = senders.first().filter(|_| senders.len() > 1).map_or(String::new(), |sender| sender.id.clone());
    let mut prefixes = first.match_indices(['_', '-']).map(|(at, _)| &first[..=at]);
    let prefix =
        prefixes.rfind(|prefix| senders.iter().all(|sender| sender.id.starts_with(prefix))).unwrap_or_default();
    let candidates = |sender: &Student| {
        let own = [sender.id.clone(), sender.id[prefix.len()..].to_owned()];
        let ids = if sender.is_numbered_apart {
            vec![format!("participant {}", sender.id)]
        } else {
            [&sender.aliases[..], &own].concat()
        };
        let (numbers, words): (Vec<_>, Vec<_>) = parts(&sender.id)
            .into_iter()
            .filter(|_| sender.id == sender.name)
            .partition(|part| part.len() >= 4 && part.parse::<u64>().is_ok());
        let named = rows_for([plain(&sender.name)], &by_name);
        // A download's number that happens to be somebody else's id must not outweigh the name.
        let mut by_id = rows_for(ids.iter().chain(&numbers).map(|id| alias_key(id)), &by_alias);
        by_id.retain(|row| named.is_empty() || named.contains(row) || sender.id == sender.name);
        let by_part = [
            rows_for(words.iter().map(|part| alias_key(part)), &by_alias),
            rows_for(words.iter().map(|part| plain(part)), &by_name),
        ];
        let ways = [(Way::Id, by_id), (Way::Name, named)].into_iter().chain(by_part.map(|rows| (Way::Part, rows)));
        ways.into_iter().find(|(_, rows)| !rows.is_empty()).unwrap_or((Way::Part, Vec::new()))
    };
    let mut senders: Vec<_> = senders.into_iter().map(|sender| (candidates(&sender), sender)).collect();

    // The surer ways go first, and a row that they take is out of the running.
    let (mut is_taken, mut others) = (vec![false; roster.len()], Vec::new());
    for way in [Way::Id, Way::Name, Way::Part] {
        let mut claims = std::collections::BTreeMap::<Vec<usize>, Vec<Student>>::new();
        for ((_, mut rows), sender) in senders.extract_if(.., |((found_by, _), _)| *found_by == way) {
            rows.retain(|&row| !is_taken[row]);
            claims.entry(rows).or_default().push(sender);
        }
        for (rows, mut claimants) in claims {
            if let [row] = rows[..]
                && (claimants.len() == 1 || way == Way::Id)
            {
                is_taken[row] = true;
                roster[row].flags.extend(
                    (way == Way::Part)
                        .then(|| format!("taken to be the sender of {}, by a part of that name", claimants[0].id)),
                );
                hand_over(claimants, &mut roster[row]);
                continue;
            }
            let ids: Vec<&str> = rows.iter().map(|&row| roster[row].id.as_str()).collect();
            let flag = if rows.is_empty() {
                "not on the roster".into()
            } else {
                format!("may be {} of the roster, but the name alone cannot tell", ids.join(" or "))
            };
            claimants.iter_mut().for_each(|sender| sender.flags.push(flag.clone()));
            for &row in &rows {
                // Where everybody of that name has sent work, their submissions stand for the rows.
                roster[row].is_in_doubt = true;
                is_taken[row] = claimants.len() >= rows.len();
            }
            others.append(&mut claimants);
        }
    }
    let kept = roster
        .into_iter()
        .zip(is_taken)
        .filter(|(row, is_taken)| !(row.is_in_doubt && *is_taken && row.attempts.is_empty()));
    kept.map(|(row, _)| Student { is_in_doubt: row.is_in_doubt && row.attempts.is_empty(), ..row })
        .chain(others)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sender is `id/name`. A `+` marks who has work, `!` a flag and `?` a doubt.
    fn joined(roster: &str, senders: &str, is_moodle: bool) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, roster).unwrap();
        let sender = |text: &str| {
            let (id, name) = text.split_once('/').unwrap_or((text, text));
            Student {
                id: id.into(),
                name: name.into(),
                is_numbered_apart: is_moodle,
                attempts: vec![Attempt { date: String::new(), items: Vec::new() }],
                ..Student::default()
            }
        };
        let mark = |is_so, sign| if is_so { sign } else { "" };
        let show = |it: Student| {
            [&it.id, mark(!it.attempts.is_empty(), "+"), mark(!it.flags.is_empty(), "!"), mark(it.is_in_doubt, "?")]
                .concat()
        };
        join(senders.split(';').map(sender).collect(), read(file.path()).unwrap())
            .into_iter()
            .map(show)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_submission_finds_its_row_by_id_or_by_a_name_that_only_one_has() {
        let roster = "Class of 2026;;\n\nID;Name;E-mail\n100;Mina Park;mpark@x.org\n200;Kim Min;\n300;Kim Min;\n";
        assert_eq!(joined(roster, "hw1-mpark;0200_kim;guest", false), "100+! 200+ 300 guest+!");
        assert_eq!(joined(roster, "hw1-mpark;hw1-0200;hw1-0200_v2", false), "100+ 200+ 300");
        assert_eq!(joined("id,name\n1.0,Ann Lee\n2,Bob Kim\n```", "2/leeann", false), "1+ 2");
        assert_eq!(joined(roster, "7/parkmina;200/kimmin;8/kimmin", false), "100+ 200+ 300+");
        assert_eq!(joined(roster, "100/Kim Min;8/Kim Min", true), "100 100+! 8+!");
        assert_eq!(joined(roster, "8/Kim Min", true), "100 200? 300? 8+!");
    }
}
