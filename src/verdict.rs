//! The verdicts that a test or a solution can get.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

    /// JE if any test is, else the first failure in test order.
    pub fn overall(tests: impl IntoIterator<Item = Self>) -> Self {
        tests.into_iter().fold(Self::Ac, |overall, verdict| {
            let decides = verdict == Self::Je || (overall == Self::Ac && verdict.is_failure());
            if decides { verdict } else { overall }
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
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
}
