//! The table of languages: the built-in rows, and the user's changes to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::{Deserialize, Deserializer, Serialize};

use crate::diagnostic::{Error, Result};
use crate::text::{TomlFile, did_you_mean, quote};
use crate::units::{Size, Time};

pub const BINARY: &str = "binary";
const TOOLS: &str = "tools";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table that describes a language")]
pub struct Language {
    #[serde(skip_deserializing)]
    pub id: String,
    pub name: String,
    /// The row of a problem's `[limits]` that applies, if not its own.
    pub limits_as: Option<String>,
    /// Debian's, for `pansa setup`.
    pub packages: Vec<String>,
    pub extensions: Vec<String>,
    /// Its extensions are another language's unless this one is asked for.
    pub only_by_name: bool,
    pub headers: Vec<String>,
    /// Names on a `#!` line that mean this language.
    pub interpreters: Vec<String>,
    /// A file that marks a folder as a project of this kind.
    pub manifest: Option<String>,
    /// Finds the main file of a folder.
    pub entry: Option<Pattern>,
    /// What a lone source file must be called.
    pub file_name: Option<String>,
    pub imports: Vec<Import>,
    pub compile: Vec<String>,
    pub compile_time: Option<Time>,
    /// A header that GCC is to compile ahead.
    pub precompile: Option<String>,
    /// Dropped if the toolchain cannot build even `probe` with them.
    pub optional_flags: Vec<String>,
    /// Programs that its commands start in their turn.
    pub tools: Vec<String>,
    /// What to keep of a build; the sources, if empty.
    pub outputs: Vec<String>,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub reads: Vec<PathBuf>,
    /// What its runtime needs besides the heap.
    pub runtime_memory: Option<Size>,
    /// On stderr, shows that the heap ran out.
    pub out_of_memory: Option<Pattern>,
    /// On stderr, shows an uncaught error.
    pub crash: Option<Pattern>,
    /// For hints: where a trace begins, what it gives as the cause, and which way it runs.
    pub trace_start: Option<Pattern>,
    pub cause: Option<Pattern>,
    pub innermost_last: bool,
    pub stack_overflow: Option<Pattern>,
    pub stack_advice: Option<String>,
    /// A further source file that limits the stack to `{stack_bytes}`, where nothing else can.
    pub stack_limiter: Option<String>,
    /// Added to `compile`, to find the cause of a failure.
    pub sanitize: Vec<String>,
    pub unbounded_integers: bool,
    pub line_comment: Option<String>,
    /// A program that prints `ok`.
    pub probe: Option<String>,
    pub probe_manifest: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub pattern: Pattern,
    pub files: Vec<String>,
    /// The match is a list of names like `a.b`.
    #[serde(default)]
    pub dotted: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolSpec {
    pub install: Option<String>,
    /// Prints where the real program is, or the folder whose `bin` has it.
    pub locate: Vec<String>,
    /// What it reads in its installation, besides `bin`, `lib` and the like.
    pub parts: Vec<String>,
    /// The argument that prints its version, if not `--version`.
    pub version: Option<String>,
}

/// A regular expression, compiled when first used: most runs use none.
#[derive(Clone, Debug, Serialize)]
pub struct Pattern(String);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        String::deserialize(source).map(Self)
    }
}

impl Pattern {
    fn regex(&self) -> Option<Regex> {
        Regex::new(&self.0).ok()
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        !text.is_empty() && self.regex().is_some_and(|regex| regex.is_match(&String::from_utf8_lossy(text)))
    }

    pub fn last_start(&self, text: &str) -> Option<usize> {
        self.regex()?.find_iter(text).last().map(|found| found.start())
    }

    /// The first group of each match.
    pub fn captures(&self, text: &str) -> Vec<String> {
        let Some(regex) = self.regex() else { return Vec::new() };
        regex.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str().to_owned())).collect()
    }
}

impl Language {
    pub fn limits_key(&self) -> &str {
        self.limits_as.as_deref().unwrap_or(&self.id)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        has_any_extension(path, &self.extensions)
    }

    pub fn is_source_or_header(&self, path: &Path) -> bool {
        self.is_source(path) || has_any_extension(path, &self.headers)
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.compile.iter().chain(&self.run).chain(&self.file_name).any(|word| word.contains(placeholder))
    }

    fn fault(&self) -> Option<String> {
        let named =
            [&self.entry, &self.out_of_memory, &self.crash, &self.trace_start, &self.cause, &self.stack_overflow]
                .into_iter()
                .flatten();
        let mut patterns = named.chain(self.imports.iter().map(|import| &import.pattern));
        let bad_pattern = patterns.find_map(|pattern| {
            Some(format!("has a bad pattern {}: {}", quote(&pattern.0), Regex::new(&pattern.0).err()?))
        });
        let bad_glob = || {
            self.outputs.iter().find_map(|glob| Some(format!("has a bad output: {}", globset::Glob::new(glob).err()?)))
        };
        bad_pattern.or_else(bad_glob).or_else(|| self.run.is_empty().then(|| "needs a `run` command".to_owned()))
    }
}

fn has_any_extension(path: &Path, extensions: &[String]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known.trim_start_matches('.'))))
}

pub struct Languages {
    /// The user's own come first, and so win an extension.
    pub rows: Vec<Language>,
    pub tools: BTreeMap<String, ToolSpec>,
}

impl Languages {
    /// With the user's changes: those under `[languages]` in `config`, and then those in `own`.
    pub fn load(config: Option<&TomlFile>, own: Option<&TomlFile>) -> Result<Self> {
        let built_in = TomlFile { path: "languages.toml".into(), text: include_str!("languages.toml").into() };
        let (mut table, mut base) = (Self { rows: Vec::new(), tools: BTreeMap::new() }, built_in.table()?);
        for (id, row) in &base {
            table.add(&built_in, id.get_ref(), row)?;
        }
        let of_config = config
            .map(TomlFile::table)
            .transpose()?
            .and_then(|all| all.get("languages")?.get_ref().as_table().cloned());
        for (file, rows) in config.zip(of_config).into_iter().chain(own.zip(own.map(TomlFile::table).transpose()?)) {
            for (id, mut row) in rows {
                let old = base.get(id.get_ref().as_ref()).and_then(|old| old.get_ref().as_table());
                if let (toml::de::DeValue::Table(changes), Some(old)) = (row.get_mut(), old) {
                    let kept: Vec<_> =
                        old.iter().filter(|(key, _)| !changes.contains_key(key.get_ref().as_ref())).collect();
                    changes.extend(kept.into_iter().map(|(key, value)| (key.clone(), value.clone())));
                }
                table.add(file, id.get_ref(), &row)?;
                if let Some(fault) = table.get(id.get_ref()).ok().and_then(Language::fault) {
                    return Err(file.error(id.span(), format!("the language {} {fault}", quote(id.get_ref().as_ref()))));
                }
                base.insert(id, row);
            }
        }
        Ok(table)
    }

    fn add(&mut self, file: &TomlFile, id: &str, row: &toml::Spanned<toml::de::DeValue<'_>>) -> Result<()> {
        if id == TOOLS {
            self.tools = file.value(row)?;
            return Ok(());
        }
        let mut language = Language { id: id.to_owned(), ..file.value(row)? };
        // They all ask for static linking, which only Linux has.
        language.compile.retain(|word| cfg!(target_os = "linux") || !language.optional_flags.contains(word));
        if language.name.is_empty() {
            language.name = id.to_owned();
        }
        self.rows.retain(|row| row.id != id);
        self.rows.insert(0, language);
        Ok(())
    }

    pub fn ids(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = self.rows.iter().map(|row| row.id.as_str()).collect();
        ids.sort_unstable();
        ids
    }

    /// The names that a problem's `[limits]` may have rows for.
    pub fn limit_keys(&self) -> Vec<&str> {
        self.ids().into_iter().filter(|id| self.rows.iter().any(|row| row.limits_key() == *id)).collect()
    }

    pub fn get(&self, id: &str) -> Result<&Language> {
        self.rows.iter().find(|row| row.id == id).ok_or_else(|| self.unknown(id))
    }

    /// By its id, its name, an extension or an interpreter, as people type them.
    pub fn named(&self, typed: &str) -> Result<&Language> {
        let word = typed.to_lowercase();
        let means = |row: &&Language| {
            row.name.to_lowercase() == word
                || row.interpreters.contains(&word)
                || (!row.only_by_name && row.extensions.contains(&word))
        };
        self.get(typed).ok().or_else(|| self.rows.iter().find(means)).ok_or_else(|| self.unknown(typed))
    }

    pub fn by_extension(&self, path: &Path) -> Option<&Language> {
        self.rows.iter().find(|row| !row.only_by_name && row.is_source(path))
    }

    fn unknown(&self, typed: &str) -> Error {
        Error::input(format!("unknown language {}", quote(typed))).help(did_you_mean(typed, self.ids()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(changes: &str) -> Result<Languages> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, changes).unwrap();
        Languages::load(None, Some(&TomlFile::read(file.path())?))
    }

    #[test]
    fn built_in_rows_are_sound() {
        assert_eq!(with("").unwrap().rows.iter().filter_map(Language::fault).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_change_keeps_the_other_keys_and_a_new_row_wins_its_extension() {
        let table =
            with("[cpp]\ncompile = ['clang++']\n[mine]\nextensions = ['py']\nrun = ['x']\n[tools.x]\ninstall = 'y'")
                .unwrap();
        let cpp = table.named("C++").unwrap();
        assert_eq!((cpp.compile.join(" "), cpp.outputs.join(" ")), ("clang++".into(), "main".into()));
        assert_eq!(table.by_extension(Path::new("a.PY")).unwrap().id, "mine");
        assert!(table.tools.contains_key("x") && table.tools.contains_key("rustc"));
    }

    #[test]
    fn a_fault_is_shown_at_its_line() {
        let error = with("[cpp]\n\ncompiel = []").err().unwrap().to_string();
        assert!(error.ends_with(":3: unknown key `compiel`; did you mean `compile`?"), "{error}");
    }
}
