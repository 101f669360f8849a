//! The outer helper process. It makes what must later be removed, starts the runner, and cleans
//! up when the runner ends, which it does as soon as the judge has gone.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

use rustix::process::{self, WaitOptions};

use super::cgroup::Cgroup;
use super::reaper::Reaper;
use super::runner::Runner;
use super::wire::{self, Ready, Reply, Setup};
use super::workdir::HostFolder;
use super::{namespaces, procfs, step};

/// The helper's `argv[0]`.
pub const NAME: &str = "pansa-sandbox";

/// Does a helper's whole work if this process was started as one.
pub fn serve_if_helper() -> Option<ExitCode> {
    if std::env::args_os().next()? != NAME {
        return None;
    }
    close_inherited_descriptors();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let line = socket.try_clone().ok()?;
    std::panic::set_hook(Box::new(move |panic| report(&line, &io::Error::other(panic.to_string()))));
    if let Err(error) = keep(&socket) {
        report(&socket, &error);
    }
    Some(ExitCode::SUCCESS)
}

fn keep(socket: &UnixStream) -> io::Result<()> {
    let (setup, _) = wire::receive::<Setup>(socket)?;
    process::umask(0o022.into());
    process::set_child_subreaper(Some(process::getpid()))?;
    let folder = (!setup.means.namespaces).then(|| HostFolder::create(&setup));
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

fn report(socket: &UnixStream, error: &io::Error) {
    let _ = wire::send(socket, &Reply::<Ready>::Err(error.to_string()), &[]);
}

/// The user's shell may have left a file open, and a run must not inherit it.
fn close_inherited_descriptors() {
    for fd in procfs::numbered_entries("/proc/self/fd").into_iter().filter(|&fd| fd > 2) {
        // SAFETY: the helper has only just started, so nothing in it owns these.
        unsafe { libc::close(fd) };
    }
}
