//! How a solution meets the problem, where not as a whole program on stdin and stdout: `[files]` and `[grader]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spec::Reader;
use super::{CheckConfig, ProgramRef};
use crate::diagnostic::Result;
use crate::text::Spanned;
use crate::text::{did_you_mean, quote};

const ANY_LANGUAGE: &str = "default";

/// Names in the working folder, each instead of a standard stream.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct IoFiles {
    pub input: Option<String>,
    pub output: Option<String>,
}

/// Source files that are built with every solution.
#[derive(Default)]
pub struct Grader {
    /// By language.
    pub folders: BTreeMap<String, ProgramRef>,
    /// What a solution's main file is renamed to, without its extension.
    pub solution: Option<String>,
    /// A solution that is a whole program gets the headers only.
    pub optional: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [files] table")]
pub struct FilesSpec {
    input: Option<Spanned<String>>,
    output: Option<Spanned<String>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [grader] table")]
pub struct GraderSpec {
    folders: BTreeMap<String, Spanned<String>>,
    solution: Option<Spanned<String>>,
    optional: bool,
}

impl Grader {
    pub fn folder(&self, language: &str) -> Option<&ProgramRef> {
        self.folders.get(language).or(self.folders.get(ANY_LANGUAGE))
    }
}

impl Reader<'_> {
    pub fn files(&self, spec: &FilesSpec, check: &CheckConfig) -> Result<IoFiles> {
        if let Some(name) = spec.input.iter().chain(&spec.output).find(|_| check.interactor.is_some()) {
            return Err(self.file.error(name.span(), "an interactive solution talks through stdin and stdout"));
        }
        Ok(IoFiles { input: self.file_name(&spec.input)?, output: self.file_name(&spec.output)? })
    }

    pub fn grader(&self, spec: &GraderSpec) -> Result<Grader> {
        let folder = |(language, folder): (&String, &Spanned<String>)| {
            if language != ANY_LANGUAGE && !self.languages.contains(&language.as_str()) {
                let error = self.file.error(folder.span(), format!("unknown language {}", quote(language)));
                return Err(error.help(did_you_mean(language, self.languages.iter().copied())));
            }
            Ok((language.clone(), self.named(folder)))
        };
        let folders = spec.folders.iter().map(folder).collect::<Result<_>>()?;
        Ok(Grader { folders, solution: self.file_name(&spec.solution)?, optional: spec.optional })
    }

    pub fn file_name(&self, name: &Option<Spanned<String>>) -> Result<Option<String>> {
        let is_odd =
            |name: &str| matches!(name, "" | "." | "..") || name.len() > 200 || name.contains(['/', '\\', '\0']);
        match name {
            Some(name) if is_odd(name.get_ref()) => {
                Err(self.file.error(name.span(), "expected a file's name, without a folder"))
            }
            _ => Ok(name.as_ref().map(|name| name.get_ref().clone())),
        }
    }
}
