//! Applies a problem's rules to a solution's source: its limits, and the files that its grader supplies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::canonical::Syntax;
use super::code::Outline;
use super::language::Language;
use super::source::{Source, files_digest};
use super::source_reader::SourceReader;
use super::{folder, imports, java};
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::problem::{Grader, Problem, ProgramRef};
use crate::store::Digest;
use crate::text::text_of;
use crate::units::Size;

/// A hash of the files that `grader` supplies, for every language.
pub fn grader_digest(grader: &Grader) -> Result<Digest> {
    let mut digest = Digest::default();
    for (language, supplied) in &grader.folders {
        // A missing folder is a mistake in the spec.
        supplied.path.clone()?;
        // No file is a source of the default language, so each is read as it is.
        match read_supplied(supplied, &Language::default()) {
            Ok(files) => digest.add(language).add(files_digest(&files)?.hex()),
            // That concerns only the solutions in this language, each of which gets the error when it is judged.
            Err(_) => digest.add(language).add("unreadable"),
        };
    }
    Ok(digest)
}

/// The sources of the grader that calls a solution in `language`, by their names. There are none if the solution is
/// a whole program.
pub fn driver_of(problem: &Problem, language: &Language) -> BTreeMap<PathBuf, Blob> {
    let grader = &problem.grader;
    let Some(supplied) = grader.folder(language.family()) else { return BTreeMap::new() };
    // A fault in the grader's files is reported when the solution is judged.
    let mut files = read_supplied(supplied, language).unwrap_or_default();
    files.retain(|name, _| language.is_source(name));
    let starts_program = |(name, contents): (&PathBuf, &Blob)| {
        folder::has_main_name(name) || language.has_entry_point(&contents.slice(0, usize::MAX).unwrap_or_default())
    };
    if grader.optional || !files.iter().any(starts_program) {
        files.clear();
    }
    files
}

/// The files in one of a grader's folders.
fn read_supplied(supplied: &ProgramRef, language: &Language) -> Result<BTreeMap<PathBuf, Blob>> {
    let dir = supplied.path.clone()?;
    folder::read_all(&dir, language, &SourceReader::of(supplied))
}

impl Source {
    /// This source as a solution to `problem`, with the problem's rules for building and with its grader's files.
    pub fn for_problem(self, problem: &Problem) -> Result<Self> {
        let missing_files = self.missing_files_refusal(problem);
        let mut source = self.ready_to_build(problem)?;
        source.refusal = missing_files.or(source.refusal);
        Ok(source)
    }

    /// As [`Self::for_problem`], but whether or not the required files are there.
    pub(super) fn ready_to_build(mut self, problem: &Problem) -> Result<Self> {
        // The size is checked first, because the grader's files do not count.
        self.refusal = self.size_refusal(problem);
        if let Some(time) = problem.limits.compile {
            self.language.compile_time = Some(time);
        }
        if let Some(supplied) = problem.grader.folder(self.language.family()) {
            self.add_grader(supplied, problem)?;
        }
        if let Some(rules) = problem.builds.get(self.language.family()) {
            if !rules.projects.is_empty() && !driver_of(problem, &self.language).is_empty() {
                let message =
                    format!("[build.{}] allows `projects`, but the grader has a driver", self.language.family());
                return Err(Error::input(message).help("remove `projects`, since a Makefile need not build the driver"));
            }
            self.add_build_rules(rules)?;
        }
        Ok(self)
    }

    /// The message for a source that is larger than the problem allows.
    fn size_refusal(&self, problem: &Problem) -> Option<String> {
        let limit = problem.limits.source?;
        // What is not compiled may be an executable, whose size says nothing about its source.
        if self.language.compile.is_empty() {
            return None;
        }
        let size = Size(self.files.values().map(|file| file.len()).sum());
        if size > limit { Some(format!("the source is {size}, over the limit of {limit}")) } else { None }
    }

    /// Puts the files in the folder `supplied` beside the main file, where they replace any of the same name.
    fn add_grader(&mut self, supplied: &ProgramRef, problem: &Problem) -> Result<()> {
        let grader = &problem.grader;
        let mut supplied_files = read_supplied(supplied, &self.language)?;
        supplied_files.retain(|name, _| !self.kept_headers.contains(name));
        let is_whole_program = grader.optional && self.units.iter().any(|unit| self.has_entry_point(unit));
        // Java's files keep their names, because they must be named after their classes.
        if let Some(stem) = &grader.solution
            && !self.language.uses_class_names()
            && !self.units.is_empty()
        {
            self.rename_main(self.beside_main(stem));
        } else if !is_whole_program && self.would_lose_its_work(&supplied_files) {
            if self.language.is_source(&self.main) {
                self.rename_main(self.beside_main("pansa-solution"));
            } else {
                // The whole solution is in the student's copy of the header.
                supplied_files.retain(|name, _| !self.main.ends_with(name));
            }
        }
        // Another judge's package is judged as that judge would.
        if !is_whole_program && problem.package().is_none() {
            self.make_room_for_driver(&supplied_files);
        }

        let mut grader_sources = Vec::new();
        for (name, contents) in supplied_files {
            let path = self.main.with_file_name(&name);
            let is_source = self.language.is_source(&path);
            // A whole program gets only the headers and other files that it does not have itself.
            if is_whole_program && (is_source || self.files.contains_key(&path)) {
                continue;
            }
            if is_source {
                grader_sources.push(path.clone());
            }
            if !self.language.is_source_or_header(&path) {
                self.data_files.insert(name, contents.clone());
            }
            self.supply(path, contents);
        }
        self.add_units(&grader_sources);
        if let Some(main) = self.find_grader_main(&grader_sources) {
            self.hide_own_entry_points();
            self.import_solutions_classes(&grader_sources);
            self.join_solutions_package(&grader_sources);
            self.set_main(main.clone());
        }
        Ok(())
    }

    /// Prepares a Java or Python solution for the `supplied_files`, if the program starts in one of those.
    fn make_room_for_driver(&mut self, supplied_files: &BTreeMap<PathBuf, Blob>) {
        let mut driver = String::new();
        let mut has_start = false;
        for (name, contents) in supplied_files.iter().filter(|(name, _)| self.language.is_source(name)) {
            let bytes = contents.slice(0, usize::MAX).unwrap_or_default();
            has_start |= folder::has_main_name(name) || self.language.has_entry_point(&bytes);
            driver.push_str(&text_of(&bytes));
            driver.push('\n');
        }
        if !has_start {
            return;
        }
        self.rename_classes_like(supplied_files.keys());
        if let Some(module) = self.module_imported_by(&driver)
            && !supplied_files.contains_key(&Path::new(&module).with_extension("py"))
        {
            if supplied_files.keys().any(|name| self.main.ends_with(name)) {
                self.rename_main(self.beside_main("pansa_solution"));
            }
            self.add_module_loader(&module, &driver);
        }
    }

    /// The names of the grader's headers of which this source has a copy with other code in it.
    pub(super) fn changed_headers(&self, problem: &Problem) -> Vec<PathBuf> {
        let Some(supplied) = problem.grader.folder(self.language.family()) else { return Vec::new() };
        let mut changed = Vec::new();
        // A fault in the grader's files is reported when the solution is judged.
        for (name, original) in read_supplied(supplied, &self.language).unwrap_or_default() {
            let copy = self.main.with_file_name(&name);
            let is_header = self.language.is_source_or_header(&name) && !self.language.is_source(&name);
            if !is_header || !self.files.contains_key(&copy) || self.supplied.contains(&copy) {
                continue;
            }
            let original = text_of(&original.slice(0, usize::MAX).unwrap_or_default()).to_string();
            if Syntax::LikeC.tokens(&self.text(&copy)) != Syntax::LikeC.tokens(&original) {
                changed.push(name);
            }
        }
        changed
    }

    /// Whether a file of the grader's would replace the main file, and calls something that only the main file has.
    fn would_lose_its_work(&self, supplied_files: &BTreeMap<PathBuf, Blob>) -> bool {
        let name = Path::new(self.main.file_name().unwrap_or_default());
        let Some(replacement) = supplied_files.get(name) else { return false };
        let replacement = Outline::of(&text_of(&replacement.slice(0, usize::MAX).unwrap_or_default()));
        let is_needed = |name: &String| replacement.mentions.contains(name) && !replacement.definitions.contains(name);
        self.language.hide_entry.is_some() && Outline::of(&self.text(&self.main)).definitions.iter().any(is_needed)
    }

    /// A student may have spread the Java classes that a grader without a package names over several packages.
    fn import_solutions_classes(&mut self, grader_sources: &[PathBuf]) {
        if !self.language.uses_class_names() {
            return;
        }
        let own_units = self.units.iter().filter(|unit| !self.supplied.contains(*unit));
        let classes: Vec<java::ClassNames> = own_units.map(|unit| java::class_names(&self.text(unit))).collect();
        // The grader joins the first package.
        let joined = classes.iter().find_map(|names| names.package.as_ref());
        for file in grader_sources {
            let text = self.text(file);
            let outline = Outline::of(&text);
            for names in classes.iter().filter(|names| names.package.as_ref() != joined) {
                if let Some(package) = &names.package
                    && let Some(class) = &names.public_class
                    && outline.mentions.contains(class)
                    && !outline.definitions.contains(class)
                    && java::class_names(&text).package.is_none()
                {
                    self.prepend(file, &format!("import {package}.{class}; "));
                }
            }
        }
    }

    /// An IDE puts a student's Java classes into a package, where a grader without one could not see them.
    fn join_solutions_package(&mut self, grader_sources: &[PathBuf]) {
        if !self.language.uses_class_names() {
            return;
        }
        let package_of = |file: &Path| java::class_names(&self.text(file)).package;
        let mut own_units = self.units.iter().filter(|unit| !self.supplied.contains(*unit));
        let Some(package) = own_units.find_map(|unit| package_of(unit)) else { return };
        // A grader that has a package, or imports this one, knows where the solution is.
        let import = format!("import {package}.");
        if grader_sources.iter().any(|file| package_of(file).is_some() || self.text(file).contains(&import)) {
            return;
        }
        for file in grader_sources {
            self.prepend(file, &format!("package {package}; "));
        }
    }

    /// Makes `added` the last units. A file that another now includes is no longer a unit.
    fn add_units(&mut self, added: &[PathBuf]) {
        self.units.retain(|unit| !added.contains(unit));
        self.units.extend_from_slice(added);
        let included = imports::included_files(&self.files, &self.language);
        self.units.retain(|unit| !included.contains(unit));
    }

    /// The grader's file in which the program starts, if there is one. Its name is a surer sign than its text.
    fn find_grader_main<'a>(&self, grader_sources: &'a [PathBuf]) -> Option<&'a PathBuf> {
        let by_name = grader_sources.iter().find(|file| folder::has_main_name(file));
        by_name.or_else(|| grader_sources.iter().find(|file| self.has_entry_point(file)))
    }
}
