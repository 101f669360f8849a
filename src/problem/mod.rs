//! A problem: its tests, limits, way of checking and programs.

mod bundled;
mod cases;
mod groups;
mod limits;
mod locate;
mod names;
mod recipes;
mod spec;
mod submission;

use std::path::PathBuf;

use crate::input::Description;
pub use bundled::{bundled_files, bundled_ids, embedded_files};
pub use cases::{MAX_TEST_SIZE, Test, is_test_file, test_order};
pub use groups::{Group, Scoring};
pub use limits::{LimitTable, Limits, Overrides};
pub use locate::Finder;
pub use names::{SPEC_FILE, matcher};
pub use recipes::{Maker, Recipe};
use serde::Deserialize;
pub use submission::Submission;

use crate::compare::Rules;
use crate::diagnostic::{Error, Result};
use crate::store::Entry;
use crate::verdict::Verdict;

#[derive(Default)]
pub struct Problem {
    /// Its folder's name.
    pub id: String,
    pub title: Option<String>,
    pub source: Option<String>,
    pub dir: PathBuf,
    pub tests_dir: PathBuf,
    /// The read-only copy of a bundled problem.
    pub bundled: Option<Entry>,
    pub limits: LimitTable,
    pub check: Check,
    pub reference: Option<Named>,
    pub validator: Option<Named>,
    pub input: Option<Description>,
    /// Each with the overall verdicts that it may get.
    pub solutions: Vec<(Named, Vec<Verdict>)>,
    pub recipes: Vec<Recipe>,
    pub groups: Vec<Group>,
    pub submission: Submission,
    pub tests: Vec<Test>,
}

/// A program that the spec names. That it is missing matters only to a command that needs it,
/// since a problem is often handed out without its solutions.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub path: Result<PathBuf>,
}

pub enum Check {
    Compare(Rules),
    Program(Named, Protocol),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
}

impl Default for Check {
    fn default() -> Self {
        Self::Compare(Rules::default())
    }
}

impl Problem {
    /// Fails unless there are tests, and every one has its input and its answer.
    pub fn require_tests(&self) -> Result<()> {
        let generate = "run `pansa gen` to write it";
        let present: std::collections::HashSet<String> =
            self.tests.iter().map(|test| test.name.to_lowercase()).collect();
        if let Some(recipe) = self.recipes.iter().find(|recipe| !present.contains(&recipe.test.to_lowercase())) {
            let path = self.tests_dir.join(format!("{}.in", recipe.test));
            return Err(Error::input(format!("the generated test {} is missing", path.display())).help(generate));
        }
        if self.tests.is_empty() {
            return Err(Error::input(format!("there are no tests in {}", self.tests_dir.display()))
                .help("add NAME.in, with its answer in NAME.ans or NAME.out"));
        }
        match self.tests.iter().find(|test| test.answer.is_none()) {
            Some(test) => {
                let answer = test.input.with_extension("ans");
                let remedy =
                    if self.reference.is_some() { generate.to_owned() } else { format!("write {}", answer.display()) };
                Err(Error::input(format!("{} has no answer file", test.input.display())).help(remedy))
            }
            None => Ok(()),
        }
    }

    /// The groups that narrow the input of the test with this name.
    pub fn narrowing_groups(&self, test: &str) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| !group.ranges.is_empty() && group.includes(test))
    }

    /// The real paths that are the problem's and not a student's, whose files are in `folder`.
    pub fn own_paths(&self, folder: &std::path::Path) -> Vec<PathBuf> {
        let checker = if let Check::Program(checker, _) = &self.check { Some(checker) } else { None };
        let named = self
            .reference
            .iter()
            .chain(&self.validator)
            .chain(checker)
            .chain(self.solutions.iter().map(|it| &it.0))
            .chain(self.recipes.iter().filter_map(Recipe::program));
        let paths = named.filter_map(|program| program.path.as_ref().ok()).chain([&self.dir, &self.tests_dir]);
        paths.filter_map(|path| path.canonicalize().ok()).filter(|path| !folder.starts_with(path)).collect()
    }

    pub fn require_reference(&self) -> Result<&Named> {
        self.reference.as_ref().ok_or_else(|| {
            Error::input(format!("{} has no reference solution", self.id))
                .help(format!("name one in {SPEC_FILE}, as `reference = \"solutions/reference.py\"`"))
        })
    }

    pub fn require_writable(&self) -> Result<()> {
        match self.bundled {
            Some(_) => Err(Error::input(format!("{} is bundled with pansa, and read-only", self.id))
                .help(format!("copy it out with `pansa new DIR --from {}`", self.id))),
            None => Ok(()),
        }
    }

    pub fn statement(&self) -> Result<Option<String>> {
        let path = names::child(&self.dir, "statement.md")?;
        path.map(|path| crate::text::read_text(&path, crate::units::MIB)).transpose()
    }
}
