//! A built program in its own sandbox, ready to run any number of times.

use std::ffi::OsString;
use std::path::Path;

use super::{Program, Work, Workshop};
use crate::blob::{Blob, Spool};
use crate::diagnostic::{Context, Result};
use crate::exec::{Limits, Policy, Run, Sandbox};
use crate::units::MIB;

const WORK_BYTES: u64 = 256 * MIB;

/// What one run is given.
#[derive(Clone, Copy, Default)]
pub struct Feed<'a> {
    pub args: &'a [String],
    /// All that its working folder holds.
    pub files: &'a [(&'a str, &'a Blob)],
    pub stdin: Option<&'a Blob>,
    /// What it will probably print, which then need not be stored.
    pub likely_output: Option<&'a Blob>,
}

pub struct Instance<'a> {
    pub program: &'a Program,
    workshop: &'a Workshop,
    work_bytes: u64,
    /// Started when first needed, and again after a failure.
    sandbox: Option<Sandbox>,
}

impl<'a> Instance<'a> {
    pub fn new(program: &'a Program, workshop: &'a Workshop) -> Self {
        Self { program, workshop, work_bytes: WORK_BYTES, sandbox: None }
    }

    /// Leaves room for files that the judge puts into the working folder.
    pub fn with_room(self, bytes: u64) -> Self {
        Self { work_bytes: WORK_BYTES + bytes, ..self }
    }

    pub fn run(&mut self, feed: Feed<'_>, limits: &Limits) -> Result<Run> {
        let Feed { args, files, stdin, likely_output } = feed;
        let Program { language, run, values, .. } = self.program;
        let mut sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => {
                let policy = run.policy(language, self.workshop, self.work_bytes);
                self.workshop.host.start(&Policy { program: Some(self.program.files.path.clone()), ..policy })?
            }
        };
        sandbox.clear().failed_to("prepare the sandbox")?;
        files
            .iter()
            .try_for_each(|(name, contents)| sandbox.put(Path::new(name), contents))
            .failed_to("prepare the sandbox")?;
        let mut command = run.command(language, values, &sandbox, limits);
        command.argv.extend(args.iter().map(OsString::from));
        let stdout = likely_output.map(Spool::expecting).unwrap_or_default();
        let mut run =
            sandbox.run(command, limits, stdin.unwrap_or(&Blob::default()), stdout).failed_to("run the program")?;
        self.workshop.spend(Work::Running, run.usage.wall);
        if !run.stderr.is_empty() {
            run.stderr = without(&run.stderr, format!("{}/", sandbox.program_dir().display()).as_bytes());
        }
        self.sandbox = Some(sandbox);
        Ok(run)
    }

    /// The start of a file that the last run wrote.
    pub fn written(&self, name: &str) -> Option<Vec<u8>> {
        self.sandbox.as_ref()?.take(Path::new(name))?.slice(0, 64 * 1024).ok()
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
