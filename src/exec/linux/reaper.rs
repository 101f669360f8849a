//! Waits for a run's processes, orphans included, and ends those that remain.

use std::time::Duration;

use rustix::process::{self, Pid, Signal};

use super::procfs;
use crate::exec::reaped::{self, Reaped};
use crate::exec::run::Status;

/// Waits for any child of this process.
const ANY_CHILD: i32 = -1;

/// Waits for the children of this process, and adds up what they have used.
#[derive(Default)]
pub struct Reaper {
    /// The run's first process, which also leads its process group.
    leader: Option<Pid>,
    /// The sandbox's fork server, which is a child of this process too, and no part of the run.
    fork_server: Option<Pid>,
    /// How the leader ended, once it has.
    pub status: Option<Status>,
    pub cpu: Duration,
    /// The largest peak of any one process.
    pub memory: u64,
}

/// Whether this process has children that are still running.
#[derive(PartialEq, Eq)]
pub enum LivingChildren {
    Remain,
    AllGone,
}

impl Reaper {
    pub fn new(leader: Option<Pid>, fork_server: Option<Pid>) -> Self {
        Self { leader, fork_server, ..Self::default() }
    }

    /// Whether the whole run has ended by itself, and the fork server has not.
    pub fn has_only_fork_server_left(&mut self) -> bool {
        let Some(server) = self.fork_server else { return false };
        self.collect();
        self.status.is_some() && procfs::own_children() == [server.as_raw_pid()]
    }

    /// Collects the processes that have ended, without waiting for any other.
    pub fn collect(&mut self) -> LivingChildren {
        loop {
            match reaped::wait(ANY_CHILD, libc::WNOHANG | libc::__WALL) {
                Ok(Some(ended)) => self.record(&ended),
                Ok(None) => return LivingChildren::Remain,
                Err(_) => return LivingChildren::AllGone,
            }
        }
    }

    /// Kills and collects every descendant of this process.
    pub fn kill_all(&mut self) {
        while self.collect() == LivingChildren::Remain {
            self.send_kill();
            if let Ok(Some(ended)) = reaped::wait(ANY_CHILD, libc::__WALL) {
                self.record(&ended);
            }
        }
    }

    fn send_kill(&self) {
        if process::getpid().is_init() {
            // SAFETY: takes plain numbers. From process 1 it reaches this PID namespace only.
            unsafe { libc::kill(-1, libc::SIGKILL) };
            return;
        }
        // Where a run may not start a process group, a forked one is in that of the server.
        for leader in [self.leader, self.fork_server].into_iter().flatten() {
            let _ = process::kill_process_group(leader, Signal::KILL);
        }
        // Only children are killed by id, because their ids cannot be reused until they are waited for.
        // Their own children then pass to this process, and are killed in the next round.
        for child in procfs::own_children().into_iter().filter_map(Pid::from_raw) {
            let _ = process::kill_process(child, Signal::KILL);
        }
    }

    fn record(&mut self, ended: &Reaped) {
        if Pid::from_raw(ended.pid) == self.fork_server {
            return;
        }
        self.cpu += ended.cpu;
        self.memory = self.memory.max(ended.memory);
        if Pid::from_raw(ended.pid) == self.leader {
            self.status.get_or_insert(ended.status);
        }
    }
}
