//! The hint for a program that ran out of time while it was waiting.

use crate::hint::{Hint, HintKind};
use crate::judge::Transcript;

/// Says what the program may have been waiting for. Only an interactive problem has a `transcript`.
pub fn explain(transcript: Option<&Transcript>) -> Hint {
    let Some(transcript) = transcript else { return was_waiting() };
    match transcript.turns.back() {
        Some(last) if last.by_solution && last.has_newline => was_waiting(),
        Some(last) if last.by_solution => Hint::new(
            HintKind::Flush,
            "The program's last line has no line break, which the interactor may be waiting for.",
        ),
        // The interactor wrote the last line, or there was no line at all.
        _ => Hint::new(
            HintKind::Flush,
            "It was the program's turn, and nothing came. Does it flush after each line? Use `endl` in C++, \
             `fflush(stdout)` in C, `flush=True` in Python, or `flush()` in Java, Rust and Go.",
        ),
    }
}

fn was_waiting() -> Hint {
    Hint::new(
        HintKind::Idle,
        "The program was waiting, not computing: look for a sleep, a deadlock, or a wait for something that \
         never comes.",
    )
}
