//! Writes the files that make another service run pansa. Each gets a copy of this very binary, so
//! that it works as it is, and the judge cannot change in the middle of a course.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{self, Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::Problem;
use crate::program::Toolchains;
use crate::store::StagedFile;

/// Installed when a problem does not restrict its languages.
const USUAL_LANGUAGES: [&str; 4] = ["c", "cpp", "python", "java"];

pub struct File {
    pub name: &'static str,
    bytes: Vec<u8>,
}

/// For a shell, inside YAML.
pub fn quoted(word: impl AsRef<Path>) -> Result<String> {
    let word = word.as_ref();
    match word.to_str().filter(|text| !text.contains(char::is_control) && !text.contains("${{")) {
        Some(text)
            if text.chars().all(|letter| letter.is_alphanumeric() || "/._=-".contains(letter)) && !text.is_empty() =>
        {
            Ok(text.into())
        }
        Some(text) => Ok(format!("'{}'", text.replace('\'', r"'\''"))),
        None => Err(Error::input(format!("{} cannot be written into a script", word.display()))),
    }
}

/// In one pass, so that a value may itself hold an `@`.
fn filled(name: &'static str, template: &str, values: &[(&str, &str)]) -> File {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('@') {
        let found = values.iter().find_map(|(key, value)| Some((*value, after.strip_prefix(key)?.strip_prefix('@')?)));
        let (value, after) = found.unwrap_or(("@", after));
        text.extend([before, value]);
        rest = after;
    }
    let text = text + rest;
    File {
        name,
        bytes: text.split_inclusive('\n').filter(|line| !line.trim().is_empty()).collect::<String>().into_bytes(),
    }
}

fn binary(name: &'static str) -> Result<File> {
    if !cfg!(target_os = "linux") {
        return Err(Error::input("these files include pansa's binary, and the service needs Linux's")
            .help("run this command on Linux"));
    }
    Ok(File { name, bytes: crate::exec::own_binary().and_then(fs::read).failed_to("read pansa's own binary")? })
}

/// Debian's packages for the students' languages and the checkers'.
fn packages(problems: &[Problem], toolchains: &Toolchains) -> Result<Vec<String>> {
    let mut ids = BTreeSet::new();
    for problem in problems {
        let allowed = &problem.submission.languages;
        ids.extend(if allowed.is_empty() { USUAL_LANGUAGES.map(String::from).to_vec() } else { allowed.clone() });
        for checker in problem.check.programs() {
            ids.insert(toolchains.source_of(checker)?.language.limits_key().to_owned());
        }
    }
    let rows = toolchains.languages.rows.iter().filter(|row| ids.contains(row.limits_key()));
    let packages: BTreeSet<String> = rows.flat_map(|row| &row.packages).map(quoted).collect::<Result<_>>()?;
    Ok(packages.into_iter().collect())
}

/// GitHub's runners have every built-in language but PyPy.
fn github_install(problems: &[Problem], toolchains: &Toolchains) -> Result<&'static str> {
    let needs_pypy = packages(problems, toolchains)?.iter().any(|package| package == "pypy3");
    Ok(if needs_pypy { "sudo apt-get update -qq && sudo apt-get install -y -qq pypy3" } else { "" })
}

/// One student's repository. `solution` and `problem` are quoted already.
pub fn student_ci(
    is_github: bool,
    solution: &str,
    problem: &str,
    problems: &[Problem],
    toolchains: &Toolchains,
) -> Result<Vec<File>> {
    let values = [
        ("SOLUTION", solution),
        ("PROBLEM", problem),
        ("INSTALL", github_install(problems, toolchains)?),
        ("PACKAGES", &packages(problems, toolchains)?.join(" ")),
    ];
    let (name, template) = if is_github {
        (".github/workflows/pansa.yml", include_str!("github.yml"))
    } else {
        (".gitlab-ci.yml", include_str!("gitlab.yml"))
    };
    Ok(vec![filled(name, template, &values), binary(".pansa/pansa")?])
}

/// `class` is the quoted arguments of `pansa grade`.
pub fn github_matrix(class: &str, shards: usize, problems: &[Problem], toolchains: &Toolchains) -> Result<Vec<File>> {
    let list = (1..=shards).map(|part| part.to_string()).collect::<Vec<_>>().join(", ");
    let values = [
        ("CLASS", class),
        ("SHARDS", &shards.to_string()),
        ("SHARD_LIST", &list),
        ("INSTALL", github_install(problems, toolchains)?),
    ];
    Ok(vec![
        filled(".github/workflows/pansa-grade.yml", include_str!("github-class.yml"), &values),
        binary(".pansa/pansa")?,
    ])
}

pub fn slurm(class: &str, shards: usize, out: &Path, dir: &Path) -> Result<Vec<File>> {
    let absolute = |path: &Path| quoted(std::path::absolute(path).cannot("find", path)?);
    let values = [
        ("CLASS", class),
        ("SHARDS", &shards.to_string()),
        ("OUT", &absolute(out)?),
        ("PANSA", &absolute(&dir.join(".pansa/pansa"))?),
    ];
    let templates = [
        ("submit.sh", include_str!("submit.sh")),
        ("grade.sbatch", include_str!("grade.sbatch")),
        ("merge.sbatch", include_str!("merge.sbatch")),
    ];
    templates
        .into_iter()
        .map(|(name, template)| Ok(filled(name, template, &values)))
        .chain([binary(".pansa/pansa")])
        .collect()
}

pub fn gradescope(problem: &Problem, toolchains: &Toolchains) -> Result<Vec<File>> {
    let folder = Path::new("problem").join(&problem.id);
    let values = [
        ("PROBLEM", &*quoted(Path::new("source").join(&folder))?),
        ("PACKAGES", &packages(std::slice::from_ref(problem), toolchains)?.join(" ")),
    ];
    let programs = [
        filled("setup.sh", include_str!("setup.sh"), &values),
        filled("run_autograder", include_str!("run_autograder.sh"), &values),
        binary("pansa")?,
    ];
    if let Some(package) = problem.package() {
        return Err(Error::input(format!("{} is a package", package.display()))
            .help("run `pansa import` first, and pack what that writes"));
    }
    for program in problem.check.programs().chain(problem.grader.folders.values()) {
        if program.path.clone()?.components().any(|part| part.as_os_str() == "..") && program.name.contains("..") {
            return Err(Error::input(format!("{} lies outside the problem's folder", program.name))
                .help("move it inside, so that it can be packed"));
        }
    }
    let pack = || -> io::Result<Vec<u8>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for file in &programs {
            zip.start_file(file.name, SimpleFileOptions::default().unix_permissions(0o755))?;
            zip.write_all(&file.bytes)?;
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !(entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "autograder.zip")
        };
        for entry in
            WalkDir::new(&problem.dir).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = folder.join(entry.path().strip_prefix(&problem.dir).map_err(io::Error::other)?);
                zip.start_file(name.to_string_lossy(), SimpleFileOptions::default().unix_permissions(0o600))?;
                io::copy(&mut fs::File::open(entry.path())?, &mut zip)?;
            }
        }
        Ok(zip.finish()?.into_inner())
    };
    Ok(vec![File { name: "autograder.zip", bytes: pack().cannot("pack", &problem.dir)? }])
}

/// Writes all of `files` below `dir`, or none.
pub fn write(files: &[File], dir: &Path, force: bool) -> Result<Vec<PathBuf>> {
    let paths: Vec<PathBuf> = files.iter().map(|file| dir.join(file.name)).collect();
    let is_in_the_way =
        |(path, file): &(&PathBuf, &File)| !force && path.exists() && fs::read(path).ok().as_ref() != Some(&file.bytes);
    if let Some((path, _)) = paths.iter().zip(files).find(is_in_the_way) {
        return Err(Error::input(format!("{} exists already", path.display())).help("`--force` replaces it"));
    }
    let stage = |(path, file): (&PathBuf, &File)| {
        StagedFile::filled(path, |target| {
            if file.bytes.starts_with(b"#!") || file.bytes.starts_with(b"\x7fELF") {
                target.set_permissions(Permissions::from_mode(0o755))?;
            }
            target.write_all(&file.bytes)
        })
    };
    paths.iter().zip(files).map(stage).collect::<Result<Vec<_>>>()?.into_iter().try_for_each(StagedFile::commit)?;
    Ok(paths)
}
