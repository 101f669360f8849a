//! A built program in its own sandbox, ready to run any number of times.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::{Program, Toolchains, Work};
use crate::blob::{Blob, Spool};
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::{self, Command, Dialogue, Party, RunLimits, RunOutput, Sandbox, SandboxPolicy, Speaker, Usage};
use crate::units::MIB;

const WORK_BYTES: u64 = 256 * MIB;
/// How much of that the judge's own files may take before the folder is enlarged.
const SPARE_BYTES: u64 = 64 * MIB;

/// What one run is given.
#[derive(Clone, Copy, Default)]
pub struct RunInput<'a> {
    pub args: &'a [String],
    /// All that its working folder holds.
    pub files: &'a [(&'a str, &'a Blob)],
    /// The size of a file that it is meant to write there.
    pub room: u64,
    pub stdin: Option<&'a Blob>,
    /// What it will probably print, which then need not be stored.
    pub likely_output: Option<&'a Blob>,
}

pub struct SandboxedProgram<'a> {
    pub program: Arc<Program>,
    toolchains: &'a Toolchains,
    work_bytes: u64,
    /// Started when first needed, and again after a failure.
    sandbox: Option<Sandbox>,
}

impl<'a> SandboxedProgram<'a> {
    pub fn new(program: &Arc<Program>, toolchains: &'a Toolchains) -> Self {
        Self { program: Arc::clone(program), toolchains, work_bytes: WORK_BYTES, sandbox: None }
    }

    /// Its sandbox, which is to be given back only if all goes well, and what to run there.
    fn prepare(&mut self, feed: RunInput<'_>, limits: &RunLimits) -> Result<(Sandbox, Command)> {
        let Program { language, run, values, .. } = &*self.program;
        let needed = feed.files.iter().map(|(_, contents)| contents.len()).sum::<u64>() + feed.room;
        if needed > self.work_bytes - WORK_BYTES + SPARE_BYTES {
            (self.work_bytes, self.sandbox) = (WORK_BYTES + needed.next_power_of_two(), None);
        }
        let mut sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => {
                let policy = run.policy(language, self.toolchains, self.work_bytes);
                self.toolchains
                    .host
                    .start(&SandboxPolicy { program: Some(self.program.files.path.clone()), ..policy })?
            }
        };
        sandbox.clear().failed_to("prepare the sandbox")?;
        feed.files
            .iter()
            .try_for_each(|(name, contents)| sandbox.put(Path::new(name), contents))
            .failed_to("prepare the sandbox")?;
        let mut command = run.command(language, values, &sandbox, limits);
        command.argv.extend(feed.args.iter().map(OsString::from));
        Ok((sandbox, command))
    }

    fn finish(&mut self, sandbox: Sandbox, run: &mut RunOutput) {
        if !run.stderr.is_empty() {
            run.stderr = without(&run.stderr, format!("{}/", sandbox.program_dir().display()).as_bytes());
        }
        self.sandbox = Some(sandbox);
    }

    pub fn run(&mut self, feed: RunInput<'_>, limits: &RunLimits) -> Result<RunOutput> {
        let (mut sandbox, command) = self.prepare(feed, limits)?;
        let stdout = feed.likely_output.map(Spool::expecting).unwrap_or_default();
        let mut run = sandbox
            .run(command, limits, feed.stdin.unwrap_or(&Blob::default()), stdout)
            .failed_to("run the program")?;
        self.toolchains.spend(Work::Running, run.usage.wall);
        self.finish(sandbox, &mut run);
        Ok(run)
    }

    /// Runs as the solution of an [`exec::converse`].
    pub fn converse(
        &mut self,
        (feed, limits): (RunInput<'_>, RunLimits),
        (interactor, their_feed, their_limits): (&mut SandboxedProgram<'_>, RunInput<'_>, RunLimits),
        settles: impl Fn(&Usage) -> bool,
        hear: &mut dyn FnMut(Speaker, &[u8]),
    ) -> Result<Dialogue> {
        let ((ours, command), (theirs, their_command)) =
            (self.prepare(feed, &limits)?, interactor.prepare(their_feed, &their_limits)?);
        let parties = (
            Party { sandbox: &ours, command, limits },
            Party { sandbox: &theirs, command: their_command, limits: their_limits },
        );
        let mut dialogue = exec::converse(parties.0, parties.1, settles, hear).failed_to("run the dialogue")?;
        self.toolchains.spend(Work::Running, dialogue.solution.usage.wall);
        self.finish(ours, &mut dialogue.solution);
        interactor.finish(theirs, &mut dialogue.interactor);
        Ok(dialogue)
    }

    /// A file that the last run wrote: at most `limit` bytes, and one more if it has them.
    pub fn written(&self, name: &str, limit: u64) -> Result<Option<Blob>> {
        let file = self.sandbox.as_ref().and_then(|sandbox| sandbox.take(Path::new(name)));
        // A copy, since a file that is held open would take up the next run's room.
        file.map(|file| file.detached(limit + 1).failed_to("read what a program wrote")).transpose()
    }

    /// The paths of all that the last run left below `folder`.
    pub fn left_in(&self, folder: &str) -> Vec<String> {
        let Some(root) = self.sandbox.as_ref().map(Sandbox::files) else { return Vec::new() };
        let entries = WalkDir::new(root.join(folder)).follow_root_links(false).into_iter().flatten();
        entries.filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.to_str()?.to_owned())).collect()
    }
}

/// A trace reads better with `a.py` than with the sandbox's path to it.
fn without(text: &[u8], prefix: &[u8]) -> Vec<u8> {
    let (mut kept, mut from) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(text, prefix) {
        kept.extend(&text[from..at]);
        from = at + prefix.len();
    }
    kept.extend(&text[from..]);
    kept
}
