//! System calls that the runner prepares, and that its forked child makes before it becomes a program.
//!
//! The peak memory that the kernel reports for a program includes that of the process which executed
//! it. A fork starts with none of pansa's code resident, but each function that it then calls maps
//! 64 KiB or more of that code, and an unoptimised build calls a function for almost everything. The
//! child therefore only walks through a finished list, in [`CallList::fork_and_run`].

use std::any::Any;
use std::io;
use std::os::fd::BorrowedFd;
use std::rc::Rc;

use libc::c_long;
use rustix::process::Pid;

use super::errno::checked;
use crate::exec::support::step;

/// The most arguments that any of the calls takes.
const MAX_ARGUMENTS: usize = 5;

/// System calls in the order in which to make them, with the memory that their arguments point to.
#[derive(Default)]
pub struct CallList {
    entries: Vec<ListEntry>,
    stored: Vec<Rc<dyn Any>>,
}

enum ListEntry {
    Call(RawCall),
    /// Asks for the child's process id, which the runner cannot know beforehand, and writes it to each slot.
    FillInPid(Box<[PidSlot]>),
}

struct RawCall {
    /// What an error message calls this step, if it names one.
    step: Option<&'static str>,
    number: c_long,
    arguments: [usize; MAX_ARGUMENTS],
}

/// A place in the data of a later call that is to hold the child's process id.
pub enum PidSlot {
    Process(*mut u32),
    /// This one holds the negated id, which is how `kill` names the child's process group.
    Group(*mut u32),
}

impl CallList {
    /// Adds a call. Its remaining arguments are 0, and `step` names it in an error message.
    ///
    /// # Safety
    ///
    /// The call must be sound with these arguments when [`Self::fork_and_run`] makes it. In
    /// particular, each address among them must still be valid then.
    pub unsafe fn push<const N: usize>(&mut self, step: Option<&'static str>, number: c_long, given: [usize; N]) {
        const { assert!(N <= MAX_ARGUMENTS) };
        let mut arguments = [0; MAX_ARGUMENTS];
        arguments[..N].copy_from_slice(&given);
        self.entries.push(ListEntry::Call(RawCall { step, number, arguments }));
    }

    /// Has the child write its process id to `slots` at this point of the list.
    ///
    /// # Safety
    ///
    /// Each slot must be valid for writing for as long as this list lives.
    pub unsafe fn fill_in_pid(&mut self, slots: Vec<PidSlot>) {
        self.entries.push(ListEntry::FillInPid(slots.into()));
    }

    /// Keeps `value` for as long as this list lives, and returns its address for use as an argument.
    pub fn store(&mut self, value: impl Any) -> usize {
        let value = Rc::new(value);
        let address = Rc::as_ptr(&value).expose_provenance();
        self.stored.push(value);
        address
    }

    /// Forks a child that makes the calls, the last of which is `execve`, and sleeps until the child has
    /// executed or exited. If a call fails, the child writes the reason to `failures` and exits.
    ///
    /// This process must have only one thread.
    pub fn fork_and_run(&self, failures: BorrowedFd<'_>) -> io::Result<Pid> {
        let mut entries = self.entries.as_slice();
        // With `CLONE_VM`, as in a true `vfork`, all of the runner's resident pages would count for the program.
        let flags = (libc::CLONE_VFORK | libc::SIGCHLD) as libc::c_ulong;
        // SAFETY: with no new stack this is `fork`, in a process of one thread.
        let forked = unsafe { libc::syscall(libc::SYS_clone, flags, 0usize, 0usize, 0usize, 0usize) };
        if forked != 0 {
            let child = checked(forked)?;
            return Pid::from_raw(child as i32).ok_or_else(|| io::Error::other("the child has no process id"));
        }

        // This is the child. Until a call fails it must call nothing but libc, not even an iterator's
        // `next`, which is why the loops use slice patterns.
        while let [entry, later_entries @ ..] = entries {
            entries = later_entries;
            match entry {
                ListEntry::Call(call) => {
                    let [first, second, third, fourth, fifth] = call.arguments;
                    // SAFETY: whoever pushed the call has vouched for it.
                    if unsafe { libc::syscall(call.number, first, second, third, fourth, fifth) } == -1 {
                        report_failure(call, failures);
                        break;
                    }
                }
                ListEntry::FillInPid(slots) => {
                    // SAFETY: takes no arguments.
                    let pid = unsafe { libc::syscall(libc::SYS_getpid) } as i32;
                    let mut slots: &[PidSlot] = slots;
                    while let [slot, later_slots @ ..] = slots {
                        slots = later_slots;
                        let (place, value) = match *slot {
                            PidSlot::Process(place) => (place, pid),
                            PidSlot::Group(place) => (place, -pid),
                        };
                        // SAFETY: whoever added the slot has vouched for it.
                        unsafe { *place = value as u32 };
                    }
                }
            }
        }
        // SAFETY: ends the child without the destructors, which are the runner's to run.
        unsafe { libc::_exit(127) }
    }
}

/// Tells the runner why `call` has just failed. No program will run, so memory no longer matters.
fn report_failure(call: &RawCall, failures: BorrowedFd<'_>) {
    let mut result: io::Result<()> = Err(io::Error::last_os_error());
    if let Some(name) = call.step {
        result = step(name, result);
    }
    if let Err(error) = result {
        let _ = rustix::io::write(failures, error.to_string().as_bytes());
    }
}
