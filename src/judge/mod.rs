//! One test: run, check, classify; and the score of many.

mod checker;
mod classify;
mod duel;
mod evidence;
mod examiner;
mod score;
mod trial;
mod validator;

use std::time::Duration;

pub use duel::{Bout, Duel, Pairing};
pub use evidence::{Evidence, Preview};
pub use examiner::{Examiner, Rulebook};
pub use score::{GroupScore, Prospects, Score};
use serde::{Deserialize, Serialize};
pub use trial::{Gate, Trial};
pub use validator::Validator;

use crate::blob::Blob;
use crate::diagnostic::Error;
use crate::exec;
use crate::problem::MAX_TEST_SIZE;
use crate::units::GIB;
use crate::verdict::Verdict;

/// For a problem's own checkers, validators and generators.
pub const OWN_LIMITS: exec::Limits = exec::Limits {
    cpu: Duration::from_secs(10),
    wall: Duration::from_secs(15),
    memory: 2 * GIB,
    stdout: MAX_TEST_SIZE,
    stderr: None,
    stack: None,
};

/// A verdict and its reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub verdict: Verdict,
    pub message: String,
}

impl Finding {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into() }
    }
}

/// All that one run read and wrote.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub input: Blob,
    pub answer: Blob,
    pub output: Blob,
    pub stderr: Vec<u8>,
}

/// A failed run, whole.
#[derive(Clone, Debug)]
pub struct Failure {
    pub case: Case,
    pub finding: Finding,
    pub measured: Measured,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    /// So near the time limit that another machine might judge otherwise.
    pub close: bool,
}

impl Measured {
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
    pub measured: Option<Measured>,
    pub evidence: Option<Box<Evidence>>,
}

impl TestResult {
    pub fn not_run(name: &str, verdict: Verdict, message: String) -> Self {
        Self { name: name.to_owned(), visible: false, verdict, message, measured: None, evidence: None }
    }

    pub fn broken(name: &str, error: &Error) -> Self {
        let evidence = (!error.output.is_empty()).then(|| Box::new(Evidence::of_stderr(error.output.as_bytes())));
        Self { evidence, ..Self::not_run(name, Verdict::Je, error.to_string()) }
    }
}
