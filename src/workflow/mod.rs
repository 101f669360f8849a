//! What each command does, from a loaded problem to a value that can be reported. Nothing here prints.

pub mod add;
pub mod check;
mod chosen;
mod counterexample;
pub mod doctor;
pub mod export;
pub mod generate;
pub mod grade;
pub mod harden;
pub mod import;
pub mod last_failure;
pub mod library;
pub mod list;
pub mod made_tests;
mod own_solutions;
pub mod package;
pub mod placement;
pub mod probe;
pub mod receive;
pub mod run;
pub mod scaffold;
pub mod setup;
pub mod slowness;
pub mod stress;
mod student_help;
pub mod submission;
mod time_limit;
pub mod verify;
pub mod watch;

use std::convert::Infallible;

pub use student_help::SearchCost;
pub use submission::Refusal;

use crate::batch::{Listener, map_in_order};
use crate::diagnostic::Result;
use crate::program::{Source, Toolchains};

/// What every workflow is given: the means to build and run, the number of jobs, and where to report progress.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub toolchains: &'a Toolchains,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

impl Context<'_> {
    /// Builds several programs side by side, so that each is in the cache when it is needed.
    /// Errors are dropped here, because they come up again at that time.
    fn build_ahead(self, sources: impl IntoIterator<Item = Result<Source>>) {
        let sources: Vec<Source> = sources.into_iter().flatten().collect();
        let Ok(_) = map_in_order(&sources, self.jobs, |source| {
            let _ = self.toolchains.build(source);
            Ok::<(), Infallible>(())
        });
    }
}
