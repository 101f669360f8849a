//! An interpreter that has started once, and that forks a copy of itself for each run.
//!
//! The server is confined as any run is, and its copies inherit that. It forks twice, so that a copy becomes a child
//! of the runner and is measured like any other run. It never runs the solution's code, and never reads an input.
//!
//! The server has a socket as its descriptor 3, on which it first sends its process id to say that it is ready. A
//! request is a list of arguments, each ending in a NUL, after one more NUL. It carries the run's three streams. The
//! copy answers with its own process id, and closes the socket.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};
use rustix::process::Pid;

use crate::exec::wire;

/// A server that takes longer than this to start, or to fork, is given up. An earlier run may have stopped it.
const START_TIMEOUT: Duration = Duration::from_secs(5);
const FORK_TIMEOUT: Duration = Duration::from_millis(500);

/// The runner's end of a fork server.
pub struct ForkServer {
    pub pid: Pid,
    socket: UnixStream,
}

impl ForkServer {
    /// Calls `spawn` with the server's end of a new socket, and waits until the server is ready.
    pub fn start(spawn: impl FnOnce(OwnedFd) -> io::Result<Pid>) -> io::Result<Self> {
        let (own_end, servers_end) =
            socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        let server = Self { pid: spawn(servers_end)?, socket: own_end.into() };
        server.socket.set_read_timeout(Some(START_TIMEOUT))?;
        server.receive_pid()?;
        server.socket.set_read_timeout(Some(FORK_TIMEOUT))?;
        Ok(server)
    }

    /// Starts a run with these further arguments, and with `streams` as its stdin, stdout and stderr.
    pub fn fork(&self, args: &[OsString], streams: Vec<OwnedFd>) -> io::Result<Pid> {
        let mut request = vec![0];
        for arg in args {
            request.extend_from_slice(arg.as_encoded_bytes());
            request.push(0);
        }
        let streams: Vec<_> = streams.iter().map(AsFd::as_fd).collect();
        wire::send_bytes(&self.socket, &request, &streams)?;
        self.receive_pid()
    }

    fn receive_pid(&self) -> io::Result<Pid> {
        let mut digits = [0; 16];
        let length = (&self.socket).read(&mut digits)?;
        let number = str::from_utf8(&digits[..length]).ok().and_then(|text| text.parse::<u32>().ok());
        let pid = number.and_then(|number| Pid::from_raw(number.try_into().ok()?));
        pid.ok_or_else(|| io::Error::other("the fork server has ended"))
    }
}
