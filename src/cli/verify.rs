//! `pansa verify`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output};
use crate::diagnostic::Result;
use crate::exec::Isolation;
use crate::locate;
use crate::report::{self, Page, json, junit};
use crate::workflow::{Context, package, verify};

/// Prove problems sound: inputs, answers, checker and the stated verdicts
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa verify boj-2342
  pansa verify problems/ --report junit=report.xml")]
pub struct VerifyArgs {
    /// Problems, or folders of problems [default: found here or above]
    problems: Vec<PathBuf>,
    /// The same as naming a problem without a flag
    #[arg(short, long, value_name = "PROBLEM")]
    problem: Vec<PathBuf>,
    /// Stop each solution at its first failure, which decides its verdict anyway
    #[arg(long)]
    fail_fast: bool,
    /// In a package, run even the tests that can no longer change a result
    #[arg(long, conflicts_with = "fail_fast")]
    all_tests: bool,
    /// In a package, run even what has done as expected before and is unchanged
    #[arg(long)]
    again: bool,
}

impl VerifyArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let mut named: Vec<Option<PathBuf>> =
            self.problems.iter().chain(&self.problem).flat_map(|path| locate::expand(path)).map(Some).collect();
        if named.is_empty() {
            let below = locate::expand(".".as_ref());
            named = if below == [PathBuf::from(".")] { vec![None] } else { below.into_iter().map(Some).collect() };
        }
        // All are read first, so that a typo in the last costs no wait.
        let finder = options.finder(&toolchains);
        let problems = named.iter().map(|path| finder.find(path.as_deref(), None)).collect::<Result<Vec<_>>>()?;
        problems.iter().filter(|found| found.draft.is_none()).try_for_each(|found| found.problem.require_tests())?;
        let verify_options =
            verify::VerifyOptions { fail_fast: self.fail_fast, all_tests: self.all_tests, again: self.again };
        let context = Context {
            toolchains: &toolchains,
            jobs: options.jobs(),
            listener: &|event| output.progress.follow(&event),
        };
        let (mut results, mut page) = (Vec::new(), Page::new());
        for mut located in problems {
            package::complete(context, &mut located, true)?;
            located.problem.require_tests()?;
            let found = verify::verify(context, &located.problem, verify_options)?;
            report::verify::show(&mut page, &found);
            output.show(&mut page);
            page.blank();
            results.push(found);
        }
        output.warn_of_weak_isolation(&toolchains.host);
        output.export(|| json::verify(&results), || results.iter().map(junit::verify).collect())?;
        let exit = |found: &verify::Verification| match (found.broke, found.faults.is_empty()) {
            (true, _) => Exit::JudgeFailed,
            (false, false) => Exit::Rejected,
            (false, true) => Exit::Accepted,
        };
        Ok(results.iter().map(exit).max().unwrap_or(Exit::Accepted))
    }
}
