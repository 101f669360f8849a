//! Finds the solution's own line in a stack trace or a sanitizer's report.

use std::path::Path;

use crate::hint::{Hint, HintKind};
use crate::program::Source;
use crate::text::{clip, visible};

/// The first mention of one of `source`'s files in `trace`, or the last if its traces run inwards.
pub fn source_line(source: &Source, trace: &str, cause: &str) -> Option<Hint> {
    let mentions = source.files.keys().flat_map(|file| mentions(file, trace).map(move |(at, line)| (at, file, line)));
    let (_, file, line) = if source.language.innermost_last { mentions.max() } else { mentions.min() }?;
    let code = source.text(file).lines().nth(line.checked_sub(1)?)?.trim().replace('\t', " ");
    let (name, cause) = (source.shown_name(file), clip(&visible(cause.trim().trim_end_matches('.')), 200));
    Some(HintKind::SourceLine.says(format!("{}:{line}: {cause}, at `{}`.", name.display(), clip(&visible(code), 80))))
}

/// The offset and the line number of each `NAME:12` or `NAME", line 12`.
fn mentions<'a>(file: &'a Path, trace: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
    let (name, folder) =
        (file.file_name().and_then(|name| name.to_str()).unwrap_or("\0"), file.parent().unwrap_or(file));
    trace.match_indices(name).filter_map(move |(at, _)| {
        let after = &trace[at + name.len()..];
        let number = after.strip_prefix(':').or(after.strip_prefix("\", line "))?;
        let line =
            number[..number.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(number.len())].parse().ok()?;
        // A library's file may have the same name, but not the same folder.
        let before = trace[..at]
            .strip_suffix(&format!("{}/", folder.display()))
            .filter(|_| folder != Path::new(""))
            .unwrap_or(&trace[..at]);
        let lead = before.rsplit(|letter: char| letter.is_whitespace() || matches!(letter, '"' | '(')).next()?;
        lead.trim_start_matches("file://").trim_start_matches("./").is_empty().then_some((at, line))
    })
}
