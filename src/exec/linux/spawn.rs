//! Starts one run's first process.
//!
//! A program's peak memory starts from that of the process that executed it. A fork, unlike a
//! `vfork`, does not count the pages of pansa's code, and so is smaller than any program.

use std::ffi::{CString, OsString, c_char};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{self, Pid, Resource, Signal};

use super::identity::{self, Identity};
use super::seccomp::{self, GroupKey};
use super::{Command, Means, RunLimits, checked, landlock, namespaces, procfs, step};
use crate::exec::rlimit::restrict;

/// What each run is given between `clone` and `execve`.
pub struct Spawner {
    pub means: Means,
    pub identity: Option<Identity>,
    pub landlock: Option<landlock::Rules>,
    pub group_key: GroupKey,
    max_tasks: u64,
    /// Whether `RLIMIT_NPROC` counts this sandbox's tasks alone, rather than all of the user's.
    counted_alone: bool,
    /// Carries the reason why a program could not be executed, which is never its own fault.
    failures: (OwnedFd, OwnedFd),
}

struct Launch<'a> {
    spawner: &'a Spawner,
    streams: &'a [OwnedFd],
    rlimits: Vec<(Resource, u64)>,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
}

fn c_strings(words: &[OsString]) -> io::Result<(Vec<CString>, Vec<*const c_char>)> {
    let strings = words.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<Vec<_>, _>>()?;
    let pointers = strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect();
    Ok((strings, pointers))
}

impl Spawner {
    pub fn new(
        means: Means,
        identity: Option<Identity>,
        landlock: Option<landlock::Rules>,
        max_tasks: u32,
    ) -> io::Result<Self> {
        Ok(Self {
            means,
            identity,
            landlock,
            group_key: GroupKey::new(),
            // In a user namespace the runner is counted too.
            max_tasks: u64::from(max_tasks) + u64::from(means.needs_user_namespace()),
            counted_alone: means.other_user || (means.namespaces && namespaces::counts_tasks_separately()),
            failures: pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK)?,
        })
    }

    pub fn spawn(&self, command: &Command, limits: &RunLimits, streams: &[OwnedFd]) -> io::Result<Pid> {
        let (_argv, argv) = c_strings(&command.argv)?;
        let (_env, env) = c_strings(&command.env)?;
        let launch = Launch { spawner: self, streams, rlimits: self.rlimits(limits), argv, env };
        let flags = (libc::CLONE_VFORK | libc::SIGCHLD) as libc::c_ulong;
        // SAFETY: this is `fork` in a process of one thread, which sleeps until the child has executed or exited.
        let pid = checked(unsafe { libc::syscall(libc::SYS_clone, flags, 0usize, 0usize, 0usize, 0usize) })?;
        let Some(pid) = Pid::from_raw(pid as i32) else {
            let _ = launch.execute().map_err(|error| rustix::io::write(&self.failures.1, error.to_string().as_bytes()));
            // SAFETY: ends the child without the destructors, which are the runner's to run.
            unsafe { libc::_exit(127) }
        };
        let mut reason = [0; 512];
        let Ok(length) = rustix::io::read(&self.failures.0, &mut reason) else { return Ok(pid) };
        let program = command.argv.first().map(|program| program.to_string_lossy()).unwrap_or_default();
        Err(io::Error::other(format!("starting {program}: {}", String::from_utf8_lossy(&reason[..length]))))
    }

    fn rlimits(&self, limits: &RunLimits) -> Vec<(Resource, u64)> {
        let mut rlimits = vec![(Resource::Stack, limits.stack())];
        // Where the count is shared, sampling enforces the cap, and this only holds back a fork bomb meanwhile.
        let shared = || Some(procfs::tasks_on_machine()? + 4 * self.max_tasks);
        rlimits.extend(
            if self.counted_alone { Some(self.max_tasks) } else { shared() }.map(|tasks| (Resource::Nproc, tasks)),
        );
        if !self.means.namespaces {
            // For the case that the helpers themselves are killed.
            rlimits.push((Resource::Cpu, limits.cpu.as_secs() + 3));
        }
        rlimits
    }
}

impl Launch<'_> {
    fn execute(&self) -> io::Result<()> {
        let Spawner { means, identity, landlock, group_key, .. } = self.spawner;
        for (stream, number) in self.streams.iter().zip(0..) {
            // SAFETY: the child has its own descriptor table.
            checked(unsafe { libc::dup2(stream.as_raw_fd(), number) })?;
        }
        step("starting a process group", group_key.start_group())?;
        for &(resource, value) in &self.rlimits {
            step("setting a resource limit", restrict(resource, value))?;
        }
        if *means != Means::default() {
            step("dropping privileges", identity::drop_privileges(*identity))?;
        }
        if !means.namespaces {
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
        }
        step("entering Landlock", landlock.as_ref().map_or(Ok(()), landlock::Rules::enter))?;
        if means.filters_signals() {
            step("confining signals", seccomp::confine_signals(process::getpid().as_raw_pid()))?;
        }
        // SAFETY: all zeroes is the empty signal set, and both lists end in null and outlive the call.
        checked(unsafe {
            libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
            libc::execve(self.argv[0], self.argv.as_ptr(), self.env.as_ptr())
        })
        .map(drop)
    }
}
