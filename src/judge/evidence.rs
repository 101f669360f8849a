//! What is kept of a failed test to show it: small, and safe to print.

use std::io;

use serde::{Deserialize, Serialize};

use super::{RunData, Transcript};
use crate::blob::Blob;
use crate::compare::{CompareRules, Excerpt, compare};
use crate::text::{clip, visible};

const LINES: usize = 8;
const COLUMNS: usize = 400;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub input: Option<Preview>,
    pub diff: Option<Excerpt>,
    /// The diff is against one answer of several that a checker may accept.
    pub other_answers: bool,
    /// Only where there is no diff.
    pub output: Option<Preview>,
    #[serde(default)]
    pub transcript: Option<Transcript>,
    /// Its last lines.
    pub stderr: Vec<String>,
}

/// The start of a text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preview {
    pub lines: Vec<String>,
    pub bytes: u64,
    pub is_whole: bool,
    /// Its lines are to be shown whole, however long.
    pub wraps: bool,
}

impl Preview {
    fn of(text: &Blob, most_lines: usize, columns: usize) -> io::Result<Self> {
        let head = text.slice(0, 64 * 1024)?;
        let kept: Vec<&[u8]> = head.split_inclusive(|&byte| byte == b'\n').take(most_lines).collect();
        let is_whole = kept.iter().map(|line| line.len() as u64).sum::<u64>() == text.len()
            && kept.iter().all(|line| line.len() <= columns);
        Ok(Self {
            lines: kept.into_iter().map(|line| shown(line, columns)).collect(),
            bytes: text.len(),
            is_whole,
            wraps: false,
        })
    }

    /// All of it, if that is about a screenful at most.
    pub fn in_full(text: &Blob) -> io::Result<Self> {
        let whole = Self::of(text, 60, 4000)?;
        if whole.is_whole && whole.bytes <= 4000 {
            Ok(Self { wraps: true, ..whole })
        } else {
            Self::of(text, LINES, COLUMNS)
        }
    }
}

fn shown(line: &[u8], columns: usize) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    clip(&visible(&line[..line.len().min(8 * columns)]), columns)
}

impl Evidence {
    /// With a diff, if there are `rules` to find one by.
    pub fn gather(case: &RunData, rules: Option<CompareRules>, other_answers: bool) -> io::Result<Self> {
        let mut diff = None;
        if let Some(rules) = rules
            && let Some(mismatch) = compare(&case.output, &case.answer, rules)?
        {
            diff = Some(Excerpt::around(&case.output, &case.answer, &mismatch, rules)?);
        }
        let output = (diff.is_none() && !case.output.is_empty() && case.transcript.is_none())
            .then(|| Preview::of(&case.output, LINES / 2, COLUMNS))
            .transpose()?;
        Ok(Self {
            input: Some(Preview::of(&case.input, LINES, COLUMNS)?),
            diff,
            other_answers,
            output,
            transcript: case.transcript.clone(),
            ..Self::of_stderr(&case.stderr)
        })
    }

    pub fn of_stderr(stderr: &[u8]) -> Self {
        let lines: Vec<&[u8]> = stderr.trim_ascii_end().split_inclusive(|&byte| byte == b'\n').collect();
        let tail = lines[lines.len().saturating_sub(LINES + 4)..].iter();
        Self { stderr: tail.map(|line| shown(&untabbed(line), COLUMNS)).collect(), ..Self::default() }
    }
}

/// Traces indent with tabs, which are only noise as `\t`.
fn untabbed(line: &[u8]) -> Vec<u8> {
    line.split(|&byte| byte == b'\t').collect::<Vec<_>>().join(&b"    "[..])
}
