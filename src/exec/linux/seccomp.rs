//! The system calls that a run may not make.

use std::io;

use libc::*;

use super::Means;
use super::bpf::Action::{Allow, Fail, Pretend};
use super::bpf::Argument::{HasAny, Is, IsNot, Masked};
use super::bpf::{self, ARCHITECTURE, Filter, INSTALL_FLAGS};
use super::calls::{CallList, PidSlot};

/// Newer calls include more ways to change modes and attributes. Libraries fall back on `ENOSYS`.
const FIRST_UNKNOWN: u32 = 451;

/// They let two sandboxes talk, hold memory that is not resident, or widen the kernel's surface.
#[rustfmt::skip]
const ABSENT: &[c_long] = &[
    SYS_add_key, SYS_request_key, SYS_keyctl,
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_inotify_init1, SYS_inotify_add_watch, SYS_fanotify_init, SYS_memfd_create, SYS_memfd_secret,
    SYS_io_uring_setup, SYS_io_setup, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog,
    SYS_name_to_handle_at, SYS_open_by_handle_at, SYS_quotactl,
    // A filter cannot read their arguments.
    SYS_clone3, SYS_openat2,
];

#[rustfmt::skip]
const FORBIDDEN: &[c_long] = &[
    SYS_socket, SYS_connect, SYS_bind, SYS_listen,
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_pidfd_getfd,
    SYS_move_pages, SYS_migrate_pages, SYS_ioprio_set,
    SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot,
    SYS_open_tree, SYS_move_mount, SYS_fsopen, SYS_fspick, SYS_mount_setattr,
];

#[rustfmt::skip]
const UNSUPPORTED: &[c_long] = &[
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    SYS_fallocate,
];

/// Landlock lets these through for any file that the run's user owns.
const CHANGES_MODE: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

#[rustfmt::skip]
const CHANGES_OWNER_OR_TIMES: &[c_long] = &[
    SYS_fchown, SYS_fchownat, SYS_utimensat,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
    #[cfg(target_arch = "x86_64")] SYS_utime,
    #[cfg(target_arch = "x86_64")] SYS_utimes,
    #[cfg(target_arch = "x86_64")] SYS_futimesat,
];

/// Each with the index of its flags.
const OPENS: &[(c_long, u32)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];

const NEW_NAMESPACE: i32 =
    CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;

pub fn is_available() -> bool {
    // SAFETY: a kernel that takes filters rejects the null one with `EFAULT`, and changes nothing.
    let result = super::checked(unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, INSTALL_FLAGS, 0usize) });
    ARCHITECTURE.is_some() && result.is_err_and(|error| error.raw_os_error() == Some(EFAULT))
}

/// Lets the runner, alone, start a process group under the filter: it rides in arguments that
/// `setpgid` ignores, and a program cannot learn it.
#[derive(Clone, Copy)]
pub struct GroupKey([i32; 2]);

impl GroupKey {
    pub fn new() -> Self {
        Self([super::random() as i32, super::random() as i32])
    }

    /// Adds the call by which a run's first process starts a process group of its own.
    pub fn start_group(self, calls: &mut CallList) {
        let [first, second] = self.0;
        // SAFETY: takes plain numbers.
        unsafe { calls.push(Some("starting a process group"), SYS_setpgid, [0, 0, first as usize, second as usize]) };
    }
}

/// Filters the runner, and so every run, once: installing costs more than starting a process.
pub fn install(means: Means, for_compiler: bool, key: GroupKey) -> io::Result<()> {
    let denied = Fail(EPERM);
    let mut filter = Filter::new(FIRST_UNKNOWN);
    filter.always(ABSENT, Fail(ENOSYS));
    filter.always(FORBIDDEN, denied);
    filter.always(UNSUPPORTED, Fail(EOPNOTSUPP));
    filter.when(SYS_clone, &[HasAny(0, NEW_NAMESPACE)], denied);

    // Runtimes start children through a socket pair; a datagram one could send to any address.
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        filter.when(SYS_socketpair, &[Is(0, AF_UNIX), Masked { index: 1, mask: 0xF, is: kind }], Allow);
    }
    filter.always(&[SYS_socketpair], denied);

    // A lock on a shared library would be a signal to another sandbox, but Cargo and Go insist on locks.
    filter.always(&[SYS_flock, SYS_sync, SYS_syncfs], Pretend);
    for command in [F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW] {
        filter.when(SYS_fcntl, &[Is(1, command)], Pretend);
    }
    for command in [F_SETLEASE, F_NOTIFY] {
        filter.when(SYS_fcntl, &[Is(1, command)], denied);
    }

    // Limits and priorities: only its own. A lowered priority would pass for a busy machine.
    filter.when(SYS_prlimit64, &[IsNot(0, 0)], denied);
    filter.when(SYS_sched_setaffinity, &[IsNot(0, 0)], denied);
    filter.always(&[SYS_setpriority, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr], Pretend);

    if !means.namespaces {
        // With one process group for the whole run, one signal ends even a fork bomb.
        filter.when(SYS_setpgid, &[Is(2, key.0[0]), Is(3, key.0[1])], Allow);
        filter.always(&[SYS_setpgid, SYS_setsid], Pretend);
        protect_metadata(&mut filter, means, for_compiler);
    }
    filter.install()
}

fn protect_metadata(filter: &mut Filter, means: Means, for_compiler: bool) {
    let refusal = if for_compiler { Pretend } else { Fail(EPERM) };
    if !means.other_user {
        filter.always(CHANGES_MODE, refusal);
    }
    filter.always(CHANGES_OWNER_OR_TIMES, refusal);
    // The requests of file systems: flags, versions, encryption and the like.
    for family in [b'f', b'v', b'X', 0x94] {
        filter.when(SYS_ioctl, &[Masked { index: 1, mask: 0xFF00, is: i32::from(family) << 8 }], Fail(ENOTTY));
    }
    // Landlock learnt of truncation in its third version.
    if means.landlock < 3 {
        filter.always(&[SYS_truncate], Fail(EPERM));
        for &(call, index) in OPENS {
            for access in [O_RDONLY, O_WRONLY | O_RDWR] {
                filter.when(call, &[Masked { index, mask: O_TRUNC | 3, is: O_TRUNC | access }], Fail(EACCES));
            }
        }
    }
}

/// Adds the calls by which a run's first process installs a second filter, [`signal_filter`], for its own id.
pub fn confine_signals(calls: &mut CallList) -> io::Result<()> {
    // This stands for the id until the child fills it in. No process can have so large an id, and no
    // other operand of the filter has this value.
    const PLACEHOLDER: i32 = 0x1234_5678;
    let mut instructions = signal_filter(PLACEHOLDER).assemble()?;
    let program = bpf::program_of(&mut instructions)?;

    let mut slots = Vec::new();
    for instruction in &mut instructions {
        let operand = instruction.k as i32;
        if operand == PLACEHOLDER {
            slots.push(PidSlot::Process(&raw mut instruction.k));
        } else if operand == -PLACEHOLDER {
            slots.push(PidSlot::Group(&raw mut instruction.k));
        }
    }
    calls.store(instructions);
    let arguments = [SECCOMP_SET_MODE_FILTER as usize, INSTALL_FLAGS as usize, calls.store(program)];
    // SAFETY: the list keeps the program, and the instructions that it and the slots point at.
    unsafe {
        calls.fill_in_pid(slots);
        calls.push(Some("confining signals"), SYS_seccomp, arguments);
    }
    Ok(())
}

/// The filter that lets a run signal only its first process, `leader`, or the group of that process.
fn signal_filter(leader: i32) -> Filter {
    const F_SETOWN_EX: i32 = 15;
    const FIOSETOWN: i32 = 0x8901;
    const SIOCSPGRP: i32 = 0x8902;
    let denied = Fail(EPERM);
    let mut filter = Filter::new(FIRST_UNKNOWN);
    filter.when(SYS_kill, &[IsNot(0, 0), IsNot(0, leader), IsNot(0, -leader)], denied);
    for call in [SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo] {
        filter.when(call, &[IsNot(0, leader)], denied);
    }
    filter.always(&[SYS_pidfd_send_signal], Fail(ENOSYS));
    for (call, request) in
        [(SYS_fcntl, F_SETOWN), (SYS_fcntl, F_SETOWN_EX), (SYS_ioctl, FIOSETOWN), (SYS_ioctl, SIOCSPGRP)]
    {
        filter.when(call, &[Is(1, request)], denied);
    }
    filter
}
