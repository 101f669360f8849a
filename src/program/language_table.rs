//! The table of languages: the built-in rows of `languages.toml`, and the user's changes to them.

use std::collections::BTreeMap;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::language::Language;
use super::tool::ToolSpec;
use crate::diagnostic::{Error, Result};
use crate::text::{TomlFile, did_you_mean, quote};

/// The one table in `languages.toml` that is not a language.
const TOOLS_KEY: &str = "tools";

/// Users wrote whole rows for these languages before they were built in. Such a row must not inherit a `compile`
/// command, or anything else, that its author has never seen.
const ONCE_USERS_OWN: [&str; 3] = ["csharp", "kotlin", "ruby"];

/// All languages that pansa knows, and what it knows about their tools.
pub struct Languages {
    /// The user's own rows come first, so that they win when two rows claim the same extension.
    pub rows: Vec<Language>,
    /// The `[tools.NAME]` tables, by name.
    pub tools: BTreeMap<String, ToolSpec>,
    /// Those of `ONCE_USERS_OWN` whose rows are still the built-in ones.
    unchanged: Vec<&'static str>,
}

impl Languages {
    /// The built-in table with the user's changes. Those under `[languages]` in `config` are applied first, and
    /// then those in `languages_file`.
    pub fn load(config: Option<&TomlFile>, languages_file: Option<&TomlFile>) -> Result<Self> {
        let built_in = TomlFile { path: "languages.toml".into(), text: include_str!("languages.toml").into() };
        let mut written_rows = built_in.table()?;
        let mut languages = Self { rows: Vec::new(), tools: BTreeMap::new(), unchanged: ONCE_USERS_OWN.into() };
        for (id, row) in &written_rows {
            languages.set_row(&built_in, id.get_ref(), row)?;
        }

        let mut changes = Vec::new();
        if let Some(file) = config
            && let Some(rows) = languages_in_config(file)?
        {
            changes.push((file, rows));
        }
        if let Some(file) = languages_file {
            changes.push((file, file.table()?));
        }
        for (file, rows) in changes {
            languages.apply_changes(file, rows, &mut written_rows)?;
        }
        Ok(languages)
    }

    /// Applies the rows `changes`, which come from `file`.
    ///
    /// `written_rows` holds each row as TOML, as it stands so far. A change keeps the keys that it does not give.
    fn apply_changes<'text>(
        &mut self,
        file: &TomlFile,
        changes: DeTable<'text>,
        written_rows: &mut DeTable<'text>,
    ) -> Result<()> {
        for (key, mut row) in changes {
            let id: &str = key.get_ref();
            let is_whole = row.get_ref().get("run").is_some() && self.unchanged.contains(&id);
            self.unchanged.retain(|other| *other != id);
            if let Some(old_row) = written_rows.get(id)
                && !is_whole
            {
                add_missing_keys(row.get_mut(), old_row.get_ref());
            }
            self.set_row(file, id, &row)?;
            if let Ok(language) = self.get(id)
                && let Some(fault) = language.fault()
            {
                return Err(file.error(key.span(), format!("the language {} {fault}", quote(id))));
            }
            written_rows.insert(key, row);
        }
        Ok(())
    }

    /// Reads `row`, and puts it first in the table, in place of any row with the same id.
    fn set_row(&mut self, file: &TomlFile, id: &str, row: &Spanned<DeValue<'_>>) -> Result<()> {
        if id == TOOLS_KEY {
            self.tools = file.value(row)?;
            return Ok(());
        }
        let mut language: Language = file.value(row)?;
        language.id = id.to_owned();
        if language.name.is_empty() {
            language.name = id.to_owned();
        }
        // The optional flags all ask for static linking, which only Linux has.
        if !cfg!(target_os = "linux") {
            language.compile.retain(|word| !language.optional_flags.contains(word));
        }
        self.rows.retain(|row| row.id != id);
        self.rows.insert(0, language);
        Ok(())
    }

    /// The ids of all languages, sorted.
    pub fn ids(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = self.rows.iter().map(|row| row.id.as_str()).collect();
        ids.sort_unstable();
        ids
    }

    /// The names that a problem's `[limits]` may have rows for.
    pub fn limit_keys(&self) -> Vec<&str> {
        let mut ids = self.ids();
        ids.retain(|id| self.rows.iter().any(|row| row.family() == *id));
        ids
    }

    /// The language with exactly this id.
    pub fn get(&self, id: &str) -> Result<&Language> {
        self.rows.iter().find(|row| row.id == id).ok_or_else(|| self.unknown(id))
    }

    /// The language that a user means by `typed`, which may be its id, its name, an interpreter or an extension.
    pub fn named(&self, typed: &str) -> Result<&Language> {
        if let Ok(language) = self.get(typed) {
            return Ok(language);
        }
        let word = typed.to_lowercase();
        for row in &self.rows {
            let is_extension = !row.only_by_name && row.extensions.contains(&word);
            if row.name.to_lowercase() == word || row.interpreters.contains(&word) || is_extension {
                return Ok(row);
            }
        }
        Err(self.unknown(typed))
    }

    /// The language that the extension of `path` means.
    pub fn by_extension(&self, path: &Path) -> Option<&Language> {
        self.rows.iter().find(|row| !row.only_by_name && row.is_source(path))
    }

    /// The language that the interpreter `name` on a `#!` line means.
    pub(super) fn by_interpreter(&self, name: &str) -> Option<&Language> {
        self.rows.iter().find(|row| row.interpreters.iter().any(|interpreter| interpreter == name))
    }

    /// The language of the project whose manifest is at `path`.
    pub(super) fn by_manifest(&self, path: &Path) -> Option<&Language> {
        self.rows.iter().find(|row| row.manifest.as_ref().is_some_and(|name| path.ends_with(name)))
    }

    fn unknown(&self, typed: &str) -> Error {
        Error::input(format!("unknown language {}", quote(typed))).help(did_you_mean(typed, self.ids()))
    }
}

/// The table `[languages]` of the config file, if it has one.
fn languages_in_config(config: &TomlFile) -> Result<Option<DeTable<'_>>> {
    let table = config.table()?;
    let Some(languages) = table.get("languages") else { return Ok(None) };
    Ok(languages.get_ref().as_table().cloned())
}

/// Copies each key of `old_row` that `row` lacks, if both are tables.
fn add_missing_keys<'text>(row: &mut DeValue<'text>, old_row: &DeValue<'text>) {
    let DeValue::Table(row) = row else { return };
    let DeValue::Table(old_row) = old_row else { return };
    let has_own_command = row.contains_key("run");
    for (key, value) in old_row {
        let name: &str = key.get_ref();
        // A warm start counts on the built-in command.
        let is_outdated = has_own_command && name == "warm";
        if !row.contains_key(name) && !is_outdated {
            row.insert(key.clone(), value.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load_with(changes: &str) -> Result<Languages> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, changes).unwrap();
        Languages::load(None, Some(&TomlFile::read(file.path())?))
    }

    #[test]
    fn built_in_rows_are_sound() {
        for row in load_with("").unwrap().rows {
            assert_eq!(row.fault(), None, "{}", row.id);
        }
    }

    #[test]
    fn a_change_keeps_the_other_keys_and_a_new_row_wins_its_extension() {
        let changes = "
            [cpp]
            compile = ['clang++']
            [mine]
            extensions = ['py']
            run = ['x']
            [tools.x]
            install = 'y'";
        let languages = load_with(changes).unwrap();
        let cpp = languages.named("C++").unwrap();
        assert_eq!(cpp.compile, ["clang++"]);
        assert_eq!(cpp.outputs, ["main"]);
        assert_eq!(languages.by_extension(Path::new("a.PY")).unwrap().id, "mine");
        assert!(languages.tools.contains_key("x"));
        assert!(languages.tools.contains_key("rustc"));
    }

    #[test]
    fn a_whole_row_from_before_a_language_was_built_in_inherits_nothing() {
        let languages =
            load_with("[csharp]\nextensions = ['cs']\nrun = ['csharp', '{dir}/{main}']\n[ruby]\nname = 'R'").unwrap();
        assert!(languages.get("csharp").unwrap().compile.is_empty());
        assert_eq!(languages.get("ruby").unwrap().run[0], "ruby");
    }

    #[test]
    fn a_fault_is_shown_at_its_line() {
        let error = load_with("[cpp]\n\ncompiel = []").err().unwrap().to_string();
        assert!(error.ends_with(":3: unknown key `compiel`; did you mean `compile`?"), "{error}");
    }
}
