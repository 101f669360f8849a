//! The inner helper process. It isolates itself once, and then starts and watches one run at a time.

use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, DumpableBehavior, Pid, Resource, Signal};

use super::allocation::{self, AllocationListener};
use super::cgroup::{Cgroup, CgroupMembership, OomKill};
use super::errno::checked;
use super::fork_server::ForkServer;
use super::landlock::LandlockRules;
use super::mechanisms::Mechanisms;
use super::meter::Meter;
use super::oom::{MachineOomKills, OomScore};
use super::reaper::Reaper;
use super::settings::LinuxSettings;
use super::spawn::Spawner;
use super::{mounts, procfs, seccomp};
use crate::exec::clock::RunClock;
use crate::exec::rlimit;
use crate::exec::run::{Command, Launch, MAX_WALL_FACTOR, MemoryEvent, RunLimits, Status, Stop, Usage};
use crate::exec::support::step;
use crate::exec::wire::{self, HelperReply, SandboxReady};
use crate::exec::workdir::{self, HostFolder};
use crate::units::MIB;

/// Most runs are over before the first sample, and so pay nothing for being watched.
const FIRST_SAMPLE: Duration = Duration::from_millis(3);
const MIN_SAMPLE_INTERVAL: Duration = Duration::from_millis(1);
const MAX_SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// This is about the fastest that a program can touch new memory.
const BYTES_PER_MICROSECOND: u64 = 8 * 1024;
/// The cgroup's CPU time is reduced by this much for the drift between the two clocks, so that it
/// matters only when the samples have missed some time.
const CGROUP_CPU_MARGIN: Duration = Duration::from_millis(10);

/// Serves the judge until it closes the socket or dies. There is no `folder` if the sandbox has a mount namespace.
pub fn serve(
    settings: &LinuxSettings,
    socket: &UnixStream,
    folder: Option<&HostFolder>,
    cgroup: Option<&Cgroup>,
) -> io::Result<()> {
    let work_dir = folder.map_or(Path::new(mounts::WORK_DIR), |folder| &folder.work);
    let program_dir = folder.map_or(Path::new(mounts::PROGRAM_DIR), |folder| &folder.program);
    let mut runner = LinuxRunner::isolate(settings, socket, work_dir, program_dir, cgroup)?;

    let in_cgroup = runner.cgroup.is_some();
    let ready = SandboxReady { work_dir: work_dir.into(), program_dir: program_dir.into(), in_cgroup };
    wire::send(socket, &HelperReply::Ok(ready), &[runner.work.as_fd()])?;
    wire::serve_runs(socket, |command, limits, streams| runner.run(command, limits, streams))
}

/// What the runner holds once it is isolated.
struct LinuxRunner<'a> {
    settings: &'a LinuxSettings,
    socket: &'a UnixStream,
    spawner: Spawner,
    fork_server: Option<ForkServer>,
    cgroup: Option<CgroupMembership>,
    /// This descriptor becomes readable when a child has ended.
    child_events: OwnedFd,
    oom_score: Option<OomScore>,
    /// This is kept only where there is no cgroup, which has a count of its own.
    machine_oom_kills: Option<MachineOomKills>,
    /// The most memory that the kernel grants at once, if there is such a bound.
    largest_request: Option<u64>,
    allocations: Option<AllocationListener>,
    /// The working folder, held open.
    work: OwnedFd,
    work_dir: PathBuf,
}

/// The state of the run that is going on.
struct ActiveRun<'a> {
    limits: &'a RunLimits,
    start: Instant,
    clock: RunClock,
    /// The size of the last request for memory that was refused.
    refused_bytes: Option<u64>,
    /// The CPU time that earlier runs had used in the cgroup.
    cgroup_cpu_before: Option<Duration>,
    /// What the judge has added to the wall limit.
    wall_extension: Duration,
    reaper: Reaper,
    meter: Meter,
}

impl<'a> LinuxRunner<'a> {
    /// Confines this process, and so every run that it starts. Each step gives up something that an
    /// earlier step needs, so their order matters.
    fn isolate(
        settings: &'a LinuxSettings,
        socket: &'a UnixStream,
        work_dir: &Path,
        program_dir: &Path,
        cgroup: Option<&Cgroup>,
    ) -> io::Result<Self> {
        let mechanisms = settings.mechanisms;
        let policy = &settings.policy;
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // Out of the terminal's session, a run can neither read the keyboard nor be interrupted by it.
        process::setsid()?;
        process::set_child_subreaper(Some(process::getpid()))?;
        if mechanisms.needs_user_namespace() {
            settings.judge_ids.map_into_user_namespace()?;
        }
        let cgroup = cgroup.and_then(|cgroup| cgroup.join().ok());
        let oom_score = OomScore::open();
        let machine_oom_kills = if cgroup.is_none() { MachineOomKills::open() } else { None };
        let largest_request = allocation::largest_request();
        if mechanisms.namespaces {
            mounts::enter_new_root(&settings.view, policy)?;
        }
        let work = workdir::open(work_dir)?;
        process::fchdir(&work)?;

        // A core limit of 1 also keeps away the crash reporters that ignore 0.
        rlimit::restrict(Resource::Core, 1)?;
        rlimit::restrict(Resource::Nofile, 1024)?;
        rlimit::restrict(Resource::Fsize, policy.work_bytes)?;
        let landlock = if mechanisms.landlock_abi > 0 {
            Some(step("preparing Landlock", LandlockRules::new(&settings.view, program_dir, work_dir))?)
        } else {
            None
        };
        let spawner = Spawner::new(mechanisms, settings.identity, landlock, policy.max_tasks)?;
        reset_signal_actions();
        let child_events = open_child_events()?;
        if mechanisms != Mechanisms::NONE {
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
            rustix::thread::set_no_new_privs(true)?;
        }
        let mut allocations = None;
        if mechanisms.seccomp {
            allocations = largest_request.and_then(AllocationListener::install);
            step("installing seccomp", seccomp::install(mechanisms, policy, spawner.group_key))?;
        }
        Ok(Self {
            settings,
            socket,
            spawner,
            fork_server: None,
            cgroup,
            child_events,
            oom_score,
            machine_oom_kills,
            largest_request,
            allocations,
            work,
            work_dir: work_dir.into(),
        })
    }

    /// Runs `command` to its end, with `streams` as its stdin, stdout and stderr.
    fn run(&mut self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Usage> {
        if streams.len() != 3 {
            return Err(io::Error::other("too many open files"));
        }
        if let Some(cgroup) = &mut self.cgroup {
            // The cgroup also counts the working folder and cached files, so its limit is well above the run's.
            let backstop = limits.memory + limits.memory / 4 + self.settings.policy.work_bytes + 64 * MIB;
            step("limiting the cgroup", cgroup.limit_memory(backstop))?;
        }
        if command.launch == Launch::ForkServer {
            return self.start_fork_server(command, limits, streams);
        }
        let mut run = self.start(command, limits, streams)?;
        let watched = self.watch(&mut run);
        let wall = run.clock.read(Instant::now());
        if !run.reaper.has_only_fork_server_left() {
            self.fork_server = None;
            run.reaper.kill_all();
        }

        let status = run.reaper.status.ok_or_else(|| io::Error::other("the program's exit was lost"))?;
        let mut stop = watched?;
        let mut cpu = run.reaper.cpu.max(run.meter.cpu);
        let mut oom_kill = None;
        if wall >= FIRST_SAMPLE || status == Status::Signaled(libc::SIGKILL) {
            cpu = cpu.max(self.cgroup_cpu(&run).unwrap_or_default());
            // This is asked even of a run that was stopped, so that the kill is not blamed on the next run.
            oom_kill = self.new_oom_kill(status);
            if stop.is_none() && oom_kill == Some(OomKill::OwnLimit) {
                stop = Some(Stop::Memory);
            }
            if stop.is_none() && self.folder_is_full(&run.meter) {
                stop = Some(Stop::Disk);
            }
        }
        if stop.is_none() && status == Status::Signaled(libc::SIGXFSZ) {
            stop = Some(Stop::Disk);
        }
        let memory = run.reaper.memory.max(run.meter.peak_memory);
        let refused_bytes = run.refused_bytes.or_else(|| self.refused_segment(command, status));
        let mut usage = Usage { status, stop, cpu, wall, memory, memory_event: None };
        usage.memory_event = memory_event(&usage, limits, oom_kill, refused_bytes);
        Ok(usage)
    }

    /// Why the kernel has killed a process of the run that ended with `status`, if it has or may have.
    fn new_oom_kill(&mut self, status: Status) -> Option<OomKill> {
        if let Some(cgroup) = &mut self.cgroup {
            return cgroup.new_oom_kill();
        }
        // The victim may have been any process of the machine. If so, a repetition of the run will show that.
        let may_be_victim = status != Status::Exited(0) && self.machine_oom_kills.as_mut()?.have_grown();
        may_be_victim.then_some(OomKill::Outside)
    }

    /// The size of the program's global arrays, if the kernel has ended it because it could not grant them.
    fn refused_segment(&self, command: &Command, status: Status) -> Option<u64> {
        if status != Status::Signaled(libc::SIGSEGV) {
            return None;
        }
        let bytes = allocation::largest_segment(command.argv.first()?.as_ref())?;
        (bytes > self.largest_request?).then_some(bytes)
    }

    /// Starts `command` as the sandbox's fork server, and returns what that has taken.
    fn start_fork_server(
        &mut self,
        command: &Command,
        limits: &RunLimits,
        mut streams: Vec<OwnedFd>,
    ) -> io::Result<Usage> {
        self.end_fork_server();
        let start = Instant::now();
        let started = ForkServer::start(|socket| {
            streams.push(socket);
            self.spawn(command, limits, streams)
        });
        let server = started.inspect_err(|_| self.end_fork_server())?;
        let cpu = procfs::cpu_time(server.pid.as_raw_pid()).unwrap_or_default();
        let memory = procfs::resident_bytes(server.pid.as_raw_pid()).unwrap_or_default();
        self.fork_server = Some(server);
        Ok(Usage { status: Status::Exited(0), stop: None, cpu, wall: start.elapsed(), memory, memory_event: None })
    }

    /// Ends the fork server, and whatever a failed start has left.
    fn end_fork_server(&mut self) {
        let server = self.fork_server.take().map(|server| server.pid);
        Reaper::new(None, server).kill_all();
    }

    fn spawn(&self, command: &Command, limits: &RunLimits, streams: Vec<OwnedFd>) -> io::Result<Pid> {
        // If memory runs out, the kernel is to kill the program rather than the runner or the user's work.
        // The program inherits the score that the runner has at the fork.
        if let Some(score) = &self.oom_score {
            score.raise();
        }
        let spawned = self.spawner.spawn(command, limits, &streams);
        if let Some(score) = &self.oom_score {
            score.restore();
        }
        spawned
    }

    fn start<'run>(
        &mut self,
        command: &Command,
        limits: &'run RunLimits,
        streams: Vec<OwnedFd>,
    ) -> io::Result<ActiveRun<'run>> {
        let cgroup_cpu_before = self.cgroup.as_ref().and_then(CgroupMembership::cpu);
        let start = Instant::now();
        let spawned = match (command.launch, &self.fork_server) {
            (Launch::Fork, Some(server)) => server.fork(&command.argv, streams),
            (Launch::Fork, None) => Err(io::Error::other("there is no fork server")),
            _ => self.spawn(command, limits, streams),
        };
        // A child that could not execute the program must still be waited for.
        let leader = spawned.inspect_err(|_| self.end_fork_server())?;
        let fork_server = self.fork_server.as_ref().map(|server| server.pid);
        let reaper = Reaper::new(Some(leader), fork_server);
        let meter = Meter::new(self.settings.identity, fork_server);
        let clock = RunClock::started_at(start);
        Ok(ActiveRun {
            limits,
            start,
            clock,
            refused_bytes: None,
            cgroup_cpu_before,
            wall_extension: Duration::ZERO,
            reaper,
            meter,
        })
    }

    /// Waits until the first process ends or a limit is passed.
    fn watch(&self, run: &mut ActiveRun<'_>) -> io::Result<Option<Stop>> {
        let mut next_sample = run.start + FIRST_SAMPLE;
        loop {
            let until_sample = next_sample.saturating_duration_since(Instant::now());
            let timeout = Timespec::try_from(until_sample).map_err(io::Error::other)?;
            let mut sources = vec![self.child_events.as_fd(), self.socket.as_fd()];
            sources.extend(self.allocations.as_ref().map(AllocationListener::descriptor));
            let mut polled: Vec<_> = sources.iter().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
            rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
            let [child_ended, has_message, has_allocation] =
                [0, 1, 2].map(|index| polled.get(index).is_some_and(|fd| !fd.revents().is_empty()));

            if has_allocation && let Some(allocations) = &self.allocations {
                run.refused_bytes = allocations.refuse().or(run.refused_bytes);
            }
            if child_ended {
                // The event is read only to clear it.
                let _ = rustix::io::read(&self.child_events, &mut [0; size_of::<libc::signalfd_siginfo>()]);
                run.reaper.collect();
            }
            if run.reaper.status.is_some() {
                return Ok(None);
            }
            if has_message {
                let Some(extension) = wire::receive_wall_extension(self.socket) else { return Ok(Some(Stop::Output)) };
                run.wall_extension += extension;
            }
            let now = Instant::now();
            if now < next_sample {
                continue;
            }
            let wall = run.clock.read(now);
            run.meter.sample(run.reaper.cpu, wall);
            if let Some(stop) = self.passed_limit(run, wall) {
                return Ok(Some(stop));
            }
            let memory_left = run.limits.memory - run.meter.peak_memory;
            next_sample = Instant::now() + sample_interval(memory_left, now.elapsed());
        }
    }

    /// The first limit that the run has passed according to its latest sample, if it has passed one.
    fn passed_limit(&self, run: &ActiveRun<'_>, wall: Duration) -> Option<Stop> {
        let ActiveRun { limits, meter, .. } = run;
        let cpu = meter.cpu.max(self.cgroup_cpu(run).unwrap_or_default());
        let folder_is_full = self.folder_is_full(meter);
        let counted_wall = wall.saturating_sub(meter.starved + run.wall_extension);
        if meter.peak_memory > limits.memory {
            Some(Stop::Memory)
        } else if cpu > limits.cpu {
            Some(Stop::Cpu)
        } else if meter.tasks() > self.settings.policy.max_tasks {
            Some(Stop::Tasks)
        } else if folder_is_full {
            Some(Stop::Disk)
        } else if counted_wall > limits.wall || wall > limits.wall * MAX_WALL_FACTOR {
            Some(Stop::Wall)
        } else {
            None
        }
    }

    /// The CPU time of the run according to its cgroup, less [`CGROUP_CPU_MARGIN`].
    fn cgroup_cpu(&self, run: &ActiveRun<'_>) -> Option<Duration> {
        let total = self.cgroup.as_ref()?.cpu()?;
        let used = total.checked_sub(run.cgroup_cpu_before?)?;
        used.checked_sub(CGROUP_CPU_MARGIN)
    }

    fn folder_is_full(&self, meter: &Meter) -> bool {
        if self.settings.mechanisms.namespaces {
            return workdir::tmpfs_is_full(&self.work);
        }
        let device = rustix::fs::fstat(&self.work).map_or(0, |folder| folder.st_dev);
        workdir::host_folder_is_full(&self.work_dir, self.settings.policy.work_bytes, meter.deleted_bytes(device))
    }
}

/// What kept a run from having memory, unless it has broken a limit anyway.
fn memory_event(
    usage: &Usage,
    limits: &RunLimits,
    oom_kill: Option<OomKill>,
    refused_bytes: Option<u64>,
) -> Option<MemoryEvent> {
    // A run that waits for a process that was killed seems idle.
    if usage.memory > limits.memory || !matches!(usage.stop, None | Some(Stop::Wall)) {
        return None;
    }
    if oom_kill == Some(OomKill::Outside) {
        return Some(MemoryEvent::MachineRanOut);
    }
    // A program may well do without what was refused.
    if usage.status == Status::Exited(0) {
        return None;
    }
    let bytes = refused_bytes?;
    Some(if bytes > limits.memory { MemoryEvent::Refused(bytes) } else { MemoryEvent::MachineRanOut })
}

/// The time until the next sample. It is short when the run could soon pass its memory limit.
fn sample_interval(memory_left: u64, last_sample_took: Duration) -> Duration {
    let until_full = Duration::from_micros(memory_left / BYTES_PER_MICROSECOND);
    // A large tree is slow to sample, and watching may take half a core at most.
    until_full.max(last_sample_took).clamp(MIN_SAMPLE_INTERVAL, MAX_SAMPLE_INTERVAL)
}

/// Gives every signal its default action, for runs to inherit.
fn reset_signal_actions() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Blocks `SIGCHLD` and no other signal, and returns a descriptor that is readable while it is pending.
fn open_child_events() -> io::Result<OwnedFd> {
    // SAFETY: all zeroes is the empty signal set, and the new descriptor has no other owner.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
        let fd = checked(libc::signalfd(-1, &raw const set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK))?;
        Ok(OwnedFd::from_raw_fd(fd as i32))
    }
}
