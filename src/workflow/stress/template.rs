//! Chooses the options for the inputs that `stress` makes up.
//!
//! `[[tests]]` may give tests arguments, a tolerance or files. A made-up input is in no such entry, and
//! yet it must be judged as the real tests are, or a right solution would seem to fail.

use std::collections::HashMap;

use crate::diagnostic::Result;
use crate::judge::TestData;
use crate::problem::{Problem, Test};

/// The options and files for made-up inputs.
pub struct InputTemplate {
    pub data: TestData,
    /// What the user must be told, if the tests differ so that one had to be chosen.
    pub warning: Option<String>,
    /// Whether the test that `--save` would write gets these options too.
    pub fits_new_test: bool,
}

/// All in which `[[tests]]` or a `.files` folder can make a test's run or its check differ from another's.
#[derive(PartialEq, Eq, Hash)]
struct TestKind<'a> {
    args: &'a [String],
    /// A test's rules of comparison follow from these.
    checker_args: Option<&'a [String]>,
    files: Option<&'a std::path::Path>,
}

impl<'a> TestKind<'a> {
    fn of(test: &'a Test) -> Self {
        let options = &test.options;
        Self { args: &options.args, checker_args: options.checker_args.as_deref(), files: options.files.as_deref() }
    }
}

impl InputTemplate {
    /// Takes the options of `new_test`, the test that `--save` would write, if some real test has them
    /// too. Otherwise it takes those that most tests have.
    pub fn choose(problem: &Problem, new_test: &Test) -> Result<Self> {
        let mut tests_of_kind: HashMap<TestKind<'_>, usize> = HashMap::new();
        for test in &problem.tests {
            *tests_of_kind.entry(TestKind::of(test)).or_default() += 1;
        }
        let new_kind = TestKind::of(new_test);
        let like_new_test = problem.tests.iter().find(|test| TestKind::of(test) == new_kind);
        // Of equally common kinds this gives the last, and samples come first.
        let commonest = || problem.tests.iter().max_by_key(|test| tests_of_kind[&TestKind::of(test)]);
        let model = like_new_test.or_else(commonest).unwrap_or(new_test);

        let mut warning = None;
        if tests_of_kind.len() > 1 {
            warning = Some(format!(
                "the tests differ in their `args`, `checker_args` or files; new inputs get those of {}",
                model.name
            ));
        }
        Ok(Self { data: TestData::template_like(model)?, warning, fits_new_test: TestKind::of(model) == new_kind })
    }
}
