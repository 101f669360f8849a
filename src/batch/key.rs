//! All that a test's result depends on. A result is stored under its [`ResultKey`], so whatever is
//! missing here is a way to keep a stale mark.
//!
//! The keys are built by taking the problem's structs apart without `..`. A new field therefore does
//! not compile until someone decides here whether it counts. `tests/e2e/staleness.rs` changes each part.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use crate::compare::CompareRules;
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::{InheritedLimit, Protection, RunLimits};
use crate::judge::Judge;
use crate::problem::{
    CheckConfig, ExitCodes, IoFiles, LimitTable, Limits, Problem, ProgramRef, Protocol, ScoreUnit, Test, TestOptions,
};
use crate::program::{Language, Source, Toolchains};
use crate::store::Digest;
use crate::text::TextEncoding;

/// The time limit under which a package's solutions are timed, to derive the real limit from them.
pub const TIMING_LIMIT: Duration = Duration::from_secs(30);

/// Everything that the result of one solution on one test depends on.
#[derive(Serialize)]
pub struct ResultKey<'a> {
    pub submission: &'a SubmissionKey<'a>,
    pub test: &'a TestKey,
    /// The limits as they hold for this test and this language, after flags, groups and allowances.
    pub limits: Limits,
}

/// The part of a [`ResultKey`] that is the same for all tests of a submission.
#[derive(Serialize)]
pub struct SubmissionKey<'a> {
    pansa_version: &'static str,
    /// A hash of the solution's files with the grader's, its language's row, and the installed toolchain.
    solution: String,
    check: &'a CheckKey,
    machine: &'a MachineKey,
    keeps_remarks: bool,
    /// The tests' keys, which are no part of this key.
    #[serde(skip)]
    pub(super) tests: &'a [TestKey],
}

/// The parts of the keys that come from the problem, and so are worked out once for all submissions.
#[derive(Serialize)]
pub struct ProblemKey {
    pub check: CheckKey,
    machine: MachineKey,
    keeps_remarks: bool,
    /// One for each of the problem's tests.
    pub tests: Vec<TestKey>,
}

/// How outputs are checked. It is the same on every machine.
#[derive(Serialize)]
pub struct CheckKey {
    rules: CompareRules,
    checker: Option<CheckingProgramKey>,
    interactor: Option<CheckingProgramKey>,
    protocol: Protocol,
    args: Vec<String>,
    further_passes: u32,
    score_unit: ScoreUnit,
    checker_limits: RunLimits,
    io_files: IoFiles,
    /// It is left out where none is named, so that the fingerprints of such problems stay as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    test_encoding: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    never: Vec<String>,
    #[serde(skip_serializing_if = "ExitCodes::is_default")]
    exit: ExitCodes,
}

/// Hashes of a checker's or an interactor's files, and of the commands that build and run it.
#[derive(Serialize)]
struct CheckingProgramKey {
    source: String,
    language: String,
}

/// What is particular to this machine.
#[derive(Serialize)]
struct MachineKey {
    isolation: Vec<Protection>,
    inherited_limits: Vec<InheritedLimit>,
    /// For the checker and the interactor, a hash that covers the installed toolchain.
    checking_program_builds: Vec<String>,
}

/// One test. Its name does not count, so two tests that are alike in all else share a result.
#[derive(Serialize)]
pub struct TestKey {
    /// A hash that stands for its input, its answer and its `.files` folder.
    pub files: String,
    args: Vec<String>,
    checker_args: Option<Vec<String>>,
    rules: Option<CompareRules>,
    /// A checker's score of zero is a failure only on a test that is worth something.
    has_no_points: bool,
    /// More of a visible test's input is kept as evidence.
    visible: bool,
    // The rest are left out where they are not used, so that the fingerprints of such problems stay as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    never: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<ExitCodes>,
    /// The texts of a case are decoded as the spec is, and its failure is searched for a near miss.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_case: bool,
}

/// How to tell that a test's files are unchanged.
#[derive(Clone, Copy)]
pub enum TestIdentity {
    /// By reading them. That holds in any copy of the problem, on any machine.
    Contents,
    /// By their inode numbers, sizes and times of change. That is quick even for gigabytes of tests.
    Inodes,
}

impl<'a> SubmissionKey<'a> {
    pub fn new(problem: &'a ProblemKey, source: &Source, toolchains: &Toolchains) -> Result<Self> {
        let ProblemKey { check, machine, keeps_remarks, tests } = problem;
        Ok(Self {
            pansa_version: env!("CARGO_PKG_VERSION"),
            solution: toolchains.run_key(source)?.hex(),
            check,
            machine,
            keeps_remarks: *keeps_remarks,
            tests,
        })
    }

    /// The key of this submission's result on the test with that index.
    pub fn of_test(&self, index: usize, limits: Limits) -> ResultKey<'_> {
        ResultKey { submission: self, test: &self.tests[index], limits }
    }
}

impl ProblemKey {
    pub fn new(judge: &Judge<'_>, identity: TestIdentity) -> Result<Self> {
        let Problem {
            check,
            io_files,
            // That of sources counts through their decoded text.
            encodings,
            tests,
            limits,
            // Its files are part of each solution's source.
            grader: _,
            // These are part of each solution's source too: of its commands, its files and its refusal.
            builds: _,
            // These count through each test's limits and options. Scores are never stored, but worked out anew.
            groups: _,
            settings: _,
            // This decides which of a student's files is judged, and not how it fares.
            grading_rules: _,
            // These count through `keeps_remarks`.
            solutions: _,
            // These make or check the tests, and do not take part in judging on them.
            reference: _,
            validators: _,
            input: _,
            recipes: _,
            refusals: _,
            generators: _,
            // These only name, describe or locate the problem.
            id: _,
            title: _,
            published_at: _,
            dir: _,
            spec_path: _,
            tests_dir: _,
            origin: _,
            cache_entries: _,
            warnings: _,
            skipped: _,
            coverage: _,
            lacks_checker: _,
        } = judge.problem;
        let LimitTable {
            // The jury programs' limits are taken below.
            tools: _,
            // These count through the limits in each `ResultKey`.
            flags: _,
            languages: _,
            all: _,
            allowance: _,
            // These count through each solution's source, which holds its compile time and its refusal.
            source: _,
            compile: _,
        } = limits;
        Ok(Self {
            tests: tests.iter().map(|test| TestKey::new(test, identity)).collect::<Result<_>>()?,
            check: CheckKey::new(check, limits.for_jury_programs(), io_files, encodings.tests, judge.toolchains)?,
            machine: MachineKey::new(check, judge.toolchains)?,
            keeps_remarks: keeps_remarks(judge.problem),
        })
    }
}

/// Whether results keep all that the checker said. They do only where `[solutions]` expects certain words.
pub fn keeps_remarks(problem: &Problem) -> bool {
    problem.solutions.iter().flat_map(|solution| &solution.rules).any(|rule| rule.message.is_some())
}

impl CheckKey {
    pub fn of(judge: &Judge<'_>) -> Result<Self> {
        let Problem { check, limits, io_files, encodings, .. } = judge.problem;
        Self::new(check, limits.for_jury_programs(), io_files, encodings.tests, judge.toolchains)
    }

    fn new(
        check: &CheckConfig,
        checker_limits: RunLimits,
        io_files: &IoFiles,
        test_encoding: TextEncoding,
        toolchains: &Toolchains,
    ) -> Result<Self> {
        // A hint is added to a result after it is stored.
        let CheckConfig { rules, never, exit, hint: _, checker, interactor, protocol, args, further_passes, score } =
            check;
        let key_of = |program: &Option<ProgramRef>| -> Result<Option<CheckingProgramKey>> {
            let Some(program) = program else { return Ok(None) };
            let source = toolchains.jury_program_source(program)?;
            Ok(Some(CheckingProgramKey { source: source.digest()?.hex(), language: language_hash(&source.language)? }))
        };
        Ok(Self {
            rules: *rules,
            checker: key_of(checker)?,
            interactor: key_of(interactor)?,
            protocol: *protocol,
            args: args.clone(),
            further_passes: *further_passes,
            score_unit: score.unwrap_or_default(),
            checker_limits,
            io_files: io_files.clone(),
            test_encoding: test_encoding.key(),
            never: never.clone(),
            exit: exit.clone(),
        })
    }
}

/// A hash of how a language builds and runs programs. It is the same on every machine with that row.
pub fn language_hash(language: &Language) -> Result<String> {
    #[derive(Serialize)]
    struct Commands<'a> {
        compile: Vec<&'a String>,
        run: &'a [String],
        env: &'a BTreeMap<String, String>,
    }
    // A machine that lacks static libraries builds without the optional flags, to the same effect.
    let compile = language.compile.iter().filter(|word| !language.optional_flags.contains(word)).collect();
    Ok(Digest::of(&Commands { compile, run: &language.run, env: &language.env })?.hex())
}

impl MachineKey {
    fn new(check: &CheckConfig, toolchains: &Toolchains) -> Result<Self> {
        // Which protections hold is known only once a sandbox has started.
        if toolchains.host.is_isolating() && toolchains.host.in_force().is_empty() {
            toolchains.require_isolation()?;
        }
        let mut checking_program_builds = Vec::new();
        for program in check.programs() {
            checking_program_builds.push(toolchains.run_key(&toolchains.jury_program_source(program)?)?.hex());
        }
        Ok(Self {
            isolation: toolchains.host.in_force(),
            inherited_limits: InheritedLimit::all(),
            checking_program_builds,
        })
    }
}

impl TestKey {
    pub(super) fn new(test: &Test, identity: TestIdentity) -> Result<Self> {
        let Test { name: _, input, answer, case, visible, options } = test;
        // `files` counts by its contents and `points` by `has_no_points`. No validator runs while judging.
        // `title` and `hint` are added to a result after it is stored.
        let TestOptions {
            args,
            checker_args,
            rules,
            never,
            exit,
            files: _,
            points: _,
            validator_args: _,
            skips_validation: _,
            is_answer_unknown,
            title: _,
            hint: _,
        } = &**options;

        let mut files = Digest::default();
        match identity {
            // All cases are in one file, whose inode does not tell them apart.
            TestIdentity::Inodes if case.is_none() => {
                for path in [input].into_iter().chain(answer) {
                    files.add(inode_hash(path)?);
                }
            }
            TestIdentity::Contents | TestIdentity::Inodes => {
                for contents in [test.read_raw_input()?, test.read_answer()?] {
                    files.add_blob(&contents).cannot("read", input)?;
                }
                files.add(published_options(options));
            }
        }
        if *is_answer_unknown {
            files.add("the answer is unknown");
        }
        for (name, contents) in test.read_files()? {
            files.add(name).add_blob(&contents).cannot("read", input)?;
        }
        Ok(Self {
            files: files.hex(),
            args: args.clone(),
            checker_args: checker_args.clone(),
            rules: *rules,
            has_no_points: options.has_no_points(),
            visible: *visible,
            never: never.clone(),
            exit: exit.clone(),
            is_case: case.is_some(),
        })
    }
}

/// Changes whenever the file does. Unlike the time of the last write, the time of change cannot be set back.
pub(super) fn inode_hash(path: &Path) -> Result<String> {
    #[derive(Serialize)]
    struct Inode {
        number: u64,
        size: u64,
        changed_seconds: i64,
        changed_nanoseconds: i64,
    }
    let file = path.metadata().cannot("read", path)?;
    let inode = Inode {
        number: file.ino(),
        size: file.len(),
        changed_seconds: file.ctime(),
        changed_nanoseconds: file.ctime_nsec(),
    };
    Ok(Digest::of(&inode)?.hex())
}

/// A test's options as text, like `(["-v"], None, false)`. Gradebooks publish `tests_sha256`, which
/// is made from the tests' hashes, so this form is fixed.
fn published_options(options: &TestOptions) -> String {
    let list = |words: &[String]| {
        let quoted: Vec<String> = words.iter().map(|word| serde_json::Value::from(word.as_str()).to_string()).collect();
        format!("[{}]", quoted.join(", "))
    };
    let checker_args = match &options.checker_args {
        Some(args) => format!("Some({})", list(args)),
        None => "None".to_owned(),
    };
    format!("({}, {checker_args}, {})", list(&options.args), options.has_no_points())
}
