//! Arguments in, exit code out; one file a command.

mod check;
mod doctor;
mod generate;
mod grade;
mod gradebook;
mod import;
mod list;
mod merge;
mod new;
mod options;
mod output;
mod report_file;
mod setup;
mod stress;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use options::Options;
use output::Output;
use report_file::Format;

use crate::diagnostic::{Blame, Error, Result};
use crate::verdict::Verdict;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Accepted = 0,
    Rejected = 1,
    BadInput = 2,
    JudgeFailed = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ac => Self::Accepted,
            Verdict::Je | Verdict::Ambiguous => Self::JudgeFailed,
            _ => Self::Rejected,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.blame {
            Blame::Input => Self::BadInput,
            Blame::Judge => Self::JudgeFailed,
        }
    }
}

/// Judges solutions to programming problems, under time and memory limits.
#[derive(Parser)]
#[command(
    name = "pansa",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  pansa list
  pansa check a.cpp -p boj-2342

Exit codes: 0 accepted, 1 rejected, 2 nothing could be judged, 3 the judge failed."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Gen(generate::Generate),
    Verify(verify::Verify),
    Stress(stress::Stress),
    Grade(grade::Grade),
    Merge(merge::Merge),
    Setup(setup::Setup),
    List(list::List),
    New(new::New),
    Import(import::Import),
    Doctor(doctor::Doctor),
}

impl Command {
    fn formats(&self) -> &'static [Format] {
        match self {
            Self::Check(_) => Format::value_variants(),
            Self::Verify(_) => &[Format::Json, Format::Junit],
            _ => &[Format::Json],
        }
    }

    fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        match self {
            Self::Check(command) => command.run(options, output),
            Self::Gen(command) => command.run(options, output),
            Self::Verify(command) => command.run(options, output),
            Self::Stress(command) => command.run(options, output),
            Self::Grade(command) => command.run(options, output),
            Self::Merge(command) => command.run(output),
            Self::Setup(command) => command.run(options, output),
            Self::List(command) => command.run(options, output),
            Self::New(command) => command.run(output),
            Self::Import(command) => command.run(options, output),
            Self::Doctor(command) => command.run(options, output),
        }
    }
}

pub fn main() -> ExitCode {
    let Arguments { command, options } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return ExitCode::from(output::usage_error(&error) as u8),
    };
    let output = Output::new(&options);
    let outcome = output.prepare(command.formats()).and_then(|()| command.run(&options, &output));
    ExitCode::from(outcome.unwrap_or_else(|error| output.fail(&error)) as u8)
}
