//! The isolation that is asked of sandboxes, and the isolation that they turn out to have.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much isolation the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// Runs get as much as this machine allows.
    Auto,
    /// A sandbox that cannot isolate files and the network is an error.
    Require,
    /// Runs have limits only.
    None,
}

// One of the three things that a sandbox can keep a run away from. A doc comment here would be
// published in the JSON schemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protection {
    Files,
    Network,
    Processes,
}

impl Protection {
    pub const ALL: [Self; 3] = [Self::Files, Self::Network, Self::Processes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Network => "network",
            Self::Processes => "processes",
        }
    }
}

/// A protection, and the words for the mechanism that gives it, such as "a mount namespace".
pub type ProtectionInForce = (Protection, &'static str);

/// The isolation that one sandbox has, or that several sandboxes all had.
#[derive(Clone, Default)]
pub struct IsolationStatus {
    pub in_force: Vec<ProtectionInForce>,
    /// Why stronger mechanisms were passed over, if any were.
    pub refusal: Option<String>,
    /// This is `None` if runs are not in a cgroup of their own.
    pub cgroup_version: Option<u8>,
}

impl IsolationStatus {
    pub(super) fn has(&self, wanted: Protection) -> bool {
        self.in_force.iter().any(|&(protection, _)| protection == wanted)
    }
}

/// What every run in a sandbox may see and use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SandboxPolicy {
    /// A folder that appears, read-only, at [`Sandbox::program_dir`](super::Sandbox::program_dir).
    pub program: Option<PathBuf>,
    /// Paths that a run may read besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// Paths that a run may not read, even where they lie below a readable one.
    pub hidden: Vec<PathBuf>,
    /// The most that the working folder may hold.
    pub work_bytes: u64,
    /// The most processes and threads that may be alive at once.
    pub max_tasks: u32,
    /// Compilers give up when `chmod` fails, so where it must be denied they are told that it worked.
    pub for_compiler: bool,
}
