//! The exit codes, which scripts rely on.

use crate::diagnostic::{Blame, Error};
use crate::verdict::Verdict;

/// Of several outcomes, the greatest is the one to exit with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Accepted = 0,
    Rejected = 1,
    BadInput = 2,
    JudgeFailed = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ac => Self::Accepted,
            Verdict::Je | Verdict::Ambiguous => Self::JudgeFailed,
            _ => Self::Rejected,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.blame {
            Blame::Input => Self::BadInput,
            Blame::Judge => Self::JudgeFailed,
        }
    }
}
