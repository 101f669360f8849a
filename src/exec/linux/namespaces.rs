//! Puts the runner into namespaces of its own, as their process 1.

use std::{fs, io};

use rustix::process::{self, Pid};

use super::{Means, checked, step};

/// Not 0, so that a program loses every capability when it is executed.
const INNER_ID: u32 = 1000;

/// Forks, into new namespaces if `means` has them. The child gets `None`.
pub fn fork(means: Means) -> io::Result<Option<Pid>> {
    let mut flags = libc::SIGCHLD;
    if means.namespaces {
        flags |= libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWNET | libc::CLONE_NEWIPC | libc::CLONE_NEWUTS;
    }
    if means.needs_user_namespace() {
        flags |= libc::CLONE_NEWUSER;
    }
    // SAFETY: with no new stack this is `fork`, and the keeper has one thread.
    let pid =
        checked(unsafe { libc::syscall(libc::SYS_clone, flags as libc::c_ulong, 0usize, 0usize, 0usize, 0usize) })?;
    Ok(Pid::from_raw(pid as i32))
}

/// The ids of the judge, read before a new user namespace hides them.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Owner {
    uid: u32,
    gid: u32,
}

impl Owner {
    pub fn current() -> Self {
        Self { uid: process::geteuid().as_raw(), gid: process::getegid().as_raw() }
    }

    pub fn map_into_user_namespace(self) -> io::Result<()> {
        let write = |file: &str, text: &str| step("mapping the user id", fs::write(format!("/proc/self/{file}"), text));
        write("setgroups", "deny")?;
        write("uid_map", &format!("{INNER_ID} {} 1", self.uid))?;
        write("gid_map", &format!("{INNER_ID} {} 1", self.gid))
    }
}

/// From Linux 5.14, `RLIMIT_NPROC` counts only the tasks inside a user namespace.
pub fn counts_tasks_separately() -> bool {
    let uname = rustix::system::uname();
    let release = uname.release().to_string_lossy();
    let version: Vec<u32> = release.split(['.', '-']).take(2).filter_map(|part| part.parse().ok()).collect();
    version.as_slice() >= [5, 14].as_slice()
}
