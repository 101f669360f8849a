//! Runs a solution together with an interactor, each in its own sandbox.

use super::sandboxed_program::{PreparedRun, RunInput, SandboxedProgram};
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::{self, Dialogue, InteractiveProgram, RunLimits, Speaker, Usage};

/// A dialogue that may be direct is begun anew in that way once it has had this many turns. They take a moment,
/// and most dialogues, which are shorter, keep their transcript and are never held twice.
const MAX_RELAYED_ANSWERS: u64 = 1000;

/// What one side of a dialogue is given, and the limits that it runs under.
#[derive(Clone, Copy)]
pub struct ProgramRun<'a> {
    pub input: RunInput<'a>,
    pub limits: RunLimits,
}

pub struct Conversation {
    pub dialogue: Dialogue,
    /// Whether the two programs talked without the relay. That counts as a warm run, since it explains no failure.
    pub was_direct: bool,
}

impl SandboxedProgram<'_> {
    /// Runs the program as a solution that talks with `interactor`.
    ///
    /// `settles` says whether the way in which the interactor ended decides the verdict, and `hear` is given
    /// all that either side says through the relay. See [`exec::converse`].
    pub fn converse(
        &mut self,
        own: ProgramRun<'_>,
        interactor: &mut SandboxedProgram<'_>,
        theirs: ProgramRun<'_>,
        settles: impl Fn(&Usage) -> bool,
        hear: &mut dyn FnMut(Speaker, &[u8]),
    ) -> Result<Conversation> {
        loop {
            let solution_run = self.prepare(own.input, &own.limits)?;
            let interactor_run = interactor.prepare(theirs.input, &theirs.limits)?;
            let (solution_party, interactor_party) = (party(&solution_run, own), party(&interactor_run, theirs));
            let was_direct = self.warm_permit.is_some() && self.warm.has_long_dialogues;
            let held = match &self.warm_permit {
                Some(permit) if was_direct => {
                    permit.note_use();
                    exec::converse_directly(solution_party, interactor_party, &settles)
                }
                Some(_) => exec::converse(solution_party, interactor_party, MAX_RELAYED_ANSWERS, &settles, hear),
                None => exec::converse(solution_party, interactor_party, u64::MAX, &settles, hear),
            };
            let Some(mut dialogue) = held.failed_to("run the dialogue")? else {
                // Both sandboxes end here, so the solution can take nothing that it has learnt into the next round.
                self.warm.has_long_dialogues = true;
                continue;
            };
            self.toolchains.add_run_time(dialogue.solution.usage.wall);
            self.finish(solution_run.sandbox, &mut dialogue.solution)?;
            interactor.finish(interactor_run.sandbox, &mut dialogue.interactor)?;
            return Ok(Conversation { dialogue, was_direct });
        }
    }
}

fn party<'s>(prepared: &'s PreparedRun, run: ProgramRun<'_>) -> InteractiveProgram<'s> {
    InteractiveProgram { sandbox: &prepared.sandbox, command: prepared.command.clone(), limits: run.limits }
}
