//! What the kernel tells of a process that has ended.

use std::io;
use std::time::Duration;

use super::Status;

/// macOS counts `ru_maxrss` in bytes, and the others in KiB.
const RSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

pub struct Reaped {
    pub status: Status,
    pub cpu: Duration,
    pub memory: u64,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub pid: i32,
}

/// As `wait4`. `None` if nothing has ended yet.
pub fn wait(pid: i32, flags: i32) -> io::Result<Option<Reaped>> {
    // SAFETY: all zeroes is a valid `rusage`, and both pointers are valid for writing.
    let (pid, status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        (libc::wait4(pid, &raw mut status, flags, &raw mut usage), status, usage)
    };
    if pid < 0 {
        return Err(io::Error::last_os_error());
    }
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok((pid > 0).then(|| Reaped {
        status: if libc::WIFEXITED(status) {
            Status::Exited(libc::WEXITSTATUS(status))
        } else {
            Status::Signaled(libc::WTERMSIG(status))
        },
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        memory: usage.ru_maxrss as u64 * RSS_UNIT,
        pid,
    }))
}
