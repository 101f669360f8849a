//! The back end that isolates, with one file for each of Linux's mechanisms.
//!
//! Each sandbox has two helper processes. The outer one, the keeper, makes folders and cgroups and
//! later removes them. Its child, the runner, isolates itself once and then starts every run.

mod allocation;
mod bpf;
mod calls;
mod cgroup;
mod errno;
mod fork_server;
mod identity;
pub mod keeper;
mod landlock;
mod launcher;
mod mechanisms;
mod meter;
mod mounts;
mod namespaces;
mod oom;
pub mod procfs;
mod reaper;
mod runner;
mod seccomp;
mod settings;
mod spawn;
mod view;

pub use cgroup::memory_quota;
pub use launcher::Launcher;
