//! A test's text, from a file, a pipe, or a user who pastes it.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::Output;
use crate::blob::{Blob, Spool};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::MAX_TEST_SIZE;
use crate::report::style;
use crate::units::Size;

/// A terminal silently drops the rest of a line that is this long.
const LONGEST_PASTED_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

/// From stdin, without a `path` or with `-`. `what` is asked for on a terminal.
pub fn read(path: Option<&Path>, what: &str, output: &Output) -> Result<Blob> {
    let file = path.filter(|path| *path != "-");
    let (name, is_pasted) = (file.unwrap_or("stdin".as_ref()), file.is_none() && io::stdin().is_terminal());
    if is_pasted {
        output.tell(|page| {
            page.paragraph(
                (style::PLAIN, ""),
                style::NOTE,
                &format!("Paste {what}, then press Ctrl-D on an empty line:"),
            )
        });
    }
    let source: Box<dyn Read> = match file {
        Some(path) => Box::new(std::fs::File::open(path).cannot("read", path)?),
        None => Box::new(io::stdin()),
    };
    let mut spool = Spool::default();
    if io::copy(&mut source.take(MAX_TEST_SIZE + 1), &mut spool).cannot("read", name)? > MAX_TEST_SIZE {
        return Err(Error::input(format!(
            "{} is over the limit of {} for a test",
            name.display(),
            Size(MAX_TEST_SIZE)
        )));
    }
    let text = spool.finish().cannot("read", name)?;
    let is_cut = |line: &[u8]| line.len() >= LONGEST_PASTED_LINE;
    if is_pasted && text.slice(0, usize::MAX).cannot("read", name)?.split(|&byte| byte == b'\n').any(is_cut) {
        return Err(Error::input(format!("the terminal cut a line off at {LONGEST_PASTED_LINE} bytes"))
            .help("save the text in a file"));
    }
    Ok(text)
}
