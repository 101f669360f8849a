//! Reads a package's YAML file. Errors about it name the file and the key.

use std::path::Path;

use serde_json::{Map, Value};

use crate::diagnostic::{Error, FileSpan, Result};
use crate::text::{quote, read_text};
use crate::units::MIB;

/// A map of keys to values: a whole YAML file, or a section of one.
///
/// A getter returns `None` for a key that is missing or null, and an error for a value of the wrong type.
#[derive(Clone)]
pub struct YamlMap {
    /// Where the map starts in its file.
    place: FileSpan,
    pub entries: Map<String, Value>,
}

/// A string, a number or a boolean as text, such as a program would get for an argument.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

impl YamlMap {
    /// Reads a file. Without a `path`, the map is empty.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        Self::read_edited(path, |text| text)
    }

    /// Does what [`Self::read`] does, and passes the file's text through `edit` before parsing it.
    pub fn read_edited(path: Option<&Path>, edit: impl Fn(String) -> String) -> Result<Self> {
        match path {
            Some(path) => Self::parse(path, edit(read_text(path, MIB)?)),
            None => Self::parse(Path::new(""), String::new()),
        }
    }

    fn parse(path: &Path, text: String) -> Result<Self> {
        let place = FileSpan { path: path.to_owned(), text: text.into(), span: 0..0 };
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
        match serde_saphyr::from_str_with_options(&place.text, options) {
            Ok(Value::Object(entries)) => Ok(Self { place, entries }),
            Ok(Value::Null) => Ok(Self { place, entries: Map::new() }),
            Ok(_) => Err(Error::input("expected keys with values, like `name: Sum`").at(place)),
            Err(error) => {
                let lines_before = error.location().map_or(0, |location| location.line().saturating_sub(1) as usize);
                let line_start = place.text.split_inclusive('\n').take(lines_before).map(str::len).sum();
                let place = FileSpan { span: line_start..line_start, ..place };
                Err(Error::input(format!("this is not valid YAML: {error}")).at(place))
            }
        }
    }

    /// Where `key` is written, or else where the map starts. The parser keeps no positions, so this searches the text.
    fn place_of(&self, key: &str) -> FileSpan {
        let text = &self.place.text;
        let map_start = self.place.span.start;
        for (offset, _) in text[map_start..].match_indices(key) {
            let start = map_start + offset;
            let end = start + key.len();
            if is_key_between(&text[..start], &text[end..]) {
                return FileSpan { span: start..end, ..self.place.clone() };
            }
        }
        FileSpan { span: map_start..map_start, ..self.place.clone() }
    }

    /// An error that points at `key`.
    pub fn error(&self, key: &str, message: impl Into<String>) -> Error {
        Error::input(message).at(self.place_of(key))
    }

    /// The text of a warning that points at `key`.
    pub fn warning(&self, key: &str, message: &str) -> String {
        self.error(key, message).to_string()
    }

    /// A warning for each key that is not among the `known` ones.
    pub fn unknown_key_warnings(&self, known: &[&str]) -> Vec<String> {
        let unknown = self.entries.keys().filter(|key| !known.contains(&key.as_str()));
        unknown.map(|key| self.warning(key, &format!("the unknown key {} is ignored", quote(key)))).collect()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).filter(|value| !value.is_null())
    }

    /// Whether `key` has a value other than null.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Converts the value of `key`. If `convert` refuses it, the error says that it must be what `expected` describes.
    fn get_as<T>(&self, key: &str, expected: &str, convert: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        match convert(value) {
            Some(converted) => Ok(Some(converted)),
            None => Err(self.error(key, format!("{} must be {expected}", quote(key)))),
        }
    }

    /// The map under `key`, which is empty if the key is missing.
    pub fn section(&self, key: &str) -> Result<Self> {
        let entries = self.get_as(key, "a map", |value| value.as_object().cloned())?.unwrap_or_default();
        Ok(Self { place: self.place_of(key), entries })
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.get_as(key, "a word", scalar_text)
    }

    /// A finite number.
    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.get_as(key, "a number", |value| scalar_number(value).filter(|number| number.is_finite()))
    }

    /// A number that can serve as a limit: at least a thousandth, and less than a million.
    pub fn positive_number(&self, key: &str) -> Result<Option<f64>> {
        self.get_as(key, "a number above 0", |value| scalar_number(value).filter(|number| (1e-3..1e6).contains(number)))
    }

    pub fn boolean(&self, key: &str) -> Result<Option<bool>> {
        self.get_as(key, "true or false", |value| match scalar_text(value)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    /// The items of a list, or the words of one text that has spaces between them.
    pub fn words(&self, key: &str) -> Result<Option<Vec<String>>> {
        self.get_as(key, "a list of words", |value| match value {
            Value::Array(list) => list.iter().map(scalar_text).collect(),
            _ => Some(scalar_text(value)?.split_whitespace().map(str::to_owned).collect()),
        })
    }
}

fn scalar_number(value: &Value) -> Option<f64> {
    scalar_text(value)?.parse().ok()
}

/// Whether a word with this text on its two sides is a key, rather than a value or a part of a longer word.
fn is_key_between(before: &str, after: &str) -> bool {
    const PADDING: [char; 3] = [' ', '"', '\''];
    let before = before.trim_end_matches(PADDING);
    let starts_entry = before.is_empty() || before.ends_with(['\n', '{', ',']);
    starts_entry && after.trim_start_matches(PADDING).starts_with(':')
}
