//! pansa is a command-line program; its entry point is all that this library exports.

mod batch;
mod blob;
mod class;
mod cli;
mod compare;
mod diagnostic;
#[allow(unsafe_code)]
mod exec;
mod explain;
mod export;
mod hint;
mod import;
mod input;
mod judge;
mod locate;
mod mutation;
mod problem;
mod program;
mod report;
mod store;
mod sync;
mod text;
mod units;
mod verdict;
mod workflow;

/// Runs the command line with this process's arguments.
///
/// Call it first thing in `main`: pansa executes its own binary again to start a sandbox.
pub fn main() -> std::process::ExitCode {
    if let Some(exit_code) = exec::serve_if_helper() {
        return exit_code;
    }
    exec::prepare_judge();
    cli::main()
}
