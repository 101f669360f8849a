//! The text of a description, and where it came from.

use std::ops::Range;

use crate::diagnostic::{Error, Place};

#[derive(Clone, Debug)]
pub struct Script {
    pub text: String,
    /// The whole value, with its quotes.
    pub place: Place,
}

/// A tighter range for one variable.
#[derive(Clone, Debug)]
pub struct Narrowing {
    pub name: String,
    pub range: Script,
}

impl Script {
    /// Text that stands alone, such as a flag's value.
    pub fn named(name: &str, text: &str) -> Self {
        Self { text: text.to_owned(), place: Place { path: name.into(), text: text.into(), span: 0..text.len() } }
    }

    /// Points into the file, or at the whole value if escapes have shifted the text.
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        let written = self.place.text.get(self.place.span.clone()).unwrap_or_default();
        let start = written.find(&self.text).map(|offset| self.place.span.start + offset);
        let span = start.map_or(self.place.span.clone(), |start| start + span.start..start + span.end);
        Error::input(message).at(Place { span, ..self.place.clone() })
    }
}
