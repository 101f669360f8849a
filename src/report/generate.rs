//! `pansa gen` on a terminal.

use std::path::Path;

use super::page::StyledStr;
use super::{Page, failure, style};
use crate::text::{clip_start, count};
use crate::workflow::generate::{Fault, GenerateOutcome};

/// The word before a file's path takes this many columns, with the spaces around it.
const STATUS_COLUMNS: usize = 11;

/// Says in one line what is wrong with the generated tests.
pub fn describe(fault: &Fault) -> String {
    match fault {
        Fault::Invalid(path, reason) => format!("{} is invalid: {reason}", path.display()),
        Fault::ReferenceRejected(test) => {
            format!("the reference disagrees with the answer of {}: {}", test.name, test.message)
        }
    }
}

/// Shows the result of `pansa gen --check`, which changes no file.
pub fn show_checked(page: &mut Page, outcome: &GenerateOutcome) {
    for change in &outcome.changes {
        let status = if change.is_new { "  missing  " } else { "  stale    " };
        show_file(page, (style::BAD, status), &change.path);
    }
    show_orphans_and_faults(page, outcome);
    show_summary(page, outcome, (style::BAD, "out of date; run `pansa gen`"));
}

/// Shows the result of `pansa gen`, which writes its files only if there is no fault.
pub fn show_written(page: &mut Page, outcome: &GenerateOutcome) {
    if outcome.faults.is_empty() {
        for change in &outcome.changes {
            let status = if change.is_new { (style::GOOD, "  new      ") } else { (style::WARN, "  changed  ") };
            show_file(page, status, &change.path);
        }
    }
    show_orphans_and_faults(page, outcome);
    show_summary(page, outcome, (style::GOOD, "written"));
}

fn show_file(page: &mut Page, status: StyledStr<'_>, path: &Path) {
    let path = clip_start(&path.to_string_lossy(), page.width - STATUS_COLUMNS);
    page.line(&[status, (style::PLAIN, &path)]);
}

fn show_orphans_and_faults(page: &mut Page, outcome: &GenerateOutcome) {
    for warning in &outcome.warnings {
        page.warning(warning);
    }
    for name in &outcome.orphans {
        page.warning(&format!("no [[generate]] entry makes {name} any more; it stays a test until you delete it"));
    }
    for (index, fault) in outcome.faults.iter().enumerate() {
        page.paragraph((style::BAD.bold(), "fault: "), style::PLAIN, &describe(fault));
        // Only the first fault is shown in full.
        if index == 0
            && let Fault::ReferenceRejected(test) = fault
            && let Some(evidence) = &test.evidence
        {
            failure::show_evidence(page, evidence);
            if let Some(warning) = &test.warning {
                page.warning(warning);
            }
        }
    }
}

/// Shows the last line. If files differed and there is no fault, it ends with `state_of_files`, in that style.
fn show_summary(page: &mut Page, outcome: &GenerateOutcome, state_of_files: StyledStr<'_>) {
    let tests = count(outcome.tests, "test");
    let (colour, summary) = if !outcome.faults.is_empty() {
        (style::BAD, format!("{}; no file was changed", count(outcome.faults.len(), "fault")))
    } else if outcome.changes.is_empty() {
        (style::GOOD, format!("{tests}, all up to date"))
    } else {
        let (colour, state) = state_of_files;
        (colour, format!("{tests}, {} {state}", count(outcome.changes.len(), "file")))
    };
    page.paragraph((style::PLAIN, ""), colour.bold(), &summary);
}
