//! A problem: its tests, limits, way of checking and programs.

mod allowance;
pub mod bundled;
mod cases;
mod check;
mod groups;
mod interface;
mod limits;
mod names;
mod options;
mod recipes;
mod solutions;
pub mod spec;
mod submission;

use std::path::PathBuf;

pub use allowance::Allowance;
pub use bundled::{bundled_files, bundled_ids, embedded_files};
pub use cases::{
    MAX_TEST_SIZE, MAX_TESTS, Test, has_extension, has_inputs, has_inputs_below, is_test_file, is_test_name,
    test_files, test_order,
};
pub use check::{CheckConfig, Protocol, ScoreUnit};
pub use groups::{Group, GroupPolicy, Passing, Scoring};
pub use interface::{Grader, IoFiles};
pub use limits::{LimitOverrides, LimitTable, Limits, TOOL_LIMITS};
pub use names::{Patterns, SPEC_FILE, child};
pub use options::TestOptions;
pub use recipes::{Recipe, RecipeKind};
pub use solutions::{Rule, Solution};
pub use submission::SubmissionRules;

use crate::diagnostic::{Error, Result};
use crate::input::Description;
use crate::store::CacheEntry;

#[derive(Default)]
pub struct Problem {
    /// Its folder's name.
    pub id: String,
    pub title: Option<String>,
    pub source: Option<String>,
    pub dir: PathBuf,
    pub tests_dir: PathBuf,
    pub origin: ProblemOrigin,
    /// Keeps its files in the cache.
    pub held: Vec<CacheEntry>,
    pub limits: LimitTable,
    pub check: CheckConfig,
    pub files: IoFiles,
    pub grader: Grader,
    pub reference: Option<ProgramRef>,
    pub validators: Vec<(ProgramRef, Protocol)>,
    pub input: Option<Description>,
    pub solutions: Vec<Solution>,
    pub recipes: Vec<Recipe>,
    pub groups: Vec<Group>,
    pub submission: SubmissionRules,
    pub tests: Vec<Test>,
    pub settings: Vec<options::Setting>,
    /// For whoever uses it, such as how its time limit came about.
    pub warnings: Vec<String>,
    /// What `verify` cannot try.
    pub skipped: Vec<String>,
}

#[derive(Default, PartialEq, Eq)]
pub enum ProblemOrigin {
    #[default]
    Folder,
    Bundled,
    /// A stranger's folder or zip, at this path.
    Package(PathBuf),
}

/// A program that the spec names. That it is missing matters only to a command that needs it,
/// since a problem is often handed out without its solutions.
#[derive(Clone)]
pub struct ProgramRef {
    pub name: String,
    pub path: Result<PathBuf>,
    /// Instead of going by its name.
    pub language: Option<String>,
    /// The real folder outside of which it may use no file.
    pub within: Option<PathBuf>,
}

impl ProgramRef {
    pub fn at(path: &std::path::Path) -> Self {
        Self { name: path.to_string_lossy().into_owned(), path: Ok(path.to_owned()), language: None, within: None }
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
        match self.tests.iter().find(|test| test.answer.is_none() && self.check.is_one_way()) {
            Some(test) => {
                let answer = test.input.with_extension("ans");
                let remedy =
                    if self.reference.is_some() { generate.to_owned() } else { format!("write {}", answer.display()) };
                Err(Error::input(format!("{} has no answer file", test.input.display())).help(remedy))
            }
            None => Ok(()),
        }
    }

    /// One that is yet to be written.
    pub fn new_test(&self, name: &str) -> Test {
        let mut test = Test::new(name.to_owned(), self.tests_dir.join(format!("{name}.in")), None);
        self.settings.iter().for_each(|setting| setting.apply(&mut test));
        test
    }

    /// The groups that narrow the input of the test with this name.
    pub fn narrowing_groups(&self, test: &str) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| !group.ranges.is_empty() && group.patterns.matches(test))
    }

    /// The most generous of those of the test's groups. Each group then holds the run to its own.
    pub fn limits_of(&self, test: &str, language: &str) -> Limits {
        let has_own = self.groups.iter().any(|group| group.limits.is_some());
        let groups = self.groups.iter().filter(|group| has_own && group.patterns.matches(test));
        let each = groups.map(|group| self.limits.in_group(group.limits.as_ref(), language));
        each.reduce(Limits::widened).unwrap_or_else(|| self.limits.of(language))
    }

    /// The most that any test allows.
    pub fn widest_limits(&self, language: &str) -> Limits {
        let each = self.tests.iter().map(|test| self.limits_of(&test.name, language));
        each.reduce(Limits::widened).unwrap_or_else(|| self.limits.of(language))
    }

    /// Whether a solution just turns stdin into stdout.
    pub fn is_a_filter(&self) -> bool {
        self.check.is_one_way() && self.files == IoFiles::default()
    }

    /// Every folder that holds files of its own.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.dir, &self.tests_dir].into_iter().chain(self.package())
    }

    pub fn package(&self) -> Option<&PathBuf> {
        if let ProblemOrigin::Package(path) = &self.origin { Some(path) } else { None }
    }

    /// The real paths that are the problem's and not a student's, whose files are in `folder`.
    pub fn own_paths(&self, folder: &std::path::Path) -> Vec<PathBuf> {
        let named = (self.reference.iter().chain(self.check.programs()).chain(self.grader.folders.values()))
            .chain(self.validators.iter().map(|it| &it.0))
            .chain(self.solutions.iter().map(|it| &it.program))
            .chain(self.recipes.iter().filter_map(Recipe::program));
        let paths = named.filter_map(|program| program.path.as_ref().ok()).chain(self.folders());
        paths.filter_map(|path| path.canonicalize().ok()).filter(|path| !folder.starts_with(path)).collect()
    }

    pub fn require_reference(&self) -> Result<&ProgramRef> {
        self.reference.as_ref().ok_or_else(|| {
            Error::input(format!("{} has no reference solution", self.id))
                .help(format!("name one in {SPEC_FILE}, as `reference = \"solutions/reference.py\"`"))
        })
    }

    pub fn require_writable(&self) -> Result<()> {
        match &self.origin {
            ProblemOrigin::Bundled => Err(Error::input(format!("{} is bundled with pansa, and read-only", self.id))
                .help(format!("copy it out with `pansa new DIR --from {}`", self.id))),
            ProblemOrigin::Package(path) => {
                Err(Error::input(format!("{} is a package, and read-only", path.display()))
                    .help("make a problem of your own from it with `pansa import PACKAGE DIR`"))
            }
            ProblemOrigin::Folder => Ok(()),
        }
    }

    pub fn statement(&self) -> Result<Option<String>> {
        let path = names::child(&self.dir, "statement.md")?;
        path.map(|path| crate::text::read_text(&path, crate::units::MIB)).transpose()
    }
}
