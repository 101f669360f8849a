//! The inner helper process: isolates itself once, then starts and watches one run at a time.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, DumpableBehavior, Resource, Signal};

use super::cgroup::{Cgroup, Membership};
use super::meter::Meter;
use super::reaper::Reaper;
use super::spawn::Spawner;
use super::wire::{self, Finished, Ready, Reply, Request};
use super::workdir::{self, HostFolder};
use super::{Command, Means, RunLimits, Status, Stop, Usage, checked, landlock, mounts, procfs, seccomp, step};
use super::{PATIENCE, Setup};
use crate::exec::rlimit::restrict;
use crate::units::MIB;

/// Most runs are over before the first sample, and so pay nothing for being watched.
const FIRST_SAMPLE: Duration = Duration::from_millis(3);
const LONGEST_GAP: Duration = Duration::from_millis(10);
/// About the fastest that a program can touch new memory.
const BYTES_PER_MICROSECOND: u64 = 8 * 1024;

pub struct Runner<'a> {
    setup: &'a Setup,
    socket: &'a UnixStream,
    spawner: Spawner,
    cgroup: Option<Membership>,
    child_events: OwnedFd,
    oom_score: Option<(File, String)>,
    work: OwnedFd,
    work_dir: PathBuf,
}

impl<'a> Runner<'a> {
    /// Serves the judge until it closes the socket or dies.
    pub fn serve(
        setup: &'a Setup,
        socket: &'a UnixStream,
        folder: Option<&HostFolder>,
        cgroup: Option<&Cgroup>,
    ) -> io::Result<()> {
        let (work_dir, program_dir) = match folder {
            Some(folder) => (folder.work.clone(), folder.program.clone()),
            None => (mounts::WORK.into(), mounts::PROGRAM.into()),
        };
        let ready = Ready { work_dir, program_dir, in_cgroup: false };
        let mut runner = Self::isolate(setup, socket, &ready, cgroup)?;
        let ready = Reply::Ok(Ready { in_cgroup: runner.cgroup.is_some(), ..ready });
        wire::send(socket, &ready, &[runner.work.as_fd()])?;
        while let Ok((request, streams)) = wire::receive(socket) {
            if let Request::Run(command, limits) = request {
                let finished: Finished = runner.run(&command, &limits, streams).map_err(|error| error.to_string());
                wire::send(socket, &finished, &[])?;
            }
        }
        Ok(())
    }

    fn isolate(setup: &'a Setup, socket: &'a UnixStream, folders: &Ready, cgroup: Option<&Cgroup>) -> io::Result<Self> {
        let (means, policy) = (setup.means, &setup.policy);
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // Out of the terminal's session, a run can neither read the keyboard nor be interrupted by it.
        process::setsid()?;
        process::set_child_subreaper(Some(process::getpid()))?;
        if means.needs_user_namespace() {
            setup.owner.map_into_user_namespace()?;
        }
        let cgroup = cgroup.and_then(|cgroup| cgroup.join().ok());
        let oom_score = OpenOptions::new().read(true).write(true).open("/proc/self/oom_score_adj").ok();
        let oom_score = oom_score.map(|file| (procfs::reread(&file), file)).map(|(usual, file)| (file, usual));
        if means.namespaces {
            mounts::enter(setup)?;
        }
        let work = workdir::open(&folders.work_dir)?;
        process::fchdir(&work)?;

        // A core limit of 1 also keeps away the crash reporters that ignore 0.
        for (resource, value) in [(Resource::Core, 1), (Resource::Nofile, 1024), (Resource::Fsize, policy.work_bytes)] {
            restrict(resource, value)?;
        }
        let rules =
            (means.landlock > 0).then(|| landlock::Rules::new(&setup.view, &folders.program_dir, &folders.work_dir));
        let spawner =
            Spawner::new(means, setup.identity, step("preparing Landlock", rules.transpose())?, policy.max_tasks)?;
        let child_events = take_over_signals()?;
        if means != Means::default() {
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
            rustix::thread::set_no_new_privs(true)?;
        }
        if means.seccomp {
            step("installing seccomp", seccomp::install(means, policy.for_compiler, spawner.group_key))?;
        }
        Ok(Self { setup, socket, spawner, cgroup, child_events, oom_score, work, work_dir: folders.work_dir.clone() })
    }

    fn run(&mut self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Usage> {
        if streams.len() != 3 {
            return Err(io::Error::other("too many open files"));
        }
        if let Some(cgroup) = &mut self.cgroup {
            let backstop = limits.memory + limits.memory / 4 + self.setup.policy.work_bytes + 64 * MIB;
            step("limiting the cgroup", cgroup.limit_memory(backstop))?;
        }
        let cgroup_cpu_before = self.cgroup.as_ref().and_then(Membership::cpu);

        // If memory runs out, the kernel is to kill the program rather than the runner or the user's work.
        self.set_oom_score(Some("1000"));
        let start = Instant::now();
        let leader = self.spawner.spawn(command, limits, &streams);
        self.set_oom_score(None);
        drop(streams);

        let mut reaper = Reaper::of(leader.inspect_err(|_| Reaper::default().kill_all())?);
        let mut meter = Meter::new(start, self.setup.identity);
        let cgroup_cpu = |runner: &Self| {
            let used = runner.cgroup.as_ref()?.cpu()?.checked_sub(cgroup_cpu_before?)?;
            // Less a margin for the two clocks' drift, so that it matters only when time went missing.
            used.checked_sub(LONGEST_GAP)
        };
        let watched = self.watch(start, limits, &mut reaper, &mut meter, &cgroup_cpu);
        let wall = start.elapsed();
        reaper.kill_all();

        let status = reaper.status.ok_or_else(|| io::Error::other("the program's exit was lost"))?;
        let mut usage = Usage {
            status,
            stop: watched?,
            cpu: reaper.cpu.max(meter.cpu),
            wall,
            memory: reaper.memory.max(meter.peak_memory),
        };
        if wall >= FIRST_SAMPLE {
            usage.cpu = usage.cpu.max(cgroup_cpu(self).unwrap_or_default());
            let out_of_memory = self.cgroup.as_mut().is_some_and(Membership::has_killed);
            usage.stop = usage
                .stop
                .or(out_of_memory.then_some(Stop::Memory))
                .or_else(|| self.is_full(&meter).then_some(Stop::Disk));
        }
        if status == Status::Signaled(libc::SIGXFSZ) {
            usage.stop.get_or_insert(Stop::Disk);
        }
        Ok(usage)
    }

    /// Waits until the first process ends or a limit is passed.
    fn watch(
        &self,
        start: Instant,
        limits: &RunLimits,
        reaper: &mut Reaper,
        meter: &mut Meter,
        cgroup_cpu: &dyn Fn(&Self) -> Option<Duration>,
    ) -> io::Result<Option<Stop>> {
        let (mut next_sample, mut excused) = (start + FIRST_SAMPLE, Duration::ZERO);
        loop {
            let timeout =
                Timespec::try_from(next_sample.saturating_duration_since(Instant::now())).map_err(io::Error::other)?;
            let mut polled =
                [self.child_events.as_fd(), self.socket.as_fd()].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
            let [child_ended, judge_spoke] = polled.map(|fd| !fd.revents().is_empty());
            if child_ended {
                let _ = rustix::io::read(&self.child_events, &mut [0; 128]);
                reaper.collect();
            }
            if reaper.status.is_some() {
                return Ok(None);
            }
            if judge_spoke {
                let Ok((Request::Excuse(time), _)) = wire::receive(self.socket) else { return Ok(Some(Stop::Output)) };
                excused += time;
            }
            let now = Instant::now();
            if now < next_sample {
                continue;
            }
            meter.sample(reaper.cpu);
            let wall = now - start;
            let passed = [
                (meter.peak_memory > limits.memory, Stop::Memory),
                (meter.cpu.max(cgroup_cpu(self).unwrap_or_default()) > limits.cpu, Stop::Cpu),
                (meter.tasks() > self.setup.policy.max_tasks, Stop::Tasks),
                (self.is_full(meter), Stop::Disk),
                (
                    wall.saturating_sub(meter.starved + excused) > limits.wall || wall > limits.wall * PATIENCE,
                    Stop::Wall,
                ),
            ];
            if let Some((_, stop)) = passed.into_iter().find(|(passed, _)| *passed) {
                return Ok(Some(stop));
            }
            let until_full = Duration::from_micros((limits.memory - meter.peak_memory) / BYTES_PER_MICROSECOND);
            // A large tree is slow to sample; watching may take half a core at most.
            next_sample = Instant::now() + until_full.max(now.elapsed()).clamp(Duration::from_millis(1), LONGEST_GAP);
        }
    }

    fn is_full(&self, meter: &Meter) -> bool {
        if self.setup.means.namespaces {
            return workdir::tmpfs_is_full(&self.work);
        }
        let device = rustix::fs::fstat(&self.work).map_or(0, |folder| folder.st_dev);
        let nameless: HashMap<u64, u64> =
            meter.as_owner(|| meter.processes.iter().flat_map(|process| process.nameless_files(device)).collect());
        workdir::host_folder_is_full(&self.work_dir, self.setup.policy.work_bytes, nameless.values().sum())
    }

    fn set_oom_score(&self, score: Option<&str>) {
        if let Some((file, usual)) = &self.oom_score {
            let _ = file.write_at(score.unwrap_or(usual).as_bytes(), 0);
        }
    }
}

/// Gives every signal its default action, for runs to inherit, and turns `SIGCHLD` into a descriptor.
fn take_over_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and the new descriptor has no other owner.
    unsafe {
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut set = std::mem::zeroed();
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
        let fd = checked(libc::signalfd(-1, &raw const set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK))?;
        Ok(OwnedFd::from_raw_fd(fd as i32))
    }
}
