//! Finds the global array, or the user's line, that has taken most of the memory.

use regex_lite::Regex;

use super::{name_of, percent, quoted_code, ranked};
use crate::explain::trace;
use crate::hint::{Hint, HintKind};
use crate::judge::ProfiledRun;
use crate::program::{GlobalVariable, Place, Profiler, Source};
use crate::units::Size;

/// A line or an array with a smaller share of the memory, in percent, is not named.
const LEAST_SHARE: u64 = 30;
const REFUSED: &str = "it asks for more memory than there is";

pub fn explain_memory(source: &Source, profiled: &ProfiledRun, limit: u64) -> Option<Hint> {
    let text = global_array(source, profiled, limit)
        .or_else(|| growing_line(source, profiled, limit))
        .or_else(|| refused_line(source, profiled))?;
    Some(Hint::new(HintKind::MemoryLine, text))
}

fn global_array(source: &Source, ProfiledRun { profile, .. }: &ProfiledRun, limit: u64) -> Option<String> {
    let largest = profile.globals.iter().max_by_key(|variable| variable.used_bytes)?;
    // A page that has only been read is in memory too, but costs nothing.
    let used = largest.used_bytes.min(profile.peak_bytes);
    let in_globals = profile.globals.iter().fold(0u64, |sum, variable| sum.saturating_add(variable.used_bytes));
    if percent(used, limit) < LEAST_SHARE / 2 || percent(in_globals.min(profile.peak_bytes), limit) < 50 {
        return None;
    }
    let (name, place) = declaration(source, largest)?;
    Some(format!(
        "{}: the array `{name}` has room for {}, and the limit is {}. It is declared at {}.",
        name_of(source, &place),
        Size(largest.declared_bytes),
        Size(limit),
        quoted_code(source, &place)?
    ))
}

/// The first line that has a name which the symbol could stand for, followed by what begins an array's type or length.
fn declaration(source: &Source, variable: &GlobalVariable) -> Option<(String, Place)> {
    let symbol = &variable.symbol;
    // C adds a number to a static variable's name. C++ and Rust put the length before each part of a name.
    let is_meant = |name: &str| {
        symbol.split('.').next() == Some(name)
            || (symbol.starts_with('_') && symbol.contains(&format!("{}{name}", name.len())))
    };
    let declared = Regex::new(r"\b([A-Za-z_]\w*)\s*(?:\[|:\s*\[|[,;]|=|\{)").ok()?;
    for file in source.own_code_files() {
        for (index, line) in source.text(file).lines().enumerate() {
            let code = line.split("//").next().unwrap_or_default();
            if let Some(found) = declared.captures_iter(code).find(|found| is_meant(&found[1]) && &found[1] != "main") {
                return Some((found[1].to_owned(), Place { file: file.clone(), line: index + 1 }));
            }
        }
    }
    None
}

fn growing_line(source: &Source, ProfiledRun { profile, run }: &ProfiledRun, limit: u64) -> Option<String> {
    let total = profile.samples.iter().fold(0u64, |sum, sample| sum.saturating_add(sample.new_bytes));
    let lines = ranked(profile.samples.iter().filter_map(|sample| Some((sample.places().next()?, sample.new_bytes))));
    let &(place, bytes) = lines.first()?;
    let share = percent(bytes, total);
    let has_seen_enough = percent(total, limit.max(run.measured.memory)) >= 40;
    if !has_seen_enough || share < LEAST_SHARE {
        return None;
    }
    // These runtimes cannot be sampled while they allocate, but only soon afterwards.
    let how = if matches!(source.language.profiler?, Profiler::Pypy | Profiler::Java | Profiler::Go) {
        "at or near"
    } else {
        "at"
    };
    Some(format!("{}: {share}% of the memory was taken {how} {}.", name_of(source, place), quoted_code(source, place)?))
}

/// The line whose one request was too large.
fn refused_line(source: &Source, ProfiledRun { profile, run }: &ProfiledRun) -> Option<String> {
    let stderr = &run.run.stderr;
    if !source.language.out_of_memory.as_ref()?.is_in(stderr) {
        return None;
    }
    if matches!(source.language.profiler?, Profiler::Gcc | Profiler::Rustc) {
        let place = profile.samples.last()?.places().next()?;
        return Some(format!("{}: {REFUSED}, at {}.", name_of(source, place), quoted_code(source, place)?));
    }
    Some(trace::source_line(source, &String::from_utf8_lossy(stderr), REFUSED)?.text)
}
