//! `pansa stress` on a terminal.

use std::path::Path;

use super::{Page, failure, style};
use crate::text::count;
use crate::units::{Size, Time};
use crate::verdict::Verdict;
use crate::workflow::stress::{StressEnd, StressOutcome};

pub fn verdict(outcome: &StressOutcome) -> Verdict {
    match &outcome.end {
        StressEnd::Survived => Verdict::Ac,
        StressEnd::NotCompiled(_) => Verdict::Ce,
        StressEnd::Found(_, result, _) => result.verdict,
        StressEnd::OracleFailed(..) => Verdict::Je,
    }
}

pub fn message(outcome: &StressOutcome) -> String {
    match &outcome.end {
        StressEnd::Survived => String::new(),
        StressEnd::NotCompiled(failure) => failure.message.clone(),
        StressEnd::Found(_, result, _) => result.message.clone(),
        StressEnd::OracleFailed(_, result) => format!("the oracle got {}: it {}", result.verdict, result.message),
    }
}

pub fn show(page: &mut Page, outcome: &StressOutcome, saved: Option<&Path>) {
    let verdict = verdict(outcome);
    let mut parts = Vec::new();
    if verdict.is_failure() {
        page.paragraph(
            (style::of(verdict), &format!("{}: ", failure::capitalised(verdict.meaning()))),
            style::PLAIN,
            &message(outcome),
        );
        match &outcome.end {
            StressEnd::NotCompiled(failure) => page.quote(&failure.output, 40),
            StressEnd::Found(_, result, _) | StressEnd::OracleFailed(_, result) => {
                result.evidence.iter().for_each(|evidence| failure::show_evidence(page, evidence))
            }
            StressEnd::Survived => {}
        }
        failure::show_hints(page, &outcome.hints);
        page.blank();
    }
    match &outcome.end {
        StressEnd::Survived => {
            parts.push(format!("no failure in {} ({})", count(outcome.runs, "input"), Time(outcome.elapsed)))
        }
        StressEnd::Found(failure, _, first_size) => {
            parts.push(format!("found at input {}", outcome.runs));
            parts.extend(
                (*first_size != failure.case.input.len()).then(|| format!("shrunk from {}", Size(*first_size))),
            );
        }
        StressEnd::NotCompiled(_) | StressEnd::OracleFailed(..) => parts.push(verdict.meaning().into()),
    }
    parts.extend(outcome.cap.map(|cap| format!("sizes up to {cap} only, since the oracle was too slow above")));
    parts.push(format!("seed {}", outcome.seed));
    parts.extend(saved.map(|path| format!("saved as {}", path.display())));
    page.paragraph((style::of(verdict), &format!("{verdict}  ")), style::PLAIN, &parts.join(" · "));
}
