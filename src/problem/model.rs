//! A problem as the rest of pansa sees it, once it has been read and checked.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build_rules::{BuildRules, BuildTool};
use super::check_config::{CheckConfig, Protocol};
use super::encodings::Encodings;
use super::grader::Grader;
use super::groups::Group;
use super::io_files::IoFiles;
use super::limit_table::LimitTable;
use super::limits::Limits;
use super::paths::{self, SPEC_FILE};
use super::program_ref::ProgramRef;
use super::recipes::Recipe;
use super::refusals::Refusal;
use super::solutions::Solution;
use super::submission_rules::SubmissionRules;
use super::test::Test;
use super::test_settings::TestSetting;
use crate::diagnostic::{Error, Result};
use crate::input::{Description, Narrowing};
use crate::store::CacheEntry;
use crate::text::{SmallText, TextFormat, without_html_comments};
use crate::units::MIB;

const GENERATE_HELP: &str = "run `pansa gen` to write it";

/// A programming task, with all that is needed to judge a solution to it.
#[derive(Default)]
pub struct Problem {
    /// The name of the problem's folder.
    pub id: String,
    pub title: Option<String>,
    /// Where the problem was published, as free text.
    pub published_at: Option<String>,
    pub dir: PathBuf,
    /// The file of the spec, if there is one.
    pub spec_path: Option<PathBuf>,
    pub tests_dir: PathBuf,
    pub origin: ProblemOrigin,
    pub encodings: Encodings,
    /// The cache entries that hold the problem's files. The cache does not remove an entry while it is held here.
    pub cache_entries: Vec<CacheEntry>,
    pub limits: LimitTable,
    pub check: CheckConfig,
    pub io_files: IoFiles,
    pub grader: Grader,
    /// What is added to the usual build of a solution, by the name of its language.
    pub builds: BTreeMap<String, BuildRules>,
    /// The solution whose outputs become the tests' answers.
    pub reference: Option<ProgramRef>,
    /// The programs that check the tests' inputs, each with the protocol that it follows.
    pub validators: Vec<ValidatorRef>,
    /// The programs that print a random input when they are given a seed.
    pub generators: Vec<ProgramRef>,
    /// What a valid input looks like.
    pub input: Option<Description>,
    pub solutions: Vec<Solution>,
    pub recipes: Vec<Recipe>,
    /// The inputs and outputs that the validators and the checker must refuse.
    pub refusals: Vec<Refusal>,
    pub groups: Vec<Group>,
    pub grading_rules: SubmissionRules,
    /// The tests that exist, in the order in which they run.
    pub tests: Vec<Test>,
    /// The `[[tests]]` entries. They are already applied to `tests`, and are kept for tests that are added later.
    pub settings: Vec<TestSetting>,
    /// If pansa has made the tests, which kinds it could make, and which it could not.
    pub coverage: Option<String>,
    /// Whether the problem is known to have several right answers, although it has no checker.
    pub lacks_checker: bool,
    /// What a user of the problem should know, such as how its time limit was chosen.
    pub warnings: Vec<String>,
    /// The parts of the problem that `pansa verify` cannot try, each with the reason.
    pub skipped: Vec<String>,
}

/// Where a problem came from, which decides whether pansa may change it.
#[derive(Default, PartialEq, Eq)]
pub enum ProblemOrigin {
    /// A folder of the user's own.
    #[default]
    Folder,
    /// One of the problems inside pansa's binary.
    Bundled,
    /// The folder or zip file at this path, which someone else made and which is not trusted.
    Package(PathBuf),
    /// The folder at this path in a library. It is a package in all but that the user may keep further tests for it.
    Library(PathBuf),
}

/// A validator that the spec names, and the convention by which it accepts an input.
pub struct ValidatorRef {
    pub program: ProgramRef,
    pub protocol: Protocol,
}

impl Problem {
    /// Fails unless there are tests, and every one has its input and its answer.
    pub fn require_tests(&self) -> Result<()> {
        self.require_generated_tests()?;
        // Otherwise a program that prints nothing would be accepted.
        if self.coverage.is_some() && self.tests.iter().all(|test| test.options.is_answer_unknown) {
            let message = format!("{} has neither a stored answer nor a reference that can run here", self.id);
            let help = "give it a sample with `pansa add`, or let `pansa stress` look for crashes and broken limits";
            return Err(Error::input(message).help(help));
        }
        if self.tests.is_empty() {
            return Err(Error::input(format!("there are no tests in {}", self.tests_dir.display()))
                .help("add NAME.in, with its answer in NAME.ans or NAME.out, or a [[cases]] entry"));
        }
        // An interactive or multi-pass problem can be judged without answer files.
        if self.check.is_single_run() {
            self.require_answers()?;
        }
        Ok(())
    }

    fn require_generated_tests(&self) -> Result<()> {
        let present: HashSet<String> = self.tests.iter().map(|test| test.name.to_lowercase()).collect();
        for recipe in &self.recipes {
            if !present.contains(&recipe.test.to_lowercase()) {
                let path = self.input_path(&recipe.test);
                let error = Error::input(format!("the generated test {} is missing", path.display()));
                return Err(error.help(GENERATE_HELP));
            }
        }
        Ok(())
    }

    fn require_answers(&self) -> Result<()> {
        let Some(test) = self.tests.iter().find(|test| test.answer.is_none()) else { return Ok(()) };
        if test.case.is_some() {
            let error = Error::input(format!("{}: the case {} has no answer", test.input.display(), test.name));
            return Err(error.help("give it an `answer`, `exit` or `never`, or let `pansa gen` ask the reference"));
        }
        let help = if self.reference.is_some() {
            GENERATE_HELP.to_owned()
        } else {
            format!("write {}", test.input.with_extension("ans").display())
        };
        Err(Error::input(format!("{} has no answer file", test.input.display())).help(help))
    }

    fn input_path(&self, test: &str) -> PathBuf {
        self.tests_dir.join(format!("{test}.in"))
    }

    /// A test whose files are yet to be written, with the options that the spec gives to its name.
    pub fn new_test(&self, name: &str) -> Test {
        let mut test = Test::new(name.to_owned(), self.input_path(name), None);
        for setting in &self.settings {
            setting.apply(&mut test);
        }
        test
    }

    /// The groups that hold the test with this name, and that narrow the ranges of the input description.
    pub fn narrowing_groups(&self, test: &str) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| !group.narrowings.is_empty() && group.patterns.matches(test))
    }

    /// The description that the test with this name is generated from: the problem's, narrowed by `own` and by its groups.
    pub fn description_for(&self, test: &str, own: &[Narrowing]) -> Result<Description> {
        let description = self.input.as_ref().ok_or_else(|| Error::input("there is no `input` description"))?;
        let of_groups = self.narrowing_groups(test).flat_map(|group| &group.narrowings);
        description.narrowed(&own.iter().chain(of_groups).cloned().collect::<Vec<Narrowing>>())
    }

    /// The limits under which the test with this name runs.
    ///
    /// A test in several groups runs once, under the most generous of their limits. Scoring then compares the
    /// run with each group's own limits.
    pub fn limits_of(&self, test: &str, language: &str) -> Limits {
        if self.groups.iter().all(|group| group.limits.is_none()) {
            return self.limits.of(language);
        }
        self.limits_in(self.groups.iter().filter(|group| group.patterns.matches(test)), language)
    }

    /// The limits under which a test runs that is in these groups.
    pub fn limits_in<'g>(&self, groups: impl Iterator<Item = &'g Group>, language: &str) -> Limits {
        let group_limits = groups.map(|group| self.limits.in_group(group.limits.as_ref(), language));
        group_limits.reduce(Limits::max).unwrap_or_else(|| self.limits.of(language))
    }

    /// The most time, memory and output that any test allows.
    pub fn widest_limits(&self, language: &str) -> Limits {
        let test_limits = self.tests.iter().map(|test| self.limits_of(&test.name, language));
        test_limits.reduce(Limits::max).unwrap_or_else(|| self.limits.of(language))
    }

    /// Lets the numbers of every test have this error, in place of what the problem says.
    pub fn set_tolerance(&mut self, tolerance: f64) -> Result<()> {
        let refusal = |why: &str| Error::input(format!("`--tolerance` cannot be used with {}, which {why}", self.id));
        if self.check.programs().next().is_some() {
            return Err(refusal("has a checker or an interactor of its own"));
        }
        let rules = self.check.rules.with_tolerance(tolerance);
        self.check.rules = rules.ok_or_else(|| refusal("has the mode `exact` or `regex`"))?;
        for test in &mut self.tests {
            if let Some(rules) = test.options.rules.and_then(|rules| rules.with_tolerance(tolerance)) {
                Arc::make_mut(&mut test.options).rules = Some(rules);
            }
        }
        Ok(())
    }

    /// How the tests' files are cleaned before a program sees them.
    pub fn test_format(&self) -> TextFormat {
        TextFormat { encoding: self.encodings.tests, ending: self.check.ending() }
    }

    /// Whether a solution does nothing but turn stdin into stdout, in a single run.
    pub fn uses_only_stdio(&self) -> bool {
        self.check.is_single_run() && self.io_files == IoFiles::default()
    }

    /// What `skipped` says about validators.
    pub fn skipped_validators(&self) -> impl Iterator<Item = &String> {
        self.skipped.iter().filter(|what| what.contains("validator"))
    }

    /// The tools that may build a solution's project, in any language.
    pub fn build_tools(&self) -> impl Iterator<Item = BuildTool> {
        self.builds.values().flat_map(|rules| rules.projects.iter().copied())
    }

    /// Every folder that holds files of the problem.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.dir, &self.tests_dir].into_iter().chain(self.package())
    }

    /// The folder or zip file that the problem was read from, if it is a package.
    pub fn package(&self) -> Option<&PathBuf> {
        match &self.origin {
            ProblemOrigin::Package(path) | ProblemOrigin::Library(path) => Some(path),
            ProblemOrigin::Folder | ProblemOrigin::Bundled => None,
        }
    }

    /// The canonical paths of the problem's programs and folders, which are not a student's to use.
    ///
    /// A path that contains `student_folder` is left out, because the student's own files lie below it.
    pub fn own_paths(&self, student_folder: &Path) -> Vec<PathBuf> {
        let program_paths = self.programs().into_iter().filter_map(|program| program.path.as_ref().ok());
        let mut own = Vec::new();
        for path in program_paths.chain(self.folders()) {
            if let Ok(real) = path.canonicalize()
                && !student_folder.starts_with(&real)
            {
                own.push(real);
            }
        }
        own
    }

    /// Every program that the spec names.
    pub(super) fn programs(&self) -> Vec<&ProgramRef> {
        let mut programs = Vec::new();
        programs.extend(&self.reference);
        programs.extend(self.check.programs());
        programs.extend(self.grader.folders.values());
        programs.extend(self.validators.iter().map(|validator| &validator.program));
        programs.extend(self.solutions.iter().map(|solution| &solution.program));
        programs.extend(&self.generators);
        programs.extend(self.recipes.iter().filter_map(Recipe::program));
        programs
    }

    /// The reference solution, or an error that says how to name one.
    pub fn require_reference(&self) -> Result<&ProgramRef> {
        self.reference.as_ref().ok_or_else(|| {
            Error::input(format!("{} has no reference solution", self.id))
                .help(format!("name one in {SPEC_FILE}, as `reference = \"solutions/reference.py\"`"))
        })
    }

    /// Fails unless the problem is a folder of the user's own, to which pansa may add tests.
    pub fn require_writable(&self) -> Result<()> {
        match &self.origin {
            ProblemOrigin::Bundled => Err(Error::input(format!("{} is bundled with pansa, and read-only", self.id))
                .help(format!("copy it out with `pansa new DIR --from {}`", self.id))),
            ProblemOrigin::Package(path) => {
                Err(Error::input(format!("{} is a package, and read-only", path.display()))
                    .help("make a problem of your own from it with `pansa import PACKAGE DIR`"))
            }
            ProblemOrigin::Library(_) => Err(Error::input(format!("{} is in a library, and read-only", self.id))
                .help("`pansa add` keeps tests of your own for it, and `pansa import ID DIR` copies it out")),
            ProblemOrigin::Folder => Ok(()),
        }
    }

    /// Fails unless a single test may be added. For a library's problem, that goes into a folder of the user's.
    pub fn require_place_for_tests(&self) -> Result<()> {
        if let ProblemOrigin::Library(_) = self.origin { Ok(()) } else { self.require_writable() }
    }

    /// The text of the problem's `statement.md` without its comments, if it has one.
    pub fn statement(&self) -> Result<Option<String>> {
        let Some(path) = paths::find_entry(&self.dir, "statement.md")? else { return Ok(None) };
        let markdown = SmallText::read(&path, MIB, self.encodings.sources)?.text;
        // A comment is a note for the setter, which must not reach the solvers.
        Ok(Some(without_html_comments(&markdown)))
    }
}
