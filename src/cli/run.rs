//! `pansa run`

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use super::output::unless_reader_left;
use super::{Exit, Options, Output, paste};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Isolation;
use crate::judge::TestData;
use crate::problem::{Problem, Test};
use crate::report::{json, run as view};
use crate::text::{self, count, quote};
use crate::workflow::package::ProgramsNeeded;
use crate::workflow::run::{self, RunRequest};
use crate::workflow::{check, submission};

/// Run a solution once under the limits, without judging its output
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa run a.cpp
  pansa run a.cpp -p boj-2342 --test sample/1
  pansa run a.py --time-limit 10s < input.txt")]
pub struct RunArgs {
    /// A source file, a project folder or an executable
    solution: PathBuf,
    /// Whose limits and tests to use [default: found as by `check`; else 2 s and 256 MiB]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The solution's language, instead of going by its name
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Use this test's input instead of stdin
    #[arg(short, long, value_name = "NAME")]
    test: Option<String>,
    /// Give no hints, which may take a second build
    #[arg(long)]
    no_hints: bool,
}

/// The test with exactly this name, or else the only one that it matches as a pattern.
fn find_test<'a>(problem: &'a Problem, name: &str) -> Result<&'a Test> {
    if problem.check.interactor.is_some() {
        let error = Error::input(format!("{} is interactive", problem.id));
        return Err(error.help("`pansa check --test NAME` shows the dialogue of a failure"));
    }
    if let Some(test) = problem.tests.iter().find(|test| test.name == name) {
        return Ok(test);
    }
    match check::select(problem, &[name.to_owned()])?.as_slice() {
        &[only] => Ok(&problem.tests[only]),
        several => {
            Err(Error::input(format!("{} matches {}", quote(name), count(several.len(), "test"))).help("name one"))
        }
    }
}

impl RunArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let finder = options.finder(&toolchains);
        let found = match self.test {
            Some(_) => finder.find(self.problem.as_deref(), Some(&self.solution))?,
            None => finder.find_or_blank(self.problem.as_deref(), Some(&self.solution))?,
        };
        let needed = if self.test.is_some() { ProgramsNeeded::CheckerOnly } else { ProgramsNeeded::WithoutMadeTests };
        let problem = options.make_ready(&toolchains, output, found, needed)?;
        let source = submission::load_solution(&self.solution, self.lang.as_deref(), &problem, &toolchains)?;
        let test = self.test.as_deref().map(|name| find_test(&problem, name)).transpose()?;

        let read_input = || match test {
            Some(test) => TestData::read(test, &problem),
            None => {
                let raw = paste::read(None, "the input", output)?;
                let input = text::into_clean(raw, problem.test_format().for_new_text()).failed_to("read the input")?;
                Ok(TestData { input, ..TestData::default() })
            }
        };
        let request = RunRequest {
            problem: &problem,
            source: &source,
            limits: problem.limits_of(test.map_or("", |test| &test.name), source.language.family()),
            hints: !self.no_hints && options.config.defaults.hints != Some(false),
        };
        let listener = output.listener();
        let outcome = run::run(options.context(&toolchains, &listener), &request, read_input)?;

        output.progress.clear();
        if !output.is_json() {
            let mut stdout = io::stdout().lock();
            let print = if stdout.is_terminal() { view::print_escaped } else { view::print_unchanged };
            unless_reader_left(print(&outcome.data.output, &mut stdout))?;
            output.show_on_stderr(|page| view::ending(page, &outcome));
        }
        // Only the user can tell whether the output is right, so they are told of each guess.
        for warning in source.notes.iter().chain(&source.guesses) {
            output.warn(warning);
        }
        output.warn_of_machine(&toolchains.host);
        output.export_json(|| json::run(&outcome))?;
        Ok(outcome.failure.map_or(Exit::Accepted, |failure| failure.verdict.into()))
    }
}
