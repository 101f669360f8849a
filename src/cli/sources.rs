//! Writes the students' code to `sources/PROBLEM/LANGUAGE/STUDENT/`, for a tool that looks for similar programs.
//!
//! JPlag takes a language's folder as its root, and Dolos takes the `info.csv` in that folder.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::diagnostic::{IoResultExt, Result};
use crate::report::grade::feedback_names;
use crate::report::sources::{DolosRow, dolos_list, portable_path};
use crate::store::{create_folders_above, read_json, write_atomically, write_json};
use crate::workflow::grade::{CodeFile, CodeStore, Gradebook, GradedStudent, SavedCode};

const SOURCES: &str = "sources";
const DOLOS_LIST: &str = "info.csv";
/// This file holds a [`Manifest`], and marks the folder as pansa's.
const MANIFEST: &str = ".pansa-sources.json";

/// The students' folders that pansa has written, each with the key of its code. An unfinished one has no key.
type Manifest = BTreeMap<String, Option<String>>;

/// One solution, and the student whose folder it goes into.
struct ExportedSolution<'a> {
    student: &'a GradedStudent,
    code: &'a SavedCode,
    label: String,
}

/// Brings `sources/` in the folder `out` up to date, and returns a warning about whatever was left out.
pub fn write(book: &Gradebook, store: &CodeStore, out: &Path) -> Result<Vec<String>> {
    let root = out.join(SOURCES);
    let manifest_path = root.join(MANIFEST);
    let is_empty = fs::read_dir(&root).map_or(!root.exists(), |mut entries| entries.next().is_none());
    if !is_empty && !manifest_path.exists() {
        return Ok(vec![format!("the students' code is not exported, since pansa did not write {}", root.display())]);
    }
    let solutions = solutions_by_folder(book);
    let old: Manifest = read_json(&manifest_path).unwrap_or_default();
    let mut manifest: Manifest = solutions.keys().map(|folder| (folder.clone(), None)).collect();
    for (folder, old_key) in old {
        match solutions.get(&folder) {
            Some(solution) if old_key.as_ref() == Some(&solution.code.key) => {
                manifest.insert(folder, old_key);
            }
            _ => remove_students_folder(&root, Path::new(&folder)),
        }
    }
    // A run that is killed from here on leaves a list of the folders that it may have begun.
    write_json(&manifest_path, &manifest)?;

    let mut warnings = Vec::new();
    let mut lists: BTreeMap<&str, Vec<DolosRow<'_>>> = BTreeMap::new();
    for (folder, solution) in &solutions {
        let path = root.join(folder);
        let Some(files) = store.load(solution.code) else {
            warnings.push(format!("{} is not written, since that code is no longer in state/", path.display()));
            continue;
        };
        let old_key = manifest.insert(folder.clone(), Some(solution.code.key.clone())).flatten();
        let is_current = old_key.is_some() && path.exists();
        if !is_current && let Err(error) = write_files(&files, &path) {
            if error.kind() != io::ErrorKind::InvalidFilename {
                return Err(error).cannot("write", &path);
            }
            warnings.push(format!("{} is not whole, since a file's name is too long", path.display()));
            manifest.insert(folder.clone(), None);
            continue;
        }
        let (language_folder, students_folder) = folder.rsplit_once('/').unwrap_or_default();
        for file in files.iter().filter(|file| file.is_source) {
            let filename = format!("{students_folder}/{}", portable_path(&file.name));
            let row = DolosRow { filename, student: solution.student, label: &solution.label };
            lists.entry(language_folder).or_default().push(row);
        }
    }
    for (folder, rows) in &lists {
        let path = root.join(folder).join(DOLOS_LIST);
        write_atomically(&path, &dolos_list(rows).cannot("write", &path)?.as_slice().into())?;
    }
    write_json(&manifest_path, &manifest)?;
    Ok(warnings)
}

/// A team's solution is written once, or else each tool would report its members.
fn solutions_by_folder(book: &Gradebook) -> BTreeMap<String, ExportedSolution<'_>> {
    let mut solutions = BTreeMap::new();
    let mut exported_teams = HashSet::new();
    for (student, feedback_name) in book.students.iter().zip(feedback_names(book)) {
        let stem = feedback_name.strip_suffix(".txt").unwrap_or(&feedback_name);
        let stem = if stem.is_empty() || stem == DOLOS_LIST { &feedback_name } else { stem };
        for (mark, problem) in student.marks.iter().zip(&book.problems) {
            if let Some(code) = &mark.code
                && exported_teams.insert((&problem.id, code.team))
            {
                let folder = portable_path(&format!("{}/{}/{stem}", problem.id, mark.report.language));
                solutions.insert(folder, ExportedSolution { student, code, label: mark.report.verdict.to_string() });
            }
        }
    }
    solutions
}

/// Also removes the list for Dolos, which names the folder, and the folders above that are then empty.
fn remove_students_folder(root: &Path, folder: &Path) {
    // The path was read from a file, so nothing else than `PROBLEM/LANGUAGE/STUDENT` is followed.
    let parts: Vec<Component<'_>> = folder.components().collect();
    let [Component::Normal(problem), Component::Normal(language), Component::Normal(_)] = parts[..] else { return };
    let language_folder: PathBuf = root.join(problem).join(language);
    let _ = fs::remove_dir_all(root.join(folder));
    let _ = fs::remove_file(language_folder.join(DOLOS_LIST));
    let _ = fs::remove_dir(&language_folder);
    let _ = fs::remove_dir(root.join(problem));
}

fn write_files(files: &[CodeFile], folder: &Path) -> io::Result<()> {
    for file in files {
        let path = folder.join(portable_path(&file.name));
        create_folders_above(&path)?;
        fs::write(path, &file.text)?;
    }
    Ok(())
}
