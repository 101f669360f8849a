//! The folder that `grade` and `merge` write to. Below it, `state/` holds what it takes to go on after
//! an interruption and to judge only what has changed.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::book::Gradebook;
use super::code::CodeStore;
use crate::batch::ResultStore;
use crate::class::Override;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::store::{StagedFile, read_json, write_json};

const STATE: &str = "state";
/// This file also marks the folder as pansa's.
const LOCK: &str = "pansa.lock";
const BOOK: &str = "gradebook.json";
const LAST_RUN: &str = "last-run.json";
const RECORDS: &str = "records";
const CODE: &str = "code";
/// What pansa replaces or removes, and so must not find in a folder that is somebody else's.
const OWN_NAMES: [&str; 6] = ["grades.csv", "results.json", "index.html", "feedback", "state/scratch", "state/records"];

/// An output folder, locked against other runs of pansa.
pub struct GradingFolder {
    pub out: PathBuf,
    state: PathBuf,
    _lock: File,
}

/// What one run leaves for the next.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastRun {
    /// The marks by student and then by problem, so that the next run can list the changes.
    pub marks: BTreeMap<String, BTreeMap<String, Option<f64>>>,
    /// What lies beneath each override, by student and then by problem. The first release did not keep this.
    pub overridden: Option<BTreeMap<String, BTreeMap<String, OverriddenMark>>>,
    /// The totals by student.
    pub totals: BTreeMap<String, LastTotal>,
    /// The files in `feedback/`, so that the next run can remove those of students who have left.
    pub feedback_files: Vec<String>,
    /// The file of overrides, which is read again even when the flag is left out.
    pub overrides: Option<PathBuf>,
}

/// One student's total, before and after the course's policy.
#[derive(Serialize, Deserialize)]
pub struct LastTotal {
    pub sum_of_marks: Option<f64>,
    pub total: Option<f64>,
}

/// An override, and the mark that it covers.
#[derive(Serialize, Deserialize)]
pub struct OverriddenMark {
    pub by_hand: Override,
    pub judged_when_set: Option<f64>,
    pub judged: Option<f64>,
}

impl GradingFolder {
    pub fn open(out: &Path) -> Result<Self> {
        let state = out.join(STATE);
        if !state.join(LOCK).exists()
            && let Some(foreign) = OWN_NAMES.iter().map(|name| out.join(name)).find(|path| path.exists())
        {
            let error = Error::input(format!("{} was not written by pansa", foreign.display()));
            return Err(error.help("name another folder for `--out`"));
        }
        fs::create_dir_all(out).cannot("write", out)?;
        // The state shows hidden tests, so it is closed to other users.
        DirBuilder::new().recursive(true).mode(0o700).create(&state).cannot("write", &state)?;
        let lock = File::create(state.join(LOCK)).cannot("write in", &state)?;
        // A file system without locks, as on some clusters, gives another error and is no reason to stop.
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            let error = Error::input(format!("another pansa is writing to {}", out.display()));
            return Err(error.help("each shard needs its own `--out`"));
        }
        let folder = Self { out: out.to_owned(), state, _lock: lock };
        folder.remove_leftovers();
        fs::create_dir_all(folder.scratch()).cannot("write in", &folder.state)?;
        folder.recover_overridden_marks()?;
        Ok(folder)
    }

    /// In a folder of the first release, only the gradebook knows the judged marks that overrides cover.
    fn recover_overridden_marks(&self) -> Result<()> {
        let mut last_run = self.last_run();
        if last_run.overridden.is_some() {
            return Ok(());
        }
        let Ok(book) = Self::read_book(&self.out) else { return Ok(()) };
        let overridden = last_run.overridden.insert(BTreeMap::new());
        for student in &book.students {
            for (mark, problem) in student.marks.iter().zip(&book.problems) {
                let Some(by_hand) = mark.overridden.clone() else { continue };
                let judged = mark.judged_points();
                let record = OverriddenMark { by_hand, judged_when_set: judged, judged };
                overridden.entry(student.id.clone()).or_default().insert(problem.id.clone(), record);
            }
        }
        self.save_last_run(&last_run)
    }

    /// Removes what a killed run left half written.
    fn remove_leftovers(&self) {
        let _ = fs::remove_dir_all(self.scratch());
        for folder in [&self.out, &self.out.join("feedback"), &self.state, &self.state.join(RECORDS)] {
            let Ok(entries) = fs::read_dir(folder) else { continue };
            for entry in entries.flatten() {
                if StagedFile::is_leftover(&entry.file_name()) {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
    }

    /// A folder for temporary files, which is removed at the end.
    pub fn scratch(&self) -> PathBuf {
        self.state.join("scratch")
    }

    pub fn result_store(&self) -> ResultStore<'static> {
        ResultStore::Folder(self.state.join(RECORDS))
    }

    /// The students' code that a run has kept in the output folder `out`.
    pub fn code_store(out: &Path) -> CodeStore {
        CodeStore { folder: out.join(STATE).join(CODE) }
    }

    /// What the last run has left in the output folder `out`. It is empty if there was none.
    pub fn read_last_run(out: &Path) -> LastRun {
        read_json(&out.join(STATE).join(LAST_RUN)).unwrap_or_default()
    }

    pub fn last_run(&self) -> LastRun {
        Self::read_last_run(&self.out)
    }

    pub fn save_last_run(&self, last_run: &LastRun) -> Result<()> {
        write_json(&self.state.join(LAST_RUN), last_run)
    }

    /// Removes the last gradebook, so that `merge` cannot take an unfinished run for the one before it.
    pub fn remove_book(&self) {
        let _ = fs::remove_file(self.state.join(BOOK));
    }

    pub fn save_book(&self, book: &Gradebook) -> Result<()> {
        write_json(&self.state.join(BOOK), book)
    }

    /// Reads the gradebook that a finished run left in the output folder `out`.
    pub fn read_book(out: &Path) -> Result<Gradebook> {
        let path = out.join(STATE).join(BOOK);
        if !path.exists() {
            let error = Error::input(format!("{} holds no finished grading", out.display()));
            return Err(error.help("run its `pansa grade` command to the end"));
        }
        let book: Gradebook = read_json(&path).cannot("read", &path)?;
        let is_whole = book.students.iter().all(|student| student.marks.len() == book.problems.len());
        if book.format != Gradebook::FORMAT || !is_whole {
            return Err(Error::input(format!("{} is damaged, or from a later pansa", path.display())));
        }
        Ok(book)
    }
}

impl Drop for GradingFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.scratch());
    }
}
