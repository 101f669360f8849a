//! Supplies what a package leaves out: generated tests, and a time limit. Both are kept in the cache.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::generate::{self, Scope};
use super::{Site, jury};
use crate::blob::Blob;
use crate::diagnostic::{Context, Error, Result};
use crate::import::{Draft, Timing};
use crate::locate::Found;
use crate::problem::{Named, Problem, Solution};
use crate::program::{Source, Workshop};
use crate::store::Digest;
use crate::units::Time;

/// With `for_jury`, it leaves out the solutions and validators that cannot run here, and says so.
pub fn complete(site: Site<'_>, found: &mut Found, for_jury: bool) -> Result<()> {
    let Found { problem, draft: Some(draft) } = found else { return Ok(()) };
    if for_jury {
        prune(site.workshop, problem, draft);
    }
    if problem.check.has_answers() && problem.tests.iter().any(|test| test.answer.is_none()) {
        generate_missing(site, problem, draft)?;
    }
    if let Some(timing) = draft.timing.clone().filter(|_| problem.limits.flags.time.is_none()) {
        let (limit, slowest) = time_limit(site, problem, draft, &timing)?;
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

fn prune(workshop: &Workshop, problem: &mut Problem, draft: &mut Draft) {
    let obstacle = |program: &Named, source: Result<Source>| {
        let error = source.and_then(|source| workshop.run_key(&source)).err()?;
        Some((program.name.clone(), error.message.replace(&format!("{}/", problem.dir.display()), "")))
    };
    let solutions =
        problem.solutions.iter().filter_map(|it| obstacle(&it.program, workshop.solution_of(&it.program, problem)));
    let validators =
        problem.validators.iter().filter_map(|(program, _)| obstacle(program, workshop.source_of(program)));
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

fn generate_missing(site: Site<'_>, problem: &mut Problem, draft: &mut Draft) -> Result<()> {
    let (cache, mut key) = (&site.workshop.cache, Digest::default());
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
            prune(site.workshop, problem, draft);
            for (test, _) in problem.tests.iter_mut().zip(&is_missing).filter(|(_, is_missing)| **is_missing) {
                test.input = place(&problem.tests_dir, &test.name, "in");
            }
            cache.keep(&key, &generated(site, problem, draft)?)?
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

fn generated(site: Site<'_>, problem: &Problem, draft: &Draft) -> Result<Vec<(PathBuf, Blob)>> {
    let mut files = Vec::new();
    for change in generate::prepare(site, problem, Scope::Missing)?.changes {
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

/// And the slowest run that it rests on.
fn time_limit(
    site: Site<'_>,
    problem: &mut Problem,
    draft: &mut Draft,
    timing: &Timing,
) -> Result<(Duration, Duration)> {
    let mut key = jury::stamp(problem)?;
    key.add("time limit").add(format!("{:?}", (timing.multiplier, timing.resolution)));
    timing
        .solutions
        .iter()
        .fold(&mut key, |key, (name, tests)| key.add(name).add(format!("{:?}", tests.as_ref().map(|it| it.len()))));
    if let Some(known) = site.workshop.cache.recall(&key) {
        return Ok(known);
    }
    prune(site.workshop, problem, draft);
    problem.limits.all.time = Some(Time(jury::AMPLE_TIME));
    let is_timed_whole = |it: &&Solution| timing.solutions.contains(&(it.program.name.clone(), None));
    let whole: Vec<Solution> = problem.solutions.iter().filter(is_timed_whole).cloned().collect();
    let rows = jury::judge(site, problem, &whole, jury::Manner::default())?;
    let mut in_part = Vec::new();
    for solution in problem.solutions.iter().filter(|it| !is_timed_whole(it)) {
        let sets = || timing.solutions.iter().filter(|(name, _)| *name == solution.program.name).flat_map(|it| &it.1);
        let tests: Vec<usize> = (0..problem.tests.len())
            .filter(|&test| sets().any(|set| set.contains(&problem.tests[test].name)))
            .collect();
        in_part.extend((!tests.is_empty()).then(|| jury::judge_on(site, problem, solution, &tests)).transpose()?);
    }
    let results = rows.iter().map(|row| &row.report).chain(&in_part).flat_map(|report| &report.tests);
    let slowest = results.filter_map(|it| Some(it.measured?.cpu)).filter(|&cpu| cpu < jury::AMPLE_TIME).max();
    let slowest =
        slowest.filter(|_| rows.is_empty() || rows.iter().any(|row| row.faults.is_empty())).ok_or_else(|| {
            let why = rows
                .iter()
                .flat_map(|row| &row.faults)
                .next()
                .map_or("none of its accepted solutions can run here", String::as_str);
            Error::input(format!("{} stores no time limit, and none can be derived: {why}", problem.id))
                .help("give `--time-limit`")
        })?;
    let steps = (slowest.as_secs_f64() * timing.multiplier / timing.resolution).ceil().max(1.0);
    let found = (Duration::from_secs_f64((steps * timing.resolution).min(3600.0)), slowest);
    site.workshop.cache.remember(&key, &found)?;
    Ok(site.workshop.cache.recall(&key).unwrap_or(found))
}
