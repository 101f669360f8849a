//! Where problems are, when the user has not said.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::{Error, Result};
use crate::import::{self, PackageFormat, name_of};
use crate::problem::{SPEC_FILE, bundled, child, has_extension, has_inputs, has_inputs_below, test_files};
use crate::text::natural_order;

/// The problems below a folder that is not one itself; otherwise just `named`.
pub fn expand(named: &Path) -> Vec<PathBuf> {
    let is_problem = |dir: &Path| has_spec(dir) || tests_folder(dir).is_some_and(|tests| has_inputs_below(&tests));
    let (mut found, mut zips) = (Vec::new(), Vec::new());
    let by_name = |a: &walkdir::DirEntry, b: &walkdir::DirEntry| natural_order(&name_of(a.path()), &name_of(b.path()));
    let mut walk = WalkDir::new(named).follow_links(true).max_depth(4).sort_by(by_name).into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        if !entry.file_type().is_dir() {
            zips.extend((entry.depth() == 1 && import::is_archive(entry.path())).then(|| entry.into_path()));
        } else if entry.depth() > 0 && name_of(entry.path()).starts_with('.') {
            walk.skip_current_dir();
        } else if is_problem(entry.path()) || (entry.depth() == 0 && has_inputs(named)) {
            found.push(entry.into_path());
            walk.skip_current_dir();
        }
    }
    [found, zips].into_iter().find(|list| !list.is_empty()).unwrap_or_else(|| vec![named.to_owned()])
}

/// Of any format. Two that clash count as well, so that the error about them is shown.
pub fn has_spec(dir: &Path) -> bool {
    !matches!(child(dir, SPEC_FILE), Ok(None)) || !matches!(PackageFormat::of(dir), Ok(None))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn tests_folder(dir: &Path) -> Option<PathBuf> {
    child(dir, "tests").ok().flatten().filter(|tests| tests.is_dir())
}

pub fn none_found() -> Error {
    Error::input(format!("found no problem: no {SPEC_FILE} or tests here, beside the solution, or above"))
        .help("name one with `-p FOLDER` or `-p ID`; `pansa list` shows the bundled ids")
}

/// What `-p` would have to name: a folder, cph's file, or a bundled id.
pub fn nearest(solution: Option<&Path>) -> Result<Option<PathBuf>> {
    let unclaimed = solution.filter(|path| !has_spec(folder_of(path)));
    let saved = unclaimed.map(import::cph_file).transpose()?.flatten();
    Ok(saved.or_else(|| nearest_folder(solution)).or_else(|| numbered_like(solution?).map(PathBuf::from)))
}

/// The bundled problem whose number is in the solution's name, or else in that of one of its two folders.
fn numbered_like(solution: &Path) -> Option<&'static str> {
    let numbers_in = |path: &Path| {
        let name = name_of(path);
        let mut ids: Vec<_> = name
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|number| bundled::find(number).ok())
            .collect();
        ids.dedup();
        Some(ids).filter(|ids| !ids.is_empty())
    };
    std::path::absolute(solution).ok()?.ancestors().take(3).find_map(numbers_in).filter(|ids| ids.len() == 1)?.pop()
}

/// A folder with inputs that lack answers, so that the error names the missing file; or with plain numbered tests.
pub fn least_unlikely(solution: Option<&Path>) -> Option<PathBuf> {
    let may_be =
        |dir: &&Path| test_files(dir).iter().any(|path| has_extension(path, "in")) || import::is_numbered(dir, 1);
    solution.map(folder_of).into_iter().chain([Path::new(".")]).find(may_be).map(Path::to_owned)
}

fn nearest_folder(solution: Option<&Path>) -> Option<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let beside = solution.and_then(|path| if path.is_dir() { path } else { folder_of(path) }.canonicalize().ok());
    let near: Vec<&Path> = beside.iter().chain([&here]).map(PathBuf::as_path).collect();
    let above = near.iter().flat_map(|dir| dir.ancestors().skip(1));
    let is_problem = |dir: &&Path| {
        has_spec(dir)
            || has_inputs(dir)
            || tests_folder(dir).is_some_and(|tests| has_inputs_below(&tests))
            || has_inputs(&dir.join("test"))
    };
    let found = near.iter().copied().chain(above).find(is_problem)?;
    // Standing in a problem's `tests/sample` still means the problem, with its limits and checker.
    let owns = |dir: &&Path| {
        let is_in = |name| child(dir, name).ok().flatten().is_some_and(|tests| found.starts_with(tests));
        (is_in("tests") || is_in("data")) && has_spec(dir)
    };
    let found = found.ancestors().skip(1).find(owns).unwrap_or(found);
    Some(match found.strip_prefix(&here) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => found.into(),
    })
}
