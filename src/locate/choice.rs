//! Chooses the problem for a solution when the user names none.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::catalogue::{Catalogue, KnownProblem};
use super::guess::{ProblemGuess, guess_problem};
use super::search::{folder_of, has_spec, has_tests_folder, spec_folder_around};
use super::sharing::SharedFolder;
use crate::diagnostic::{Error, Result};
use crate::import;
use crate::problem::naming::lowercase_name;
use crate::problem::pairing::{TestPair, pair_files};
use crate::problem::survey::{Survey, not_used, shown};
use crate::problem::{Problem, SPEC_FILE, has_extension, has_inputs, test_files};

/// The folders in which a problem keeps its own solutions.
const SOLUTION_FOLDERS: [&str; 5] = ["solutions", "solution", "submissions", "sol", "src"];

/// A problem that pansa has picked.
pub struct Choice {
    /// What `-p` would be: a file that the editor extension cph has stored, or a folder.
    pub path: PathBuf,
    /// Which problem it is and why, unless it lies with the solution.
    pub explanation: Option<String>,
}

/// What the search for a problem came to.
pub enum SearchOutcome {
    Problem(Choice),
    /// A bundled problem, or a library's.
    Known(ProblemGuess),
    /// A folder whose tests are named in some other judge's way. Only a command that needs tests takes it.
    LooseTests(Choice),
    /// The error says what was looked for, and what was passed over.
    Nothing(Error),
}

/// Searches around `solution`, or else around the current folder.
pub fn search_problem(solution: Option<&Path>, catalogue: &Catalogue) -> Result<SearchOutcome> {
    // A spec beside the solution takes precedence over what cph has stored.
    if let Some(solution) = solution
        && !has_spec(folder_of(solution))
        && let Some(path) = import::cph_file(solution)?
    {
        return Ok(SearchOutcome::Problem(Choice { path, explanation: None }));
    }

    let mut search = FolderSearch { solution, passed_over: None };
    if let Some(choice) = search.nearest_problem() {
        return Ok(SearchOutcome::Problem(choice));
    }
    if let Some(solution) = solution
        && let Some(guess) = guess_problem(solution, catalogue)?
    {
        // Tests beside the solution are run with a library's. A plain `input.txt` is often left from another problem.
        if let KnownProblem::InLibrary(..) = guess.problem
            && pairs_in(folder_of(solution)).iter().any(|pair| !pair.name.is_empty())
            && let Some(choice) = search.choose(folder_of(solution).to_owned())
        {
            return Ok(SearchOutcome::Problem(choice));
        }
        return Ok(SearchOutcome::Known(guess));
    }
    if let Some(choice) = search.loose_tests() {
        return Ok(SearchOutcome::LooseTests(choice));
    }
    Ok(SearchOutcome::Nothing(search.into_error(catalogue)))
}

struct FolderSearch<'a> {
    solution: Option<&'a Path>,
    /// A clause about the first folder that was passed over, because all its tests are other problems'.
    passed_over: Option<String>,
}

impl FolderSearch<'_> {
    /// The first problem among the solution's folder, the current folder, and then the folders above each of the two.
    fn nearest_problem(&mut self) -> Option<Choice> {
        let current = std::env::current_dir().unwrap_or_default();
        let mut starts = Vec::from_iter(self.real_solution_folder());
        starts.push(current.clone());
        let above = starts.iter().flat_map(|start| start.ancestors().skip(1));
        let found = starts.iter().map(PathBuf::as_path).chain(above).find(|dir| looks_like_problem(dir))?;
        // Standing in a problem's `tests/sample` still means the problem, with its limits and its checker.
        let dir = spec_folder_around(found).unwrap_or(found);

        // Bare tests further away are less likely the solution's than those beside it, however they are named.
        let nearest = starts.first()?;
        if !has_spec(dir) && dir != nearest && pairs_in(nearest).iter().any(|pair| !pair.name.is_empty()) {
            return None;
        }
        self.choose(shortened(dir, &current))
    }

    /// The solution's folder or the current one, if it holds tests of any naming. Inputs that lack answers count too,
    /// so that the error names the missing file.
    fn loose_tests(&mut self) -> Option<Choice> {
        let has_input = |dir: &Path| test_files(dir).iter().any(|path| has_extension(path, "in"));
        let has_tests = |dir: &Path| has_input(dir) || import::has_numbered_tests(dir, 1) || !pairs_in(dir).is_empty();
        let mut folders = self.solution.map(folder_of).into_iter().chain([Path::new(".")]);
        let dir = folders.find(|dir| has_tests(dir))?;
        self.choose(dir.to_owned())
    }

    fn choose(&mut self, dir: PathBuf) -> Option<Choice> {
        if self.solution.is_some() && !has_spec(&dir) {
            let survey = Survey::of(&dir);
            if let Some(clause) = SharedFolder::new(&survey, self.solution).only_strangers() {
                self.passed_over.get_or_insert(clause);
                return None;
            }
        }
        Some(Choice { explanation: self.explain(&dir), path: dir })
    }

    fn explain(&self, dir: &Path) -> Option<String> {
        let solution = self.solution?;
        let folder = self.real_solution_folder()?;
        let real_dir = dir.canonicalize().ok()?;
        let place = if dir == Path::new(".") { "the current folder".to_owned() } else { shown(dir) };
        let Ok(between) = folder.strip_prefix(&real_dir) else {
            return Some(format!("using the problem in {place}, because there is none beside {}", shown(solution)));
        };
        let top_folder = between.iter().next()?;
        if SOLUTION_FOLDERS.contains(&&*lowercase_name(top_folder.as_ref())) {
            return None;
        }
        Some(format!("using the problem in {place}, because it is the nearest above {}", shown(solution)))
    }

    fn real_solution_folder(&self) -> Option<PathBuf> {
        let solution = self.solution?;
        let folder = if solution.is_dir() { solution } else { folder_of(solution) };
        folder.canonicalize().ok()
    }

    fn into_error(self, catalogue: &Catalogue) -> Error {
        let why = self.passed_over.unwrap_or(format!("no {SPEC_FILE} or tests here, beside the solution, or above"));
        Error::input(format!("found no problem: {why}")).help(format!(
            "make a first test with `pansa add`, or name a problem with `-p FOLDER` or `-p ID`; {}",
            catalogue.advice()
        ))
    }
}

/// The warning that names the tests beside `solution` which are not those of the `problem` that was chosen for it.
pub fn passed_over_warning(choice: &Choice, problem: &Problem, solution: &Path) -> Option<String> {
    let folder = folder_of(solution);
    let mut unused = Vec::new();
    if let Ok(Some(stored)) = import::cph_file(solution)
        && stored != choice.path
    {
        unused.push(stored);
    }
    // Loading a problem accounts for the files in its own folder.
    if folder.canonicalize().ok() != choice.path.canonicalize().ok() {
        let mut inputs: Vec<PathBuf> = pairs_in(folder).into_iter().map(|pair| pair.input).collect();
        if !inputs.is_empty() {
            let used: HashSet<PathBuf> = problem.tests.iter().flat_map(|test| test.input.canonicalize()).collect();
            inputs.retain(|input| input.canonicalize().is_ok_and(|real| !used.contains(&real)));
        }
        unused.extend(inputs);
    }
    let first = unused.first()?;
    let other_problem = if has_extension(first, "prob") { first } else { folder };
    Some(format!("{}; for the tests beside the solution, give `-p {}`", not_used(&unused), shown(other_problem)))
}

/// The tests of any naming in `dir` itself and in its folders of tests.
fn pairs_in(dir: &Path) -> Vec<TestPair> {
    pair_files(dir, Survey::glance_at(dir).files).pairs
}

fn looks_like_problem(dir: &Path) -> bool {
    has_spec(dir) || has_inputs(dir) || has_tests_folder(dir) || has_inputs(&dir.join("test"))
}

/// `path` as seen from the `current` folder if it lies in there, and otherwise unchanged.
fn shortened(path: &Path, current: &Path) -> PathBuf {
    match path.strip_prefix(current) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => path.into(),
    }
}
