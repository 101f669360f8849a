//! The user's own `config.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::problem::{Allowance, is_test_name};
use crate::text::{TomlFile, read_limited};
use crate::units::MIB;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub defaults: Defaults,
    /// Read by the table of languages itself.
    #[serde(rename = "languages")]
    _languages: BTreeMap<String, serde::de::IgnoredAny>,
    /// The path of each file that a new problem's folder gets, by its name there.
    templates: BTreeMap<String, Spanned<PathBuf>>,
    #[serde(skip)]
    pub file: Option<TomlFile>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [defaults] table")]
pub struct Defaults {
    pub jobs: Option<NonZeroUsize>,
    pub color: Option<Color>,
    pub limits: Allowance,
    pub hints: Option<bool>,
    pub shrink: Option<bool>,
    pub fail_fast: bool,
    pub port: Option<u16>,
}

#[derive(Clone, Copy, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    Auto,
    Always,
    Never,
}

/// A file in the user's configuration folder, if it is there.
pub fn users_file(name: &str) -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("pansa").join(name))
        .filter(|path| path.exists())
}

impl Config {
    pub fn load() -> Result<Self> {
        let Some(path) = users_file("config.toml") else { return Ok(Self::default()) };
        let file = TomlFile::read(&path)?;
        let config = file.parse()?;
        Ok(Self { file: Some(file), ..config })
    }

    pub fn templates(&self) -> Result<Vec<(String, Blob)>> {
        let Some(file) = &self.file else { return Ok(Vec::new()) };
        let read = |(name, written): (&String, &Spanned<PathBuf>)| {
            let at_home =
                written.get_ref().strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
            let path = at_home.unwrap_or_else(|| file.path.with_file_name("").join(written.get_ref()));
            match read_limited(&path, MIB) {
                Ok(_) if !is_test_name(name) => {
                    Err(file.error(written.span(), "a template's name is a plain path below the problem's folder"))
                }
                Ok(bytes) => Ok((name.clone(), Blob::Memory(bytes))),
                Err(error) => Err(file.error(written.span(), &error.message)),
            }
        };
        self.templates.iter().map(read).collect()
    }
}
