//! Waits for a run's processes, orphans included, and ends those that remain.

use std::time::Duration;

use rustix::process::{self, Pid, Signal};

use super::{Status, procfs};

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

    fn wait(&mut self, flags: i32) -> i32 {
        // SAFETY: all zeroes is a valid `rusage`, and both pointers are valid for writing.
        let (pid, status, usage) = unsafe {
            let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
            (libc::wait4(-1, &raw mut status, flags | libc::__WALL, &raw mut usage), status, usage)
        };
        if pid > 0 {
            let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            self.cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
            self.memory = self.memory.max(usage.ru_maxrss as u64 * 1024);
            if Pid::from_raw(pid) == self.leader {
                let exited = libc::WIFEXITED(status);
                self.status.get_or_insert(if exited {
                    Status::Exited(libc::WEXITSTATUS(status))
                } else {
                    Status::Signaled(libc::WTERMSIG(status))
                });
            }
        }
        pid
    }
}
