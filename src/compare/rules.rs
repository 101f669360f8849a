//! Which differences between an output and an answer are forgiven.

use serde::Serialize;

use super::fold::Ignore;
use super::kattis::KattisRules;
use super::number;
use crate::text::quote;

/// How much whitespace matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum WhitespaceMode {
    /// Whitespace at the ends of lines and of the file is ignored.
    #[default]
    Lines,
    /// Any whitespace is as good as any other.
    Tokens,
    /// All whitespace must be the same.
    Exact,
    /// As `Lines`, and a newline is as good as a space.
    Boj,
}

/// What a line of the answer is, where each is looked for in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum SearchMode {
    /// Whole words and numbers.
    Contains,
    /// A regular expression.
    Regex,
}

/// How an output is compared with an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct CompareRules {
    pub mode: WhitespaceMode,
    /// The error that a number may have, either absolute or relative.
    pub tolerance: Option<f64>,
    /// How a Kattis package compares tokens. This takes the place of `tolerance`.
    pub kattis: Option<KattisRules>,
    // The next two are left out where they are not used, so that the fingerprints of such problems stay as they were.
    /// If this is set, the output is searched for the answer's lines, and `mode` plays no part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<SearchMode>,
    #[serde(skip_serializing_if = "Ignore::is_nothing")]
    pub ignore: Ignore,
}

impl CompareRules {
    /// The rules that demand the same tokens, and nothing else.
    pub const TOKENS: Self =
        Self { mode: WhitespaceMode::Tokens, tolerance: None, kattis: None, search: None, ignore: Ignore::NOTHING };

    /// The same rules with this tolerance, unless they compare in a way that has none.
    pub fn with_tolerance(self, tolerance: f64) -> Option<Self> {
        let tolerance = Some(tolerance);
        match self.kattis {
            Some(kattis) => {
                Some(Self { kattis: Some(KattisRules { absolute: tolerance, relative: tolerance, ..kattis }), ..self })
            }
            None if self.mode == WhitespaceMode::Exact || self.search == Some(SearchMode::Regex) => None,
            None => Some(Self { tolerance, ..self }),
        }
    }

    /// The arguments with which Kattis's default output validator comes nearest to these rules.
    pub fn kattis_flags(self) -> Vec<String> {
        let of_pansa =
            KattisRules { case_sensitive: !self.ignore.case, absolute: self.tolerance, relative: self.tolerance };
        let KattisRules { case_sensitive, absolute, relative } = self.kattis.unwrap_or(of_pansa);
        let mut flags = Vec::new();
        flags.extend((case_sensitive && !self.ignore.case).then(|| "case_sensitive".to_owned()));
        flags.extend((self.mode == WhitespaceMode::Exact).then(|| "space_change_sensitive".to_owned()));
        if absolute == relative {
            flags.extend(absolute.map(|error| format!("float_tolerance {error:e}")));
        } else {
            flags.extend(absolute.map(|error| format!("float_absolute_tolerance {error:e}")));
            flags.extend(relative.map(|error| format!("float_relative_tolerance {error:e}")));
        }
        flags
    }

    /// A sentence for each way in which [`Self::kattis_flags`] forgive more than these rules.
    pub fn lost_in_kattis_flags(self) -> Vec<String> {
        let mut losses = Vec::new();
        if matches!(self.mode, WhitespaceMode::Lines | WhitespaceMode::Boj) {
            losses.push("any whitespace now separates tokens, so what pansa calls PE is accepted".to_owned());
        }
        if self.tolerance.is_some() {
            losses.push("the tolerance now holds for integers too".to_owned());
        }
        losses
    }

    /// Parses the arguments of Kattis's default output validator. A later flag overrides an earlier one.
    pub fn kattis(args: &[String]) -> Result<Self, String> {
        let mut mode = WhitespaceMode::Tokens;
        let mut kattis = KattisRules::default();
        let mut args = args.iter();
        while let Some(flag) = args.next() {
            match flag.as_str() {
                "case_sensitive" => kattis.case_sensitive = true,
                "space_change_sensitive" => mode = WhitespaceMode::Exact,
                "float_absolute_tolerance" => kattis.absolute = parse_tolerance(flag, args.next())?,
                "float_relative_tolerance" => kattis.relative = parse_tolerance(flag, args.next())?,
                "float_tolerance" => {
                    kattis.absolute = parse_tolerance(flag, args.next())?;
                    kattis.relative = kattis.absolute;
                }
                _ => return Err(format!("the default validator has no flag {}", quote(flag))),
            }
        }
        Ok(Self { mode, kattis: Some(kattis), ..Self::default() })
    }
}

/// Parses the argument after `flag`. A negative number turns the tolerance off.
fn parse_tolerance(flag: &str, argument: Option<&String>) -> Result<Option<f64>, String> {
    let Some(tolerance) = argument.and_then(|word| number::parse_decimal(word.as_bytes())) else {
        return Err(format!("{} needs a number after it", quote(flag)));
    };
    Ok(if tolerance >= 0.0 { Some(tolerance) } else { None })
}
