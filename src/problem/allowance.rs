//! What a judge grants slower languages beyond a problem's stated limits.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Limits;
use crate::units::MIB;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Allowance {
    /// The same limits for every language
    #[default]
    None,
    /// Baekjoon Online Judge's
    Boj,
}

impl Allowance {
    pub fn widen(self, stated: Limits, language: &str) -> Limits {
        let ((times, seconds), (memory_times, mib)) = match (self, language) {
            (Self::Boj, "java" | "kotlin") => ((2, 1), (2, 16)),
            (Self::Boj, "python") => ((3, 2), (2, 32)),
            (Self::Boj, "pypy") => ((3, 2), (2, 128)),
            (Self::Boj, "javascript") => ((3, 2), (2, 0)),
            (Self::Boj, "rust") => ((1, 0), (1, 16)),
            _ => return stated,
        };
        Limits {
            time: stated.time * times + Duration::from_secs(seconds),
            memory: stated.memory * memory_times + mib * MIB,
            ..stated
        }
    }
}
