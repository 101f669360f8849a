//! Runs a solution and an interactor at once, and decides when to stop the one that outlives the other.

use std::io;
use std::time::{Duration, Instant};

use super::relay::{Relay, RelayEndpoint, RelayEvent, Speaker};
use super::run::{Command, MAX_WALL_FACTOR, RunLimits, RunOutput, Stop, Usage};
use super::sandbox::Sandbox;

/// The relay gives a solution wall time for each turn, but the turns of a direct dialogue cannot be counted. Such a solution may
/// therefore run for this many times its wall limit, if this many times the interactor's CPU time explains the excess.
const DIRECT_WALL_FACTOR: u32 = 3;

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
///
/// Returns `None` once the interactor has answered more than `max_answers` times. The two runs are then still going
/// on, so both sandboxes must be dropped.
pub fn converse(
    solution: InteractiveProgram<'_>,
    interactor: InteractiveProgram<'_>,
    max_answers: u64,
    settles_verdict: impl Fn(&Usage) -> bool,
    on_output: &mut dyn FnMut(Speaker, &[u8]),
) -> io::Result<Option<Dialogue>> {
    let interactor_wall = interactor.limits.wall;
    let InteractiveProgram { sandbox, command, limits } = interactor.outlasting(&solution);
    let interactor = RelayEndpoint::start(Speaker::Interactor, sandbox, command, &limits)?;
    let solution = RelayEndpoint::start(Speaker::Solution, solution.sandbox, solution.command, &solution.limits)?;
    attend(Relay::new(solution, interactor, on_output), interactor_wall, max_answers, settles_verdict)
}

/// As [`converse`], but the judge does not stand between the two programs. That is twice as fast. There is no record
/// of what they say, and if both end at once, it is not known which ended first.
pub fn converse_directly(
    mut solution: InteractiveProgram<'_>,
    interactor: InteractiveProgram<'_>,
    settles_verdict: impl Fn(&Usage) -> bool,
) -> io::Result<Option<Dialogue>> {
    let solution_wall = solution.limits.wall;
    let interactor_wall = interactor.limits.wall;
    solution.limits.wall *= DIRECT_WALL_FACTOR;
    let interactor = interactor.outlasting(&solution);
    let (solution, interactor) = RelayEndpoint::start_joined(solution, interactor)?;
    let mut ignore = |_: Speaker, _: &[u8]| {};
    let dialogue = attend(Relay::new(solution, interactor, &mut ignore), interactor_wall, u64::MAX, settles_verdict)?;
    let Some(mut dialogue) = dialogue else { return Ok(None) };

    let usage = &mut dialogue.solution.usage;
    if usage.stop.is_none() && usage.wall > solution_wall + dialogue.interactor.usage.cpu * DIRECT_WALL_FACTOR {
        usage.stop = Some(Stop::Wall);
    }
    Ok(Some(dialogue))
}

impl InteractiveProgram<'_> {
    /// The interactor's own wall limit is kept by the judge, so its sandbox gets one that also covers the longest solution.
    fn outlasting(mut self, solution: &InteractiveProgram<'_>) -> Self {
        self.limits.wall += solution.limits.wall * MAX_WALL_FACTOR;
        self
    }
}

/// Serves both programs until they have ended, or until the interactor has answered more than `max_answers` times.
fn attend(
    mut relay: Relay<'_>,
    interactor_wall: Duration,
    max_answers: u64,
    settles_verdict: impl Fn(&Usage) -> bool,
) -> io::Result<Option<Dialogue>> {
    let mut interactor_ended_first = false;
    let mut interactor_deadline = None;
    let mut interactor_was_late = false;
    let (solution_usage, mut interactor_usage) = loop {
        if let (Some(solution), Some(interactor)) = (relay.solution.usage, relay.interactor.usage) {
            break (solution, interactor);
        }
        if relay.answers > max_answers {
            return Ok(None);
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
    Ok(Some(Dialogue {
        solution: relay.solution.into_output(solution_usage),
        interactor: relay.interactor.into_output(interactor_usage),
        interactor_ended_first,
    }))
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
