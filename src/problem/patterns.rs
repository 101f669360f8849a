//! Chooses tests by their names.

use std::collections::HashMap;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::text::quote;

const MAX_PATTERN_BYTES: usize = 1000;

/// An ordered list of patterns that match tests' names.
///
/// A pattern is a glob, in which `*` also matches `/`. It matches a test if it matches the test's name, or the
/// name of a folder above the test. A pattern that begins with `=` is instead the exact name of one test.
#[derive(Clone, Default)]
pub struct Patterns {
    /// The exact names, each with its position in the list.
    exact: HashMap<String, usize>,
    globs: Vec<TestGlob>,
}

/// One pattern that is a glob.
#[derive(Clone)]
struct TestGlob {
    /// Where the pattern stands in the list.
    position: usize,
    text: String,
    matcher: GlobMatcher,
}

impl TestGlob {
    fn matches(&self, test: &str) -> bool {
        // A name such as `a[1]` matches itself, although as a glob it means something else.
        test == self.text || Path::new(test).ancestors().any(|name| self.matcher.is_match(name))
    }
}

impl Patterns {
    /// The list that holds only `pattern`, or the reason why that is not a valid pattern.
    pub fn of(pattern: &str) -> Result<Self, String> {
        if let Some(name) = pattern.strip_prefix('=') {
            return Ok(Self { exact: HashMap::from([(name.to_owned(), 0)]), globs: Vec::new() });
        }
        let text = pattern.trim_end_matches('/');
        let glob = match GlobBuilder::new(text).case_insensitive(true).build() {
            Ok(glob) => glob,
            Err(error) => return Err(format!("{} is not a valid pattern: {}", quote(text), error.kind())),
        };
        if text.len() > MAX_PATTERN_BYTES {
            return Err(format!("a pattern may have {MAX_PATTERN_BYTES} bytes at most"));
        }
        let glob = TestGlob { position: 0, text: text.to_owned(), matcher: glob.compile_matcher() };
        Ok(Self { exact: HashMap::new(), globs: vec![glob] })
    }

    /// Adds the patterns of `other` at the end of the list, where they share one position.
    pub fn add(&mut self, other: Self) {
        let position = self.exact.len() + self.globs.len();
        for name in other.exact.into_keys() {
            self.exact.entry(name).or_insert(position);
        }
        for glob in other.globs {
            self.globs.push(TestGlob { position, ..glob });
        }
    }

    /// The position of the first pattern that matches the test with this name.
    pub fn position(&self, test: &str) -> Option<usize> {
        let by_glob = self.globs.iter().find(|glob| glob.matches(test)).map(|glob| glob.position);
        let by_name = self.exact.get(test).copied();
        match (by_glob, by_name) {
            (Some(by_glob), Some(by_name)) => Some(by_glob.min(by_name)),
            _ => by_glob.or(by_name),
        }
    }

    pub fn matches(&self, test: &str) -> bool {
        self.position(test).is_some()
    }
}
