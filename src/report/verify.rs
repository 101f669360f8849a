//! `pansa verify` on a terminal: a grid of solutions by tests, then what is wrong.

use super::{Page, check, style};
use crate::judge::Score;
use crate::text::{clip_start, count, pad, visible, width};
use crate::units::{Time, trimmed};
use crate::verdict::Verdict;
use crate::workflow::verify::Verification;

/// With more tests than this, a cell stands for several.
const MOST_CELLS: usize = 400;
/// The mark, the verdict and the time.
const FIXED_COLUMNS: usize = 18;

fn cell(verdict: Verdict) -> String {
    match verdict {
        Verdict::Ac => ".".into(),
        Verdict::Skip => "-".into(),
        other => other.to_string()[..1].into(),
    }
}

pub fn show(page: &mut Page, found: &Verification) {
    page.line(&[(style::BOLD, &found.problem), (style::DIM, &format!("  {}", count(found.tests.len(), "test")))]);
    grid(page, found);
    if let Some(row) = found.rows.iter().find(|row| !row.faults.is_empty() && row.report.verdict.is_failure()) {
        page.blank();
        page.line(&[(style::BOLD, &row.report.solution)]);
        check::details(page, &row.report);
        page.blank();
    }
    if let remembered @ 1.. = found.rows.iter().filter(|row| row.is_remembered).count() {
        let note = format!("{} as measured earlier; `--again` runs them anew", count(remembered, "solution"));
        page.paragraph((style::PLAIN, "  "), style::DIM, &note);
    }
    found.warnings.iter().for_each(|warning| page.warning(warning));
    found.faults.iter().for_each(|fault| page.paragraph((style::BAD.bold(), "fault: "), style::PLAIN, fault));
    match found.faults.len() {
        0 => page.line(&[(style::GOOD.bold(), &format!("{} is sound", found.problem))]),
        faults => page.line(&[(style::BAD.bold(), &format!("{} has {}", found.problem, count(faults, "fault")))]),
    }
}

fn grid(page: &mut Page, found: &Verification) {
    let widest = found.rows.iter().map(|row| width(&visible(&row.report.solution))).max().unwrap_or(0);
    let name_width = widest.min(page.width * 2 / 5);
    let is_partial = |score: &Score| score.groups.len() > 1 || score.max.is_infinite();
    let is_scored = found
        .rows
        .iter()
        .any(|row| is_partial(&row.report.score) || row.report.tests.iter().any(|test| test.credit.is_some()));
    let fixed = FIXED_COLUMNS + if is_scored { 9 } else { 0 };
    let per_line = page.width.saturating_sub(name_width + fixed).max(1);
    let per_cell = found.tests.len().div_ceil(MOST_CELLS).max(1);
    let mut used = Vec::new();
    for row in &found.rows {
        let cells: Vec<Verdict> = row
            .report
            .tests
            .chunks(per_cell)
            .map(|tests| match tests[0].verdict {
                Verdict::Skip => Verdict::Skip,
                _ => Verdict::overall(tests.iter().map(|test| test.verdict)),
            })
            .collect();
        let mark = if row.faults.is_empty() { (style::GOOD, "✓ ") } else { (style::BAD.bold(), "✗ ") };
        let name = pad(&clip_start(&visible(&row.report.solution), name_width), name_width);
        let verdict = format!(" {:4}", row.report.verdict);
        let slowest = format!("{:>8}  ", row.report.peak().map_or(String::new(), |peak| Time(peak.cpu).to_string()));
        let score = if is_scored {
            format!("{:>7}  ", row.report.points().map_or(String::new(), |points| trimmed(points, 2)))
        } else {
            String::new()
        };
        let indent = " ".repeat(name_width + fixed - 1);
        let mut lead = vec![
            mark,
            (style::PLAIN, &*name),
            (style::of(row.report.verdict), &*verdict),
            (style::DIM, &*slowest),
            (style::PLAIN, &*score),
        ];
        for line in cells.chunks(per_line).chain(cells.is_empty().then_some(&[][..])) {
            let letters: Vec<String> = line.iter().map(|&verdict| cell(verdict)).collect();
            let mut spans = std::mem::replace(&mut lead, vec![(style::PLAIN, &indent)]);
            spans.extend(line.iter().zip(&letters).map(|(&verdict, letter)| (style::of(verdict), letter.as_str())));
            page.line(&spans);
        }
        cells.into_iter().for_each(|verdict| used.extend((!used.contains(&verdict)).then_some(verdict)));
    }
    if let (Some(first), Some(last), false) = (found.tests.first(), found.tests.last(), used.is_empty()) {
        let key: Vec<String> = used.into_iter().map(|verdict| format!("{} {verdict}", cell(verdict))).collect();
        let legend = format!("{} a cell, from {first} to {last}:  {}", count(per_cell, "test"), key.join("  "));
        page.paragraph((style::PLAIN, "  "), style::DIM, &legend);
    }
}
