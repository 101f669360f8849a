//! Asks a problem's validator whether an input is valid.

use super::OWN_LIMITS;
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::exec::Status;
use crate::problem::Problem;
use crate::program::{Feed, Instance, Program, Workshop};
use crate::text::{clip, last_line, visible};

pub struct Validator<'a>(Option<Instance<'a>>);

impl<'a> Validator<'a> {
    pub fn build(problem: &Problem, workshop: &Workshop) -> Result<Option<Program>> {
        problem.validator.as_ref().map(|program| workshop.build_own(program, "validator")).transpose()
    }

    pub fn new(program: Option<&'a Program>, workshop: &'a Workshop) -> Self {
        Self(program.map(|program| Instance::new(program, workshop)))
    }

    /// Why `input` is invalid, if it is. A failed assertion is a fair way to say so.
    pub fn objection(&mut self, input: &Blob) -> Result<Option<String>> {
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
