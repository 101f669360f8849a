//! Adds up what a running process tree uses, one sample at a time.

use std::collections::HashMap;
use std::time::Duration;

use rustix::process::Pid;

use super::identity::RunIdentity;
use super::procfs::{self, ProcessSample};

/// Tells a process from an earlier one that had the same id.
#[derive(PartialEq, Eq, Hash)]
struct ProcessKey {
    pid: i32,
    start_time: u64,
}

/// What the samples of one run have shown so far.
pub struct Meter {
    identity: Option<RunIdentity>,
    /// This process is no part of the run.
    fork_server: Option<Pid>,
    /// The run's wall time at the latest sample.
    last_sample: Duration,
    /// Each process's own CPU time when last seen. The kernel forgets that of a child whose
    /// parent ignores `SIGCHLD`.
    cpu_seen: HashMap<ProcessKey, Duration>,
    /// The processes of the latest sample.
    processes: Vec<ProcessSample>,
    pub cpu: Duration,
    pub peak_memory: u64,
    /// The time that the run has spent ready to run while the cores were taken.
    pub starved: Duration,
}

impl Meter {
    pub fn new(identity: Option<RunIdentity>, fork_server: Option<Pid>) -> Self {
        Self {
            identity,
            fork_server,
            last_sample: Duration::ZERO,
            cpu_seen: HashMap::new(),
            processes: Vec::new(),
            cpu: Duration::ZERO,
            peak_memory: 0,
            starved: Duration::ZERO,
        }
    }

    /// Takes a sample. `reaped_cpu` is the CPU time of the processes that the runner has waited for,
    /// and `wall` is the run's wall time so far.
    pub fn sample(&mut self, reaped_cpu: Duration, wall: Duration) {
        self.processes = procfs::descendants();
        self.processes.retain(|process| Pid::from_raw(process.pid) != self.fork_server);
        let interval = wall - self.last_sample;
        self.last_sample = wall;

        let cpu_before = self.cpu;
        self.update_cpu(reaped_cpu);
        if self.processes.iter().any(|process| process.runnable) {
            let cpu_used = self.cpu - cpu_before;
            self.starved = (self.starved + interval).saturating_sub(cpu_used);
        }
        self.update_peak_memory();
    }

    /// Counts CPU time in two ways, each of which can miss some, and keeps the larger total.
    fn update_cpu(&mut self, reaped_cpu: Duration) {
        // A process that vanished while it was read has no start time.
        for process in self.processes.iter().filter(|process| process.start_time > 0) {
            let key = ProcessKey { pid: process.pid, start_time: process.start_time };
            let seen = self.cpu_seen.entry(key).or_default();
            *seen = process.cpu.max(*seen);
        }
        let ever_seen: Duration = self.cpu_seen.values().sum();
        let living: Duration = self.processes.iter().map(|process| process.cpu + process.waited_children_cpu).sum();
        self.cpu = self.cpu.max(reaped_cpu + living).max(ever_seen);
    }

    /// Reads the exact memory of the tree, which is slow, only if the resident sizes allow a new peak.
    fn update_peak_memory(&mut self) {
        let at_most: u64 = self.processes.iter().map(|process| process.resident).sum();
        let at_least = self.processes.iter().map(|process| process.resident).max().unwrap_or(0);
        self.peak_memory = self.peak_memory.max(at_least);
        if at_most <= self.peak_memory {
            return;
        }
        // Shares shift when a process forks or ends in the middle of a reading, so a new peak is read twice.
        let first = self.memory_of_tree();
        if first > self.peak_memory {
            let second = self.memory_of_tree();
            self.peak_memory = self.peak_memory.max(first.min(second));
        }
    }

    /// The number of processes and threads in the latest sample.
    pub fn tasks(&self) -> u32 {
        self.processes.iter().map(|process| process.threads).sum()
    }

    /// The size of the files on `device` that the run has deleted but still holds open.
    pub fn deleted_bytes(&self, device: u64) -> u64 {
        let mut bytes_by_inode = HashMap::new();
        self.as_run_user(|| {
            for process in &self.processes {
                for file in process.deleted_files(device) {
                    bytes_by_inode.insert(file.inode, file.bytes);
                }
            }
        });
        bytes_by_inode.values().sum()
    }

    /// The memory of all processes together, with shared pages counted once. Anonymous pages count by
    /// each process's share. Mapped files, which are mostly the same libraries, count by the process that has most.
    fn memory_of_tree(&self) -> u64 {
        let owners: Vec<_> = self.processes.iter().filter(|process| !shares_parents_memory(process)).collect();
        let mut anonymous = 0;
        let mut mapped_files = 0;
        self.as_run_user(|| {
            for memory in owners.iter().filter_map(|process| process.memory()) {
                anonymous += memory.anonymous;
                mapped_files = memory.mapped_files.max(mapped_files);
            }
        });
        anonymous + mapped_files
    }

    /// Calls `read` with the file access of the run's user.
    fn as_run_user(&self, read: impl FnOnce()) {
        match self.identity {
            Some(identity) => identity.with_file_access(read),
            None => read(),
        }
    }
}

/// Whether a process runs in its parent's address space, as a child of `vfork` does.
fn shares_parents_memory(process: &ProcessSample) -> bool {
    const KCMP_VM: i32 = 1;
    // SAFETY: takes plain numbers.
    let order = unsafe { libc::syscall(libc::SYS_kcmp, process.pid, process.parent, KCMP_VM, 0usize, 0usize) };
    // Where `kcmp` is denied, as in Docker, a guess has to do.
    if order == -1 { process.looks_like_vfork_child } else { order == 0 }
}
