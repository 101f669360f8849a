//! Waits for a run's processes, orphans included, and ends those that remain.

use std::time::Duration;

use rustix::process::{self, Pid, Signal};

use super::{Status, procfs};
use crate::exec::reaped;

#[derive(Default)]
pub struct Reaper {
    /// The run's first process, which also heads its process group.
    leader: Option<Pid>,
    pub status: Option<Status>,
    pub cpu: Duration,
    /// The largest peak of any one process.
    pub memory: u64,
}

impl Reaper {
    pub fn of(leader: Pid) -> Self {
        Self { leader: Some(leader), ..Self::default() }
    }

    /// Collects the processes that have ended; false when none is left.
    pub fn collect(&mut self) -> bool {
        loop {
            match self.wait(libc::WNOHANG) {
                0 => return true,
                ..0 => return false,
                _ => {}
            }
        }
    }

    pub fn kill_all(&mut self) {
        while self.collect() {
            if process::getpid().is_init() {
                // SAFETY: takes plain numbers. From process 1 it reaches this PID namespace only.
                unsafe { libc::kill(-1, libc::SIGKILL) };
            } else {
                let _ = self.leader.map(|leader| process::kill_process_group(leader, Signal::KILL));
                // Only children, whose ids cannot be reused until they are waited for. Theirs come next.
                for child in procfs::own_children().into_iter().filter_map(Pid::from_raw) {
                    let _ = process::kill_process(child, Signal::KILL);
                }
            }
            self.wait(0);
        }
    }

    /// The id of what has ended; 0 if nothing has yet, and -1 if nothing is left.
    fn wait(&mut self, flags: i32) -> i32 {
        let ended = match reaped::wait(-1, flags | libc::__WALL) {
            Ok(Some(ended)) => ended,
            Ok(None) => return 0,
            Err(_) => return -1,
        };
        self.cpu += ended.cpu;
        self.memory = self.memory.max(ended.memory);
        if Pid::from_raw(ended.pid) == self.leader {
            self.status.get_or_insert(ended.status);
        }
        ended.pid
    }
}
