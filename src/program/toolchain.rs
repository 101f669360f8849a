//! A language's commands, with the tools that they name found on this machine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Toolchains;
use super::language::Language;
use super::template::Values;
use super::tool::{SYSTEM_PATH, Tool};
use crate::diagnostic::Result;
use crate::exec::{Command, RunLimits, Sandbox, SandboxPolicy};

/// One command of a language: to compile, or to run.
#[derive(Clone)]
pub struct Invocation {
    pub words: Vec<String>,
    /// The program that `words` begin with, unless that is the solution itself.
    pub first: Option<Tool>,
    helpers: Vec<Tool>,
}

impl Invocation {
    pub fn resolve(words: &[String], helpers: &[String], toolchains: &Toolchains) -> Result<Self> {
        Ok(Self {
            words: words.to_vec(),
            first: words.first().filter(|word| !word.contains('{')).map(|name| toolchains.tool(name)).transpose()?,
            helpers: helpers.iter().map(|name| toolchains.tool(name)).collect::<Result<_>>()?,
        })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.first.iter().chain(&self.helpers)
    }

    pub fn policy(&self, language: &Language, toolchains: &Toolchains, work_bytes: u64) -> SandboxPolicy {
        let tools = self.tools().flat_map(|tool| &tool.reads);
        SandboxPolicy {
            program: None,
            readable: tools.chain(&language.reads).chain(&toolchains.granted).cloned().collect(),
            hidden: toolchains.hidden(),
            work_bytes,
            max_tasks: 256,
            for_compiler: false,
        }
    }

    pub fn command(&self, language: &Language, values: &Values, sandbox: &Sandbox, limits: &RunLimits) -> Command {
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
