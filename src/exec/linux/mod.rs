//! The back end that isolates, with one file for each of Linux's mechanisms.
//!
//! It has two helper processes. The keeper only cleans up. Its child, the runner, is isolated once.

mod bpf;
mod calls;
mod cgroup;
mod identity;
pub mod keeper;
mod landlock;
mod launcher;
mod means;
mod meter;
mod mounts;
mod namespaces;
pub mod procfs;
mod reaper;
mod runner;
mod seccomp;
mod spawn;
mod view;

use std::io;

pub use launcher::Launcher;
use launcher::Setup;
use means::Means;

use super::{
    Command, PATIENCE, Protection, RunLimits, SandboxPolicy, Status, Stop, Usage, random, signal, step, wire, workdir,
};

/// The result of a C call that returns -1 and sets `errno`.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
