//! `pansa check` on a terminal: a line for each test as it ends, then the first failure and a summary.

use super::{Page, failure, style};
use crate::batch::Report;
use crate::judge::{Credit, GroupScore, Measurements, TestResult};
use crate::problem::Problem;
use crate::text::{clip_start, count, pad, visible, width};
use crate::units::{Size, Time, trimmed};
use crate::verdict::Verdict;

/// A run of passes or skips longer than this is folded after its first few lines.
const LONGEST_RUN: usize = 6;
const MOST_FAILURES: usize = 10;
const SHOWN_OF_RUN: usize = 3;
/// The verdict, the time and the memory.
const FIXED_COLUMNS: usize = 27;

pub struct TestLines {
    pub page: Page,
    name_width: usize,
    folds: bool,
    run: Option<Run>,
}

/// Like results in a row.
struct Run {
    verdict: Verdict,
    length: usize,
    held: Vec<TestResult>,
    peak: Option<Measurements>,
}

pub fn heading(page: &mut Page, problem: &Problem, solution: &str, language: &str) {
    let title = problem.title.as_ref().map_or(String::new(), |title| format!(" {title}"));
    let solution = format!("{} ({language})", clip_start(&visible(solution), page.width / 2));
    page.line(&[(style::BOLD, &solution), (style::DIM, " on "), (style::BOLD, &problem.id), (style::PLAIN, &title)]);
}

impl TestLines {
    pub fn new<'a>(page: Page, names: impl Iterator<Item = &'a str>, folds: bool) -> Self {
        let widest = names.map(|name| width(&visible(name))).max().unwrap_or(0);
        Self {
            name_width: widest.max(12).min(page.width.saturating_sub(FIXED_COLUMNS).clamp(6, 40)),
            page,
            folds,
            run: None,
        }
    }

    pub fn add(&mut self, test: &TestResult) {
        let may_fold = self.folds
            && test.credit.is_none_or(|credit| credit == Credit::Fraction(1.0))
            && !test.verdict.is_failure()
            && !test.measured.is_some_and(|measured| measured.close);
        if !may_fold || self.run.as_ref().is_some_and(|run| run.verdict != test.verdict) {
            self.flush();
        }
        if may_fold {
            let run = self.run.get_or_insert(Run { verdict: test.verdict, length: 0, held: Vec::new(), peak: None });
            run.length += 1;
            if run.length > SHOWN_OF_RUN {
                run.peak = run.peak.into_iter().chain(test.measured).reduce(Measurements::max);
                run.held.extend((run.length <= LONGEST_RUN).then(|| test.clone()));
                return;
            }
        }
        self.line(test);
    }

    pub fn flush(&mut self) {
        match self.run.take() {
            Some(run) if run.length > LONGEST_RUN => {
                let name = format!("… {} more", run.length - SHOWN_OF_RUN);
                let message = if run.peak.is_some() { "at most" } else { "" };
                self.line(&TestResult {
                    measured: run.peak,
                    ..TestResult::not_run(&name, run.verdict, message.into())
                });
            }
            Some(run) => run.held.iter().for_each(|test| self.line(test)),
            None => {}
        }
    }

    fn line(&mut self, test: &TestResult) {
        let name = pad(&clip_start(&visible(&test.name), self.name_width), self.name_width);
        let figures = test.measured.map_or(String::new(), |it| format!(" {:>8} {:>10}", Time(it.cpu), Size(it.memory)));
        let close = if test.measured.is_some_and(|measured| measured.close) { "  close" } else { "" };
        let has_room = self.page.width >= self.name_width + FIXED_COLUMNS + 12;
        let credit = match test.credit {
            Some(Credit::Fraction(share)) => format!("  {}%", trimmed(share * 100.0, 2)),
            Some(Credit::Points(points)) => format!("  {} pt", trimmed(points, 2)),
            None => String::new(),
        };
        let message = if has_room { format!("{credit}  {}", test.message) } else { String::new() };
        let verdict = (style::of(test.verdict), &*format!("  {:5}", test.verdict));
        self.page.line(&[
            verdict,
            (style::PLAIN, &name),
            (style::PLAIN, &figures),
            (style::WARN, close),
            (style::DIM, &message),
        ]);
    }
}

/// A finished report, with every failure that has something to show.
pub fn whole(page: &mut Page, report: &Report, folds: bool) {
    if !report.solution.is_empty() {
        page.line(&[(style::BOLD, &report.solution), (style::DIM, &format!(" ({})", report.language))]);
    }
    let mut lines = TestLines::new(
        std::mem::replace(page, Page::of_width(0)),
        report.tests.iter().map(|test| test.name.as_str()),
        folds,
    );
    report.tests.iter().for_each(|test| lines.add(test));
    lines.flush();
    *page = lines.page;
    if report.verdict.is_failure() {
        page.blank();
        details(page, report);
    }
    let deciding = report.deciding_test().map(|test| &test.name);
    for test in
        report.tests.iter().filter(|test| test.evidence.is_some() && Some(&test.name) != deciding).take(MOST_FAILURES)
    {
        page.blank();
        failure::show(page, test, None);
    }
    page.blank();
    summary(page, report);
}

/// Why the solution failed, if it did.
pub fn details(page: &mut Page, report: &Report) {
    if let Some(test) = report.deciding_test() {
        failure::show(page, test, report.shrunk.as_ref().map(|shrunk| &shrunk.result));
    } else if report.verdict.is_failure() {
        page.paragraph(
            (style::of(report.verdict), &format!("{}: ", failure::capitalised(report.verdict.meaning()))),
            style::PLAIN,
            &report.message,
        );
        page.quote(&report.output, 40);
    }
    failure::show_hints(page, &report.hints);
}

pub fn summary(page: &mut Page, report: &Report) {
    if !report.tests.is_empty() {
        let groups = &report.score.groups;

        for group in groups.iter().filter(|_| report.points().is_some()) {
            let is_full =
                group.verdict == Verdict::Ac && (group.score >= group.max_score || group.max_score.is_infinite());
            let colour = if is_full {
                style::GOOD
            } else if group.score > 0.0 {
                style::WARN
            } else {
                style::BAD
            };
            let above = |group: &&GroupScore| groups.iter().find(|other| Some(&other.name) == group.part_of.as_ref());
            let indent = "  ".repeat(std::iter::successors(above(&group), above).count());
            let verdict = if group.verdict.is_failure() { format!("  {}", group.verdict) } else { String::new() };
            page.line(&[
                (colour, &format!("  {:>9}  {indent}", fraction(group.score, group.max_score))),
                (style::PLAIN, &group.name),
                (style::of(group.verdict), &verdict),
            ]);
        }
    }
    let mut parts = vec![match report.tests.len() {
        0 => report.verdict.meaning().to_owned(),
        all => format!("{}/{} passed", report.count(Verdict::Ac), count(all, "test")),
    }];
    // A student has no figures for hidden tests, and a peak of the samples alone would mislead.
    let is_measured = report.tests.iter().all(|test| test.measured.is_some() || test.verdict == Verdict::Skip);
    if let Some(peak) = report.peak().filter(|_| is_measured) {
        let close = if peak.close { " (close)" } else { "" };
        parts.push(format!("slowest {} of {}{close}", Time(peak.cpu), Time(report.limits.time)));
        parts.push(format!("peak {} of {}", Size(peak.memory), Size(report.limits.memory)));
    }
    parts.extend(
        report
            .points()
            .filter(|&points| {
                !report.score.groups.is_empty() || (report.verdict == Verdict::Ac && points != report.score.max)
            })
            .map(|points| format!("score {}", fraction(points, report.score.max))),
    );
    page.paragraph((style::of(report.verdict), &format!("{}  ", report.verdict)), style::PLAIN, &parts.join(" · "));
}

pub fn fraction(points: f64, max: f64) -> String {
    if max.is_finite() { format!("{}/{}", trimmed(points, 2), trimmed(max, 2)) } else { trimmed(points, 2) }
}
