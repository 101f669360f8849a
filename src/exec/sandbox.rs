//! The judge's end of a sandbox.

use std::fs::{self, File, Permissions};
use std::io::{self, Seek};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::capture::Capture;
use super::wire::{self, Finished, Ready, Reply, Request};
use super::workdir::Pristine;
use super::{Command, RunLimits, RunOutput, Usage, portable, step};
use crate::blob::{Blob, Spool};

pub struct Sandbox {
    helper: Helper,
    ready: Ready,
    work: OwnedFd,
    pristine: Pristine,
    user: Option<u32>,
    is_portable: bool,
}

struct Helper {
    socket: UnixStream,
    keeper: Option<Child>,
    departed: Arc<Departed>,
}

/// Keepers that are still cleaning up. That takes the kernel milliseconds, which nobody need wait
/// for until pansa itself ends.
#[derive(Default)]
pub struct Departed(Mutex<Vec<Child>>);

impl Drop for Departed {
    fn drop(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).iter_mut().for_each(|keeper| drop(keeper.wait()));
    }
}

impl Sandbox {
    /// `name` tells the helper which it is, and `user` is whom it runs programs as, if not the judge's.
    pub(super) fn start(
        name: &str,
        setup: &impl serde::Serialize,
        user: Option<u32>,
        departed: &Arc<Departed>,
    ) -> io::Result<Self> {
        let (socket, their_end) = UnixStream::pair()?;
        let keeper = process::Command::new(super::own_binary()?)
            .arg0(name)
            .env_clear()
            .stdin(OwnedFd::from(their_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        let helper =
            Helper { socket, keeper: Some(step("starting the helper", keeper)?), departed: Arc::clone(departed) };
        wire::send(&helper.socket, setup, &[])?;
        let (ready, mut fds) = wire::receive::<Reply<Ready>>(&helper.socket)?;
        let ready = ready.map_err(io::Error::other)?;
        let work = fds.pop().ok_or_else(|| io::Error::other("too many open files"))?;
        let pristine = Pristine::of(&work)?;
        Ok(Self { helper, ready, work, pristine, user, is_portable: name == portable::NAME })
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
        if self.is_portable {
            self.ready.work_dir.clone()
        } else {
            format!("/proc/self/fd/{}/", self.work.as_raw_fd()).into()
        }
    }

    /// Writes a file for the next run, which may be another user. A name that ends in `/` is a folder.
    pub fn put(&self, name: &Path, contents: &Blob) -> io::Result<()> {
        let is_folder = name.as_os_str().as_encoded_bytes().ends_with(b"/");
        let folders: Vec<&Path> = name.ancestors().skip(usize::from(!is_folder)).collect();
        for folder in
            folders.into_iter().rev().map(|folder| self.files().join(folder)).filter(|folder| !folder.exists())
        {
            fs::create_dir(&folder)?;
            fs::set_permissions(&folder, Permissions::from_mode(0o777))?;
        }
        if is_folder {
            return Ok(());
        }
        let mut file = File::create_new(self.files().join(name))?;
        // A build script may start others beside it.
        file.set_permissions(Permissions::from_mode(if contents.slice(0, 2)? == b"#!" { 0o777 } else { 0o666 }))?;
        contents.write_to(&mut file)
    }

    /// A regular file that the last run left, unless a link leads to it.
    pub fn take(&self, name: &Path) -> Option<Blob> {
        let is_link = |step: &Path| !step.as_os_str().is_empty() && self.files().join(step).is_symlink();
        let path = self.files().join(name);
        (path.is_file() && !name.ancestors().any(is_link)).then(|| Blob::open(&path).ok())?
    }

    #[cfg(target_os = "linux")]
    pub(super) fn in_cgroup(&self) -> bool {
        self.ready.in_cgroup
    }

    /// Empties the working folder.
    pub fn clear(&mut self) -> io::Result<()> {
        step("emptying the working folder", self.pristine.restore(&self.work))
    }

    pub fn run(&mut self, command: Command, limits: &RunLimits, stdin: &Blob, stdout: Spool) -> io::Result<RunOutput> {
        let stdin = self.copy_for_reading(stdin)?;
        let mut capture = Capture::new(limits, stdout, self.user)?;
        let [stdout, stderr] = capture.write_ends();
        self.begin(command, limits, [stdin.as_fd(), stdout, stderr])?;
        let captured = capture.until_reply(self.socket());
        if !matches!(captured, Ok(true)) {
            self.stop()?;
        }
        let usage = self.end()?;
        let (stdout, stderr) = step("keeping the output", captured.and_then(|_| capture.finish()))?;
        Ok(RunOutput { usage, stdout, stderr })
    }

    /// A regular file, since fast readers map it and Node reopens it.
    fn copy_for_reading(&self, input: &Blob) -> io::Result<File> {
        let filled = |mut file: File| input.write_to(&mut file).and_then(|()| file.rewind()).map(|()| file);
        #[cfg(target_os = "linux")]
        if !self.is_portable {
            use rustix::fs::{MemfdFlags, SealFlags};
            let file =
                filled(rustix::fs::memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())?;
            rustix::fs::fcntl_add_seals(
                &file,
                SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL,
            )?;
            return Ok(file);
        }
        filled(tempfile::tempfile()?)
    }

    pub(super) fn begin(&self, command: Command, limits: &RunLimits, streams: [BorrowedFd<'_>; 3]) -> io::Result<()> {
        wire::send(self.socket(), &Request::Run(command, *limits), &streams)
    }

    pub(super) fn stop(&self) -> io::Result<()> {
        wire::send(self.socket(), &Request::Stop, &[])
    }

    pub(super) fn excuse(&self, time: Duration) -> io::Result<()> {
        wire::send(self.socket(), &Request::Excuse(time), &[])
    }

    /// Waits for the run to end.
    pub(super) fn end(&self) -> io::Result<Usage> {
        wire::receive::<Finished>(self.socket())?.0.map_err(io::Error::other)
    }

    /// Becomes readable when the run has ended.
    pub(super) fn socket(&self) -> &UnixStream {
        &self.helper.socket
    }

    pub(super) fn user(&self) -> Option<u32> {
        self.user
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        // End of file tells the helpers to clean up, exactly as when the judge is killed.
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        let mut departed = self.departed.0.lock().unwrap_or_else(PoisonError::into_inner);
        departed.retain_mut(|keeper| matches!(keeper.try_wait(), Ok(None)));
        departed.extend(self.keeper.take());
    }
}
