//! Reads the programs that `--pool` names. They are strangers' code, and are found as `grade` finds them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::class::{Class, Matcher, Upload};
use crate::diagnostic::{IoResultExt, Result};
use crate::problem::{Problem, has_extension};
use crate::program::{Source, Toolchains};
use crate::text::natural_order;
use crate::workflow::submission::{self, FoundSolution};

/// The programs of a pool with their names, each only once.
pub struct Pool<'a> {
    problem: &'a Problem,
    toolchains: &'a Toolchains,
    pub programs: Vec<(String, Source)>,
    digests: HashSet<String>,
    /// For each file or student that gave no program, why.
    pub left_out: Vec<String>,
}

impl<'a> Pool<'a> {
    pub fn read(paths: &[PathBuf], problem: &'a Problem, toolchains: &'a Toolchains) -> Result<Self> {
        let mut pool =
            Self { problem, toolchains, programs: Vec::new(), digests: HashSet::new(), left_out: Vec::new() };
        for path in paths {
            let is_folder = path.metadata().cannot("read", path)?.is_dir();
            if is_folder {
                pool.add_folder(path)?;
            } else if has_extension(path, "zip") {
                pool.add_class(path)?;
            } else {
                pool.add_file(path)?;
            }
        }
        Ok(pool)
    }

    /// A folder of nothing but source files is one program for each. Any other is a class's submissions.
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut entries = Vec::new();
        for entry in folder.read_dir().cannot("read", folder)? {
            let entry = entry.cannot("read", folder)?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                entries.push(entry.path());
            }
        }
        entries.sort_by(|a, b| natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        let is_source = |path: &PathBuf| path.is_file() && self.toolchains.languages.by_extension(path).is_some();
        if entries.is_empty() || !entries.iter().all(is_source) {
            return self.add_class(folder);
        }
        for file in entries {
            if let Err(error) = self.add_file(&file) {
                self.left_out.push(error.message.clone());
            }
        }
        Ok(())
    }

    fn add_file(&mut self, file: &Path) -> Result<()> {
        let found = submission::load_student_work(file, None, self.problem, &[], self.toolchains)?;
        self.add(file.to_string_lossy().into_owned(), found)
    }

    fn add_class(&mut self, submissions: &Path) -> Result<()> {
        let problems = std::slice::from_ref(self.problem);
        self.toolchains.hide(submissions);
        let class = Class::read(submissions, None, self.problem.encodings.sources, problems, &[])?;
        let matcher = Matcher { problems, languages: &self.toolchains.languages };
        for student in &class.students {
            let upload = Upload::of_student(&class.download, student, &matcher);
            let choice = matcher.choose_for(student, &upload, self.problem);
            let scratch = std::env::temp_dir();
            let found =
                submission::load_chosen(&choice, &upload, self.problem, self.toolchains, &scratch, Path::new(""))?;
            let name = match &found {
                FoundSolution::Source { label, .. } => format!("{} ({label})", student.id),
                FoundSolution::Refused(_) => student.id.clone(),
            };
            self.add(name, found)?;
        }
        Ok(())
    }

    fn add(&mut self, name: String, found: FoundSolution) -> Result<()> {
        match found {
            FoundSolution::Refused((_, why)) => self.left_out.push(format!("{name}: {why}")),
            FoundSolution::Source { source, .. } => {
                if self.digests.insert(source.digest()?.hex()) {
                    self.programs.push((name, source.for_problem(self.problem)?));
                }
            }
        }
        Ok(())
    }
}
