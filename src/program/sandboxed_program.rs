//! A built program in a sandbox of its own, ready to run any number of times.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::build::Program;
use super::invocation::assignment;
use super::toolchains::Toolchains;
use super::ulimit;
use super::warm::{WarmPermit, WarmState};
use crate::blob::{Blob, Spool};
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::{Command, RunLimits, RunOutput, Sandbox};
use crate::units::MIB;

/// The usual size of a program's working folder.
const BASE_WORK_BYTES: u64 = 256 * MIB;
/// How much of that size the judge's own files may take before the folder is enlarged.
const JUDGE_SHARE_BYTES: u64 = 64 * MIB;

/// What one run of a program is given.
#[derive(Clone, Copy, Default)]
pub struct RunInput<'a> {
    pub args: &'a [String],
    /// The names and contents of all files that the working folder holds when the run starts.
    pub files: &'a [(&'a str, &'a Blob)],
    /// The size of a file that the program is meant to write in its working folder.
    pub output_file_bytes: u64,
    pub stdin: Option<&'a Blob>,
    /// What the program will probably print. Output that matches this need not be stored.
    pub likely_output: Option<&'a Blob>,
}

/// How a language's runtime is to weigh memory against time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryUse {
    Usual,
    /// The run gets the `frugal_env` of its language.
    Frugal,
}

/// A program together with the sandbox in which it runs. Each run starts with an emptied working folder.
pub struct SandboxedProgram<'a> {
    pub program: Arc<Program>,
    pub toolchains: &'a Toolchains,
    pub memory_use: MemoryUse,
    /// Without this, every run is cold.
    pub warm_permit: Option<Arc<WarmPermit>>,
    pub(super) warm: WarmState,
    /// What has been added to the usual size of the working folder, for a run with large files.
    extra_work_bytes: u64,
    /// The sandbox is started when it is first needed, and again after it has failed.
    sandbox: Option<Sandbox>,
}

/// A sandbox that holds a run's files, and the command to run in it.
pub(super) struct PreparedRun {
    pub sandbox: Sandbox,
    pub command: Command,
}

impl<'a> SandboxedProgram<'a> {
    pub fn new(program: &Arc<Program>, toolchains: &'a Toolchains) -> Self {
        Self {
            program: Arc::clone(program),
            toolchains,
            memory_use: MemoryUse::Usual,
            warm_permit: None,
            warm: WarmState::default(),
            extra_work_bytes: 0,
            sandbox: None,
        }
    }

    /// Runs the program. An error means that the sandbox or the machine failed, and never that the program did.
    pub fn run(&mut self, input: RunInput<'_>, limits: &RunLimits) -> Result<RunOutput> {
        let run = match self.run_warm(input, limits)? {
            Some(run) => run,
            None => self.toolchains.host.undisturbed(|| self.run_once(input, limits), |run| vec![run.usage])?,
        };
        self.warm.last_run = Some(run.usage);
        Ok(run)
    }

    /// Fails if `run` went wrong, and a limit that pansa has inherited may be the cause.
    pub fn check_inherited_limits(&self, run: &RunOutput, limits: &RunLimits) -> Result<()> {
        ulimit::check_solution(run, limits, &self.program.language)
    }

    fn run_once(&mut self, input: RunInput<'_>, limits: &RunLimits) -> Result<RunOutput> {
        let PreparedRun { mut sandbox, command } = self.prepare(input, limits)?;
        let mut output = run_in(&mut sandbox, command, input, limits).failed_to("run the program")?;
        self.toolchains.add_run_time(output.usage.wall);
        self.finish(sandbox, &mut output)?;
        Ok(output)
    }

    /// Makes a run that the sandbox may refuse, in which case there is no output.
    pub(super) fn try_run(
        &mut self,
        prepared: PreparedRun,
        input: RunInput<'_>,
        limits: &RunLimits,
    ) -> Result<Option<RunOutput>> {
        let PreparedRun { mut sandbox, command } = prepared;
        let Ok(mut output) = run_in(&mut sandbox, command, input, limits) else { return Ok(None) };
        self.toolchains.add_run_time(output.usage.wall);
        self.finish(sandbox, &mut output)?;
        Ok(Some(output))
    }

    /// Takes the sandbox out of `self`, and puts the run's files in it.
    ///
    /// Only [`Self::finish`] puts the sandbox back, so one that has failed is never used again.
    pub(super) fn prepare(&mut self, input: RunInput<'_>, limits: &RunLimits) -> Result<PreparedRun> {
        let prepared = self.prepare_without_data_files(input, limits)?;
        for (name, contents) in &self.program.data_files {
            // The run's own files come first.
            let is_taken = |(taken, _): &(&str, &Blob)| name.starts_with(taken) || Path::new(taken).starts_with(name);
            if !input.files.iter().any(is_taken) {
                prepared.sandbox.put(name, contents).failed_to("prepare the sandbox")?;
            }
        }
        Ok(prepared)
    }

    pub(super) fn prepare_without_data_files(
        &mut self,
        input: RunInput<'_>,
        limits: &RunLimits,
    ) -> Result<PreparedRun> {
        self.make_room(input);
        let mut sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => self.start_sandbox()?,
        };
        sandbox.clear().failed_to("prepare the sandbox")?;
        for (name, contents) in input.files {
            sandbox.put(Path::new(name), contents).failed_to("prepare the sandbox")?;
        }
        let program = &self.program;
        let mut command = program.run.command(&program.language, &program.placeholders, &sandbox, limits);
        command.argv.extend(input.args.iter().map(OsString::from));
        if self.memory_use == MemoryUse::Frugal {
            let variables = program.language.frugal_env.iter();
            command.env.extend(variables.map(|(name, value)| assignment(name, value.as_ref())));
        }
        Ok(PreparedRun { sandbox, command })
    }

    /// Enlarges the working folder if the run's files need it. That takes a new sandbox.
    pub(super) fn make_room(&mut self, input: RunInput<'_>) {
        let file_bytes: u64 = input.files.iter().map(|(_, contents)| contents.len()).sum();
        let data_bytes: u64 = self.program.data_files.values().map(Blob::len).sum();
        let needed_bytes = file_bytes + data_bytes + input.output_file_bytes;
        if needed_bytes > JUDGE_SHARE_BYTES + self.extra_work_bytes {
            self.extra_work_bytes = needed_bytes.next_power_of_two();
            self.sandbox = None;
        }
    }

    pub(super) fn start_sandbox(&self) -> Result<Sandbox> {
        let work_bytes = BASE_WORK_BYTES + self.extra_work_bytes;
        let mut policy = self.program.run.policy(&self.program.language, self.toolchains, work_bytes);
        policy.program = Some(self.program.files.path.clone());
        self.toolchains.host.start(&policy)
    }

    /// Tidies the output of a run that the sandbox completed, and keeps the sandbox for the next run.
    pub(super) fn finish(&mut self, sandbox: Sandbox, output: &mut RunOutput) -> Result<()> {
        // An interpreter that cannot find its script fails just as a wrong program does.
        if self.program.files.has_lost_files() {
            return Err(self.toolchains.cache.deletion_error());
        }
        // A stack trace reads better with `a.py` than with the sandbox's path to that file.
        if !output.stderr.is_empty() {
            let sandbox_prefix = format!("{}/", sandbox.program_dir().display());
            output.stderr = remove_all(&output.stderr, sandbox_prefix.as_bytes());
        }
        self.sandbox = Some(sandbox);
        Ok(())
    }

    /// The file `name`, if the last run wrote it.
    ///
    /// The result has at most `limit + 1` bytes, so that the caller can tell when the file is over the limit.
    pub fn read_file(&self, name: &str, limit: u64) -> Result<Option<Blob>> {
        let Some(sandbox) = &self.sandbox else { return Ok(None) };
        let Some(file) = sandbox.open_output(Path::new(name)) else { return Ok(None) };
        // The file is copied, because one that is held open would take up space in the next run's folder.
        let copy = file.copy_prefix(limit + 1).failed_to("read what a program wrote")?;
        Ok(Some(copy))
    }

    /// The paths of all that the last run left at or below `folder`, relative to the working folder.
    pub fn list_files(&self, folder: &str) -> Vec<String> {
        let Some(sandbox) = &self.sandbox else { return Vec::new() };
        let work_dir = sandbox.files();
        let mut paths = Vec::new();
        for entry in WalkDir::new(work_dir.join(folder)).follow_root_links(false).into_iter().flatten() {
            if let Ok(relative) = entry.path().strip_prefix(&work_dir)
                && let Some(path) = relative.to_str()
            {
                paths.push(path.to_owned());
            }
        }
        paths
    }
}

fn run_in(sandbox: &mut Sandbox, command: Command, input: RunInput<'_>, limits: &RunLimits) -> io::Result<RunOutput> {
    let no_input = Blob::default();
    let stdin = input.stdin.unwrap_or(&no_input);
    let stdout = input.likely_output.map(Spool::expecting).unwrap_or_default();
    sandbox.run(command, limits, stdin, stdout)
}

/// `text` without any occurrence of `unwanted`.
fn remove_all(text: &[u8], unwanted: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut start = 0;
    for found in memchr::memmem::find_iter(text, unwanted) {
        kept.extend_from_slice(&text[start..found]);
        start = found + unwanted.len();
    }
    kept.extend_from_slice(&text[start..]);
    kept
}
