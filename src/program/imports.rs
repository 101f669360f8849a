//! Follows a source file's includes and imports to the local files that it uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::language::Language;
use super::source::{AllowedFiles, MAX_FILES, read_source};
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};

pub struct Closure {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The main file, and the source beside each header, as `list.c` is beside `list.h`.
    pub units: Vec<PathBuf>,
}

/// `main` and all that it uses, by absolute path. A false match costs only a needless copy.
pub fn closure(main: &Path, contents: Vec<u8>, language: &Language, scope: &AllowedFiles) -> Result<Closure> {
    let (mut units, mut included) = (vec![main.to_owned()], BTreeSet::new());
    let (mut files, mut left) = (BTreeMap::from([(main.to_owned(), contents)]), vec![main.to_owned()]);
    while let Some(file) = left.pop() {
        let folders: BTreeSet<&Path> = [file.parent(), main.parent()].into_iter().flatten().collect();
        for name in mentioned(&file, &String::from_utf8_lossy(&files[&file]), language) {
            for path in folders.iter().map(|folder| normalised(&folder.join(&name))) {
                included.insert(path.clone());
                if files.contains_key(&path) || !is_usable(&path, language, scope) {
                    continue;
                }
                let twins = language.extensions.iter().map(|extension| path.with_extension(extension));
                for twin in twins.filter(|twin| !language.is_source(&path) && is_usable(twin, language, scope)) {
                    let text = read_source(&twin)?;
                    if !files.contains_key(&twin) && language.entry.as_ref().is_some_and(|entry| !entry.is_in(&text)) {
                        files.insert(twin.clone(), text);
                        units.push(twin.clone());
                        left.push(twin);
                    }
                }
                files.insert(path.clone(), read_source(&path)?);
                left.push(path);
            }
        }
        if files.len() > MAX_FILES {
            return Err(Error::input(format!(
                "{} uses more than {MAX_FILES} local files, which is the limit",
                main.display()
            )));
        }
    }
    units.retain(|unit| unit == main || !included.contains(unit));
    Ok(Closure { files, units })
}

/// In a language with headers, the files that another pastes in, and that must not be compiled twice.
pub fn included(files: &BTreeMap<PathBuf, Blob>, language: &Language) -> BTreeSet<PathBuf> {
    let named_by = |(file, text): (&PathBuf, &Blob)| {
        let text = text.slice(0, usize::MAX).unwrap_or_default();
        mentioned(file, &String::from_utf8_lossy(&text), language)
            .into_iter()
            .map(|name| normalised(&file.with_file_name(name)))
            .collect::<Vec<_>>()
    };
    files
        .iter()
        .filter(|(file, _)| !language.headers.is_empty() && language.is_source_or_header(file))
        .flat_map(named_by)
        .collect()
}

/// Only source code, even behind a link: `#include "../tests/1.ans"` finds nothing.
fn is_usable(path: &Path, language: &Language, scope: &AllowedFiles) -> bool {
    language.is_source_or_header(path)
        && path.is_file()
        && path.canonicalize().is_ok_and(|real| language.is_source_or_header(&real) && scope.allows(&real))
}

fn mentioned(file: &Path, text: &str, language: &Language) -> BTreeSet<String> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut paths = BTreeSet::new();
    for import in &language.imports {
        let found: BTreeSet<String> = import.pattern.captures(text).into_iter().collect();
        for name in found.into_iter().flat_map(|name| if import.dotted { modules(&name) } else { vec![name] }) {
            paths.extend(import.files.iter().map(|file| file.replace("{stem}", &stem).replace("{}", &name)));
        }
    }
    paths.retain(|path| !path.starts_with('/'));
    paths
}

/// The paths that `a.b import c, d` may stand for: a, a/b, a/b/c and a/b/d.
fn modules(list: &str) -> Vec<String> {
    let words: Vec<&str> =
        list.split([',', ' ', '\t', '\n', '\\', '(', ')']).filter(|word| !word.is_empty()).take(100).collect();
    let as_path = |name: &str| {
        let bare = name.trim_start_matches('.');
        format!("./{}{}", "../".repeat((name.len() - bare.len()).saturating_sub(1)), bare.replace('.', "/"))
    };
    let full: Vec<String> = match words.as_slice() {
        [package, "import", members @ ..] => {
            members.iter().chain(&["*"]).map(|member| format!("{}/{member}", as_path(package))).collect()
        }
        _ => words.iter().map(|word| as_path(word)).collect(),
    };
    full.iter()
        .flat_map(|path| Path::new(path).ancestors().take(20))
        .map(|path| path.to_string_lossy().into_owned())
        .collect()
}

fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
