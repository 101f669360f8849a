//! The text of a description, and where it came from.

use std::ops::Range;

use super::plan::Shape;
use crate::diagnostic::{Error, FileSpan};

/// Text in the description language, with the place that errors in it should point at.
#[derive(Clone, Debug)]
pub struct DescriptionSource {
    pub text: String,
    /// Where the text is written. In a file, this covers the whole value with its quotes.
    pub place: FileSpan,
}

/// Something that a group or a `[[generate]]` entry demands beyond the description.
#[derive(Clone, Debug)]
pub struct Narrowing {
    pub kind: NarrowingKind,
    /// The range or the shape, as it is written.
    pub written: DescriptionSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NarrowingKind {
    /// A tighter range for the variable with this name.
    Range(String),
    Shape(Shape),
}

impl Narrowing {
    /// What it is about, and what it demands.
    pub fn as_pair(&self) -> (&str, &str) {
        match &self.kind {
            NarrowingKind::Range(name) => (name, &self.written.text),
            NarrowingKind::Shape(shape) => ("the shape", shape.name()),
        }
    }
}

impl DescriptionSource {
    /// Makes a script from text that is in no file, such as a flag's value. Errors show `name` as its path.
    pub fn named(name: &str, text: &str) -> Self {
        let place = FileSpan { path: name.into(), text: text.into(), span: 0..text.len() };
        Self { text: text.to_owned(), place }
    }

    /// Makes an error that points at `span` of the text. If the file writes the text with escapes,
    /// offsets in the two differ, and the error points at the whole value instead.
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        let written = self.place.text.get(self.place.span.clone()).unwrap_or_default();
        let span_in_file = match written.find(&self.text) {
            Some(offset) => {
                let text_start = self.place.span.start + offset;
                text_start + span.start..text_start + span.end
            }
            None => self.place.span.clone(),
        };
        Error::input(message).at(FileSpan { span: span_in_file, ..self.place.clone() })
    }

    /// Makes an error that points at all of the text.
    pub(super) fn error_at_whole_text(&self, message: impl Into<String>) -> Error {
        self.error(0..self.text.len(), message)
    }
}
