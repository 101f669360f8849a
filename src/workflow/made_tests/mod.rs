//! Makes the tests of a problem that has only the means to make them, once, and keeps them in the cache.
//!
//! `inputs` gathers valid inputs, `answers` has the references answer them, and `coverage` says what came of it.

mod answers;
mod coverage;
mod inputs;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::answers::References;
pub use self::answers::witnesses;
use self::coverage::{Coverage, TestOrigin};
use self::inputs::TestInput;
use super::Context;
use crate::batch::{Batch, Event, Report, ResultStore, SkipPolicy, Submission, TimeLimit};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::TestSources;
use crate::judge::{Judge, MachineLock};
use crate::problem::{Problem, ProgramRef, Test};
use crate::program::{Source, Toolchains};
use crate::store::{CacheEntry, Digest};
use crate::verdict::Verdict;

/// Raise this when the same problem is to get other tests.
const RECIPE_VERSION: u32 = 2;
/// What to keep in mind about a failure on an input that no person has looked at.
pub const LAX_VALIDATOR: &str =
    "if the statement rules this input out, the validator is too lax, and your solution may be right";
const CONTENTS_FILE: &str = "contents.json";

/// A problem's tests in the cache.
pub struct MadeTests {
    entry: CacheEntry,
    contents: MadeContents,
}

#[derive(Serialize, Deserialize)]
struct MadeContents {
    names: Vec<String>,
    /// The tests that have no answer, for want of a reference.
    unanswered: BTreeSet<String>,
    coverage: String,
    warnings: Vec<String>,
    /// The first reference that can be built here.
    reference: Option<String>,
}

/// All that the tests depend on.
#[derive(Serialize)]
struct MadeTestsKey<'a> {
    recipe_version: u32,
    pansa_version: &'a str,
    /// The folder that holds the translated spec and the programs, which is named after its contents.
    spec_folder: &'a std::ffi::OsStr,
    /// The programs that cannot run here. Once one can, it may add tests.
    unusable: Vec<&'a str>,
    stored_files: Vec<(String, String)>,
}

/// Makes the tests of one problem.
pub struct TestSetMaker<'a> {
    problem: &'a Problem,
    sources: &'a TestSources,
    /// The programs that print one input each, with the file that holds its answer.
    single_generators: Vec<(ProgramRef, Option<&'a PathBuf>)>,
    /// The programs that cannot run here, and why.
    unusable: Vec<(String, String)>,
}

impl<'a> TestSetMaker<'a> {
    pub fn new(toolchains: &Toolchains, problem: &'a Problem, sources: &'a TestSources) -> Self {
        let mut single_generators = Vec::new();
        for generator in &sources.single_generators {
            let program = ProgramRef {
                name: generator.program.clone(),
                within: Some(problem.dir.clone()),
                is_quick: true,
                ..ProgramRef::at(&problem.dir.join(&generator.program))
            };
            single_generators.push((program, generator.answer.as_ref()));
        }
        let mut maker = Self { problem, sources, single_generators, unusable: Vec::new() };
        let mut unusable = Vec::new();
        for program in maker.generators().chain(maker.references()) {
            if let Err(error) = toolchains.jury_program_source(program).and_then(|source| toolchains.run_key(&source)) {
                unusable.push((program.name.clone(), error.message.clone()));
            }
        }
        maker.unusable = unusable;
        maker
    }

    fn can_run(&self, program: &ProgramRef) -> bool {
        self.unusable.iter().all(|(name, _)| *name != program.name)
    }

    fn references(&self) -> impl Iterator<Item = &'a ProgramRef> {
        let programs = self.problem.solutions.iter().map(|solution| &solution.program);
        programs.filter(|program| self.sources.references.contains(&program.name) && self.can_run(program))
    }

    fn has_reference(&self) -> bool {
        self.references().next().is_some()
    }

    fn generators(&self) -> impl Iterator<Item = &ProgramRef> {
        let singles = self.single_generators.iter().map(|(program, _)| program);
        self.problem.generators.iter().chain(singles).filter(|program| self.can_run(program))
    }

    /// The package's own inputs, without those that the user has added.
    fn stored_tests(&self) -> impl Iterator<Item = &'a Test> {
        self.problem.tests.iter().filter(|test| !test.is_users_own())
    }

    fn key(&self) -> Result<Digest> {
        let hash_of = |path: &PathBuf| Blob::open(path).and_then(|file| Digest::of_file(&file)).cannot("read", path);
        let mut stored_files = Vec::new();
        for test in self.stored_tests() {
            for path in test.own_files() {
                stored_files.push((test.name.clone(), hash_of(path)?.hex()));
            }
        }
        for (program, answer) in &self.single_generators {
            let hash = answer.map(hash_of).transpose()?;
            stored_files.push((program.name.clone(), hash.unwrap_or_default().hex()));
        }
        Digest::of(&MadeTestsKey {
            recipe_version: RECIPE_VERSION,
            pansa_version: env!("CARGO_PKG_VERSION"),
            spec_folder: self.problem.dir.as_os_str(),
            unusable: self.unusable.iter().map(|(name, _)| name.as_str()).collect(),
            stored_files,
        })
    }

    /// The tests, if they have been made before.
    pub fn recall(&self, toolchains: &Toolchains) -> Result<Option<MadeTests>> {
        toolchains.cache.find(&self.key()?).map(MadeTests::read).transpose()
    }

    pub fn recall_or_make(&self, context: Context<'_>) -> Result<MadeTests> {
        if let Some(made) = self.recall(context.toolchains)? {
            return Ok(made);
        }
        let files = self.make_files(context)?;
        MadeTests::read(context.toolchains.cache.store_files(&self.key()?, &files)?)
    }

    /// Makes the tests unless they are there. Meanwhile it judges `source` on the stored samples, and gives `show` the result.
    pub fn make_beside_samples(&self, context: Context<'_>, source: &Source, show: impl FnOnce(&Report)) -> Result<()> {
        if self.recall(context.toolchains)?.is_some() {
            return Ok(());
        }
        std::thread::scope(|scope| {
            let maker = scope.spawn(|| self.recall_or_make(context).map(drop));
            // Whatever goes wrong here comes up again when all the tests are run.
            if let Ok(report) = self.judge_samples(context.toolchains, source)
                && !report.tests.is_empty()
                && report.verdict != Verdict::Je
            {
                show(&report);
            }
            maker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn judge_samples(&self, toolchains: &Toolchains, source: &Source) -> Result<Report> {
        let all = &self.problem.tests;
        let tests: Vec<usize> =
            (0..all.len()).filter(|&index| all[index].is_sample() && all[index].answer.is_some()).collect();
        let machine = MachineLock::new(1);
        let judge = Judge::new(self.problem, toolchains, &machine);
        let submission = Submission {
            label: "",
            source,
            tests: &tests,
            skip_policy: SkipPolicy::AfterFirstFailure,
            time_limit: TimeLimit::Stated,
            expectations: None,
            saved_outputs: None,
        };
        Ok(Batch::new(&judge, &ResultStore::Off).judge(&submission, 1, &|_| {})?.report)
    }

    fn make_files(&self, context: Context<'_>) -> Result<Vec<(String, Blob)>> {
        let mut coverage = Coverage::default();
        coverage.warnings.extend(self.unusable.iter().map(|(name, why)| format!("{name} is not used: {why}")));

        let problem = self.problem;
        (context.listener)(Event::Working(&format!("building the programs of {}, which is done once", problem.id)));
        self.build_ahead(context);
        let machine = MachineLock::new(context.jobs);
        let judge = Judge::new(problem, context.toolchains, &machine);
        let references = References::build(&judge, self.references(), &mut coverage)?;
        judge.build_checking_programs()?;
        judge.build_validators()?;
        let inputs = inputs::gather(context, &judge, self, &mut coverage)?;
        let Some(references) = references else {
            coverage.lacks_reference = true;
            for test in &inputs {
                coverage.note_kept(test);
            }
            return self.files_of(inputs, None, coverage);
        };
        let tests = references.answer_all(context, &judge, inputs, &mut coverage)?;
        if tests.is_empty() {
            let error = Error::judge(format!("no test could be made for {}", problem.id));
            return Err(error.output(coverage.describe(self.sources)));
        }
        self.files_of(tests, Some(references.first_name), coverage)
    }

    fn files_of(
        &self,
        tests: Vec<TestInput>,
        reference: Option<String>,
        coverage: Coverage,
    ) -> Result<Vec<(String, Blob)>> {
        let mut names = Vec::new();
        let mut unanswered = BTreeSet::new();
        let mut files = Vec::new();
        for test in tests {
            if test.answer.is_none() {
                unanswered.insert(test.name.clone());
            }
            files.push((format!("{}.in", test.name), test.input));
            files.push((format!("{}.ans", test.name), test.answer.unwrap_or_default()));
            names.push(test.name);
        }
        let description = coverage.describe(self.sources);
        let contents =
            MadeContents { names, unanswered, coverage: description, warnings: coverage.warnings, reference };
        let json = serde_json::to_vec(&contents).failed_to("write to the cache")?;
        files.push((CONTENTS_FILE.to_owned(), Blob::Memory(json)));
        Ok(files)
    }

    fn build_ahead(&self, context: Context<'_>) {
        let Context { toolchains, .. } = context;
        let problem = self.problem;
        let validators = problem.validators.iter().map(|validator| &validator.program);
        let mut sources = Vec::from_iter(self.has_reference().then(|| toolchains.reversing_engine()));
        let jury_programs = validators.clone().chain(self.generators()).chain(problem.check.programs());
        sources.extend(jury_programs.map(|program| toolchains.jury_program_source(program)));
        sources.extend(self.references().map(|program| toolchains.solution_source(program, problem)));
        sources.extend(
            self.references().next().and_then(|first| answers::strict_source(toolchains, first, problem)).map(Ok),
        );
        context.build_ahead(sources);
    }
}

impl MadeTests {
    fn read(entry: CacheEntry) -> Result<Self> {
        let json = std::fs::read(entry.path.join(CONTENTS_FILE)).failed_to("read the cache")?;
        Ok(Self { contents: serde_json::from_slice(&json).failed_to("read the cache")?, entry })
    }

    /// Puts these tests in the place of the package's own. The user's tests come right after the samples.
    pub fn give_to(self, problem: &mut Problem) {
        let MadeContents { names, unanswered, coverage, warnings, reference } = self.contents;
        let mut programs = problem.solutions.iter().map(|solution| &solution.program);
        problem.reference = programs.find(|program| Some(&program.name) == reference.as_ref()).cloned();
        problem.tests.retain(Test::is_users_own);
        for name in names {
            let input = self.entry.path.join(format!("{name}.in"));
            let answer = self.entry.path.join(format!("{name}.ans"));
            let mut test = Test::new(name, input, Some(answer));
            Arc::make_mut(&mut test.options).is_answer_unknown = unanswered.contains(&test.name);
            problem.tests.push(test);
        }
        problem.tests.sort_by_key(|test| !test.is_sample());
        problem.coverage = Some(coverage);
        problem.warnings.extend(warnings);
        problem.cache_entries.push(self.entry);
    }
}

/// A warning, if the solution has failed only on inputs that pansa has drawn. No person has looked at those.
pub fn drawn_input_warning(problem: &Problem, report: &Report) -> Option<String> {
    problem.coverage.as_ref()?;
    let mut failures = report.tests.iter().filter(|test| test.verdict.is_failure()).peekable();
    failures.peek()?;
    if !failures.all(|test| TestOrigin::is_drawn_test(&test.name)) {
        return None;
    }
    Some(format!("it fails only on inputs that pansa drew from the problem's validator; {LAX_VALIDATOR}"))
}
