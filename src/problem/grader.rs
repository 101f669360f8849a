//! `[grader]` in the spec, for a problem whose solutions are functions rather than whole programs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::program_ref::ProgramRef;
use super::reader::SpecReader;
use crate::diagnostic::Result;
use crate::text::Spanned;

/// The key in `folders` that serves every language without a folder of its own.
const ANY_LANGUAGE: &str = "default";

/// The source files that a problem supplies, and that are built together with every solution.
#[derive(Default)]
pub struct Grader {
    /// The folder of supplied files for each language.
    pub folders: BTreeMap<String, ProgramRef>,
    /// The name that a solution's main file is given, without its extension.
    pub solution: Option<String>,
    /// Whether a solution may be a whole program instead. Such a solution gets only the headers.
    pub optional: bool,
}

impl Grader {
    /// The folder whose files are built with a solution in `language`.
    pub fn folder(&self, language: &str) -> Option<&ProgramRef> {
        self.folders.get(language).or(self.folders.get(ANY_LANGUAGE))
    }
}

// The `[grader]` table, as it is written.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [grader] table")]
pub struct GraderSpec {
    folders: BTreeMap<String, Spanned<String>>,
    solution: Option<Spanned<String>>,
    optional: bool,
}

/// Checks the `[grader]` table.
pub fn read(reader: &SpecReader<'_>, spec: &GraderSpec) -> Result<Grader> {
    let mut folders = BTreeMap::new();
    for (language, folder) in &spec.folders {
        if language != ANY_LANGUAGE {
            reader.require_language(language, folder.span())?;
        }
        folders.insert(language.clone(), reader.program(folder));
    }
    let solution = reader.file_name(spec.solution.as_ref())?;
    Ok(Grader { folders, solution, optional: spec.optional })
}
