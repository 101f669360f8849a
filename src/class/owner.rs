//! Finds a file's owner: the problem that the file, or a folder above it, is named after.

use std::path::Path;

use super::names::{is_name_of, normalized, problem_names, stem, words};
use crate::problem::Problem;

/// A problem's name is looked for in runs of up to this many words of a file's name.
const MAX_WORDS_IN_NAME: usize = 4;

/// The problem that a file is named after.
pub struct OwningProblem<'a> {
    pub problem: &'a Problem,
    pub fit: NameFit,
}

/// How well the name of a file or a folder fits that of a problem.
#[derive(Clone, Copy, PartialEq)]
pub enum NameFit {
    /// The name is the problem's, as with `sum.py` or `Sum/`.
    Exact,
    /// The name mentions the problem among other words, as with `hw1_sum.py`.
    Mention,
}

/// The one of `problems` that `path` is named after. An exact name anywhere in the path wins over a
/// mention. Between equal fits, the name that is nearer to the file wins.
pub fn owner<'a>(path: &Path, problems: &'a [Problem]) -> Option<OwningProblem<'a>> {
    for name in names_from_file_upwards(path) {
        if let Some(problem) = problems.iter().find(|problem| is_name_of(problem, &name)) {
            return Some(OwningProblem { problem, fit: NameFit::Exact });
        }
    }
    for name in names_from_file_upwards(path) {
        if let Some(problem) = mentioned_problem(&name, problems) {
            return Some(OwningProblem { problem, fit: NameFit::Mention });
        }
    }
    None
}

/// The file's name without its extension, and then the name of each folder above it.
fn names_from_file_upwards(path: &Path) -> impl Iterator<Item = String> {
    path.ancestors().filter(|place| *place != "").map(move |place| {
        if place == path { stem(place) } else { place.file_name().unwrap_or_default().to_string_lossy().into_owned() }
    })
}

/// The problem that `name` mentions. If it mentions several, the id of one must contain those of
/// the others: `my_sum_2` is for `sum-2` rather than `sum`, but `sum_max` is for neither `sum` nor `max`.
fn mentioned_problem<'a>(name: &str, problems: &'a [Problem]) -> Option<&'a Problem> {
    let words = words(name);
    let mentioned: Vec<&Problem> = problems
        .iter()
        .filter(|problem| problem_names(problem).iter().any(|wanted| has_run_of_words(&words, wanted)))
        .collect();
    let longest = *mentioned.iter().max_by_key(|problem| problem.id.len())?;
    let longest_id = normalized(&longest.id);
    let contains_the_others = mentioned.iter().all(|other| longest_id.contains(&normalized(&other.id)));
    contains_the_others.then_some(longest)
}

/// Whether some consecutive `words`, put together, spell `wanted`.
fn has_run_of_words(words: &[String], wanted: &str) -> bool {
    (1..=MAX_WORDS_IN_NAME).any(|length| words.windows(length).any(|run| run.concat() == wanted))
}
