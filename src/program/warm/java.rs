//! Runs a Java program on input after input in one JVM, which has a sandbox of its own.
//!
//! The JVM has run the program's code, so nothing that it reports is trusted. Only a search uses it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::blob::Blob;
use crate::exec::{Command, ResidentProgram, RunLimits, RunOutput, Status, Usage};
use crate::program::compile::regular_files;
use crate::program::sandboxed_program::{RunInput, SandboxedProgram};
use crate::program::source::Source;
use crate::units::MIB;

const SERVER_CLASS: &str = "PansaServer";
const START_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest that one input may take. It allows for a busy machine, and for the classes that the first input loads.
const MAX_RUN_TIME: Duration = Duration::from_secs(1);
/// After this long the JVM is ended, and the next input starts another.
const LIFETIME: Duration = Duration::from_secs(600);
const MAX_REPLY_BYTES: u64 = 4 * MIB;
/// No more JVMs are started once so many in a row have ended without a reply.
const MAX_USELESS_STARTS: u32 = 2;

#[derive(Default)]
pub struct JavaServer {
    running: Option<RunningJvm>,
    useless_starts: u32,
}

struct RunningJvm {
    program: ResidentProgram,
    /// What it was started for.
    args: Vec<String>,
    memory_limit: u64,
    /// A quick cold run, whose measurements stand for the start of a JVM.
    cold_run: Usage,
}

impl SandboxedProgram<'_> {
    /// Returns `None` if the JVM gives no reply. `last_run` is a recent quick run of the program.
    pub(super) fn run_in_resident_jvm(
        &mut self,
        input: RunInput<'_>,
        limits: &RunLimits,
        last_run: Usage,
    ) -> Option<RunOutput> {
        // Once the program's code has run, the judge no longer touches the working folder.
        let uses_files = !input.files.is_empty() || input.output_file_bytes > 0 || !self.program.data_files.is_empty();
        if uses_files || self.warm.java.useless_starts >= MAX_USELESS_STARTS {
            return None;
        }
        let fits = |jvm: &RunningJvm| jvm.args == input.args && jvm.memory_limit == limits.memory;
        let jvm = match self.warm.java.running.take().filter(fits) {
            Some(jvm) => jvm,
            None => {
                self.warm.java.useless_starts += 1;
                let program = self.start_jvm(input.args, limits)?;
                RunningJvm { program, args: input.args.to_vec(), memory_limit: limits.memory, cold_run: last_run }
            }
        };

        let request = input.stdin.cloned().unwrap_or_default().slice(0, usize::MAX).ok()?;
        let start = Instant::now();
        let reply = jvm.program.exchange(&request, start + MAX_RUN_TIME.min(limits.cpu)).ok()?;
        let elapsed = start.elapsed();
        self.toolchains.add_run_time(elapsed);
        let run = read_reply(&reply, elapsed, jvm.cold_run)?;
        self.warm.java = JavaServer { running: Some(jvm), useless_starts: 0 };
        Some(run)
    }

    fn start_jvm(&self, args: &[String], limits: &RunLimits) -> Option<ResidentProgram> {
        let program = &self.program;
        let main = PathBuf::from(SERVER_CLASS).with_extension("java");
        let files = BTreeMap::from([(main.clone(), Blob::from(include_str!("PansaServer.java").as_bytes()))]);
        let source = Source::new(program.language.clone(), files, main.clone(), vec![main]);
        let server = self.toolchains.build(&source).ok()?.ok()?;

        let sandbox = self.start_sandbox().ok()?;
        for class in regular_files(server.cache_path()).ok()? {
            let contents = Blob::open(&server.cache_path().join(&class.name)).ok()?;
            sandbox.put(class.name.file_name()?.as_ref(), &contents).ok()?;
        }
        let mut command = program.run.command(&program.language, &program.placeholders, &sandbox, limits);
        start_server_instead(&mut command, sandbox.work_dir().into())?;
        command.argv.extend(args.iter().map(OsString::from));
        // The memory limit stays. A run that would break it ends the JVM, and is then repeated cold.
        let limits = RunLimits { cpu: LIFETIME, wall: LIFETIME, stdout: MAX_REPLY_BYTES, ..*limits };
        let mut resident = ResidentProgram::start(sandbox, command, &limits).ok()?;
        resident.receive(Instant::now() + START_TIMEOUT).ok()?;
        resident.sandbox.clear().ok()?;
        Some(resident)
    }
}

/// Changes a command that ends in `-cp PATH CLASS` so that it starts the server, whose classes are in `folder`.
fn start_server_instead(command: &mut Command, mut folder: OsString) -> Option<()> {
    let [.., flag, class_path, _] = command.argv.as_mut_slice() else { return None };
    if flag != "-cp" {
        return None;
    }
    folder.push(":");
    folder.push(&class_path);
    *class_path = folder;
    command.argv.insert(command.argv.len() - 1, SERVER_CLASS.into());
    Some(())
}

/// The run that `reply` tells of. Its measurements are those of `cold_run`, with `elapsed` added.
fn read_reply(reply: &[u8], elapsed: Duration, cold_run: Usage) -> Option<RunOutput> {
    let (exit_code, rest) = reply.split_first_chunk()?;
    let (stdout_bytes, streams) = rest.split_first_chunk()?;
    let (stdout, stderr) = streams.split_at_checked(u32::from_be_bytes(*stdout_bytes) as usize)?;
    let status = Status::Exited(i32::from_be_bytes(*exit_code));
    let usage = Usage { status, cpu: cold_run.cpu + elapsed, wall: cold_run.wall + elapsed, ..cold_run };
    Some(RunOutput { usage, stdout: Blob::from(stdout), stderr: stderr.to_vec() })
}
