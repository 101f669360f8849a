//! The kernel mechanisms behind a sandbox, and what each mix of them really protects.

use serde::{Deserialize, Serialize};

use super::landlock;
use crate::exec::isolation::Protection;

/// The kernel mechanisms that one sandbox uses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mechanisms {
    pub namespaces: bool,
    /// Runs get a user id of their own, which only root can arrange.
    pub other_user: bool,
    /// The kernel's Landlock ABI, or 0 when Landlock is absent or not needed.
    pub landlock_abi: u32,
    pub seccomp: bool,
    /// Runs get a cgroup of their own if pansa may make one.
    pub cgroup: bool,
}

/// Whether file modes alone keep a run's user out of all the paths that its policy hides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HiddenPaths {
    ClosedByModes,
    Open,
}

impl Mechanisms {
    /// With these a run has its limits and no isolation at all.
    pub const NONE: Self =
        Self { namespaces: false, other_user: false, landlock_abi: 0, seccomp: false, cgroup: false };

    /// Without root's privileges, the other namespaces can be made only inside a user namespace.
    pub fn needs_user_namespace(self) -> bool {
        self.namespaces && !self.other_user
    }

    /// Whether only a filter keeps a run from signalling the user's other processes.
    pub fn filters_signals(self) -> bool {
        self.seccomp && !self.namespaces && !self.other_user && self.landlock_abi < landlock::SIGNAL_SCOPE_ABI
    }

    /// Names the mechanism that gives `protection`, if any does.
    pub fn provider_of(self, protection: Protection, hidden_paths: HiddenPaths) -> Option<&'static str> {
        let landlock_and_seccomp = self.landlock_abi > 0 && self.seccomp;
        match protection {
            Protection::Files if self.namespaces => Some("a mount namespace"),
            Protection::Files if landlock_and_seccomp => Some("Landlock and seccomp"),
            Protection::Files if hidden_paths == HiddenPaths::ClosedByModes => Some("another user id"),
            Protection::Network if self.namespaces => Some("a network namespace"),
            Protection::Network if self.seccomp => Some("seccomp"),
            Protection::Processes if self.namespaces => Some("a PID namespace"),
            Protection::Processes if self.other_user && self.seccomp => Some("another user id and seccomp"),
            Protection::Processes if landlock_and_seccomp => Some("Landlock and seccomp"),
            _ => None,
        }
    }
}
