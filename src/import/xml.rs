//! A package's XML file as a tree, whose faults name the file and the line.

use std::path::Path;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::diagnostic::{Error, Place, Result};
use crate::text::{quote, read_text};
use crate::units::MIB;

const DEEPEST: usize = 50;

pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    text: String,
    place: Place,
}

impl Element {
    /// The document's outermost element.
    pub fn read(path: &Path) -> Result<Self> {
        let whole = Place { path: path.to_owned(), text: read_text(path, 16 * MIB)?.into(), span: 0..0 };
        let (mut reader, mut open) = (Reader::from_str(&whole.text), Vec::<Self>::new());
        loop {
            let start = reader.buffer_position() as usize;
            let place = Place { span: start..start + 1, ..whole.clone() };
            let fault =
                |why: &dyn std::fmt::Display| Error::input(format!("this is not valid XML: {why}")).at(place.clone());
            let closed = match reader.read_event().map_err(|error| fault(&error))? {
                Event::Start(_) if open.len() >= DEEPEST => return Err(fault(&"its elements lie too deep")),
                Event::Start(tag) => {
                    open.push(Self::of(&tag, place.clone()).map_err(|error| fault(&error))?);
                    None
                }
                Event::Empty(tag) => Some(Self::of(&tag, place.clone()).map_err(|error| fault(&error))?),
                Event::End(_) => open.pop(),
                Event::Text(text) => {
                    open.last_mut().into_iter().for_each(|inner| inner.text.push_str(&text));
                    None
                }
                Event::Eof => return Err(fault(&"it ends early")),
                _ => None,
            };
            match (closed, open.last_mut()) {
                (Some(inner), Some(outer)) => outer.children.push(inner),
                (Some(outermost), None) => return Ok(outermost),
                (None, _) => {}
            }
        }
    }

    fn of(tag: &BytesStart<'_>, place: Place) -> quick_xml::Result<Self> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            attributes.push((
                attribute.key.as_ref().to_owned(),
                attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned(),
            ));
        }
        Ok(Self { name: tag.name().as_ref().to_owned(), attributes, children: Vec::new(), text: String::new(), place })
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(self.place.clone())
    }

    /// Those at a path like `a/b` below it.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |found, name| {
            found.iter().flat_map(|it| &it.children).filter(|it| it.name == name).collect()
        })
    }

    pub fn first(&self, path: &str) -> Option<&Self> {
        self.all(path).first().copied()
    }

    pub fn require(&self, path: &str) -> Result<&Self> {
        self.first(path).ok_or_else(|| self.error(format!("<{}> lacks <{path}>", self.name)))
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// An empty one counts as missing.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn require_attribute(&self, name: &str) -> Result<&str> {
        self.attribute(name).ok_or_else(|| self.error(format!("<{}> lacks `{name}`", self.name)))
    }

    /// `text` is its own, or an attribute's.
    pub fn number<T: FromStr>(&self, text: &str) -> Result<T> {
        text.parse().map_err(|_| self.error(format!("expected a number, not {}", quote(text))))
    }
}
