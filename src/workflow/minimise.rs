//! Shrinks a failing input by duels.

use std::time::{Duration, Instant};

use crate::blob::Blob;
use crate::input::{self, Description};
use crate::judge::{Bout, Duel, JudgedRun};
use crate::verdict::Verdict;

/// A run that ends at a limit is slow to repeat, and needs its size anyway.
pub fn is_shrinkable(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Wa | Verdict::Pe | Verdict::Re)
}

/// A smaller failure with the same verdict, if it finds one by `deadline`.
pub fn minimise(
    duel: &mut Duel<'_>,
    description: &Description,
    failure: &JudgedRun,
    seed: u64,
    deadline: Instant,
) -> Option<JudgedRun> {
    let input = failure.case.input.slice(0, usize::MAX).ok()?;
    let mut smallest = None;
    input::shrink(description, &input, seed, &|| Instant::now() < deadline, &mut |candidate| {
        duel.hurry(deadline.saturating_duration_since(Instant::now()).max(Duration::from_millis(50)));
        match duel.fight(Blob::from(candidate)) {
            Ok(Bout::Failed(smaller)) if smaller.judgement.verdict == failure.judgement.verdict => {
                smallest = Some(*smaller)
            }
            _ => return false,
        }
        true
    });
    smallest
}
