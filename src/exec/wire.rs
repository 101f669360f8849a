//! The messages between the judge and its helpers. Each is a length and a body, and may carry descriptors.
//!
//! The judge first sends its back end's settings, and the helper replies with [`SandboxReady`]. After
//! that the judge sends any number of [`HelperRequest`]s.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::run::{Command, RunLimits, Usage};

const LENGTH_BYTES: usize = size_of::<u32>();
/// Room for the most descriptors that a message carries, which are a run's three streams.
const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

#[cfg(target_os = "linux")]
const SEND_FLAGS: SendFlags = SendFlags::NOSIGNAL;
/// macOS lacks `MSG_NOSIGNAL`. There it is enough that Rust ignores `SIGPIPE`.
#[cfg(not(target_os = "linux"))]
const SEND_FLAGS: SendFlags = SendFlags::empty();

#[cfg(target_os = "linux")]
const RECEIVE_FLAGS: RecvFlags = RecvFlags::WAITALL.union(RecvFlags::CMSG_CLOEXEC);
/// macOS lacks `MSG_CMSG_CLOEXEC`.
#[cfg(not(target_os = "linux"))]
const RECEIVE_FLAGS: RecvFlags = RecvFlags::WAITALL;

/// The reply to the judge's first message. It carries a descriptor of the working folder.
#[derive(Serialize, Deserialize)]
pub struct SandboxReady {
    /// The working folder, as a run sees it.
    pub work_dir: PathBuf,
    /// The policy's program folder, as a run sees it.
    pub program_dir: PathBuf,
    pub in_cgroup: bool,
}

/// What the judge asks of a helper that is ready.
#[derive(Serialize, Deserialize)]
pub enum HelperRequest {
    /// Starts a run. The message carries stdin, stdout and stderr, and the reply is the run's [`Usage`].
    Run(Command, RunLimits),
    /// Stops a run that has printed too much, or that no longer matters. It is ignored if the run is over.
    Stop,
    /// Adds to the wall limit of the run that is going on, if one is.
    ExtendWallLimit(Duration),
}

/// A helper's reply. `Err` is a failure of the sandbox, never of the program.
pub type HelperReply<T> = Result<T, String>;

pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; LENGTH_BYTES]).map_err(io::Error::other)?;
    let length = (bytes.len() - LENGTH_BYTES) as u32;
    bytes[..LENGTH_BYTES].copy_from_slice(&length.to_ne_bytes());
    send_bytes(socket, &bytes, fds)
}

pub fn send_bytes(socket: &UnixStream, bytes: &[u8], fds: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let mut sent = retry_on_intr(|| net::sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SEND_FLAGS))?;
    while sent < bytes.len() {
        sent += retry_on_intr(|| net::send(socket, &bytes[sent..], SEND_FLAGS))?;
    }
    Ok(())
}

/// Waits for a message, and returns it with its descriptors. The kernel leaves out the descriptors that
/// this process has no room for.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; LENGTH_BYTES];
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let header =
        retry_on_intr(|| net::recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, RECEIVE_FLAGS))?;
    if header.bytes < LENGTH_BYTES {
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
    let message = postcard::from_bytes(&body).map_err(io::Error::other)?;
    Ok((message, fds))
}

/// Waits for a [`HelperReply`], and turns a failure that the helper reports into an error.
pub fn receive_reply<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (reply, fds) = receive::<HelperReply<T>>(socket)?;
    Ok((reply.map_err(io::Error::other)?, fds))
}

/// Tells the judge of an error, if it still listens. An error is encoded alike whichever reply is due.
pub fn send_error(socket: &UnixStream, error: &io::Error) {
    let _ = send(socket, &HelperReply::<()>::Err(error.to_string()), &[]);
}

/// Answers each request for a run by calling `run`, until the judge closes the socket or dies.
pub fn serve_runs(
    socket: &UnixStream,
    mut run: impl FnMut(&Command, &RunLimits, Vec<OwnedFd>) -> io::Result<Usage>,
) -> io::Result<()> {
    while let Ok((request, streams)) = receive(socket) {
        // Any other request was meant for a run that has already ended.
        if let HelperRequest::Run(command, limits) = request {
            let reply: HelperReply<Usage> = run(&command, &limits, streams).map_err(|error| error.to_string());
            send(socket, &reply, &[])?;
        }
    }
    Ok(())
}

/// Reads what the judge has sent during a run, and returns the time to add to the wall limit. `None` means
/// that the run must stop, because the judge asks for that or has gone.
pub fn receive_wall_extension(socket: &UnixStream) -> Option<Duration> {
    match receive(socket) {
        Ok((HelperRequest::ExtendWallLimit(time), _)) => Some(time),
        _ => None,
    }
}
