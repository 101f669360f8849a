//! One long run of a program that answers request after request, on its stdin and its stdout.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::{Errno, retry_on_intr};

use super::capture::{Pipe, PipeRead, READ_SIZE, read_pipe};
use super::run::{Command, RunLimits};
use super::sandbox::Sandbox;

const LENGTH_BYTES: usize = size_of::<u32>();

/// A program that is running in a sandbox of its own. Dropping this ends both.
///
/// A request and a reply are each a length, with the most significant byte first, and then that many bytes.
pub struct ResidentProgram {
    pub sandbox: Sandbox,
    stdin: OwnedFd,
    stdout: OwnedFd,
    /// Nobody reads this. It is held so that a message of the program's runtime does not end it.
    _stderr: OwnedFd,
    max_reply_bytes: u64,
}

impl ResidentProgram {
    /// `limits` hold for the program's whole life, except that the limit on stdout holds for each reply.
    pub fn start(sandbox: Sandbox, command: Command, limits: &RunLimits) -> io::Result<Self> {
        let stdin = Pipe::for_input(sandbox.user())?;
        let stdout = Pipe::new(sandbox.user())?;
        let stderr = Pipe::new(sandbox.user())?;
        rustix::fs::fcntl_setfl(&stderr.write, OFlags::NONBLOCK)?;
        sandbox.start_run(command, limits, [stdin.read.as_fd(), stdout.write.as_fd(), stderr.write.as_fd()])?;
        let max_reply_bytes = limits.stdout;
        Ok(Self { sandbox, stdin: stdin.write, stdout: stdout.read, _stderr: stderr.read, max_reply_bytes })
    }

    /// Sends `request`, and returns the reply. After an error, the program is of no more use.
    pub fn exchange(&self, request: &[u8], deadline: Instant) -> io::Result<Vec<u8>> {
        let length = u32::try_from(request.len()).map_err(io::Error::other)?;
        self.send(&[&length.to_be_bytes(), request].concat(), deadline)?;
        self.receive(deadline)
    }

    fn send(&self, mut bytes: &[u8], deadline: Instant) -> io::Result<()> {
        while !bytes.is_empty() {
            match rustix::io::write(&self.stdin, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::AGAIN) => wait_for(&self.stdin, PollFlags::OUT, deadline)?,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Waits for a reply.
    pub fn receive(&self, deadline: Instant) -> io::Result<Vec<u8>> {
        let mut received = Vec::new();
        let mut buffer = Vec::with_capacity(READ_SIZE);
        loop {
            wait_for(&self.stdout, PollFlags::IN, deadline)?;
            if read_pipe(&self.stdout, &mut buffer)? == PipeRead::Closed {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            received.extend_from_slice(&buffer);
            let Some((length, body)) = received.split_first_chunk::<LENGTH_BYTES>() else { continue };
            let length = u32::from_be_bytes(*length) as usize;
            if length as u64 > self.max_reply_bytes || body.len() > length {
                return Err(io::ErrorKind::InvalidData.into());
            }
            if body.len() == length {
                return Ok(body.to_vec());
            }
        }
    }
}

fn wait_for(pipe: &OwnedFd, readiness: PollFlags, deadline: Instant) -> io::Result<()> {
    let time_left = deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
    let timeout = Timespec::try_from(time_left).map_err(io::Error::other)?;
    let ready = retry_on_intr(|| poll(&mut [PollFd::new(pipe, readiness)], Some(&timeout)))?;
    if ready == 0 { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
}
