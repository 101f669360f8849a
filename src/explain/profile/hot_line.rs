//! Finds the user's line that takes the most time.

use std::time::Duration;

use regex_lite::Regex;

use super::causes::{self, CauseEvidence};
use super::{code_at, name_of, percent, quoted_code, ranked};
use crate::blob::Blob;
use crate::hint::{Hint, HintKind};
use crate::judge::ProfiledRun;
use crate::program::{Place, Profiler, Sample, Source};
use crate::units::Time;
use crate::verdict::Verdict;

/// Fewer samples say too little.
const LEAST_SAMPLES: usize = 25;
/// A line with a smaller share of the time, in percent, is not named.
const LEAST_SHARE: u64 = 15;
/// After the hottest line, at most this many others are named.
const OTHER_LINES: usize = 2;

pub struct HotLine {
    pub hint: Hint,
    /// What is slow about it, if the samples show that.
    pub cause: Option<Hint>,
    /// The line by which a function calls itself, if most of the time is spent deep in such calls.
    pub recursive_call: Option<String>,
}

/// `time_limit` is the problem's. The profiled run may have had less.
pub fn explain_time(source: &Source, profiled: &ProfiledRun, input: &Blob, time_limit: Duration) -> Option<HotLine> {
    let ProfiledRun { run, profile } = profiled;
    let verdict = run.failure.as_ref().map(|failure| failure.verdict);
    let samples = match verdict {
        None => &profile.samples[..],
        // What a stopped program did last says more about the rest of its run than its start does.
        Some(Verdict::Tle) => &profile.samples[profile.samples.len() / 3..],
        Some(_) => return None,
    };
    if samples.len() < LEAST_SAMPLES {
        return None;
    }
    let total = samples.len() as u64;
    let lines = ranked(samples.iter().filter_map(|sample| Some((sample.places().next()?, 1))));
    let mut hot_lines =
        lines.iter().map(|&(place, count)| (place, percent(count, total))).filter(|(_, share)| *share >= LEAST_SHARE);
    let (hottest, share) = hot_lines.next()?;
    // If most samples lead to none of the user's lines, the few that do would mislead.
    let traced: u64 = lines.iter().map(|(_, count)| count).sum();
    if percent(total - traced, total) > 2 * share {
        return None;
    }
    // Nothing runs on a line with only a brace, so the compiler's record of lines is wrong there.
    code_at(source, hottest).filter(|code| code.contains(char::is_alphanumeric))?;
    let at_hottest: Vec<&Sample> = samples.iter().filter(|sample| sample.places().next() == Some(hottest)).collect();

    let is_rough = source.language.profiler.is_some_and(Profiler::finds_only_loops)
        && at_hottest.iter().filter(|sample| sample.library_calls().next().is_some()).count() < at_hottest.len() / 2;
    let place = if is_rough { "in the loop at" } else { "at" };
    let is_cut_short = verdict.is_some() && run.measured.cpu < time_limit;
    let period = if is_cut_short {
        format!(" in the first {}", Time(Duration::from_millis(run.measured.cpu.as_millis() as u64 / 100 * 100)))
    } else {
        String::new()
    };
    let mut text = format!(
        "{}: {share}% of the time{period} is spent {place} {}",
        name_of(source, hottest),
        quoted_code(source, hottest)?
    );
    if let Some(caller) = usual_caller(source, &at_hottest, hottest) {
        text += &format!(", called from {}", name_of(source, caller));
    }
    text.push('.');
    for (other, share) in hot_lines.take(OTHER_LINES) {
        text += &format!(" {} takes {share}%.", name_of(source, other));
    }

    let cause = causes::find(&CauseEvidence { source, profile, samples, hottest, input });
    Some(HotLine {
        hint: Hint::new(HintKind::HotLine, text),
        cause: cause.map(|text| Hint::new(HintKind::SlowCode, text)),
        recursive_call: recursive_call(source, samples).map(|place| name_of(source, place)),
    })
}

/// The other line from which most of `samples` have come to `line`.
fn usual_caller<'a>(source: &Source, samples: &[&'a Sample], line: &Place) -> Option<&'a Place> {
    let callers = ranked(samples.iter().filter_map(|sample| Some((sample.places().find(|place| *place != line)?, 1))));
    let &(caller, count) = callers.first()?;
    let is_usual = percent(count, samples.len() as u64) >= 60;
    (is_usual && is_call(source, caller, samples.iter().copied())).then_some(caller)
}

fn recursive_call<'a>(source: &Source, samples: &'a [Sample]) -> Option<&'a Place> {
    let mut deep_calls = Vec::new();
    for sample in samples {
        let callers = ranked(sample.places().skip(1).map(|place| (place, 1)));
        deep_calls.extend(callers.first().filter(|(_, depth)| *depth >= 3).map(|&(place, _)| (place, 1)));
    }
    if percent(deep_calls.len() as u64, samples.len() as u64) < 70 {
        return None;
    }
    let calls = ranked(deep_calls.into_iter());
    calls.into_iter().map(|(place, _)| place).find(|place| is_call(source, place, samples.iter()))
}

/// Whether the code at `caller` names a function that the samples show it to call. An optimiser that splits a function
/// files the call of its second part under a line that has no call.
fn is_call<'a>(source: &Source, caller: &Place, samples: impl Iterator<Item = &'a Sample>) -> bool {
    let (Some(code), Ok(call)) = (code_at(source, caller), Regex::new(r"(\w+)\s*\(")) else { return false };
    let names: Vec<&str> = call.captures_iter(&code).filter_map(|found| Some(found.get(1)?.as_str())).collect();
    let calls = samples.flat_map(|sample| sample.frames.windows(2));
    let mut callees = calls.filter(|pair| pair[1].place.as_ref() == Some(caller)).map(|pair| &pair[0].function);
    callees.any(|function| names.iter().any(|name| function.contains(name)))
}
