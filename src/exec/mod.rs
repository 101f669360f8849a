//! Runs one program under limits and reports measurements, never a verdict.
//!
//! A [`Sandbox`] is the judge's end of a helper process, which is pansa executed again, and which
//! starts and watches any number of runs. Being small and separate, it notices a killed judge, and
//! no program inherits the judge's peak memory.

mod capture;
mod dialogue;
mod host;
#[cfg(target_os = "linux")]
mod linux;
mod portable;

mod reaped;
mod rlimit;
mod sandbox;
mod signal;
mod system;
mod wire;
mod workdir;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::blob::Blob;
use crate::units::{Size, Time};

pub use dialogue::{Dialogue, Party, Speaker, converse};
pub use host::{Host, Isolation, Protection};
pub use sandbox::Sandbox;
pub use system::is_system_path;

/// However busy the machine is, a run ends at this multiple of its wall limit.
const PATIENCE: u32 = 20;

/// Does a helper's whole work if this process was started as one.
pub fn serve_if_helper() -> Option<std::process::ExitCode> {
    let serve = match std::env::args_os().next()?.to_str()? {
        #[cfg(target_os = "linux")]
        linux::keeper::NAME => linux::keeper::keep,
        portable::NAME => portable::serve,
        _ => return None,
    };
    wire::serve(serve).then_some(std::process::ExitCode::SUCCESS)
}

/// This very binary, even if its file has been replaced since.
pub fn own_binary() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// What every run in a sandbox may see and use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SandboxPolicy {
    /// Appears, read-only, at [`Sandbox::program_dir`].
    pub program: Option<PathBuf>,
    /// Readable besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// Unreadable even where they lie below something readable.
    pub hidden: Vec<PathBuf>,
    pub work_bytes: u64,
    /// Processes and threads alive at once.
    pub max_tasks: u32,
    /// Compilers give up when `chmod` fails, so where it must be denied they are told that it worked.
    pub for_compiler: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The first is the executable's absolute path.
    pub argv: Vec<OsString>,
    /// The whole environment, as `NAME=value`.
    pub env: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunLimits {
    pub cpu: Duration,
    /// Time spent waiting for a free core does not count.
    pub wall: Duration,
    pub memory: u64,
    pub stdout: u64,
    /// `None` lets it be any size; only its two ends are ever kept.
    pub stderr: Option<u64>,
    /// `None` for the usual size.
    pub stack: Option<u64>,
}

impl RunLimits {
    /// Far above the memory limit, so that a stack runs into that limit before it overflows.
    pub fn stack(&self) -> u64 {
        rlimit::stack_size(self.memory).min(self.stack.unwrap_or(u64::MAX))
    }
}

/// The limit that stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    Tasks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Exited(i32),
    Signaled(i32),
}

/// Measurements of a whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Usage {
    pub status: Status,
    pub stop: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
}

impl Usage {
    /// How it ended, as the rest of a sentence about the program.
    pub fn describe_end(&self, limits: &RunLimits) -> String {
        match (self.stop, self.status) {
            (Some(Stop::Cpu), _) => format!("used more than {} of CPU time", Time(limits.cpu)),
            (Some(Stop::Wall), _) => {
                format!("was idle: still running after {}, with {} of CPU time", Time(limits.wall), Time(self.cpu))
            }
            (Some(Stop::Memory), _) => format!("used more than {} of memory", Size(limits.memory)),
            (Some(Stop::Output), _) => format!("printed more than {}", Size(limits.stdout)),
            (Some(Stop::Disk), _) => "filled its working folder".to_owned(),
            (Some(Stop::Tasks), _) => "started too many processes or threads".to_owned(),
            (None, Status::Exited(code)) => format!("ended with exit code {code}"),
            (None, Status::Signaled(signal)) => format!("was killed by {}", signal::describe_signal(signal)),
        }
    }
}

#[derive(Debug)]
pub struct RunOutput {
    pub usage: Usage,
    /// At most one byte more than its limit.
    pub stdout: Blob,
    pub stderr: Vec<u8>,
}

/// Names the step in an error, since "permission denied" alone helps nobody.
fn step<T>(name: &str, result: Result<T, impl Into<io::Error>>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("{name}: {}", crate::diagnostic::cause(&error.into()))))
}

fn random() -> u32 {
    use std::hash::BuildHasher;
    std::hash::RandomState::new().hash_one(()) as u32
}
