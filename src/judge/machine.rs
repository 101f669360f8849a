//! Lets one job have the machine to itself, so that other jobs cannot change a verdict.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A lock that all jobs share while they do heavy work, and that one takes alone to time a run again.
///
/// A job must not take it twice: the second time could wait for a job that waits for the first.
pub struct MachineLock {
    lock: RwLock<()>,
    jobs: usize,
}

impl MachineLock {
    pub fn new(jobs: usize) -> Self {
        Self { lock: RwLock::new(()), jobs }
    }

    /// Waits until no job has the machine alone. Hold the guard during any heavy work.
    pub fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.lock.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until all other jobs are idle, and keeps them so while the guard lives.
    pub(super) fn take_alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.lock.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many times its time limit a run may use while it shares the machine. A run that ends
    /// within that is timed again alone. A program that mostly waits for memory takes up to a third longer
    /// beside another job, and 1.5 leaves room above that. With one job, 1.1 covers the machine's own noise.
    pub(super) fn shared_time_factor(&self) -> f64 {
        if self.jobs > 1 { 1.5 } else { 1.1 }
    }
}
