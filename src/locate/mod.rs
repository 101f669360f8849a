//! Finds and loads a [`Problem`], from what the user typed or from the files around the solution.

mod search;

use std::path::{Path, PathBuf};

use search::{folder_of, folder_with_loose_tests, has_spec};
pub use search::{nearest_problem, problems_below};

use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::{self, Draft, PackageFormat, PythonRuntime, name_of};
use crate::problem::spec::{self, SpecLocation};
use crate::problem::{
    Allowance, LimitOverrides, LimitTable, Problem, ProblemOrigin, SPEC_FILE, bundled, find_entry, has_extension,
};
use crate::program::Toolchains;

/// Names that a spec gets by mistake.
const MISNAMED_SPECS: [&str; 3] = ["problem.toml.txt", "problem.yaml.txt", "problem.yml"];

/// How many levels below a problem's folder plain numbered tests are looked for.
const NUMBERED_TESTS_DEPTH: usize = 4;

/// Loads problems of every format, and applies the command line's limits to them.
pub struct ProblemFinder<'a> {
    pub toolchains: &'a Toolchains,
    /// The limits that were given as flags.
    pub flags: LimitOverrides,
    pub allowance: Allowance,
}

/// A loaded problem. If it was translated from a package, it may still lack generated tests or a time limit.
pub struct FoundProblem {
    pub problem: Problem,
    /// The translation that it was loaded from. A native problem has none.
    pub draft: Option<Draft>,
}

impl From<Problem> for FoundProblem {
    fn from(problem: Problem) -> Self {
        Self { problem, draft: None }
    }
}

/// Where a problem's folder comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ProblemFolderKind {
    /// It is the user's own, or a bundled one.
    Local,
    /// It was unpacked from a zip. A stranger may have made that, so its programs may use nothing outside it.
    Unzipped,
}

impl ProblemFinder<'_> {
    /// Loads the problem that is named, or else the one nearest to `solution` or to the current folder.
    /// It also hides the problem's folders from every program that runs afterwards.
    pub fn find(&self, named: Option<&Path>, solution: Option<&Path>) -> Result<FoundProblem> {
        let mut found = match named {
            Some(path) => self.load_named(path)?,
            None => self.load_named(&implied_problem(solution)?)?,
        };
        found.problem.limits.flags = self.flags;
        found.problem.limits.allowance = self.allowance;
        for folder in found.problem.folders() {
            self.toolchains.hide(folder);
        }
        Ok(found)
    }

    /// Does what [`Self::find`] does. But if no problem is named or near, it returns one that has only default limits.
    pub fn find_or_blank(&self, named: Option<&Path>, solution: Option<&Path>) -> Result<FoundProblem> {
        if named.is_some() || nearest_problem(solution)?.is_some() {
            return self.find(named, solution);
        }
        let limits = LimitTable { flags: self.flags, allowance: self.allowance, ..LimitTable::default() };
        Ok(Problem { limits, tests_dir: "tests".into(), ..Problem::default() }.into())
    }

    /// Loads one of the problems that come with pansa, by the id that the user typed.
    pub fn bundled(&self, typed: &str) -> Result<Problem> {
        let id = bundled::find(typed)?;
        let entry = bundled::unpack(id, &self.toolchains.cache)?;
        let problem = self.load_folder(&entry.path.join(id), ProblemFolderKind::Local)?.problem;
        Ok(Problem { origin: ProblemOrigin::Bundled, cache_entries: vec![entry], ..problem })
    }

    /// Loads what `-p` can name: a folder, a file, or else a bundled id.
    fn load_named(&self, path: &Path) -> Result<FoundProblem> {
        if path.is_dir() {
            self.load_folder(path, ProblemFolderKind::Local)
        } else if path.exists() {
            self.load_file(path)
        } else {
            Ok(self.bundled(&path.to_string_lossy())?.into())
        }
    }

    /// Loads a folder as a native problem if it has a spec, or else as a package, or else as bare tests.
    fn load_folder(&self, dir: &Path, kind: ProblemFolderKind) -> Result<FoundProblem> {
        let is_unzipped = kind == ProblemFolderKind::Unzipped;
        if let Some(spec) = find_entry(dir, SPEC_FILE)? {
            let location = SpecLocation { spec: Some(&spec), tests: None, is_confined: is_unzipped };
            return Ok(self.load_native(dir, location)?.into());
        }
        refuse_misnamed_spec(dir)?;
        if let Some(format) = PackageFormat::detect(dir)? {
            return self.load_package(dir, format);
        }

        let mut problem = self.load_native(dir, SpecLocation::default())?;
        problem.warnings.extend(unused_program_warnings(dir));
        let has_answers = problem.tests.iter().any(|test| test.answer.is_some());
        if (is_unzipped || !has_answers) && import::has_numbered_tests(dir, NUMBERED_TESTS_DEPTH) {
            return self.load_package(dir, PackageFormat::Numbered);
        }
        Ok(problem.into())
    }

    /// Loads the problem that a file describes or holds.
    fn load_file(&self, path: &Path) -> Result<FoundProblem> {
        let dir = folder_of(path);
        if import::is_marker_file(path)
            && let Ok(Some(format)) = PackageFormat::detect(dir)
        {
            self.load_package(dir, format)
        } else if has_extension(path, "prob") {
            self.load_cph(path)
        } else if import::is_archive(path) {
            self.load_zip(path)
        } else if has_extension(path, "toml") {
            let location = SpecLocation { spec: Some(path), ..SpecLocation::default() };
            Ok(self.load_native(dir, location)?.into())
        } else {
            let error = Error::input(format!("{} is not a problem", path.display()));
            Err(error.help(format!("give a folder, a zip, a {SPEC_FILE} or a bundled id")))
        }
    }

    fn load_native(&self, dir: &Path, location: SpecLocation<'_>) -> Result<Problem> {
        spec::load(dir, location, &self.toolchains.languages.limit_keys())
    }

    fn load_package(&self, dir: &Path, format: PackageFormat) -> Result<FoundProblem> {
        let python = if self.toolchains.has_tool("pypy3") { PythonRuntime::PyPy } else { PythonRuntime::CPython };
        let draft = format.read(dir, python)?;
        self.load_draft(dir, draft)
    }

    /// Loads a `.prob` file of the editor extension cph.
    fn load_cph(&self, path: &Path) -> Result<FoundProblem> {
        let saved = import::read_cph(path, &self.toolchains.cache)?;
        let mut found = self.load_draft(path, saved.draft)?;
        found.problem.cache_entries.push(saved.test_files);
        found.problem.id = "cph".into();
        Ok(found)
    }

    /// Writes a draft into the cache, and loads it from there as a native problem. `package` is what it was made from.
    fn load_draft(&self, package: &Path, mut draft: Draft) -> Result<FoundProblem> {
        let files: Vec<_> =
            draft.native_files()?.into_iter().map(|(name, contents)| (name, Blob::Memory(contents))).collect();
        let entry = self.toolchains.cache.store_by_content(&files)?;
        let spec = entry.path.join(SPEC_FILE);
        let location = SpecLocation { spec: Some(&spec), tests: Some(draft.native_tests()?), is_confined: true };
        // The user has never seen the translated spec, so an error names the package rather than a line of that.
        let translated = self
            .load_native(&entry.path, location)
            .map_err(|error| Error::input(format!("in {}: {}", package.display(), error.message)))?;
        let problem = Problem {
            id: name_of(&package.canonicalize().cannot("read", package)?),
            origin: ProblemOrigin::Package(package.to_owned()),
            cache_entries: vec![entry],
            warnings: std::mem::take(&mut draft.warnings),
            skipped: std::mem::take(&mut draft.skipped),
            ..translated
        };
        Ok(FoundProblem { problem, draft: Some(draft) })
    }

    /// Unpacks a zip into the cache, and loads the problem in it. Messages name the zip rather than the cache.
    fn load_zip(&self, zip: &Path) -> Result<FoundProblem> {
        let entry = import::unzip(zip, &self.toolchains.cache)?;
        let dir = problem_folder_in_zip(&entry.path, zip)?;
        let mut found =
            self.load_folder(&dir, ProblemFolderKind::Unzipped).map_err(|error| error.relocated(&entry.path, zip))?;

        let problem = &mut found.problem;
        let cache_path = entry.path.to_string_lossy().into_owned();
        let zip_path = zip.to_string_lossy();
        for message in problem.warnings.iter_mut().chain(&mut problem.skipped) {
            *message = message.replace(&cache_path, &zip_path);
        }
        problem.id = id_of_zip(zip);
        problem.origin = ProblemOrigin::Package(zip.to_owned());
        problem.cache_entries.push(entry);
        Ok(found)
    }
}

/// The problem that is meant when the user names none.
fn implied_problem(solution: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = nearest_problem(solution)? {
        return Ok(path);
    }
    folder_with_loose_tests(solution).ok_or_else(|| {
        Error::input(format!("found no problem: no {SPEC_FILE} or tests here, beside the solution, or above"))
            .help("name one with `-p FOLDER` or `-p ID`; `pansa list` shows the bundled ids")
    })
}

/// Refuses a spec under the wrong name, since ignoring it would silently give default limits and no checker.
fn refuse_misnamed_spec(dir: &Path) -> Result<()> {
    for name in MISNAMED_SPECS {
        let path = dir.join(name);
        if path.exists() {
            let error = Error::input(format!("{} is not a spec that pansa reads", path.display()));
            return Err(error.help(format!("name it {SPEC_FILE}, or problem.yaml if it is Kattis's")));
        }
    }
    Ok(())
}

/// A warning for each file that looks like a checker, an interactor or a grader, in a folder that has no spec.
fn unused_program_warnings(dir: &Path) -> Vec<String> {
    let Ok(entries) = std::fs::read_dir(dir) else { return Vec::new() };
    let mut warnings = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        if path.is_file() && import::is_named_like_jury_program(&path) {
            warnings.push(format!("{} is not used, since no {SPEC_FILE} names it", path.display()));
        }
    }
    warnings
}

/// The folder that has a spec, among the files that `zip` was unpacked to. Without one, it is the top folder.
fn problem_folder_in_zip(unpacked: &Path, zip: &Path) -> Result<PathBuf> {
    match &problems_below(unpacked)[..] {
        [only] if only.is_dir() && has_spec(only) => Ok(only.clone()),
        [first, _, ..] if has_spec(first) => {
            let error = Error::input(format!("{} holds several problems", zip.display()));
            Err(error.help("unpack it, and name their folder"))
        }
        _ => Ok(unpacked.to_owned()),
    }
}

/// The zip's name up to its extension or a `$`, since Polygon names its downloads like `sum-7$linux.zip`.
fn id_of_zip(zip: &Path) -> String {
    let stem = name_of(&zip.with_extension(""));
    stem.split('$').next().unwrap_or_default().to_owned()
}
