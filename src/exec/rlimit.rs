//! The resource limits that every Unix has.

use std::io;

use rustix::process::{self, Resource, Rlimit};

use crate::units::{GIB, MIB};

pub fn stack_size(memory_limit: u64) -> u64 {
    // SAFETY: takes plain numbers.
    let machine =
        unsafe { libc::sysconf(libc::_SC_PHYS_PAGES).max(0) as u64 * libc::sysconf(libc::_SC_PAGESIZE) as u64 };
    // Each thread reserves a stack of this size too, and the kernel refuses one larger than the machine.
    let generous = (2 * GIB).min(machine / 2);
    let wanted = (memory_limit + 64 * MIB).min(2 * generous).max(generous);
    wanted.min(process::getrlimit(Resource::Stack).maximum.unwrap_or(u64::MAX))
}

/// Sets both limits, within the hard one that is already there.
pub fn restrict(resource: Resource, value: u64) -> io::Result<()> {
    let value = Some(value.min(process::getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Ok(process::setrlimit(resource, Rlimit { current: value, maximum: value })?)
}
