//! What a program is given for one run.

use std::sync::Arc;

use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::problem::{Problem, Test, TestOptions};

/// An input, its answer and its options, whether they come from files, a generator or the shrinker.
#[derive(Clone, Default)]
pub struct TestData {
    /// The test that it is, or is to become. The name decides which groups' ranges the input must fit.
    pub test_name: Option<String>,
    pub input: Blob,
    /// Without an answer, the program's own output is taken as the answer.
    pub answer: Option<Blob>,
    pub options: Arc<TestOptions>,
    /// What the program finds in its working folder, by relative path.
    pub files: Vec<(String, Blob)>,
}

impl TestData {
    /// Reads a test's input, answer and files.
    pub fn read(test: &Test, problem: &Problem) -> Result<Self> {
        let input = test.read_input(problem.check.ending())?;
        let answer = test.read_answer()?;
        Ok(Self { input, answer: Some(answer), ..Self::without_contents(test)? })
    }

    /// A test's name, options and files, with an empty input and no answer.
    pub fn without_contents(test: &Test) -> Result<Self> {
        Ok(Self {
            test_name: Some(test.name.clone()),
            options: Arc::clone(&test.options),
            files: test.read_files()?,
            ..Self::default()
        })
    }

    /// A template for made-up inputs that are run and checked as `test` is. They belong to no group,
    /// so the ranges and the validator's arguments that narrow `test` do not hold for them.
    pub fn template_like(test: &Test) -> Result<Self> {
        let options = TestOptions { validator_args: Default::default(), points: None, ..(*test.options).clone() };
        Ok(Self { options: Arc::new(options), files: test.read_files()?, ..Self::default() })
    }

    /// The same options and files with another input, whose answer is not known.
    pub fn with_input(&self, input: Blob) -> Self {
        Self {
            test_name: self.test_name.clone(),
            input,
            answer: None,
            options: Arc::clone(&self.options),
            files: self.files.clone(),
        }
    }

    /// Whether a run needs nothing but the input on its stdin.
    pub fn is_input_only(&self) -> bool {
        self.options.args.is_empty() && self.files.is_empty()
    }

    /// The files in the form that a sandbox takes.
    pub(super) fn borrowed_files(&self) -> Vec<(&str, &Blob)> {
        self.files.iter().map(|(name, contents)| (name.as_str(), contents)).collect()
    }
}
