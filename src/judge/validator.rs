//! Holds an input against a problem's description and its validator programs.

use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Status;
use crate::problem::{Problem, Protocol, Test};
use crate::program::{Program, RunInput, SandboxedProgram, Toolchains};
use crate::text::{clip, last_line, quote, visible};
use std::sync::Arc;

/// A problem's validator programs, built.
pub struct Validators<'a> {
    problem: &'a Problem,
    programs: Vec<Arc<Program>>,
}

impl<'a> Validators<'a> {
    pub fn build(problem: &'a Problem, toolchains: &Toolchains) -> Result<Self> {
        let programs = problem.validators.iter().map(|(program, _)| toolchains.build_tool(program, "validator"));
        Ok(Self { problem, programs: programs.collect::<Result<_>>()? })
    }

    pub fn start(&'a self, toolchains: &'a Toolchains) -> Validator<'a> {
        Validator {
            problem: self.problem,
            instances: self.programs.iter().map(|program| SandboxedProgram::new(program, toolchains)).collect(),
        }
    }
}

/// One job's use of the [`Validators`].
pub struct Validator<'a> {
    problem: &'a Problem,
    instances: Vec<SandboxedProgram<'a>>,
}

impl Validator<'_> {
    /// Why `input` is invalid for `test`, if it is.
    pub fn objection(&mut self, test: &Test, input: &Blob) -> Result<Option<String>> {
        if let Some(description) = &self.problem.input {
            if let Some(why) = description.objection(input).failed_to("read an input")? {
                return Ok(Some(why));
            }
            for group in self.problem.narrowing_groups(&test.name) {
                if let Some(why) = description.narrowed(&group.ranges)?.objection(input).failed_to("read an input")? {
                    return Ok(Some(format!("{why} in the group {}", quote(&group.name))));
                }
            }
        }
        self.ask(Some(test), input)
    }

    /// The programs' objection alone. A failed assertion is a fair way to raise one.
    pub fn ask(&mut self, test: Option<&Test>, input: &Blob) -> Result<Option<String>> {
        let (limits, files) =
            (self.problem.limits.of_tools(), test.map(Test::read_files).transpose()?.unwrap_or_default());
        let files: Vec<_> = files.iter().map(|(name, contents)| (name.as_str(), contents)).collect();
        for (instance, (named, protocol)) in self.instances.iter_mut().zip(&self.problem.validators) {
            let args =
                test.and_then(|test| test.options.validator_args.get(&named.name)).map_or(&[][..], Vec::as_slice);
            let run =
                instance.run(RunInput { args, files: &files, stdin: Some(input), ..RunInput::default() }, &limits)?;
            let ending = format!("the validator {}", run.usage.describe_end(&limits));
            if run.usage.stop.is_some() {
                return Err(Error::judge(ending));
            }
            if run.usage.status != Status::Exited(if *protocol == Protocol::Kattis { 42 } else { 0 }) {
                let printed = [run.stdout.slice(0, 4096).unwrap_or_default(), run.stderr].concat();
                let printed = String::from_utf8_lossy(&printed);
                let said = last_line(printed.split("\nnote: run with `RUST_BACKTRACE").next().unwrap_or_default());
                return Ok(Some(if said.is_empty() { ending } else { clip(&visible(said), 300) }));
            }
        }
        Ok(None)
    }
}
