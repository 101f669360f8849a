//! Holds an input to a problem's description and to its validator programs.

use super::test_data::TestData;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Status;
use crate::problem::{Problem, Protocol, TestOptions, ValidatorRef};
use crate::program::{RunInput, SandboxedProgram};
use crate::text::{clip, last_line, quote, visible};

/// A made-up input is given to a validator with at most this many different lists of arguments.
const MAX_ARGUMENT_CHOICES: usize = 20;

/// Whether an input keeps the problem's promises.
#[must_use]
pub enum Validity {
    Valid,
    /// With the reason.
    Invalid(String),
}

/// Holds an input to the `input` description, and then to the ranges of each group that its test is in.
pub fn check_description(problem: &Problem, data: &TestData) -> Result<Validity> {
    let Some(description) = &problem.input else { return Ok(Validity::Valid) };
    if let Some(why) = description.validation_error(&data.input).failed_to("read an input")? {
        return Ok(Validity::Invalid(why));
    }
    let Some(test_name) = &data.test_name else { return Ok(Validity::Valid) };
    for group in problem.narrowing_groups(test_name) {
        let narrowed = description.narrowed(&group.narrowings)?;
        if let Some(why) = narrowed.validation_error(&data.input).failed_to("read an input")? {
            return Ok(Validity::Invalid(format!("{why} in the group {}", quote(&group.name))));
        }
    }
    Ok(Validity::Valid)
}

/// Asks one validator about an input.
///
/// A made-up input is no test, and has no `validator_args` of its own. It is valid if it could take the place of some
/// test, so it is tried with the arguments that the tests have, such as `--group 3`.
pub fn run(
    validator: &mut SandboxedProgram<'_>,
    listed: &ValidatorRef,
    data: &TestData,
    problem: &Problem,
) -> Result<Validity> {
    let mut choices = if data.test_name.is_none() { args_of_tests(listed, data, problem) } else { Vec::new() };
    if choices.is_empty() {
        choices.push(args_for(listed, &data.options));
    }
    let mut first_reason = None;
    for args in choices {
        match run_with_args(validator, listed, args, data, problem)? {
            Validity::Valid => return Ok(Validity::Valid),
            Validity::Invalid(why) => first_reason.get_or_insert(why),
        };
    }
    Ok(Validity::Invalid(first_reason.unwrap_or_default()))
}

fn args_for<'a>(validator: &ValidatorRef, options: &'a TestOptions) -> &'a [String] {
    options.validator_args.get(&validator.program.name).map(Vec::as_slice).unwrap_or_default()
}

/// The arguments that a validator gets on the last test, whose group tends to allow the most.
pub fn usual_args<'a>(validator: &ValidatorRef, problem: &'a Problem) -> &'a [String] {
    problem.tests.last().map(|test| args_for(validator, &test.options)).unwrap_or_default()
}

/// The different arguments that a validator gets on the tests which are run as `data` is.
/// Those of the last tests come first, since the last group tends to allow the most.
fn args_of_tests<'a>(validator: &ValidatorRef, data: &TestData, problem: &'a Problem) -> Vec<&'a [String]> {
    let mut choices = Vec::new();
    for test in problem.tests.iter().rev().filter(|test| test.options.args == data.options.args) {
        let args = args_for(validator, &test.options);
        if !choices.contains(&args) {
            choices.push(args);
        }
        if choices.len() == MAX_ARGUMENT_CHOICES {
            break;
        }
    }
    choices
}

/// Runs a validator once. Its crash counts as a refusal, since many refuse by a failed assertion.
fn run_with_args(
    validator: &mut SandboxedProgram<'_>,
    listed: &ValidatorRef,
    args: &[String],
    data: &TestData,
    problem: &Problem,
) -> Result<Validity> {
    let limits = problem.limits.for_jury_programs();
    let files = data.borrowed_files();
    let input = RunInput { args, files: &files, stdin: Some(&data.input), ..RunInput::default() };
    let run = validator.run(input, &limits)?;

    let ending = format!("the validator {}", run.usage.describe_end(&limits));
    if run.usage.stop.is_some() {
        return Err(Error::judge(ending));
    }
    let accepting_code = if listed.protocol == Protocol::Kattis { 42 } else { 0 };
    if run.usage.status == Status::Exited(accepting_code) {
        return Ok(Validity::Valid);
    }
    let printed = [run.stdout.slice(0, 4096).unwrap_or_default(), run.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    // Rust follows a failed assertion with advice on backtraces, which is not the reason.
    let before_advice = printed.split("\nnote: run with `RUST_BACKTRACE").next().unwrap_or_default();
    let reason = last_line(before_advice);
    Ok(Validity::Invalid(if reason.is_empty() { ending } else { clip(&visible(reason), 300) }))
}
