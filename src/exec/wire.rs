//! Messages between the judge and its helpers: a length, a body, and descriptors.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Command, RunLimits, Usage};

const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

/// macOS lacks both. There Rust's own ignoring of `SIGPIPE` does for the first.
#[cfg(target_os = "linux")]
const FLAGS: (SendFlags, RecvFlags) = (SendFlags::NOSIGNAL, RecvFlags::CMSG_CLOEXEC);
#[cfg(not(target_os = "linux"))]
const FLAGS: (SendFlags, RecvFlags) = (SendFlags::empty(), RecvFlags::empty());

/// The reply to the judge's first message; it carries a descriptor of the working folder.
#[derive(Serialize, Deserialize)]
pub struct Ready {
    pub work_dir: PathBuf,
    pub program_dir: PathBuf,
    pub in_cgroup: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Carries stdin, stdout and stderr, and is answered by [`Finished`].
    Run(Command, RunLimits),
    /// The run has printed too much, or no longer matters. Ignored if it is already over.
    Stop,
    /// Adds to the wall limit of the run that is going on, if one is.
    Excuse(Duration),
}

/// `Err` is a failure of the sandbox, never of the program.
pub type Reply<T> = Result<T, String>;
pub type Finished = Reply<Usage>;

pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&length.to_ne_bytes());

    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let mut sent = retry_on_intr(|| net::sendmsg(socket, &[IoSlice::new(&bytes)], &mut control, FLAGS.0))?;
    while sent < bytes.len() {
        sent += retry_on_intr(|| net::send(socket, &bytes[sent..], FLAGS.0))?;
    }
    Ok(())
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; 4];
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = FLAGS.1 | RecvFlags::WAITALL;
    let got = retry_on_intr(|| net::recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, flags))?;
    if got.bytes < length.len() {
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the helper process ended"));
    }
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            fds.extend(received);
        }
    }
    let mut body = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}

/// Gives a helper's `work` its socket to the judge, who hears of any error. False if there is none.
pub fn serve(work: fn(&UnixStream) -> io::Result<()>) -> bool {
    close_inherited_descriptors();
    let socket = || io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
    let (Ok(socket), Ok(line)) = (socket(), socket()) else { return false };
    std::panic::set_hook(Box::new(move |panic| report(&line, &io::Error::other(panic.to_string()))));
    work(&socket).unwrap_or_else(|error| report(&socket, &error));
    true
}

pub fn report(socket: &UnixStream, error: &io::Error) {
    let _ = send(socket, &Reply::<Ready>::Err(error.to_string()), &[]);
}

/// The user's shell may have left a file open, and a run must not inherit it.
fn close_inherited_descriptors() {
    let listing = std::fs::read_dir(if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" });
    let open: Vec<i32> =
        listing.into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: the helper has only just started, so nothing in it owns these.
        unsafe { libc::close(fd) };
    }
}
