//! The kernel mechanisms behind a sandbox, and what each mix of them really protects.

use serde::{Deserialize, Serialize};

use super::{Protection, identity, landlock, seccomp};

/// The default is no isolation at all: limits only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Means {
    pub namespaces: bool,
    /// Runs get a user id of their own, which only root can arrange.
    pub other_user: bool,
    /// The kernel's Landlock ABI, or 0 when it is absent or not needed.
    pub landlock: u32,
    pub seccomp: bool,
    pub cgroup: bool,
}

impl Means {
    /// What to try on this machine, strongest first. Only an attempt tells whether namespaces work.
    pub(super) fn candidates() -> Vec<Self> {
        let (other_user, seccomp) = (identity::can_switch_user(), seccomp::is_available());
        let namespaces = Self { namespaces: true, other_user, landlock: 0, seccomp, cgroup: true };
        let mut candidates = vec![namespaces];
        if other_user {
            candidates.push(Self { other_user: false, ..namespaces });
        }
        candidates.push(Self { namespaces: false, landlock: landlock::abi(), ..namespaces });
        candidates
    }

    pub(super) fn needs_user_namespace(self) -> bool {
        self.namespaces && !self.other_user
    }

    /// Whether only a filter keeps a run from signalling the user's other processes.
    pub(super) fn filters_signals(self) -> bool {
        self.seccomp && !self.namespaces && !self.other_user && self.landlock < landlock::SCOPES_SIGNALS
    }

    /// The means that gives `protection`, if any does. `secrets_closed` says that the modes of
    /// the hidden folders keep out the run's user.
    pub(super) fn behind(self, protection: Protection, secrets_closed: bool) -> Option<&'static str> {
        let landlock = self.landlock > 0 && self.seccomp;
        match protection {
            Protection::Files if self.namespaces => Some("a mount namespace"),
            Protection::Files if landlock => Some("Landlock and seccomp"),
            Protection::Files if secrets_closed => Some("another user id"),
            Protection::Network if self.namespaces => Some("a network namespace"),
            Protection::Network if self.seccomp => Some("seccomp"),
            Protection::Processes if self.namespaces => Some("a PID namespace"),
            Protection::Processes if self.other_user && self.seccomp => Some("another user id and seccomp"),
            Protection::Processes if landlock => Some("Landlock and seccomp"),
            _ => None,
        }
    }
}
