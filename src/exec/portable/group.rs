//! What a run's processes use just now. This is all of the back end that differs between systems.

use std::time::Duration;

use rustix::process::Pid;

/// The sum of what the processes of a run use.
#[derive(Clone, Copy, Default)]
pub struct GroupUsage {
    pub cpu: Duration,
    /// The resident bytes, in which shared pages count for each process.
    pub memory: u64,
    pub processes: u32,
}

impl GroupUsage {
    fn add_process(&mut self, cpu: Duration, memory: u64) {
        self.cpu += cpu;
        self.memory += memory;
        self.processes += 1;
    }
}

/// Measures the descendants of this helper, which are the processes of the run.
#[cfg(target_os = "linux")]
pub fn sample(_leader: Pid) -> GroupUsage {
    let mut usage = GroupUsage::default();
    for process in crate::exec::linux::procfs::descendants() {
        usage.add_process(process.cpu, process.resident);
    }
    usage
}

/// Measures the process group of `leader`.
#[cfg(target_os = "macos")]
#[expect(deprecated, reason = "libc would have a further crate used for one call")]
pub fn sample(leader: Pid) -> GroupUsage {
    // The kernel counts CPU time in ticks, and this is the fraction that turns them into nanoseconds.
    let mut timebase = libc::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: `timebase` is valid for writing.
    unsafe { libc::mach_timebase_info(&raw mut timebase) };
    let mut pids = [0i32; 2048];
    // SAFETY: the buffer has the size that the call is told.
    unsafe { libc::proc_listpgrppids(leader.as_raw_pid(), pids.as_mut_ptr().cast(), size_of_val(&pids) as i32) };

    let mut usage = GroupUsage::default();
    for pid in pids.into_iter().filter(|&pid| pid > 0) {
        // SAFETY: all zeroes is a valid `rusage_info_v0`.
        let mut info = unsafe { std::mem::zeroed::<libc::rusage_info_v0>() };
        // SAFETY: `info` has the type that this flavour fills in.
        let result = unsafe { libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V0, (&raw mut info).cast()) };
        if result == 0 {
            let ticks = info.ri_user_time + info.ri_system_time;
            let nanoseconds = ticks * u64::from(timebase.numer) / u64::from(timebase.denom.max(1));
            usage.add_process(Duration::from_nanos(nanoseconds), info.ri_resident_size);
        }
    }
    usage
}
