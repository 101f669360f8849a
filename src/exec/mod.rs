//! Runs one program under limits and reports measurements, never a verdict.
//!
//! The judge is the main pansa process. A [`Sandbox`] is its end of a connection to a helper process,
//! which is pansa executed again, and which starts and watches any number of runs. Because the helper is
//! small and separate, it notices when the judge is killed, and no program inherits the judge's peak memory.

mod capacity;
mod capture;
mod clock;
mod dialogue;
mod disturbance;
mod helper;
mod host;
mod inherited;
mod isolation;
#[cfg(target_os = "linux")]
mod linux;
mod portable;
mod reaped;
mod relay;
mod resident;
mod rlimit;
mod run;
mod sandbox;
mod signal;
mod support;
mod suspension;
mod system;
mod wire;
mod workdir;

use std::process::ExitCode;

pub use capacity::default_jobs;
pub use dialogue::{Dialogue, InteractiveProgram, converse, converse_directly};
pub use helper::own_binary;
pub use host::Host;
pub use inherited::{InheritedLimit, LimitedResource};
pub use isolation::{Isolation, Protection, SandboxPolicy};
pub use relay::Speaker;
pub use resident::ResidentProgram;
pub use run::{Command, Launch, MAX_WALL_FACTOR, MemoryEvent, RunLimits, RunOutput, Status, Stop, Usage};
pub use sandbox::Sandbox;
pub use system::is_system_path;

/// Readies this process to be the judge. This must be called before any thread is started.
pub fn prepare_judge() {
    inherited::lift_soft_limits();
    inherited::survive_file_size_limit();
    suspension::watch();
}

/// Does a helper's whole work if this process was started as one, and returns `None` otherwise.
pub fn serve_if_helper() -> Option<ExitCode> {
    let own_name = std::env::args_os().next()?;
    let work = match own_name.to_str()? {
        #[cfg(target_os = "linux")]
        helper::LINUX_NAME => linux::keeper::serve,
        helper::PORTABLE_NAME => portable::serve,
        _ => return None,
    };
    helper::run_as_helper(work)
}
