//! Collects a run's stdout and stderr through pipes, so that neither counts as its memory.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, Uid};
use rustix::io::{Errno, retry_on_intr};

use super::run::{RunLimits, RunOutput, Usage};
use crate::blob::Spool;

/// How much of each end of stderr is kept: compilers explain at the start, and crashes at the end.
const KEPT_AT_EACH_END: usize = 32 * 1024;
/// The most that is read from a pipe at once.
pub const READ_SIZE: usize = 64 * 1024;

/// A pipe for one of a run's streams. Reading from it does not block.
pub struct Pipe {
    pub read: OwnedFd,
    pub write: OwnedFd,
}

/// The result of one attempt to read from a pipe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PipeRead {
    Data,
    /// Nothing is in the pipe now, but more may come.
    Empty,
    /// Every write end is closed.
    Closed,
}

impl Pipe {
    /// Makes a pipe for a run that is `user`, or that is the judge's own user if that is `None`.
    pub fn new(user: Option<u32>) -> io::Result<Self> {
        let (read, write) = io::pipe()?;
        rustix::fs::fcntl_setfl(&read, OFlags::NONBLOCK)?;
        if let Some(user) = user {
            // Only a pipe's owner may open it again as /dev/stdout.
            rustix::fs::fchown(&write, Some(Uid::from_raw(user)), None)?;
        }
        Ok(Self { read: read.into(), write: write.into() })
    }

    /// Makes a pipe that the judge writes to. It is then the writing that does not block.
    pub fn for_input(user: Option<u32>) -> io::Result<Self> {
        let pipe = Self::new(user)?;
        rustix::fs::fcntl_setfl(&pipe.read, OFlags::empty())?;
        rustix::fs::fcntl_setfl(&pipe.write, OFlags::NONBLOCK)?;
        Ok(pipe)
    }

    /// Makes a pipe from one run to another. Both ends block.
    pub fn between_runs() -> io::Result<Self> {
        let (read, write) = io::pipe()?;
        // The two runs may be different users, and each may open its end again as /dev/stdin or /dev/stdout.
        #[cfg(target_os = "linux")]
        rustix::fs::fchmod(&write, rustix::fs::Mode::from_raw_mode(0o666))?;
        // This is as near as a pipe comes to what the relay holds between two programs, without holding more.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&write, 2 * READ_SIZE);
        Ok(Self { read: read.into(), write: write.into() })
    }
}

/// Replaces the contents of `buffer` with what `pipe` holds, as far as the buffer's capacity allows.
pub fn read_pipe(pipe: &OwnedFd, buffer: &mut Vec<u8>) -> io::Result<PipeRead> {
    buffer.clear();
    match rustix::io::read(pipe, spare_capacity(buffer)) {
        Ok(0) => Ok(PipeRead::Closed),
        Ok(_) => Ok(PipeRead::Data),
        Err(Errno::AGAIN) => Ok(PipeRead::Empty),
        Err(error) => Err(error.into()),
    }
}

/// The output of a run that is going on.
///
/// The write ends of the pipes stay open here too: a run ends when its first process does, and not at end of file.
pub struct OutputCapture {
    stdout_pipe: Pipe,
    stderr_pipe: Pipe,
    limits: RunLimits,
    stdout: Spool,
    stderr: HeadAndTail,
    buffer: Vec<u8>,
}

/// Why [`OutputCapture::read_until_reply`] returned.
pub enum CaptureEnd {
    RunEnded,
    /// The run has printed too much, and is still going on.
    LimitPassed,
}

impl OutputCapture {
    pub fn new(limits: &RunLimits, stdout: Spool, user: Option<u32>) -> io::Result<Self> {
        Ok(Self {
            stdout_pipe: Pipe::new(user)?,
            stderr_pipe: Pipe::new(user)?,
            limits: *limits,
            stdout,
            stderr: HeadAndTail::default(),
            buffer: Vec::with_capacity(READ_SIZE),
        })
    }

    /// The descriptors to give the run as its stdout and its stderr.
    pub fn write_ends(&self) -> [BorrowedFd<'_>; 2] {
        [self.stdout_pipe.write.as_fd(), self.stderr_pipe.write.as_fd()]
    }

    /// Reads until the helper's reply is waiting on `socket`, or until an output limit is passed.
    pub fn read_until_reply(&mut self, socket: &UnixStream) -> io::Result<CaptureEnd> {
        while self.within_limits() {
            let sources = [self.stdout_pipe.read.as_fd(), self.stderr_pipe.read.as_fd(), socket.as_fd()];
            let mut polled = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            retry_on_intr(|| poll(&mut polled, None))?;
            let [has_stdout, has_stderr, has_reply] = polled.map(|fd| !fd.revents().is_empty());
            if has_reply {
                return Ok(CaptureEnd::RunEnded);
            }
            if has_stdout {
                self.read_stdout()?;
            }
            if has_stderr {
                self.read_stderr()?;
            }
        }
        Ok(CaptureEnd::LimitPassed)
    }

    /// Takes what is left in the pipes. The run must have ended, so that no process can write to them.
    pub fn finish(mut self, usage: Usage) -> io::Result<RunOutput> {
        while self.read_stdout()? == PipeRead::Data {}
        while self.read_stderr()? == PipeRead::Data {}
        Ok(RunOutput { usage, stdout: self.stdout.finish()?, stderr: self.stderr.finish() })
    }

    fn within_limits(&self) -> bool {
        self.stdout.len() <= self.limits.stdout && self.limits.stderr.is_none_or(|limit| self.stderr.total <= limit)
    }

    fn read_stdout(&mut self) -> io::Result<PipeRead> {
        let result = read_pipe(&self.stdout_pipe.read, &mut self.buffer)?;
        if result == PipeRead::Data {
            // One byte beyond the limit is kept, to show that the limit was passed.
            let room = self.limits.stdout + 1 - self.stdout.len();
            let kept = self.buffer.len().min(room as usize);
            self.stdout.write_all(&self.buffer[..kept])?;
        }
        Ok(result)
    }

    fn read_stderr(&mut self) -> io::Result<PipeRead> {
        let result = read_pipe(&self.stderr_pipe.read, &mut self.buffer)?;
        self.stderr.push(&self.buffer);
        Ok(result)
    }
}

/// The first and the last bytes of a stream.
#[derive(Default)]
pub struct HeadAndTail {
    kept: Vec<u8>,
    /// The length of the whole stream so far.
    total: u64,
}

impl HeadAndTail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > 2 * KEPT_AT_EACH_END {
            self.kept.drain(KEPT_AT_EACH_END..self.kept.len() - KEPT_AT_EACH_END);
        }
    }

    /// Returns the bytes, with a note in the middle if some were left out.
    pub fn finish(mut self) -> Vec<u8> {
        let dropped = self.total - self.kept.len() as u64;
        if dropped > 0 {
            let note = format!("\n[{dropped} bytes left out]\n");
            self.kept.splice(KEPT_AT_EACH_END..KEPT_AT_EACH_END, note.into_bytes());
        }
        self.kept
    }
}
