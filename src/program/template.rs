//! Fills in the placeholders of a language's commands.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::source::Source;
use crate::exec::RunLimits;
use crate::units::{KIB, MIB};

/// Each placeholder and its words. Only one that stands alone can become several.
#[derive(Clone, Default)]
pub struct Values(Vec<(&'static str, Vec<OsString>)>);

impl Values {
    pub fn of(source: &Source) -> Self {
        // With `./`, a name like `-x.c` or `@x.c` is no option.
        let local = |path: &PathBuf| Path::new(".").join(path).into_os_string();
        let is_sibling =
            |unit: &&PathBuf| unit.parent() == source.main.parent() && !unit.to_string_lossy().ends_with("_test.go");
        Self(vec![
            ("sources", source.units.iter().map(local).collect()),
            ("siblings", source.units.iter().filter(is_sibling).map(local).collect()),
            ("main", vec![local(&source.main)]),
            ("main_folder", vec![local(&source.main.with_file_name(""))]),
            ("class", vec![source.class.clone().into()]),
        ])
    }

    pub fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.0.insert(0, (name, vec![value.into()]));
        self
    }

    /// Sizes a runtime so that garbage is collected before the limit, and the stack may reach it.
    pub fn sized(self, language: &Language, limits: &RunLimits) -> Self {
        let runtime = language.runtime_memory.map_or(0, |size| size.0);
        let heap = (limits.memory.saturating_sub(runtime) / MIB).max(16);
        let stack = (limits.memory + 64 * MIB).min(1024 * MIB).min(limits.stack() / 8 * 7);
        let sizes = [
            ("memory_mib", limits.memory / MIB),
            ("heap_mib", heap),
            ("young_mib", (heap / 10).clamp(2, 64)),
            ("semi_space_mib", (heap / 32).clamp(1, 16)),
            ("stack_mib", (stack / MIB).max(1)),
            ("stack_kib", stack / KIB),
        ];
        sizes.into_iter().fold(self, |values, (name, size)| values.with(name, size.to_string()))
    }

    fn get(&self, name: &str) -> Option<&[OsString]> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, words)| words.as_slice())
    }

    pub fn words(&self, template: &[String]) -> Vec<OsString> {
        let whole = |word: &str| self.get(word.strip_prefix('{')?.strip_suffix('}')?);
        template.iter().flat_map(|word| whole(word).map_or_else(|| vec![self.word(word)], <[_]>::to_vec)).collect()
    }

    /// In one pass, so that braces in a file's name stay as they are.
    pub fn word(&self, template: &str) -> OsString {
        let mut pieces = template.split('{');
        let mut word = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            match piece
                .split_once('}')
                .and_then(|(name, rest)| Some((self.get(name)?.first()?.as_encoded_bytes(), rest)))
            {
                Some((value, rest)) => {
                    let value = if word.ends_with(b"/") { value.strip_prefix(b"./").unwrap_or(value) } else { value };
                    word.extend([value, rest.as_bytes()].concat());
                }
                None => word.extend(format!("{{{piece}").bytes()),
            }
        }
        OsString::from_vec(word)
    }
}
