//! How long work tells the terminal of its progress, without printing anything itself.

use crate::judge::TestResult;

pub enum Event<'a> {
    /// A step of unknown length has begun, such as compiling.
    Working(&'a str),
    /// A step of this many items has begun.
    Started(&'a str, usize),
    /// One more item of that step is done.
    Advanced,
    /// A test has its result. These come in test order, whichever test ends first.
    Judged(&'a TestResult),
    /// The results so far do not count, and every test will get a new one.
    Restarted,
}

/// Receives events, from any thread.
pub type Listener<'a> = &'a (dyn Fn(Event<'_>) + Sync);
