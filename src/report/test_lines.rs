//! The list of tests in the report of `pansa check`, with one line for each test as it ends.

use super::{Page, style};
use crate::judge::{Credit, Measurements, TestResult};
use crate::text::{clip_start, pad, visible, width};
use crate::units::{Size, Time, format_decimal};
use crate::verdict::Verdict;

/// A streak of more tests than this is folded.
const MAX_UNFOLDED_STREAK: usize = 6;
/// This many tests at the start of a streak are shown at once, whether or not it is folded later.
const SHOWN_OF_STREAK: usize = 3;

/// The verdict, the time and the memory take this many columns together.
const FIXED_COLUMNS: usize = 27;
/// A test's message is left out if it would have fewer columns than this.
const MIN_MESSAGE_COLUMNS: usize = 12;

/// Whether a long streak of passed or skipped tests is shortened to its first lines and one like `… 6 more`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    On,
    Off,
    /// The tests of each folder are sorted by verdict, and failures are folded too. It is for tests that were made
    /// by the hundred, whose names say nothing.
    ByFolder,
}

/// Adds a line to a page for each test. Call [`TestLines::flush`] after the last one.
pub struct TestLines {
    pub page: Page,
    name_width: usize,
    folding: Folding,
    streak: Option<TestStreak>,
    /// With [`Folding::ByFolder`], the tests of the folder that is being judged.
    folder: Vec<TestResult>,
}

/// Consecutive tests that have the same verdict and nothing else to show.
struct TestStreak {
    verdict: Verdict,
    length: usize,
    /// These tests are not shown yet. They will be if the streak ends before it is long enough to fold.
    held_back: Vec<TestResult>,
    /// The greatest time and memory among all the tests that are not shown yet.
    peak: Option<Measurements>,
}

impl TestLines {
    /// Takes the `names` of all the tests that will be added, to choose the width of their column.
    pub fn new<'a>(page: Page, names: impl Iterator<Item = &'a str>, folding: Folding) -> Self {
        let widest_name = names.map(|name| width(&visible(name))).max().unwrap_or(0);
        let available = page.width.saturating_sub(FIXED_COLUMNS).clamp(6, 40);
        let name_width = widest_name.max(12).min(available);
        Self { page, name_width, folding, streak: None, folder: Vec::new() }
    }

    /// Adds the test's line, or holds it back if it may yet be folded.
    pub fn add(&mut self, test: &TestResult) {
        match self.folding {
            Folding::ByFolder => {
                if self.folder.last().is_some_and(|last| folder_of(last) != folder_of(test)) {
                    self.flush();
                }
                self.folder.push(test.clone());
            }
            Folding::On if is_foldable(test) => self.add_to_streak(test),
            Folding::On | Folding::Off => {
                self.flush();
                self.show_test(test);
            }
        }
    }

    /// Says that the lines so far no longer count.
    pub fn restart(&mut self) {
        self.flush();
        self.page.paragraph((style::PLAIN, ""), style::DIM, "Two runs of one test differ, so every test runs again.");
    }

    /// Shows all that has been held back.
    pub fn flush(&mut self) {
        let mut tests = std::mem::take(&mut self.folder);
        tests.sort_by_key(|test| test.verdict as u8);
        for test in &tests {
            self.add_to_streak(test);
        }
        self.end_streak();
    }

    fn add_to_streak(&mut self, test: &TestResult) {
        if self.streak.as_ref().is_some_and(|streak| streak.verdict != test.verdict) {
            self.end_streak();
        }

        let new_streak = TestStreak { verdict: test.verdict, length: 0, held_back: Vec::new(), peak: None };
        let streak = self.streak.get_or_insert(new_streak);
        streak.length += 1;
        if streak.length <= SHOWN_OF_STREAK {
            self.show_test(test);
            return;
        }
        streak.peak = streak.peak.into_iter().chain(test.measured).reduce(Measurements::max);
        if streak.length <= MAX_UNFOLDED_STREAK {
            streak.held_back.push(test.clone());
        }
    }

    /// Shows either the tests of the streak that were held back, or one line for them all.
    fn end_streak(&mut self) {
        let Some(streak) = self.streak.take() else { return };
        if streak.length <= MAX_UNFOLDED_STREAK {
            for test in &streak.held_back {
                self.show_test(test);
            }
            return;
        }
        let name = format!("… {} more", streak.length - SHOWN_OF_STREAK);
        let message = if streak.peak.is_some() { "at most" } else { "" };
        let folded = TestResult { measured: streak.peak, ..TestResult::bare(&name, streak.verdict, message.into()) };
        self.show_test(&folded);
    }

    fn show_test(&mut self, test: &TestResult) {
        let verdict = format!("  {:5}", test.verdict);
        let name = pad(&clip_start(&visible(&test.name), self.name_width), self.name_width);
        let time_and_memory = match test.measured {
            Some(measured) => format!(" {:>8} {:>10}", Time(measured.cpu), Size(measured.memory)),
            None => String::new(),
        };
        let close = if is_close_to_limit(test) { "  close" } else { "" };
        let has_room = self.page.width >= self.name_width + FIXED_COLUMNS + MIN_MESSAGE_COLUMNS;
        let message =
            if has_room { format!("{}  {}", credit_text(test.credit), title_and_message(test)) } else { String::new() };
        self.page.line(&[
            (style::of(test.verdict), &verdict),
            (style::PLAIN, &name),
            (style::PLAIN, &time_and_memory),
            (style::WARN, close),
            (style::DIM, &message),
        ]);
    }
}

fn folder_of(test: &TestResult) -> Option<&str> {
    test.name.rsplit_once('/').map(|(folder, _)| folder)
}

/// Whether the test's line has nothing that the reader must see: no title, failure, partial score or close call.
fn is_foldable(test: &TestResult) -> bool {
    let has_full_credit = test.credit.is_none_or(|credit| credit == Credit::Fraction(1.0));
    test.title.is_none() && has_full_credit && !test.verdict.is_failure() && !is_close_to_limit(test)
}

fn title_and_message(test: &TestResult) -> String {
    match &test.title {
        Some(title) if test.message.is_empty() => title.clone(),
        Some(title) => format!("{title}: {}", test.message),
        None => test.message.clone(),
    }
}

fn is_close_to_limit(test: &TestResult) -> bool {
    test.measured.is_some_and(|measured| measured.close)
}

/// Writes the score that a checker gave, if it gave one.
fn credit_text(credit: Option<Credit>) -> String {
    match credit {
        Some(Credit::Fraction(share)) => format!("  {}%", format_decimal(share * 100.0, 2)),
        Some(Credit::Points(points)) => format!("  {} pt", format_decimal(points, 2)),
        None => String::new(),
    }
}
