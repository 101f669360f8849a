//! A folder as a solution: its files, its language and its main file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::imports;
use super::language::{BINARY, Language, Languages};
use super::source::{AllowedFiles, MAX_FILES, Source, read_source};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::is_test_file;
use crate::text::read_limited;
use crate::units::{MIB, Size};

const MAX_BYTES: u64 = 64 * MIB;
pub const MAIN_NAMES: [&str; 3] = ["main", "__main__", "index"];

pub fn load(dir: &Path, forced: Option<&Language>, languages: &Languages, scope: &AllowedFiles) -> Result<Source> {
    let has_manifest = |row: &&Language| row.manifest.as_ref().is_some_and(|name| dir.join(name).is_file());
    let fits = |row: &&Language| forced.is_none_or(|forced| forced.limits_key() == row.limits_key());
    let project = languages.rows.iter().filter(has_manifest).find(fits);
    let names = list(dir, project.is_some(), scope)?;
    let language = project.or(forced).map_or_else(|| only_language(dir, &names, languages), Ok)?;

    let mut files = BTreeMap::new();
    for name in names {
        let path = dir.join(&name);
        let is_text =
            language.is_source_or_header(&name) || (project.is_some() && languages.by_extension(&name).is_some());
        let bytes =
            if is_text && !is_vendored(&path, dir) { read_source(&path)? } else { read_limited(&path, MAX_BYTES)? };
        files.insert(name, Blob::Memory(bytes));
    }
    if project.is_some() {
        return Ok(Source::new(language.clone(), files, PathBuf::new(), Vec::new()));
    }
    let included = imports::included(&files, language);
    let units: Vec<PathBuf> =
        files.keys().filter(|name| language.is_source(name) && !included.contains(*name)).cloned().collect();
    let main = main_file(dir, &units, &files, language)?;
    Ok(Source::new(language.clone(), files, main, units))
}

/// Every file of a folder that is no program by itself.
pub fn read(dir: &Path, language: &Language, scope: &AllowedFiles) -> Result<BTreeMap<PathBuf, Blob>> {
    let contents = |path: &Path| {
        let bytes = read_limited(path, MAX_BYTES)?;
        if language.is_source_or_header(path) || bytes.starts_with(b"#!") { read_source(path) } else { Ok(bytes) }
    };
    list(dir, false, scope)?
        .into_iter()
        .map(|name| Ok((name.clone(), Blob::Memory(contents(&dir.join(name))?))))
        .collect()
}

/// A problem's own tool may be a folder with a `build` or a `run` script.
pub fn scripted(dir: &Path, languages: &Languages, scope: &AllowedFiles) -> Result<Option<Source>> {
    if !["build", "run"].iter().any(|script| dir.join(script).is_file()) {
        return Ok(None);
    }
    let words = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
    let build = "if [ -x build ]; then ./build; elif [ -f build ]; then sh build; fi && ls run";
    let language = Language {
        name: "scripts".into(),
        compile: words(&["sh", "-c", build]),
        outputs: words(&["**"]),
        // Through a shell, which starts a script without a `#!` line too.
        run: words(&["sh", "-c", r#"exec "$0" "$@""#, "{dir}/run"]),
        ..languages.get(BINARY)?.clone()
    };
    let files = read(dir, &language, scope)?;
    Ok(Some(Source::new(language, files, "run".into(), Vec::new())))
}

/// A vendored crate is checked against its hashes, so all of it must come, unchanged.
fn is_vendored(path: &Path, dir: &Path) -> bool {
    path.ancestors().skip(1).take_while(|above| *above != dir).any(|above| above.join(".cargo-checksum.json").exists())
}

fn list(dir: &Path, is_project: bool, scope: &AllowedFiles) -> Result<Vec<PathBuf>> {
    let wanted = |entry: &DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let is_hidden = name.starts_with('.') && !(is_project && name == ".cargo");
        let is_built = matches!(&*name, "__pycache__" | "__MACOSX") || (entry.depth() == 1 && name == "target");
        let is_unwanted = is_hidden || is_built || is_test_file(path);
        let allowed = |real: PathBuf| scope.allows(&real) && (!entry.path_is_symlink() || !is_test_file(&real));
        entry.depth() == 0
            || ((!is_unwanted || (is_project && is_vendored(path, dir))) && path.canonicalize().is_ok_and(allowed))
    };
    let (mut names, mut bytes) = (Vec::new(), 0);
    for entry in WalkDir::new(dir).into_iter().filter_entry(wanted) {
        let entry = entry.cannot("read", dir)?;
        // A link is followed only to a file that the folder holds anyway, or to source code.
        let Some(file) = entry.path().metadata().ok().filter(|file| file.is_file()) else { continue };
        if entry.path_is_symlink()
            && entry.path().canonicalize().is_ok_and(|real| real.extension() != entry.path().extension())
        {
            continue;
        }
        names.push(entry.path().strip_prefix(dir).unwrap_or(entry.path()).to_owned());
        bytes += file.len();
        if names.len() > MAX_FILES || bytes > MAX_BYTES {
            return Err(Error::input(format!(
                "{} is over the limit of {MAX_FILES} files or {}",
                dir.display(),
                Size(MAX_BYTES)
            )));
        }
    }
    Ok(names)
}

fn only_language<'a>(dir: &Path, names: &[PathBuf], languages: &'a Languages) -> Result<&'a Language> {
    let ids: BTreeSet<&str> = names.iter().filter_map(|name| Some(languages.by_extension(name)?.id.as_str())).collect();
    match Vec::from_iter(ids).as_slice() {
        [id] => languages.get(id),
        [] => Err(no_sources(dir)),
        several => Err(Error::input(format!("{} mixes languages: {}", dir.display(), several.join(", ")))
            .help("name one file, or choose with `--lang`")),
    }
}

fn no_sources(dir: &Path) -> Error {
    Error::input(format!("there is no source file in {}", dir.display()))
}

fn main_file(dir: &Path, units: &[PathBuf], files: &BTreeMap<PathBuf, Blob>, language: &Language) -> Result<PathBuf> {
    let first = units.first().ok_or_else(|| no_sources(dir))?;
    if !["{main}", "{class}", "{siblings}"].iter().any(|placeholder| language.mentions(placeholder)) {
        return Ok(first.clone());
    }
    let is_named = |name: &&PathBuf| {
        name.file_stem().is_some_and(|stem| MAIN_NAMES.iter().any(|main| stem.eq_ignore_ascii_case(main)))
    };
    let has_entry = |name: &&PathBuf| match (&language.entry, &files[*name]) {
        (Some(entry), Blob::Memory(text)) => entry.is_in(text),
        _ => false,
    };
    let at_top = |name: &&PathBuf| name.components().count() == 1;
    let guesses: [Vec<&PathBuf>; 5] = [
        units.iter().collect(),
        units.iter().filter(is_named).filter(at_top).collect(),
        units.iter().filter(has_entry).collect(),
        units.iter().filter(is_named).collect(),
        units.iter().filter(at_top).collect(),
    ];
    guesses.iter().find(|guess| guess.len() == 1).map(|guess| guess[0].clone()).ok_or_else(|| {
        let example = Path::new("main").with_extension(first.extension().unwrap_or_default());
        Error::input(format!("cannot tell which file in {} is the main one", dir.display()))
            .help(format!("name that file instead of the folder, or call it {}", example.display()))
    })
}
