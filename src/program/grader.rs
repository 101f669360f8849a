//! Fits a solution to a problem: its limits on the source, and the files that it supplies.

use std::path::PathBuf;

use super::folder::{self, MAIN_NAMES};
use super::language::Language;
use super::source::{AllowedFiles, Source, files_digest};
use super::{Toolchains, imports};
use crate::diagnostic::Result;
use crate::problem::{Grader, Problem, ProgramRef};
use crate::store::Digest;
use crate::units::Size;

impl Toolchains {
    /// One of the problem's own solutions, or an oracle.
    pub fn solution_of(&self, program: &ProgramRef, problem: &Problem) -> Result<Source> {
        let scope = AllowedFiles { within: program.within.clone(), forbidden: Vec::new() };
        Source::load(&program.path.clone()?, program.language.as_deref(), &self.languages, &scope)?.fitted_to(problem)
    }
}

/// A hash of the files that `grader` supplies, for every language.
pub fn grader_digest(grader: &Grader) -> Result<Digest> {
    let mut digest = Digest::default();
    for (language, supplied) in &grader.folders {
        let allowed = AllowedFiles { within: supplied.within.clone(), forbidden: Vec::new() };
        // No file is a source of the default language, so each is read as it is.
        let files = folder::read(&supplied.path.clone()?, &Language::default(), &allowed)?;
        digest.add(language).add(files_digest(&files)?.hex());
    }
    Ok(digest)
}

impl Source {
    pub fn fitted_to(mut self, problem: &Problem) -> Result<Self> {
        let size = Size(self.files.values().map(|file| file.len()).sum());
        let refusal = (problem.limits.source.filter(|limit| size > *limit && !self.language.compile.is_empty()))
            .map(|limit| format!("the source is {size}, over the limit of {limit}"));
        self.language.compile_time = problem.limits.compile.or(self.language.compile_time);
        if let Some(supplied) = problem.grader.folder(self.language.limits_key()) {
            self = self.with_grader(supplied, &problem.grader)?;
        }
        self.refusal = refusal;
        Ok(self)
    }

    /// The supplied files land beside the main one, and replace any of the same name.
    fn with_grader(mut self, supplied: &ProgramRef, grader: &Grader) -> Result<Self> {
        let scope = AllowedFiles { within: supplied.within.clone(), forbidden: Vec::new() };
        let theirs = folder::read(&supplied.path.clone()?, &self.language, &scope)?;
        let has_entry = |source: &Self, file: &PathBuf| {
            source.language.entry.as_ref().is_some_and(|entry| entry.is_in(source.text(file).as_bytes()))
        };
        let stands_alone = grader.optional && self.units.iter().any(|unit| has_entry(&self, unit));
        // Java's files must be called as their classes are.
        if let Some(stem) =
            grader.solution.as_ref().filter(|_| !self.language.mentions("class}") && !self.units.is_empty())
        {
            self.rename_main(self.main.with_file_name(stem).with_extension(self.main.extension().unwrap_or_default()));
        }
        let mut added = Vec::new();
        for (name, contents) in theirs {
            let path = self.main.with_file_name(name);
            if !(stands_alone && (self.language.is_source(&path) || self.files.contains_key(&path))) {
                added.extend(self.language.is_source(&path).then(|| path.clone()));
                self.files.insert(path, contents);
            }
        }
        let included = imports::included(&self.files, &self.language);
        self.units.retain(|unit| !added.contains(unit));
        self.units.extend(added.clone());
        self.units.retain(|unit| !included.contains(unit));
        let is_named = |file: &&PathBuf| {
            file.file_stem().is_some_and(|stem| MAIN_NAMES.iter().any(|main| stem.eq_ignore_ascii_case(main)))
        };
        let driver = added.iter().find(is_named).or_else(|| added.iter().find(|file| has_entry(&self, file)));
        Ok(match driver {
            Some(driver) => self.started_by(driver.clone()),
            None => self,
        })
    }
}
