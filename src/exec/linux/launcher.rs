//! Starts sandboxes with the strongest means that this machine allows.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::identity::{self, Identity};
use super::namespaces::Owner;
use super::view::View;
use super::{Means, Protection, SandboxPolicy, cgroup, keeper};
use crate::exec::host::IsolationStatus;
use crate::exec::sandbox::{Departed, Sandbox};

/// The judge's first message to a helper.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub means: Means,
    pub policy: SandboxPolicy,
    pub view: View,
    pub owner: Owner,
    pub identity: Option<Identity>,
    pub cgroups: Option<cgroup::Parents>,
    pub temp_dir: PathBuf,
}

#[derive(Default)]
pub struct Launcher {
    cgroups: OnceLock<Option<cgroup::Delegation>>,
    /// Fixed by the first sandbox that starts, so that a later failure is never a silent downgrade.
    means: OnceLock<Means>,
}

impl Launcher {
    pub fn start(
        &self,
        policy: &SandboxPolicy,
        isolates: bool,
        departed: &Arc<Departed>,
    ) -> io::Result<(Sandbox, IsolationStatus)> {
        let (candidates, view) = match self.means.get() {
            _ if !isolates => (vec![Means::default()], View::default()),
            Some(&means) => (vec![means], View::of(policy)),
            None => (Means::candidates(), View::of(policy)),
        };
        let mut refusal = None;
        for means in candidates {
            let setup = self.setup(means, policy, view.clone());
            match Sandbox::start(keeper::NAME, &setup, setup.identity.map(|identity| identity.id), departed) {
                Ok(sandbox) => {
                    self.means.get_or_init(|| means);
                    let cgroup_version =
                        setup.cgroups.as_ref().filter(|_| sandbox.in_cgroup()).map(cgroup::Parents::version);
                    return Ok((sandbox, IsolationStatus { in_force: in_force(&setup), refusal, cgroup_version }));
                }
                Err(error) => refusal = Some(error.to_string()),
            }
        }
        Err(io::Error::other(refusal.unwrap_or_default()))
    }

    fn setup(&self, means: Means, policy: &SandboxPolicy, view: View) -> Setup {
        // Another user could not reach a private temporary folder.
        let is_usable = |folder: &PathBuf| !(means.other_user && folder.exists() && identity::is_closed(folder));
        let temp_dir =
            std::path::absolute(std::env::temp_dir()).ok().filter(is_usable).unwrap_or_else(|| "/tmp".into());
        let delegation = means.cgroup.then(|| self.cgroups.get_or_init(cgroup::Delegation::find).as_ref()).flatten();
        Setup {
            means,
            policy: policy.clone(),
            owner: Owner::current(),
            identity: means.other_user.then(|| Identity::pick(means, &view, &temp_dir)),
            view,
            cgroups: delegation.map(|delegation| delegation.parents.clone()),
            temp_dir,
        }
    }
}

fn in_force(setup: &Setup) -> Vec<(Protection, &'static str)> {
    let closed = setup.identity.is_some_and(|identity| !identity.reads_everything)
        && setup.policy.hidden.iter().all(|path| identity::is_closed(path));
    Protection::ALL
        .into_iter()
        .filter_map(|protection| Some((protection, setup.means.behind(protection, closed)?)))
        .collect()
}
