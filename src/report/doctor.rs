//! `pansa doctor` on a terminal.

use super::{Page, style};
use crate::text::pad;
use crate::workflow::doctor::{Diagnosis, DoctorCheck};

const NAME_WIDTH: usize = 12;

pub fn show(page: &mut Page, found: &Diagnosis) {
    page.line(&[(style::BOLD, "Protections")]);
    found.protections.iter().for_each(|finding| show_finding(page, finding));
    let cgroup = match found.cgroup {
        Some(version) => format!("A cgroup (v{version}) stands behind the limits."),
        None => {
            "No cgroup stands behind the limits. For one, run pansa under `systemd-run --user --scope -p Delegate=yes`."
                .into()
        }
    };
    for note in found.refusal.iter().map(|why| format!("Stronger means were refused: {why}.")).chain([cgroup]) {
        page.paragraph((style::PLAIN, "  "), style::DIM, &note);
    }
    page.blank();
    page.line(&[(style::BOLD, "Toolchains")]);
    found.toolchains.iter().for_each(|finding| show_finding(page, finding));
}

fn show_finding(page: &mut Page, finding: &DoctorCheck) {
    let (colour, mark) = if finding.ok { (style::GOOD, '✓') } else { (style::BAD, '✗') };
    page.paragraph((colour, &format!("  {mark} {}", pad(&finding.name, NAME_WIDTH))), style::PLAIN, &finding.detail);
    if let Some(remedy) = &finding.remedy {
        page.paragraph((style::PLAIN, &" ".repeat(NAME_WIDTH + 4)), style::NOTE, remedy);
    }
}
