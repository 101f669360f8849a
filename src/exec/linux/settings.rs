//! What the judge decides about a sandbox before it starts one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::cgroup::CgroupParents;
use super::identity::{self, RunIdentity};
use super::mechanisms::{HiddenPaths, Mechanisms};
use super::namespaces::JudgeIds;
use super::view::FileView;
use crate::exec::isolation::{Protection, ProtectionInForce, SandboxPolicy};

/// The judge's first message to the keeper.
#[derive(Serialize, Deserialize)]
pub struct LinuxSettings {
    pub mechanisms: Mechanisms,
    pub policy: SandboxPolicy,
    pub view: FileView,
    pub judge_ids: JudgeIds,
    /// The user that runs become, if that is not the judge's.
    pub identity: Option<RunIdentity>,
    pub cgroups: Option<CgroupParents>,
    /// Where the working folder is made if there is no mount namespace.
    pub temp_dir: PathBuf,
}

impl LinuxSettings {
    /// The id of the user that runs become, if that is not the judge's.
    pub fn user(&self) -> Option<u32> {
        self.identity.map(|identity| identity.id)
    }

    /// The protections that a sandbox with these settings has.
    pub fn protections(&self) -> Vec<ProtectionInForce> {
        let hidden_paths = self.hidden_paths();
        let mut in_force = Vec::new();
        for protection in Protection::ALL {
            if let Some(mechanism) = self.mechanisms.provider_of(protection, hidden_paths) {
                in_force.push((protection, mechanism));
            }
        }
        in_force
    }

    fn hidden_paths(&self) -> HiddenPaths {
        let obeys_modes = self.identity.is_some_and(|identity| !identity.reads_everything);
        if obeys_modes && self.policy.hidden.iter().all(|path| identity::is_closed_to_others(path)) {
            HiddenPaths::ClosedByModes
        } else {
            HiddenPaths::Open
        }
    }
}
