//! Sees whether the time limit is clear of the solutions on both sides, and suggests one that is.
//!
//! The two margins are the usual ones of the ICPC's problem format.

use std::time::Duration;

use super::SolutionResult;
use crate::batch::{Batch, Event, SkipPolicy, Submission, TimeLimit};
use crate::diagnostic::Result;
use crate::judge::TestResult;
use crate::program::Source;
use crate::units::Time;
use crate::verdict::Verdict;
use crate::workflow::Context;

/// The limit should be at least this many times what an accepted solution takes.
const ACCEPTED_MARGIN: f64 = 2.0;
/// A solution that is too slow should take at least this many times the limit.
const TOO_SLOW_MARGIN: f64 = 1.5;
/// Rounding a limit up makes it at most about this many times as long.
const ROUNDING_ROOM: f64 = 1.5;
/// The limits that people choose, in seconds.
const ROUND_LIMITS: [f64; 19] =
    [0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 15.0];

#[derive(Default)]
pub struct Margins {
    pub warnings: Vec<String>,
    pub proved: Option<String>,
}

/// One solution's slowest test, by its share of the limit that holds for that test and language.
struct Timing<'a> {
    solution: &'a str,
    cpu: Duration,
    limit: Duration,
    /// Whether it was stopped, so that it needs more than `cpu`.
    was_stopped: bool,
}

impl Timing<'_> {
    fn share(&self) -> f64 {
        self.cpu.as_secs_f64() / self.limit.as_secs_f64()
    }
}

/// `rows` are the results of `sources` on all tests.
pub fn measure(
    context: Context<'_>,
    batch: &Batch<'_>,
    rows: &[SolutionResult],
    sources: &[Source],
) -> Result<Margins> {
    let problem = batch.judge.problem;
    let as_expected = || rows.iter().zip(sources).filter(|(row, _)| row.faults.is_empty());
    let accepted = as_expected().filter(|(row, _)| row.report.verdict == Verdict::Ac && row.expected == [Verdict::Ac]);
    let timings = accepted.flat_map(|(row, source)| timings_of(batch, row, source, Verdict::Ac));
    let Some((_, slowest)) = timings.max_by(|(_, a), (_, b)| a.share().total_cmp(&b.share())) else {
        return Ok(Margins::default());
    };
    // A limit that suits the accepted solutions may be higher, and the slow ones must be clear of that too.
    let least_share = slowest.share() * ACCEPTED_MARGIN;
    let wanted_share = TOO_SLOW_MARGIN * if least_share > 1.0 { ROUNDING_ROOM * least_share } else { 1.0 };
    let mut too_slow = Vec::new();
    for (row, source) in as_expected().filter(|(row, _)| is_only_too_slow(row)) {
        too_slow.extend(time_beyond_limit(context, batch, row, source, wanted_share)?);
    }
    let fastest = too_slow.into_iter().min_by(|a, b| a.share().total_cmp(&b.share()));

    let mut faults = Vec::new();
    if least_share > 1.0 {
        let is_reference = problem.reference.as_ref().is_some_and(|reference| reference.name == slowest.solution);
        let who = if is_reference { "the reference" } else { slowest.solution };
        faults.push(format!("{who} takes {}, over half the limit of {}", Time(slowest.cpu), Time(slowest.limit)));
    }
    if let Some(fastest) = fastest.as_ref().filter(|fastest| !fastest.was_stopped && fastest.share() < TOO_SLOW_MARGIN)
    {
        let (time, limit) = (Time(fastest.cpu), Time(fastest.limit));
        faults.push(format!(
            "{} is too slow, but only just: it takes {time} against the limit of {limit}",
            fastest.solution
        ));
    }
    if faults.is_empty() {
        let other_side = if fastest.is_some() {
            format!(", and each too slow one over {TOO_SLOW_MARGIN} times it")
        } else {
            String::new()
        };
        let proved = format!("the accepted solutions take under half of the time limit{other_side}");
        return Ok(Margins { warnings: Vec::new(), proved: Some(proved) });
    }
    let most_share = fastest.map_or(f64::INFINITY, |fastest| fastest.share() / TOO_SLOW_MARGIN);
    let advice = match suggest(problem.limits.of("").time, least_share, most_share) {
        Some(limit) => format!("a time limit of {} would be clear of the solutions", Time(limit)),
        None => "no time limit is clear of both sides, so make the tests harder for the slow solutions".to_owned(),
    };
    Ok(Margins { warnings: vec![format!("{}; {advice}", faults.join(", and "))], proved: None })
}

/// Whether a solution is meant to get TLE, and no other failure would reject it.
fn is_only_too_slow(row: &SolutionResult) -> bool {
    let fails_otherwise = row.report.tests.iter().any(|test| test.verdict.is_failure() && test.verdict != Verdict::Tle);
    row.report.verdict == Verdict::Tle && !row.expected.contains(&Verdict::Ac) && !fails_otherwise
}

/// The index and the timing of each test on which the solution got `verdict`.
fn timings_of<'a>(
    batch: &Batch<'_>,
    row: &'a SolutionResult,
    source: &Source,
    verdict: Verdict,
) -> Vec<(usize, Timing<'a>)> {
    let mut timings = Vec::new();
    for (index, test) in row.report.tests.iter().enumerate().filter(|(_, test)| test.verdict == verdict) {
        let Some(measured) = test.measured else { continue };
        let limit = batch.judge.problem.limits_of(&test.name, source.language.family()).time;
        // A program that only waits would wait under any limit.
        let cpu = if measured.idle { limit * 100 } else { measured.cpu };
        timings
            .push((index, Timing { solution: &row.report.solution, cpu, limit, was_stopped: verdict == Verdict::Tle }));
    }
    timings
}

/// Finds how long a too slow solution takes, as far as `share` times the limit.
fn time_beyond_limit<'a>(
    context: Context<'_>,
    batch: &Batch<'_>,
    row: &'a SolutionResult,
    source: &Source,
    share: f64,
) -> Result<Option<Timing<'a>>> {
    let (mut tests, timings): (Vec<usize>, Vec<Timing<'a>>) =
        timings_of(batch, row, source, Verdict::Tle).into_iter().unzip();
    let Some(longest) = timings.into_iter().max_by(|a, b| a.share().total_cmp(&b.share())) else { return Ok(None) };
    if longest.share() >= share {
        return Ok(Some(longest));
    }
    // A skipped test may be the one that takes longest.
    tests.extend((0..row.report.tests.len()).filter(|&test| row.report.tests[test].verdict == Verdict::Skip));
    (context.listener)(Event::Working(&format!("timing {} beyond the limit", longest.solution)));
    let submission = Submission {
        label: longest.solution,
        source,
        tests: &tests,
        skip_policy: SkipPolicy::AfterFirstFailure,
        time_limit: TimeLimit::Times(share),
        expectations: None,
        saved_outputs: None,
    };
    // One job, so that no other slows it down.
    let report = batch.judge(&submission, 1, &|_| ())?.unless_bad_input()?.report;
    let problem = batch.judge.problem;
    let timing_of = |test: &TestResult| {
        let limit = problem.limits_of(&test.name, source.language.family()).time;
        Some(Timing {
            solution: longest.solution,
            cpu: test.measured?.cpu,
            limit,
            was_stopped: test.verdict == Verdict::Tle,
        })
    };
    let again = report.tests.iter().filter_map(timing_of).max_by(|a, b| a.share().total_cmp(&b.share()));
    Ok(again.filter(|_| matches!(report.verdict, Verdict::Ac | Verdict::Tle)))
}

/// The round limit between these shares of `limit` that is nearest to it.
fn suggest(limit: Duration, least_share: f64, most_share: f64) -> Option<Duration> {
    let limit = limit.as_secs_f64();
    let whole_seconds = (least_share * limit).ceil();
    let fitting = ROUND_LIMITS
        .into_iter()
        .chain([whole_seconds])
        .filter(|round| (least_share..=most_share).contains(&(round / limit)));
    fitting.min_by(|a, b| (a - limit).abs().total_cmp(&(b - limit).abs())).map(Duration::from_secs_f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_suggested_limit_is_round_and_clear_of_both_sides() {
        let suggested = |least, most| suggest(Duration::from_secs(2), least, most).map(|limit| limit.as_secs_f64());
        assert_eq!(suggested(1.3, f64::INFINITY), Some(3.0));
        assert_eq!(suggested(0.1, 0.8), Some(1.5));
        assert_eq!(suggested(1.3, 0.9), None);
    }
}
