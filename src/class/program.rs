//! Tells from their text which of a student's files make up one program.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use regex_lite::Regex;

use super::unpack::UploadedFiles;
use super::words;
use crate::program::{Language, Languages};
use crate::text::clean_source;

const MAIN_NAMES: [&str; 4] = ["main", "__main__", "index", "solution"];
/// More candidates than this are ambiguous without a look.
const MOST_FILES: usize = 50;
/// Of one file, so that no student can make the matching slow.
const MOST_BYTES: usize = 256 * 1024;

pub struct Reader<'a> {
    pub files: &'a UploadedFiles,
    languages: &'a Languages,
    /// Each file is read once, however many others it is held against.
    known: RefCell<HashMap<PathBuf, Rc<Facts>>>,
}

#[derive(Default)]
struct Facts {
    /// It is compiled, and has no entry point.
    is_part: bool,
    /// The words of its import lines; or if it is compiled, all of its words.
    mentions: BTreeSet<String>,
    definitions: BTreeSet<String>,
}

/// A file to start from, and the others that must be compiled with it.
pub struct Program {
    pub main: PathBuf,
    pub linked: Vec<PathBuf>,
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Tests, generators and packaging lie beside a solution, and never are one.
pub fn is_accessory(path: &Path) -> bool {
    let is_marked = words(&stem(path))
        .iter()
        .any(|word| matches!(word.as_str(), "test" | "tests" | "gen" | "generator" | "conftest"));
    is_marked || matches!(stem(path).as_str(), "__init__" | "setup")
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a UploadedFiles, languages: &'a Languages) -> Self {
        Self { files, languages, known: RefCell::default() }
    }

    fn compiled(&self, path: &Path) -> Option<&Language> {
        self.languages.by_extension(path).filter(|language| !language.outputs.is_empty())
    }

    fn facts(&self, path: &Path) -> Rc<Facts> {
        let read = || {
            let bytes = self
                .files
                .get(path)
                .and_then(|bytes| clean_source(bytes[..bytes.len().min(MOST_BYTES)].to_vec()).ok())
                .unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let words = |line: &str, also: char| {
                line.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != also)
                    .map(str::to_owned)
                    .collect::<BTreeSet<_>>()
            };
            let Some(language) = self.compiled(path) else {
                let is_import =
                    |line: &&str| line.starts_with("import ") || line.starts_with("from ") || line.contains("require(");
                return Facts {
                    mentions: text
                        .lines()
                        .map(str::trim_start)
                        .filter(is_import)
                        .flat_map(|line| words(line, '-'))
                        .collect(),
                    ..Facts::default()
                };
            };
            let is_part =
                bytes.len() < MOST_BYTES / 2 && language.entry.as_ref().is_some_and(|entry| !entry.is_in(&bytes));
            Facts { is_part, mentions: words(&text, '_'), definitions: definitions(&text) }
        };
        Rc::clone(self.known.borrow_mut().entry(path.to_owned()).or_insert_with(|| Rc::new(read())))
    }

    fn is_part(&self, path: &Path) -> bool {
        self.facts(path).is_part
    }

    /// Whether `user` needs `used`: by an import, or as the entry point that it lacks.
    pub fn uses(&self, user: &Path, used: &Path) -> bool {
        let language = |path| self.languages.by_extension(path).map(|language| &language.id);
        if user == used || language(user) != language(used) || language(user).is_none() {
            return false;
        }
        if self.compiled(used).is_some() {
            return self.is_part(used) && !self.is_part(user);
        }
        let package = used.parent().filter(|folder| !user.starts_with(folder)).map(stem);
        [stem(used)].into_iter().chain(package).any(|name| self.facts(user).mentions.contains(&name))
    }

    /// The one file among `paths` that no other uses. `named` is the one with the problem's name.
    pub fn root<'p>(&self, paths: &[&'p Path], named: Option<&'p Path>) -> Option<&'p Path> {
        let is_used = |path: &Path| paths.iter().any(|user| self.uses(user, path));
        let roots: Vec<&Path> =
            paths.iter().copied().filter(|path| paths.len() <= MOST_FILES && !is_used(path)).collect();
        match (roots.as_slice(), named) {
            (_, Some(named)) if roots.contains(&named) => Some(named),
            // Its importer may be the program, or only something that tries it out.
            ([only], Some(named)) if !self.is_part(named) => {
                MAIN_NAMES.contains(&stem(only).to_lowercase().as_str()).then_some(*only)
            }
            ([only], _) => Some(*only),
            _ => None,
        }
    }

    /// `main`, and those of `others` that define something that it calls.
    pub fn program(&self, main: &Path, others: &[&Path]) -> Program {
        let mut left: Vec<&Path> = others
            .iter()
            .copied()
            .filter(|other| self.compiled(other).is_some())
            .take(MOST_FILES)
            .filter(|other| self.uses(main, other))
            .collect();
        let (mut linked, mut parts) = (Vec::new(), Vec::from_iter((!left.is_empty()).then(|| self.facts(main))));
        let is_needed = |name: &String, parts: &[Rc<Facts>]| {
            parts.iter().any(|part| part.mentions.contains(name))
                && !parts.iter().any(|part| part.definitions.contains(name))
        };
        while let Some(index) =
            left.iter().position(|path| self.facts(path).definitions.iter().any(|name| is_needed(name, &parts)))
        {
            parts.push(self.facts(left[index]));
            linked.push(left.swap_remove(index).to_owned());
        }
        Program { main: main.to_owned(), linked }
    }
}

/// The names of the functions, types and top-level variables that `text` seems to define.
fn definitions(text: &str) -> BTreeSet<String> {
    let pattern = r"(?m)(\w+)\s*\([^;{}()]*\)[^;{}()]*\{|\b(?:class|struct|enum|interface|record|type)\s+(\w+)[^;(){}]*\{|^\w[\w *]*?(\w+)(?:\[\w*\])* *=";
    let Ok(regex) = Regex::new(pattern) else { return BTreeSet::new() };
    let names = regex.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
    names
        .filter(|name| !["if", "for", "while", "switch", "catch", "func"].contains(name))
        .take(1000)
        .map(str::to_owned)
        .collect()
}
