//! Supplies what a package leaves out: generated tests, and a time limit. Both are kept in the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::generate::{self, GenerateScope, Reuse};
use super::made_tests::TestSetMaker;
use super::{Context, time_limit};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::{Draft, TimeLimitRule};
use crate::locate::FoundProblem;
use crate::problem::{Problem, ProgramRef};
use crate::program::{Source, Toolchains};
use crate::store::Digest;
use crate::units::Time;

/// Which of a package's own programs a command is going to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgramsNeeded {
    /// Only what it takes to judge somebody else's solution.
    CheckerOnly,
    /// The same, for a command that can do without the tests that pansa would have to make from a validator.
    WithoutMadeTests,
    /// Its validators and solutions too. Those that cannot run on this machine are left out, and named.
    All,
}

/// Makes a package ready to judge on. A native problem is ready as it is.
pub fn complete(context: Context<'_>, found: &mut FoundProblem, needed: ProgramsNeeded) -> Result<()> {
    let FoundProblem { problem, draft: Some(draft), .. } = found else { return Ok(()) };
    let has_time_flag = problem.limits.flags.time.is_some();
    let timing = if has_time_flag { None } else { draft.timing.clone() };

    if let Some(sources) = &draft.test_sources {
        if needed == ProgramsNeeded::WithoutMadeTests {
            return Ok(());
        }
        TestSetMaker::new(context.toolchains, problem, sources).recall_or_make(context)?.give_to(problem);
    }
    if needed == ProgramsNeeded::All || timing.is_some() {
        drop_programs_that_cannot_run(context.toolchains, problem, draft);
    }
    if problem.check.reference_gives_answers() && problem.tests.iter().any(|test| test.answer.is_none()) {
        let generated = generate_missing(context, problem, draft);
        generated.map_err(|error| if problem.reference.is_none() { with_skipped(error, problem) } else { error })?;
    }
    if let Some(timing) = timing {
        let derived = time_limit::derive(context, problem, &timing).map_err(|error| with_skipped(error, problem))?;
        problem.warnings.push(format!(
            "{} stores no time limit; it is {} here: {} times the jury's {}, rounded up",
            problem.id,
            Time(derived.limit),
            timing.multiplier,
            Time(derived.slowest)
        ));
        // A command that runs all of the package's programs names those that it cannot run anyway.
        if needed != ProgramsNeeded::All {
            warn_of_untimed_solutions(problem, &timing);
        }
    }
    Ok(())
}

/// Adds the parts of a package that were left out to an error that says that something is missing.
fn with_skipped(error: Error, problem: &Problem) -> Error {
    if problem.skipped.is_empty() || !error.output.is_empty() {
        return error;
    }
    let lines: Vec<String> = problem.skipped.iter().map(|what| format!("skipped {what}")).collect();
    error.output(lines.join("\n"))
}

/// Warns of the solutions that a derived time limit should allow for, but that could not be timed.
fn warn_of_untimed_solutions(problem: &mut Problem, timing: &TimeLimitRule) {
    let mut untimed: BTreeSet<&str> = timing.solutions.iter().map(|(name, _)| name.as_str()).collect();
    untimed.retain(|name| problem.solutions.iter().all(|solution| solution.program.name != *name));
    if !untimed.is_empty() {
        let names = Vec::from_iter(untimed).join(", ");
        problem.warnings.push(format!("that limit may be too low, since pansa cannot run {names} here"));
    }
}

/// Leaves out the solutions and validators that cannot be read or whose language is not installed.
fn drop_programs_that_cannot_run(toolchains: &Toolchains, problem: &mut Problem, draft: &mut Draft) {
    let own_folder = format!("{}/", problem.dir.display());
    let mut obstacles: Vec<(String, String)> = Vec::new();
    let mut try_program = |program: &ProgramRef, source: Result<Source>| {
        if let Err(error) = source.and_then(|source| toolchains.run_key(&source)) {
            obstacles.push((program.name.clone(), error.message.replace(&own_folder, "")));
        }
    };
    for solution in &problem.solutions {
        try_program(&solution.program, toolchains.solution_source(&solution.program, problem));
    }
    for validator in &problem.validators {
        try_program(&validator.program, toolchains.jury_program_source(&validator.program));
    }

    // A reference that has answers to make is still needed, and then its error is the one to show.
    let needs_reference = problem.tests.iter().any(|test| test.answer.is_none());
    for (name, why) in obstacles {
        let is_validator = problem.validators.iter().any(|validator| validator.program.name == name);
        let role = if is_validator { "the validator " } else { "" };
        problem.skipped.push(format!("{role}{name}: {why}"));
        problem.solutions.retain(|solution| solution.program.name != name);
        problem.validators.retain(|validator| validator.program.name != name);
        if !needs_reference {
            problem.reference.take_if(|reference| reference.name == name);
        }
        draft.remove_program(&name);
    }
}

/// All that a package's generated tests depend on.
#[derive(Serialize)]
struct GeneratedTestsKey<'a> {
    /// The folder that holds the package's translated spec and programs, which is named after its contents.
    spec_folder: &'a OsStr,
    stated_hashes: &'a BTreeMap<String, String>,
    /// Each test that lacks its answer, and the hash of its input unless that is to be generated too.
    unanswered: Vec<(&'a str, Option<String>)>,
}

fn generated_tests_key(problem: &Problem, draft: &Draft) -> Result<Digest> {
    let mut unanswered = Vec::new();
    for test in problem.tests.iter().filter(|test| test.answer.is_none()) {
        let mut input_hash = None;
        if test.input.exists() {
            let input = Blob::open(&test.input).cannot("read", &test.input)?;
            input_hash = Some(Digest::of_file(&input).cannot("read", &test.input)?.hex());
        }
        unanswered.push((test.name.as_str(), input_hash));
    }
    Digest::of(&GeneratedTestsKey { spec_folder: problem.dir.as_os_str(), stated_hashes: &draft.hashes, unanswered })
}

/// Points the tests that lack files at generated ones in the cache, and generates those if need be.
fn generate_missing(context: Context<'_>, problem: &mut Problem, draft: &mut Draft) -> Result<()> {
    let cache = &context.toolchains.cache;
    let key = generated_tests_key(problem, draft)?;
    let file_in = |folder: &Path, name: &str, extension: &str| folder.join(format!("{name}.{extension}"));
    let without_input: Vec<usize> =
        (0..problem.tests.len()).filter(|&test| !problem.tests[test].input.exists()).collect();

    let entry = match cache.find(&key) {
        Some(entry) => entry,
        None => {
            drop_programs_that_cannot_run(context.toolchains, problem, draft);
            for &index in &without_input {
                let test = &mut problem.tests[index];
                test.input = file_in(&problem.tests_dir, &test.name, "in");
            }
            cache.store_files(&key, &generate_files(context, problem, draft)?)?
        }
    };
    for &index in &without_input {
        let test = &mut problem.tests[index];
        test.input = file_in(&entry.path, &test.name, "in");
    }
    for test in &mut problem.tests {
        test.answer.get_or_insert_with(|| file_in(&entry.path, &test.name, "ans"));
    }
    problem.cache_entries.push(entry);
    Ok(())
}

/// The missing files by their paths below the tests' folder, each held to the hash that the package states.
fn generate_files(context: Context<'_>, problem: &Problem, draft: &Draft) -> Result<Vec<(PathBuf, Blob)>> {
    let mut files = Vec::new();
    for change in generate::prepare(context, problem, GenerateScope::MissingOnly, Reuse::Nothing)?.changes {
        let name = change.path.strip_prefix(&problem.tests_dir).unwrap_or(&change.path).to_owned();
        if let Some(stated) = draft.hashes.get(&*name.to_string_lossy()) {
            let actual = Digest::of_file(&change.contents).failed_to("read a generated test")?.hex();
            if !stated.eq_ignore_ascii_case(&actual) {
                let message =
                    format!("{} of {} came out with another hash than the package states", name.display(), problem.id);
                return Err(Error::judge(message).help("if the problem was changed on purpose, remove its hash.json"));
            }
        }
        files.push((name, change.contents));
    }
    Ok(files)
}
