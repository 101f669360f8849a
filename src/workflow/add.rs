//! `pansa add`: adds one test to a problem.

use std::path::PathBuf;

use super::Context;
use super::placement::{self, PlacedTest};
use crate::blob::Blob;
use crate::compare::{SearchMode, require_searchable, sought_lines};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::judge::{Judge, MachineLock, TestData, TestRunner, Validity};
use crate::problem::{Problem, ProblemOrigin, Test, is_test_name};
use crate::store::StagedFile;
use crate::text::{self, quote};
use crate::verdict::Verdict;

/// What a new test is to be called.
#[derive(Clone, Copy)]
pub enum TestName<'a> {
    Exactly(&'a str),
    /// This word and the first free number, as in `stress-01`.
    Numbered(&'a str),
}

/// A test that has been written.
pub struct AddedTest {
    /// The input's file.
    pub path: PathBuf,
    /// What the user should know about its groups.
    pub warnings: Vec<String>,
}

/// Validates `input`, and takes the reference's answer if none is given.
pub fn add(
    context: Context<'_>,
    problem: &Problem,
    name: TestName<'_>,
    input: Blob,
    answer: Option<Blob>,
) -> Result<AddedTest> {
    let clean = |text: Blob| text::into_clean(text, problem.test_format().for_new_text()).failed_to("read the test");
    let input = clean(input)?;

    let machine = MachineLock::new(1);
    let judge = Judge::new(problem, context.toolchains, &machine);
    let mut runner = judge.runner();
    let mut placed = validate_and_place(&mut runner, name, input)?;
    placed.answer = match answer {
        Some(answer) => clean(answer)?,
        None if problem.check.reference_gives_answers() => answer_of_reference(&mut runner, &placed)?,
        None => Blob::default(),
    };
    let rules = problem.check.criteria(&placed.test.options).rules;
    if rules.search == Some(SearchMode::Regex) {
        // With an invalid pattern among its answers, the problem could no longer be read.
        for line in sought_lines(&placed.answer.slice(0, usize::MAX).failed_to("read the answer")?) {
            require_searchable(line, rules).map_err(Error::input)?;
        }
    }
    if let Some(existing) = file_with_input(problem, &placed.test, &placed.input)? {
        let error = Error::input(format!("{} has this input already", existing.display()));
        return Err(error.help("to change that test, edit its answer file, or delete both of its files"));
    }
    let path = placed.test.input.clone();
    let tests = [placed];
    placement::write(problem, &tests)?;
    Ok(AddedTest { path, warnings: placement::warnings(problem, &tests) })
}

/// Gives a valid input its name and its groups. It has no answer yet.
fn validate_and_place(runner: &mut TestRunner<'_>, name: TestName<'_>, input: Blob) -> Result<PlacedTest> {
    let problem = runner.judge.problem;
    let test = new_test(problem, name, &[])?;
    let mut data = TestData { input, ..TestData::without_contents(&test)? };
    if let TestName::Numbered(_) = name {
        // The name will be chosen to suit the input, so no group's ranges hold for it yet.
        data.test_name = None;
    }
    if let Validity::Invalid(why) = runner.validate(&data)? {
        return Err(Error::input(format!("the input is invalid: {why}")));
    }
    match name {
        TestName::Numbered(word) => placement::place(runner, word, &data, &[]),
        TestName::Exactly(_) => {
            let groups = placement::groups_matching(problem, &test).collect();
            Ok(PlacedTest { test, input: data.input, answer: Blob::default(), groups })
        }
    }
}

fn answer_of_reference(runner: &mut TestRunner<'_>, placed: &PlacedTest) -> Result<Blob> {
    let problem = runner.judge.problem;
    if problem.reference.is_none() {
        let error = Error::input("there is no answer, and no reference to give one");
        return Err(error.help("name its file after the input's"));
    }
    let reference = runner.judge.build_reference()?;
    let groups = placed.groups.iter().map(|&index| &problem.groups[index]);
    let limits = problem.limits_in(groups, reference.language.family());
    let data = TestData { input: placed.input.clone(), ..TestData::without_contents(&placed.test)? };
    let run = runner.evaluate(&reference, &data, limits)?;
    if run.judgement.verdict != Verdict::Ac {
        return Err(Error::judge(format!("the reference got {}: {}", run.judgement.verdict, run.judgement.message)));
    }
    Ok(run.data.answer)
}

/// The file of a test that has this input. A case with other arguments than `new_test` is another test.
pub fn file_with_input(problem: &Problem, new_test: &Test, input: &Blob) -> Result<Option<PathBuf>> {
    for test in problem.tests.iter().filter(|test| test.case.is_none() || test.options.args == new_test.options.args) {
        // The user cannot write into a library, so a test of their own is the only way to give this input an answer.
        let is_in_library = matches!(problem.origin, ProblemOrigin::Library(_)) && !test.is_users_own();
        if is_in_library && test.answer.is_none() && problem.reference.is_none() {
            continue;
        }
        let its_input = test.read_input(problem.test_format())?.text;
        if its_input.same_as(input).cannot("read", &test.input)? {
            return Ok(Some(test.input.clone()));
        }
    }
    Ok(None)
}

/// Whether no test and no file has this name, and it is none of `taken`.
fn is_free(problem: &Problem, name: &str, taken: &[&str]) -> bool {
    let has_file = |extension: &&str| problem.tests_dir.join(format!("{name}.{extension}")).symlink_metadata().is_ok();
    let has_test = problem.tests.iter().any(|test| test.name.eq_ignore_ascii_case(name));
    !has_test && !taken.contains(&name) && !["in", "ans", "out"].iter().any(has_file)
}

/// A test that is not written yet, whose name is `start` and the first free number.
pub fn numbered_test(problem: &Problem, start: &str, taken: &[&str]) -> Test {
    let mut names = (1..).map(|number| format!("{start}-{number:02}"));
    problem.new_test(&names.find(|name| is_free(problem, name, taken)).unwrap_or_default())
}

/// A test that is not written yet, under a name that no test and no file has, and that is none of `taken`.
pub fn new_test(problem: &Problem, name: TestName<'_>, taken: &[&str]) -> Result<Test> {
    match name {
        TestName::Exactly(name) if !is_test_name(name) => {
            Err(Error::input(format!("{} is not a plain path below the tests' folder", quote(name))))
        }
        TestName::Exactly(name) if !is_free(problem, name, taken) => {
            Err(Error::input(format!("there is a test {} already", quote(name))))
        }
        TestName::Exactly(name) => Ok(problem.new_test(name)),
        TestName::Numbered(word) => {
            let folder = if problem.tests_dir.join("secret").is_dir() { "secret/" } else { "" };
            Ok(numbered_test(problem, &format!("{folder}{word}"), taken))
        }
    }
}

/// Writes `test` without validating it. Returns the input's file.
pub fn write(problem: &Problem, test: &Test, input: &Blob, answer: &Blob) -> Result<PathBuf> {
    let encode = |text: &Blob| text::encode(text.clone(), problem.encodings.tests).cannot("write", &test.input);
    // online-judge-tools keeps its tests in a folder called `test`, and finds only answers called `.out`.
    let extension = if test.input.parent().is_some_and(|folder| folder.ends_with("test")) { "out" } else { "ans" };
    let answer_file = StagedFile::new(&test.input.with_extension(extension), &encode(answer)?)?;
    let input_file = StagedFile::new(&test.input, &encode(input)?)?;
    // The answer goes first, because an answer without an input does no harm.
    answer_file.commit()?;
    input_file.commit()?;
    Ok(test.input.clone())
}
