//! Runs a solution and an interactor at once, and decides when to stop the one that outlives the other.

use std::io;
use std::time::Instant;

use super::relay::{Relay, RelayEndpoint, RelayEvent, Speaker};
use super::run::{Command, MAX_WALL_FACTOR, RunLimits, RunOutput, Stop, Usage};
use super::sandbox::Sandbox;

/// One of the two programs of a dialogue, and where and how to run it.
pub struct InteractiveProgram<'a> {
    pub sandbox: &'a Sandbox,
    pub command: Command,
    pub limits: RunLimits,
}

/// The two finished runs of an interactive test. The stdout of each is empty, because it went to the other.
pub struct Dialogue {
    pub solution: RunOutput,
    pub interactor: RunOutput,
    pub interactor_ended_first: bool,
}

/// Runs both programs to their ends, and calls `on_output` with everything that they print to each other.
///
/// The interactor's wall limit counts from the solution's end. If the interactor ends first, and
/// `settles_verdict` says that the way in which it ended decides the verdict, the solution is stopped.
pub fn converse(
    solution: InteractiveProgram<'_>,
    interactor: InteractiveProgram<'_>,
    settles_verdict: impl Fn(&Usage) -> bool,
    on_output: &mut dyn FnMut(Speaker, &[u8]),
) -> io::Result<Dialogue> {
    // The interactor's own limit is kept here, so its sandbox gets one that also covers the longest solution.
    let interactor_wall = interactor.limits.wall;
    let longest_solution = solution.limits.wall * MAX_WALL_FACTOR;
    let extended = RunLimits { wall: interactor_wall + longest_solution, ..interactor.limits };
    let interactor = RelayEndpoint::start(Speaker::Interactor, interactor.sandbox, interactor.command, &extended)?;
    let solution = RelayEndpoint::start(Speaker::Solution, solution.sandbox, solution.command, &solution.limits)?;
    let mut relay = Relay::new(solution, interactor, on_output);

    let mut interactor_ended_first = false;
    let mut interactor_deadline = None;
    let mut interactor_was_late = false;
    let (solution_usage, mut interactor_usage) = loop {
        if let (Some(solution), Some(interactor)) = (relay.solution.usage, relay.interactor.usage) {
            break (solution, interactor);
        }
        if interactor_deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            interactor_deadline = None;
            interactor_was_late = true;
            relay.interactor.sandbox.stop_run()?;
        }
        for (speaker, event) in relay.wait(interactor_deadline)? {
            let Some(usage) = handle_event(&mut relay, speaker, event)? else { continue };
            let other_has_ended = relay.endpoint(speaker.other()).usage.is_some();
            if other_has_ended {
                continue;
            }
            match speaker {
                Speaker::Solution => interactor_deadline = Some(Instant::now() + interactor_wall),
                Speaker::Interactor => {
                    interactor_ended_first = true;
                    if settles_verdict(&usage) {
                        relay.solution.sandbox.stop_run()?;
                    }
                }
            }
        }
    };
    // A helper takes every request to stop for a passed output limit, so the true reason is put in here.
    if interactor_was_late && interactor_usage.stop.is_some() {
        interactor_usage.stop = Some(Stop::Wall);
    }
    Ok(Dialogue {
        solution: relay.solution.into_output(solution_usage),
        interactor: relay.interactor.into_output(interactor_usage),
        interactor_ended_first,
    })
}

/// Does what `event` makes possible. If the event is the end of a run, returns that run's measurements.
fn handle_event(relay: &mut Relay<'_>, speaker: Speaker, event: RelayEvent) -> io::Result<Option<Usage>> {
    match event {
        RelayEvent::StdoutReadable => {
            relay.read_stdout(speaker)?;
        }
        RelayEvent::StderrReadable => {
            relay.read_stderr(speaker)?;
        }
        RelayEvent::StdinWritable => relay.endpoint_mut(speaker).write_input()?,
        RelayEvent::RunEnded => return relay.finish_run(speaker).map(Some),
    }
    Ok(None)
}
