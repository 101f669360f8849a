//! The life of a helper process: how the judge starts it, how it begins its work, and how it is waited for.

use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child, ExitCode, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use super::support::step;
use super::wire;

use crate::sync::lock;

/// The `argv[0]` by which pansa knows that it is the helper of the Linux back end.
#[cfg(target_os = "linux")]
pub const LINUX_NAME: &str = "pansa-sandbox";
/// The `argv[0]` by which pansa knows that it is the helper of the portable back end.
pub const PORTABLE_NAME: &str = "pansa-runner";

/// The implementation behind a sandbox.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SandboxBackend {
    #[cfg(target_os = "linux")]
    Linux,
    Portable,
}

impl SandboxBackend {
    fn helper_name(self) -> &'static str {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => LINUX_NAME,
            Self::Portable => PORTABLE_NAME,
        }
    }
}

/// The path of this very binary. On Linux it stays right even if the file has been replaced since.
pub fn own_binary() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// The judge's handle on a helper. Dropping it tells the helper to clean up and exit.
pub struct HelperProcess {
    pub socket: UnixStream,
    /// This is `None` only during the drop.
    child: Option<Child>,
    exiting: Arc<ExitingHelpers>,
}

impl HelperProcess {
    /// Executes pansa again, with the other end of the socket as its stdin.
    pub fn start(backend: SandboxBackend, exiting: &Arc<ExitingHelpers>) -> io::Result<Self> {
        let (socket, helper_end) = UnixStream::pair()?;
        let spawned = process::Command::new(own_binary()?)
            .arg0(backend.helper_name())
            .env_clear()
            .stdin(OwnedFd::from(helper_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        let child = step("starting the helper", spawned)?;
        Ok(Self { socket, child: Some(child), exiting: Arc::clone(exiting) })
    }
}

impl Drop for HelperProcess {
    fn drop(&mut self) {
        // End of file tells the helper to clean up, exactly as when the judge is killed.
        let _ = self.socket.shutdown(Shutdown::Both);
        if let Some(child) = self.child.take() {
            self.exiting.add(child);
        }
    }
}

/// Helpers that are still cleaning up. That takes the kernel milliseconds, which nobody need wait for
/// until pansa itself ends, and drops this list.
#[derive(Default)]
pub struct ExitingHelpers(Mutex<Vec<Child>>);

impl ExitingHelpers {
    /// Adds a helper, and forgets those that have exited meanwhile.
    fn add(&self, helper: Child) {
        let mut helpers = lock(&self.0);
        helpers.retain_mut(|earlier| matches!(earlier.try_wait(), Ok(None)));
        helpers.push(helper);
    }
}

impl Drop for ExitingHelpers {
    fn drop(&mut self) {
        let helpers = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        for helper in helpers {
            let _ = helper.wait();
        }
    }
}

/// Calls a helper's `work` with its socket to the judge, and tells the judge of an error or a panic.
/// Returns `None` if this process has no stdin to use as that socket.
pub fn run_as_helper(work: fn(&UnixStream) -> io::Result<()>) -> Option<ExitCode> {
    close_inherited_descriptors();
    let socket = stdin_as_socket().ok()?;
    let socket_for_panics = stdin_as_socket().ok()?;
    std::panic::set_hook(Box::new(move |panic| {
        wire::send_error(&socket_for_panics, &io::Error::other(panic.to_string()));
    }));
    if let Err(error) = work(&socket) {
        wire::send_error(&socket, &error);
    }
    Some(ExitCode::SUCCESS)
}

fn stdin_as_socket() -> io::Result<UnixStream> {
    io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from)
}

/// The user's shell may have left a file open, and a run must not inherit it.
fn close_inherited_descriptors() {
    for fd in open_descriptors() {
        if fd > libc::STDERR_FILENO {
            // SAFETY: the helper has only just started, so nothing in it owns these.
            unsafe { libc::close(fd) };
        }
    }
}

fn open_descriptors() -> Vec<RawFd> {
    let folder = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let Ok(entries) = std::fs::read_dir(folder) else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
