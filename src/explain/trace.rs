//! Finds the solution's own line in a stack trace or a sanitizer's report.

use std::path::Path;

use crate::hint::{Hint, HintKind};
use crate::program::Source;
use crate::text::{clip, visible};

/// A place in a trace that names a line of one of the solution's files.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TraceMention<'a> {
    /// Where in the trace it stands. This field is first, so that mentions are ordered by it.
    offset: usize,
    file: &'a Path,
    /// The line of `file`, counted from 1.
    line: usize,
}

/// Finds the cause and the stack trace that the language's runtime printed, and makes a [`source_line`] hint of them.
pub fn source_line_from_stderr(source: &Source, stderr: &[u8]) -> Option<Hint> {
    let stderr = String::from_utf8_lossy(stderr);
    let cause_pattern = source.language.cause.as_ref()?;
    let last_cause = cause_pattern.captures(&stderr).pop()?;
    let trace_start = match &source.language.trace_start {
        Some(pattern) => pattern.last_start(&stderr)?,
        None => 0,
    };
    source_line(source, &stderr[trace_start..], &last_cause)
}

/// Makes a hint that gives `cause`, and quotes the innermost line of the solution that `trace` names.
///
/// That is the first one named, or the last in a language whose traces end with the innermost call.
pub fn source_line(source: &Source, trace: &str, cause: &str) -> Option<Hint> {
    let mentions = source.files.keys().flat_map(|file| mentions_of(file, trace));
    let innermost = if source.language.innermost_last { mentions.max()? } else { mentions.min()? };

    let text = source.text(innermost.file);
    let code = text.lines().nth(innermost.line.checked_sub(1)?)?;
    let code = clip(&visible(code.trim().replace('\t', " ")), 80);
    let cause = clip(&visible(cause.trim().trim_end_matches('.')), 200);
    let name = source.shown_name(innermost.file);
    Some(Hint::new(HintKind::SourceLine, format!("{}:{}: {cause}, at `{code}`.", name.display(), innermost.line)))
}

/// Finds each place where `trace` names a line of `file`.
fn mentions_of<'a>(file: &'a Path, trace: &'a str) -> impl Iterator<Item = TraceMention<'a>> {
    // A name that is not UTF-8 cannot be searched for, so it is replaced by one that no file has.
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or("\0");
    let folder = file.parent().unwrap_or(file);
    trace.match_indices(name).filter_map(move |(offset, _)| {
        let line = line_number_at_start(&trace[offset + name.len()..])?;
        // A library's file may have the same name, but it is in another folder.
        if !ends_with_folder(&trace[..offset], folder) {
            return None;
        }
        Some(TraceMention { offset, file, line })
    })
}

/// Reads the line number that follows a file's name, as in `NAME:12` or `NAME", line 12`.
fn line_number_at_start(after_name: &str) -> Option<usize> {
    let rest = after_name.strip_prefix(':').or(after_name.strip_prefix("\", line "))?;
    let digits_end = rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len());
    rest[..digits_end].parse().ok()
}

/// Whether the path that leads up to a file's name is either `folder` or nothing.
fn ends_with_folder(before_name: &str, folder: &Path) -> bool {
    let mut before_folder = before_name;
    if folder != Path::new("")
        && let Some(rest) = before_name.strip_suffix(&format!("{}/", folder.display()))
    {
        before_folder = rest;
    }
    let precedes_path = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '(');
    let rest_of_path = before_folder.rsplit(precedes_path).next().unwrap_or_default();
    rest_of_path.trim_start_matches("file://").trim_start_matches("./").is_empty()
}
