//! The compilers, interpreters and sandboxes of this machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use super::language_table::Languages;
use super::tool::{self, Tool, ToolSpec};
use crate::diagnostic::Result;
use crate::exec::{Host, Sandbox, SandboxPolicy};
use crate::store::Cache;
use crate::sync::lock;
use crate::units::MIB;

/// All that building and running programs need from this machine. All threads share one.
pub struct Toolchains {
    /// The compilers' sandboxes that no build is using. This field is first, so that they end before their host.
    idle_sandboxes: Mutex<Vec<IdleSandbox>>,
    pub host: Host,
    pub cache: Cache,
    pub languages: Languages,
    start_policy: StartPolicy,
    /// Further folders that the user lets programs read.
    pub(super) granted: Vec<PathBuf>,
    /// The paths that no program may read.
    hidden: Mutex<Vec<PathBuf>>,
    /// The tools that have been looked for, by name.
    tools: Mutex<HashMap<String, Result<Tool>>>,
    /// The versions that tools have been asked for, by the tool's name.
    versions: Mutex<HashMap<String, Option<String>>>,
    time_spent: Mutex<TimeSpent>,
}

/// Whether builds and runs may use what earlier ones have prepared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartPolicy {
    Warm,
    /// Every compiler and every program starts from nothing, and every dialogue goes through the relay.
    Cold,
}

/// An empty sandbox, which a build that needs the same policy can use again.
struct IdleSandbox {
    policy: SandboxPolicy,
    sandbox: Sandbox,
}

/// The wall time that programs have taken so far, added up over all threads.
#[derive(Clone, Copy, Default)]
pub struct TimeSpent {
    pub compiling: Duration,
    /// In all other programs than compilers.
    pub running: Duration,
}

impl Toolchains {
    /// `granted` are the further folders that the user lets programs read.
    pub fn new(
        host: Host,
        cache: Cache,
        languages: Languages,
        granted: Vec<PathBuf>,
        start_policy: StartPolicy,
    ) -> Self {
        let hidden = Mutex::new(vec![cache.path().to_owned()]);
        Self {
            idle_sandboxes: Mutex::default(),
            host,
            cache,
            languages,
            start_policy,
            granted,
            hidden,
            tools: Mutex::default(),
            versions: Mutex::default(),
            time_spent: Mutex::default(),
        }
    }

    pub fn allows_warm_starts(&self) -> bool {
        self.start_policy == StartPolicy::Warm
    }

    /// Hides `path` from every later build and run, even if it lies below a readable folder.
    pub fn hide(&self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        let mut hidden = lock(&self.hidden);
        if !hidden.contains(&real) {
            hidden.push(real);
        }
    }

    pub(super) fn hidden(&self) -> Vec<PathBuf> {
        lock(&self.hidden).clone()
    }

    /// Whether a program called `name` is on `PATH`.
    pub fn has_tool(&self, name: &str) -> bool {
        tool::on_path(name).is_some()
    }

    /// The tool called `name`. Each is looked for only once, since a shim takes longer to start than most tests.
    pub(super) fn tool(&self, name: &str) -> Result<Tool> {
        let mut tools = lock(&self.tools);
        let found = tools.entry(name.to_owned()).or_insert_with(|| Tool::find(name, &self.tool_spec(name)));
        found.clone()
    }

    fn tool_spec(&self, name: &str) -> ToolSpec {
        self.languages.tools.get(name).cloned().unwrap_or_default()
    }

    /// The version of a language's compiler, or else of its interpreter.
    ///
    /// The tool runs outside any sandbox. That is why this takes the id of a row in the language table, and not
    /// a source's language, whose command may come from a `#!` line.
    pub fn version_of(&self, language: &str) -> Result<Option<String>> {
        let row = self.languages.get(language)?;
        // A shell only starts the compiler, and its version says nothing.
        let has_compiler = tool::named_by(&row.compile).is_some_and(|name| name != "sh");
        let command = if has_compiler { &row.compile } else { &row.run };
        let Some(name) = tool::named_by(command) else { return Ok(None) };
        self.version_of_tool(name)
    }

    /// The version of the tool called `name`, which runs outside any sandbox.
    pub fn version_of_tool(&self, name: &str) -> Result<Option<String>> {
        let path = self.tool(name)?.path;
        let mut versions = lock(&self.versions);
        let version = versions.entry(name.to_owned()).or_insert_with(|| tool::version(&path, &self.tool_spec(name)));
        Ok(version.clone())
    }

    /// Starts a sandbox and ends it again. If the required isolation is missing, grading then fails once at the
    /// start, rather than for every student.
    pub fn require_isolation(&self) -> Result<()> {
        let policy = SandboxPolicy {
            program: None,
            readable: Vec::new(),
            hidden: self.hidden(),
            work_bytes: MIB,
            max_tasks: 1,
            for_compiler: false,
        };
        self.host.start(&policy)?;
        Ok(())
    }

    /// Takes out an idle sandbox that was started with `policy`, if there is one.
    pub(super) fn take_idle_sandbox(&self, policy: &SandboxPolicy) -> Option<Sandbox> {
        let mut idle_sandboxes = lock(&self.idle_sandboxes);
        let index = idle_sandboxes.iter().position(|idle| idle.policy == *policy)?;
        Some(idle_sandboxes.remove(index).sandbox)
    }

    /// Keeps an empty sandbox for a later build.
    pub(super) fn keep_idle_sandbox(&self, policy: SandboxPolicy, sandbox: Sandbox) {
        lock(&self.idle_sandboxes).push(IdleSandbox { policy, sandbox });
    }

    pub(super) fn add_compile_time(&self, time: Duration) {
        lock(&self.time_spent).compiling += time;
    }

    pub(super) fn add_run_time(&self, time: Duration) {
        lock(&self.time_spent).running += time;
    }

    pub fn time_spent(&self) -> TimeSpent {
        *lock(&self.time_spent)
    }
}
