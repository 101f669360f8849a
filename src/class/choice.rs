//! The outcome of looking for one problem's solution among a student's files.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// The reason for a [`Choice::Missing`] when there is nothing more to say.
pub const NOTHING_SENT: &str = "no file was sent for it";

/// What is to be judged as a student's solution to a problem, or why nothing is.
pub enum Choice {
    /// `attempt` is an index into the upload's attempts.
    Found { attempt: usize, pick: SolutionFiles },
    /// The student sent no usable file, for this reason.
    Missing(String),
    /// The teacher has to decide, for this reason.
    Ambiguous(String),
}

/// The files that make up a solution.
pub struct SolutionFiles {
    /// A file, or a folder to be built whole.
    pub path: PathBuf,
    /// Other programs, which must not be built with that folder.
    pub left_out: BTreeSet<PathBuf>,
    /// What the teacher should know about how these files were chosen.
    pub note: Option<String>,
}

impl Choice {
    /// What the teacher should be told besides the verdict, if anything.
    pub fn note(&self) -> Option<&str> {
        match self {
            Self::Found { pick, .. } => pick.note.as_deref(),
            Self::Missing(why) if why != NOTHING_SENT => Some(why),
            Self::Missing(_) | Self::Ambiguous(_) => None,
        }
    }
}
