//! Remembers which inputs and answers were found to be up to date, so that `gen` runs only what has changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::batch::{ResultStore, StoreKey};
use crate::diagnostic::Result;
use crate::problem::Problem;
use crate::program::Toolchains;
use crate::store::Digest;
use crate::sync::lock;

/// Whether earlier runs are relied on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    WhatIsUnchanged,
    Nothing,
}

#[derive(Serialize)]
struct MemoryKey {
    pansa_version: &'static str,
    tests_dir: PathBuf,
}

impl StoreKey for MemoryKey {
    const KIND: &'static str = "generated";
    /// By a name like `secret/1.in`.
    type Value = BTreeMap<String, Finding>;
}

/// That a file is up to date.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    /// A hash of the file's contents and of all that they depend on.
    hash: String,
    /// What the user was told when the file was made, and is to be told again.
    pub warning: Option<String>,
}

pub struct Memory<'a> {
    store: ResultStore<'a>,
    key: MemoryKey,
    findings: Mutex<BTreeMap<String, Finding>>,
}

impl<'a> Memory<'a> {
    pub fn load(problem: &Problem, toolchains: &'a Toolchains, reuse: Reuse) -> Self {
        let tests_dir = std::path::absolute(&problem.tests_dir).unwrap_or_default();
        let key = MemoryKey { pansa_version: env!("CARGO_PKG_VERSION"), tests_dir };
        let store = ResultStore::Cache(&toolchains.cache);
        let earlier = if reuse == Reuse::Nothing { None } else { store.get(&key) };
        Self { store, key, findings: Mutex::new(earlier.unwrap_or_default()) }
    }

    /// What was found for `file` when it had this `hash`.
    pub fn recall(&self, file: &str, hash: &Digest) -> Option<Finding> {
        let findings = lock(&self.findings);
        findings.get(file).filter(|finding| finding.hash == hash.hex()).cloned()
    }

    pub fn note(&self, file: String, hash: &Digest, warning: Option<String>) {
        lock(&self.findings).insert(file, Finding { hash: hash.hex(), warning });
    }

    pub fn save(&self) -> Result<()> {
        self.store.put(&self.key, &lock(&self.findings))
    }
}
