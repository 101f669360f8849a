//! Holds an input to a problem's description and to its validator programs.

use super::test_data::TestData;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Status;
use crate::problem::{Problem, Protocol, ValidatorRef};
use crate::program::{RunInput, SandboxedProgram};
use crate::text::{clip, last_line, quote, visible};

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
        let narrowed = description.narrowed(&group.ranges)?;
        if let Some(why) = narrowed.validation_error(&data.input).failed_to("read an input")? {
            return Ok(Validity::Invalid(format!("{why} in the group {}", quote(&group.name))));
        }
    }
    Ok(Validity::Valid)
}

/// Runs one validator. Its crash counts as a refusal, since many refuse by a failed assertion.
pub fn run(
    validator: &mut SandboxedProgram<'_>,
    listed: &ValidatorRef,
    data: &TestData,
    problem: &Problem,
) -> Result<Validity> {
    let limits = problem.limits.for_jury_programs();
    let args = data.options.validator_args.get(&listed.program.name).map(Vec::as_slice).unwrap_or_default();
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
