//! The judge's end of a sandbox.

use std::fs::{self, File, Permissions};
use std::io::{self, Seek};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::capture::{CaptureEnd, OutputCapture};
use super::helper::{ExitingHelpers, HelperProcess, SandboxBackend};
use super::run::{Command, RunLimits, RunOutput, Usage};
use super::support::step;
use super::wire::{self, HelperRequest, SandboxReady};
use super::workdir::InitialFolderState;
use crate::blob::{Blob, Spool};

/// A place with one working folder, in which programs run one at a time under one policy.
pub struct Sandbox {
    helper: HelperProcess,
    ready: SandboxReady,
    /// The working folder, held open.
    work: OwnedFd,
    initial_state: InitialFolderState,
    /// The user that programs run as, if that is not the judge's.
    user: Option<u32>,
    backend: SandboxBackend,
}

impl Sandbox {
    /// Starts a helper, sends it the back end's `settings`, and waits until it is ready.
    pub(super) fn start(
        backend: SandboxBackend,
        settings: &impl serde::Serialize,
        user: Option<u32>,
        exiting: &Arc<ExitingHelpers>,
    ) -> io::Result<Self> {
        let helper = HelperProcess::start(backend, exiting)?;
        wire::send(&helper.socket, settings, &[])?;
        let (ready, mut fds) = wire::receive_reply::<SandboxReady>(&helper.socket)?;
        let work = fds.pop().ok_or_else(|| io::Error::other("too many open files"))?;
        let initial_state = InitialFolderState::of(&work)?;
        Ok(Self { helper, ready, work, initial_state, user, backend })
    }

    /// The working folder, as a run sees it.
    pub fn work_dir(&self) -> &Path {
        &self.ready.work_dir
    }

    /// The policy's program folder, as a run sees it.
    pub fn program_dir(&self) -> &Path {
        &self.ready.program_dir
    }

    /// The working folder, as the judge reaches it. What a run left there may be a link to anywhere.
    pub fn files(&self) -> PathBuf {
        if self.backend == SandboxBackend::Portable {
            self.ready.work_dir.clone()
        } else {
            format!("/proc/self/fd/{}/", self.work.as_raw_fd()).into()
        }
    }

    /// Writes a file for the next run. A name that ends in `/` makes a folder instead. Either is open
    /// to everyone, because the run may be another user.
    pub fn put(&self, name: &Path, contents: &Blob) -> io::Result<()> {
        if name.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return self.create_folders(name);
        }
        if let Some(parent) = name.parent() {
            self.create_folders(parent)?;
        }
        let mut file = File::create_new(self.files().join(name))?;
        // A script is made executable, because a build script may start others beside it.
        let is_script = contents.slice(0, 2)? == b"#!";
        file.set_permissions(Permissions::from_mode(if is_script { 0o777 } else { 0o666 }))?;
        contents.write_to(&mut file)
    }

    /// Creates the folder `name` and those above it, as far as they are absent.
    fn create_folders(&self, name: &Path) -> io::Result<()> {
        let innermost_first: Vec<&Path> = name.ancestors().collect();
        for folder in innermost_first.into_iter().rev() {
            let folder = self.files().join(folder);
            if !folder.exists() {
                fs::create_dir(&folder)?;
                fs::set_permissions(&folder, Permissions::from_mode(0o777))?;
            }
        }
        Ok(())
    }

    /// Opens a regular file that the last run left, unless its path goes through a symbolic link.
    pub fn open_output(&self, name: &Path) -> Option<Blob> {
        let is_link = |part: &Path| !part.as_os_str().is_empty() && self.files().join(part).is_symlink();
        let path = self.files().join(name);
        if !path.is_file() || name.ancestors().any(is_link) {
            return None;
        }
        Blob::open(&path).ok()
    }

    #[cfg(target_os = "linux")]
    pub(super) fn in_cgroup(&self) -> bool {
        self.ready.in_cgroup
    }

    /// Empties the working folder.
    pub fn clear(&mut self) -> io::Result<()> {
        step("emptying the working folder", self.initial_state.restore(&self.work))
    }

    /// Runs `command` to its end, with `stdin` as its input, and collects its output in `stdout`.
    pub fn run(&mut self, command: Command, limits: &RunLimits, stdin: &Blob, stdout: Spool) -> io::Result<RunOutput> {
        let stdin = self.input_file(stdin)?;
        let mut capture = OutputCapture::new(limits, stdout, self.user)?;
        let [stdout, stderr] = capture.write_ends();
        self.start_run(command, limits, [stdin.as_fd(), stdout, stderr])?;

        // Even if the capture fails, the run must be stopped and waited for before the error is returned.
        let captured = capture.read_until_reply(self.socket());
        if !matches!(captured, Ok(CaptureEnd::RunEnded)) {
            self.stop_run()?;
        }
        let usage = self.wait_for_run()?;
        step("keeping the output", captured)?;
        step("keeping the output", capture.finish(usage))
    }

    /// Copies a run's input to a regular file, since fast readers map their stdin and Node reopens it.
    fn input_file(&self, input: &Blob) -> io::Result<File> {
        match self.backend {
            #[cfg(target_os = "linux")]
            SandboxBackend::Linux => sealed_file(input),
            SandboxBackend::Portable => fill(tempfile::tempfile()?, input),
        }
    }

    /// Starts a run with `streams` as its stdin, stdout and stderr, and does not wait for it.
    pub(super) fn start_run(
        &self,
        command: Command,
        limits: &RunLimits,
        streams: [BorrowedFd<'_>; 3],
    ) -> io::Result<()> {
        wire::send(self.socket(), &HelperRequest::Run(command, *limits), &streams)
    }

    pub(super) fn stop_run(&self) -> io::Result<()> {
        wire::send(self.socket(), &HelperRequest::Stop, &[])
    }

    pub(super) fn extend_wall_limit(&self, time: Duration) -> io::Result<()> {
        wire::send(self.socket(), &HelperRequest::ExtendWallLimit(time), &[])
    }

    pub(super) fn wait_for_run(&self) -> io::Result<Usage> {
        let (usage, _) = wire::receive_reply(self.socket())?;
        Ok(usage)
    }

    /// The socket to the helper, which becomes readable when the run has ended.
    pub(super) fn socket(&self) -> &UnixStream {
        &self.helper.socket
    }

    pub(super) fn user(&self) -> Option<u32> {
        self.user
    }
}

/// A file in memory that holds `contents`, and that nobody can change.
#[cfg(target_os = "linux")]
fn sealed_file(contents: &Blob) -> io::Result<File> {
    use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};

    let empty = memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    let file = fill(empty.into(), contents)?;
    fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL)?;
    Ok(file)
}

/// Writes `contents` to `file`, and leaves it ready to be read from the start.
fn fill(mut file: File, contents: &Blob) -> io::Result<File> {
    contents.write_to(&mut file)?;
    file.rewind()?;
    Ok(file)
}
