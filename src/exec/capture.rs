//! Collects a run's stdout and stderr through pipes, so that neither counts as its memory.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, Uid};
use rustix::io::{Errno, retry_on_intr};

use super::RunLimits;
use crate::blob::{Blob, Spool};

/// How much of each end of stderr is kept: compilers explain at the start, crashes at the end.
const STDERR_END: usize = 32 * 1024;
pub const READ_SIZE: usize = 64 * 1024;

pub struct Capture {
    pipes: [Pipe; 2],
    limits: RunLimits,
    stdout: Spool,
    stderr: Ends,
    buffer: Vec<u8>,
}

/// The write end stays open here too: a run ends when its main process does, not at end of file.
pub struct Pipe {
    pub read: OwnedFd,
    pub write: OwnedFd,
}

impl Pipe {
    pub fn new(user: Option<u32>) -> io::Result<Self> {
        let (read, write) = io::pipe().map(|(read, write)| (OwnedFd::from(read), OwnedFd::from(write)))?;
        rustix::fs::fcntl_setfl(&read, OFlags::NONBLOCK)?;
        if let Some(user) = user {
            // Only a pipe's owner may open it again as /dev/stdout.
            rustix::fs::fchown(&write, Some(Uid::from_raw(user)), None)?;
        }
        Ok(Self { read, write })
    }
}

impl Capture {
    pub fn new(limits: &RunLimits, stdout: Spool, user: Option<u32>) -> io::Result<Self> {
        Ok(Self {
            pipes: [Pipe::new(user)?, Pipe::new(user)?],
            limits: *limits,
            stdout,
            stderr: Ends::default(),
            buffer: Vec::with_capacity(READ_SIZE),
        })
    }

    pub fn write_ends(&self) -> [BorrowedFd<'_>; 2] {
        self.pipes.each_ref().map(|pipe| pipe.write.as_fd())
    }

    /// Reads until `socket` has a reply; false if an output limit is passed first.
    pub fn until_reply(&mut self, socket: &UnixStream) -> io::Result<bool> {
        while self.within_limits() {
            let sources = [self.pipes[0].read.as_fd(), self.pipes[1].read.as_fd(), socket.as_fd()];
            let mut polled = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            retry_on_intr(|| poll(&mut polled, None))?;
            let ready = polled.map(|fd| !fd.revents().is_empty());
            if ready[2] {
                return Ok(true);
            }
            for stream in (0..2).filter(|&stream| ready[stream]) {
                self.read(stream)?;
            }
        }
        Ok(false)
    }

    /// Takes what is left in the pipes, once no process can write to them.
    pub fn finish(mut self) -> io::Result<(Blob, Vec<u8>)> {
        for stream in 0..2 {
            while self.read(stream)? {}
        }
        Ok((self.stdout.finish()?, self.stderr.finish()))
    }

    fn within_limits(&self) -> bool {
        self.stdout.len() <= self.limits.stdout && self.limits.stderr.is_none_or(|limit| self.stderr.seen <= limit)
    }

    fn read(&mut self, stream: usize) -> io::Result<bool> {
        self.buffer.clear();
        match rustix::io::read(&self.pipes[stream].read, spare_capacity(&mut self.buffer)) {
            Ok(0) | Err(Errno::AGAIN) => return Ok(false),
            result => result?,
        };
        if stream == 0 {
            let room = self.limits.stdout + 1 - self.stdout.len();
            self.stdout.write_all(&self.buffer[..self.buffer.len().min(room as usize)])?;
        } else {
            self.stderr.push(&self.buffer);
        }
        Ok(true)
    }
}

/// The first and last bytes of a stream.
#[derive(Default)]
pub struct Ends {
    kept: Vec<u8>,
    seen: u64,
}

impl Ends {
    pub fn push(&mut self, bytes: &[u8]) {
        self.seen += bytes.len() as u64;
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > 2 * STDERR_END {
            self.kept.drain(STDERR_END..self.kept.len() - STDERR_END);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        let dropped = self.seen - self.kept.len() as u64;
        if dropped > 0 {
            self.kept.splice(STDERR_END..STDERR_END, format!("\n[{dropped} bytes left out]\n").into_bytes());
        }
        self.kept
    }
}
