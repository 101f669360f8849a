//! `pansa stress` on a terminal.

use std::path::Path;

use super::{Page, failure, style};
use crate::text::count;
use crate::units::{Size, Time};
use crate::verdict::Verdict;
use crate::workflow::stress::{End, Outcome};

pub fn verdict(outcome: &Outcome) -> Verdict {
    match &outcome.end {
        End::Survived => Verdict::Ac,
        End::NotCompiled(_) => Verdict::Ce,
        End::Found(_, result, _) => result.verdict,
        End::OracleFailed(..) => Verdict::Je,
    }
}

pub fn message(outcome: &Outcome) -> String {
    match &outcome.end {
        End::Survived => String::new(),
        End::NotCompiled(failure) => failure.message.clone(),
        End::Found(_, result, _) => result.message.clone(),
        End::OracleFailed(_, result) => format!("the oracle got {}: it {}", result.verdict, result.message),
    }
}

pub fn show(page: &mut Page, outcome: &Outcome, saved: Option<&Path>) {
    let verdict = verdict(outcome);
    let mut parts = Vec::new();
    if verdict.is_failure() {
        page.paragraph(
            (style::of(verdict), &format!("{}: ", failure::capitalised(verdict.meaning()))),
            style::PLAIN,
            &message(outcome),
        );
        match &outcome.end {
            End::NotCompiled(failure) => page.quote(&failure.output, 40),
            End::Found(_, result, _) | End::OracleFailed(_, result) => {
                result.evidence.iter().for_each(|evidence| failure::show_evidence(page, evidence))
            }
            End::Survived => {}
        }
        failure::show_hints(page, &outcome.hints);
        page.blank();
    }
    match &outcome.end {
        End::Survived => {
            parts.push(format!("no failure in {} ({})", count(outcome.runs, "input"), Time(outcome.elapsed)))
        }
        End::Found(failure, _, first_size) => {
            parts.push(format!("found at input {}", outcome.runs));
            parts.extend(
                (*first_size != failure.case.input.len()).then(|| format!("shrunk from {}", Size(*first_size))),
            );
        }
        End::NotCompiled(_) | End::OracleFailed(..) => parts.push(verdict.meaning().into()),
    }
    parts.extend(outcome.cap.map(|cap| format!("sizes up to {cap} only, since the oracle was too slow above")));
    parts.push(format!("seed {}", outcome.seed));
    parts.extend(saved.map(|path| format!("saved as {}", path.display())));
    page.paragraph((style::of(verdict), &format!("{verdict}  ")), style::PLAIN, &parts.join(" · "));
}
