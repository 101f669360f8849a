//! The limits that hold for a language: flags first, then the spec's row for it, then the spec's own.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::exec;
use crate::units::{MIB, Size, Time};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    pub fn strict(self) -> exec::Limits {
        let Self { time, memory, output } = self;
        exec::Limits {
            cpu: time,
            wall: 2 * time + Duration::from_secs(1),
            memory,
            stdout: output,
            stderr: None,
            stack: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of limits")]
pub struct Overrides {
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output: Option<Size>,
}

impl Overrides {
    pub const KEYS: [&str; 3] = ["time", "memory", "output"];

    fn or(self, weaker: Self) -> Self {
        Self {
            time: self.time.or(weaker.time),
            memory: self.memory.or(weaker.memory),
            output: self.output.or(weaker.output),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct LimitTable {
    pub flags: Overrides,
    pub languages: BTreeMap<String, Overrides>,
    pub all: Overrides,
}

impl LimitTable {
    pub fn most_output(&self) -> u64 {
        self.languages.keys().map(|language| self.of(language).output).fold(self.of("").output, u64::max)
    }

    /// An unknown language gets the limits common to all.
    pub fn of(&self, language: &str) -> Limits {
        let chosen = self.flags.or(self.languages.get(language).copied().unwrap_or_default()).or(self.all);
        Limits {
            time: chosen.time.map_or(Duration::from_secs(2), |time| time.0),
            memory: chosen.memory.map_or(256 * MIB, |size| size.0),
            output: chosen.output.map_or(64 * MIB, |size| size.0),
        }
    }
}
