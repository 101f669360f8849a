//! Turns a user's path or a student's upload into a source, made only of files that it may use.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::chosen::StudentFolder;
use crate::class::{Choice, Matcher, Upload, UploadedFiles, list_files};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{Problem, has_extension};
use crate::program::{AllowedFiles, LinkRequest, LinkedSource, Source, SourceReader, Toolchains, driver_of};
use crate::store::create_folders_above;
use crate::verdict::Verdict;

/// Why a student has nothing to be judged: the verdict MISSING, AMBIGUOUS or JE, and the reason.
pub type Refusal = (Verdict, String);

/// A solution that was found, or the reason why there is none.
pub enum FoundSolution {
    /// `label` is the solution's name in reports.
    Source {
        label: String,
        source: Box<Source>,
    },
    Refused(Refusal),
}

/// Reads the program that `choice` picks from an upload, without the problem's grader. Imports are followed
/// on disk, so the upload is copied below `scratch` first. `shown` is the path by which the user knows its folder.
pub fn load_chosen(
    choice: &Choice,
    upload: &Upload,
    problem: &Problem,
    toolchains: &Toolchains,
    scratch: &Path,
    shown: &Path,
) -> Result<FoundSolution> {
    let (files, pick) = match choice {
        Choice::Found { attempt, pick } => (&upload.attempts[*attempt].files, pick),
        Choice::Missing(why) => return Ok(FoundSolution::Refused((Verdict::Missing, why.clone()))),
        Choice::Ambiguous(why) => return Ok(FoundSolution::Refused((Verdict::Ambiguous, why.clone()))),
    };
    let copy = tempfile::tempdir_in(scratch).cannot("write in", scratch)?;
    let root = copy.path().canonicalize().cannot("write in", scratch)?;
    match write_files(files, &root) {
        Err(error) if error.kind() == io::ErrorKind::InvalidFilename => {
            return Ok(FoundSolution::Refused((Verdict::Ambiguous, "a file's path is too long".into())));
        }
        other => other.cannot("write in", scratch)?,
    }
    let label = if pick.path.as_os_str().is_empty() {
        ".".to_owned()
    } else {
        pick.path.components().as_path().to_string_lossy().into_owned()
    };
    let allowed = AllowedFiles { within: Some(root.clone()), forbidden: Vec::new() };
    let reader = SourceReader::new(allowed, problem.encodings.sources);
    let folder = StudentFolder { root: &root, shown, files: files.keys().map(PathBuf::as_path).collect() };
    let language = pick.language.as_deref();
    let loaded = load_in_allowed_language(&root.join(&pick.path), label, language, problem, toolchains, &reader);
    let completed = loaded.and_then(|found| match found {
        FoundSolution::Source { label, source } => {
            let linked = folder.complete(*source, pick, problem, toolchains, &reader)?;
            Ok(FoundSolution::Source { label, source: Box::new(linked.source) })
        }
        refused => Ok(refused),
    });
    Ok(completed.unwrap_or_else(|error| FoundSolution::Refused(refusal_for(&error, &root))))
}

/// An error in reading a student's own files, which lie below `root`, as a verdict.
fn refusal_for(error: &Error, root: &Path) -> Refusal {
    // An error with advice, such as "choose with `--lang`", is one that a person can resolve, so the mark is
    // left empty for the teacher. Without advice, the student sent nothing that can be used.
    let verdict = if error.help.is_some() { Verdict::Ambiguous } else { Verdict::Missing };
    (verdict, error.message.replace(&format!("{}/", root.display()), ""))
}

/// Reads a student's source, in a language that the problem allows.
fn load_in_allowed_language(
    path: &Path,
    label: String,
    forced_language: Option<&str>,
    problem: &Problem,
    toolchains: &Toolchains,
    reader: &SourceReader,
) -> Result<FoundSolution> {
    let rules = &problem.grading_rules;
    let languages = &toolchains.languages;
    let source = match Source::load_project(path, problem, languages, reader)? {
        Some(project) => project,
        None => Source::load(path, forced_language, languages, reader)?,
    };
    if rules.allows(source.language.family()) {
        return Ok(FoundSolution::Source { label, source: Box::new(source) });
    }
    // Two languages may share an extension: a `.py` file is PyPy's where only that is allowed.
    let other = languages.rows.iter().find(|row| rules.allows(row.family()) && row.is_source(&source.main));
    if forced_language.is_none()
        && let Some(other) = other
    {
        let source = Source::load(path, Some(&other.id), languages, reader)?;
        return Ok(FoundSolution::Source { label, source: Box::new(source) });
    }
    Ok(FoundSolution::Refused((Verdict::Missing, rules.language_rule())))
}

fn write_files(files: &UploadedFiles, root: &Path) -> io::Result<()> {
    for (name, bytes) in files {
        let path = root.join(name);
        create_folders_above(&path)?;
        fs::write(path, bytes)?;
    }
    Ok(())
}

/// A folder itself, or the folder that a file is in.
fn folder_of(real: &Path) -> &Path {
    if real.is_dir() { real } else { real.parent().unwrap_or(real) }
}

/// Reads a user's own solution and adds the problem's grader. The solution may use no file of the
/// problem's, unless it lies among them itself.
pub fn load_solution(
    path: &Path,
    language: Option<&str>,
    problem: &Problem,
    toolchains: &Toolchains,
) -> Result<Source> {
    let real = path.canonicalize().cannot("read", path)?;
    toolchains.hide(folder_of(&real));
    let problem_folders = problem.folders().filter_map(|folder| folder.canonicalize().ok());
    let forbidden = problem_folders.filter(|folder| !real.starts_with(folder)).collect();
    // A solution inside a package is a stranger's, and so may use nothing outside the package.
    let package = problem.package().and_then(|root| root.canonicalize().ok());
    let within = package.filter(|root| real.starts_with(root));
    let reader = SourceReader::new(AllowedFiles { forbidden, within }, problem.encodings.sources);
    if real.is_dir()
        && let Some(project) = project_below(path, problem, toolchains, &reader)?
    {
        return project.for_problem(problem);
    }
    // Only the driver's needs tell which file in a folder is the solution.
    if real.is_dir()
        && !problem.grader.folders.is_empty()
        && let Ok(Some(chosen)) = choose_in_folder(path, language, problem, toolchains, &reader)
        && !driver_of(problem, &chosen.source.language).is_empty()
        && problem.declared_program_at(path).is_none()
    {
        return chosen.source.for_problem(problem);
    }
    let source = toolchains.load_as_declared(path, language, problem, &reader)?;
    if real.is_file() {
        return with_files_beside(source, &real, problem, toolchains, &reader)?.for_problem(problem);
    }

    // A folder is built whole. If that fails, a file in it may be no part of the program, which `grade` would leave out.
    let has_loose_files = source.files.len() > 1 && source.language.is_compiled() && source.language.manifest.is_none();
    let whole = source.for_problem(problem)?;
    if has_loose_files
        && let Ok(Err(_)) = toolchains.build(&whole)
        && let Ok(Some(chosen)) = choose_in_folder(path, Some(&whole.language.id), problem, toolchains, &reader)
        && !chosen.is_rejected
    {
        let mut source = chosen.source;
        let judged = list_files(&source.users_files());
        source
            .notes
            .insert(0, format!("the folder does not compile as a whole, so only these files were built: {judged}"));
        return source.for_problem(problem);
    }
    Ok(whole)
}

/// Adds to a solution that is one file those beside it that it needs, and that it has no way to name.
/// A driver may include a header that the solution does not, and Java finds no class of a package by itself.
fn with_files_beside(
    source: Source,
    main: &Path,
    problem: &Problem,
    toolchains: &Toolchains,
    reader: &SourceReader,
) -> Result<Source> {
    let has_other_classes = source.language.uses_class_names() && source.files.len() > 1;
    if !has_other_classes && driver_of(problem, &source.language).is_empty() {
        return Ok(source);
    }
    let mut spare = source.origins.clone();
    let beside = fs::read_dir(folder_of(main)).into_iter().flatten().flatten().map(|entry| entry.path());
    // The other sources in a learner's folder are most likely solutions to other problems.
    spare.extend(beside.filter(|file| !source.language.is_source(file) && !source.origins.contains(file)));
    spare.sort();
    Ok(toolchains.link(source, &LinkRequest { main, spare: &spare, problem, reader })?.source)
}

/// What `grade` would choose in `folder`, and the upload that it is chosen from.
fn choice_in_folder(folder: &Path, problem: &Problem, toolchains: &Toolchains) -> Result<(Choice, Upload)> {
    let root = folder.canonicalize().cannot("read", folder)?;
    let matcher = Matcher { problems: std::slice::from_ref(problem), languages: &toolchains.languages };
    let problems_own = problem.own_paths(&root);
    let left_out: Vec<&Path> = problems_own.iter().map(PathBuf::as_path).collect();
    let upload = Upload::at(folder, &left_out, problem.encodings.sources, &matcher)?;
    Ok((matcher.choose(&upload, problem), upload))
}

/// The Makefile or CMake project that `grade` would find in `folder`, however deep it lies.
fn project_below(
    folder: &Path,
    problem: &Problem,
    toolchains: &Toolchains,
    reader: &SourceReader,
) -> Result<Option<Source>> {
    if problem.build_tools().next().is_none() {
        return Ok(None);
    }
    let (Choice::Found { pick, .. }, _) = choice_in_folder(folder, problem, toolchains)? else { return Ok(None) };
    let mut project = Source::load_project(&folder.join(&pick.path), problem, &toolchains.languages, reader)?;
    if let Some(source) = &mut project {
        source.sent = Some(pick.sent);
    }
    Ok(project)
}

/// The program that `grade` would find in `folder`, if there is one.
fn choose_in_folder(
    folder: &Path,
    language: Option<&str>,
    problem: &Problem,
    toolchains: &Toolchains,
    reader: &SourceReader,
) -> Result<Option<LinkedSource>> {
    let root = folder.canonicalize().cannot("read", folder)?;
    let (Choice::Found { attempt, pick }, upload) = choice_in_folder(folder, problem, toolchains)? else {
        return Ok(None);
    };
    let files = upload.attempts[attempt].files.keys().map(PathBuf::as_path).collect();
    let student_folder = StudentFolder { root: &root, shown: folder.strip_prefix(".").unwrap_or(folder), files };
    let language = language.or(pick.language.as_deref());
    let source = Source::load(&root.join(&pick.path), language, &toolchains.languages, reader)?;
    student_folder.complete(source, &pick, problem, toolchains, reader).map(Some)
}

/// Finds and reads one student's solution in a file, a folder or a zip, without the problem's grader.
/// A folder or a zip is searched as `grade` searches it. A single file is taken as it is, and it is an error if
/// that cannot be read. A file that answers another problem of the `assignment` is not taken for this one.
pub fn load_student_work(
    path: &Path,
    language: Option<&str>,
    problem: &Problem,
    assignment: &[Problem],
    toolchains: &Toolchains,
) -> Result<FoundSolution> {
    let Ok(real) = path.canonicalize() else {
        return Ok(FoundSolution::Refused((Verdict::Missing, format!("there is no {}", path.display()))));
    };
    if path.is_symlink() {
        return Ok(FoundSolution::Refused((Verdict::Missing, format!("{} is a symbolic link", path.display()))));
    }
    let folder = folder_of(&real);
    toolchains.hide(folder);
    let mut not_the_students: Vec<PathBuf> = assignment.iter().flat_map(|each| each.own_paths(folder)).collect();
    not_the_students.push(toolchains.cache.path().to_owned());

    if real.is_file() && !has_extension(&real, "zip") {
        // In a student's CI the current folder is their repository, all of which the solution may use.
        let repository = std::env::current_dir().ok().filter(|current| real.starts_with(current));
        let within = Some(repository.unwrap_or_else(|| folder.to_owned()));
        let allowed = AllowedFiles { forbidden: not_the_students, within };
        let label = path.to_string_lossy().into_owned();
        let reader = SourceReader::new(allowed, problem.encodings.sources);
        let mut found = load_in_allowed_language(path, label, language, problem, toolchains, &reader)?;
        if let FoundSolution::Source { source, .. } = &mut found {
            **source = with_files_beside((**source).clone(), &real, problem, toolchains, &reader)?;
        }
        return Ok(found);
    }

    let matcher = Matcher { problems: assignment, languages: &toolchains.languages };
    let left_out: Vec<&Path> = not_the_students.iter().map(PathBuf::as_path).collect();
    let upload = Upload::at(path, &left_out, problem.encodings.sources, &matcher)?;
    let choice = matcher.choose(&upload, problem);
    let shown = if real.is_dir() { path.strip_prefix(".").unwrap_or(path) } else { Path::new("") };
    let mut work = load_chosen(&choice, &upload, problem, toolchains, &std::env::temp_dir(), shown)?;
    if real.is_dir()
        && let FoundSolution::Source { label, .. } = &mut work
    {
        *label = path.join(&label).to_string_lossy().into_owned();
    }
    Ok(work)
}
