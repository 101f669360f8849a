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

/// Reads the file at `path`, or stdin if there is none or it is `-`. On a terminal, it asks for `what` first.
pub fn read(path: Option<&Path>, what: &str, output: &Output) -> Result<Blob> {
    if let Some(path) = path
        && path != "-"
    {
        return read_up_to_limit(std::fs::File::open(path).cannot("read", path)?, path);
    }
    let name = Path::new("stdin");
    if !io::stdin().is_terminal() {
        return read_up_to_limit(io::stdin(), name);
    }

    let request = format!("Paste {what}, then press Ctrl-D on an empty line:");
    output.show_on_stderr(|page| page.paragraph((style::PLAIN, ""), style::NOTE, &request));
    let text = read_up_to_limit(io::stdin(), name)?;
    let bytes = text.slice(0, usize::MAX).cannot("read", name)?;
    if bytes.split(|&byte| byte == b'\n').any(|line| line.len() >= LONGEST_PASTED_LINE) {
        let error = Error::input(format!("the terminal cut a line off at {LONGEST_PASTED_LINE} bytes"));
        return Err(error.help("save the text in a file"));
    }
    Ok(text)
}

fn read_up_to_limit(source: impl Read, name: &Path) -> Result<Blob> {
    let mut spool = Spool::default();
    let size = io::copy(&mut source.take(MAX_TEST_SIZE + 1), &mut spool).cannot("read", name)?;
    if size > MAX_TEST_SIZE {
        return Err(Error::input(format!(
            "{} is over the limit of {} for a test",
            name.display(),
            Size(MAX_TEST_SIZE)
        )));
    }
    spool.finish().cannot("read", name)
}
