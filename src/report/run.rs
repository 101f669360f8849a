//! `pansa run` on a terminal.

use std::io::{self, Write};

use super::{Page, failure, style};
use crate::blob::Blob;
use crate::text::visible;
use crate::units::{Size, Time};
use crate::workflow::run::RunOutcome;

/// Prints a program's output byte for byte, for a file or a pipe.
pub fn print_unchanged(output: &Blob, sink: &mut impl Write) -> io::Result<()> {
    output.write_to(sink)?;
    sink.flush()
}

/// Prints a program's output for a terminal. Every invisible character but tabs and line breaks is spelt
/// out, so that nothing can act on the terminal.
pub fn print_escaped(output: &Blob, sink: &mut impl Write) -> io::Result<()> {
    let mut sink = io::BufWriter::new(sink);
    let bytes = output.slice(0, usize::MAX)?;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let cells: Vec<String> = line.split(|&byte| byte == b'\t').map(visible).collect();
        writeln!(sink, "{}", cells.join("\t"))?;
    }
    sink.flush()
}

/// Shows what follows the program's output: its stderr, the compiler's output, the hints, and how it ended.
pub fn ending(page: &mut Page, outcome: &RunOutcome) {
    if !outcome.data.stderr.is_empty() {
        failure::show_stderr(page, &String::from_utf8_lossy(&outcome.data.stderr));
    }
    failure::show_compiler_output(page, &outcome.compiler_output);
    failure::show_hints(page, &outcome.hints);
    show_summary(page, outcome);
}

fn show_summary(page: &mut Page, outcome: &RunOutcome) {
    let mut parts = Vec::new();
    if let Some(failure) = &outcome.failure {
        parts.push(failure.message.clone());
    }
    if let Some(measured) = outcome.measured {
        parts.push(format!("{} of {}", Time(measured.cpu), Time(outcome.limits.time)));
        parts.push(format!("{} of {}", Size(measured.memory), Size(outcome.limits.memory)));
    }
    let text = parts.join(" · ");
    match &outcome.failure {
        Some(failure) => {
            let verdict = format!("{}  ", failure.verdict);
            page.paragraph((style::of(failure.verdict), &verdict), style::PLAIN, &text);
        }
        None => page.paragraph((style::BOLD, "ran  "), style::PLAIN, &text),
    }
}
