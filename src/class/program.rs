//! Tells from their text which of a student's files make up one program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::unpack::Files;
use super::words;
use crate::program::{Language, Languages};
use crate::text::clean_source;

const MAIN_NAMES: [&str; 4] = ["main", "__main__", "index", "solution"];
/// More candidates than this are ambiguous without a look.
const MOST_FILES: usize = 200;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub files: &'a Files,
    pub languages: &'a Languages,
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

impl Reader<'_> {
    fn text(&self, path: &Path) -> String {
        let bytes = self.files.get(path).and_then(|bytes| clean_source(bytes.clone()).ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    }

    fn compiled(&self, path: &Path) -> Option<&Language> {
        self.languages.by_extension(path).filter(|language| !language.outputs.is_empty())
    }

    /// A compiled file without an entry point.
    fn is_part(&self, path: &Path) -> bool {
        self.compiled(path)
            .and_then(|language| language.entry.as_ref())
            .is_some_and(|entry| !entry.is_in(self.text(path).as_bytes()))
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
        let (text, name) = (self.text(user), stem(used));
        let mut lines = text
            .lines()
            .map(str::trim_start)
            .filter(|line| line.starts_with("import ") || line.starts_with("from ") || line.contains("require("));
        let is_named = |word: &str| {
            word == name
                || used
                    .parent()
                    .is_some_and(|folder| folder.ends_with(word) && !word.is_empty() && !user.starts_with(folder))
        };
        lines.any(|line| {
            line.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '-').any(is_named)
        })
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
            .take(MOST_FILES)
            .filter(|other| self.compiled(other).is_some() && self.uses(main, other))
            .collect();
        let (mut linked, mut text) = (Vec::new(), self.text(main));
        while !left.is_empty() {
            let own = definitions(&text);
            let mentioned: BTreeSet<&str> =
                text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
            let is_needed = |path: &&Path| {
                definitions(&self.text(path))
                    .iter()
                    .any(|name| mentioned.contains(name.as_str()) && !own.contains(name))
            };
            let Some(next) = left.iter().position(is_needed).map(|index| left.swap_remove(index)) else { break };
            text += &self.text(next);
            linked.push(next.to_owned());
        }
        Program { main: main.to_owned(), linked }
    }
}

/// The names of the functions, types and top-level variables that `text` seems to define.
fn definitions(text: &str) -> BTreeSet<String> {
    let pattern = r"(?m)(\w+)\s*\([^;{}()]*\)[^;{}()]*\{|\b(?:class|struct|enum|interface|record|type)\s+(\w+)[^;(){}]*\{|^\w[\w *]*?(\w+)(?:\[\w*\])* *=";
    let Ok(regex) = Regex::new(pattern) else { return BTreeSet::new() };
    let names = regex.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
    names.filter(|name| !["if", "for", "while", "switch", "catch", "func"].contains(name)).map(str::to_owned).collect()
}
