//! A TOML file whose faults are shown at their place, with the nearest valid word.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::diagnostic::{Error, Place, Result};
use crate::units::MIB;

const MAX_SIZE: u64 = MIB;

pub struct TomlFile {
    pub path: PathBuf,
    pub text: Arc<str>,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: super::read_text(path, MAX_SIZE)?.into() })
    }

    pub fn table(&self) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(Spanned::into_inner).map_err(|error| self.explain(&error))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.explain(&error))
    }

    pub fn value<T: DeserializeOwned>(&self, value: &Spanned<DeValue<'_>>) -> Result<T> {
        T::deserialize(ValueDeserializer::from(value.clone())).map_err(|error| self.explain(&error))
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        Error::input(message).at(Place { path: self.path.clone(), text: self.text.clone(), span })
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let (span, message) = (error.span().unwrap_or_default(), error.message());
        for (prefix, noun) in [("unknown field `", "key"), ("unknown variant `", "value")] {
            if let Some((typed, expected)) =
                message.strip_prefix(prefix).and_then(|rest| rest.rsplit_once("`, expected "))
            {
                let help = super::did_you_mean(typed, expected.split('`').skip(1).step_by(2));
                return self.error(span, format!("unknown {noun} {}", super::quote(typed))).help(help);
            }
        }
        let line = self.text.split('\n').nth(self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        let error = self.error(span, message);
        match line.unwrap_or_default() {
            line if line.contains(['“', '”', '‘', '’']) => {
                error.help("this line has curly quotes; TOML needs straight ones")
            }
            line if line.contains(['\u{A0}', '\u{3000}']) => {
                error.help("this line has a no-break or wide space; type a plain one")
            }
            line if line.contains('\\') => error.help("write paths with `/`, not `\\`"),
            _ => error,
        }
    }
}
