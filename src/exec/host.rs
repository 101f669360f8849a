//! Starts sandboxes with the strongest means that this machine allows, and remembers what held.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::identity::{self, Identity};
use super::namespaces::Owner;
use super::sandbox::Departed;
use super::view::View;
use super::wire::Setup;
use super::{Means, Policy, Protection, Sandbox, cgroup};
use crate::diagnostic::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    Auto,
    Require,
    None,
}

pub struct Host {
    isolation: Isolation,
    /// Before `cgroups`, which can be given back only once these have gone.
    departed: Arc<Departed>,
    cgroups: OnceLock<Option<cgroup::Delegation>>,
    record: Mutex<Record>,
}

#[derive(Clone, Default)]
pub struct Record {
    /// Fixed by the first sandbox that starts, so that a later failure is never a silent downgrade.
    pub means: Option<Means>,
    /// What every sandbox so far had, and by which means.
    pub in_force: Vec<(Protection, &'static str)>,
    /// Why stronger means were passed over.
    pub refusal: Option<String>,
    pub cgroup_version: Option<u8>,
}

impl Host {
    pub fn new(isolation: Isolation) -> Self {
        Self { isolation, departed: Arc::default(), cgroups: OnceLock::new(), record: Mutex::default() }
    }

    pub fn is_isolating(&self) -> bool {
        self.isolation != Isolation::None
    }

    pub fn record(&self) -> Record {
        self.lock().clone()
    }

    pub fn in_force(&self) -> Vec<Protection> {
        self.lock().in_force.iter().map(|(protection, _)| *protection).collect()
    }

    /// Protections that were wanted, and that some sandbox lacked.
    pub fn missing(&self) -> Vec<Protection> {
        let wanted = self.isolation != Isolation::None && self.lock().means.is_some();
        let in_force = self.in_force();
        Protection::ALL.into_iter().filter(|protection| wanted && !in_force.contains(protection)).collect()
    }

    pub fn start(&self, policy: &Policy) -> Result<Sandbox> {
        let candidates = match (self.isolation, self.lock().means) {
            (Isolation::None, _) => vec![Means::default()],
            (_, Some(means)) => vec![means],
            (_, None) => Means::candidates(),
        };
        let view = if self.isolation == Isolation::None { View::default() } else { View::of(policy) };
        let mut refusal = None;
        for means in candidates {
            let setup = self.setup(means, policy, view.clone());
            match Sandbox::start(&setup, &self.departed) {
                Ok(sandbox) => return self.admit(&setup, sandbox, refusal),
                Err(error) => refusal = Some(error.to_string()),
            }
        }
        Err(Error::judge(format!("the sandbox did not start: {}", refusal.unwrap_or_default()))
            .help("run `pansa doctor`"))
    }

    fn setup(&self, means: Means, policy: &Policy, view: View) -> Setup {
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

    fn admit(&self, setup: &Setup, sandbox: Sandbox, refusal: Option<String>) -> Result<Sandbox> {
        let closed = setup.identity.is_some_and(|identity| !identity.reads_everything)
            && setup.policy.hidden.iter().all(|path| identity::is_closed(path));
        let held = Protection::ALL.map(|protection| Some((protection, setup.means.behind(protection, closed)?)));

        let lacking = [Protection::Files, Protection::Network]
            .into_iter()
            .find(|&protection| setup.means.behind(protection, closed).is_none());
        if let Some(protection) = lacking.filter(|_| self.isolation == Isolation::Require) {
            return Err(Error::input(format!(
                "isolation is required, but {} cannot be isolated here",
                protection.name()
            ))
            .help("`pansa doctor` gives the remedy; `--isolation none` judges without it"));
        }
        let mut record = self.lock();
        if record.means.is_none() {
            let cgroup_version = setup.cgroups.as_ref().filter(|_| sandbox.in_cgroup()).map(cgroup::Parents::version);
            let in_force = held.into_iter().flatten().collect();
            *record = Record { means: Some(setup.means), in_force, refusal, cgroup_version };
        }
        record.in_force.retain(|kept| held.iter().flatten().any(|now| now.0 == kept.0));

        Ok(sandbox)
    }

    fn lock(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
