//! Starts one run's first process, and decides what that process does before it executes the program.

use std::ffi::{CString, OsString};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{Pid, Resource};

use super::calls::CallList;
use super::identity::{self, RunIdentity};
use super::landlock::LandlockRules;
use super::mechanisms::Mechanisms;
use super::seccomp::{self, GroupKey};
use super::{namespaces, procfs};
use crate::exec::rlimit;
use crate::exec::run::{Command, RunLimits};

#[cfg(target_arch = "x86_64")]
const SYS_DUP: libc::c_long = libc::SYS_dup2;
/// Newer architectures have only `dup3`. Without flags it does the same for two different descriptors.
#[cfg(not(target_arch = "x86_64"))]
const SYS_DUP: libc::c_long = libc::SYS_dup3;

/// Starts the runs of one sandbox, and holds what confines each of them between `clone` and `execve`.
pub struct Spawner {
    mechanisms: Mechanisms,
    identity: Option<RunIdentity>,
    landlock: Option<LandlockRules>,
    pub group_key: GroupKey,
    max_tasks: u64,
    /// Whether `RLIMIT_NPROC` counts this sandbox's tasks alone, rather than all of the user's.
    counted_alone: bool,
    /// The two ends of a pipe for the reason why a program could not be executed, which is never its own fault.
    failure_reader: OwnedFd,
    failure_writer: OwnedFd,
}

impl Spawner {
    pub fn new(
        mechanisms: Mechanisms,
        identity: Option<RunIdentity>,
        landlock: Option<LandlockRules>,
        max_tasks: u32,
    ) -> io::Result<Self> {
        let group_key = GroupKey::new();
        // In a user namespace the runner is counted too.
        let max_tasks = u64::from(max_tasks) + u64::from(mechanisms.needs_user_namespace());
        let counted_alone = mechanisms.other_user || (mechanisms.namespaces && namespaces::counts_tasks_separately());
        let (failure_reader, failure_writer) = pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK)?;
        Ok(Self { mechanisms, identity, landlock, group_key, max_tasks, counted_alone, failure_reader, failure_writer })
    }

    /// Starts `command` with `streams` as its first descriptors: stdin, stdout, stderr and any further one.
    pub fn spawn(&self, command: &Command, limits: &RunLimits, streams: &[OwnedFd]) -> io::Result<Pid> {
        let calls = self.prepare(command, limits, streams)?;
        let pid = calls.fork_and_run(self.failure_writer.as_fd())?;

        // The child has executed or exited by now, so an empty pipe means that all went well.
        let mut reason = [0; 512];
        let Ok(length) = rustix::io::read(&self.failure_reader, &mut reason) else { return Ok(pid) };
        let program = command.argv.first().map(|program| program.to_string_lossy()).unwrap_or_default();
        Err(io::Error::other(format!("starting {program}: {}", String::from_utf8_lossy(&reason[..length]))))
    }

    /// Lists everything that the child does. The order matters: for example, a change of user clears
    /// the parent-death signal, so that signal is set afterwards.
    fn prepare(&self, command: &Command, limits: &RunLimits, streams: &[OwnedFd]) -> io::Result<CallList> {
        let mut calls = CallList::default();
        redirect_streams(&mut calls, streams);
        self.group_key.start_group(&mut calls);
        // A program may raise its own stack limit, as Python solutions often do. The memory limit still holds.
        set_rlimit(&mut calls, Resource::Stack, limits.stack(), u64::MAX);
        for (resource, value) in self.rlimits(limits) {
            set_rlimit(&mut calls, resource, value, value);
        }
        if self.mechanisms != Mechanisms::NONE {
            identity::drop_privileges(&mut calls, self.identity);
        }
        if !self.mechanisms.namespaces {
            die_with_runner(&mut calls);
        }
        if let Some(rules) = &self.landlock {
            rules.enter(&mut calls);
        }
        if self.mechanisms.filters_signals() {
            seccomp::confine_signals(&mut calls)?;
        }
        unblock_signals(&mut calls);
        execute(&mut calls, command)?;
        Ok(calls)
    }

    /// The limits that a program cannot raise.
    fn rlimits(&self, limits: &RunLimits) -> Vec<(Resource, u64)> {
        let mut rlimits = Vec::new();
        if self.counted_alone {
            rlimits.push((Resource::Nproc, self.max_tasks));
        } else if let Some(existing) = procfs::tasks_on_machine() {
            // Where the count is shared, sampling enforces the cap, and this only holds back a fork bomb meanwhile.
            rlimits.push((Resource::Nproc, existing + 4 * self.max_tasks));
        }
        if !self.mechanisms.namespaces {
            rlimits.push((Resource::Cpu, rlimit::backstop_cpu_seconds(limits.cpu)));
        }
        rlimits
    }
}

fn redirect_streams(calls: &mut CallList, streams: &[OwnedFd]) {
    for (number, stream) in streams.iter().enumerate() {
        // SAFETY: takes plain numbers, and the child has its own descriptor table.
        unsafe { calls.push(None, SYS_DUP, [stream.as_raw_fd() as usize, number]) };
    }
}

/// Sets the soft and the hard limit. The child inherits the runner's hard limit, so it is read here.
fn set_rlimit(calls: &mut CallList, resource: Resource, soft: u64, hard: u64) {
    const THIS_PROCESS: usize = 0;
    let soft_and_hard = calls.store([soft, hard].map(|value| rlimit::within_hard_limit(resource, value)));
    let arguments = [THIS_PROCESS, resource as usize, soft_and_hard];
    // SAFETY: `struct rlimit64` is two 64-bit numbers, which the list keeps.
    unsafe { calls.push(Some("setting a resource limit"), libc::SYS_prlimit64, arguments) };
}

fn die_with_runner(calls: &mut CallList) {
    // SAFETY: takes plain numbers.
    unsafe { calls.push(None, libc::SYS_prctl, [libc::PR_SET_PDEATHSIG as usize, libc::SIGKILL as usize]) };
}

/// The runner blocks `SIGCHLD`, and a program must not inherit that.
fn unblock_signals(calls: &mut CallList) {
    let empty_set = calls.store(0u64);
    let arguments = [libc::SIG_SETMASK as usize, empty_set, 0, size_of::<u64>()];
    // SAFETY: the kernel's signal set is 64 bits, which the list keeps. The old set is not asked for.
    unsafe { calls.push(None, libc::SYS_rt_sigprocmask, arguments) };
}

fn execute(calls: &mut CallList, command: &Command) -> io::Result<()> {
    let argv = store_strings(calls, &command.argv)?;
    let env = store_strings(calls, &command.env)?;
    let program = argv[0];
    let arguments = [program, argv.as_ptr().expose_provenance(), env.as_ptr().expose_provenance()];
    calls.store(argv);
    calls.store(env);
    // SAFETY: both arrays end in null, and the list keeps them and their strings.
    unsafe { calls.push(None, libc::SYS_execve, arguments) };
    Ok(())
}

/// Keeps `words` in the list as C strings, and returns their addresses followed by a null.
fn store_strings(calls: &mut CallList, words: &[OsString]) -> io::Result<Vec<usize>> {
    let strings = words.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<Vec<_>, _>>()?;
    let mut addresses: Vec<usize> = strings.iter().map(|string| string.as_ptr().expose_provenance()).collect();
    addresses.push(0);
    calls.store(strings);
    Ok(addresses)
}
