//! Looks for a tiny input on which a program still runs out of time, which points to an endless loop.
//!
//! The input is shrunk under a short time limit. A program that is merely slow then ends up with an input on which it
//! takes a little longer than that, and gets through it under the real limit. One that hangs does not.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::hint::{Hint, HintKind};
use crate::judge::{Comparison, Differential, JudgedRun, ShrinkingInputs, TestData, TestRunner};
use crate::program::Program;
use crate::units::Time;
use crate::verdict::Verdict;

const SHRINK_TIME: Duration = Duration::from_millis(1500);
/// The longest that the last run waits.
const MAX_PROOF_TIME: Duration = Duration::from_secs(2);
/// With more values, or larger ones, a program may well need long.
const MAX_VALUES: usize = 30;
const MAX_MAGNITUDE: f64 = 1000.0;
/// The same for an input that could not be shrunk, since even an exponential program is quick on it.
const MAX_UNSHRUNK_VALUES: usize = 12;
const MAX_UNSHRUNK_MAGNITUDE: f64 = 6.0;

fn is_tiny(data: &TestData, max_values: usize, max_magnitude: f64) -> bool {
    let Ok(bytes) = data.input.slice(0, 400) else { return false };
    let text = String::from_utf8_lossy(&bytes);
    let mut values = 0;
    for word in text.split_whitespace() {
        match word.parse::<f64>() {
            Ok(number) if number.abs() > max_magnitude => return false,
            Ok(_) => values += 1,
            Err(_) => values += word.len(),
        }
    }
    data.input.len() < 400 && values <= max_values
}

/// The hint for a failing input that is tiny as it is.
pub fn on_tiny_test(failing: &TestData, is_ever_quick: bool) -> Option<Hint> {
    is_tiny(failing, MAX_UNSHRUNK_VALUES, MAX_UNSHRUNK_MAGNITUDE)
        .then(|| hint("It runs out of time although this input is tiny", failing, is_ever_quick))
}

/// `is_ever_quick` says whether the program has ended quickly on another input.
fn hint(evidence: &str, input: &TestData, is_ever_quick: bool) -> Hint {
    let other_cause = if !is_ever_quick {
        ", or does the same long work whatever the input is"
    } else if !is_tiny(input, MAX_UNSHRUNK_VALUES, MAX_MAGNITUDE) {
        ", or searches through too many choices"
    } else {
        ""
    };
    Hint::new(HintKind::EndlessLoop, format!("{evidence}, so it is probably in an endless loop{other_cause}."))
}

/// `stuck` is an input on which `program` was stopped. `start_cost` is its time on another, if it ends on any.
pub fn shrink(
    runner: &mut TestRunner<'_>,
    program: &Arc<Program>,
    reference: Option<&Arc<Program>>,
    stuck: TestData,
    start_cost: Option<f64>,
) -> Option<(Hint, JudgedRun)> {
    let judge = runner.judge;
    let problem = judge.problem;
    let inputs = ShrinkingInputs::of(judge).ok()?;
    let patience = Duration::from_secs_f64(start_cost.map_or(0.15, |start| 0.015 + 2.0 * start));
    let impatient = Differential::alone(problem, program).with_solution_time(patience);
    let smaller = impatient.shrink(runner, inputs.source(), &stuck, Verdict::Tle, 0, Instant::now() + SHRINK_TIME);
    let smallest = smaller.map_or(stuck.clone(), |run| stuck.with_input(run.data.input));
    if !is_tiny(&smallest, MAX_VALUES, MAX_MAGNITUDE) {
        return None;
    }

    let differential = reference
        .map_or(Differential::alone(problem, program), |reference| Differential::new(problem, program, reference));
    let Comparison::Failed(run) = differential.with_solution_time(MAX_PROOF_TIME).compare_on(runner, &smallest).ok()?
    else {
        return None;
    };
    if run.judgement.verdict != Verdict::Tle || run.measured.idle {
        return None;
    }
    let waited = problem.widest_limits(program.language.family()).time.min(MAX_PROOF_TIME);
    let evidence = format!("It is still running after {} on a tiny input", Time(waited));
    let is_ever_quick = start_cost.is_some_and(|start| is_quick(start, waited));
    Some((hint(&evidence, &smallest, is_ever_quick), *run))
}

/// Whether a run of so many seconds is too far below `limit` to pass it by noise alone.
pub fn is_quick(seconds: f64, limit: Duration) -> bool {
    seconds < limit.as_secs_f64() / 3.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blob::Blob;

    #[test]
    fn another_cause_is_named_where_there_may_be_one() {
        let text = |input: &str, is_ever_quick| {
            hint("", &TestData::default().with_input(Blob::from(input.as_bytes())), is_ever_quick).text
        };
        assert!(text("3 900", true).ends_with("an endless loop."));
        assert!(text("20 20\nabcdefghijklmnopqrst", true).ends_with("too many choices."));
        assert!(text("3 900", false).ends_with("whatever the input is."));
    }
}
