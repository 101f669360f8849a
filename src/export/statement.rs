//! A problem's `statement.md`, read as Markdown with tables and with mathematics between dollar signs.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::diagnostic::Result;
use crate::problem::{Problem, has_extension};
use crate::text::{quote, read_limited};
use crate::units::MIB;

const MAX_IMAGE_BYTES: u64 = 16 * MIB;
/// The kinds of picture that both browsers and LaTeX show.
const IMAGE_TYPES: [(&str, &str); 3] = [("png", "image/png"), ("jpg", "image/jpeg"), ("jpeg", "image/jpeg")];

pub struct Statement {
    pub title: String,
    /// The text after the title. What was HTML in it is plain text here.
    pub events: Vec<Event<'static>>,
    /// By the address that the text gives.
    pub images: BTreeMap<String, StatementImage>,
    /// A sentence for each thing that is missing from it.
    pub losses: Vec<String>,
}

pub struct StatementImage {
    pub extension: &'static str,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Statement {
    pub fn read(problem: &Problem) -> Result<Self> {
        let text = problem.statement()?;
        let options = Options::ENABLE_TABLES | Options::ENABLE_MATH | Options::ENABLE_STRIKETHROUGH;
        let mut events: Vec<Event<'static>> =
            Parser::new_ext(text.as_deref().unwrap_or_default(), options).map(Event::into_static).collect();
        let heading = take_title(&mut events);
        let title = problem.title.clone().or(heading).unwrap_or_else(|| problem.id.clone());
        let mut statement = Self { title, events: Vec::new(), images: BTreeMap::new(), losses: Vec::new() };
        if text.is_none() {
            statement.losses.push("there is no statement.md, so the statement has only a title".into());
        }

        let mut has_html = false;
        for event in events {
            match event {
                Event::Html(html) | Event::InlineHtml(html) => {
                    has_html = true;
                    statement.events.push(Event::Text(html));
                }
                Event::Start(Tag::Image { ref dest_url, .. }) => {
                    statement.add_image(problem, dest_url);
                    statement.events.push(event);
                }
                other => statement.events.push(other),
            }
        }
        if has_html {
            statement.losses.push("the HTML in statement.md is shown as text; write it as Markdown".into());
        }
        Ok(statement)
    }

    fn add_image(&mut self, problem: &Problem, address: &str) {
        let read = || {
            let path = problem.dir.join(address).canonicalize().ok()?;
            let &(extension, media_type) = IMAGE_TYPES.iter().find(|(extension, _)| has_extension(&path, extension))?;
            let bytes = read_limited(&path, MAX_IMAGE_BYTES)
                .ok()
                .filter(|_| problem.dir.canonicalize().is_ok_and(|dir| path.starts_with(dir)))?;
            Some(StatementImage { extension, media_type, bytes })
        };
        match read() {
            Some(image) => drop(self.images.insert(address.to_owned(), image)),
            None => self.losses.push(format!(
                "the picture {} is left out, since it is no PNG or JPEG file in the problem's folder",
                quote(address)
            )),
        }
    }
}

/// Removes the heading that the text begins with, if that is of the first level, and returns its words.
fn take_title(events: &mut Vec<Event<'_>>) -> Option<String> {
    let Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) = events.first()? else { return None };
    let end = events.iter().position(|event| matches!(event, Event::End(TagEnd::Heading(_))))?;
    let words = events.drain(..=end).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineMath(text) => Some(text.to_string()),
        _ => None,
    });
    Some(words.collect())
}
