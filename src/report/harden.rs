//! `pansa harden` on a terminal.

use std::path::PathBuf;

use super::{Page, style};
use crate::blob::Blob;
use crate::problem::Problem;
use crate::text::{clip, count};
use crate::units::{Size, Time};
use crate::workflow::harden::{Disagreement, HardenOutcome, Survivor, Tally};

const SHOWN_SURVIVORS: usize = 8;
const SHOWN_INPUT_LINES: usize = 5;
const SHOWN_INPUT_BYTES: usize = 300;

/// `written` are the files of the new inputs, if `--write` was given.
pub fn show(page: &mut Page, problem: &Problem, outcome: &HardenOutcome, written: Option<&[PathBuf]>) {
    page.line(&[(style::BOLD, &problem.id), (style::DIM, &format!("  {}", count(problem.tests.len(), "test")))]);
    show_tally(page, "mutant", outcome.mutants);
    show_tally(page, "other program", outcome.pool);
    let inputs = count(outcome.inputs, "new input");
    let scope = if outcome.has_every_input { ", which are all that there are" } else { "" };
    let search = format!("{inputs}{scope} · {} · seed {}", Time(outcome.elapsed), outcome.seed);
    page.paragraph((style::PLAIN, "  "), style::DIM, &search);
    page.blank();

    show_survivors(page, &outcome.survivors);
    for disagreement in &outcome.disagreements {
        show_disagreement(page, disagreement);
    }
    if !outcome.gaps.is_empty() && !problem.tests.is_empty() {
        let verb = if written.is_some() { "had" } else { "has" };
        page.paragraph((style::WARN.bold(), &format!("no test {verb} ")), style::PLAIN, &outcome.gaps.join(", "));
    }
    for warning in &outcome.warnings {
        page.warning(warning);
    }
    show_summary(page, outcome, written);
}

fn show_tally(page: &mut Page, noun: &str, tally: Tally) {
    if tally.judged() + tally.unusable == 0 {
        return;
    }
    let mut text = format!(
        "{}: {} rejected by the tests, {} wrong but accepted, {} with no failing input found",
        count(tally.judged(), noun),
        tally.rejected,
        tally.survived,
        tally.undecided
    );
    if tally.unusable > 0 {
        text += &format!("; {} more could not be built, or changed nothing", tally.unusable);
    }
    page.paragraph((style::PLAIN, "  "), style::PLAIN, &text);
}

/// Shows first one survivor for each input, since those with the same input tend to show the same weakness.
fn show_survivors(page: &mut Page, survivors: &[Survivor]) {
    let mut shown: Vec<&Survivor> = Vec::new();
    for survivor in survivors {
        let repeats_input = shown.iter().any(|earlier| earlier.input.same_as(&survivor.input).unwrap_or(false));
        if shown.len() < SHOWN_SURVIVORS && (!repeats_input || survivors.len() <= SHOWN_SURVIVORS) {
            shown.push(survivor);
        }
    }
    for survivor in &shown {
        let (place, change) = match &survivor.change {
            Some((line, change)) => (format!("{}:{line}", survivor.solution), format!("  {change}")),
            None => (survivor.solution.clone(), String::new()),
        };
        page.line(&[(style::BOLD, &place), (style::NOTE, &change)]);
        let failure = format!("passes the tests, and gets {} on this input: {}", survivor.verdict, survivor.message);
        page.paragraph((style::PLAIN, "  "), style::PLAIN, failure.trim_end_matches([':', ' ']));
        show_input(page, &survivor.input);
    }
    if survivors.len() > shown.len() {
        page.line(&[(style::DIM, &format!("… and {} more, which `--json` lists", survivors.len() - shown.len()))]);
        page.blank();
    }
}

fn show_disagreement(page: &mut Page, disagreement: &Disagreement) {
    let Disagreement { solution, verdict, message, .. } = disagreement;
    let text = if disagreement.is_reference {
        format!("the reference {solution} gets {verdict} on this valid input: {message}")
    } else {
        format!("{solution} is listed as accepted, and gets {verdict} against the reference on this input: {message}")
    };
    page.paragraph((style::BAD.bold(), "fault: "), style::PLAIN, &text);
    show_input(page, &disagreement.input);
}

fn show_input(page: &mut Page, input: &Blob) {
    let start = input.slice(0, SHOWN_INPUT_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&start);
    let lines: Vec<String> = text.lines().take(SHOWN_INPUT_LINES).map(|line| clip(line, page.width - 4)).collect();
    let shown = lines.join("\n");
    page.quote(&shown, SHOWN_INPUT_LINES);
    if input.len() > shown.len() as u64 + 1 {
        page.line(&[(style::DIM, &format!("  │ … {} in all", Size(input.len())))]);
    }
    page.blank();
}

fn show_summary(page: &mut Page, outcome: &HardenOutcome, written: Option<&[PathBuf]>) {
    let wrong = count(outcome.survivors.len(), "wrong program");
    let tests = count(outcome.new_tests.len(), "test");
    let (colour, summary) = match (written, outcome.survivors.is_empty()) {
        (Some([first, .., last]), _) => {
            (style::GOOD, format!("wrote {tests}, {} to {}", first.display(), last.display()))
        }
        (Some([only]), _) => (style::GOOD, format!("wrote {}", only.display())),
        (_, true) if outcome.new_tests.is_empty() => {
            (style::GOOD, "found no wrong program that the tests accept".into())
        }
        (_, true) => {
            (style::GOOD, format!("found no wrong program that the tests accept; `--write` would add {tests}"))
        }
        (_, false) if outcome.new_tests.is_empty() => (style::BAD, format!("the tests accept {wrong}")),
        (_, false) => (style::BAD, format!("the tests accept {wrong}; `--write` mends that with {tests}")),
    };
    page.paragraph((style::PLAIN, ""), colour.bold(), &summary);
    if written.is_some() && !outcome.survivors.is_empty() {
        page.paragraph((style::PLAIN, ""), style::GOOD.bold(), &format!("the tests now reject the {wrong}"));
    }
    if !outcome.disagreements.is_empty() {
        let advice =
            "the accepted solutions do not all agree, so the reference may be wrong; no such input becomes a test";
        page.paragraph((style::PLAIN, ""), style::BAD.bold(), advice);
    }
}
