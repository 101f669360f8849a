//! `pansa run`

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output, paste};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Isolation;
use crate::judge::TestData;
use crate::problem::{Problem, Test, TestOptions};
use crate::report::{json, run as view};
use crate::text::{self, count, quote};
use crate::workflow::run::{self, Request};
use crate::workflow::{Context, check, submission};

/// Build a solution and run it once under the limits, without judging its output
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

fn one_test<'a>(problem: &'a Problem, name: &str) -> Result<&'a Test> {
    if problem.check.interactor.is_some() {
        return Err(Error::input(format!("{} is interactive", problem.id))
            .help("`pansa check --test NAME` shows the dialogue of a failure"));
    }
    let exact = problem.tests.iter().position(|test| test.name == name);
    match &exact.map_or_else(|| check::select(problem, &[name.to_owned()]), |index| Ok(vec![index]))?[..] {
        &[only] => Ok(&problem.tests[only]),
        several => {
            Err(Error::input(format!("{} matches {}", quote(name), count(several.len(), "test"))).help("name one"))
        }
    }
}

impl RunArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let (finder, named) = (options.finder(&toolchains), self.problem.as_deref());
        let found = if self.test.is_some() {
            finder.find(named, Some(&self.solution))
        } else {
            finder.find_or_blank(named, Some(&self.solution))
        };
        let problem = options.ready(&toolchains, output, found?, false)?;
        let source = submission::load_solution(&self.solution, self.lang.as_deref(), &problem, &toolchains)?;
        let (test, usual) =
            (self.test.as_deref().map(|name| one_test(&problem, name)).transpose()?, TestOptions::default());
        let task = || match test {
            Some(test) => TestData::of(test, &problem),
            None => {
                let raw = paste::read(None, "the input", output)?;
                let input = text::into_clean(raw, problem.check.ending()).failed_to("read the input")?;
                Ok(TestData { input, answer: None, options: &usual, files: Vec::new() })
            }
        };
        let limits = problem.limits_of(test.map_or("", |test| &test.name), source.language.limits_key());
        let request = Request {
            problem: &problem,
            source: &source,
            limits,
            explains: !self.no_hints && options.config.defaults.hints != Some(false),
        };
        let context = Context { toolchains: &toolchains, jobs: 1, listener: &|event| output.progress.follow(&event) };
        let outcome = run::run(context, &request, task)?;
        output.progress.clear();
        if !options.json {
            let printed = view::print(&outcome.case.output, io::stdout().is_terminal(), &mut io::stdout().lock());
            printed
                .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
                .cannot("write", "stdout".as_ref())?;
            output.tell(|page| view::ending(page, &outcome));
        }
        output.warn_of_weak_isolation(&toolchains.host);
        output.export(|| json::run(&outcome), Vec::new)?;
        Ok(outcome.failure.map_or(Exit::Accepted, |failure| failure.verdict.into()))
    }
}
