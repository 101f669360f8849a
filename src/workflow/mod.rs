//! Whole jobs, each made of building and batches. None of them prints.

pub mod add;
pub mod check;
pub mod doctor;
pub mod generate;
pub mod grade;
pub mod import;
mod jury;
mod minimise;
pub mod package;
pub mod probe;
pub mod receive;
pub mod run;
pub mod scaffold;
pub mod setup;
pub mod stress;
pub mod submission;
mod timing;
pub mod verify;
pub mod watch;

use std::ops::ControlFlow;

pub use submission::Refusal;

use crate::batch::{Listener, in_order};
use crate::diagnostic::Result;
use crate::program::{Source, Toolchains};

/// What every workflow is given.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub toolchains: &'a Toolchains,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

impl Context<'_> {
    /// Builds several at once, which leaves each in the cache. Their errors show when they are needed.
    fn build_ahead(self, sources: impl IntoIterator<Item = Result<Source>>) {
        let sources: Vec<Source> = sources.into_iter().flatten().collect();
        let build = || |index: usize| drop(self.toolchains.build(&sources[index]));
        in_order(sources.len(), self.jobs, build, |()| false, |_, ()| ControlFlow::<()>::Continue(()));
    }
}
