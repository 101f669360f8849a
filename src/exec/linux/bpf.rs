//! Assembles a seccomp filter. `seccompiler` cannot: it allows one action for a whole filter,
//! and no range of call numbers, which is what keeps out x32 and calls newer than these rules.

use std::io;

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};

use super::checked;

#[cfg(target_arch = "x86_64")]
pub const ARCHITECTURE: Option<u32> = Some(0xC000_003E);
#[cfg(target_arch = "aarch64")]
pub const ARCHITECTURE: Option<u32> = Some(0xC000_00B7);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub const ARCHITECTURE: Option<u32> = None;

/// Offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGUMENTS: u32 = 16;

#[derive(Clone, Copy)]
pub enum Action {
    Allow,
    Fail(i32),
    /// Does nothing and returns 0.
    Pretend,
}

/// A test of the low 32 bits of the argument with that index.
#[derive(Clone, Copy)]
pub enum Argument {
    Is(u32, i32),
    IsNot(u32, i32),
    HasAny(u32, i32),
    Masked { index: u32, mask: i32, is: i32 },
}

/// The first rule that matches decides; a call that matches none is allowed.
pub struct Filter(Vec<sock_filter>);

fn instruction(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn jump(test: u32, k: u32, jt: usize, jf: usize) -> sock_filter {
    sock_filter { jt: jt as u8, jf: jf as u8, ..instruction(BPF_JMP | test, k) }
}

fn finish_with(action: Action) -> sock_filter {
    let value = match action {
        Action::Allow => libc::SECCOMP_RET_ALLOW,
        Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
        Action::Pretend => libc::SECCOMP_RET_ERRNO,
    };
    instruction(BPF_RET, value)
}

impl Filter {
    /// Kills on a call of another architecture, and knows no call from `first_unknown` up.
    pub fn new(first_unknown: u32) -> Self {
        Self(vec![
            load(ARCH),
            jump(BPF_JEQ, ARCHITECTURE.unwrap_or_default(), 1, 0),
            instruction(BPF_RET, libc::SECCOMP_RET_KILL_PROCESS),
            load(NUMBER),
            jump(BPF_JGE, first_unknown, 0, 1),
            finish_with(Action::Fail(libc::ENOSYS)),
        ])
    }

    pub fn always(&mut self, calls: &[c_long], action: Action) {
        for (done, &call) in calls.iter().enumerate() {
            let left = calls.len() - done - 1;
            self.0.push(jump(BPF_JEQ, call as u32, left, usize::from(left == 0)));
        }
        self.0.extend(calls.first().map(|_| finish_with(action)));
    }

    pub fn when(&mut self, call: c_long, all: &[Argument], action: Action) {
        // Built backwards, so that each test knows how far it is to the end of the rule.
        let mut rule = vec![load(NUMBER), finish_with(action)];
        for &test in all.iter().rev() {
            let miss = rule.len() - 1;
            let (index, mask, value, equal) = match test {
                Argument::Is(index, value) => (index, -1, value, true),
                Argument::IsNot(index, value) => (index, -1, value, false),
                Argument::HasAny(index, mask) => (index, mask, 0, false),
                Argument::Masked { index, mask, is } => (index, mask, is, true),
            };
            let (on_equal, on_other) = if equal { (0, miss) } else { (miss, 0) };
            rule.push(jump(BPF_JEQ, value as u32, on_equal, on_other));
            rule.extend((mask != -1).then(|| instruction(BPF_ALU | BPF_AND, mask as u32)));
            rule.push(load(ARGUMENTS + 8 * index));
        }
        rule.push(jump(BPF_JEQ, call as u32, 0, rule.len()));
        self.0.extend(rule.into_iter().rev());
    }

    pub fn install(mut self) -> io::Result<()> {
        self.0.push(finish_with(Action::Allow));
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_mut_ptr() };
        // Without this flag, kernels before 5.16 slow every filtered program with Spectre mitigations.
        let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: `program` points at `len` instructions, which the kernel copies.
        checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program) })
            .map(drop)
    }
}
