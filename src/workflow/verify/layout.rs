//! Warns of what a setter may have forgotten: a sample, a test's group, or a solution's entry.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::some_of;
use crate::problem::Problem;
use crate::program::Toolchains;

pub fn warnings(problem: &Problem, toolchains: &Toolchains) -> Vec<String> {
    let mut warnings = Vec::new();
    if !problem.tests.iter().any(|test| test.visible) {
        warnings.push("there is no sample, so a solver sees no test; put one into `tests/sample`".to_owned());
    }
    let ungrouped = tests_in_no_group(problem);
    if !ungrouped.is_empty() {
        warnings.push(format!("tests in no group, which earn no points: {}", some_of(&ungrouped)));
    }
    let unlisted = unlisted_solutions(problem, toolchains);
    if !unlisted.is_empty() {
        warnings
            .push(format!("solutions that `[solutions]` does not list, and that were not run: {}", some_of(&unlisted)));
    }
    warnings
}

/// Samples are left out, since they usually earn nothing.
fn tests_in_no_group(problem: &Problem) -> Vec<String> {
    let grouped: BTreeSet<usize> = problem.groups.iter().flat_map(|group| group.tests.iter().copied()).collect();
    let tests = problem.tests.iter().enumerate().filter(|_| !problem.groups.is_empty());
    tests
        .filter(|(index, test)| !grouped.contains(index) && !test.is_sample())
        .map(|(_, test)| test.name.clone())
        .collect()
}

/// The programs in `solutions/`, and beside the listed solutions, that the problem makes no use of.
/// A package lists its solutions by its own rules.
fn unlisted_solutions(problem: &Problem, toolchains: &Toolchains) -> Vec<String> {
    let Ok(root) = problem.dir.canonicalize() else { return Vec::new() };
    if problem.package().is_some() {
        return Vec::new();
    }
    let mut used = problem.own_paths(&root);
    let mut folders = BTreeSet::from([root.join("solutions")]);
    for solution in problem.solutions.iter().map(|solution| &solution.program).chain(&problem.reference) {
        let Ok(source) = toolchains.solution_source(solution, problem) else { continue };
        used.extend(source.origins.iter().filter_map(|origin| origin.canonicalize().ok()));
        let real = solution.path.as_ref().ok().and_then(|path| path.canonicalize().ok());
        folders.extend(
            real.as_deref().and_then(Path::parent).filter(|folder| folder.starts_with(&root)).map(Path::to_owned),
        );
    }
    // The problem's own folder may hold anything, such as a solver's attempt.
    folders.remove(&root);

    let files =
        folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).max_depth(2).sort_by_file_name()).flatten();
    let is_unlisted = |path: &PathBuf| {
        let is_hidden = path
            .strip_prefix(&root)
            .is_ok_and(|inner| inner.iter().any(|name| name.as_encoded_bytes().starts_with(b".")));
        let is_used = used.iter().any(|own| path.starts_with(own));
        path.is_file() && toolchains.languages.by_extension(path).is_some() && !is_hidden && !is_used
    };
    let unlisted: BTreeSet<PathBuf> = files.map(walkdir::DirEntry::into_path).filter(is_unlisted).collect();
    unlisted.iter().map(|path| path.strip_prefix(&root).unwrap_or(path).display().to_string()).collect()
}
