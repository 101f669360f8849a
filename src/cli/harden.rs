//! `pansa harden`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output};
use crate::diagnostic::Result;
use crate::exec::Isolation;
use crate::report::{self, Page, json};
use crate::units::Time;
use crate::workflow::harden::{self, HardenRequest};
use crate::workflow::package::ProgramsNeeded;
use crate::workflow::placement;

/// Find wrong programs that the tests accept, and add tests for them
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa harden -p problems/sum
  pansa harden -p problems/sum --pool submissions.zip --budget 5min --write")]
pub struct HardenArgs {
    /// A folder, a package or a bundled id [default: found here or above]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The same as `--problem`
    #[arg(value_name = "PROBLEM", conflicts_with = "problem")]
    bare_problem: Option<PathBuf>,
    /// Try these programs too: files, or a class's submissions as a folder or a zip
    #[arg(long, value_name = "SOLUTIONS", num_args = 1..)]
    pool: Vec<PathBuf>,
    /// How long to take in all
    #[arg(long, value_name = "TIME", default_value = "60s")]
    budget: Time,
    /// Another one gives other inputs, and tries the mutants in another order
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Add the new tests to the problem
    #[arg(long)]
    write: bool,
}

impl HardenArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        // A pool is strangers' code.
        let toolchains = options.toolchains(if self.pool.is_empty() { Isolation::Auto } else { Isolation::Require })?;
        let found = options.finder(&toolchains).find(self.problem.as_deref().or(self.bare_problem.as_deref()), None)?;
        if self.write {
            harden::require_room_for_tests(&found.problem)?;
        }
        let problem = options.make_ready(&toolchains, output, found, ProgramsNeeded::All)?;
        let request = HardenRequest { problem: &problem, pool: &self.pool, budget: self.budget.0, seed: self.seed };
        let listener = output.listener();
        let outcome = harden::harden(options.context(&toolchains, &listener), &request)?;

        // An error in writing waits until the findings have been shown, which took long to find.
        let written = if self.write { placement::write(&problem, &outcome.new_tests) } else { Ok(Vec::new()) };
        let mut page = Page::new();
        report::harden::show(&mut page, &problem, &outcome, written.as_deref().ok().filter(|_| self.write));
        output.progress.clear();
        output.show(&mut page);
        output.warn_of_machine(&toolchains.host);
        let written = written?;
        output.export_json(|| json::harden(&problem, &outcome, &written))?;

        let accepts_wrong_program = !outcome.disagreements.is_empty() || (!outcome.survivors.is_empty() && !self.write);
        Ok(if accepts_wrong_program { Exit::Rejected } else { Exit::Accepted })
    }
}
