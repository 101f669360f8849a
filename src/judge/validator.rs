//! Holds an input against a problem's description and its validator program.

use super::OWN_LIMITS;
use crate::blob::Blob;
use crate::diagnostic::{Context, Error, Result};
use crate::exec::Status;
use crate::problem::Problem;
use crate::program::{Feed, Instance, Program, Workshop};
use crate::text::{clip, last_line, quote, visible};

pub struct Validator<'a>(Option<Instance<'a>>);

impl<'a> Validator<'a> {
    pub fn build(problem: &Problem, workshop: &Workshop) -> Result<Option<Program>> {
        problem.validator.as_ref().map(|program| workshop.build_own(program, "validator")).transpose()
    }

    pub fn new(program: Option<&'a Program>, workshop: &'a Workshop) -> Self {
        Self(program.map(|program| Instance::new(program, workshop)))
    }

    /// Why `input` is invalid for the test with that name, if it is.
    pub fn objection(&mut self, problem: &Problem, test: &str, input: &Blob) -> Result<Option<String>> {
        if let Some(description) = &problem.input {
            if let Some(why) = description.objection(input).failed_to("read an input")? {
                return Ok(Some(why));
            }
            for group in problem.narrowing_groups(test) {
                if let Some(why) = description.narrowed(&group.ranges)?.objection(input).failed_to("read an input")? {
                    return Ok(Some(format!("{why} in the group {}", quote(&group.name))));
                }
            }
        }
        self.ask(input)
    }

    /// The program's objection alone. A failed assertion is a fair way to raise one.
    pub fn ask(&mut self, input: &Blob) -> Result<Option<String>> {
        let Some(instance) = &mut self.0 else { return Ok(None) };
        let run = instance.run(Feed { stdin: Some(input), ..Feed::default() }, &OWN_LIMITS)?;
        let ending = format!("the validator {}", run.usage.describe_end(&OWN_LIMITS));
        if run.usage.stop.is_some() {
            return Err(Error::judge(ending));
        }
        let printed = [run.stdout.slice(0, 4096).unwrap_or_default(), run.stderr].concat();
        let printed = String::from_utf8_lossy(&printed);
        let said = last_line(printed.split("\nnote: run with `RUST_BACKTRACE").next().unwrap_or_default());
        Ok((run.usage.status != Status::Exited(0))
            .then(|| if said.is_empty() { ending } else { clip(&visible(said), 300) }))
    }
}
