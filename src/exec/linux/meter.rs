//! Adds up what a running process tree uses, one sample at a time.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::identity::Identity;
use super::procfs::{self, Process};

pub struct Meter {
    identity: Option<Identity>,
    last_sample: Instant,
    /// Each process's own CPU time when last seen. The kernel forgets that of a child whose
    /// parent ignores `SIGCHLD`.
    cpu_seen: HashMap<(i32, u64), Duration>,
    pub processes: Vec<Process>,
    pub cpu: Duration,
    pub peak_memory: u64,
    /// Time spent ready to run while the cores were taken.
    pub starved: Duration,
}

impl Meter {
    pub fn new(start: Instant, identity: Option<Identity>) -> Self {
        let zero = Duration::ZERO;
        Self {
            identity,
            last_sample: start,
            cpu_seen: HashMap::new(),
            processes: Vec::new(),
            cpu: zero,
            peak_memory: 0,
            starved: zero,
        }
    }

    /// `collected` is the CPU time of the processes that the runner has waited for.
    pub fn sample(&mut self, collected: Duration) {
        self.processes = procfs::descendants();
        let now = Instant::now();
        let interval = now - std::mem::replace(&mut self.last_sample, now);

        for process in self.processes.iter().filter(|process| process.started > 0) {
            let seen = self.cpu_seen.entry((process.pid, process.started)).or_default();
            *seen = process.cpu.max(*seen);
        }
        let living: Duration = self.processes.iter().map(|process| process.cpu + process.waited_children_cpu).sum();
        let cpu = self.cpu.max(collected + living).max(self.cpu_seen.values().sum());
        if self.processes.iter().any(|process| process.runnable) {
            self.starved = (self.starved + interval).saturating_sub(cpu - self.cpu);
        }
        self.cpu = cpu;

        let at_most: u64 = self.processes.iter().map(|process| process.resident).sum();
        let at_least = self.processes.iter().map(|process| process.resident).max().unwrap_or(0);
        self.peak_memory = self.peak_memory.max(at_least);
        if at_most > self.peak_memory {
            // Shares shift when a process forks or ends in the middle of a reading, so a new peak is read twice.
            let first = self.memory_of_tree();
            if first > self.peak_memory {
                self.peak_memory = self.peak_memory.max(first.min(self.memory_of_tree()));
            }
        }
    }

    pub fn tasks(&self) -> u32 {
        self.processes.iter().map(|process| process.threads).sum()
    }

    pub fn as_owner<T>(&self, read: impl FnOnce() -> T) -> T {
        match self.identity {
            Some(identity) => identity.impersonating(read),
            None => read(),
        }
    }

    /// Shared pages count once: anonymous ones by each process's share, and mapped files, which
    /// are mostly the same libraries, by the process that has most.
    fn memory_of_tree(&self) -> u64 {
        let owners: Vec<_> = self.processes.iter().filter(|process| !borrows_memory(process)).collect();
        let parts: Vec<_> =
            self.as_owner(|| owners.iter().filter_map(|process| process.private_and_file_memory()).collect());
        parts.iter().map(|(private, _)| private).sum::<u64>() + parts.iter().map(|(_, files)| *files).max().unwrap_or(0)
    }
}

fn borrows_memory(process: &Process) -> bool {
    const KCMP_VM: i32 = 1;
    // SAFETY: takes plain numbers.
    match unsafe { libc::syscall(libc::SYS_kcmp, process.pid, process.parent, KCMP_VM, 0usize, 0usize) } {
        -1 => process.may_borrow_memory,
        order => order == 0,
    }
}
