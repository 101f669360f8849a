//! What a problem asks of students' files, and what it weighs.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::Result;
use crate::text::Spanned;
use crate::text::{TomlFile, did_you_mean, quote};

pub struct SubmissionRules {
    pub files: Vec<GlobMatcher>,
    /// Empty allows all.
    pub languages: Vec<String>,
    pub weight: f64,
}

impl Default for SubmissionRules {
    fn default() -> Self {
        Self { files: Vec::new(), languages: Vec::new(), weight: 1.0 }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [grading] table")]
pub struct GradingSpec {
    files: Vec<Spanned<String>>,
    languages: Vec<Spanned<String>>,
    weight: Option<Spanned<f64>>,
}

impl SubmissionRules {
    pub fn resolve(file: &TomlFile, spec: &GradingSpec, known: &[&str]) -> Result<Self> {
        let glob = |pattern: &Spanned<String>| {
            let built = GlobBuilder::new(pattern.get_ref()).case_insensitive(true).literal_separator(true).build();
            built
                .map(|glob| glob.compile_matcher())
                .map_err(|error| file.error(pattern.span(), format!("this is not a valid pattern: {}", error.kind())))
        };
        if let Some(odd) = spec.languages.iter().find(|name| !known.contains(&name.get_ref().as_str())) {
            return Err(file
                .error(odd.span(), format!("unknown language {}", quote(odd.get_ref())))
                .help(did_you_mean(odd.get_ref(), known.iter().copied())));
        }
        if let Some(weight) = spec.weight.as_ref().filter(|weight| !Self::WEIGHTS.contains(weight.get_ref())) {
            return Err(file.error(weight.span(), "a weight must be between 0 and 1e6"));
        }
        Ok(Self {
            files: spec.files.iter().map(glob).collect::<Result<_>>()?,
            languages: spec.languages.iter().map(|name| name.get_ref().clone()).collect(),
            weight: spec.weight.as_ref().map_or(1.0, |weight| *weight.get_ref()),
        })
    }

    pub const WEIGHTS: std::ops::RangeInclusive<f64> = 0.0..=1e6;

    /// At any depth, since students wrap their work in folders of their own.
    pub fn matches(&self, path: &Path) -> bool {
        let tails = (0..path.iter().count()).map(|skipped| path.iter().skip(skipped).collect::<std::path::PathBuf>());
        !self.files.is_empty() && tails.into_iter().any(|tail| self.files.iter().any(|glob| glob.is_match(&tail)))
    }

    pub fn allows(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|allowed| allowed == language)
    }

    pub fn language_rule(&self) -> String {
        format!("this problem allows only {}", self.languages.join(", "))
    }
}
