//! Runs a compiler in a sandbox, on a copy of a source, and collects the files that it makes.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::build_aid::BuildAid;
use super::invocation::Invocation;
use super::language::Language;
use super::placeholders::Placeholders;
use super::source::Source;
use super::toolchains::Toolchains;
use super::{project, ulimit, warnings};
use crate::blob::{Blob, Spool};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::{RunLimits, Sandbox, SandboxPolicy, Status, Stop};
use crate::store::EntryWriter;
use crate::units::{GIB, MIB, Size};

const DEFAULT_COMPILE_TIME: Duration = Duration::from_secs(30);
/// The size of a compiler's working folder.
const WORK_BYTES: u64 = 2 * GIB;
/// The number of processes and threads that a compiler may have at once.
const MAX_TASKS: u32 = 1024;
/// The size that the kept outputs of a build may have together.
const MAX_OUTPUT_BYTES: u64 = 512 * MIB;
/// How much of a compiler's stdout goes into a [`CompileError`].
const KEPT_STDOUT_BYTES: usize = 32 * 1024;

/// Why a source could not be built, when the fault is its own. Its verdict is CE.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CompileError {
    pub message: String,
    /// What the compiler printed.
    pub output: String,
    /// Only a rejection is ever stored.
    #[serde(skip)]
    pub end: CompilerEnd,
}

/// How a compiler came to fail, which says whether it would fail again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CompilerEnd {
    #[default]
    Rejected,
    /// It used up its CPU time, which a faster or a quieter machine might not.
    OutOfTime,
    /// It was held up or killed from outside, which says nothing about the source.
    Interrupted,
}

impl CompileError {
    pub(super) fn without_output(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// The error for a build whose `outputs` are too large to keep, if they are.
    pub(super) fn of_size<'f>(outputs: impl Iterator<Item = &'f BuiltFile>) -> Option<Self> {
        let total_bytes: u64 = outputs.map(|file| file.size).sum();
        let message = format!("the compiled program is larger than {}", Size(MAX_OUTPUT_BYTES));
        (total_bytes > MAX_OUTPUT_BYTES).then(|| Self::without_output(message))
    }
}

/// Whether a source compiled. It is returned inside another `Result`, whose error is not the source's fault.
pub type CompileResult<T> = Result<T, CompileError>;

impl Toolchains {
    /// Compiles `source`, and writes the outputs that its language keeps to `writer`.
    pub(super) fn compile_into_cache(
        &self,
        source: &Source,
        compile: &Invocation,
        writer: &EntryWriter,
    ) -> Result<CompileResult<()>> {
        let policy = self.compiler_policy(&source.language, compile, None);
        self.in_compiler_sandbox(policy, |sandbox| {
            let messages = match self.compile_and_check_toolchain(sandbox, source, compile.clone())? {
                Ok(messages) => messages,
                Err(failure) if source.language.project.is_some() => {
                    project::require_installed_tools(&failure)?;
                    return Ok(Err(failure));
                }
                Err(failure) => return Ok(Err(failure)),
            };
            if let Err(failure) = keep_outputs(sandbox, &source.language, writer)? {
                self.require_flags_to_make_program(sandbox, source, compile)?;
                return Ok(Err(failure));
            }
            warnings::keep(source, &messages, writer)?;
            Ok(Ok(()))
        })
    }

    /// As [`Self::compile_into_cache`], in the quicker way of `aid`. Returns `None`, and writes nothing, unless the
    /// outcome is sure to be the same without the aid.
    pub(super) fn compile_with_aid(&self, aid: &BuildAid, writer: &EntryWriter) -> Result<Option<CompileResult<()>>> {
        let BuildAid { files, source, compile, signs } = aid;
        let policy = self.compiler_policy(&source.language, compile, Some(&files.path));
        let shows_aid = |messages: &str| signs.iter().any(|sign| messages.contains(sign));
        self.in_compiler_sandbox(policy, |sandbox| {
            match self.compile_and_check_toolchain(sandbox, source, compile.clone()) {
                Ok(Ok(messages))
                    if !shows_aid(&messages) && keep_outputs(sandbox, &source.language, writer)?.is_ok() =>
                {
                    warnings::keep(source, &messages, writer)?;
                    Ok(Some(Ok(())))
                }
                Ok(Err(failure)) if failure.output.contains("error") && !shows_aid(&failure.output) => {
                    Ok(Some(Err(failure)))
                }
                _ => Ok(None),
            }
        })
    }

    /// A problem's flag, such as `--version`, may make the compiler succeed without making anything.
    fn require_flags_to_make_program(
        &self,
        sandbox: &mut Sandbox,
        source: &Source,
        compile: &Invocation,
    ) -> Result<()> {
        let language = &source.language;
        if language.assignment_flags.is_empty() || language.project.is_some() {
            return Ok(());
        }
        let Some(probe) = source.probe_like() else { return Ok(()) };
        if self.run_compiler(sandbox, &probe, compile)?.is_ok() && wanted_outputs(sandbox, language)?.is_empty() {
            return Err(broken_build_error(language, compile));
        }
        Ok(())
    }

    /// Compiles `source` without the cache, and returns the file `output` if the compiler succeeds without a word.
    pub(super) fn compile_to_file(&self, source: &Source, compile: &Invocation, output: &str) -> Result<Option<Blob>> {
        let policy = self.compiler_policy(&source.language, compile, None);
        self.in_compiler_sandbox(policy, |sandbox| match self.run_compiler(sandbox, source, compile)? {
            Ok(messages) if messages.is_empty() => Ok(sandbox.open_output(Path::new(output))),
            _ => Ok(None),
        })
    }

    /// The compiler can read `aid_dir` as `{dir}`.
    fn compiler_policy(&self, language: &Language, compile: &Invocation, aid_dir: Option<&Path>) -> SandboxPolicy {
        SandboxPolicy {
            max_tasks: MAX_TASKS,
            for_compiler: true,
            program: aid_dir.map(Path::to_owned),
            ..compile.policy(language, self, WORK_BYTES)
        }
    }

    /// Calls `work` with a sandbox that has `policy`. Unless `work` fails, a later build uses the sandbox again.
    fn in_compiler_sandbox<T>(&self, policy: SandboxPolicy, work: impl FnOnce(&mut Sandbox) -> Result<T>) -> Result<T> {
        let mut sandbox = match self.take_idle_sandbox(&policy) {
            Some(sandbox) => sandbox,
            None => self.host.start(&policy)?,
        };
        let result = work(&mut sandbox)?;
        if sandbox.clear().is_ok() {
            self.keep_idle_sandbox(policy, sandbox);
        }
        Ok(result)
    }

    /// Compiles `source`, and makes sure that a failure is the source's fault. Returns the compiler's warnings.
    ///
    /// A broken toolchain must not cost anybody a CE, so after a failure the language's simplest program is
    /// compiled too. If that also fails, the optional flags are dropped one by one, and then it is an error.
    fn compile_and_check_toolchain(
        &self,
        sandbox: &mut Sandbox,
        source: &Source,
        mut compile: Invocation,
    ) -> Result<CompileResult<String>> {
        let language = &source.language;
        loop {
            let failure = match self.run_compiler(sandbox, source, &compile)? {
                Ok(messages) => return Ok(Ok(messages)),
                Err(failure) => failure,
            };
            if let Some(with_room) = with_room_for_large_data(&compile, language, &failure)
                && let Ok(messages) = self.run_compiler(sandbox, source, &with_room)?
            {
                return Ok(Ok(messages));
            }
            let Some(probe) = source.probe_like() else { return Ok(Err(failure)) };
            let Err(probe_failure) = self.run_compiler(sandbox, &probe, &compile)? else { return Ok(Err(failure)) };
            let Some(optional) = language.optional_flags.iter().find(|flag| compile.words.contains(flag)) else {
                return Err(broken_build_error(language, &compile).output(probe_failure.output));
            };
            compile.words.retain(|word| word != optional);
        }
    }

    /// Copies `source` into the emptied sandbox and runs the compiler once. Its outputs stay in the sandbox, and
    /// what it has printed is returned.
    fn run_compiler(
        &self,
        sandbox: &mut Sandbox,
        source: &Source,
        compile: &Invocation,
    ) -> Result<CompileResult<String>> {
        let limits = compiler_limits(&source.language);
        let attempt = || {
            let command = compile.command(&source.language, &Placeholders::of(source), sandbox, &limits);
            sandbox.clear().failed_to("stage the source")?;
            for (name, contents) in &source.files {
                sandbox.put(name, contents).failed_to("stage the source")?;
            }
            sandbox.run(command, &limits, &Blob::default(), Spool::default()).failed_to("run the compiler")
        };
        let run = self.host.undisturbed(attempt, |run| vec![run.usage])?;
        self.add_compile_time(run.usage.wall);
        ulimit::check_compiler(&run)?;

        // GCC's driver outlives the compiler proper, which is the one that a machine short of memory kills.
        let is_killed = String::from_utf8_lossy(&run.stderr).lines().any(is_report_of_kill);
        let mut printed = run.stdout.slice(0, KEPT_STDOUT_BYTES).failed_to("read the compiler's messages")?;
        printed.extend(run.stderr);
        // The user knows the files by their own names, and not by their paths in the sandbox.
        let sandbox_prefix = format!("{}/", sandbox.work_dir().display());
        let output = String::from_utf8_lossy(&printed).replace(&sandbox_prefix, "");
        let message = match (run.usage.stop, run.usage.status) {
            (None, Status::Exited(0)) => return Ok(Ok(output)),
            (None, Status::Exited(_)) if is_killed => "the compiler was killed".to_owned(),
            (None, Status::Exited(_)) if source.language.project.is_some() => "the project's build failed".to_owned(),
            (None, Status::Exited(_)) => "the compiler rejected it".to_owned(),
            _ => format!("the compiler {}", run.usage.describe_end(&limits)),
        };
        let end = match (run.usage.stop, run.usage.status) {
            (Some(Stop::Cpu), _) => CompilerEnd::OutOfTime,
            (Some(Stop::Wall), _) | (None, Status::Signaled(libc::SIGKILL | libc::SIGTERM)) => CompilerEnd::Interrupted,
            (None, _) if is_killed => CompilerEnd::Interrupted,
            _ => CompilerEnd::Rejected,
        };
        Ok(Err(CompileError { message, output, end }))
    }
}

/// The error for a command that fails whatever the source is.
fn broken_build_error(language: &Language, compile: &Invocation) -> Error {
    let compiler =
        if language.project.is_some() { "the build tool".to_owned() } else { format!("`{}`", compile.words[0]) };
    let message = format!("{compiler} cannot build even the simplest {} program", language.name);
    if !language.assignment_flags.is_empty() {
        let flags = language.assignment_flags.join(" ");
        let help = format!("look at `flags` and `libraries` in the problem's [build.{}]", language.family());
        return Error::judge(format!("{message} with `{flags}`")).help(help);
    }
    let help = match ulimit::limit_on_compilers() {
        Some(limit) => format!("{limit}, which may be the cause"),
        None => "repair it; if it needs files from elsewhere, grant them with `--allow-read`".to_owned(),
    };
    Error::input(message).help(help)
}

/// The command to try next, if the linker has failed because global arrays take more than 2 GiB.
/// Such a program deserves MLE, or even AC if it touches little of them.
fn with_room_for_large_data(compile: &Invocation, language: &Language, failure: &CompileError) -> Option<Invocation> {
    let signs = ["relocation truncated to fit", "failed to convert GOTPCREL relocation", "relocation R_X86_64_"];
    if language.large_data_flags.is_empty() || !signs.iter().any(|sign| failure.output.contains(sign)) {
        return None;
    }
    let mut with_room = compile.clone();
    // The static C library cannot reach past such arrays.
    with_room.words.retain(|word| !language.optional_flags.contains(word));
    with_room.words.extend_from_slice(&language.large_data_flags);
    Some(with_room)
}

/// Whether `line` is like `g++: fatal error: Killed signal terminated program cc1plus`.
fn is_report_of_kill(line: &str) -> bool {
    let Some((driver, _)) = line.split_once(": fatal error: Killed signal terminated program") else { return false };
    !driver.contains([':', ' '])
}

fn compiler_limits(language: &Language) -> RunLimits {
    let cpu = language.compile_time.map_or(DEFAULT_COMPILE_TIME, |time| time.0);
    RunLimits { cpu, wall: cpu * 2, memory: 2 * GIB, stdout: 16 * MIB, stderr: Some(16 * MIB), stack: None }
}

/// Copies the files that match the language's `outputs` from the sandbox to `writer`.
fn keep_outputs(sandbox: &Sandbox, language: &Language, writer: &EntryWriter) -> Result<CompileResult<()>> {
    if language.outputs.is_empty() {
        return Ok(Ok(()));
    }
    let work_dir = sandbox.files();
    if let Some(wanted) = &language.project {
        return project::keep_program(&work_dir, wanted, writer);
    }
    let outputs = wanted_outputs(sandbox, language)?;
    if outputs.is_empty() {
        return Ok(Err(CompileError::without_output("the compiler made no program")));
    }
    if let Some(failure) = CompileError::of_size(outputs.iter()) {
        return Ok(Err(failure));
    }
    for file in outputs {
        let contents = Blob::open(&work_dir.join(&file.name)).failed_to("read the build's outputs")?;
        writer.put(&file.name, &contents)?;
    }
    Ok(Ok(()))
}

fn wanted_outputs(sandbox: &Sandbox, language: &Language) -> Result<Vec<BuiltFile>> {
    let wanted = output_patterns(language)?;
    let mut outputs = regular_files(&sandbox.files()).failed_to("read the build's outputs")?;
    outputs.retain(|file| wanted.is_match(&file.name));
    Ok(outputs)
}

fn output_patterns(language: &Language) -> Result<GlobSet> {
    let mut patterns = GlobSetBuilder::new();
    for pattern in &language.outputs {
        // A bad pattern was already reported when the language table was read.
        if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() {
            patterns.add(glob);
        }
    }
    patterns.build().map_err(io::Error::other).failed_to("match the build's outputs")
}

/// A file that a build left behind.
pub struct BuiltFile {
    /// The file's relative path.
    pub name: PathBuf,
    size: u64,
}

/// The regular files below `folder`. Links are not followed, because a build script could point one anywhere.
pub fn regular_files(folder: &Path) -> io::Result<Vec<BuiltFile>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder).map_err(io::Error::other)?.to_owned();
            files.push(BuiltFile { name, size: entry.metadata()?.len() });
        }
    }
    Ok(files)
}
