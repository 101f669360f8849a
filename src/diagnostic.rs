//! The errors that keep pansa from judging. A failing solution gets a verdict, and is never one of these.

use std::fmt;
use std::io;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an error is. It decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The arguments or the problem's files are wrong, or a toolchain is missing.
    Input,
    /// A checker, reference, generator or sandbox broke.
    Judge,
}

/// The part of a text file that an error points at.
#[derive(Clone, Debug)]
pub struct FileSpan {
    pub path: PathBuf,
    /// The whole text of the file.
    pub text: Arc<str>,
    /// The part, as a range of bytes in `text`.
    pub span: Range<usize>,
}

impl FileSpan {
    /// The number of the line on which the part begins, counting from 1.
    pub fn line(&self) -> usize {
        let before = self.text.bytes().take(self.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}

/// Everything that is shown to the user about an [`Error`].
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub blame: Blame,
    pub message: String,
    pub place: Option<FileSpan>,
    /// What a program printed, such as a compiler's messages.
    pub output: String,
    /// What the user can do about it.
    pub help: Option<String>,
}

/// The error type of the whole crate. Its contents are boxed, which keeps every `Result` small.
#[derive(Clone, Debug)]
pub struct Error(Box<Diagnostic>);

impl Error {
    fn new(blame: Blame, message: String) -> Self {
        Self(Box::new(Diagnostic { blame, message, place: None, output: String::new(), help: None }))
    }

    /// An error in what the user gave pansa.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Blame::Input, message.into())
    }

    /// An error in pansa itself, or in a program that it judges with.
    pub fn judge(message: impl Into<String>) -> Self {
        Self::new(Blame::Judge, message.into())
    }

    /// Adds advice on what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds what a program printed.
    pub fn output(mut self, output: impl Into<String>) -> Self {
        self.0.output = output.into();
        self
    }

    /// Replaces the path `from` with `to`, both in the message and in the place.
    pub fn relocated(mut self, from: &Path, to: &Path) -> Self {
        self.0.message = self.0.message.replace(&*from.to_string_lossy(), &to.to_string_lossy());
        if let Some(place) = &mut self.0.place
            && let Ok(rest) = place.path.strip_prefix(from)
        {
            place.path = to.join(rest);
        }
        self
    }

    /// Points the error at a part of a file.
    pub fn at(mut self, place: FileSpan) -> Self {
        self.0.place = Some(place);
        self
    }
}

impl Deref for Error {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.0
    }
}

/// Writes the error on one line, without the program's output.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}:{}: ", place.path.display(), place.line())?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

/// The message of an I/O error, without an ending like "(os error 2)".
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

/// Turns an I/O error into an [`Error`] that says what was being done.
pub trait IoResultExt<T> {
    /// Use this for the user's files. It says "cannot VERB PATH: cause", and blames the input.
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;

    /// Use this for pansa's own work. It says "could not ACTION: cause", and blames the judge.
    fn failed_to(self, action: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoResultExt<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::input(format!("cannot {verb} {}: {}", path.display(), cause(&error.into()))))
    }

    fn failed_to(self, action: &str) -> Result<T> {
        self.map_err(|error| Error::judge(format!("could not {action}: {}", cause(&error.into()))))
    }
}
