//! Looks up the rows of a roster that a sender may be. A sender is a student or a team, as the download names them.

use std::collections::{BTreeMap, HashMap};

use super::names::{MAX_CUTS, SEPARATORS, normalized, without_leading_zeros, words};
use super::roster::RosterRow;
use super::student::{IdKind, Student};

/// A name is indexed in no more word orders than this.
const MAX_SPELLINGS: usize = 6;
/// Moodle's word for a participant has at least this many bytes in any language, and the letters of an id have fewer.
const MIN_PARTICIPANT_WORD: usize = 8;

/// What a sender has in common with some rows of the roster.
#[derive(Clone, Copy, PartialEq)]
pub enum MatchedBy {
    Id,
    /// The sender is a team, and the rows are all its members.
    Team,
    Name,
    /// The number in the download is the row's, but the name there does not confirm it.
    NumberOnly,
    /// A part of the sender's name, such as `mpark` in `hw1-mpark`, is the row's alias or name.
    PartOfName,
}

/// The rows of the roster that may be a sender's, of which there may be none.
pub struct RosterMatch {
    pub matched_by: MatchedBy,
    pub rows: Vec<usize>,
}

impl RosterMatch {
    fn if_any(matched_by: MatchedBy, rows: Vec<usize>) -> Option<Self> {
        if rows.is_empty() { None } else { Some(Self { matched_by, rows }) }
    }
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
pub struct RosterIndex<'a> {
    roster: &'a [RosterRow],
    by_alias: RowsByKey,
    by_name: RowsByKey,
    by_participant_number: RowsByKey,
    /// The members of each team, by its [`normalized`] name, and then by the words of its name.
    teams: HashMap<String, BTreeMap<Vec<String>, Vec<usize>>>,
    /// The length of what the ids of all senders begin with.
    prefix_length: usize,
    /// Whether there are several senders and all have one name, as with Moodle's blind marking.
    are_senders_anonymous: bool,
}

impl<'a> RosterIndex<'a> {
    pub fn new(roster: &'a [RosterRow], senders: &[Student]) -> Self {
        let mut index = Self {
            roster,
            prefix_length: shared_prefix(senders).len(),
            are_senders_anonymous: senders.len() > 1 && senders.iter().all(|sender| sender.name == senders[0].name),
            ..Self::default()
        };
        for (row, RosterRow { student, teams, .. }) in roster.iter().enumerate() {
            for alias in &student.aliases {
                index.by_alias.add(alias_key(alias), row);
                if let Some((user, _domain)) = alias.split_once('@') {
                    index.by_alias.add(user.to_lowercase(), row);
                }
                if let Some(number) = participant_number(alias) {
                    index.by_participant_number.add(number.to_owned(), row);
                }
            }
            for spelling in spellings(&student.name) {
                index.by_name.add(spelling, row);
            }
            for team in teams {
                index.teams.entry(normalized(team)).or_default().entry(words(team)).or_default().push(row);
            }
        }
        index
    }

    /// Looks `sender` up in the surest way that finds any row.
    pub fn find(&self, sender: &Student) -> RosterMatch {
        let by_name = self.by_name.find([normalized(&sender.name)]);
        let found = match sender.id_kind {
            IdKind::Plain | IdKind::Roster => self.find_plain(sender, by_name),
            IdKind::Moodle | IdKind::Canvas | IdKind::Brightspace => self.find_numbered(sender, by_name),
        };
        found.unwrap_or_else(|| RosterMatch { matched_by: MatchedBy::PartOfName, rows: self.find_by_parts(sender) })
    }

    fn find_plain(&self, sender: &Student, by_name: Vec<usize>) -> Option<RosterMatch> {
        let mut ids = vec![sender.id.as_str(), &sender.id[self.prefix_length..]];
        ids.extend(sender.aliases.iter().map(String::as_str));
        let team = ids.iter().find_map(|id| self.find_team(id));

        if sender.is_known_by_one_name() && team.is_none() {
            ids.extend(name_parts(&sender.id).into_iter().filter(|part| is_student_number(part)));
        }
        let mut by_id = self.by_alias.find(ids.into_iter().map(alias_key));
        // A download's number that happens to be somebody else's id must not outweigh the name.
        if !by_name.is_empty() && !sender.is_known_by_one_name() {
            by_id.retain(|row| by_name.contains(row));
        }
        RosterMatch::if_any(MatchedBy::Id, by_id).or(RosterMatch::if_any(MatchedBy::Name, by_name)).or(team)
    }

    /// Looks up a sender who has a system's number and a name. The number may be a group's, or happen to be
    /// somebody else's id, so the name has to confirm it.
    fn find_numbered(&self, sender: &Student, by_name: Vec<usize>) -> Option<RosterMatch> {
        let mut by_number = match sender.id_kind {
            IdKind::Moodle => self.by_participant_number.find([sender.id.clone()]),
            _ => self.by_alias.find([alias_key(&sender.id)]),
        };
        if !by_name.is_empty() {
            by_number.retain(|row| by_name.contains(row));
            return RosterMatch::if_any(MatchedBy::Id, by_number).or(RosterMatch::if_any(MatchedBy::Name, by_name));
        }
        if let Some(team) = self.find_team(&sender.name) {
            return Some(team);
        }
        let mut confirmed = self.by_alias.find(sender.aliases.iter().map(|alias| alias_key(alias)));
        if confirmed.is_empty() {
            confirmed.extend(by_number.iter().filter(|&&row| self.is_confirmed(sender, &self.roster[row].student)));
        }
        // Outside Canvas, the number beside a name that cannot be the student's is a group's.
        if sender.id_kind != IdKind::Canvas {
            by_number.retain(|&row| may_be_named(&self.roster[row].student, &sender.name));
        }
        RosterMatch::if_any(MatchedBy::Id, confirmed).or(RosterMatch::if_any(MatchedBy::NumberOnly, by_number))
    }

    /// Whether the name of `sender` shows that it is `student`, whose number it has, and not a team.
    fn is_confirmed(&self, sender: &Student, student: &Student) -> bool {
        let name = normalized(&sender.name);
        // Some sites add a user name, and older versions of Moodle put a team's name before each member's.
        if !student.is_known_by_one_name() && spellings(&student.name).iter().any(|spelling| name.contains(spelling)) {
            return true;
        }
        if sender.id_kind == IdKind::Canvas {
            return name.is_empty() || student.is_known_by_one_name();
        }
        // With blind marking, `Participant_482` is the worksheet's `Participant 482`.
        let identifier = format!("{name}{}", sender.id);
        let mut identifiers = student.aliases.iter().filter(|alias| participant_number(alias).is_some());
        self.are_senders_anonymous || identifiers.any(|alias| identifier.ends_with(&normalized(alias)))
    }

    fn find_team(&self, name: &str) -> Option<RosterMatch> {
        let alike = self.teams.get(&normalized(name))?;
        // Only their punctuation tells `Team 1-1` from `Team 11`, and Canvas leaves that out.
        let members = if alike.len() == 1 { alike.values().next() } else { alike.get(&words(name)) };
        RosterMatch::if_any(MatchedBy::Team, members?.clone())
    }

    /// The rows that have a part of the sender's name as an alias or, if there are none, as a name.
    fn find_by_parts(&self, sender: &Student) -> Vec<usize> {
        if !sender.is_known_by_one_name() {
            // Moodle may write `Team Red-Mina Park`, and Brightspace has its further names as aliases.
            let mut names: Vec<&str> = sender.aliases.iter().map(String::as_str).collect();
            if sender.id_kind == IdKind::Moodle {
                names.extend(sender.name.match_indices('-').take(MAX_CUTS).map(|(cut, _)| &sender.name[cut + 1..]));
            }
            return self.by_name.find(names.into_iter().map(normalized));
        }
        let mut parts = name_parts(&sender.id);
        parts.retain(|part| !is_student_number(part));
        let by_alias = self.by_alias.find(parts.iter().copied().map(alias_key));
        if !by_alias.is_empty() {
            return by_alias;
        }
        self.by_name.find(parts.into_iter().map(normalized))
    }
}

/// Whether nothing rules out that `name` is the student's: it has a word of their name, or the roster gives none.
pub fn may_be_named(student: &Student, name: &str) -> bool {
    let name = normalized(name);
    student.is_known_by_one_name() || words(&student.name).iter().any(|word| word.len() >= 3 && name.contains(word))
}

/// The number in an identifier of Moodle's worksheet, such as `Participant 482` or `Teilnehmer/in482`.
pub fn participant_number(alias: &str) -> Option<&str> {
    let (word, number) = alias.split_at(alias.find(|letter: char| letter.is_ascii_digit())?);
    let is_identifier = word.len() >= MIN_PARTICIPANT_WORD && number.bytes().all(|byte| byte.is_ascii_digit());
    is_identifier.then_some(number)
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
    without_leading_zeros(alias).to_lowercase()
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
