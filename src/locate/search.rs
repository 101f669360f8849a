//! Searches the file system for problems that the user has not named one by one.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::Result;
use crate::import::{self, PackageFormat, name_of};
use crate::problem::{SPEC_FILE, bundled, find_entry, has_extension, has_inputs, has_inputs_below, test_files};
use crate::text::natural_order;

/// How many levels below a named folder [`problems_below`] looks for problems.
const MAX_SEARCH_DEPTH: usize = 4;

/// The problems that a path stands for.
///
/// A folder that is no problem itself stands for the problems below it or, if there are none, for the zips directly in
/// it. Anything else stands for itself.
pub fn problems_below(named: &Path) -> Vec<PathBuf> {
    let by_name = |a: &DirEntry, b: &DirEntry| natural_order(&name_of(a.path()), &name_of(b.path()));
    let mut walk = WalkDir::new(named).follow_links(true).max_depth(MAX_SEARCH_DEPTH).sort_by(by_name).into_iter();
    let mut folders = Vec::new();
    let mut zips = Vec::new();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let path = entry.path();
        let is_top = entry.depth() == 0;
        if !entry.file_type().is_dir() {
            if entry.depth() == 1 && import::is_archive(path) {
                zips.push(entry.into_path());
            }
        } else if !is_top && name_of(path).starts_with('.') {
            walk.skip_current_dir();
        } else if has_spec(path) || has_tests_folder(path) || (is_top && has_inputs(path)) {
            folders.push(entry.into_path());
            walk.skip_current_dir();
        }
    }
    if !folders.is_empty() {
        folders
    } else if !zips.is_empty() {
        zips
    } else {
        vec![named.to_owned()]
    }
}

/// Whether `dir` has a spec of any format. Two that clash count as well, so that loading it shows the error about them.
pub fn has_spec(dir: &Path) -> bool {
    let lacks_spec = matches!(find_entry(dir, SPEC_FILE), Ok(None)) && matches!(PackageFormat::detect(dir), Ok(None));
    !lacks_spec
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Whether `dir` has a folder `tests` with inputs somewhere below it.
fn has_tests_folder(dir: &Path) -> bool {
    let Ok(Some(tests)) = find_entry(dir, "tests") else { return false };
    tests.is_dir() && has_inputs_below(&tests)
}

/// The problem nearest to `solution` or to the current folder, as `-p` would name it: a file that the editor extension
/// cph has stored, a folder, or a bundled id.
pub fn nearest_problem(solution: Option<&Path>) -> Result<Option<PathBuf>> {
    // A spec beside the solution takes precedence over what cph has stored.
    if let Some(solution) = solution
        && !has_spec(folder_of(solution))
        && let Some(file) = import::cph_file(solution)?
    {
        return Ok(Some(file));
    }
    if let Some(folder) = nearest_folder(solution) {
        return Ok(Some(folder));
    }
    Ok(solution.and_then(bundled_id_in_path).map(PathBuf::from))
}

/// The bundled problem whose number is in the solution's name, or else in the name of one of the two folders above it.
/// If the first name with such a number has several, no problem is chosen.
fn bundled_id_in_path(solution: &Path) -> Option<&'static str> {
    let solution = std::path::absolute(solution).ok()?;
    for path in solution.ancestors().take(3) {
        match bundled_ids_in(&name_of(path))[..] {
            [] => {}
            [id] => return Some(id),
            _ => return None,
        }
    }
    None
}

/// The bundled problems whose numbers appear in `name`.
fn bundled_ids_in(name: &str) -> Vec<&'static str> {
    let numbers = name.split(|letter: char| !letter.is_ascii_digit());
    let mut ids: Vec<_> = numbers.filter_map(|number| bundled::find(number).ok()).collect();
    ids.dedup();
    ids
}

/// The last resort if no problem is near: the solution's folder or the current one, if it holds plain numbered tests.
/// Inputs that lack answers count too, so that the error names the missing file.
pub fn folder_with_loose_tests(solution: Option<&Path>) -> Option<PathBuf> {
    let has_loose_tests =
        |dir: &Path| test_files(dir).iter().any(|path| has_extension(path, "in")) || import::has_numbered_tests(dir, 1);
    if let Some(beside_solution) = solution.map(folder_of)
        && has_loose_tests(beside_solution)
    {
        return Some(beside_solution.to_owned());
    }
    let current = Path::new(".");
    has_loose_tests(current).then(|| current.to_owned())
}

/// The first problem among the solution's folder, the current folder, and then the folders above each of the two.
fn nearest_folder(solution: Option<&Path>) -> Option<PathBuf> {
    let current = std::env::current_dir().unwrap_or_default();
    let mut starts = Vec::new();
    if let Some(solution) = solution {
        let folder = if solution.is_dir() { solution } else { folder_of(solution) };
        if let Ok(real) = folder.canonicalize() {
            starts.push(real);
        }
    }
    starts.push(current.clone());

    let above = starts.iter().flat_map(|start| start.ancestors().skip(1));
    let mut candidates = starts.iter().map(PathBuf::as_path).chain(above);
    let found = candidates.find(|dir| looks_like_problem(dir))?;
    // Standing in a problem's `tests/sample` still means the problem, with its limits and its checker.
    let owner = found.ancestors().skip(1).find(|dir| keeps_tests_in(dir, found));
    Some(shortened(owner.unwrap_or(found), &current))
}

fn looks_like_problem(dir: &Path) -> bool {
    has_spec(dir) || has_inputs(dir) || has_tests_folder(dir) || has_inputs(&dir.join("test"))
}

/// Whether `dir` has a spec, and `inner` is its folder `tests` or `data`, or lies below that.
fn keeps_tests_in(dir: &Path, inner: &Path) -> bool {
    let lies_in = |name| matches!(find_entry(dir, name), Ok(Some(tests)) if inner.starts_with(&tests));
    (lies_in("tests") || lies_in("data")) && has_spec(dir)
}

/// `path` as seen from the `current` folder if it lies in there, and otherwise unchanged.
fn shortened(path: &Path, current: &Path) -> PathBuf {
    match path.strip_prefix(current) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => path.into(),
    }
}
