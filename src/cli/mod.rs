//! The command line. Each command has a file that reads its arguments, calls its workflow and prints the result.

mod add;
mod check;
mod config;
mod describe;
mod doctor;
mod exit;
mod export;
mod generate;
mod grade;
mod gradebook;
mod harden;
mod help;
mod import;
mod learner_flags;
mod library;
mod list;
mod merge;
mod new;
mod options;
mod output;
mod passed_on;
mod paste;
mod policy;
mod receive;
mod remembered;
mod report_file;
mod run;
mod setup;
mod sources;
mod stress;
mod upload;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use exit::Exit;
use options::Options;
use output::Output;
use report_file::ReportFormat;

use crate::diagnostic::{Error, Result};

/// Judges solutions to programming problems, under time and memory limits.
#[derive(Parser)]
#[command(
    name = "pansa",
    version,
    max_term_width = 100,
    after_help = "\
Exit codes: 0 accepted, 1 rejected, 2 nothing could be judged, 3 the judge failed.

Examples:
  pansa check a.cpp -p boj-2342
  pansa new sum
  pansa grade class.zip -p sum --out grades"
)]
struct Arguments {
    #[command(subcommand)]
    command: CliCommand,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum CliCommand {
    Check(check::CheckArgs),
    Run(run::RunArgs),
    Stress(stress::StressArgs),
    Add(add::AddArgs),
    Receive(receive::ReceiveArgs),
    List(list::ListArgs),
    Library(library::LibraryArgs),
    New(new::NewArgs),
    Import(import::ImportArgs),
    Gen(generate::GenerateArgs),
    Verify(verify::VerifyArgs),
    Harden(harden::HardenArgs),
    Export(export::ExportArgs),
    Grade(grade::GradeArgs),
    Merge(merge::MergeArgs),
    Setup(setup::SetupArgs),
    Doctor(doctor::DoctorArgs),
    Completions(describe::CompletionsArgs),
    Man(describe::ManArgs),
    Schema(describe::SchemaArgs),
}

impl CliCommand {
    /// The formats that this command can write with `--report`.
    fn formats(&self) -> &'static [ReportFormat] {
        match self {
            Self::Check(_) => ReportFormat::value_variants(),
            Self::Verify(_) => &[ReportFormat::Json, ReportFormat::Junit, ReportFormat::Html],
            Self::Completions(_) | Self::Man(_) | Self::Schema(_) => &[],
            _ => &[ReportFormat::Json],
        }
    }

    /// Whether the user is trying a solution of their own, so that no mark depends on the result.
    fn judges_own_work(&self) -> bool {
        match self {
            Self::Run(_) | Self::Stress(_) => true,
            Self::Check(check) => !check.is_for_student(),
            _ => false,
        }
    }

    fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        match self {
            Self::Check(command) => command.run(options, output),
            Self::Gen(command) => command.run(options, output),
            Self::Verify(command) => command.run(options, output),
            Self::Harden(command) => command.run(options, output),
            Self::Export(command) => command.run(options, output),
            Self::Stress(command) => command.run(options, output),
            Self::Grade(command) => command.run(options, output),
            Self::Merge(command) => command.run(options, output),
            Self::Setup(command) => command.run(options, output),
            Self::List(command) => command.run(options, output),
            Self::Library(command) => command.run(options, output),
            Self::New(command) => command.run(options, output),
            Self::Import(command) => command.run(options, output),
            Self::Doctor(command) => command.run(options, output),
            Self::Run(command) => command.run(options, output),
            Self::Add(command) => command.run(options, output),
            Self::Receive(command) => command.run(options, output),
            Self::Completions(command) => command.run(Arguments::command()),
            Self::Man(command) => command.run(&Arguments::command()),
            Self::Schema(command) => command.run(),
        }
    }
}

/// Adds the options that the output folder remembers. If that fails, the arguments are those that were typed, since
/// they say how to show the error that comes with them.
fn parse_with_remembered(typed: &ArgMatches) -> Result<(Arguments, Option<Error>), clap::Error> {
    match remembered::complete(Arguments::command(), typed) {
        Ok(Some(line)) => {
            let mut arguments = Arguments::try_parse_from(line.words)?;
            arguments.options.remembered = line.remembered;
            Ok((arguments, None))
        }
        Ok(None) => Ok((Arguments::from_arg_matches(typed)?, None)),
        Err(error) => Ok((Arguments::from_arg_matches(typed)?, Some(error))),
    }
}

pub fn main() -> ExitCode {
    let parsed = help::with_commands_by_job(Arguments::command())
        .try_get_matches()
        .and_then(|typed| parse_with_remembered(&typed));
    let (Arguments { command, mut options }, remembering_error) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return ExitCode::from(output::usage_error(&error) as u8),
    };
    // The config file says whether to use colour, so an error in it can be shown only after it is read.
    let config_error = match config::Config::load() {
        Ok(config) => {
            options.config = config;
            None
        }
        Err(error) => Some(error),
    };
    if command.judges_own_work() {
        options.take_default_limits();
    }
    let output = options.output();
    options.remembered.announce(&output);
    let outcome = match config_error.or(remembering_error) {
        Some(error) => Err(error),
        None => output.prepare(command.formats()).and_then(|()| command.run(&options, &output)),
    };
    let exit = match outcome {
        Ok(exit) => output.finish(exit),
        Err(error) => output.fail(&error),
    };
    ExitCode::from(exit as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words of a shell line, up to a redirection, a comment or the next command.
    fn words(line: &str) -> Vec<String> {
        let word = regex_lite::Regex::new(r"'([^']*)'|(\S+)").unwrap();
        let words = word.captures_iter(line).map(|found| found.get(1).or(found.get(2)).unwrap().as_str().to_owned());
        words.take_while(|word| !["<", ">", "#", "&&", "|"].contains(&word.as_str())).collect()
    }

    #[test]
    fn the_help_lists_every_command_once() {
        let help = help::with_commands_by_job(Arguments::command()).render_help().to_string();
        for command in Arguments::command().get_subcommands() {
            let start = format!("  {}  ", command.get_name());
            assert_eq!(help.lines().filter(|line| line.starts_with(&start)).count(), 1, "{start}");
        }
    }

    #[test]
    fn every_help_ends_with_examples_that_parse() {
        let whole = Arguments::command();
        for command in whole.get_subcommands().chain([&whole]) {
            let help = command.clone().render_long_help().to_string();
            let (_, examples) = help.rsplit_once("Examples:\n").unwrap();
            for line in examples.lines() {
                Arguments::try_parse_from(words(line)).unwrap_or_else(|error| panic!("{line}: {error}"));
            }
        }
    }
}
