//! The regular expressions of the language table.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// A regular expression that is kept as text and compiled at each use, since most runs use none of them.
///
/// One that is not valid matches nothing.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub struct LazyRegex(String);

impl LazyRegex {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn compile(&self) -> Result<Regex, regex_lite::Error> {
        Regex::new(&self.0)
    }

    /// Whether the expression matches anywhere in `text`. It never matches an empty text.
    pub fn is_in(&self, text: &[u8]) -> bool {
        !text.is_empty() && self.compile().is_ok_and(|regex| regex.is_match(&String::from_utf8_lossy(text)))
    }

    /// The offset at which the last match in `text` begins.
    pub fn last_start(&self, text: &str) -> Option<usize> {
        let regex = self.compile().ok()?;
        regex.find_iter(text).last().map(|found| found.start())
    }

    /// The text of the first group, for each match in `text`.
    pub fn captures(&self, text: &str) -> Vec<String> {
        let Ok(regex) = self.compile() else { return Vec::new() };
        let first_groups = regex.captures_iter(text).filter_map(|groups| groups.get(1));
        first_groups.map(|group| group.as_str().to_owned()).collect()
    }
}
