//! `pansa doctor` on a terminal.

use super::{Page, style};
use crate::text::pad;
use crate::workflow::doctor::{Diagnosis, DoctorCheck};

const NAME_WIDTH: usize = 12;

/// Shows which protections and which toolchains work on this machine.
pub fn show(page: &mut Page, diagnosis: &Diagnosis) {
    page.line(&[(style::BOLD, "Protections")]);
    for check in &diagnosis.protections {
        show_check(page, check);
    }
    if let Some(reason) = &diagnosis.refusal {
        show_note(page, &format!("Stronger means were refused: {reason}."));
    }
    match diagnosis.cgroup {
        Some(version) => show_note(page, &format!("A cgroup (v{version}) stands behind the limits.")),
        None => show_note(
            page,
            "No cgroup stands behind the limits. For one, run pansa under `systemd-run --user --scope -p Delegate=yes`.",
        ),
    }

    page.blank();
    page.line(&[(style::BOLD, "Toolchains")]);
    for check in &diagnosis.toolchains {
        show_check(page, check);
    }
}

fn show_note(page: &mut Page, note: &str) {
    page.paragraph((style::PLAIN, "  "), style::DIM, note);
}

/// Shows whether one check passed, with its remedy lined up under its details.
fn show_check(page: &mut Page, check: &DoctorCheck) {
    let colour = if check.ok { style::GOOD } else { style::BAD };
    let symbol = if check.ok { '✓' } else { '✗' };
    let prefix = format!("  {symbol} {}", pad(&check.name, NAME_WIDTH));
    page.paragraph((colour, &prefix), style::PLAIN, &check.detail);
    if let Some(remedy) = &check.remedy {
        let indent = " ".repeat(NAME_WIDTH + 4);
        page.paragraph((style::PLAIN, &indent), style::NOTE, remedy);
    }
}
