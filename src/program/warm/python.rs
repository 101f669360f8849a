//! Runs a Python program as a fork of an interpreter that has started in its sandbox.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use super::WarmStart;
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::exec::{Command, Launch, RunLimits, RunOutput, Usage};
use crate::program::sandboxed_program::{RunInput, SandboxedProgram};

const SEARCH_PATH: &str = "PYTHONPATH=";
/// Where a CPU limit of the kernel backs up the sandbox's, it counts all the forks that the server makes.
const SERVER_CPU_TIME: Duration = Duration::from_secs(30);

/// The fork server of one sandbox.
#[derive(Default)]
pub enum PythonServer {
    #[default]
    NotStarted,
    /// It may have ended since, for it is ended together with a run that has to be stopped.
    Started {
        /// What it took to start, which a cold run would take as well.
        start: Usage,
        /// The memory limit that its stack was sized for.
        memory_limit: u64,
    },
    /// It does not work with this interpreter, or with this back end.
    Unavailable,
}

impl SandboxedProgram<'_> {
    /// Returns `None` if there can be no fork server.
    pub(super) fn run_forked(&mut self, input: RunInput<'_>, limits: &RunLimits) -> Result<Option<RunOutput>> {
        self.make_room(input);
        if matches!(self.warm.python, PythonServer::Unavailable) {
            return Ok(None);
        }
        if let Some(run) = self.fork(input, limits)? {
            return Ok(Some(run));
        }
        self.warm.python = self.start_fork_server(limits)?;
        let run = self.fork(input, limits)?;
        if run.is_none() {
            self.warm.python = PythonServer::Unavailable;
        }
        Ok(run)
    }

    /// The server's code is found in the working folder, where no file of the solution can stand in for it.
    fn start_fork_server(&mut self, limits: &RunLimits) -> Result<PythonServer> {
        let server = Blob::from(include_str!("sitecustomize.py").as_bytes());
        let quick_end = Blob::from(include_str!("pansa_quick_end.py").as_bytes());
        let files = [("sitecustomize.py", &server), ("pansa_quick_end.py", &quick_end)];
        let input = RunInput { files: &files, ..RunInput::default() };
        let limits = RunLimits { cpu: SERVER_CPU_TIME, ..*limits };
        let mut prepared = self.prepare_without_data_files(input, &limits)?;
        prepared.command.launch = Launch::ForkServer;
        search_first(&mut prepared.command, prepared.sandbox.work_dir().into());
        Ok(match self.try_run(prepared, input, &limits)? {
            // What the interpreter prints as it starts would be missing from each run.
            Some(run) if run.stdout.is_empty() && run.stderr.is_empty() => {
                PythonServer::Started { start: run.usage, memory_limit: limits.memory }
            }
            _ => PythonServer::Unavailable,
        })
    }

    /// Returns `None` if no server for these limits is running.
    fn fork(&mut self, input: RunInput<'_>, limits: &RunLimits) -> Result<Option<RunOutput>> {
        let PythonServer::Started { start, memory_limit } = self.warm.python else { return Ok(None) };
        if memory_limit != limits.memory {
            return Ok(None);
        }
        let cpu = WarmStart::Python.quick_time().min(limits.cpu / 2);
        let short_limits = RunLimits { cpu, wall: limits.wall / 2, ..*limits };
        let mut prepared = self.prepare(input, limits)?;
        let args = input.args.iter().map(OsString::from).collect();
        prepared.command = Command { argv: args, env: Vec::new(), launch: Launch::Fork };
        let Some(mut run) = self.try_run(prepared, input, &short_limits)? else { return Ok(None) };
        // The memory is still too low by the pages of the interpreter that the copy has not touched. They are fewer than
        // the server has, so a cold run has less than twice this figure.
        run.usage.cpu += start.cpu;
        run.usage.wall += start.cpu;
        run.usage.memory = run.usage.memory.max(start.memory);
        Ok(Some(run))
    }
}

/// Puts `folder` first among those in which the Python of `command` looks for modules.
fn search_first(command: &mut Command, folder: OsString) {
    let mut variable = OsString::from(SEARCH_PATH);
    variable.push(folder);
    let given = command.env.iter().position(|given| given.as_bytes().starts_with(SEARCH_PATH.as_bytes()));
    if let Some(index) = given {
        let given = command.env.remove(index);
        variable.push(":");
        variable.push(std::ffi::OsStr::from_bytes(&given.as_bytes()[SEARCH_PATH.len()..]));
    }
    command.env.push(variable);
}
