//! The back end for systems other than Linux: limits by rlimits and by sampling a process group,
//! and no isolation.

mod group;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::process::{Pid, Resource, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::reaped::{self, Reaped};
use super::rlimit::restrict;
use super::sandbox::Departed;
use super::wire::{self, Finished, Ready, Reply, Request};
use super::workdir::{self, HostFolder};
use super::{Command, PATIENCE, RunLimits, Sandbox, SandboxPolicy, Status, Stop, Usage, step};

/// The helper's `argv[0]`.
pub const NAME: &str = "pansa-runner";
const LONGEST_GAP: Duration = Duration::from_millis(5);

pub fn start(policy: &SandboxPolicy, departed: &Arc<Departed>) -> io::Result<Sandbox> {
    Sandbox::start(NAME, &(policy, std::path::absolute(std::env::temp_dir())?), None, departed)
}

/// Serves the judge until it closes the socket or dies.
pub fn serve(socket: &UnixStream) -> io::Result<()> {
    let ((policy, temp_dir), _) = wire::receive::<(SandboxPolicy, PathBuf)>(socket)?;
    let folder =
        step(&format!("making a folder in {}", temp_dir.display()), HostFolder::create(&temp_dir, &policy, None))?;
    let ready = Ready { work_dir: folder.work.clone(), program_dir: folder.program.clone(), in_cgroup: false };
    wire::send(socket, &Reply::Ok(ready), &[workdir::open(&folder.work)?.as_fd()])?;
    let runner = Runner { socket, policy: &policy, work: &folder.work };
    while let Ok((request, streams)) = wire::receive(socket) {
        if let Request::Run(command, limits) = request {
            let finished: Finished = runner.run(&command, &limits, streams).map_err(|error| error.to_string());
            wire::send(socket, &finished, &[])?;
        }
    }
    Ok(())
}

struct Runner<'a> {
    socket: &'a UnixStream,
    policy: &'a SandboxPolicy,
    work: &'a Path,
}

impl Runner<'_> {
    fn run(&self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Usage> {
        let start = Instant::now();
        let leader = self.spawn(command, limits, streams)?;
        let mut seen = group::Sample::default();
        let watched = self.watch(leader, start, limits, &mut seen);
        let wall = start.elapsed();
        // Until the leader is waited for, its id cannot pass to another group.
        let _ = kill_process_group(leader, Signal::KILL);
        let ended =
            reaped::wait(leader.as_raw_pid(), 0)?.ok_or_else(|| io::Error::other("the program's exit was lost"))?;
        let Reaped { status, cpu, memory, .. } = ended;
        let stop = watched?.or((status == Status::Signaled(libc::SIGXFSZ)).then_some(Stop::Disk));
        Ok(Usage { status, stop, cpu: cpu.max(seen.cpu), wall, memory: memory.max(seen.memory) })
    }

    fn spawn(&self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Pid> {
        streams.iter().try_for_each(|stream| fcntl_setfd(stream, FdFlags::CLOEXEC))?;
        let (Ok([stdin, stdout, stderr]), [program, args @ ..]) =
            (<[OwnedFd; 3]>::try_from(streams), &command.argv[..])
        else {
            return Err(io::Error::other("too many open files"));
        };
        let variables = command.env.iter().filter_map(|pair| {
            let (name, value) = pair.as_bytes().split_at(pair.as_bytes().iter().position(|&byte| byte == b'=')?);
            Some((std::ffi::OsStr::from_bytes(name), std::ffi::OsStr::from_bytes(&value[1..])))
        });
        let mut child = std::process::Command::new(program);
        child
            .args(args)
            .envs(variables)
            .current_dir(self.work)
            .process_group(0)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr);
        // The limit on CPU time is for the case that the helper itself is killed.
        let rlimits =
            [(Resource::Core, 0), (Resource::Fsize, self.policy.work_bytes), (Resource::Cpu, limits.cpu.as_secs() + 3)];
        let stack = limits.stack();
        let confine = move || {
            // macOS may refuse a stack that its own hard limit allows.
            let _ = restrict(Resource::Stack, stack);
            rlimits.into_iter().try_for_each(|(resource, value)| restrict(resource, value))
        };
        // SAFETY: the helper has one thread, and `confine` only makes system calls.
        let child = unsafe { child.pre_exec(confine) }.spawn();
        Ok(Pid::from_child(&step(&format!("starting {}", program.display()), child)?))
    }

    /// Waits until the leader ends or a limit is passed. `seen` gets the most that was sampled.
    fn watch(
        &self,
        leader: Pid,
        start: Instant,
        limits: &RunLimits,
        seen: &mut group::Sample,
    ) -> io::Result<Option<Stop>> {
        let mut allowed = limits.wall;
        loop {
            let gap = Timespec::try_from((start.elapsed() / 4).clamp(LONGEST_GAP / 20, LONGEST_GAP))
                .map_err(io::Error::other)?;
            if retry_on_intr(|| poll(&mut [PollFd::new(self.socket, PollFlags::IN)], Some(&gap)))? > 0 {
                let Ok((Request::Excuse(time), _)) = wire::receive(self.socket) else { return Ok(Some(Stop::Output)) };
                allowed = (allowed + time).min(limits.wall * PATIENCE);
            }
            if waitid(WaitId::Pid(leader), WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)?
                .is_some()
            {
                return Ok(None);
            }
            let now = group::sample(leader);
            *seen = group::Sample { cpu: seen.cpu.max(now.cpu), memory: seen.memory.max(now.memory), ..now };
            let passed = [
                (seen.memory > limits.memory, Stop::Memory),
                (seen.cpu > limits.cpu, Stop::Cpu),
                (seen.processes > self.policy.max_tasks, Stop::Tasks),
                (workdir::host_folder_is_full(self.work, self.policy.work_bytes, 0), Stop::Disk),
                (start.elapsed() > allowed, Stop::Wall),
            ];
            if let Some((_, stop)) = passed.into_iter().find(|(passed, _)| *passed) {
                return Ok(Some(stop));
            }
        }
    }
}
