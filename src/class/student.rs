//! One student, and where in the download their files are.

use super::download::DownloadEntry;

/// Somebody who sent work, or is on the roster, or both.
#[derive(Default)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// Further things that a roster may know the student by, such as an e-mail address.
    pub(super) aliases: Vec<String>,
    /// Whether `id` is Moodle's participant number. That is not a user's id, so it must not be
    /// matched with the ids of a roster.
    pub(super) has_participant_number: bool,
    pub(super) attempts: Vec<StudentAttempt>,
    /// What the teacher should look into.
    pub flags: Vec<String>,
    /// Whether somebody sent work under this student's name that may or may not be theirs.
    pub is_in_doubt: bool,
}

impl Student {
    /// Whether the download gave one text, such as a folder's name, that serves as both id and name.
    pub(super) fn is_known_by_one_name(&self) -> bool {
        self.id == self.name
    }
}

/// The files that a student handed in at one time.
#[derive(Clone)]
pub struct StudentAttempt {
    /// A later date sorts later as text. It is empty if the download does not date attempts.
    pub date: String,
    /// The paths of these entries are relative to the student's own folder.
    pub entries: Vec<DownloadEntry>,
}

impl StudentAttempt {
    pub fn undated(entries: Vec<DownloadEntry>) -> Self {
        Self { date: String::new(), entries }
    }
}
