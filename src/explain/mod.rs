//! Hints, each from evidence. A false one is worse than none.

mod crash;
mod output;
mod pasted;
mod trace;

pub use pasted::pasted_characters;

use crate::hint::{Hint, HintKind};
use crate::judge::Failure;
use crate::problem::Limits;
use crate::program::{Program, Source, Workshop};
use crate::verdict::Verdict;

/// A solution that failed.
#[derive(Clone, Copy)]
pub struct Suspect<'a> {
    pub workshop: &'a Workshop,
    pub source: &'a Source,
    pub program: &'a Program,
    pub limits: Limits,
}

/// May rebuild the solution and run it again. Whatever goes wrong in that only costs a hint.
pub fn explain(suspect: Suspect<'_>, failure: &Failure) -> Vec<Hint> {
    let Failure { case, finding, measured } = failure;
    let mut hints = match finding.verdict {
        Verdict::Wa | Verdict::Pe => {
            let seen = output::explain(case, finding.verdict, !suspect.source.language.unbounded_integers);
            // Where only the form is wrong, the computation is not.
            let is_computed_right =
                seen.as_ref().is_some_and(|hint| !matches!(hint.kind, HintKind::Overflow | HintKind::NoOutput));
            seen.into_iter()
                .chain(if is_computed_right { Vec::new() } else { crash::sanitize(suspect, &case.input, false) })
                .collect()
        }
        Verdict::Re => crash::explain(suspect, case),
        Verdict::Mle => crash::deep_stack(suspect, &case.input),
        Verdict::Tle if measured.cpu < suspect.limits.time / 2 => {
            vec![HintKind::Idle.says("The program was waiting, not computing: look for a sleep, a deadlock, or a wait for something that never comes.")]
        }
        _ => Vec::new(),
    };
    let mut seen = Vec::new();
    hints.retain(|hint| (!seen.contains(&hint.kind)).then(|| seen.push(hint.kind)).is_some());
    hints
}
