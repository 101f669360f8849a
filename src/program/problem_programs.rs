//! Loads and builds the programs that come with a problem.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::build::Program;
use super::language::Language;
use super::source::Source;
use super::source_reader::SourceReader;
use super::toolchains::Toolchains;
use super::{folder, standard, testlib};
use crate::diagnostic::{Error, Result};
use crate::problem::{Problem, ProgramRef};
use crate::units::Time;

/// A checker, interactor, validator or generator gets at least this long to compile.
const MIN_TOOL_COMPILE_TIME: Time = Time(Duration::from_secs(60));

impl Toolchains {
    /// The source of a checker, interactor, validator or generator.
    pub fn jury_program_source(&self, tool: &ProgramRef) -> Result<Source> {
        let path = tool.path.clone()?;
        let mut source = if folder::has_scripts(&path) {
            folder::load_scripts(&path, &self.languages, &SourceReader::of(tool))?
        } else {
            self.load_program(tool, self.language_for_results(tool))?
        };
        testlib::add_missing_include(&mut source);
        if tool.is_quick && source.language.id == "cpp" && source.units.len() == 1 {
            build_quickly(&mut source.language);
        }
        // What lies in a project's folder is for its build tool.
        if path.is_dir() && source.language.manifest.is_none() {
            source.data_files = source.files.clone();
            source.data_files.retain(|name, _| !source.language.is_source_or_header(name));
        }
        source.language.compile_time = source.language.compile_time.max(Some(MIN_TOOL_COMPILE_TIME));
        Ok(source)
    }

    /// The source of one of the problem's own solutions, or of an oracle, together with the problem's grader.
    pub fn solution_source(&self, program: &ProgramRef, problem: &Problem) -> Result<Source> {
        let project =
            Source::load_project(&program.path.clone()?, problem, &self.languages, &SourceReader::of(program))?;
        let source = match project {
            Some(project) => project,
            None => self.load_program(program, program.language.as_deref())?,
        };
        let mut source = source.for_problem(problem)?;
        testlib::add_missing_include(&mut source);
        Ok(source)
    }

    /// Reads a solution that the user names. If it is one of the problem's own, it is built as the problem says,
    /// unless the user has `forced` another language.
    pub fn load_as_declared(
        &self,
        path: &Path,
        forced: Option<&str>,
        problem: &Problem,
        reader: &SourceReader,
    ) -> Result<Source> {
        if let Some(project) = Source::load_project(path, problem, &self.languages, reader)? {
            return Ok(project);
        }
        let Some(own) = problem.declared_program_at(path) else {
            return Source::load(path, forced, &self.languages, reader);
        };
        let declared = self.language_for_results(own).filter(|name| self.languages.named(name).is_ok());
        let mut source = Source::load(path, forced.or(declared), &self.languages, reader)?;
        if let Some(standard) = own.standard
            && standard.language() == source.language.family()
        {
            standard::apply(standard, &mut source.language);
        }
        testlib::add_missing_include(&mut source);
        Ok(source)
    }

    /// Reads one of the problem's programs in `language`, and by the standard that it declares.
    fn load_program(&self, program: &ProgramRef, language: Option<&str>) -> Result<Source> {
        let path = program.path.clone()?;
        let mut source = Source::load(&path, language, &self.languages, &SourceReader::of(program))?;
        if let Some(standard) = program.standard {
            if standard.language() != source.language.family() {
                let message = format!("the `standard` of {} is not one of {}", program.name, source.language.name);
                return Err(Error::input(message));
            }
            standard::apply(standard, &mut source.language);
        }
        Ok(source)
    }

    /// The language of a program that is run for what it prints, and not to see how fast it is.
    /// If it asks for PyPy and that is not installed, CPython gives the same results.
    fn language_for_results<'a>(&self, program: &'a ProgramRef) -> Option<&'a str> {
        match program.language.as_deref() {
            Some("pypy") if !self.has_tool("pypy3") => Some("python"),
            declared => declared,
        }
    }

    /// Builds a checker, interactor, validator or generator. `role` is what an error calls it.
    pub fn build_jury_program(&self, tool: &ProgramRef, role: &str) -> Result<Arc<Program>> {
        let source = self.jury_program_source(tool)?;
        self.build_or_fail(&source, tool, role)
    }

    /// Builds an oracle, which is a solution whose output is taken to be right. `role` is what an error calls it.
    pub fn build_oracle(&self, oracle: &ProgramRef, problem: &Problem, role: &str) -> Result<Arc<Program>> {
        self.build_or_fail(&self.oracle_source(oracle, problem)?, oracle, role)
    }

    /// The source that [`Self::build_oracle`] builds.
    pub fn oracle_source(&self, oracle: &ProgramRef, problem: &Problem) -> Result<Source> {
        let language = self.language_for_results(oracle).map(str::to_owned);
        self.solution_source(&ProgramRef { language, ..oracle.clone() }, problem)
    }

    /// Builds a program that judging depends on, so that a compile error is the judge's fault and not a verdict.
    fn build_or_fail(&self, source: &Source, program: &ProgramRef, role: &str) -> Result<Arc<Program>> {
        self.build(source)?.map_err(|failure| {
            Error::judge(format!("the {role} {} does not compile: {}", program.name, failure.message))
                .output(source.with_users_paths(failure).output)
        })
    }
}

/// Most of testlib is never called, and GCC does not compile that part if it knows that no other file calls it.
fn build_quickly(language: &mut Language) {
    language.compile.extend(["-O1", "-fwhole-program"].map(String::from));
    language.optional_flags.push("-fwhole-program".into());
}
