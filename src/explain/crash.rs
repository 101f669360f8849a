//! Hints on crashes and undefined behaviour, from a trace or from running the failing test again.

use std::sync::Arc;
use std::time::Duration;

use super::{FailedProgram, trace};
use crate::blob::Blob;
use crate::exec::{RunLimits, RunOutput, Status};
use crate::hint::{Hint, HintKind};
use crate::judge::RunData;
use crate::program::{Program, RunInput, SandboxedProgram, Source};
use crate::units::{GIB, Size};

const NO_END: &str = "Does the recursion always end?";

pub fn explain(failed: FailedProgram<'_>, case: &RunData) -> Vec<Hint> {
    let language = &failed.source.language;
    let mut hints = Vec::from_iter(from_trace(failed.source, &case.stderr));
    if language.stack_overflow.as_ref().is_some_and(|marker| marker.is_in(&case.stderr)) {
        let remedy = language.stack_advice.as_deref().unwrap_or_default();
        hints.push(HintKind::StackOverflow.says(format!("The calls went too deep. {NO_END} {remedy}").trim_end()));
    }
    hints.extend(sanitize(failed, &case.input, true));
    hints
}

fn from_trace(source: &Source, stderr: &[u8]) -> Option<Hint> {
    let stderr = String::from_utf8_lossy(stderr);
    let cause = source.language.cause.as_ref()?.captures(&stderr).pop()?;
    let start = source.language.trace_start.as_ref().map_or(Some(0), |marker| marker.last_start(&stderr))?;
    trace::source_line(source, &stderr[start..], &cause)
}

fn run(failed: FailedProgram<'_>, program: &Arc<Program>, input: &Blob, limits: RunLimits) -> Option<RunOutput> {
    SandboxedProgram::new(program, failed.toolchains)
        .run(RunInput { stdin: Some(input), ..RunInput::default() }, &limits)
        .ok()
}

/// After MLE. If it crashes once its stack may have only half the limit, the stack took the memory.
pub fn deep_stack(failed: FailedProgram<'_>, input: &Blob) -> Vec<Hint> {
    if !failed.can_rerun {
        return Vec::new();
    }
    let (language, half) = (&failed.source.language, failed.limits.memory / 2);
    // A runtime that names the overflow needs room to unwind; a bare segfault proves it only within the limit.
    let memory = failed.limits.memory * if language.stack_overflow.is_some() { 4 } else { 1 };
    let limits = RunLimits { stack: Some(half), memory, ..failed.limits.strict() };
    let limited = language.stack_limiter.as_ref().and_then(|text| {
        failed.toolchains.build(&failed.source.with_unit(&text.replace("{stack_bytes}", &half.to_string()))).ok()?.ok()
    });
    let Some(run) = run(failed, limited.as_ref().unwrap_or(failed.program), input, limits) else { return Vec::new() };
    let has_overflowed = language
        .stack_overflow
        .as_ref()
        .map_or(run.usage.status == Status::Signaled(libc::SIGSEGV), |marker| marker.is_in(&run.stderr));
    if run.usage.stop.is_some() || !has_overflowed {
        return Vec::new();
    }
    let text = format!(
        "The stack took more than half of the {}, by deep recursion or large local arrays. {NO_END}",
        Size(failed.limits.memory)
    );
    let line = from_trace(failed.source, &run.stderr)
        .or_else(|| trace::source_line(failed.source, &report(failed, input, Some(half))?, "the stack overflows"));
    [HintKind::StackOverflow.says(text)].into_iter().chain(line).collect()
}

/// What a build with sanitizers and library assertions prints, from where its report begins.
fn report(failed: FailedProgram<'_>, input: &Blob, stack: Option<u64>) -> Option<String> {
    let program = failed.toolchains.build(&failed.source.sanitized().filter(|_| failed.can_rerun)?).ok()?.ok()?;
    let strict = failed.limits.strict();
    let cpu = (strict.cpu * 2).max(Duration::from_secs(2));
    let run = run(
        failed,
        &program,
        input,
        RunLimits { cpu, wall: cpu + cpu / 2, memory: strict.memory * 3 + GIB / 2, stack, ..strict },
    )?;
    let stderr = String::from_utf8_lossy(&run.stderr).into_owned();
    let marks = [": runtime error: ", "Assertion ", "terminate called", "ERROR: AddressSanitizer: "];
    let start = marks.iter().filter_map(|mark| stderr.rfind(mark)).min()?;
    let is_reported = stderr.contains("Sanitizer") || stderr.contains(marks[0]);
    (run.usage.status != Status::Exited(0) && is_reported)
        .then(|| stderr[stderr[..start].rfind('\n').unwrap_or(0)..].to_owned())
}

pub fn sanitize(failed: FailedProgram<'_>, input: &Blob, has_crashed: bool) -> Vec<Hint> {
    let Some(report) = report(failed, input, None) else { return Vec::new() };
    let after = |mark: &str| report.split_once(mark).and_then(|(_, rest)| rest.lines().next());
    let fault = after("ERROR: AddressSanitizer: ").and_then(|rest| rest.split([' ', ':']).next()).unwrap_or_default();
    let access = if report.contains("WRITE") { "a write" } else { "a read" };
    let cause = match (after(": runtime error: "), fault) {
        (Some(undefined), _) => undefined.to_owned(),
        // Sanitizers enlarge every frame, so theirs counts only where the plain build crashed too.
        (_, "stack-overflow") if !has_crashed => return Vec::new(),
        (_, "stack-overflow") => "the stack overflows".into(),
        (_, "ABRT") => match (after("Assertion "), after("throwing an instance of ")) {
            (Some(check), _) if check.contains("size()") && report.contains("operator[]") => {
                "an index is out of range".into()
            }
            (Some(check), _) if check.contains("empty()") && check.starts_with('\'') => "the container is empty".into(),
            (Some(check), _) => format!("the assertion {check}"),
            (_, Some(exception)) => format!("the exception {exception} is thrown and never caught"),
            _ => "the program aborts".into(),
        },
        (_, "SEGV") => format!("{access} through an invalid pointer or index"),
        (_, "FPE") => "a division by zero".into(),
        (_, "heap-use-after-free") => format!("{access} of memory that was freed"),
        (_, other) if other.ends_with("flow") => format!("{access} beyond the end of an array"),
        (_, other) => format!("a memory error ({other})"),
    };
    let line = trace::source_line(failed.source, &report, &cause);
    let general = match () {
        () if cause == "the stack overflows" => {
            Some(HintKind::StackOverflow.says(format!("The stack overflowed. {NO_END}")))
        }
        () if cause.starts_with("signed integer overflow") && line.is_some() => {
            Some(HintKind::Overflow.says("A signed integer overflows: use a wider type, or reduce before it grows."))
        }
        () => None,
    };
    line.into_iter().chain(general).collect()
}
