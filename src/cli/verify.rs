//! `pansa verify`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output};
use crate::diagnostic::Result;
use crate::exec::Isolation;
use crate::locate::{self, FoundProblem, ProblemFinder};
use crate::report::{self, Page, html, json, junit};
use crate::workflow::package::{self, ProgramsNeeded};
use crate::workflow::verify::{self, Verification, VerifyOptions};

/// Check a problem's inputs, answers, checker and stated verdicts
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa verify boj-2342
  pansa verify problems/ --report html=matrix.html")]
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
        // All are read first, so that a typo in the last costs no wait.
        let problems = self.find_problems(&options.finder(&toolchains))?;
        // A package's tests may still have to be generated.
        for native in problems.iter().filter(|found| found.draft.is_none()) {
            native.problem.require_tests()?;
        }

        let verify_options = VerifyOptions { fail_fast: self.fail_fast, all_tests: self.all_tests, again: self.again };
        let listener = output.listener();
        let context = options.context(&toolchains, &listener);
        let mut verifications = Vec::new();
        let mut page = Page::new();
        for mut found in problems {
            package::complete(context, &mut found, ProgramsNeeded::All)?;
            found.problem.require_tests()?;
            let verification = verify::verify(context, &found.problem, verify_options)?;
            report::verify::show(&mut page, &verification);
            output.show(&mut page);
            page.blank();
            verifications.push(verification);
        }
        output.warn_of_machine(&toolchains.host);
        output.export_junit(|| verifications.iter().map(junit::verify).collect())?;
        output.export_html(|| html::verifications(&verifications))?;
        output.export_json(|| json::verify(&verifications))?;
        Ok(verifications.iter().map(exit_for).max().unwrap_or(Exit::Accepted))
    }

    /// The problems that are named; or else those below the current folder; or else the nearest one.
    fn find_problems(&self, finder: &ProblemFinder<'_>) -> Result<Vec<FoundProblem>> {
        let named = self.problems.iter().chain(&self.problem);
        let mut paths: Vec<PathBuf> = named.flat_map(|path| locate::problems_below(path)).collect();
        if paths.is_empty() {
            paths = locate::problems_below(".".as_ref());
            if paths == [PathBuf::from(".")] {
                return Ok(vec![finder.find(None, None)?]);
            }
        }
        paths.iter().map(|path| finder.find(Some(path), None)).collect()
    }
}

fn exit_for(verification: &Verification) -> Exit {
    if verification.judge_failed {
        Exit::JudgeFailed
    } else if verification.faults.is_empty() {
        Exit::Accepted
    } else {
        Exit::Rejected
    }
}
