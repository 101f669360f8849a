//! The one place where results are remembered. `key.rs` says what makes one stale.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::key::{SubmissionKey, TIMING_LIMIT, TestIdentity};
use super::snapshot::ProblemSnapshot;
use crate::diagnostic::Result;
use crate::judge::{CLOSE_TO_TIME_LIMIT, TestResult};
use crate::problem::{Limits, Test};
use crate::program::{CompileError, Language, Toolchains};
use crate::store::{Cache, Digest, read_json, write_json};
use crate::sync::lock;
use crate::verdict::Verdict;

/// Where results are remembered, if at all.
pub enum ResultStore<'a> {
    /// Every test runs.
    Off,
    /// Nothing outlives a submission, but a test that a package links into several groups runs only once.
    Temporary,
    /// In pansa's cache, for the solutions that come with a package.
    Cache(&'a Cache),
    /// In a folder with one file for each submission, for `grade`.
    Folder(PathBuf),
}

/// A struct of all that some remembered value depends on.
pub trait StoreKey: Serialize + Sized {
    /// Keeps keys of different kinds apart.
    const KIND: &'static str;
    type Value: Serialize + DeserializeOwned;

    fn digest(&self) -> Result<Digest> {
        Digest::of(&(Self::KIND, self))
    }
}

impl ResultStore<'_> {
    /// How this store recognises a test again. There is no need to if it remembers nothing.
    pub(super) fn test_identity(&self) -> Option<TestIdentity> {
        match self {
            Self::Off => None,
            Self::Temporary | Self::Cache(_) => Some(TestIdentity::Inodes),
            Self::Folder(_) => Some(TestIdentity::Contents),
        }
    }

    /// The value under `key`. A damaged one is as good as none.
    pub fn get<K: StoreKey>(&self, key: &K) -> Option<K::Value> {
        match self {
            Self::Off | Self::Temporary => None,
            Self::Cache(cache) => cache.recall(&key.digest().ok()?),
            Self::Folder(folder) => read_json(&file_in(folder, &key.digest().ok()?)).ok(),
        }
    }

    /// Stores `value` in place of whatever was under `key`.
    pub fn put<K: StoreKey>(&self, key: &K, value: &K::Value) -> Result<()> {
        match self {
            Self::Off | Self::Temporary => Ok(()),
            Self::Cache(cache) => {
                let digest = key.digest()?;
                cache.forget(&digest);
                cache.remember(&digest, value)
            }
            Self::Folder(folder) => write_json(&file_in(folder, &key.digest()?), value),
        }
    }

    /// Stores `value` unless there is one under `key`, and returns the one that stays. Runs of pansa
    /// that share a cache and find a value at the same time thus all go on with the same.
    pub fn put_if_absent<K: StoreKey>(&self, key: &K, value: K::Value) -> Result<K::Value> {
        match self {
            Self::Cache(cache) => cache.remember(&key.digest()?, &value)?,
            _ if self.get(key).is_none() => self.put(key, &value)?,
            _ => {}
        }
        Ok(self.get(key).unwrap_or(value))
    }

    pub fn forget(&self, key: &impl StoreKey) -> Result<()> {
        match self {
            Self::Off | Self::Temporary => {}
            Self::Cache(cache) => cache.forget(&key.digest()?),
            Self::Folder(folder) => {
                let _ = std::fs::remove_file(file_in(folder, &key.digest()?));
            }
        }
        Ok(())
    }
}

/// Half of a SHA-256 hash is plenty to tell keys apart, and keeps names short.
fn short_name(digest: &Digest) -> String {
    digest.hex()[..32].to_owned()
}

fn file_in(folder: &Path, key: &Digest) -> PathBuf {
    folder.join(format!("{}.json", short_name(key)))
}

/// All that is known of one submission. It never holds a JE or a skipped test.
#[derive(Default, Serialize, Deserialize)]
pub struct SubmissionRecord {
    /// The version of the compiler or interpreter that gave these results.
    compiler: Option<String>,
    compile_error: Option<CompileError>,
    /// What the compiler has said about a source that it accepted.
    #[serde(default)]
    compiler_warnings: String,
    /// Each result under the hash of its `ResultKey`.
    tests: BTreeMap<String, TestResult>,
}

impl StoreKey for SubmissionKey<'_> {
    const KIND: &'static str = "submission";
    type Value = SubmissionRecord;
}

/// One submission's record, while its jobs read it and add to it.
pub struct StoredResults<'a> {
    store: &'a ResultStore<'a>,
    /// Without a key, nothing is found and nothing is kept.
    key: Option<SubmissionKey<'a>>,
    snapshot: Option<&'a ProblemSnapshot>,
    record: Mutex<SubmissionRecord>,
    has_grown: AtomicBool,
}

impl<'a> StoredResults<'a> {
    pub fn load(
        store: &'a ResultStore<'a>,
        key: Option<SubmissionKey<'a>>,
        snapshot: Option<&'a ProblemSnapshot>,
    ) -> Self {
        let record = key.as_ref().and_then(|key| store.get(key)).unwrap_or_default();
        Self { store, key, snapshot, record: Mutex::new(record), has_grown: AtomicBool::new(false) }
    }

    fn record(&self) -> MutexGuard<'_, SubmissionRecord> {
        lock(&self.record)
    }

    /// The result on the test with this index, under these limits.
    pub fn get(&self, test: usize, limits: Limits) -> Result<Option<TestResult>> {
        if let Some(result) = self.get_exactly(test, limits)? {
            return Ok(Some(result));
        }
        // A solution that was timed to derive the limit need not run again where it stayed well below it.
        let timed = self.get_exactly(test, Limits { time: TIMING_LIMIT, ..limits })?;
        Ok(timed.filter(|result| is_well_within(result, limits)))
    }

    fn get_exactly(&self, test: usize, limits: Limits) -> Result<Option<TestResult>> {
        let Some(name) = self.entry_name(test, limits)? else { return Ok(None) };
        Ok(self.record().tests.get(&name).cloned())
    }

    /// Calls `run`, which reads `test`, the one with this index. It fails if its result would not fit that test's key.
    pub fn with_same_test<T>(&self, index: usize, test: &Test, run: impl FnOnce() -> Result<T>) -> Result<T> {
        match (self.snapshot, &self.key) {
            (Some(snapshot), Some(key)) => snapshot.with_same_test(index, test, &key.tests[index], run),
            _ => run(),
        }
    }

    pub fn insert(&self, test: usize, limits: Limits, result: &TestResult) -> Result<()> {
        // A run that waited for a swamped disk looks like one that slept, so no mark rests on it for good.
        if result.is_idle() && matches!(self.store, ResultStore::Folder(_)) {
            return Ok(());
        }
        if let Some(name) = self.entry_name(test, limits)? {
            self.record().tests.insert(name, result.clone());
            self.has_grown.store(true, Relaxed);
        }
        Ok(())
    }

    fn entry_name(&self, test: usize, limits: Limits) -> Result<Option<String>> {
        let Some(key) = &self.key else { return Ok(None) };
        Ok(Some(short_name(&Digest::of(&key.of_test(test, limits))?)))
    }

    pub fn compile_error(&self) -> Option<CompileError> {
        self.record().compile_error.clone()
    }

    pub fn insert_compile_error(&self, failure: &CompileError) {
        self.record().compile_error = Some(failure.clone());
        self.has_grown.store(true, Relaxed);
    }

    pub fn compiler_warnings(&self) -> String {
        self.record().compiler_warnings.clone()
    }

    pub fn set_compiler_warnings(&self, warnings: String) {
        self.record().compiler_warnings = warnings;
    }

    pub fn has_grown(&self) -> bool {
        self.has_grown.load(Relaxed)
    }

    pub fn compiler(&self) -> Option<String> {
        self.record().compiler.clone()
    }

    /// Writes the record back if it has grown.
    pub fn save(&self, toolchains: &Toolchains, language: &Language) -> Result<()> {
        let mut record = self.record();
        let is_lasting = matches!(self.store, ResultStore::Cache(_) | ResultStore::Folder(_));
        if let Some(key) = &self.key
            && is_lasting
            && self.has_grown()
        {
            record.compiler = match &language.assignment_compiler {
                Some(compiler) => toolchains.version_of_tool(compiler).ok().flatten(),
                None => toolchains.version_of(&language.id).ok().flatten(),
            };
            self.store.put(key, &record)?;
        }
        Ok(())
    }
}

/// Whether a run that had more time would have ended in the same way under `limits`.
fn is_well_within(result: &TestResult, limits: Limits) -> bool {
    let Some(measured) = result.measured else { return false };
    result.verdict != Verdict::Tle
        && measured.cpu < limits.time.mul_f64(CLOSE_TO_TIME_LIMIT)
        && measured.wall < limits.run_limits().wall
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct NumberKey;

    impl StoreKey for NumberKey {
        const KIND: &'static str = "number";
        type Value = u32;
    }

    #[test]
    fn put_replaces_a_value_and_put_if_absent_keeps_it() {
        let cache = Cache::temporary().unwrap();
        let folder = tempfile::tempdir().unwrap();
        for store in [ResultStore::Cache(&cache), ResultStore::Folder(folder.path().to_owned())] {
            assert_eq!(store.put_if_absent(&NumberKey, 1).unwrap(), 1);
            assert_eq!(store.put_if_absent(&NumberKey, 2).unwrap(), 1);
            store.put(&NumberKey, &3).unwrap();
            assert_eq!(store.get(&NumberKey), Some(3));
            store.forget(&NumberKey).unwrap();
            assert_eq!(store.get(&NumberKey), None);
        }
    }
}
