//! Finds hints that explain why a solution failed.
//!
//! A false hint is worse than none, so each one needs evidence: from the output, from a stack trace,
//! or from another build or run of the solution.

mod crash;
mod file_names;
mod fit;
mod growth;
mod idle;
mod leniency;
mod named_files;
mod numbers;
mod output;
mod pasted;
mod phrases;
mod profile;
mod rerun;
mod sandbox;
mod sanitized;
mod sanitizer;
mod trace;
mod uninitialised;

pub use fit::{Fit, Law, Point, WarmUp, usual_exponent};
pub use growth::{Growth, Influence, ReferenceGrowth, STEEP_EXPONENT, amount, grouped};
pub use leniency::doubt_comparison;
pub use pasted::pasted_characters;
pub use profile::{explain_memory, explain_time};
pub use rerun::{FailedProgram, HintEffort};

use crate::hint::{Hint, HintKind};
use crate::judge::{JudgedRun, RunData};
use crate::verdict::Verdict;
use output::IntegerWidth;
use sanitizer::OriginalRun;

/// Finds the hints for one failed run, at most one of each kind.
///
/// This may rebuild the solution and run it again. An error in doing so only means one hint fewer.
pub fn explain(failed: FailedProgram<'_>, failure: &JudgedRun) -> Vec<Hint> {
    let JudgedRun { data, judgement, measured } = failure;
    // Whatever else goes wrong in a program that never got its input is only a consequence of that.
    if let Some(hint) = named_files::explain(failed, data) {
        let mut hints = Vec::from_iter(trace::source_line_from_stderr(failed.source, &data.stderr));
        hints.push(hint);
        return hints;
    }
    let hints = match judgement.verdict {
        Verdict::Wa | Verdict::Pe => explain_wrong_output(failed, data, judgement.verdict),
        Verdict::Re => {
            let mut hints = crash::explain_runtime_error(failed, data);
            hints.extend(sandbox::explain(failed, &data.stderr));
            hints
        }
        Verdict::Mle => crash::explain_memory_limit(failed, &data.input),
        // A program that ran out of time with so little CPU time used was waiting for something.
        Verdict::Tle if measured.cpu < failed.limits.time / 2 => vec![idle::explain(data.transcript.as_ref())],
        _ => Vec::new(),
    };
    first_of_each_kind(hints)
}

/// Compares the output with the answer, and then looks for undefined behaviour if that could be the cause.
fn explain_wrong_output(failed: FailedProgram<'_>, data: &RunData, verdict: Verdict) -> Vec<Hint> {
    let integers =
        if failed.source.language.unbounded_integers { IntegerWidth::Unbounded } else { IntegerWidth::Fixed };
    let mut hints = Vec::new();
    // These hints take every difference for a fault, and a prompt is none where the output is only searched.
    let is_comparable = data.rules.is_some_and(|rules| rules.search.is_none() && rules.ignore.is_nothing());
    if is_comparable && let Some(hint) = output::explain(data, verdict, integers) {
        // If only the form of the output is wrong, the computation is right, and a sanitizer has nothing to add.
        let is_about_form = !matches!(hint.kind, HintKind::Overflow | HintKind::NoOutput);
        if is_about_form {
            return vec![hint];
        }
        hints.push(hint);
    }
    if failed.effort == HintEffort::Full {
        hints.extend(sanitizer::explain(failed, data, OriginalRun::Finished));
    }
    hints
}

fn first_of_each_kind(hints: Vec<Hint>) -> Vec<Hint> {
    let mut kept: Vec<Hint> = Vec::new();
    for hint in hints {
        let is_repeated = kept.iter().any(|earlier| earlier.kind == hint.kind);
        if !is_repeated {
            kept.push(hint);
        }
    }
    kept
}
