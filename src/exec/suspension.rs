//! Tells whether the judge has been stopped and continued, as by Ctrl-Z and `fg`.
//!
//! The judge keeps `SIGCONT` blocked. It is continued all the same, and the signal stays pending as evidence.
//! A handler would not do, because another thread might ask before the handler had run.

use std::sync::Mutex;

use crate::sync::lock;

/// The number of pending signals that have been taken so far.
static CONTINUATIONS: Mutex<u64> = Mutex::new(0);

/// Begins to keep the evidence. This must be called before any thread is started.
pub fn watch() {
    let set = only_sigcont();
    // SAFETY: `set` is valid for reading, and the old set is not asked for.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &raw const set, std::ptr::null_mut()) };
}

/// A number that grows whenever the judge has been continued.
pub fn count() -> u64 {
    let mut continuations = lock(&CONTINUATIONS);
    if is_pending() {
        let set = only_sigcont();
        let mut taken = 0;
        // SAFETY: both pointers are valid. The signal is pending, so the call does not wait.
        unsafe { libc::sigwait(&raw const set, &raw mut taken) };
        *continuations += 1;
    }
    *continuations
}

fn is_pending() -> bool {
    // SAFETY: all zeroes is the empty signal set, which is valid for both calls.
    unsafe {
        let mut pending = std::mem::zeroed();
        libc::sigpending(&raw mut pending);
        libc::sigismember(&raw const pending, libc::SIGCONT) == 1
    }
}

fn only_sigcont() -> libc::sigset_t {
    // SAFETY: all zeroes is the empty signal set.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&raw mut set, libc::SIGCONT);
        set
    }
}
