//! Hints, each from evidence. A false one is worse than none.

mod crash;
mod output;
mod pasted;
mod trace;

pub use pasted::pasted_characters;

use crate::hint::{Hint, HintKind};
use crate::judge::{JudgedRun, Transcript};
use crate::problem::Limits;
use crate::program::{Program, Source, Toolchains};
use crate::verdict::Verdict;
use std::sync::Arc;

/// A solution that failed.
#[derive(Clone, Copy)]
pub struct FailedProgram<'a> {
    pub toolchains: &'a Toolchains,
    pub source: &'a Source,
    pub program: &'a Arc<Program>,
    pub limits: Limits,
    /// Whether the input on stdin is all that the failure takes.
    pub can_rerun: bool,
}

/// May rebuild the solution and run it again. Whatever goes wrong in that only costs a hint.
pub fn explain(failed: FailedProgram<'_>, failure: &JudgedRun) -> Vec<Hint> {
    let JudgedRun { case, judgement, measured } = failure;
    let mut hints = match judgement.verdict {
        Verdict::Wa | Verdict::Pe => {
            let may_wrap = !failed.source.language.unbounded_integers;
            let seen = case.rules.and_then(|_| output::explain(case, judgement.verdict, may_wrap));
            // Where only the form is wrong, the computation is not.
            let is_computed_right =
                seen.as_ref().is_some_and(|hint| !matches!(hint.kind, HintKind::Overflow | HintKind::NoOutput));
            seen.into_iter()
                .chain(if is_computed_right { Vec::new() } else { crash::sanitize(failed, &case.input, false) })
                .collect()
        }
        Verdict::Re => crash::explain(failed, case),
        Verdict::Mle => crash::deep_stack(failed, &case.input),
        Verdict::Tle if measured.cpu < failed.limits.time / 2 => vec![idle(case.transcript.as_ref())],
        _ => Vec::new(),
    };
    let mut seen = Vec::new();
    hints.retain(|hint| (!seen.contains(&hint.kind)).then(|| seen.push(hint.kind)).is_some());
    hints
}

fn idle(transcript: Option<&Transcript>) -> Hint {
    match transcript.map(|transcript| transcript.turns.back()) {
        Some(Some(last)) if last.by_solution && !last.has_newline => {
            HintKind::Flush.says("The program's last line has no line break, which the interactor may be waiting for.")
        }
        Some(last) if last.is_none_or(|last| !last.by_solution) => HintKind::Flush.says(
            "It was the program's turn, and nothing came. Does it flush after each line? Use `endl` in C++, \
             `fflush(stdout)` in C, `flush=True` in Python, or `flush()` in Java, Rust and Go.",
        ),
        _ => HintKind::Idle.says("The program was waiting, not computing: look for a sleep, a deadlock, or a wait for something that never comes."),
    }
}
