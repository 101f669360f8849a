//! A language's command, together with the tools that it names, as they were found on this machine.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::language::Language;
use super::libraries::SearchPath;
use super::placeholders::Placeholders;
use super::tool::{self, SYSTEM_PATH, Tool};
use super::toolchains::Toolchains;
use crate::diagnostic::Result;
use crate::exec::{Command, Launch, RunLimits, Sandbox, SandboxPolicy};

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
    /// The user's variables that tell the command where libraries are.
    pub search_paths: Vec<SearchPath>,
}

impl Invocation {
    /// The command that compiles a program in `language`.
    pub fn compiler(language: &Language, toolchains: &Toolchains) -> Result<Self> {
        Self::resolve(&language.compile, &language.tools, &language.compile_paths, toolchains)
    }

    /// The command that runs a built program in `language`.
    pub fn runner(language: &Language, toolchains: &Toolchains) -> Result<Self> {
        let mut helpers = Vec::new();
        if language.loads_compiler_libraries {
            helpers.extend(tool::named_by(&language.compile).map(str::to_owned));
            // In a project's build, the compiler is among these.
            helpers.extend_from_slice(&language.tools);
        }
        Self::resolve(&language.run, &helpers, &language.run_paths, toolchains)
    }

    /// Finds the tools for the command `words`. `helpers` names the further tools that it needs, and `variables`
    /// the search paths that it heeds.
    fn resolve(words: &[String], helpers: &[String], variables: &[String], toolchains: &Toolchains) -> Result<Self> {
        let main_tool = tool::named_by(words).map(|name| toolchains.tool(name)).transpose()?;
        let helpers = helpers.iter().map(|name| toolchains.tool(name)).collect::<Result<_>>()?;
        Ok(Self { words: words.to_vec(), main_tool, helpers, search_paths: toolchains.search_paths(variables) })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.main_tool.iter().chain(&self.helpers)
    }

    /// The files and folders that the search paths name.
    pub fn libraries(&self) -> impl Iterator<Item = &PathBuf> {
        self.search_paths.iter().flat_map(|search_path| &search_path.used)
    }

    /// The policy of a sandbox in which this command can run. `work_bytes` is the size of its working folder.
    pub fn policy(&self, language: &Language, toolchains: &Toolchains, work_bytes: u64) -> SandboxPolicy {
        let mut readable = Vec::new();
        for tool in self.tools() {
            readable.extend_from_slice(&tool.reads);
            readable.extend(tool.libraries.iter().filter(|library| toolchains.may_share(library)).cloned());
        }
        readable.extend(self.libraries().cloned());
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
        let mut libraries = OsString::new();
        for library in self.libraries() {
            libraries.push(":");
            libraries.push(library);
        }
        placeholders.set("libraries", libraries);

        let mut argv = placeholders.fill_command(&self.words);
        if let Some(tool) = &self.main_tool
            && let Some(program) = argv.first_mut()
        {
            *program = tool.path.clone().into();
        }
        Command { argv, env: self.environment(language, &placeholders, sandbox), launch: Launch::Execute }
    }

    /// The language's own variables, and then the usual ones that it does not set. Each is `NAME=value`.
    fn environment(&self, language: &Language, placeholders: &Placeholders, sandbox: &Sandbox) -> Vec<OsString> {
        let mut env = Vec::new();
        for (name, template) in &language.env {
            env.push(assignment(name, &placeholders.fill_word(template)));
        }
        let search_path = self.search_path();
        let work_dir = sandbox.work_dir().as_os_str();
        let mut defaults = vec![
            ("PATH", search_path.as_os_str()),
            ("HOME", work_dir),
            ("TMPDIR", work_dir),
            ("LANG", OsStr::new("C.UTF-8")),
            // Otherwise Python orders a set of strings differently in each run. A script may start it too.
            ("PYTHONHASHSEED", OsStr::new("0")),
        ];
        for (name, value) in self.main_tool.iter().flat_map(|tool| &tool.env) {
            defaults.push((name, OsStr::new(value)));
        }
        for library_path in self.search_paths.iter().filter(|library_path| !library_path.used.is_empty()) {
            if !language.env.contains_key(&library_path.variable) {
                env.push(assignment(&library_path.variable, &library_path.value()));
            }
        }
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

/// The text `NAME=value`.
pub fn assignment(name: &str, value: &OsStr) -> OsString {
    let mut assignment = OsString::from(name);
    assignment.push("=");
    assignment.push(value);
    assignment
}
