//! Supplies what a package leaves out: generated tests, and a time limit. Both are kept in the cache.

use std::path::{Path, PathBuf};

use super::generate::{self, Scope};
use super::{Context, timing};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::Draft;
use crate::locate::FoundProblem;
use crate::problem::{Problem, ProgramRef};
use crate::program::{Source, Toolchains};
use crate::store::Digest;
use crate::units::Time;

/// With `for_jury`, it leaves out the solutions and validators that cannot run here, and says so.
pub fn complete(context: Context<'_>, found: &mut FoundProblem, for_jury: bool) -> Result<()> {
    let FoundProblem { problem, draft: Some(draft) } = found else { return Ok(()) };
    if for_jury {
        prune(context.toolchains, problem, draft);
    }
    if problem.check.has_answers() && problem.tests.iter().any(|test| test.answer.is_none()) {
        generate_missing(context, problem, draft)?;
    }
    if let Some(timing) = draft.timing.clone().filter(|_| problem.limits.flags.time.is_none()) {
        prune(context.toolchains, problem, draft);
        let (limit, slowest) = timing::derive(context, problem, &timing)?;
        problem.limits.all.time = Some(Time(limit));
        problem.warnings.push(format!(
            "{} stores no time limit; it is {} here: {} times the jury's {}, rounded up",
            problem.id,
            Time(limit),
            timing.multiplier,
            Time(slowest)
        ));
    }
    Ok(())
}

fn prune(toolchains: &Toolchains, problem: &mut Problem, draft: &mut Draft) {
    let obstacle = |program: &ProgramRef, source: Result<Source>| {
        let error = source.and_then(|source| toolchains.run_key(&source)).err()?;
        Some((program.name.clone(), error.message.replace(&format!("{}/", problem.dir.display()), "")))
    };
    let solutions =
        problem.solutions.iter().filter_map(|it| obstacle(&it.program, toolchains.solution_of(&it.program, problem)));
    let validators =
        problem.validators.iter().filter_map(|(program, _)| obstacle(program, toolchains.source_of(program)));
    for (name, why) in Vec::from_iter(solutions.chain(validators)) {
        problem.solutions.retain(|solution| solution.program.name != name);
        problem.validators.retain(|(program, _)| program.name != name);
        // One that has answers to make is still needed, and then its error is the one to show.
        problem
            .reference
            .take_if(|reference| reference.name == name && problem.tests.iter().all(|test| test.answer.is_some()));
        problem.skipped.push(format!("{name}: {why}"));
        draft.forget(&name);
    }
}

fn generate_missing(context: Context<'_>, problem: &mut Problem, draft: &mut Draft) -> Result<()> {
    let (cache, mut key) = (&context.toolchains.cache, Digest::default());
    key.add("generated").add(problem.dir.as_os_str().as_encoded_bytes()).add(format!("{:?}", draft.hashes));
    for test in problem.tests.iter().filter(|test| test.answer.is_none() && test.input.exists()) {
        Blob::open(&test.input)
            .and_then(|input| key.add(&test.name).add_blob(&input).map(drop))
            .cannot("read", &test.input)?;
    }
    problem.tests.iter().fold(&mut key, |key, test| key.add([u8::from(test.answer.is_some())]));
    let place = |folder: &Path, name: &str, extension: &str| folder.join(format!("{name}.{extension}"));
    let is_missing: Vec<bool> = problem.tests.iter().map(|test| !test.input.exists()).collect();
    let entry = match cache.find(&key) {
        Some(entry) => entry,
        None => {
            prune(context.toolchains, problem, draft);
            for (test, _) in problem.tests.iter_mut().zip(&is_missing).filter(|(_, is_missing)| **is_missing) {
                test.input = place(&problem.tests_dir, &test.name, "in");
            }
            cache.keep(&key, &generated(context, problem, draft)?)?
        }
    };
    for (test, is_missing) in problem.tests.iter_mut().zip(is_missing) {
        test.answer.get_or_insert_with(|| place(&entry.path, &test.name, "ans"));
        if is_missing {
            test.input = place(&entry.path, &test.name, "in");
        }
    }
    problem.held.push(entry);
    Ok(())
}

fn generated(context: Context<'_>, problem: &Problem, draft: &Draft) -> Result<Vec<(PathBuf, Blob)>> {
    let mut files = Vec::new();
    for change in generate::prepare(context, problem, Scope::Missing)?.changes {
        let name = change.path.strip_prefix(&problem.tests_dir).unwrap_or(&change.path).to_owned();
        if let Some(stated) = draft.hashes.get(&*name.to_string_lossy())
            && !stated
                .eq_ignore_ascii_case(&Digest::of_file(&change.contents).failed_to("read a generated test")?.hex())
        {
            let error = Error::judge(format!(
                "{} of {} came out with another hash than the package states",
                name.display(),
                problem.id
            ));
            return Err(error.help("if the problem was changed on purpose, remove its hash.json"));
        }
        files.push((name, change.contents));
    }
    Ok(files)
}
