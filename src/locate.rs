//! From what the user typed, or from nothing, to a [`Problem`].

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::blob::Blob;
use crate::diagnostic::{Context, Error, Result};
use crate::import::{self, Draft, Format};
use crate::problem::spec::{self, Site};
use crate::problem::{
    LimitTable, Origin, Overrides, Problem, SPEC_FILE, bundled, child, has_extension, has_inputs, has_inputs_below,
    test_files,
};
use crate::program::Workshop;
use crate::text::natural_order;

pub struct Finder<'a> {
    pub workshop: &'a Workshop,
    /// Limits given as flags.
    pub flags: Overrides,
}

/// A problem that may still lack generated tests or a time limit, if it comes from a `draft`.
pub struct Found {
    pub problem: Problem,
    pub draft: Option<Draft>,
}

impl From<Problem> for Found {
    fn from(problem: Problem) -> Self {
        Self { problem, draft: None }
    }
}

impl Finder<'_> {
    /// The problem that is named; or else the nearest to `solution` or to the current folder.
    /// It is hidden from every program.
    pub fn find(&self, named: Option<&Path>, solution: Option<&Path>) -> Result<Found> {
        let mut found = match named {
            Some(path) if path.is_dir() => self.in_folder(path, false)?,
            Some(path) if path.exists() => self.in_file(path)?,
            Some(id) => self.bundled(&id.to_string_lossy())?.into(),
            None => self.in_folder(&search(solution)?, false)?,
        };
        found.problem.limits.flags = self.flags;
        found.problem.folders().for_each(|folder| self.workshop.hide(folder));
        Ok(found)
    }

    /// A problem with default limits and nothing else, unless a real one is near.
    pub fn blank_unless_near(&self, solution: &Path) -> Option<Problem> {
        search(Some(solution)).is_err().then(|| Problem {
            limits: LimitTable { flags: self.flags, ..LimitTable::default() },
            ..Problem::default()
        })
    }

    pub fn bundled(&self, typed: &str) -> Result<Problem> {
        let id = bundled::find(typed)?;
        let entry = bundled::unpack(id, &self.workshop.cache)?;
        let problem = self.in_folder(&entry.path.join(id), false)?.problem;
        Ok(Problem { origin: Origin::Bundled, held: vec![entry], ..problem })
    }

    fn load(&self, dir: &Path, site: Site<'_>) -> Result<Problem> {
        spec::load(dir, site, &self.workshop.languages.limit_keys())
    }

    fn in_folder(&self, dir: &Path, is_confined: bool) -> Result<Found> {
        if let Some(spec) = child(dir, SPEC_FILE)? {
            return self.load(dir, Site { spec: Some(&spec), tests: None, is_confined }).map(Found::from);
        }
        // A spec under the wrong name would silently give default limits and no checker.
        if let Some(misnamed) = ["problem.toml.txt", "problem.yaml.txt", "problem.yml"]
            .map(|name| dir.join(name))
            .iter()
            .find(|it| it.exists())
        {
            let error = Error::input(format!("{} is not a spec that pansa reads", misnamed.display()));
            return Err(error.help(format!("name it {SPEC_FILE}, or problem.yaml if it is Kattis's")));
        }
        if let Some(format) = Format::of(dir)? {
            return self.package(dir, format);
        }
        let plain = self.load(dir, Site::default())?;
        let is_answered = plain.tests.iter().any(|test| test.answer.is_some());
        if (is_confined || !is_answered) && import::is_numbered(dir, 4) {
            self.package(dir, Format::Numbered)
        } else {
            Ok(plain.into())
        }
    }

    fn package(&self, dir: &Path, format: Format) -> Result<Found> {
        let mut draft = format.read(dir, self.workshop.has_tool("pypy3"))?;
        let files: Vec<_> = draft.files()?.into_iter().map(|(name, bytes)| (name, Blob::Memory(bytes))).collect();
        let entry = self.workshop.cache.hold(&files)?;
        let site = Site { spec: Some(&entry.path.join(SPEC_FILE)), tests: Some(draft.tests()?), is_confined: true };
        let translated = self
            .load(&entry.path, site)
            .map_err(|error| Error::input(format!("in {}: {}", dir.display(), error.message)))?;
        let problem = Problem {
            id: name_of(&dir.canonicalize().cannot("read", dir)?),
            origin: Origin::Package(dir.to_owned()),
            held: vec![entry],
            warnings: std::mem::take(&mut draft.warnings),
            skipped: std::mem::take(&mut draft.skipped),
            ..translated
        };
        Ok(Found { problem, draft: Some(draft) })
    }

    fn in_file(&self, path: &Path) -> Result<Found> {
        match Format::of(folder_of(path)) {
            Ok(Some(format)) if import::is_marker(path) => self.package(folder_of(path), format),
            _ if import::is_archive(path) => self.in_zip(path),
            _ if has_extension(path, "toml") => {
                self.load(folder_of(path), Site { spec: Some(path), ..Site::default() }).map(Found::from)
            }
            _ => Err(Error::input(format!("{} is not a problem", path.display()))
                .help(format!("give a folder, a zip, a {SPEC_FILE} or a bundled id"))),
        }
    }

    fn in_zip(&self, zip: &Path) -> Result<Found> {
        let entry = import::unzip(zip, &self.workshop.cache)?;
        let inner = match &Self::expand(&entry.path)[..] {
            [only] if only.is_dir() && has_spec(only) => only.clone(),
            [first, _, ..] if has_spec(first) => {
                return Err(Error::input(format!("{} holds several problems", zip.display()))
                    .help("unpack it, and name their folder"));
            }
            _ => entry.path.clone(),
        };
        let mut found = self.in_folder(&inner, true).map_err(|error| error.relocated(&entry.path, zip))?;
        let problem = &mut found.problem;
        let (from, to) = (entry.path.to_string_lossy().into_owned(), zip.to_string_lossy());
        problem.warnings.iter_mut().chain(&mut problem.skipped).for_each(|text| *text = text.replace(&from, &to));
        // Polygon calls its downloads like `sum-7$linux.zip`.
        problem.id = name_of(&zip.with_extension("")).split('$').next().unwrap_or_default().to_owned();
        problem.origin = Origin::Package(zip.to_owned());
        problem.held.push(entry);
        Ok(found)
    }

    /// The problems below a folder that is not one itself; otherwise just `named`.
    pub fn expand(named: &Path) -> Vec<PathBuf> {
        let is_problem = |dir: &Path| has_spec(dir) || tests_folder(dir).is_some_and(|tests| has_inputs_below(&tests));
        let (mut found, mut zips) = (Vec::new(), Vec::new());
        let by_name =
            |a: &walkdir::DirEntry, b: &walkdir::DirEntry| natural_order(&name_of(a.path()), &name_of(b.path()));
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
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Of any format. Two that clash count as well, so that the error about them is shown.
fn has_spec(dir: &Path) -> bool {
    !matches!(child(dir, SPEC_FILE), Ok(None)) || !matches!(Format::of(dir), Ok(None))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn tests_folder(dir: &Path) -> Option<PathBuf> {
    child(dir, "tests").ok().flatten().filter(|tests| tests.is_dir())
}

fn search(solution: Option<&Path>) -> Result<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let beside = solution.and_then(|path| if path.is_dir() { path } else { folder_of(path) }.canonicalize().ok());
    let near: Vec<&Path> = beside.iter().chain([&here]).map(PathBuf::as_path).collect();
    let above = near.iter().flat_map(|dir| dir.ancestors().skip(1));
    let is_problem = |dir: &&Path| {
        has_spec(dir) || has_inputs(dir) || tests_folder(dir).is_some_and(|tests| has_inputs_below(&tests))
    };
    // Inputs without answers come last, so that the error names the missing file.
    let unanswered = |dir: &&Path| test_files(dir).iter().any(|path| has_extension(path, "in"));
    let found = near
        .iter()
        .copied()
        .chain(above)
        .find(is_problem)
        .or_else(|| near.iter().copied().find(|dir| unanswered(dir) || import::is_numbered(dir, 1)));
    let found = found.ok_or_else(|| {
        Error::input(format!("found no problem: no {SPEC_FILE} or tests here, beside the solution, or above"))
            .help("name one with `-p FOLDER` or `-p ID`; `pansa list` shows the bundled ids")
    })?;
    // Standing in a problem's `tests/sample` still means the problem, with its limits and checker.
    let owns = |dir: &&Path| {
        let is_in = |name| child(dir, name).ok().flatten().is_some_and(|tests| found.starts_with(tests));
        (is_in("tests") || is_in("data")) && has_spec(dir)
    };
    let owner = found.ancestors().skip(1).find(owns);
    let found = owner.unwrap_or(found);
    Ok(match found.strip_prefix(&here) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => found.into(),
    })
}
