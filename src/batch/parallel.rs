//! Does numbered tasks on several threads, and hands their results over in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::sync::lock;

/// The results that wait for an earlier one, and the function that receives them.
struct DeliveryQueue<T, F, B> {
    waiting: BTreeMap<usize, T>,
    next: usize,
    deliver: F,
    /// The value with which `deliver` asked to stop.
    stopped_with: Option<B>,
}

/// Does the tasks `0..tasks` on up to `jobs` threads, and gives each result to `deliver` in task order.
///
/// Each thread calls `start_job` once for the function that does a task, which may hold a sandbox.
/// No task is begun after `deliver` breaks, or beyond one whose result `is_last`.
/// Returns the value with which `deliver` broke, if it did.
pub fn in_order<T: Send, B: Send, W: FnMut(usize) -> T>(
    tasks: usize,
    jobs: usize,
    start_job: impl Fn() -> W + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
    deliver: impl FnMut(usize, T) -> ControlFlow<B> + Send,
) -> Option<B> {
    let next_task = AtomicUsize::new(0);
    let end = AtomicUsize::new(tasks);
    let queue = Mutex::new(DeliveryQueue { waiting: BTreeMap::new(), next: 0, deliver, stopped_with: None });
    let work = || {
        let mut do_task = start_job();
        loop {
            let index = next_task.fetch_add(1, Relaxed);
            if index >= end.load(Relaxed) {
                return;
            }
            let result = do_task(index);
            if is_last(&result) {
                end.fetch_min(index + 1, Relaxed);
            }
            let mut locked = lock(&queue);
            let queue = &mut *locked;
            queue.waiting.insert(index, result);
            while queue.next < end.load(Relaxed)
                && let Some(result) = queue.waiting.remove(&queue.next)
            {
                if let ControlFlow::Break(value) = (queue.deliver)(queue.next, result) {
                    queue.stopped_with = Some(value);
                    end.store(0, Relaxed);
                }
                queue.next += 1;
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(tasks) {
            // A thread that cannot be started only means fewer jobs.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).stopped_with
}

/// Like [`in_order`], for tasks that may fail. It stops at the first error in task order.
pub fn try_in_order<T: Send, E: Send, W: FnMut(usize) -> Result<T, E>>(
    tasks: usize,
    jobs: usize,
    start_job: impl Fn() -> W + Sync,
    mut deliver: impl FnMut(usize, T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let deliver_or_stop = |index, result: Result<T, E>| match result.and_then(|value| deliver(index, value)) {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) => ControlFlow::Break(error),
    };
    match in_order(tasks, jobs, start_job, Result::is_err, deliver_or_stop) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// Maps `items` on up to `jobs` threads, for work that keeps nothing from one item to the next.
pub fn map_in_order<I: Sync, T: Send, E: Send>(
    items: &[I],
    jobs: usize,
    map: impl Fn(&I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let mut results = Vec::new();
    let start_job = || |index: usize| map(&items[index]);
    try_in_order(items.len(), jobs, start_job, |_, result| {
        results.push(result);
        Ok(())
    })?;
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_by_order_wins_although_a_later_one_comes_sooner() {
        let later_has_failed = std::sync::Barrier::new(2);
        let task = |index| match index {
            3 | 4 => {
                later_has_failed.wait();
                Err(index)
            }
            _ => Ok(index),
        };
        let mut delivered = Vec::new();
        let outcome = try_in_order(
            100,
            4,
            || task,
            |_, value| {
                delivered.push(value);
                Ok(())
            },
        );
        assert_eq!((outcome, delivered), (Err(3), vec![0, 1, 2]));
    }
}
