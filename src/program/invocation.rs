//! A language's command, together with the tools that it names, as they were found on this machine.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::language::Language;
use super::placeholders::Placeholders;
use super::tool::{self, SYSTEM_PATH, Tool};
use super::toolchains::Toolchains;
use crate::diagnostic::Result;
use crate::exec::{Command, RunLimits, Sandbox, SandboxPolicy};

/// The number of processes and threads that a program may have at once.
const MAX_TASKS: u32 = 256;

/// A language's `compile` or `run` command, with the tools that it needs.
#[derive(Clone)]
pub struct Invocation {
    /// The command, whose placeholders are not yet filled in.
    pub words: Vec<String>,
    /// The tool that the first word names. There is none if that word is the built program itself.
    main_tool: Option<Tool>,
    /// The tools that the command starts in its turn, such as a linker.
    helpers: Vec<Tool>,
}

impl Invocation {
    /// Finds the tools for the command `words`. `helpers` names the further tools that it starts.
    pub fn resolve(words: &[String], helpers: &[String], toolchains: &Toolchains) -> Result<Self> {
        let main_tool = tool::named_by(words).map(|name| toolchains.tool(name)).transpose()?;
        let helpers = helpers.iter().map(|name| toolchains.tool(name)).collect::<Result<_>>()?;
        Ok(Self { words: words.to_vec(), main_tool, helpers })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.main_tool.iter().chain(&self.helpers)
    }

    /// The policy of a sandbox in which this command can run. `work_bytes` is the size of its working folder.
    pub fn policy(&self, language: &Language, toolchains: &Toolchains, work_bytes: u64) -> SandboxPolicy {
        let mut readable = Vec::new();
        for tool in self.tools() {
            readable.extend_from_slice(&tool.reads);
        }
        readable.extend_from_slice(&language.reads);
        readable.extend_from_slice(&toolchains.granted);
        SandboxPolicy {
            program: None,
            readable,
            hidden: toolchains.hidden(),
            work_bytes,
            max_tasks: MAX_TASKS,
            for_compiler: false,
        }
    }

    /// The arguments and the environment for one run in `sandbox`.
    pub fn command(
        &self,
        language: &Language,
        placeholders: &Placeholders,
        sandbox: &Sandbox,
        limits: &RunLimits,
    ) -> Command {
        let mut placeholders = placeholders.clone();
        placeholders.set_memory_sizes(language, limits);
        placeholders.set("dir", sandbox.program_dir());
        placeholders.set("work", sandbox.work_dir());

        let mut argv = placeholders.fill_command(&self.words);
        if let Some(tool) = &self.main_tool
            && let Some(program) = argv.first_mut()
        {
            *program = tool.path.clone().into();
        }
        Command { argv, env: self.environment(language, &placeholders, sandbox) }
    }

    /// The language's own variables, and then the usual ones that it does not set. Each is `NAME=value`.
    fn environment(&self, language: &Language, placeholders: &Placeholders, sandbox: &Sandbox) -> Vec<OsString> {
        let mut env = Vec::new();
        for (name, template) in &language.env {
            env.push(assignment(name, &placeholders.fill_word(template)));
        }
        let search_path = self.search_path();
        let work_dir = sandbox.work_dir().as_os_str();
        let defaults = [
            ("PATH", search_path.as_os_str()),
            ("HOME", work_dir),
            ("TMPDIR", work_dir),
            ("LANG", OsStr::new("C.UTF-8")),
        ];
        for (name, value) in defaults {
            if !language.env.contains_key(name) {
                env.push(assignment(name, value));
            }
        }
        env
    }

    /// The value of `PATH`: the folders of the command's tools, and then the system's.
    fn search_path(&self) -> OsString {
        let tool_folders = self.tools().filter_map(|tool| tool.path.parent());
        let system_folders = SYSTEM_PATH.map(Path::new);
        std::env::join_paths(tool_folders.chain(system_folders)).unwrap_or_default()
    }
}

fn assignment(name: &str, value: &OsStr) -> OsString {
    let mut assignment = OsString::from(name);
    assignment.push("=");
    assignment.push(value);
    assignment
}
