//! Chooses the options for the inputs that `stress` makes up.
//!
//! `[[tests]]` may give tests arguments, a tolerance or files. A made-up input is in no such entry, and
//! yet it must be judged as the real tests are, or a right solution would seem to fail.

use std::collections::HashMap;

use crate::diagnostic::{Error, Result};
use crate::judge::TestData;
use crate::problem::{ExitCodes, Problem, Test};

/// The options and files for made-up inputs.
pub struct InputTemplate {
    pub data: TestData,
    /// The name of the test that they are taken from.
    pub model: String,
    /// What the user must be told, if the tests differ so that one had to be chosen.
    pub warning: Option<String>,
    /// Whether the test that `--save` would write gets these options too.
    pub fits_new_test: bool,
}

/// All in which `[[tests]]` or a `.files` folder can make a test's run or its check differ from another's.
#[derive(PartialEq, Eq, Hash)]
struct TestKind<'a> {
    args: &'a [String],
    checker_args: Option<&'a [String]>,
    /// The test's own rules of comparison, as text, since a tolerance has no hash.
    rules: Option<String>,
    exit: Option<&'a ExitCodes>,
    files: Option<&'a std::path::Path>,
}

impl<'a> TestKind<'a> {
    fn of(test: &'a Test) -> Self {
        let options = &test.options;
        Self {
            args: &options.args,
            checker_args: options.checker_args.as_deref(),
            rules: options.rules.and_then(|rules| serde_json::to_string(&rules).ok()),
            exit: options.exit.as_ref(),
            files: options.files.as_deref(),
        }
    }
}

/// Whether made-up inputs may be run as `test` is. A test of how a program refuses its arguments or its input is
/// no model for a valid input.
pub fn is_model(problem: &Problem, test: &Test) -> bool {
    problem.check.criteria(&test.options).exit.allows(0)
        && test.answer_in_spec().is_none_or(|answer| !answer.is_empty())
}

impl InputTemplate {
    /// Fails unless `new_test`, which `flag` would write, gets the options that the inputs are tried with.
    pub fn require_fit(&self, new_test: &Test, flag: &str) -> Result<()> {
        if self.fits_new_test {
            return Ok(());
        }
        let message = format!("a test saved as {} would not get the options that the other tests have", new_test.name);
        Err(Error::input(message)
            .help(format!("let the `names` of their [[tests]] entry match it, or leave out `{flag}`")))
    }

    /// Takes the options of `new_test`, the test that `--save` would write, if some real test has them
    /// too. Otherwise it takes those that most tests have.
    pub fn choose(problem: &Problem, new_test: &Test) -> Result<Self> {
        let models = || problem.tests.iter().filter(|test| is_model(problem, test));
        let mut tests_of_kind: HashMap<TestKind<'_>, usize> = HashMap::new();
        for test in models() {
            *tests_of_kind.entry(TestKind::of(test)).or_default() += 1;
        }
        let new_kind = TestKind::of(new_test);
        let like_new_test = models().find(|test| TestKind::of(test) == new_kind);
        // Of equally common kinds this gives the last, and samples come first.
        let commonest = || models().max_by_key(|test| tests_of_kind[&TestKind::of(test)]);
        let model = like_new_test.or_else(commonest).unwrap_or(new_test);

        let mut warning = None;
        if tests_of_kind.len() > 1 {
            let has_own_criteria = models().any(|test| {
                test.options.exit.is_some() || (test.options.rules.is_some() && test.options.checker_args.is_none())
            });
            let what = if has_own_criteria { "`args`, files or checks" } else { "`args`, `checker_args` or files" };
            warning = Some(format!("the tests differ in their {what}; new inputs get those of {}", model.name));
        }
        Ok(Self {
            data: TestData::template_like(model)?,
            model: model.name.clone(),
            warning,
            fits_new_test: TestKind::of(model) == new_kind,
        })
    }
}
