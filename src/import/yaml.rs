//! A map in a package's YAML file, whose faults name the file and the key.

use std::path::Path;

use serde_json::{Map, Value};

use crate::diagnostic::{Error, Place, Result};
use crate::text::{quote, read_text};
use crate::units::MIB;

#[derive(Clone)]
pub struct Yaml {
    place: Place,
    pub entries: Map<String, Value>,
}

/// As a program's argument.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

impl Yaml {
    /// Empty if there is no such file. `edit` changes its text first.
    pub fn read(path: Option<&Path>, edit: impl Fn(String) -> String) -> Result<Self> {
        let text = path.map(|path| read_text(path, MIB)).transpose()?.map(edit).unwrap_or_default();
        let place = Place { path: path.map(Path::to_owned).unwrap_or_default(), text: text.into(), span: 0..0 };
        let parsed = serde_saphyr::from_str_with_options(
            &place.text,
            serde_saphyr::options! { strict_booleans: true, with_snippet: false },
        );
        let entries = match parsed {
            Ok(Value::Object(entries)) => entries,
            Ok(Value::Null) => Map::new(),
            Ok(_) => return Err(Error::input("expected keys with values, like `name: Sum`").at(place)),
            Err(error) => {
                let line = error.location().map_or(0, |at| at.line().saturating_sub(1) as usize);
                let start = place.text.split_inclusive('\n').take(line).map(str::len).sum();
                return Err(
                    Error::input(format!("this is not valid YAML: {error}")).at(Place { span: start..start, ..place })
                );
            }
        };
        Ok(Self { place, entries })
    }

    fn place_of(&self, key: &str) -> Place {
        let (text, from) = (&self.place.text, self.place.span.start);
        let is_key = |&at: &usize| {
            let before = text[..at].trim_end_matches([' ', '"', '\'']);
            (before.is_empty() || before.ends_with(['\n', '{', ',']))
                && text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
        };
        let found = text[from..].match_indices(key).map(|(at, _)| from + at).find(is_key);
        Place { span: found.map_or(from..from, |at| at..at + key.len()), ..self.place.clone() }
    }

    pub fn error(&self, key: &str, message: impl Into<String>) -> Error {
        Error::input(message).at(self.place_of(key))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).filter(|value| !value.is_null())
    }

    fn typed<T>(&self, key: &str, kind: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        self.get(key)
            .map(|value| read(value).ok_or_else(|| self.error(key, format!("{} must be {kind}", quote(key)))))
            .transpose()
    }

    pub fn section(&self, key: &str) -> Result<Self> {
        let entries = self.typed(key, "a map", |value| value.as_object().cloned())?.unwrap_or_default();
        Ok(Self { place: self.place_of(key), entries })
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.typed(key, "a word", scalar)
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.typed(key, "a number", |value| scalar(value)?.parse().ok().filter(|number: &f64| number.is_finite()))
    }

    pub fn positive(&self, key: &str) -> Result<Option<f64>> {
        self.typed(key, "a number above 0", |value| {
            scalar(value)?.parse().ok().filter(|number| (1e-3..1e6).contains(number))
        })
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.typed(key, "true or false", |value| match scalar(value)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    /// From a list, or from one text with spaces.
    pub fn words(&self, key: &str) -> Result<Option<Vec<String>>> {
        self.typed(key, "a list of words", |value| match value {
            Value::Array(list) => list.iter().map(scalar).collect(),
            _ => Some(scalar(value)?.split_whitespace().map(str::to_owned).collect()),
        })
    }

    pub fn warning(&self, key: &str, message: &str) -> String {
        self.error(key, message).to_string()
    }

    /// A warning for each key that is not among the words of `known`.
    pub fn unknown_keys(&self, known: &str) -> Vec<String> {
        let unknown = self.entries.keys().filter(|key| !known.split_whitespace().any(|known| known == *key));
        unknown.map(|key| self.warning(key, &format!("the unknown key {} is ignored", quote(key)))).collect()
    }
}
