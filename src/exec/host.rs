//! Starts sandboxes with the back end that suits this system, and remembers what held.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sandbox::Departed;
use super::{Sandbox, SandboxPolicy, portable};
use crate::diagnostic::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    Auto,
    Require,
    None,
}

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

pub struct Host {
    isolation: Isolation,
    /// Before `linux`, whose cgroups can be given back only once these have gone.
    departed: Arc<Departed>,
    #[cfg(target_os = "linux")]
    linux: super::linux::Launcher,
    /// From the first sandbox on.
    record: Mutex<Option<IsolationStatus>>,
}

#[derive(Clone, Default)]
pub struct IsolationStatus {
    /// What every sandbox so far had, and by which means.
    pub in_force: Vec<(Protection, &'static str)>,
    /// Why stronger means were passed over.
    pub refusal: Option<String>,
    pub cgroup_version: Option<u8>,
}

impl Host {
    pub fn new(isolation: Isolation) -> Self {
        Self {
            isolation,
            departed: Arc::default(),
            #[cfg(target_os = "linux")]
            linux: Default::default(),
            record: Mutex::default(),
        }
    }

    /// Whether it has only what every Unix has: limits, and no isolation.
    pub fn is_portable() -> bool {
        !cfg!(target_os = "linux") || std::env::var_os("PANSA_BACKEND").is_some_and(|name| name == "portable")
    }

    pub fn is_isolating(&self) -> bool {
        self.isolation != Isolation::None && !Self::is_portable()
    }

    pub fn record(&self) -> IsolationStatus {
        self.lock().clone().unwrap_or_default()
    }

    pub fn in_force(&self) -> Vec<Protection> {
        self.record().in_force.iter().map(|(protection, _)| *protection).collect()
    }

    /// Protections that were wanted, and that some sandbox lacked.
    pub fn missing(&self) -> Vec<Protection> {
        let wanted = self.isolation != Isolation::None && self.lock().is_some();
        let in_force = self.in_force();
        Protection::ALL.into_iter().filter(|protection| wanted && !in_force.contains(protection)).collect()
    }

    pub fn start(&self, policy: &SandboxPolicy) -> Result<Sandbox> {
        let (sandbox, held) = self
            .launch(policy)
            .map_err(|why| Error::judge(format!("the sandbox did not start: {why}")).help("run `pansa doctor`"))?;
        let holds = |protection: Protection| held.in_force.iter().any(|it| it.0 == protection);
        let lacking = [Protection::Files, Protection::Network].into_iter().find(|&protection| !holds(protection));
        if let Some(protection) = lacking.filter(|_| self.isolation == Isolation::Require) {
            return Err(Error::input(format!(
                "isolation is required, but {} cannot be isolated here",
                protection.name()
            ))
            .help("`pansa doctor` gives the remedy; `--isolation none` judges without it"));
        }
        self.lock().get_or_insert_with(|| held.clone()).in_force.retain(|kept| holds(kept.0));
        Ok(sandbox)
    }

    fn launch(&self, policy: &SandboxPolicy) -> std::io::Result<(Sandbox, IsolationStatus)> {
        #[cfg(target_os = "linux")]
        if !Self::is_portable() {
            return self.linux.start(policy, self.is_isolating(), &self.departed);
        }
        Ok((portable::start(policy, &self.departed)?, IsolationStatus::default()))
    }

    fn lock(&self) -> MutexGuard<'_, Option<IsolationStatus>> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
