//! `pansa export`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Exit, Options, Output};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::problem::has_extension;
use crate::report::{self, Page, html, json, style};
use crate::store::write_atomically;
use crate::workflow::export::{self, ExportEnd};
use crate::workflow::package::ProgramsNeeded;

/// Write a package for another judge, or the statement as a page
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa export -p problems/sum --to kattis --out sum
  pansa export -p problems/sum --to html --out sum.html")]
pub struct ExportArgs {
    /// A folder, a package or a bundled id [default: found here or above]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORMAT")]
    to: ExportFormat,
    /// A folder, which for a package must be empty or missing; for html, also a file that ends in .html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    /// A package for Kattis, problemtools and DOMjudge
    Kattis,
    /// The statement with its limits and samples
    Html,
}

impl ExportArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let found = options.finder(&toolchains).find(self.problem.as_deref(), None)?;
        let problem = options.make_ready(&toolchains, output, found, ProgramsNeeded::All)?;
        let listener = output.listener();
        let (written, losses) = match self.to {
            ExportFormat::Html => {
                let path =
                    if has_extension(&self.out, "html") { self.out.clone() } else { self.out.join("statement.html") };
                let (page, losses) = html::statement(&problem)?;
                write_atomically(&path, &page.as_bytes().into())?;
                (path, losses)
            }
            ExportFormat::Kattis => {
                match export::to_kattis(options.context(&toolchains, &listener), &problem, &self.out)? {
                    ExportEnd::Written(losses) => (self.out.clone(), losses),
                    ExportEnd::Unsound(verification) => {
                        let mut page = Page::new();
                        report::verify::show(&mut page, &verification);
                        output.show(&mut page);
                        let message =
                            format!("nothing is written, since {} has a fault: {}", problem.id, verification.faults[0]);
                        return Err(if verification.judge_failed {
                            Error::judge(message)
                        } else {
                            Error::input(message)
                        });
                    }
                }
            }
        };
        for loss in &losses {
            output.warn(loss);
        }
        output.say(style::GOOD.bold(), &format!("wrote {}", written.display()));
        output.warn_of_machine(&toolchains.host);
        output.export_json(|| json::written(std::slice::from_ref(&written), &losses))?;
        Ok(Exit::Accepted)
    }
}
