//! The outer helper process. It makes what must later be removed, starts the runner, and cleans
//! up when the runner ends, which it does as soon as the judge has gone.

use std::io;
use std::os::unix::net::UnixStream;

use rustix::process::{self, Pid, WaitOptions};

use super::cgroup::Cgroup;
use super::namespaces::{self, ForkSide};
use super::reaper::Reaper;
use super::runner;
use super::settings::LinuxSettings;
use crate::exec::signal::describe_signal;
use crate::exec::support::step;
use crate::exec::wire;
use crate::exec::workdir::HostFolder;

/// Does the keeper's whole work. The folder and the cgroup are removed when this function returns.
pub fn serve(socket: &UnixStream) -> io::Result<()> {
    let (settings, _) = wire::receive::<LinuxSettings>(socket)?;
    process::umask(0o022.into());
    process::set_child_subreaper(Some(process::getpid()))?;
    let folder = if settings.mechanisms.namespaces { None } else { Some(create_folder(&settings)?) };
    // A cgroup is only a backstop, so the sandbox goes on without one that cannot be made.
    let cgroup = settings.cgroups.as_ref().and_then(|parents| Cgroup::create(parents, settings.policy.max_tasks).ok());

    match step("creating namespaces", namespaces::fork(settings.mechanisms))? {
        ForkSide::Parent { child } => wait_for_runner(child),
        ForkSide::Child => {
            if let Err(error) = runner::serve(&settings, socket, folder.as_ref(), cgroup.as_ref()) {
                wire::send_error(socket, &error);
            }
            // SAFETY: ends the forked runner without the destructors, which are the keeper's to run.
            unsafe { libc::_exit(0) }
        }
    }
}

fn create_folder(settings: &LinuxSettings) -> io::Result<HostFolder> {
    let created = HostFolder::create(&settings.temp_dir, &settings.policy, settings.user());
    step(&format!("making a folder in {}", settings.temp_dir.display()), created)
}

/// Waits until the runner has ended, and kills whatever it has left behind.
fn wait_for_runner(runner: Pid) -> io::Result<()> {
    // A scheduler that cancels a job signals all of its processes, and this one has work left.
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
        // SAFETY: installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    let ended = rustix::io::retry_on_intr(|| process::waitpid(Some(runner), WaitOptions::empty()))?;
    // Anything still here was orphaned by a runner that somebody killed.
    Reaper::default().kill_all();
    match ended.and_then(|(_, status)| status.terminating_signal()) {
        Some(signal) => Err(io::Error::other(format!("the helper process was killed by {}", describe_signal(signal)))),
        None => Ok(()),
    }
}
