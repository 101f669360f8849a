//! What the kernel tells of a process that has ended.

use std::io;
use std::time::Duration;

use super::run::Status;

/// macOS counts `ru_maxrss` in bytes, and other systems count it in KiB.
const RSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// A process that has been waited for. Its figures include the children that it waited for itself.
pub struct Reaped {
    pub status: Status,
    pub cpu: Duration,
    /// The peak resident size in bytes.
    pub memory: u64,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub pid: i32,
}

/// Calls `wait4` with these arguments. Returns `None` if nothing has ended yet.
pub fn wait(pid: i32, flags: i32) -> io::Result<Option<Reaped>> {
    let mut raw_status = 0;
    // SAFETY: all zeroes is a valid `rusage`.
    let mut usage = unsafe { std::mem::zeroed::<libc::rusage>() };
    // SAFETY: both pointers are valid for writing.
    let ended = unsafe { libc::wait4(pid, &raw mut raw_status, flags, &raw mut usage) };
    if ended < 0 {
        return Err(io::Error::last_os_error());
    }
    if ended == 0 {
        return Ok(None);
    }
    let status = if libc::WIFEXITED(raw_status) {
        Status::Exited(libc::WEXITSTATUS(raw_status))
    } else {
        Status::Signaled(libc::WTERMSIG(raw_status))
    };
    let cpu = duration(usage.ru_utime) + duration(usage.ru_stime);
    Ok(Some(Reaped { status, cpu, memory: usage.ru_maxrss as u64 * RSS_UNIT, pid: ended }))
}

fn duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}
