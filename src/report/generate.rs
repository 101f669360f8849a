//! `pansa gen` on a terminal.

use super::{Page, failure, style};
use crate::text::{clip_start, count};
use crate::workflow::generate::{Fault, GenerateOutcome};

pub fn describe(fault: &Fault) -> String {
    match fault {
        Fault::Invalid(path, why) => format!("{} is invalid: {why}", path.display()),
        Fault::Sample(test) => format!("the reference disagrees with the answer of {}: {}", test.name, test.message),
    }
}

pub fn show(page: &mut Page, outcome: &GenerateOutcome, only_checking: bool) {
    let is_blocked = !outcome.faults.is_empty();
    for change in outcome.changes.iter().filter(|_| only_checking || !is_blocked) {
        let word = match (only_checking, change.is_new) {
            (true, true) => (style::BAD, "  missing  "),
            (true, false) => (style::BAD, "  stale    "),
            (false, true) => (style::GOOD, "  new      "),
            (false, false) => (style::WARN, "  changed  "),
        };
        page.line(&[word, (style::PLAIN, &clip_start(&change.path.to_string_lossy(), page.width - 11))]);
    }
    for name in &outcome.orphans {
        page.warning(&format!("no [[generate]] entry makes {name} any more; it stays a test until you delete it"));
    }
    for (index, fault) in outcome.faults.iter().enumerate() {
        page.paragraph((style::BAD.bold(), "fault: "), style::PLAIN, &describe(fault));
        if let (0, Fault::Sample(test)) = (index, fault) {
            test.evidence.iter().for_each(|evidence| failure::show_evidence(page, evidence));
        }
    }
    let (files, tests) = (count(outcome.changes.len(), "file"), count(outcome.tests, "test"));
    let (colour, summary) = match outcome.changes.len() {
        _ if is_blocked => (style::BAD, format!("{}; no file was changed", count(outcome.faults.len(), "fault"))),
        0 => (style::GOOD, format!("{tests}, all up to date")),
        _ if only_checking => (style::BAD, format!("{tests}, {files} out of date; run `pansa gen`")),
        _ => (style::GOOD, format!("{tests}, {files} written")),
    };
    page.paragraph((style::PLAIN, ""), colour.bold(), &summary);
}
