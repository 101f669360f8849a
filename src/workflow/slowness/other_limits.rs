//! Tries whether a slow solution would pass as it is: under PyPy, or with the extra time that Baekjoon gives its language.

use std::time::Duration;

use super::SlowRun;
use crate::batch::{Batch, Report, ResultStore, SkipPolicy, Submission, TimeLimit};
use crate::hint::{Hint, HintKind};
use crate::import::boj_number_in;
use crate::judge::Judge;
use crate::problem::Allowance;
use crate::program::Source;
use crate::units::Time;
use crate::verdict::Verdict;

/// PyPy is seldom more than this many times as fast as CPython.
const MAX_PYPY_GAIN: f64 = 100.0;
/// Only so many of the tests that were too slow are tried, those with the longest inputs.
const MAX_TESTS: usize = 3;
/// The longest that a run may take when nothing says that it will end.
const MAX_BLIND_TRY: Duration = Duration::from_secs(8);

/// Some of the tests on which a solution was too slow.
pub struct SlowTests<'a> {
    judge: &'a Judge<'a>,
    slow: &'a SlowRun<'a>,
    indexes: Vec<usize>,
    /// What the hints call them.
    name: String,
}

impl<'a> SlowTests<'a> {
    /// Returns `None` if the solution has other failures too, which no speed would mend.
    pub fn of(judge: &'a Judge<'a>, slow: &'a SlowRun<'a>, report: &Report) -> Option<Self> {
        let tests = &judge.problem.tests;
        let mut indexes = Vec::new();
        for result in report.tests.iter().filter(|result| result.verdict.is_failure()) {
            indexes.push(tests.iter().position(|test| test.name == result.name && result.verdict == Verdict::Tle)?);
        }
        let all = indexes.len();
        indexes
            .sort_by_cached_key(|&index| std::cmp::Reverse(tests[index].input.metadata().map_or(0, |file| file.len())));
        indexes.truncate(MAX_TESTS);
        let name = match all {
            1 => "the test that was too slow".to_owned(),
            2..=MAX_TESTS => format!("the {all} tests that were too slow"),
            _ => format!("the {MAX_TESTS} largest of the {all} tests that were too slow"),
        };
        Some(Self { judge, slow, indexes, name })
    }

    /// `projection` is the time in seconds that the solution would need, if that is known.
    pub fn under_pypy(&self, projection: Option<f64>) -> Option<Hint> {
        let toolchains = self.judge.toolchains;
        let is_in_reach =
            projection.is_none_or(|seconds| seconds <= MAX_PYPY_GAIN * self.slow.limits.time.as_secs_f64());
        if self.slow.source.language.id != "python" || !is_in_reach || !toolchains.has_tool("pypy3") {
            return None;
        }
        let mut source = self.slow.source.clone();
        source.language = toolchains.languages.get("pypy").ok()?.clone();
        let time = self.slowest_time(&source, TimeLimit::Stated)?;
        let text = format!(
            "Under PyPy it passes {}, in {} at most. Try `--lang pypy`, if your judge has PyPy.",
            self.name,
            Time(time)
        );
        Some(Hint::new(HintKind::Pypy, text))
    }

    pub fn with_allowance(&self, projection: Option<f64>) -> Option<Hint> {
        let problem = self.judge.problem;
        let language = &self.slow.source.language;
        let stated = self.slow.limits;
        let allowed = Allowance::Boj.widen(stated, language.family()).time;
        // A try that fails takes all of that time, so one without a projection is only for Baekjoon's own problems.
        let is_baekjoons =
            problem.id.starts_with("boj-") || problem.published_at.as_deref().and_then(boj_number_in).is_some();
        let is_in_reach = match projection {
            Some(seconds) => seconds <= 1.2 * allowed.as_secs_f64(),
            None => is_baekjoons && allowed <= MAX_BLIND_TRY,
        };
        if problem.limits.allowance != Allowance::None || allowed == stated.time || !is_in_reach {
            return None;
        }
        let time = self.slowest_time(self.slow.source, TimeLimit::Times(allowed.div_duration_f64(stated.time)))?;
        let text = format!(
            "Baekjoon would give {} {}, and then it passes {}, in {} at most. `--limits boj` judges in that way.",
            language.name,
            Time(allowed),
            self.name,
            Time(time)
        );
        Some(Hint::new(HintKind::Allowance, text))
    }

    /// Returns `None` unless `source` passes all of the tests.
    fn slowest_time(&self, source: &Source, time_limit: TimeLimit) -> Option<Duration> {
        let submission = Submission {
            label: "",
            source,
            tests: &self.indexes,
            skip_policy: SkipPolicy::AfterFirstFailure,
            time_limit,
            expectations: None,
            saved_outputs: None,
        };
        let report = Batch::new(self.judge, &ResultStore::Off).judge(&submission, 1, &|_| ()).ok()?.report;
        (report.verdict == Verdict::Ac).then_some(report.peak()?.cpu)
    }
}
