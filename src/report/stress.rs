//! `pansa stress` on a terminal.

use std::path::Path;

use super::{Page, failure, style};
use crate::text::count;
use crate::units::{Size, Time};
use crate::verdict::Verdict;
use crate::workflow::stress::{SlowestInput, StressEnd, StressOutcome};

/// Returns the solution's verdict, or a judge error if the oracle that it is compared with failed.
pub fn verdict(outcome: &StressOutcome) -> Verdict {
    match &outcome.end {
        StressEnd::Survived => Verdict::Ac,
        StressEnd::NotCompiled(_) => Verdict::Ce,
        StressEnd::Found(_, result, _) => result.verdict,
        StressEnd::OracleFailed(..) => Verdict::Je,
    }
}

/// Returns the reason for the verdict, which is empty if nothing failed.
pub fn message(outcome: &StressOutcome) -> String {
    match &outcome.end {
        StressEnd::Survived => String::new(),
        StressEnd::NotCompiled(compile_error) => compile_error.message.clone(),
        StressEnd::Found(_, result, _) => result.message.clone(),
        StressEnd::OracleFailed(_, result) => format!("the oracle got {}: it {}", result.verdict, result.message),
    }
}

/// Shows the failure, if there was one.
pub fn show_any_failure(page: &mut Page, outcome: &StressOutcome) {
    if verdict(outcome).is_failure() {
        show_failure(page, outcome);
        page.blank();
    }
}

fn show_failure(page: &mut Page, outcome: &StressOutcome) {
    failure::show_reason(page, verdict(outcome), &message(outcome));
    match &outcome.end {
        StressEnd::NotCompiled(compile_error) => failure::show_compiler_output(page, &compile_error.output),
        StressEnd::Found(_, result, _) | StressEnd::OracleFailed(_, result) => {
            if let Some(evidence) = &result.evidence {
                failure::show_evidence(page, evidence);
            }
        }
        StressEnd::Survived => {}
    }
    if let StressEnd::OracleFailed(..) = outcome.end {
        let advice = "the oracle is the program that gives the answers. Either it is wrong, or this input is not of the form that it reads";
        page.paragraph((style::NOTE.bold(), "help: "), style::PLAIN, advice);
    }
    failure::show_hints(page, &outcome.hints);
}

/// `saved` is where the failing input was saved.
pub fn show_summary(page: &mut Page, outcome: &StressOutcome, saved: Option<&Path>) {
    let verdict = verdict(outcome);
    let mut parts = Vec::new();
    parts.extend(outcome.slowest.as_ref().map(|slowest| about_slowest(slowest, verdict)));
    match &outcome.end {
        StressEnd::Survived => {
            parts.push(format!("no failure in {} ({})", count(outcome.runs, "input"), Time(outcome.elapsed)));
        }
        StressEnd::Found(failed_run, _, original_size) => {
            parts.push(format!("found at input {}", outcome.runs));
            if *original_size != failed_run.data.input.len() {
                parts.push(format!("shrunk from {}", Size(*original_size)));
            }
        }
        StressEnd::NotCompiled(_) | StressEnd::OracleFailed(..) => parts.push(verdict.meaning().into()),
    }
    if outcome.lacks_oracle && matches!(outcome.end, StressEnd::Survived) {
        parts.push("no output was compared, since there is no oracle".into());
    }
    if outcome.slowest.is_some() && !outcome.lacks_oracle && matches!(outcome.end, StressEnd::Survived) {
        parts
            .push(if outcome.lacks_answer { "no output was compared" } else { "only that output was compared" }.into());
    }
    if outcome.has_used_sanitizers && matches!(outcome.end, StressEnd::Survived) {
        parts.push("the sanitizers found nothing".into());
    }
    if outcome.dropped > 0 {
        parts.push(format!("{} dropped, on which the references fail or differ", count(outcome.dropped, "input")));
    }
    if let Some(cap) = outcome.cap {
        parts.push(format!("outputs compared up to size {cap} only, since the oracle was too slow above"));
    }
    if outcome.runs_without_answer > 0 {
        let inputs = count(outcome.runs_without_answer, "more input");
        parts.push(format!("{inputs} ran within the limits, with no answer to compare"));
    }
    parts.push(format!("seed {}", outcome.seed));
    if let Some(path) = saved {
        parts.push(format!("saved as {}", path.display()));
    }
    page.paragraph((style::of(verdict), &format!("{verdict}  ")), style::PLAIN, &parts.join(" · "));
}

fn about_slowest(slowest: &SlowestInput, verdict: Verdict) -> String {
    let SlowestInput { origin, time, time_limit, ordinary_time, .. } = slowest;
    let mut text = match verdict {
        Verdict::Ac => format!("the slowest input takes {} of {}, and has {origin}", Time(*time), Time(*time_limit)),
        _ => format!("the input has {origin}"),
    };
    if let Some(ordinary) = ordinary_time.filter(|ordinary| ordinary < time) {
        text += &format!(" · a random one takes {}", Time(ordinary));
    }
    text
}
