//! Does numbered tasks on several threads, and hands their results over in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

struct Queue<T, F, B> {
    waiting: BTreeMap<usize, T>,
    next: usize,
    deliver: F,
    broken: Option<B>,
}

/// `worker` makes each thread's own function, which may hold a sandbox. No task is begun after
/// `deliver` breaks, or beyond one whose result `is_last`.
pub fn in_order<T: Send, B: Send, W: FnMut(usize) -> T>(
    tasks: usize,
    jobs: usize,
    worker: impl Fn() -> W + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
    deliver: impl FnMut(usize, T) -> ControlFlow<B> + Send,
) -> Option<B> {
    let (taken, end) = (AtomicUsize::new(0), AtomicUsize::new(tasks));
    let queue = Mutex::new(Queue { waiting: BTreeMap::new(), next: 0, deliver, broken: None });
    let work = || {
        let mut task = worker();
        loop {
            let index = taken.fetch_add(1, Relaxed);
            if index >= end.load(Relaxed) {
                return;
            }
            let result = task(index);
            if is_last(&result) {
                end.fetch_min(index + 1, Relaxed);
            }
            let queue = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            queue.waiting.insert(index, result);
            while queue.next < end.load(Relaxed)
                && let Some(result) = queue.waiting.remove(&queue.next)
            {
                if let ControlFlow::Break(value) = (queue.deliver)(queue.next, result) {
                    queue.broken = Some(value);
                    end.store(0, Relaxed);
                }
                queue.next += 1;
            }
        }
    };
    std::thread::scope(|scope| {
        // A thread that cannot be started only means fewer jobs.
        (1..jobs.min(tasks)).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).broken
}

/// As [`in_order`], stopping at the first error in task order.
pub fn try_in_order<T: Send, E: Send, W: FnMut(usize) -> Result<T, E>>(
    tasks: usize,
    jobs: usize,
    worker: impl Fn() -> W + Sync,
    mut deliver: impl FnMut(usize, T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let deliver = |index, result: Result<T, E>| {
        result.and_then(|value| deliver(index, value)).err().map_or(ControlFlow::Continue(()), ControlFlow::Break)
    };
    in_order(tasks, jobs, worker, Result::is_err, deliver).map_or(Ok(()), Err)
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
