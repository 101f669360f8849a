//! Judges one solution on one problem.

use std::path::Path;

use super::Site;
use crate::batch::{Batch, Event, Report};
use crate::diagnostic::{Blame, Context, Error, Result};
use crate::judge::Rulebook;
use crate::problem::{Problem, matcher};
use crate::program::{Scope, Source, Workshop};
use crate::text::{nearest, quote};

pub struct Request<'a> {
    pub problem: &'a Problem,
    /// The solution as the user named it.
    pub label: &'a str,
    pub source: &'a Source,
    pub selected: &'a [usize],
    pub fail_fast: bool,
    pub keep: Option<&'a Path>,
}

/// Reads a solution, which may use no file of the problem's unless it is one of them.
pub fn load_solution(path: &Path, language: Option<&str>, problem: &Problem, workshop: &Workshop) -> Result<Source> {
    let real = path.canonicalize().cannot("read", path)?;
    workshop.hide(if real.is_dir() { &real } else { real.parent().unwrap_or(&real) });
    let folders = [&problem.dir, &problem.tests_dir].into_iter().filter_map(|folder| folder.canonicalize().ok());
    let scope = Scope { forbidden: folders.filter(|folder| !real.starts_with(folder)).collect() };
    Source::load(path, language, &workshop.languages, &scope)
}

/// The tests that match any of `patterns`; all, if there are none.
pub fn select(problem: &Problem, patterns: &[String]) -> Result<Vec<usize>> {
    let mut chosen = vec![patterns.is_empty(); problem.tests.len()];
    for pattern in patterns {
        let matcher = matcher(pattern).map_err(Error::input)?;
        let matching: Vec<usize> =
            (0..chosen.len()).filter(|&test| matcher.matches(&problem.tests[test].name)).collect();
        if matching.is_empty() {
            let names = problem.tests.iter().map(|test| test.name.as_str());
            let example = nearest(pattern, names.clone().take(1000)).or(names.clone().next()).unwrap_or_default();
            return Err(Error::input(format!("{} matches no test", quote(pattern)))
                .help(format!("tests have names like `{example}`")));
        }
        matching.into_iter().for_each(|test| chosen[test] = true);
    }
    Ok((0..chosen.len()).filter(|&test| chosen[test]).collect())
}

/// A failure of the judge comes back as a report with JE; `Err` is bad input.
pub fn check(site: Site<'_>, request: &Request<'_>) -> Result<Report> {
    let blank = Report::new(request.problem, request.label, &request.source.language);
    let mut report = match judge(site, request, blank.clone()) {
        Err(error) if error.blame == Blame::Judge => blank.broken(&error),
        other => other?,
    };
    report.isolation = site.workshop.host.in_force();
    Ok(report)
}

fn judge(site: Site<'_>, request: &Request<'_>, blank: Report) -> Result<Report> {
    let Site { workshop, jobs, listener } = site;
    let &Request { problem, label, source, selected, fail_fast, keep } = request;
    listener(Event::Working(&format!("building {label}")));
    let (program, rulebook) = (workshop.build(source)?, Rulebook::of(problem, workshop)?);
    let program = match program {
        Ok(program) => program,
        Err(failure) => return Ok(blank.not_compiled(failure)),
    };
    listener(Event::Started(label, selected.len()));
    let results =
        Batch { workshop, problem, rulebook: &rulebook, selected, jobs, fail_fast, keep }.run(&program, listener)?;
    Ok(blank.with_tests(problem, selected, results.tests))
}
