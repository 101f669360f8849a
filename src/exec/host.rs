//! Starts sandboxes with the back end that suits this system, and remembers which protections they had.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use super::disturbance::RunRepeater;
use super::helper::ExitingHelpers;
use super::isolation::{Isolation, IsolationStatus, Protection, SandboxPolicy};
use super::portable;
use super::run::Usage;
use super::sandbox::Sandbox;
use crate::diagnostic::{Error, Result};
use crate::sync::lock;

/// The protections without which [`Isolation::Require`] refuses a sandbox.
const REQUIRED: [Protection; 2] = [Protection::Files, Protection::Network];

/// This machine, as the place where sandboxes start.
pub struct Host {
    isolation: Isolation,
    /// This field is dropped before `linux`, whose cgroups can be given back only once the helpers have gone.
    exiting: Arc<ExitingHelpers>,
    #[cfg(target_os = "linux")]
    linux: super::linux::Launcher,
    /// What every sandbox so far had. It is `None` until the first one starts.
    status: Mutex<Option<IsolationStatus>>,
    repeater: RunRepeater,
}

impl Host {
    pub fn new(isolation: Isolation) -> Self {
        Self {
            isolation,
            exiting: Arc::default(),
            #[cfg(target_os = "linux")]
            linux: Default::default(),
            status: Mutex::default(),
            repeater: RunRepeater::default(),
        }
    }

    /// Whether sandboxes have only what every Unix has: limits, and no isolation.
    pub fn is_portable() -> bool {
        !cfg!(target_os = "linux") || std::env::var_os("PANSA_BACKEND").is_some_and(|name| name == "portable")
    }

    /// Whether isolation is both wanted and supported by the back end.
    pub fn is_isolating(&self) -> bool {
        self.isolation != Isolation::None && !Self::is_portable()
    }

    /// The isolation that every sandbox so far had, and by which mechanisms.
    pub fn isolation_status(&self) -> IsolationStatus {
        self.lock_status().clone().unwrap_or_default()
    }

    /// The protections that every sandbox so far had.
    pub fn in_force(&self) -> Vec<Protection> {
        self.isolation_status().in_force.iter().map(|&(protection, _)| protection).collect()
    }

    /// The protections that were wanted, and that some sandbox lacked.
    pub fn missing(&self) -> Vec<Protection> {
        if self.isolation == Isolation::None {
            return Vec::new();
        }
        let status = self.lock_status();
        let Some(status) = status.as_ref() else { return Vec::new() };
        Protection::ALL.into_iter().filter(|&protection| !status.has(protection)).collect()
    }

    pub fn start(&self, policy: &SandboxPolicy) -> Result<Sandbox> {
        let (sandbox, status) = self
            .launch(policy)
            .map_err(|why| Error::judge(format!("the sandbox did not start: {why}")).help("run `pansa doctor`"))?;
        if self.isolation == Isolation::Require {
            check_required(&status)?;
        }
        self.remember(&status);
        Ok(sandbox)
    }

    /// Calls `attempt`, which runs one program or two, and whose measurements `usages` gives. It is called again if
    /// the machine ran out of memory, or if pansa was suspended and a program seemed idle for that reason.
    pub fn undisturbed<T>(&self, attempt: impl FnMut() -> Result<T>, usages: impl Fn(&T) -> Vec<Usage>) -> Result<T> {
        self.repeater.run(attempt, usages)
    }

    fn launch(&self, policy: &SandboxPolicy) -> io::Result<(Sandbox, IsolationStatus)> {
        #[cfg(target_os = "linux")]
        if self.is_isolating() {
            return self.linux.start_isolated(policy, &self.exiting);
        } else if !Self::is_portable() {
            return self.linux.start_with_limits_only(policy, &self.exiting);
        }
        let sandbox = portable::start(policy, &self.exiting)?;
        Ok((sandbox, IsolationStatus::default()))
    }

    /// Narrows the remembered protections to those that a new sandbox has too.
    fn remember(&self, new: &IsolationStatus) {
        let mut status = self.lock_status();
        let common = status.get_or_insert_with(|| new.clone());
        common.in_force.retain(|&(protection, _)| new.has(protection));
    }

    fn lock_status(&self) -> MutexGuard<'_, Option<IsolationStatus>> {
        lock(&self.status)
    }
}

fn check_required(status: &IsolationStatus) -> Result<()> {
    for protection in REQUIRED {
        if !status.has(protection) {
            let message = format!("isolation is required, but {} cannot be isolated here", protection.name());
            let help = "`pansa doctor` gives the remedy; `--isolation none` judges without it";
            return Err(Error::input(message).help(help));
        }
    }
    Ok(())
}
