//! The `constants` of `problem.yaml`, which other files of the package use by writing `{{name}}`.

use std::collections::BTreeMap;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use crate::diagnostic::Result;
use crate::import::yaml::{YamlMap, scalar_text};

/// The constants of one package.
#[derive(Default)]
pub struct KattisConstants {
    /// The text that replaces each placeholder. The keys include the braces.
    by_placeholder: BTreeMap<String, String>,
}

impl KattisConstants {
    /// A constant is a single value, or a map of variants in which `value` is the main one.
    pub fn read(problem_yaml: &YamlMap) -> Result<Self> {
        let mut constants = Self::default();
        for (name, value) in &problem_yaml.section("constants")?.entries {
            match value {
                Value::Object(variants) => {
                    for (variant, value) in variants {
                        constants.define(name, variant, value);
                    }
                }
                _ => constants.define(name, "value", value),
            }
        }
        Ok(constants)
    }

    /// Defines `{{name.variant}}`, and for the main variant also `{{name}}`. A list or a map defines nothing.
    fn define(&mut self, name: &str, variant: &str, value: &Value) {
        let Some(text) = scalar_text(value) else { return };
        if variant == "value" {
            self.by_placeholder.insert(placeholder(name), text.clone());
        }
        self.by_placeholder.insert(placeholder(&format!("{name}.{variant}")), text);
    }

    /// Replaces the placeholders in `text`. One that names no constant stays as it is.
    pub fn substitute(&self, text: String) -> String {
        if self.by_placeholder.is_empty() {
            return text;
        }
        let Ok(pattern) = Regex::new(r"\{\{[\w.]+\}\}") else { return text };
        let replacement = |found: &Captures<'_>| match self.by_placeholder.get(&found[0]) {
            Some(value) => value.clone(),
            None => found[0].to_owned(),
        };
        pattern.replace_all(&text, replacement).into_owned()
    }

    /// Replaces the placeholders in the contents of a file. A file that is not UTF-8 stays as it is.
    pub fn substitute_bytes(&self, contents: Vec<u8>) -> Vec<u8> {
        match String::from_utf8(contents) {
            Ok(text) => self.substitute(text).into_bytes(),
            Err(error) => error.into_bytes(),
        }
    }
}

fn placeholder(name: &str) -> String {
    ["{{", name, "}}"].concat()
}
