//! Messages between the judge and its helpers: a length, a body, and descriptors.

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

use super::identity::Identity;
use super::namespaces::Owner;
use super::view::View;
use super::{Command, Limits, Means, Policy, Usage, cgroup};

const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

/// The judge's first message.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub means: Means,
    pub policy: Policy,
    pub view: View,
    pub owner: Owner,
    pub identity: Option<Identity>,
    pub cgroups: Option<cgroup::Parents>,
    pub temp_dir: PathBuf,
}

/// The reply to [`Setup`]; it carries a descriptor of the working folder.
#[derive(Serialize, Deserialize)]
pub struct Ready {
    pub work_dir: PathBuf,
    pub program_dir: PathBuf,
    pub in_cgroup: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Carries stdin, stdout and stderr, and is answered by [`Finished`].
    Run(Command, Limits),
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
    let mut sent = retry_on_intr(|| net::sendmsg(socket, &[IoSlice::new(&bytes)], &mut control, SendFlags::NOSIGNAL))?;
    while sent < bytes.len() {
        sent += retry_on_intr(|| net::send(socket, &bytes[sent..], SendFlags::NOSIGNAL))?;
    }
    Ok(())
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; 4];
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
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
