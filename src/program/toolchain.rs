//! A language's commands, with the tools that they name found on this machine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Workshop;
use super::language::Language;
use super::template::Values;
use super::tool::{SYSTEM_PATH, Tool};
use crate::diagnostic::Result;
use crate::exec::{Command, Limits, Policy, Sandbox};

/// One command of a language: to compile, or to run.
#[derive(Clone)]
pub struct Invocation {
    pub words: Vec<String>,
    /// The program that `words` begin with, unless that is the solution itself.
    pub first: Option<Tool>,
    helpers: Vec<Tool>,
}

impl Invocation {
    pub fn resolve(words: &[String], helpers: &[String], workshop: &Workshop) -> Result<Self> {
        Ok(Self {
            words: words.to_vec(),
            first: words.first().filter(|word| !word.contains('{')).map(|name| workshop.tool(name)).transpose()?,
            helpers: helpers.iter().map(|name| workshop.tool(name)).collect::<Result<_>>()?,
        })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.first.iter().chain(&self.helpers)
    }

    pub fn policy(&self, language: &Language, workshop: &Workshop, work_bytes: u64) -> Policy {
        let tools = self.tools().flat_map(|tool| &tool.reads);
        Policy {
            program: None,
            readable: tools.chain(&language.reads).chain(&workshop.granted).cloned().collect(),
            hidden: workshop.hidden(),
            work_bytes,
            max_tasks: 256,
            for_compiler: false,
        }
    }

    pub fn command(&self, language: &Language, values: &Values, sandbox: &Sandbox, limits: &Limits) -> Command {
        let values =
            values.clone().sized(language, limits).with("dir", sandbox.program_dir()).with("work", sandbox.work_dir());
        let mut argv = values.words(&self.words);
        if let (Some(tool), Some(first)) = (&self.first, argv.first_mut()) {
            *first = tool.path.clone().into();
        }
        let mut folders: Vec<PathBuf> =
            self.tools().filter_map(|tool| tool.path.parent()).map(Path::to_owned).collect();
        folders.extend(SYSTEM_PATH.map(PathBuf::from));
        let path = std::env::join_paths(folders).unwrap_or_default();

        let assign = |name: &str, value: OsString| OsString::from_iter([name.into(), "=".into(), value]);
        let usual = [
            ("PATH", path),
            ("HOME", sandbox.work_dir().into()),
            ("TMPDIR", sandbox.work_dir().into()),
            ("LANG", "C.UTF-8".into()),
        ];
        let usual = usual
            .into_iter()
            .filter(|(name, _)| !language.env.contains_key(*name))
            .map(|(name, value)| assign(name, value));
        let env = language.env.iter().map(|(name, value)| assign(name, values.word(value))).chain(usual).collect();
        Command { argv, env }
    }
}
