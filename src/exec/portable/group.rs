//! What a run's processes use just now. This is all of the back end that differs between systems.

use std::time::Duration;

use rustix::process::Pid;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub cpu: Duration,
    /// Resident bytes, in which shared pages count for each process.
    pub memory: u64,
    pub processes: u32,
}

pub fn sample(leader: Pid) -> Sample {
    let add = |sum: Sample, (cpu, memory): (Duration, u64)| Sample {
        cpu: sum.cpu + cpu,
        memory: sum.memory + memory,
        processes: sum.processes + 1,
    };
    members(leader).into_iter().fold(Sample::default(), add)
}

#[cfg(target_os = "linux")]
fn members(_leader: Pid) -> Vec<(Duration, u64)> {
    crate::exec::linux::procfs::descendants().into_iter().map(|process| (process.cpu, process.resident)).collect()
}

#[cfg(target_os = "macos")]
#[expect(deprecated, reason = "libc would have a further crate used for one call")]
fn members(leader: Pid) -> Vec<(Duration, u64)> {
    let (mut pids, mut timebase) = ([0i32; 2048], libc::mach_timebase_info { numer: 1, denom: 1 });
    // SAFETY: each call is given a buffer of the size that it is told, or that its type has.
    unsafe {
        libc::mach_timebase_info(&raw mut timebase);
        libc::proc_listpgrppids(leader.as_raw_pid(), pids.as_mut_ptr().cast(), size_of_val(&pids) as i32);
    }
    let usage = |&pid: &i32| {
        // SAFETY: all zeroes is a valid `rusage_info_v0`, which is what this flavour fills in.
        let (result, info) = unsafe {
            let mut info = std::mem::zeroed::<libc::rusage_info_v0>();
            (libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V0, (&raw mut info).cast()), info)
        };
        let nanoseconds =
            (info.ri_user_time + info.ri_system_time) * u64::from(timebase.numer) / u64::from(timebase.denom.max(1));
        (result == 0).then(|| (Duration::from_nanos(nanoseconds), info.ri_resident_size))
    };
    pids.iter().filter(|&&pid| pid > 0).filter_map(usage).collect()
}
