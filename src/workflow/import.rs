//! Writes a package out as a native problem.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::scaffold::{require_empty, write_folder};
use super::{Context, package};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::import::Draft;
use crate::locate::FoundProblem;
use crate::problem::Problem;
use crate::store::create_folders_above;
use crate::units::MIB;

/// Writes the package `found` to `dir`, which must be empty or missing. Tests that it lacks are generated first.
pub fn import(context: Context<'_>, found: &mut FoundProblem, dir: &Path) -> Result<()> {
    require_empty(dir)?;
    package::complete(context, found, package::ProgramsNeeded::All)?;
    let FoundProblem { problem, draft: Some(draft), .. } = found else {
        return Err(Error::input(format!("{} is a native problem already", found.problem.id)));
    };
    problem.require_tests()?;
    if draft.test_sources.is_some() {
        // A native problem has no way to say that an answer is unknown.
        problem.tests.retain(|test| !test.options.is_answer_unknown);
        draft.keep_only_tests(&problem.tests);
    }
    record_limits(problem, draft);
    write_folder(dir, |folder| {
        let mut writer = ImportWriter { folder, destination: dir, copies: HashMap::new() };
        for (name, contents) in draft.native_files()? {
            writer.write(name, &Blob::Memory(contents))?;
        }
        for test in &problem.tests {
            writer.copy_test_file(&test.input, &format!("tests/{}.in", test.name))?;
            if let Some(answer) = &test.answer {
                writer.copy_test_file(answer, &format!("tests/{}.ans", test.name))?;
            }
            for (name, contents) in test.read_files()? {
                writer.write(&format!("tests/{}.files/{name}", test.name), &contents)?;
            }
        }
        Ok(())
    })
}

/// Puts into the spec the limits that are not the package's own: a derived time limit, and those given as flags.
fn record_limits(problem: &Problem, draft: &mut Draft) {
    if draft.timing.is_some() || problem.limits.flags.time.is_some() {
        draft.set_limit("time", problem.limits.of("").time.as_secs_f64());
    }
    if let Some(memory) = problem.limits.flags.memory {
        draft.set_limit("memory", memory.0 as f64 / MIB as f64);
    }
}

/// Writes the files of the new problem, by their relative paths.
struct ImportWriter<'a> {
    /// The folder that is being filled.
    folder: &'a Path,
    /// The folder that the user asked for, where the files end up.
    destination: &'a Path,
    /// Where each test file of the package has been copied to.
    copies: HashMap<&'a Path, PathBuf>,
}

impl<'a> ImportWriter<'a> {
    fn write(&self, name: &str, contents: &Blob) -> Result<()> {
        write_new_file(&self.prepare_path(name)?, contents)
    }

    /// Copies an input or an answer. A file that the package reaches by several links takes no more room here than it
    /// does there, because its further copies are hard links where the file system allows them.
    fn copy_test_file(&mut self, source: &'a Path, name: &str) -> Result<()> {
        let path = self.prepare_path(name)?;
        if let Some(earlier_copy) = self.copies.get(source)
            && fs::hard_link(earlier_copy, &path).is_ok()
        {
            return Ok(());
        }
        let contents = Blob::open(source).cannot("read", source)?;
        write_new_file(&path, &contents)?;
        self.copies.insert(source, path);
        Ok(())
    }

    /// Creates the folders above the file `name`, and returns its path.
    fn prepare_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        create_folders_above(&path).cannot("write", &self.destination.join(name))?;
        Ok(path)
    }
}

fn write_new_file(path: &Path, contents: &Blob) -> Result<()> {
    let mut file = fs::File::create_new(path).cannot("write", path)?;
    contents.write_to(&mut file).cannot("write", path)
}
