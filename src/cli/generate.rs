//! `pansa gen`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::report::{self, Page, json};
use crate::workflow::generate::{self, Fault, GenerateScope, Reuse};

/// Generate a problem's inputs, and have its reference answer them
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa gen -p problems/sum
  pansa gen --check")]
pub struct GenerateArgs {
    /// A folder or a problem.toml [default: found here or above]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The same as `--problem`
    #[arg(value_name = "PROBLEM", conflicts_with = "problem")]
    bare_problem: Option<PathBuf>,
    /// Write nothing; exit with 1 if anything is missing or stale
    #[arg(long)]
    check: bool,
    /// Run every generator and the reference, even where nothing has changed
    #[arg(long)]
    again: bool,
}

impl GenerateArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let problem =
            options.finder(&toolchains).find(self.problem.as_deref().or(self.bare_problem.as_deref()), None)?.problem;
        // `--check` writes nothing, so it also works on a bundled problem.
        if !self.check || problem.package().is_some() {
            problem.require_writable()?;
        }
        let listener = output.listener();
        // `--check` is to catch a generator that does not make the same input each time, so it relies on nothing.
        let reuse = if self.check || self.again { Reuse::Nothing } else { Reuse::WhatIsUnchanged };
        let context = options.context(&toolchains, &listener);
        let mut outcome = generate::prepare(context, &problem, GenerateScope::Everything, reuse)?;
        if !self.check && outcome.faults.is_empty() {
            outcome.write(&problem)?;
        }
        let mut page = Page::new();
        if self.check {
            report::generate::show_checked(&mut page, &outcome);
        } else {
            report::generate::show_written(&mut page, &outcome);
        }
        output.progress.clear();
        output.show(&mut page);
        output.warn_of_machine(&toolchains.host);

        let exit = match outcome.faults.first() {
            None if outcome.is_written || outcome.changes.is_empty() => Exit::Accepted,
            Some(fault @ Fault::Invalid(..)) if !self.check => {
                return Err(Error::input(report::generate::describe(fault)));
            }
            Some(Fault::ReferenceRejected(_)) if !self.check => Exit::JudgeFailed,
            _ => Exit::Rejected,
        };
        output.export_json(|| json::generate(&problem, &outcome))?;
        Ok(exit)
    }
}
