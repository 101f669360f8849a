//! Recognises a known problem by its number in a solution's path, or by its address in the solution's first lines.

use std::path::Path;

use super::catalogue::{Catalogue, KnownProblem};
use crate::diagnostic::Result;
use crate::import::{boj_number_in, name_of};
use crate::problem::survey::shown;
use crate::problem::{Problem, ProblemOrigin, bundled};
use crate::text::{numbers_in, read_text};
use crate::units::MIB;

/// An address further down is more likely that of a borrowed piece of code.
const HEADER_LINES: usize = 20;
/// Baekjoon's problems begin with number 1000.
const MIN_PROBLEM_DIGITS: usize = 4;

/// A problem that a solution seems to be for.
pub struct ProblemGuess {
    pub problem: KnownProblem,
    /// The evidence, as a clause that can follow "because".
    pub reason: String,
}

/// Goes by the solution's name, then by its first lines, and then by the names of the two folders above it.
pub fn guess_problem(solution: &Path, catalogue: &Catalogue) -> Result<Option<ProblemGuess>> {
    let Ok(absolute) = std::path::absolute(solution) else { return Ok(None) };
    let name = name_of(&absolute);
    // An address that contradicts a number in the file's name is left over from a copied file.
    let has_own_number = problem_numbers_in(&name).next().is_some();
    if !has_own_number && let Some(number) = header_of(solution).iter().find_map(|line| boj_number_in(line)) {
        let reason = format!("its address is in {}", shown(solution));
        return Ok(catalogue.find_boj(number)?.map(|problem| ProblemGuess { problem, reason }));
    }
    for name in absolute.ancestors().take(3).map(name_of) {
        let mut problems = Vec::new();
        for number in problem_numbers_in(&name) {
            problems.extend(catalogue.find(number)?);
        }
        problems.dedup_by(|left, right| left.id() == right.id());
        // Among thousands of problems, the number of a folder like `2025` names one too. It says nothing about a
        // solution that has a number of its own.
        if has_own_number && name != name_of(&absolute) {
            problems.retain(|problem| matches!(problem, KnownProblem::Bundled(_)));
        }
        if problems.len() > 1 {
            return Ok(None);
        }
        if let Some(problem) = problems.pop() {
            return Ok(Some(ProblemGuess { problem, reason: format!("its number is in the name {name}") }));
        }
    }
    Ok(None)
}

fn problem_numbers_in(name: &str) -> impl Iterator<Item = &str> {
    numbers_in(name).into_iter().filter(|number| number.len() >= MIN_PROBLEM_DIGITS)
}

fn header_of(solution: &Path) -> Vec<String> {
    let text = read_text(solution, MIB).unwrap_or_default();
    text.lines().take(HEADER_LINES).map(str::to_owned).collect()
}

/// The web addresses in the first lines of `solution`.
pub fn addresses_in_header(solution: &Path) -> Vec<String> {
    let header = header_of(solution);
    let words = header.iter().flat_map(|line| line.split_whitespace());
    words.filter_map(|word| Some(word[word.find("http")?..].to_owned())).collect()
}

/// The known problem that `problem` seems to be, by its own address or else by what `solution` says.
pub fn known_twin(problem: &Problem, solution: &Path, catalogue: &Catalogue) -> Option<KnownProblem> {
    match &problem.published_at {
        Some(address) => catalogue.find_boj(boj_number_in(address)?).ok()?,
        None => Some(guess_problem(solution, catalogue).ok()??.problem),
    }
}

/// The warning that `problem` seems to be `twin`, which has more tests.
pub fn richer_twin_warning(problem: &Problem, twin: &KnownProblem) -> Option<String> {
    match twin {
        _ if problem.origin == ProblemOrigin::Bundled => None,
        KnownProblem::Bundled(id) => bundled::offer(id, problem.tests.len()),
        KnownProblem::InLibrary(..) if problem.reference.is_some() => None,
        KnownProblem::InLibrary(_, entry) => Some(format!(
            "this may be {}; `-p {}` judges on that",
            twin.describe(),
            entry.id.rsplit('-').next().unwrap_or_default()
        )),
    }
}
