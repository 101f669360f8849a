//! `pansa add`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, Options, Output, paste};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::report::{json, style};
use crate::workflow::add::{self, TestName};

/// Make a test from pasted text or from files
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa add
  pansa add input.txt answer.txt --name sample/2
  pansa add input.txt -p problems/sum")]
pub struct AddArgs {
    /// The input's file [default: stdin]
    input: Option<PathBuf>,
    /// The answer's file [default: pasted, or the reference's output]
    answer: Option<PathBuf>,
    /// A folder, a problem.toml or the id of a library's problem [default: found here or above; else a new folder `tests`]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The test's name [default: the next of custom-01, custom-02, …]
    #[arg(long)]
    name: Option<String>,
}

fn means_stdin(path: Option<&Path>) -> bool {
    path.is_none_or(|path| path == "-")
}

impl AddArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let problem = options.finder(&toolchains).find_or_blank(self.problem.as_deref(), None)?.problem;
        problem.require_place_for_tests()?;

        let is_typing = std::io::stdin().is_terminal();
        let both_from_stdin =
            means_stdin(self.input.as_deref()) && self.answer.is_some() && means_stdin(self.answer.as_deref());
        if both_from_stdin && !is_typing {
            return Err(Error::input("only one of the input and the answer can come from a pipe"));
        }
        let input = paste::read(self.input.as_deref(), "the input", output)?;
        let must_type_answer = is_typing && problem.reference.is_none() && problem.check.reference_gives_answers();
        let mut answer = None;
        if self.answer.is_some() || must_type_answer {
            answer = Some(paste::read(self.answer.as_deref(), "the answer", output)?);
        }

        let name = self.name.as_deref().map_or(TestName::Numbered("custom"), TestName::Exactly);
        let listener = output.listener();
        let added = add::add(options.context(&toolchains, &listener), &problem, name, input, answer)?;
        for warning in &added.warnings {
            output.warn(warning);
        }
        output.say(style::GOOD.bold(), &format!("wrote {} and its answer", added.path.display()));
        output.warn_of_machine(&toolchains.host);
        output.export_json(|| json::written(std::slice::from_ref(&added.path), &added.warnings))?;
        Ok(Exit::Accepted)
    }
}
