//! Puts the runner into namespaces of its own, as their process 1.

use std::{fs, io};

use rustix::process::{self, Pid};
use serde::{Deserialize, Serialize};

use super::errno::checked;
use super::mechanisms::Mechanisms;
use crate::exec::support::step;

/// The user and group id inside a user namespace. It is not 0, so that a program loses every capability
/// when it is executed.
const INNER_ID: u32 = 1000;

/// Which of the two processes a fork has returned in.
pub enum ForkSide {
    Parent { child: Pid },
    Child,
}

/// Forks, and puts the child into new namespaces if `mechanisms` includes them.
pub fn fork(mechanisms: Mechanisms) -> io::Result<ForkSide> {
    let mut flags = libc::SIGCHLD;
    if mechanisms.namespaces {
        flags |= libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWNET | libc::CLONE_NEWIPC | libc::CLONE_NEWUTS;
    }
    if mechanisms.needs_user_namespace() {
        flags |= libc::CLONE_NEWUSER;
    }
    // SAFETY: with no new stack this is `fork`, and the keeper has one thread.
    let result = unsafe { libc::syscall(libc::SYS_clone, flags as libc::c_ulong, 0usize, 0usize, 0usize, 0usize) };
    match Pid::from_raw(checked(result)? as i32) {
        Some(child) => Ok(ForkSide::Parent { child }),
        None => Ok(ForkSide::Child),
    }
}

/// The user and group id of the judge, read before a new user namespace hides them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct JudgeIds {
    uid: u32,
    gid: u32,
}

impl JudgeIds {
    pub fn current() -> Self {
        Self { uid: process::geteuid().as_raw(), gid: process::getegid().as_raw() }
    }

    /// Makes these ids appear as [`INNER_ID`] in the user namespace of this process.
    pub fn map_into_user_namespace(self) -> io::Result<()> {
        let write = |file: &str, text: &str| step("mapping the user id", fs::write(format!("/proc/self/{file}"), text));
        write("setgroups", "deny")?;
        write("uid_map", &format!("{INNER_ID} {} 1", self.uid))?;
        write("gid_map", &format!("{INNER_ID} {} 1", self.gid))
    }
}

/// Whether `RLIMIT_NPROC` counts only the tasks inside a user namespace, as it does from Linux 5.14.
pub fn counts_tasks_separately() -> bool {
    let uname = rustix::system::uname();
    let release = uname.release().to_string_lossy();
    let version: Vec<u32> = release.split(['.', '-']).take(2).filter_map(|part| part.parse().ok()).collect();
    version.as_slice() >= [5, 14].as_slice()
}
