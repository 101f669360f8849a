//! The verdicts that a test or a solution can get.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// The result of judging one test or a whole solution. `meaning` spells out each abbreviation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Wa,
    Pe,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Je,
    Skip,
    /// A student sent no usable file.
    Missing,
    /// It is for the teacher to say which file is meant.
    Ambiguous,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }

    /// The short name that is shown to people. JSON has the same names.
    fn code(self) -> &'static str {
        match self {
            Self::Ac => "AC",
            Self::Wa => "WA",
            Self::Pe => "PE",
            Self::Tle => "TLE",
            Self::Mle => "MLE",
            Self::Ole => "OLE",
            Self::Re => "RE",
            Self::Ce => "CE",
            Self::Je => "JE",
            Self::Skip => "SKIP",
            Self::Missing => "MISSING",
            Self::Ambiguous => "AMBIGUOUS",
        }
    }

    /// The verdict in words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Pe => "presentation error",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "runtime error",
            Self::Ce => "compile error",
            Self::Je => "judge error",
            Self::Skip => "not run",
            Self::Missing => "no usable file",
            Self::Ambiguous => "unclear submission",
        }
    }

    /// A solution's verdict from those of its tests: JE if any test has it, or else the first failure in test order.
    pub fn overall(tests: impl IntoIterator<Item = Self>) -> Self {
        let mut overall = Self::Ac;
        for verdict in tests {
            let is_first_failure = overall == Self::Ac && verdict.is_failure();
            if is_first_failure || verdict == Self::Je {
                overall = verdict;
            }
        }
        overall
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, *};

    #[test]
    fn overall_is_the_first_failure_unless_the_judge_failed() {
        assert_eq!(Verdict::overall([Ac, Ac]), Ac);
        assert_eq!(Verdict::overall([Ac, Tle, Wa, Skip]), Tle);
        assert_eq!(Verdict::overall([Wa, Je, Re]), Je);
    }

    #[test]
    fn a_verdict_is_shown_as_json_names_it() {
        for verdict in [Ac, Wa, Pe, Tle, Mle, Ole, Re, Ce, Je, Skip, Missing, Ambiguous] {
            assert_eq!(serde_json::to_value(verdict).unwrap(), verdict.to_string());
        }
    }
}
