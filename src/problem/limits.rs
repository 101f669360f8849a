//! The limits that hold for a language: flags first, then the spec's row for it, then the spec's own.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::de::DeTable;

use super::spec::Reader;
use crate::diagnostic::Result;
use crate::exec;
use crate::text::{did_you_mean, quote};
use crate::units::{GIB, MIB, Size, Time};

/// For a problem's own checkers, interactors, validators and generators.
pub const TOOL_LIMITS: exec::RunLimits = exec::RunLimits {
    cpu: Duration::from_secs(10),
    wall: Duration::from_secs(15),
    memory: 2 * GIB,
    stdout: super::MAX_TEST_SIZE,
    stderr: None,
    stack: None,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    /// The greater of each.
    pub fn widened(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            memory: self.memory.max(other.memory),
            output: self.output.max(other.output),
        }
    }

    pub fn strict(self) -> exec::RunLimits {
        let Self { time, memory, output } = self;
        exec::RunLimits {
            cpu: time,
            wall: 2 * time + Duration::from_secs(1),
            memory,
            stdout: output,
            stderr: None,
            stack: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table of limits")]
#[schemars(rename = "Overrides")]
pub struct LimitOverrides {
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output: Option<Size>,
}

/// For the schema. The reader takes it key by key, to tell a misspelt limit from a misspelt language.
#[derive(JsonSchema)]
#[expect(dead_code)]
pub struct LimitsSpec {
    time: Option<Time>,
    memory: Option<Size>,
    output: Option<Size>,
    source: Option<Size>,
    compile: Option<Time>,
    tools: Option<LimitOverrides>,
    #[schemars(flatten)]
    languages: BTreeMap<String, LimitOverrides>,
}

impl LimitOverrides {
    fn over(self, weaker: Limits) -> Limits {
        Limits {
            time: self.time.map_or(weaker.time, |time| time.0),
            memory: self.memory.map_or(weaker.memory, |size| size.0),
            output: self.output.map_or(weaker.output, |size| size.0),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LimitTable {
    pub flags: LimitOverrides,
    pub languages: BTreeMap<String, LimitOverrides>,
    pub all: LimitOverrides,
    /// Widens what neither a flag nor a row for the language says.
    pub allowance: super::Allowance,
    pub tools: LimitOverrides,
    /// Of all of a solution's files together.
    pub source: Option<Size>,
    pub compile: Option<Time>,
}

impl LimitTable {
    /// An unknown language gets the limits common to all.
    pub fn of(&self, language: &str) -> Limits {
        self.in_group(None, language)
    }

    pub fn in_group(&self, group: Option<&Self>, language: &str) -> Limits {
        let (group, usual) =
            (group.unwrap_or(self), Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: 64 * MIB });
        let layer = |weaker: Limits, table: &Self| {
            let widened = self.allowance.widen(table.all.over(weaker), language);
            let stated = LimitOverrides {
                time: table.all.time.map(|_| Time(widened.time)),
                memory: table.all.memory.map(|_| Size(widened.memory)),
                ..table.all
            };
            table.languages.get(language).copied().unwrap_or_default().over(stated.over(weaker))
        };
        self.flags.over([self, group].into_iter().fold(self.allowance.widen(usual, language), layer))
    }

    pub fn of_tools(&self) -> exec::RunLimits {
        let cpu = self.tools.time.map_or(TOOL_LIMITS.cpu, |time| time.0);
        exec::RunLimits {
            cpu,
            wall: cpu + cpu / 2,
            memory: self.tools.memory.map_or(TOOL_LIMITS.memory, |size| size.0),
            stdout: self.tools.output.map_or(TOOL_LIMITS.stdout, |size| size.0),
            ..TOOL_LIMITS
        }
    }
}

impl Reader<'_> {
    /// From the key `limits` of `owner`, which is the whole spec or a group.
    pub fn limits(&self, owner: &DeTable<'_>, is_whole: bool) -> Result<LimitTable> {
        let mut limits = LimitTable::default();
        for (key, value) in self.section(owner, "limits")? {
            match key.get_ref().as_ref() {
                "time" => limits.all.time = Some(self.file.value(value)?),
                "memory" => limits.all.memory = Some(self.file.value(value)?),
                "output" => limits.all.output = Some(self.file.value(value)?),
                "source" if is_whole => limits.source = Some(self.file.value(value)?),
                "compile" if is_whole => limits.compile = Some(self.file.value(value)?),
                "tools" if is_whole => limits.tools = self.file.value(value)?,
                language if self.languages.contains(&language) => {
                    limits.languages.insert(language.to_owned(), self.file.value(value)?);
                }
                other => {
                    let keys = ["time", "memory", "output"];
                    let (noun, known) =
                        if value.get_ref().is_table() { ("language", self.languages) } else { ("key", &keys[..]) };
                    let error = self.file.error(key.span(), format!("unknown {noun} {}", quote(other)));
                    return Err(error.help(did_you_mean(other, known.iter().copied())));
                }
            }
        }
        Ok(limits)
    }
}
