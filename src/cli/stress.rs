//! `pansa stress`

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use clap::Args;

use super::check::Help;
use super::{Exit, Options, Output};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::input::{Description, Script};
use crate::problem::ProgramRef;
use crate::report::{self, Page, json};
use crate::units::Time;
use crate::workflow::add::{self, TestName};
use crate::workflow::stress::{self, Request, StressEnd};
use crate::workflow::{Context, submission};

/// Find an input on which a solution fails, and shrink it
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa stress a.cpp -p boj-2342
  pansa stress a.cpp --against brute.py --input 'n: int 1..1e5; a: int -9..9 * n'
  pansa stress a.cpp --generator gen.py --budget 60s --save")]
pub struct StressArgs {
    /// A source file, a project folder or an executable
    solution: PathBuf,
    /// A folder, a package or a bundled id [default: found beside the solution, here, or above]
    #[arg(short, long)]
    problem: Option<PathBuf>,
    /// The solution's language, instead of going by its name
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Compare with this program, such as a brute force, instead of the reference
    #[arg(long, value_name = "ORACLE")]
    against: Option<PathBuf>,
    /// Describe the input, instead of the problem's description; `;` separates lines
    #[arg(long, value_name = "DESCRIPTION")]
    input: Option<String>,
    /// Make inputs with this program, which gets a seed as its argument
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,
    /// Repeat an earlier search [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to search
    #[arg(long, value_name = "TIME", default_value = "10s")]
    budget: Time,
    /// Add the failing input to the problem's tests
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    help: Help,
}

impl StressArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let stands_alone =
            self.problem.is_none() && self.against.is_some() && (self.input.is_some() || self.generator.is_some());
        let (finder, named, solution) =
            (options.finder(&toolchains), self.problem.as_deref(), Some(self.solution.as_path()));
        let found = if stands_alone { finder.find_or_blank(named, solution) } else { finder.find(named, solution) };
        let mut problem = options.ready(&toolchains, output, found?, true)?;
        if self.save && problem.dir.as_os_str().is_empty() {
            return Err(Error::input("there is no problem to save a test to").help("name one with `-p`"));
        }
        if self.save {
            problem.require_writable()?;
        }
        if let Some(text) = &self.input {
            problem.input = Some(Description::parse(Script::named("--input", text))?);
        }
        let source = submission::load_solution(&self.solution, self.lang.as_deref(), &problem, &toolchains)?;
        let request = Request {
            problem: &problem,
            source: &source,
            against: self.against.as_deref().map(ProgramRef::at),
            generator: self.generator.as_deref().map(ProgramRef::at),
            seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000),
            budget: self.budget.0,
            shrinks: self.help.shrinks(&options.config.defaults),
            explains: self.help.explains(&options.config.defaults),
        };
        let outcome = stress::stress(
            Context {
                toolchains: &toolchains,
                jobs: options.jobs(),
                listener: &|event| output.progress.follow(&event),
            },
            &request,
        )?;

        let saved = match &outcome.end {
            StressEnd::Found(failure, ..) if self.save => {
                Some(add::save(&problem, TestName::Next("stress"), &failure.case.input, &failure.case.answer))
            }
            _ => None,
        };
        let (mut page, path) = (Page::new(), saved.as_ref().and_then(|saved| saved.as_deref().ok()));
        report::stress::show(&mut page, &outcome, path);
        output.progress.clear();
        output.show(&mut page);
        output.warn_of_weak_isolation(&toolchains.host);
        saved.clone().transpose()?;
        output.export(|| json::stress(&outcome, path), Vec::new)?;
        Ok(report::stress::verdict(&outcome).into())
    }
}
