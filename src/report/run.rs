//! `pansa run` on a terminal.

use std::io::{self, Write};

use super::{Page, failure, style};
use crate::blob::Blob;
use crate::text::visible;
use crate::units::{Size, Time};
use crate::workflow::run::RunOutcome;

/// Byte for byte into a file or a pipe. On a terminal, nothing in it can act.
pub fn print(output: &Blob, is_terminal: bool, sink: &mut impl Write) -> io::Result<()> {
    if !is_terminal {
        return output.write_to(sink).and_then(|()| sink.flush());
    }
    let mut sink = io::BufWriter::new(sink);
    for line in output.slice(0, usize::MAX)?.split_inclusive(|&byte| byte == b'\n') {
        let cells = line.strip_suffix(b"\n").unwrap_or(line).split(|&byte| byte == b'\t').map(visible);
        writeln!(sink, "{}", Vec::from_iter(cells).join("\t"))?;
    }
    sink.flush()
}

pub fn ending(page: &mut Page, outcome: &RunOutcome) {
    if !outcome.case.stderr.is_empty() {
        page.line(&[(style::BOLD, "stderr")]);
        page.quote(&String::from_utf8_lossy(&outcome.case.stderr), usize::MAX);
    }
    page.quote(&outcome.compiler_output, 40);
    failure::show_hints(page, &outcome.hints);
    let mut parts = Vec::from_iter(outcome.failure.as_ref().map(|failure| failure.message.clone()));
    if let Some(measured) = outcome.measured {
        parts.push(format!("{} of {}", Time(measured.cpu), Time(outcome.limits.time)));
        parts.push(format!("{} of {}", Size(measured.memory), Size(outcome.limits.memory)));
    }
    let (colour, word) = outcome
        .failure
        .as_ref()
        .map_or((style::BOLD, "ran".into()), |it| (style::of(it.verdict), it.verdict.to_string()));
    page.paragraph((colour, &format!("{word}  ")), style::PLAIN, &parts.join(" · "));
}
