//! From what the user typed, or from nothing, to a [`Problem`].

mod search;

use std::path::Path;

pub use search::{expand, nearest};
use search::{folder_of, has_spec, least_unlikely, none_found};

use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::{self, Draft, PackageFormat, name_of};
use crate::problem::spec::{self, SpecLocation};
use crate::problem::{
    Allowance, LimitOverrides, LimitTable, Problem, ProblemOrigin, SPEC_FILE, bundled, child, has_extension,
};
use crate::program::Toolchains;

pub struct Finder<'a> {
    pub toolchains: &'a Toolchains,
    /// Limits given as flags.
    pub flags: LimitOverrides,
    pub allowance: Allowance,
}

/// A problem that may still lack generated tests or a time limit, if it comes from a `draft`.
pub struct FoundProblem {
    pub problem: Problem,
    pub draft: Option<Draft>,
}

impl From<Problem> for FoundProblem {
    fn from(problem: Problem) -> Self {
        Self { problem, draft: None }
    }
}

impl Finder<'_> {
    /// The problem that is named; or else the nearest to `solution` or to the current folder.
    /// It is hidden from every program.
    pub fn find(&self, named: Option<&Path>, solution: Option<&Path>) -> Result<FoundProblem> {
        let mut found = match named {
            Some(path) if path.is_dir() => self.in_folder(path, false)?,
            Some(path) if path.exists() => self.in_file(path)?,
            Some(id) => self.bundled(&id.to_string_lossy())?.into(),
            None => {
                return self.find(
                    Some(&nearest(solution)?.or_else(|| least_unlikely(solution)).ok_or_else(none_found)?),
                    None,
                );
            }
        };
        (found.problem.limits.flags, found.problem.limits.allowance) = (self.flags, self.allowance);
        found.problem.folders().for_each(|folder| self.toolchains.hide(folder));
        Ok(found)
    }

    /// As [`Self::find`], but where none is named or near, a problem with default limits and nothing else.
    pub fn find_or_blank(&self, named: Option<&Path>, solution: Option<&Path>) -> Result<FoundProblem> {
        if named.is_some() || nearest(solution)?.is_some() {
            return self.find(named, solution);
        }
        let limits = LimitTable { flags: self.flags, allowance: self.allowance, ..LimitTable::default() };
        Ok(Problem { limits, tests_dir: "tests".into(), ..Problem::default() }.into())
    }

    pub fn bundled(&self, typed: &str) -> Result<Problem> {
        let id = bundled::find(typed)?;
        let entry = bundled::unpack(id, &self.toolchains.cache)?;
        let problem = self.in_folder(&entry.path.join(id), false)?.problem;
        Ok(Problem { origin: ProblemOrigin::Bundled, held: vec![entry], ..problem })
    }

    fn load(&self, dir: &Path, location: SpecLocation<'_>) -> Result<Problem> {
        spec::load(dir, location, &self.toolchains.languages.limit_keys())
    }

    fn in_folder(&self, dir: &Path, is_confined: bool) -> Result<FoundProblem> {
        if let Some(spec) = child(dir, SPEC_FILE)? {
            return self
                .load(dir, SpecLocation { spec: Some(&spec), tests: None, is_confined })
                .map(FoundProblem::from);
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
        if let Some(format) = PackageFormat::of(dir)? {
            return self.package(dir, format);
        }
        let mut plain = self.load(dir, SpecLocation::default())?;
        let beside = std::fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
        let unused = beside.filter(|path| path.is_file() && import::is_judges_program(path));
        plain
            .warnings
            .extend(unused.map(|path| format!("{} is not used, since no {SPEC_FILE} names it", path.display())));
        let is_answered = plain.tests.iter().any(|test| test.answer.is_some());
        if (is_confined || !is_answered) && import::is_numbered(dir, 4) {
            self.package(dir, PackageFormat::Numbered)
        } else {
            Ok(plain.into())
        }
    }

    fn package(&self, dir: &Path, format: PackageFormat) -> Result<FoundProblem> {
        self.drafted(dir, format.read(dir, self.toolchains.has_tool("pypy3"))?)
    }

    fn saved_by_cph(&self, path: &Path) -> Result<FoundProblem> {
        let (draft, tests) = import::read_cph(path, &self.toolchains.cache)?;
        let mut found = self.drafted(path, draft)?;
        found.problem.held.push(tests);
        found.problem.id = "cph".into();
        Ok(found)
    }

    fn drafted(&self, dir: &Path, mut draft: Draft) -> Result<FoundProblem> {
        let files: Vec<_> = draft.files()?.into_iter().map(|(name, bytes)| (name, Blob::Memory(bytes))).collect();
        let entry = self.toolchains.cache.hold(&files)?;
        let location =
            SpecLocation { spec: Some(&entry.path.join(SPEC_FILE)), tests: Some(draft.tests()?), is_confined: true };
        let translated = self
            .load(&entry.path, location)
            .map_err(|error| Error::input(format!("in {}: {}", dir.display(), error.message)))?;
        let problem = Problem {
            id: name_of(&dir.canonicalize().cannot("read", dir)?),
            origin: ProblemOrigin::Package(dir.to_owned()),
            held: vec![entry],
            warnings: std::mem::take(&mut draft.warnings),
            skipped: std::mem::take(&mut draft.skipped),
            ..translated
        };
        Ok(FoundProblem { problem, draft: Some(draft) })
    }

    fn in_file(&self, path: &Path) -> Result<FoundProblem> {
        match PackageFormat::of(folder_of(path)) {
            Ok(Some(format)) if import::is_marker(path) => self.package(folder_of(path), format),
            _ if has_extension(path, "prob") => self.saved_by_cph(path),
            _ if import::is_archive(path) => self.in_zip(path),
            _ if has_extension(path, "toml") => self
                .load(folder_of(path), SpecLocation { spec: Some(path), ..SpecLocation::default() })
                .map(FoundProblem::from),
            _ => Err(Error::input(format!("{} is not a problem", path.display()))
                .help(format!("give a folder, a zip, a {SPEC_FILE} or a bundled id"))),
        }
    }

    fn in_zip(&self, zip: &Path) -> Result<FoundProblem> {
        let entry = import::unzip(zip, &self.toolchains.cache)?;
        let inner = match &expand(&entry.path)[..] {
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
        problem.origin = ProblemOrigin::Package(zip.to_owned());
        problem.held.push(entry);
        Ok(found)
    }
}
