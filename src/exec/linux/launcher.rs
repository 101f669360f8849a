//! Starts sandboxes with the strongest mechanisms that this machine allows.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::cgroup::{CgroupDelegation, CgroupParents};
use super::identity::{self, RunIdentity};
use super::mechanisms::Mechanisms;
use super::namespaces::JudgeIds;
use super::settings::LinuxSettings;
use super::view::FileView;
use super::{landlock, seccomp};
use crate::exec::helper::{ExitingHelpers, SandboxBackend};
use crate::exec::isolation::{IsolationStatus, SandboxPolicy};
use crate::exec::sandbox::Sandbox;

/// The judge's side of the Linux back end. It holds what all of its sandboxes share.
#[derive(Default)]
pub struct Launcher {
    /// This is looked for on first use, and holds `None` if pansa may not make cgroups.
    cgroups: OnceLock<Option<CgroupDelegation>>,
    /// The first sandbox that starts fixes these, so that a later failure is never a silent downgrade.
    mechanisms: OnceLock<Mechanisms>,
}

impl Launcher {
    pub fn start_isolated(
        &self,
        policy: &SandboxPolicy,
        exiting: &Arc<ExitingHelpers>,
    ) -> io::Result<(Sandbox, IsolationStatus)> {
        let candidates = match self.mechanisms.get() {
            Some(&mechanisms) => vec![mechanisms],
            None => candidate_mechanisms(),
        };
        self.start_first_that_works(&candidates, policy, &FileView::of(policy), exiting)
    }

    pub fn start_with_limits_only(
        &self,
        policy: &SandboxPolicy,
        exiting: &Arc<ExitingHelpers>,
    ) -> io::Result<(Sandbox, IsolationStatus)> {
        self.start_first_that_works(&[Mechanisms::NONE], policy, &FileView::default(), exiting)
    }

    fn start_first_that_works(
        &self,
        candidates: &[Mechanisms],
        policy: &SandboxPolicy,
        view: &FileView,
        exiting: &Arc<ExitingHelpers>,
    ) -> io::Result<(Sandbox, IsolationStatus)> {
        let mut refusal = None;
        for &mechanisms in candidates {
            let settings = self.settings(mechanisms, policy, view);
            match Sandbox::start(SandboxBackend::Linux, &settings, settings.user(), exiting) {
                Ok(sandbox) => {
                    self.mechanisms.get_or_init(|| mechanisms);
                    let cgroup_version = match &settings.cgroups {
                        Some(parents) if sandbox.in_cgroup() => Some(parents.version()),
                        _ => None,
                    };
                    let status = IsolationStatus { in_force: settings.protections(), refusal, cgroup_version };
                    return Ok((sandbox, status));
                }
                Err(error) => refusal = Some(error.to_string()),
            }
        }
        Err(io::Error::other(refusal.unwrap_or_default()))
    }

    fn settings(&self, mechanisms: Mechanisms, policy: &SandboxPolicy, view: &FileView) -> LinuxSettings {
        let temp_dir = temp_dir_for(mechanisms);
        let cgroups = if mechanisms.cgroup { self.cgroup_parents() } else { None };
        let judge_ids = JudgeIds::current();
        let identity = mechanisms.other_user.then(|| RunIdentity::pick(mechanisms, view, &temp_dir));
        LinuxSettings { mechanisms, policy: policy.clone(), view: view.clone(), judge_ids, identity, cgroups, temp_dir }
    }

    fn cgroup_parents(&self) -> Option<CgroupParents> {
        let delegation = self.cgroups.get_or_init(CgroupDelegation::find).as_ref()?;
        Some(delegation.parents.clone())
    }
}

/// What to try on this machine, strongest first. Only an attempt tells whether namespaces work.
fn candidate_mechanisms() -> Vec<Mechanisms> {
    let other_user = identity::can_switch_user();
    let seccomp = seccomp::is_available();
    let strongest = Mechanisms { namespaces: true, other_user, landlock_abi: 0, seccomp, cgroup: true };
    let mut candidates = vec![strongest];
    if other_user {
        candidates.push(Mechanisms { other_user: false, ..strongest });
    }
    candidates.push(Mechanisms { namespaces: false, landlock_abi: landlock::abi(), ..strongest });
    candidates
}

/// The user's temporary folder, or /tmp if runs are another user, who could not reach a private one.
fn temp_dir_for(mechanisms: Mechanisms) -> PathBuf {
    let Ok(folder) = std::path::absolute(std::env::temp_dir()) else { return "/tmp".into() };
    let is_unreachable = mechanisms.other_user && folder.exists() && identity::is_closed_to_others(&folder);
    if is_unreachable { "/tmp".into() } else { folder }
}
