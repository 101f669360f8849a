//! From a user's files to something that runs.

mod build;
mod folder;
mod grader;
mod imports;
mod instance;
mod java;
mod key;
mod language;
mod precompiled;
mod source;
mod template;
mod tool;
mod toolchain;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use build::{CompileError, Program};
pub use grader::grader_digest;
pub use instance::{RunInput, SandboxedProgram};
pub use language::{Language, Languages};
pub use source::{AllowedFiles, Source};
use tool::Tool;

use crate::diagnostic::{Error, Result};
use crate::exec::{Host, Sandbox, SandboxPolicy};
use crate::problem::{Problem, ProgramRef};
use crate::store::Cache;
use crate::units::Time;

const TOOL_COMPILE_TIME: Time = Time(Duration::from_secs(60));

/// All that building and running need from this machine.
pub struct Toolchains {
    /// Compilers' sandboxes between builds. First, so that they end before their host.
    idle: Mutex<Vec<(SandboxPolicy, Sandbox)>>,
    pub host: Host,
    pub cache: Cache,
    pub languages: Languages,
    /// Further folders that the user lets programs read.
    granted: Vec<PathBuf>,
    hidden: Mutex<Vec<PathBuf>>,
    tools: Mutex<HashMap<String, Result<Tool>>>,
    versions: Mutex<HashMap<String, Option<String>>>,
    /// By [`Work`].
    spent: Mutex<[Duration; 2]>,
}

enum Work {
    Compiling,
    Running,
}

impl Toolchains {
    pub fn new(host: Host, cache: Cache, languages: Languages, granted: Vec<PathBuf>) -> Self {
        let hidden = Mutex::new(vec![cache.path().to_owned()]);
        Self {
            idle: Mutex::default(),
            host,
            cache,
            languages,
            granted,
            hidden,
            tools: Mutex::default(),
            versions: Mutex::default(),
            spent: Mutex::default(),
        }
    }

    /// Keeps `path` from every later build and run, even if it lies below a readable folder.
    pub fn hide(&self, path: &Path) {
        let mut hidden = self.hidden.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = path.canonicalize().ok().filter(|real| !hidden.contains(real)) {
            hidden.push(real);
        }
    }

    fn hidden(&self) -> Vec<PathBuf> {
        self.hidden.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn has_tool(&self, name: &str) -> bool {
        tool::on_path(name).is_some()
    }

    /// Each is looked for once, since a shim takes longer to start than most tests.
    fn tool(&self, name: &str) -> Result<Tool> {
        let mut tools = self.tools.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || Tool::find(name, &self.languages.tools.get(name).cloned().unwrap_or_default());
        tools.entry(name.to_owned()).or_insert_with(find).clone()
    }

    /// Of the compiler, or else of the interpreter. Only for a row of the table: it runs unconfined.
    pub fn version_of(&self, language: &str) -> Result<Option<String>> {
        let row = self.languages.get(language)?;
        let Some(name) = row.compile.first().or(row.run.first()).filter(|name| !name.contains('{')) else {
            return Ok(None);
        };
        let (path, spec) = (self.tool(name)?.path, self.languages.tools.get(name).cloned().unwrap_or_default());
        let mut versions = self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(versions.entry(name.clone()).or_insert_with(|| tool::version(&path, &spec)).clone())
    }

    /// Fails now, rather than for every student, if the isolation that is required is not there.
    pub fn prove_isolation(&self) -> Result<()> {
        let policy = SandboxPolicy {
            program: None,
            readable: Vec::new(),
            hidden: self.hidden(),
            work_bytes: crate::units::MIB,
            max_tasks: 1,
            for_compiler: false,
        };
        self.host.start(&policy).map(drop)
    }

    fn spend(&self, work: Work, time: Duration) {
        self.spent.lock().unwrap_or_else(PoisonError::into_inner)[work as usize] += time;
    }

    /// In compilers, and in all other programs.
    pub fn time_spent(&self) -> [Duration; 2] {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Of a checker, interactor, validator or generator.
    pub fn source_of(&self, tool: &ProgramRef) -> Result<Source> {
        let (path, scope) = (tool.path.clone()?, AllowedFiles { within: tool.within.clone(), forbidden: Vec::new() });
        let source = folder::scripted(&path, &self.languages, &scope)?;
        let mut source = source.map_or_else(|| Source::load(&path, None, &self.languages, &scope), Ok)?;
        source.language.compile_time = source.language.compile_time.max(Some(TOOL_COMPILE_TIME));
        Ok(source)
    }

    pub fn build_tool(&self, tool: &ProgramRef, role: &str) -> Result<Arc<Program>> {
        self.build_own(&self.source_of(tool)?, tool, role)
    }

    pub fn build_oracle(&self, oracle: &ProgramRef, problem: &Problem, role: &str) -> Result<Arc<Program>> {
        self.build_own(&self.solution_of(oracle, problem)?, oracle, role)
    }

    /// A program of the problem's own has to compile.
    fn build_own(&self, source: &Source, program: &ProgramRef, role: &str) -> Result<Arc<Program>> {
        self.build(source)?.map_err(|failure| {
            Error::judge(format!("the {role} {} does not compile: {}", program.name, failure.message))
                .output(failure.output)
        })
    }
}
