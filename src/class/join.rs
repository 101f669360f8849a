//! Finds the roster's row for each sender, that is, each student as the download names them.

use std::collections::{BTreeMap, HashMap};

use super::names::{MAX_CUTS, SEPARATORS, normalized, words};
use super::student::{Student, StudentAttempt};

/// A name is indexed in no more word orders than this.
const MAX_SPELLINGS: usize = 6;

/// Returns everybody on the roster, with their work, and then whoever else sent some.
pub fn join(senders: Vec<Student>, roster: Vec<Student>) -> Vec<Student> {
    let index = RosterIndex::of(&roster);
    let prefix_length = shared_prefix(&senders).len();
    let mut claims: Vec<RosterClaim> = senders.into_iter().map(|sender| index.claim(sender, prefix_length)).collect();

    let mut joined = JoinedRoster { is_taken: vec![false; roster.len()], rows: roster, unmatched: Vec::new() };
    // The surer kinds of match go first, and a row that they take is not offered to the later ones.
    for matched_by in [MatchedBy::Id, MatchedBy::Name, MatchedBy::PartOfName] {
        let mut senders_by_rows = BTreeMap::<Vec<usize>, Vec<Student>>::new();
        for mut claim in claims.extract_if(.., |claim| claim.matched_by == matched_by) {
            claim.rows.retain(|&row| !joined.is_taken[row]);
            senders_by_rows.entry(claim.rows).or_default().push(claim.sender);
        }
        for (rows, senders) in senders_by_rows {
            // Several senders with one id are one student, but several with one name may be different people.
            let is_one_student = senders.len() == 1 || matched_by == MatchedBy::Id;
            match rows[..] {
                [row] if is_one_student => joined.assign(row, senders, matched_by),
                _ => joined.leave_unmatched(&rows, senders),
            }
        }
    }
    joined.into_students()
}

/// What a sender has in common with a row of the roster.
#[derive(Clone, Copy, PartialEq)]
enum MatchedBy {
    Id,
    Name,
    /// A part of the sender's name, such as `mpark` in `hw1-mpark`, is the row's alias or name.
    PartOfName,
}

/// A sender, and the rows of the roster that may be theirs.
struct RosterClaim {
    sender: Student,
    matched_by: MatchedBy,
    rows: Vec<usize>,
}

/// Finds the numbers of a roster's rows by a key. Several rows may have the same key.
#[derive(Default)]
struct RowsByKey(HashMap<String, Vec<usize>>);

impl RowsByKey {
    fn add(&mut self, key: String, row: usize) {
        self.0.entry(key).or_default().push(row);
    }

    /// The rows that have any of `keys`, in order and each once.
    fn find(&self, keys: impl IntoIterator<Item = String>) -> Vec<usize> {
        let mut rows: Vec<usize> = keys.into_iter().filter_map(|key| self.0.get(&key)).flatten().copied().collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

/// The rows of a roster, by everything that a download may call their students.
#[derive(Default)]
struct RosterIndex {
    by_alias: RowsByKey,
    by_name: RowsByKey,
}

impl RosterIndex {
    fn of(roster: &[Student]) -> Self {
        let mut index = Self::default();
        for (row, student) in roster.iter().enumerate() {
            for alias in &student.aliases {
                index.by_alias.add(alias_key(alias), row);
                if let Some((user, _domain)) = alias.split_once('@') {
                    index.by_alias.add(user.to_lowercase(), row);
                }
            }
            for spelling in spellings(&student.name) {
                index.by_name.add(spelling, row);
            }
        }
        index
    }

    /// Looks `sender` up in the surest way that finds any row.
    /// `prefix_length` is the length of what the ids of all senders begin with.
    fn claim(&self, sender: Student, prefix_length: usize) -> RosterClaim {
        let parts = if sender.is_known_by_one_name() { name_parts(&sender.id) } else { Vec::new() };
        let (number_parts, word_parts): (Vec<&str>, Vec<&str>) =
            parts.into_iter().partition(|part| is_student_number(part));

        let by_name = self.by_name.find([normalized(&sender.name)]);
        let ids = possible_ids(&sender, prefix_length);
        let mut by_id = self.by_alias.find(ids.iter().map(String::as_str).chain(number_parts).map(alias_key));
        // A download's number that happens to be somebody else's id must not outweigh the name.
        if !by_name.is_empty() && !sender.is_known_by_one_name() {
            by_id.retain(|row| by_name.contains(row));
        }

        let (matched_by, rows) = if !by_id.is_empty() {
            (MatchedBy::Id, by_id)
        } else if !by_name.is_empty() {
            (MatchedBy::Name, by_name)
        } else {
            (MatchedBy::PartOfName, self.find_by_parts(&word_parts))
        };
        RosterClaim { sender, matched_by, rows }
    }

    /// The rows that have one of `parts` as an alias or, if there are none, as a name.
    fn find_by_parts(&self, parts: &[&str]) -> Vec<usize> {
        let by_alias = self.by_alias.find(parts.iter().copied().map(alias_key));
        if !by_alias.is_empty() {
            return by_alias;
        }
        self.by_name.find(parts.iter().copied().map(normalized))
    }
}

/// What a roster may have as the id of `sender`.
fn possible_ids(sender: &Student, prefix_length: usize) -> Vec<String> {
    if sender.has_participant_number {
        return vec![format!("participant {}", sender.id)];
    }
    let mut ids = sender.aliases.clone();
    ids.push(sender.id.clone());
    ids.push(sender.id[prefix_length..].to_owned());
    ids
}

/// The longest start, ending in `_` or `-`, that the ids of all senders share. GitHub Classroom
/// names folders like `hw1-mpark`, which is then as good as `mpark`.
fn shared_prefix(senders: &[Student]) -> &str {
    let [first, _, ..] = senders else { return "" };
    for (end, _) in first.id.rmatch_indices(['_', '-']) {
        let prefix = &first.id[..=end];
        if senders.iter().all(|sender| sender.id.starts_with(prefix)) {
            return prefix;
        }
    }
    ""
}

/// A name in each order that some system writes it in: `Mina Park`, `Park, Mina`, `parkmina`.
fn spellings(name: &str) -> Vec<String> {
    let mut words = words(name);
    let mut spellings = Vec::new();
    for _ in 0..words.len().min(MAX_SPELLINGS) {
        spellings.push(words.concat());
        words.rotate_left(1);
    }
    spellings
}

/// An alias in lower case. A number loses its leading zeros, because spreadsheets drop them.
fn alias_key(alias: &str) -> String {
    if alias.bytes().all(|byte| byte.is_ascii_digit()) {
        return alias.trim_start_matches('0').to_owned();
    }
    alias.to_lowercase()
}

/// What a folder like `hw1-mpark` or `20231234_kim` may be named after: the text on either side of
/// each separator, and between two of them, if it has three characters or more.
fn name_parts(name: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for (cut, _) in name.match_indices(SEPARATORS).take(MAX_CUTS) {
        parts.push(&name[..cut]);
        parts.push(&name[cut + 1..]);
    }
    parts.extend(name.split(SEPARATORS));
    parts.retain(|part| part.chars().count() >= 3);
    parts
}

fn is_student_number(part: &str) -> bool {
    part.len() >= 4 && part.parse::<u64>().is_ok()
}

/// A roster whose rows are being given the work of the senders.
struct JoinedRoster {
    rows: Vec<Student>,
    /// For each row, whether some sender accounts for it already.
    is_taken: Vec<bool>,
    /// The senders for whom no single row was found.
    unmatched: Vec<Student>,
}

impl JoinedRoster {
    /// Gives the work and the flags of `senders`, who are all one student, to that student's row.
    fn assign(&mut self, row: usize, mut senders: Vec<Student>, matched_by: MatchedBy) {
        self.is_taken[row] = true;
        let student = &mut self.rows[row];
        if matched_by == MatchedBy::PartOfName {
            student.flags.push(format!("taken to be the sender of {}, by a part of that name", senders[0].id));
        }
        for sender in &mut senders {
            student.flags.append(&mut sender.flags);
        }
        student.attempts =
            if senders.len() == 1 { senders.remove(0).attempts } else { vec![merge_latest_attempts(senders)] };
    }

    /// Keeps `senders` as students of their own, and puts in doubt the `rows` that may be theirs.
    fn leave_unmatched(&mut self, rows: &[usize], senders: Vec<Student>) {
        let flag = if rows.is_empty() {
            "not on the roster".to_owned()
        } else {
            let ids: Vec<&str> = rows.iter().map(|&row| self.rows[row].id.as_str()).collect();
            format!("may be {} of the roster, but the name alone cannot tell", ids.join(" or "))
        };
        // Where everybody of that name has sent work, their submissions stand for the rows.
        let has_everybody_sent = senders.len() >= rows.len();
        for &row in rows {
            self.rows[row].is_in_doubt = true;
            // Another sender may have been given this row a moment ago, and then it stays theirs.
            self.is_taken[row] |= has_everybody_sent;
        }
        for mut sender in senders {
            sender.flags.push(flag.clone());
            self.unmatched.push(sender);
        }
    }

    fn into_students(self) -> Vec<Student> {
        let mut students = Vec::new();
        for (mut student, is_taken) in self.rows.into_iter().zip(self.is_taken) {
            if !student.attempts.is_empty() {
                student.is_in_doubt = false;
            }
            let is_replaced_by_a_sender = student.is_in_doubt && is_taken;
            if !is_replaced_by_a_sender {
                students.push(student);
            }
        }
        students.extend(self.unmatched);
        students
    }
}

/// One attempt that holds the latest attempt of each sender, in a folder named after that sender.
fn merge_latest_attempts(senders: Vec<Student>) -> StudentAttempt {
    let mut entries = Vec::new();
    for (index, sender) in senders.into_iter().enumerate() {
        let folder = format!("({}) {}", index + 1, sender.id.replace('/', "_"));
        let Some(latest) = sender.attempts.into_iter().max_by(|a, b| a.date.cmp(&b.date)) else { continue };
        for mut entry in latest.entries {
            entry.path.insert(0, folder.clone());
            entries.push(entry);
        }
    }
    StudentAttempt::undated(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::class::roster;

    /// Makes senders from a list like `id/name;id/name`. A text without `/` is both id and name.
    fn senders(list: &str) -> Vec<Student> {
        let sender = |text: &str| {
            let (id, name) = text.split_once('/').unwrap_or((text, text));
            let attempts = vec![StudentAttempt::undated(Vec::new())];
            Student { id: id.into(), name: name.into(), attempts, ..Student::default() }
        };
        list.split(';').map(sender).collect()
    }

    fn moodle_senders(list: &str) -> Vec<Student> {
        senders(list).into_iter().map(|sender| Student { has_participant_number: true, ..sender }).collect()
    }

    /// The student's id, followed by `+` if they have work, `!` if they have a flag and `?` if they are in doubt.
    fn summary(student: &Student) -> String {
        let mut text = student.id.clone();
        if !student.attempts.is_empty() {
            text.push('+');
        }
        if !student.flags.is_empty() {
            text.push('!');
        }
        if student.is_in_doubt {
            text.push('?');
        }
        text
    }

    fn joined(roster_text: &str, senders: Vec<Student>) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, roster_text).unwrap();
        let students = join(senders, roster::read(file.path()).unwrap());
        students.iter().map(summary).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_submission_finds_its_row_by_id_or_by_a_name_that_only_one_has() {
        let roster = "Class of 2026;;\n\nID;Name;E-mail\n100;Mina Park;mpark@x.org\n200;Kim Min;\n300;Kim Min;\n";
        assert_eq!(joined(roster, senders("hw1-mpark;0200_kim;guest")), "100+! 200+ 300 guest+!");
        assert_eq!(joined(roster, senders("hw1-mpark;hw1-0200;hw1-0200_v2")), "100+ 200+ 300");
        assert_eq!(joined("id,name\n1.0,Ann Lee\n2,Bob Kim\n```", senders("2/leeann")), "1+ 2");
        assert_eq!(joined(roster, senders("7/parkmina;200/kimmin;8/kimmin")), "100+ 200+ 300+");
        assert_eq!(joined(roster, moodle_senders("100/Kim Min;8/Kim Min")), "100 100+! 8+!");
        assert_eq!(joined(roster, moodle_senders("8/Kim Min")), "100 200? 300? 8+!");
    }

    #[test]
    fn a_row_that_was_matched_by_id_is_not_given_to_a_namesake() {
        let roster = "id,name,github\n100,Ann Lee,team\n200,Bob Kim,team\n";
        assert_eq!(joined(roster, senders("100;team;9/annlee")), "100+ 200? team+! 9+!");
    }
}
