//! Adds one test to a problem.

use std::path::PathBuf;

use super::Context;
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::judge::{Examiner, MachineLock, Rulebook, TestData, Trial, Validators};
use crate::problem::{Problem, Test, is_test_name};
use crate::program::SandboxedProgram;
use crate::store::StagedFile;
use crate::text::{self, Ending, quote};
use crate::verdict::Verdict;

/// Where a test goes.
#[derive(Clone, Copy)]
pub enum TestName<'a> {
    Named(&'a str),
    /// The next free one of a family like `stress`.
    Next(&'a str),
}

fn cleaned(text: Blob, ending: Ending) -> Result<Blob> {
    text::into_clean(text, ending).failed_to("read the test")
}

/// Validates `input`, and takes the reference's answer where there is none. Returns the input's file.
pub fn add(
    context: Context<'_>,
    problem: &Problem,
    place: TestName<'_>,
    input: Blob,
    answer: Option<Blob>,
) -> Result<PathBuf> {
    let (toolchains, ending) = (context.toolchains, problem.check.ending());
    let (input, test) = (cleaned(input, ending)?, free_test(problem, place)?);
    if let Some(why) = Validators::build(problem, toolchains)?.start(toolchains).objection(&test, &input)? {
        return Err(Error::input(format!("the input is invalid: {why}")));
    }
    let answer = match answer {
        Some(answer) => cleaned(answer, ending)?,
        None if !problem.check.has_answers() => Blob::default(),
        None => {
            let reference = problem.require_reference().map_err(|_| {
                Error::input("there is no answer, and no reference to give one").help("name its file after the input's")
            })?;
            let (reference, rulebook) =
                (toolchains.build_oracle(reference, problem, "reference")?, Rulebook::of(problem, toolchains)?);
            let limits = problem.limits_of(&test.name, reference.language.limits_key());
            let mut trial = Trial {
                instance: SandboxedProgram::new(&reference, toolchains),
                limits,
                machine: &MachineLock::new(1),
            };
            let task = TestData { input: input.clone(), answer: None, options: &test.options, files: Vec::new() };
            let judged = Examiner::new(&rulebook, toolchains).judge(&mut trial, task)?;
            if judged.judgement.verdict != Verdict::Ac {
                return Err(Error::judge(format!(
                    "the reference got {}: {}",
                    judged.judgement.verdict, judged.judgement.message
                )));
            }
            judged.case.answer
        }
    };
    if let Some(twin) = twin(problem, &input)? {
        return Err(Error::input(format!("{} has this input already", twin.display())));
    }
    write(&test, &input, &answer)
}

/// Without any check; and not at all if a test has that input. Returns the input's file.
pub fn save(problem: &Problem, place: TestName<'_>, input: &Blob, answer: &Blob) -> Result<PathBuf> {
    twin(problem, input)?.map_or_else(|| write(&free_test(problem, place)?, input, answer), Ok)
}

fn twin(problem: &Problem, input: &Blob) -> Result<Option<PathBuf>> {
    for test in &problem.tests {
        if test.read_input(problem.check.ending())?.same_as(input).cannot("read", &test.input)? {
            return Ok(Some(test.input.clone()));
        }
    }
    Ok(None)
}

fn free_test(problem: &Problem, place: TestName<'_>) -> Result<Test> {
    let file = |name: &str, extension: &str| problem.tests_dir.join(format!("{name}.{extension}"));
    let is_free = |name: &String| {
        ["in", "ans", "out"].iter().all(|extension| file(name, extension).symlink_metadata().is_err())
            && !problem.tests.iter().any(|test| test.name.eq_ignore_ascii_case(name))
    };
    let name = match place {
        TestName::Named(name) if !is_test_name(name) => {
            return Err(Error::input(format!("{} is not a plain path below the tests' folder", quote(name))));
        }
        TestName::Named(name) => Some(name.to_owned())
            .filter(is_free)
            .ok_or_else(|| Error::input(format!("there is a test {} already", quote(name))))?,
        TestName::Next(family) => {
            let folder = if problem.tests_dir.join("secret").is_dir() { "secret/" } else { "" };
            (1..).map(|number| format!("{folder}{family}-{number:02}")).find(is_free).unwrap_or_default()
        }
    };
    Ok(problem.new_test(&name))
}

fn write(test: &Test, input: &Blob, answer: &Blob) -> Result<PathBuf> {
    // The answer first: alone, it is no test. online-judge-tools finds only `.out`.
    let extension = if test.input.parent().is_some_and(|folder| folder.ends_with("test")) { "out" } else { "ans" };
    let files = [StagedFile::new(&test.input.with_extension(extension), answer)?, StagedFile::new(&test.input, input)?];
    files.into_iter().try_for_each(StagedFile::commit).map(|()| test.input.clone())
}
