//! Reads a package's XML file as a tree. Errors about it name the file and the line.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::diagnostic::{Error, FileSpan, Result};
use crate::text::{quote, read_text};
use crate::units::MIB;

/// How deeply elements may be nested.
const MAX_DEPTH: usize = 50;

/// An element of an XML file, with everything inside it.
pub struct XmlElement {
    pub name: String,
    attributes: Vec<XmlAttribute>,
    pub children: Vec<XmlElement>,
    text: String,
    /// Where its opening tag is.
    place: FileSpan,
}

/// A `name="value"` pair in an opening tag.
struct XmlAttribute {
    name: String,
    value: String,
}

fn invalid_xml(why: impl Display, place: &FileSpan) -> Error {
    Error::input(format!("this is not valid XML: {why}")).at(place.clone())
}

impl XmlElement {
    /// Reads a file, and returns its outermost element.
    pub fn read(path: &Path) -> Result<Self> {
        let file = FileSpan { path: path.to_owned(), text: read_text(path, 16 * MIB)?.into(), span: 0..0 };
        let mut reader = Reader::from_str(&file.text);
        // These elements still wait for their closing tags. The innermost is last.
        let mut open: Vec<Self> = Vec::new();
        loop {
            let start = reader.buffer_position() as usize;
            let place = FileSpan { span: start..start + 1, ..file.clone() };
            let event = reader.read_event().map_err(|error| invalid_xml(error, &place))?;
            let closed = match event {
                Event::Start(tag) => {
                    if open.len() >= MAX_DEPTH {
                        return Err(invalid_xml("its elements lie too deep", &place));
                    }
                    open.push(Self::from_tag(&tag, &place)?);
                    None
                }
                Event::Empty(tag) => Some(Self::from_tag(&tag, &place)?),
                Event::End(_) => open.pop(),
                Event::Text(text) => {
                    if let Some(innermost) = open.last_mut() {
                        innermost.text.push_str(&text);
                    }
                    None
                }
                Event::Eof => return Err(invalid_xml("it ends early", &place)),
                _ => None,
            };
            let Some(closed) = closed else { continue };
            match open.last_mut() {
                Some(parent) => parent.children.push(closed),
                None => return Ok(closed),
            }
        }
    }

    /// An element with the name and the attributes of `tag`, and nothing inside it yet.
    fn from_tag(tag: &BytesStart<'_>, place: &FileSpan) -> Result<Self> {
        Ok(Self {
            name: tag.name().as_ref().to_owned(),
            attributes: read_attributes(tag).map_err(|error| invalid_xml(error, place))?,
            children: Vec::new(),
            text: String::new(),
            place: place.clone(),
        })
    }

    /// An error that points at this element.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(self.place.clone())
    }

    /// The elements at a path like `a/b` below this one, in the order of the file.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        let mut found = vec![self];
        for name in path.split('/') {
            let children = found.iter().flat_map(|parent| &parent.children);
            found = children.filter(|child| child.name == name).collect();
        }
        found
    }

    /// The first element at a path like `a/b` below this one.
    pub fn first(&self, path: &str) -> Option<&Self> {
        self.all(path).first().copied()
    }

    /// Does what [`Self::first`] does, but a missing element is an error.
    pub fn require(&self, path: &str) -> Result<&Self> {
        self.first(path).ok_or_else(|| self.error(format!("<{}> lacks <{path}>", self.name)))
    }

    /// The text directly inside this element, without the spaces around it.
    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// The value of an attribute. An empty one counts as missing.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|attribute| attribute.name == name && !attribute.value.is_empty())?;
        Some(&found.value)
    }

    pub fn require_attribute(&self, name: &str) -> Result<&str> {
        self.attribute(name).ok_or_else(|| self.error(format!("<{}> lacks `{name}`", self.name)))
    }

    /// Parses this element's text as a number.
    pub fn number<T: FromStr>(&self) -> Result<T> {
        self.parse_number(self.text())
    }

    /// Parses an attribute as a number, if the element has it.
    pub fn number_attribute<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.attribute(name).map(|text| self.parse_number(text)).transpose()
    }

    fn parse_number<T: FromStr>(&self, text: &str) -> Result<T> {
        text.parse().map_err(|_| self.error(format!("expected a number, not {}", quote(text))))
    }
}

fn read_attributes(tag: &BytesStart<'_>) -> quick_xml::Result<Vec<XmlAttribute>> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        attributes.push(XmlAttribute {
            name: attribute.key.as_ref().to_owned(),
            value: attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned(),
        });
    }
    Ok(attributes)
}
