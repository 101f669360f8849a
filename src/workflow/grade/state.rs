//! What `grade` keeps in `DIR/state`, to go on after an interruption and to judge only what changed.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{BufReader, BufWriter};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::book::Gradebook;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Protection;
use crate::judge::TestResult;
use crate::program::CompileError;
use crate::store::StagedFile;

/// Also marks the folder as pansa's.
const LOCK: &str = "pansa.lock";
const BOOK: &str = "gradebook.json";
const LAST_RUN: &str = "last-run.json";

pub struct GradingFolder {
    pub out: PathBuf,
    folder: PathBuf,
    _lock: File,
}

/// All that is known of one source under one set of rules. It never holds a JE.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub compiler: Option<String>,
    pub isolation: Vec<Protection>,
    pub compile_error: Option<CompileError>,
    /// By the hash of the test's input and answer.
    pub tests: BTreeMap<String, TestResult>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastRun {
    /// By student, then by problem.
    pub marks: BTreeMap<String, BTreeMap<String, Option<f64>>>,
    pub feedback_files: Vec<String>,
    /// Read again even when the flag is left out.
    pub overrides: Option<PathBuf>,
}

fn read<T: DeserializeOwned>(path: &Path) -> std::io::Result<T> {
    Ok(serde_json::from_reader(BufReader::new(File::open(path)?))?)
}

fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let fill = |file: &mut File| {
        let mut buffered = BufWriter::new(file);
        serde_json::to_writer(&mut buffered, value)?;
        std::io::Write::flush(&mut buffered)
    };
    StagedFile::filled(path, fill)?.commit()
}

impl GradingFolder {
    pub fn open(out: &Path) -> Result<Self> {
        let folder = out.join("state");
        if !folder.join(LOCK).exists()
            && let Some(name) =
                ["grades.csv", "results.json", "index.html", "feedback", "state/scratch", "state/records"]
                    .into_iter()
                    .find(|name| out.join(name).exists())
        {
            return Err(Error::input(format!("{} was not written by pansa", out.join(name).display()))
                .help("name another folder for `--out`"));
        }
        fs::create_dir_all(out).cannot("write", out)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).cannot("write", &folder)?;
        let lock = File::create(folder.join(LOCK)).cannot("write in", &folder)?;
        // A file system without locks, as on some clusters, is no reason to stop.
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::input(format!("another pansa is writing to {}", out.display()))
                .help("each shard needs its own `--out`"));
        }
        let state = Self { out: out.to_owned(), folder, _lock: lock };
        state.sweep();
        fs::create_dir_all(state.scratch()).cannot("write in", &state.folder)?;
        Ok(state)
    }

    /// Removes what a killed run left half written.
    fn sweep(&self) {
        let _ = fs::remove_dir_all(self.scratch());
        for folder in [self.out.clone(), self.out.join("feedback"), self.folder.clone(), self.folder.join("records")] {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries
                .filter(|entry| StagedFile::is_leftover(&entry.file_name()))
                .for_each(|entry| drop(fs::remove_file(entry.path())));
        }
    }

    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    fn record_path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("records/{}.json", &key[..32]))
    }

    /// A damaged one is as good as none.
    pub fn record(&self, key: &str) -> Record {
        read(&self.record_path(key)).unwrap_or_default()
    }

    pub fn keep_record(&self, key: &str, record: &Record) -> Result<()> {
        write(&self.record_path(key), record)
    }

    pub fn last_run(&self) -> LastRun {
        read(&self.folder.join(LAST_RUN)).unwrap_or_default()
    }

    pub fn save_last_run(&self, last_run: &LastRun) -> Result<()> {
        write(&self.folder.join(LAST_RUN), last_run)
    }

    /// So that `merge` cannot take an unfinished run for the one before it.
    pub fn drop_book(&self) {
        let _ = fs::remove_file(self.folder.join(BOOK));
    }

    pub fn keep_book(&self, book: &Gradebook) -> Result<()> {
        write(&self.folder.join(BOOK), book)
    }

    pub fn book_in(out: &Path) -> Result<Gradebook> {
        let path = out.join("state").join(BOOK);
        if !path.exists() {
            return Err(Error::input(format!("{} holds no finished grading", out.display()))
                .help("run its `pansa grade` command to the end"));
        }
        let book: Gradebook = read(&path).cannot("read", &path)?;
        match book.format {
            Gradebook::FORMAT if book.students.iter().all(|student| student.marks.len() == book.problems.len()) => {
                Ok(book)
            }
            _ => Err(Error::input(format!("{} is damaged, or from a later pansa", path.display()))),
        }
    }
}

impl Drop for GradingFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.scratch());
    }
}
