//! Why nothing could be judged. A failing solution is a verdict, never one of these.

use std::fmt;
use std::io;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// Arguments, the problem's files or a missing toolchain.
    Input,
    /// A checker, reference, generator or sandbox broke.
    Judge,
}

/// A stretch of a text file.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: PathBuf,
    pub text: Arc<str>,
    pub span: Range<usize>,
}

impl Place {
    pub fn line(&self) -> usize {
        let before = self.text.bytes().take(self.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub blame: Blame,
    pub message: String,
    pub place: Option<Place>,
    /// What a program printed, such as a compiler's messages.
    pub output: String,
    pub help: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Error(Box<Diagnostic>);

impl Error {
    fn new(blame: Blame, message: String) -> Self {
        Self(Box::new(Diagnostic { blame, message, place: None, output: String::new(), help: None }))
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Blame::Input, message.into())
    }

    pub fn judge(message: impl Into<String>) -> Self {
        Self::new(Blame::Judge, message.into())
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn output(mut self, output: impl Into<String>) -> Self {
        self.0.output = output.into();
        self
    }

    /// Speaks of `to` wherever it spoke of `from`.
    pub fn relocated(mut self, from: &Path, to: &Path) -> Self {
        self.0.message = self.0.message.replace(&*from.to_string_lossy(), &to.to_string_lossy());
        for place in self.0.place.iter_mut() {
            place.path = place.path.strip_prefix(from).map_or(place.path.clone(), |rest| to.join(rest));
        }
        self
    }

    pub fn at(mut self, place: Place) -> Self {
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

/// The error on one line.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}:{}: ", place.path.display(), place.line())?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// An I/O error's words, without "(os error 2)".
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

pub trait IoResultExt<T> {
    /// For the user's files: "cannot VERB PATH: cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;

    /// For pansa's own work: "could not ACTION: cause", blamed on the judge.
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
