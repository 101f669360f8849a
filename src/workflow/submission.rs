//! From a user's path or a student's upload to a source, made only of files that it may use.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::batch::Report;
use crate::class::{Choice, Matcher, Pick, Upload, UploadedFiles};
use crate::diagnostic::{IoResultExt, Result};
use crate::problem::Problem;
use crate::program::{AllowedFiles, Source, Toolchains};
use crate::verdict::Verdict;

/// Why there is nothing to judge: MISSING or AMBIGUOUS, and the reason.
pub type Refusal = (Verdict, String);

/// The chosen source and its name. `scratch` is a folder for a copy, since imports are followed on disk.
pub fn load(
    choice: &Choice,
    upload: &Upload,
    problem: &Problem,
    toolchains: &Toolchains,
    scratch: &Path,
) -> Result<Result<(String, Source), Refusal>> {
    let (attempt, Pick { path, left_out, .. }) = match choice {
        Choice::Found { attempt, pick } => (*attempt, pick),
        Choice::Missing(why) => return Ok(Err((Verdict::Missing, why.clone()))),
        Choice::Ambiguous(why) => return Ok(Err((Verdict::Ambiguous, why.clone()))),
    };
    let copy = tempfile::tempdir_in(scratch).cannot("write in", scratch)?;
    let root = copy.path().canonicalize().cannot("write in", scratch)?;
    match write(&upload.attempts[attempt].1, left_out, &root) {
        Err(error) if error.kind() == std::io::ErrorKind::InvalidFilename => {
            return Ok(Err((Verdict::Ambiguous, "a file's path is too long".into())));
        }
        other => other.cannot("write in", scratch)?,
    }
    let name = if path.as_os_str().is_empty() {
        ".".into()
    } else {
        path.components().as_path().to_string_lossy().into_owned()
    };
    let scope = AllowedFiles { within: Some(root.clone()), forbidden: Vec::new() };
    Ok(match allowed(&root.join(path), None, problem, toolchains, &scope) {
        Ok(loaded) => loaded.map(|source| (name, source)),
        // Where pansa would ask a user to choose, the teacher must.
        Err(error) => Err((
            if error.help.is_some() { Verdict::Ambiguous } else { Verdict::Missing },
            error.message.replace(&format!("{}/", root.display()), ""),
        )),
    })
}

/// Loads a student's source in a language that the problem allows.
pub fn allowed(
    path: &Path,
    forced: Option<&str>,
    problem: &Problem,
    toolchains: &Toolchains,
    scope: &AllowedFiles,
) -> Result<Result<Source, Refusal>> {
    let (rules, languages) = (&problem.submission, &toolchains.languages);
    let source = Source::load(path, forced, languages, scope)?;
    if rules.allows(source.language.limits_key()) {
        return source.fitted_to(problem).map(Ok);
    }
    // A `.py` file is PyPy's where only that is allowed.
    match languages
        .rows
        .iter()
        .find(|row| forced.is_none() && rules.allows(row.limits_key()) && row.is_source(&source.main))
    {
        Some(row) => Source::load(path, Some(&row.id), languages, scope)?.fitted_to(problem).map(Ok),
        None => Ok(Err((Verdict::Missing, rules.language_rule()))),
    }
}

fn write(files: &UploadedFiles, left_out: &BTreeSet<PathBuf>, root: &Path) -> std::io::Result<()> {
    for (name, bytes) in files.iter().filter(|(name, _)| !left_out.contains(*name)) {
        let path = root.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, bytes)?;
    }
    Ok(())
}

/// Reads a solution, which may use no file of the problem's unless it is one of them.
pub fn load_solution(
    path: &Path,
    language: Option<&str>,
    problem: &Problem,
    toolchains: &Toolchains,
) -> Result<Source> {
    let real = path.canonicalize().cannot("read", path)?;
    toolchains.hide(if real.is_dir() { &real } else { real.parent().unwrap_or(&real) });
    let folders = problem.folders().filter_map(|folder| folder.canonicalize().ok());
    let within = problem.package().and_then(|root| root.canonicalize().ok()).filter(|root| real.starts_with(root));
    let scope = AllowedFiles { forbidden: folders.filter(|folder| !real.starts_with(folder)).collect(), within };
    let source = Source::load(path, language, &toolchains.languages, &scope)?;
    source.fitted_to(problem)
}

/// As `grade` would find and read it, from a student's file, folder or zip. Else, the report that says why not.
pub fn load_students(
    path: &Path,
    language: Option<&str>,
    problem: &Problem,
    toolchains: &Toolchains,
) -> Result<Result<(String, Source), Box<Report>>> {
    let refused = |(verdict, why)| Box::new(Report::unjudged(problem, verdict, why));
    let Ok(real) = path.canonicalize() else {
        return Ok(Err(refused((Verdict::Missing, format!("there is no {}", path.display())))));
    };
    if path.is_symlink() {
        return Ok(Err(refused((Verdict::Missing, format!("{} is a symbolic link", path.display())))));
    }
    let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
    toolchains.hide(folder);
    let own = [problem.own_paths(folder), vec![toolchains.cache.path().to_owned()]].concat();
    if real.is_file() && !real.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        let repository =
            std::env::current_dir().ok().filter(|here| real.starts_with(here)).unwrap_or(folder.to_owned());
        let loaded =
            allowed(path, language, problem, toolchains, &AllowedFiles { forbidden: own, within: Some(repository) })?;
        return Ok(loaded.map(|source| (path.to_string_lossy().into_owned(), source)).map_err(refused));
    }
    let matcher = Matcher { problems: std::slice::from_ref(problem), languages: &toolchains.languages };
    let upload = Upload::at(path, &own.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &matcher)?;
    let loaded = load(&matcher.choose(&upload, problem), &upload, problem, toolchains, &std::env::temp_dir())?;
    Ok(loaded
        .map(|(name, source)| {
            (if real.is_dir() { path.join(name).to_string_lossy().into_owned() } else { name }, source)
        })
        .map_err(refused))
}
