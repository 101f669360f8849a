//! `pansa add`

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output, paste};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::report::{json, style};
use crate::workflow::Context;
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
    /// A folder or a problem.toml [default: found here or above; else a new folder `tests`]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The test's name [default: the next of custom-01, custom-02, …]
    #[arg(long)]
    name: Option<String>,
}

impl AddArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let problem = options.finder(&toolchains).find_or_blank(self.problem.as_deref(), None)?.problem;
        problem.require_writable()?;
        let is_stdin = |path: &Option<PathBuf>| path.as_ref().is_none_or(|path| *path == *"-");
        let is_typing = std::io::stdin().is_terminal();
        if is_stdin(&self.input) && self.answer.is_some() && is_stdin(&self.answer) && !is_typing {
            return Err(Error::input("only one of the input and the answer can come from a pipe"));
        }
        let input = paste::read(self.input.as_deref(), "the input", output)?;
        let answer = match (&self.answer, &problem.reference) {
            (Some(path), _) => Some(paste::read(Some(path), "the answer", output)?),
            (None, None) if is_typing && problem.check.has_answers() => Some(paste::read(None, "the answer", output)?),
            (None, _) => None,
        };
        let context = Context {
            toolchains: &toolchains,
            jobs: options.jobs(),
            listener: &|event| output.progress.follow(&event),
        };
        let path = add::add(
            context,
            &problem,
            self.name.as_deref().map_or(TestName::Next("custom"), TestName::Named),
            input,
            answer,
        )?;
        output.say(style::GOOD.bold(), &format!("wrote {} and its answer", path.display()));
        output.warn_of_weak_isolation(&toolchains.host);
        output.export(|| json::written(std::slice::from_ref(&path), &[]), Vec::new)?;
        Ok(Exit::Accepted)
    }
}
