//! `pansa import`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output};
use crate::diagnostic::Result;
use crate::exec::Isolation;
use crate::report::{Page, json, style};
use crate::text::count;
use crate::workflow::{Context, import};

/// Turn another judge's package into a problem of your own
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa import 'sum-7$linux.zip' problems/sum
  pansa import contest/hello hello --time-limit 2s")]
pub struct ImportArgs {
    /// A Kattis, Polygon or Library Checker package, or plain numbered tests; as a folder or a zip
    package: PathBuf,
    /// A folder that is empty or does not exist
    dir: PathBuf,
}

impl ImportArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let mut found = options.finder(&toolchains).find(Some(&self.package), None)?;
        let context = Context {
            toolchains: &toolchains,
            jobs: options.jobs(),
            listener: &|event| output.progress.follow(&event),
        };
        import::import(context, &mut found, &self.dir)?;
        let (problem, dir, mut page) = (found.problem, self.dir.to_string_lossy(), Page::new());
        let warnings: Vec<String> =
            problem.warnings.into_iter().chain(problem.skipped.iter().map(|it| format!("skipped {it}"))).collect();
        warnings.iter().for_each(|warning| output.warn(warning));
        let contents =
            format!("{} and {}", count(problem.tests.len(), "test"), count(problem.solutions.len(), "solution"));
        page.paragraph((style::PLAIN, ""), style::GOOD.bold(), &format!("wrote {contents} to {dir}"));
        output.progress.clear();
        output.show(&mut page);
        output.warn_of_weak_isolation(&toolchains.host);
        output.export(|| json::written(std::slice::from_ref(&self.dir), &warnings), Vec::new)?;
        Ok(Exit::Accepted)
    }
}
