//! From a student's upload to a source, made of that student's files alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::class::{Choice, Files, Pick, Upload};
use crate::diagnostic::{Context, Result};
use crate::problem::Problem;
use crate::program::{Scope, Source, Workshop};
use crate::verdict::Verdict;

/// Why there is nothing to judge: MISSING or AMBIGUOUS, and the reason.
pub type Refusal = (Verdict, String);

/// The chosen source and its name. `scratch` is a folder for a copy, since imports are followed on disk.
pub fn load(
    choice: &Choice,
    upload: &Upload,
    problem: &Problem,
    workshop: &Workshop,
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
    let scope = Scope { within: Some(root.clone()), forbidden: Vec::new() };
    Ok(match allowed(&root.join(path), None, problem, workshop, &scope) {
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
    workshop: &Workshop,
    scope: &Scope,
) -> Result<Result<Source, Refusal>> {
    let (rules, languages) = (&problem.submission, &workshop.languages);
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

fn write(files: &Files, left_out: &BTreeSet<PathBuf>, root: &Path) -> std::io::Result<()> {
    for (name, bytes) in files.iter().filter(|(name, _)| !left_out.contains(*name)) {
        let path = root.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
