//! One test: run, check, classify; and the score of many.

mod checker;
mod classify;
mod duel;
mod evidence;
mod examiner;
mod expectation;
mod prospects;
mod rulebook;
mod score;
mod transcript;
mod trial;
mod validator;

use std::time::Duration;

pub use duel::{Bout, Duel, Pairing};
pub use evidence::{Evidence, Preview};
pub use examiner::{Examiner, TestData};
pub use expectation::shortfalls;
pub use prospects::Prospects;
pub use rulebook::Rulebook;
use schemars::JsonSchema;
pub use score::{GroupScore, Score};
use serde::{Deserialize, Serialize};
pub use transcript::Transcript;
pub use trial::{MachineLock, Trial};
pub use validator::{Validator, Validators};

use crate::blob::Blob;
use crate::compare::CompareRules;
use crate::diagnostic::Error;
use crate::verdict::Verdict;

/// A verdict and its reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub message: String,
    /// Without one, an accepted test earns all that it is worth.
    pub credit: Option<Credit>,
    /// All that the checker said.
    pub remarks: String,
    /// What it wants a student told instead of `message`.
    pub for_student: Option<String>,
}

/// A score that a checker gave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    Fraction(f64),
    Points(f64),
}

impl Judgement {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), credit: None, remarks: String::new(), for_student: None }
    }
}

/// All that one run read and wrote.
#[derive(Clone, Debug, Default)]
pub struct RunData {
    pub input: Blob,
    pub answer: Blob,
    pub output: Blob,
    pub stderr: Vec<u8>,
    pub transcript: Option<Transcript>,
    /// By which output and answer differ, where it makes sense to hold them side by side.
    pub rules: Option<CompareRules>,
}

/// A judged run, whole.
#[derive(Clone, Debug)]
pub struct JudgedRun {
    pub case: RunData,
    pub judgement: Judgement,
    pub measured: Measurements,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Measurements {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    /// So near the time limit that another machine might judge otherwise.
    pub close: bool,
}

impl Measurements {
    /// The greatest of each figure.
    pub fn peak(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().reduce(|a, b| Self {
            cpu: a.cpu.max(b.cpu),
            wall: a.wall.max(b.wall),
            memory: a.memory.max(b.memory),
            close: a.close || b.close,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    /// Whether a student may see more than its verdict.
    pub visible: bool,
    pub verdict: Verdict,
    pub message: String,
    pub measured: Option<Measurements>,
    pub evidence: Option<Box<Evidence>>,
    #[serde(default)]
    pub credit: Option<Credit>,
    /// Kept only where the problem has expectations of them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remarks: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_student: Option<String>,
}

impl TestResult {
    pub fn not_run(name: &str, verdict: Verdict, message: String) -> Self {
        Self {
            name: name.to_owned(),
            visible: false,
            verdict,
            message,
            measured: None,
            evidence: None,
            credit: None,
            remarks: String::new(),
            for_student: None,
        }
    }

    pub fn broken(name: &str, error: &Error) -> Self {
        let evidence = (!error.output.is_empty()).then(|| Box::new(Evidence::of_stderr(error.output.as_bytes())));
        Self { evidence, ..Self::not_run(name, Verdict::Je, error.to_string()) }
    }
}
