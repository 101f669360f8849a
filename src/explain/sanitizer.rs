//! Hints on undefined behaviour, from running the solution again with sanitizers and library assertions.

use std::time::Duration;

use super::phrases::{RECURSION_QUESTION, STACK_OVERFLOW_CAUSE};
use super::rerun::FailedProgram;
use super::trace;
use crate::blob::Blob;
use crate::exec::{RunLimits, Status};
use crate::hint::{Hint, HintKind};
use crate::units::GIB;

// These texts begin the four kinds of report that such a build prints on stderr.
const UNDEFINED_BEHAVIOUR: &str = ": runtime error: ";
const FAILED_ASSERTION: &str = "Assertion ";
const UNCAUGHT_EXCEPTION: &str = "terminate called";
const ADDRESS_ERROR: &str = "ERROR: AddressSanitizer: ";

/// How the judged run, which had no sanitizers, ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OriginalRun {
    Crashed,
    /// It ran to its end, but its output was wrong.
    Finished,
}

/// Runs the solution with sanitizers, and turns what they report into hints.
pub fn explain(failed: FailedProgram<'_>, input: &Blob, original: OriginalRun) -> Vec<Hint> {
    let Some(report) = report(failed, input, None) else { return Vec::new() };
    let Some(cause) = describe_cause(&report, original) else { return Vec::new() };

    let mut hints = Vec::new();
    if let Some(hint) = trace::source_line(failed.source, &report, &cause) {
        hints.push(hint);
    }
    let has_source_line = !hints.is_empty();
    if cause == STACK_OVERFLOW_CAUSE {
        hints.push(Hint::new(HintKind::StackOverflow, format!("The stack overflowed. {RECURSION_QUESTION}")));
    } else if cause.starts_with("signed integer overflow") && has_source_line {
        let text = "A signed integer overflows: use a wider type, or reduce before it grows.";
        hints.push(Hint::new(HintKind::Overflow, text));
    }
    hints
}

/// Builds and runs the solution with sanitizers, and returns its stderr from the line where their report begins.
///
/// Returns `None` if the language has no sanitizers, or if they report nothing.
pub fn report(failed: FailedProgram<'_>, input: &Blob, stack_bytes: Option<u64>) -> Option<String> {
    if !failed.can_rerun {
        return None;
    }
    let program = failed.build_variant(&failed.source.sanitized()?)?;
    let limits = RunLimits { stack: stack_bytes, ..with_room_for_sanitizers(failed.limits.run_limits()) };
    let run = failed.rerun(&program, input, &limits)?;

    let stderr = String::from_utf8_lossy(&run.stderr);
    let has_report = stderr.contains("Sanitizer") || stderr.contains(UNDEFINED_BEHAVIOUR);
    if run.usage.status == Status::Exited(0) || !has_report {
        return None;
    }
    let openings = [UNDEFINED_BEHAVIOUR, FAILED_ASSERTION, UNCAUGHT_EXCEPTION, ADDRESS_ERROR];
    let first_opening = openings.iter().filter_map(|opening| stderr.rfind(opening)).min()?;
    let line_start = stderr[..first_opening].rfind('\n').unwrap_or(0);
    Some(stderr[line_start..].to_owned())
}

/// Raises the limits, because sanitizers make a program slower and larger.
fn with_room_for_sanitizers(limits: RunLimits) -> RunLimits {
    let cpu = (limits.cpu * 2).max(Duration::from_secs(2));
    RunLimits { cpu, wall: cpu + cpu / 2, memory: limits.memory * 3 + GIB / 2, ..limits }
}

/// Says in a few words what went wrong. Returns `None` if the sanitizers themselves may have caused it.
fn describe_cause(report: &str, original: OriginalRun) -> Option<String> {
    if let Some(description) = rest_of_line_after(report, UNDEFINED_BEHAVIOUR) {
        return Some(description.to_owned());
    }
    let error_line = rest_of_line_after(report, ADDRESS_ERROR).unwrap_or_default();
    let error_name = error_line.split([' ', ':']).next().unwrap_or_default();
    let access = if report.contains("WRITE") { "a write" } else { "a read" };
    let cause = match error_name {
        // Sanitizers enlarge every stack frame, so this counts only if the build without them crashed too.
        "stack-overflow" if original == OriginalRun::Finished => return None,
        "stack-overflow" => STACK_OVERFLOW_CAUSE.to_owned(),
        "ABRT" => describe_abort(report),
        "SEGV" => format!("{access} through an invalid pointer or index"),
        "FPE" => "a division by zero".to_owned(),
        "heap-use-after-free" => format!("{access} of memory that was freed"),
        // These are names such as `heap-buffer-overflow` and `stack-buffer-underflow`.
        other if other.ends_with("flow") => format!("{access} beyond the end of an array"),
        other => format!("a memory error ({other})"),
    };
    Some(cause)
}

/// Says why the program called `abort`: usually an assertion failed, or an exception was not caught.
fn describe_abort(report: &str) -> String {
    if let Some(assertion) = rest_of_line_after(report, FAILED_ASSERTION) {
        if assertion.contains("size()") && report.contains("operator[]") {
            return "an index is out of range".to_owned();
        }
        // The C++ library puts its assertions in straight quotes, which the program's own `assert` does not.
        if assertion.contains("empty()") && assertion.starts_with('\'') {
            return "the container is empty".to_owned();
        }
        return format!("the assertion {assertion}");
    }
    match rest_of_line_after(report, "throwing an instance of ") {
        Some(exception) => format!("the exception {exception} is thrown and never caught"),
        None => "the program aborts".to_owned(),
    }
}

/// Returns what follows the first `opening` in `report`, up to the end of that line.
fn rest_of_line_after<'a>(report: &'a str, opening: &str) -> Option<&'a str> {
    let (_, rest) = report.split_once(opening)?;
    rest.lines().next()
}
