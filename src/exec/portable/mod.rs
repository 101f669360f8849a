//! The back end for systems other than Linux. It keeps limits by rlimits and by sampling a process
//! group, and it isolates nothing.

mod group;
mod runner;

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::runner::PortableRunner;
use super::helper::{ExitingHelpers, SandboxBackend};
use super::isolation::SandboxPolicy;
use super::sandbox::Sandbox;
use super::support::step;
use super::wire::{self, HelperReply, SandboxReady};
use super::workdir::{self, HostFolder};

/// The judge's first message to the helper.
#[derive(Serialize, Deserialize)]
struct PortableSettings {
    policy: SandboxPolicy,
    temp_dir: PathBuf,
}

/// Starts a sandbox. This is the judge's side.
pub fn start(policy: &SandboxPolicy, exiting: &Arc<ExitingHelpers>) -> io::Result<Sandbox> {
    let temp_dir = std::path::absolute(std::env::temp_dir())?;
    let settings = PortableSettings { policy: policy.clone(), temp_dir };
    Sandbox::start(SandboxBackend::Portable, &settings, None, exiting)
}

/// Serves the judge until it closes the socket or dies. This is the helper's side.
pub fn serve(socket: &UnixStream) -> io::Result<()> {
    let (PortableSettings { policy, temp_dir }, _) = wire::receive(socket)?;
    let created = HostFolder::create(&temp_dir, &policy, None);
    let folder = step(&format!("making a folder in {}", temp_dir.display()), created)?;
    let ready = SandboxReady { work_dir: folder.work.clone(), program_dir: folder.program.clone(), in_cgroup: false };
    wire::send(socket, &HelperReply::Ok(ready), &[workdir::open(&folder.work)?.as_fd()])?;

    let runner = PortableRunner { socket, policy: &policy, work_dir: &folder.work };
    wire::serve_runs(socket, |command, limits, streams| runner.run(command, limits, streams))
}
