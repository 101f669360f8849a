//! `pansa export`: verifies a problem, and writes it as another judge's package.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::Context;
use super::scaffold::{require_empty, write_folder};
use super::verify::{self, Verification, VerifyOptions};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::export::kattis::{self, JudgedSolution};
use crate::export::{ExportedPackage, PackageFile};
use crate::problem::Problem;
use crate::store::create_folders_above;
use crate::text::quote;

pub enum ExportEnd {
    /// With a sentence for each thing that could not be carried over.
    Written(Vec<String>),
    /// The problem has a fault, so nothing is written.
    Unsound(Box<Verification>),
}

/// Writes a Kattis package to `dir`, which must be empty or missing.
pub fn to_kattis(context: Context<'_>, problem: &Problem, dir: &Path) -> Result<ExportEnd> {
    require_empty(dir)?;
    problem.require_tests()?;
    kattis::require_exportable(problem)?;
    // Every Polygon package gets a `score`, whether or not its checker gives any.
    if problem.check.score.is_some() && problem.package().is_none() {
        return Err(refusal_of_scores(problem).help("if the checker gives none, remove `score` from `[check]`"));
    }

    // A solution's folder depends on how it really fares, and with groups on how it fares in each.
    let has_groups = !problem.groups.is_empty();
    let verification = verify::verify(
        context,
        problem,
        VerifyOptions { fail_fast: !has_groups, all_tests: has_groups, again: false },
    )?;
    if !verification.faults.is_empty() {
        return Ok(ExportEnd::Unsound(Box::new(verification)));
    }
    if verification.rows.iter().flat_map(|row| &row.report.tests).any(|test| test.credit.is_some()) {
        return Err(refusal_of_scores(problem).help("its scores would change, so nothing is written"));
    }
    let mut solutions = Vec::new();
    for (solution, row) in verify::solutions_to_judge(problem).iter().zip(&verification.rows) {
        solutions.push(JudgedSolution {
            source: context.toolchains.solution_source(&solution.program, problem)?,
            report: &row.report,
        });
    }

    let mut package = kattis::package(problem, context.toolchains, &solutions)?;
    write_folder(dir, |folder| write_files(&package, folder, dir))?;
    let name = dir.canonicalize().cannot("read", dir)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if !name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit()) {
        package
            .losses
            .push(format!("problemtools wants a folder's name to have only a-z and 0-9, so rename {}", quote(&name)));
    }
    package.losses.extend(problem.skipped.iter().map(|what| format!("skipped {what}")));
    Ok(ExportEnd::Written(package.losses))
}

fn refusal_of_scores(problem: &Problem) -> Error {
    Error::input(format!("{} has what pansa cannot write into a Kattis package: a checker's scores", problem.id))
}

/// `destination` is where the files will end up, which is the place that an error names.
fn write_files(package: &ExportedPackage, folder: &Path, destination: &Path) -> Result<()> {
    for (name, file) in &package.files {
        let path = folder.join(name);
        let write = || {
            create_folders_above(&path)?;
            match file {
                PackageFile::Link(target) => symlink(target, &path),
                PackageFile::Plain(contents) => contents.write_to(&mut fs::File::create_new(&path)?),
                PackageFile::Script(contents) => {
                    contents.write_to(&mut fs::File::create_new(&path)?)?;
                    fs::set_permissions(&path, Permissions::from_mode(0o755))
                }
            }
        };
        write().cannot("write", &destination.join(name))?;
    }
    Ok(())
}
