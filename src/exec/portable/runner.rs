//! Starts and watches one run at a time, with what every Unix has.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::process::{Pid, Resource, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::group::{self, GroupUsage};
use crate::exec::clock::RunClock;
use crate::exec::isolation::SandboxPolicy;
use crate::exec::run::{Command, Launch, MAX_WALL_FACTOR, RunLimits, Status, Stop, Usage};
use crate::exec::support::step;
use crate::exec::{reaped, rlimit, wire, workdir};

// The time between two samples grows with the age of the run, within these bounds.
const MIN_SAMPLE_INTERVAL: Duration = Duration::from_micros(250);
const MAX_SAMPLE_INTERVAL: Duration = Duration::from_millis(5);

/// What the helper needs for each run of its sandbox.
pub struct PortableRunner<'a> {
    pub socket: &'a UnixStream,
    pub policy: &'a SandboxPolicy,
    pub work_dir: &'a Path,
}

impl PortableRunner<'_> {
    /// Runs `command` to its end, with `streams` as its stdin, stdout and stderr.
    pub fn run(&self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Usage> {
        if command.launch != Launch::Execute {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let start = Instant::now();
        let leader = self.spawn(command, limits, streams)?;
        let mut peak = GroupUsage::default();
        let watched = self.watch(leader, start, limits, &mut peak);
        let wall = start.elapsed();

        // Until the leader is waited for, its id cannot pass to another group.
        let _ = kill_process_group(leader, Signal::KILL);
        let ended =
            reaped::wait(leader.as_raw_pid(), 0)?.ok_or_else(|| io::Error::other("the program's exit was lost"))?;
        let mut stop = watched?;
        if stop.is_none() && ended.status == Status::Signaled(libc::SIGXFSZ) {
            stop = Some(Stop::Disk);
        }
        let cpu = ended.cpu.max(peak.cpu);
        let memory = ended.memory.max(peak.memory);
        Ok(Usage { status: ended.status, stop, cpu, wall, memory, memory_event: None })
    }

    /// Starts the run's first process, as the leader of a new process group.
    fn spawn(&self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Pid> {
        for stream in &streams {
            fcntl_setfd(stream, FdFlags::CLOEXEC)?;
        }
        let too_many_files = || io::Error::other("too many open files");
        let [stdin, stdout, stderr] = <[OwnedFd; 3]>::try_from(streams).map_err(|_| too_many_files())?;
        let (program, args) = command.argv.split_first().ok_or_else(too_many_files)?;

        let mut child = std::process::Command::new(program);
        child.args(args).envs(command.env.iter().filter_map(|variable| split_variable(variable)));
        child.current_dir(self.work_dir).process_group(0);
        child.stdin(stdin).stdout(stdout).stderr(stderr);
        let rlimits = ChildRlimits::new(limits, self.policy);
        // SAFETY: the helper has one thread, and `apply` only makes system calls.
        unsafe { child.pre_exec(move || rlimits.apply()) };
        let child = step(&format!("starting {}", program.display()), child.spawn())?;
        Ok(Pid::from_child(&child))
    }

    /// Waits until the leader ends or a limit is passed. `peak` gets the most that any sample showed.
    fn watch(
        &self,
        leader: Pid,
        start: Instant,
        limits: &RunLimits,
        peak: &mut GroupUsage,
    ) -> io::Result<Option<Stop>> {
        let mut wall_limit = limits.wall;
        let mut clock = RunClock::started_at(start);
        loop {
            let interval = (start.elapsed() / 4).clamp(MIN_SAMPLE_INTERVAL, MAX_SAMPLE_INTERVAL);
            if self.message_arrives_within(interval)? {
                let Some(extension) = wire::receive_wall_extension(self.socket) else { return Ok(Some(Stop::Output)) };
                wall_limit = (wall_limit + extension).min(limits.wall * MAX_WALL_FACTOR);
            }
            if has_ended(leader)? {
                return Ok(None);
            }
            let current = group::sample(leader);
            peak.cpu = peak.cpu.max(current.cpu);
            peak.memory = peak.memory.max(current.memory);
            peak.processes = peak.processes.max(current.processes);
            if let Some(stop) = self.passed_limit(peak, limits) {
                return Ok(Some(stop));
            }
            if clock.read(Instant::now()) > wall_limit {
                return Ok(Some(Stop::Wall));
            }
        }
    }

    fn message_arrives_within(&self, time: Duration) -> io::Result<bool> {
        let timeout = Timespec::try_from(time).map_err(io::Error::other)?;
        let ready = retry_on_intr(|| poll(&mut [PollFd::new(self.socket, PollFlags::IN)], Some(&timeout)))?;
        Ok(ready > 0)
    }

    /// The first limit other than the wall limit that the run has passed, if it has passed one.
    fn passed_limit(&self, peak: &GroupUsage, limits: &RunLimits) -> Option<Stop> {
        if peak.memory > limits.memory {
            Some(Stop::Memory)
        } else if peak.cpu > limits.cpu {
            Some(Stop::Cpu)
        } else if peak.processes > self.policy.max_tasks {
            Some(Stop::Tasks)
        } else if workdir::host_folder_is_full(self.work_dir, self.policy.work_bytes, 0) {
            Some(Stop::Disk)
        } else {
            None
        }
    }
}

/// The resource limits of a run, worked out before the fork. The code that a child runs before `execve`
/// counts towards the program's peak memory, so the child only passes these to libc.
struct ChildRlimits {
    stack: libc::rlimit,
    core: libc::rlimit,
    file_size: libc::rlimit,
    cpu: libc::rlimit,
}

impl ChildRlimits {
    fn new(limits: &RunLimits, policy: &SandboxPolicy) -> Self {
        let soft_and_hard = |resource: Resource, value: u64| {
            let value = libc::rlim_t::try_from(rlimit::within_hard_limit(resource, value));
            let value = value.unwrap_or(libc::RLIM_INFINITY);
            libc::rlimit { rlim_cur: value, rlim_max: value }
        };
        // A program may raise its own stack limit, as Python solutions often do.
        let largest_stack = soft_and_hard(Resource::Stack, u64::MAX).rlim_max;
        Self {
            stack: libc::rlimit { rlim_max: largest_stack, ..soft_and_hard(Resource::Stack, limits.stack()) },
            core: soft_and_hard(Resource::Core, 0),
            file_size: soft_and_hard(Resource::Fsize, policy.work_bytes),
            cpu: soft_and_hard(Resource::Cpu, rlimit::backstop_cpu_seconds(limits.cpu)),
        }
    }

    fn apply(&self) -> io::Result<()> {
        // SAFETY: each call reads one `rlimit` of `self`.
        let all_set = unsafe {
            // macOS may refuse a stack that its own hard limit allows, so this result is ignored.
            libc::setrlimit(libc::RLIMIT_STACK, &raw const self.stack);
            libc::setrlimit(libc::RLIMIT_CORE, &raw const self.core) == 0
                && libc::setrlimit(libc::RLIMIT_FSIZE, &raw const self.file_size) == 0
                && libc::setrlimit(libc::RLIMIT_CPU, &raw const self.cpu) == 0
        };
        if all_set { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

/// Splits `NAME=value` into the name and the value.
fn split_variable(variable: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let bytes = variable.as_bytes();
    let equals = bytes.iter().position(|&byte| byte == b'=')?;
    Some((OsStr::from_bytes(&bytes[..equals]), OsStr::from_bytes(&bytes[equals + 1..])))
}

/// Whether a child has ended. It is left to be waited for.
fn has_ended(child: Pid) -> io::Result<bool> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(child), options)?.is_some())
}
