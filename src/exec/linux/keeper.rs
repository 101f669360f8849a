//! The outer helper process. It makes what must later be removed, starts the runner, and cleans
//! up when the runner ends, which it does as soon as the judge has gone.

use std::io;

use std::os::unix::net::UnixStream;

use rustix::process::{self, WaitOptions};

use super::cgroup::Cgroup;
use super::reaper::Reaper;
use super::runner::Runner;
use super::wire::{self, report};
use super::workdir::HostFolder;
use super::{Setup, namespaces, step};

/// The helper's `argv[0]`.
pub const NAME: &str = "pansa-sandbox";

pub fn keep(socket: &UnixStream) -> io::Result<()> {
    let (setup, _) = wire::receive::<Setup>(socket)?;
    process::umask(0o022.into());
    process::set_child_subreaper(Some(process::getpid()))?;
    let folder = (!setup.means.namespaces)
        .then(|| HostFolder::create(&setup.temp_dir, &setup.policy, setup.identity.map(|identity| identity.id)));
    let folder = step(&format!("making a folder in {}", setup.temp_dir.display()), folder.transpose())?;
    let cgroup = setup.cgroups.as_ref().and_then(|parents| Cgroup::create(parents, setup.policy.max_tasks).ok());

    let Some(runner) = step("creating namespaces", namespaces::fork(setup.means))? else {
        if let Err(error) = Runner::serve(&setup, socket, folder.as_ref(), cgroup.as_ref()) {
            report(socket, &error);
        }
        // SAFETY: ends the forked runner without the destructors, which are the keeper's to run.
        unsafe { libc::_exit(0) }
    };
    // A scheduler that cancels a job signals all of its processes, and this one has work left.
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
        // SAFETY: installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    let ended = rustix::io::retry_on_intr(|| process::waitpid(Some(runner), WaitOptions::empty()))?;
    // Anything still here was orphaned by a runner that somebody killed.
    Reaper::default().kill_all();
    match ended.and_then(|(_, status)| status.terminating_signal()) {
        Some(signal) => Err(io::Error::other(format!(
            "the helper process was killed by {}",
            super::signal::describe_signal(signal)
        ))),
        None => Ok(()),
    }
}
