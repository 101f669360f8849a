//! The document of the commands that make files: `new`, `add`, `import`, `receive` and `setup`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use super::fields::path_text;

/// The files or folders that a command made.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Written")]
pub struct WrittenDocument<'a> {
    schema: u32,
    paths: Vec<String>,
    warnings: &'a [String],
}

pub fn written<'a>(paths: &[PathBuf], warnings: &'a [String]) -> WrittenDocument<'a> {
    WrittenDocument { schema: SCHEMA_VERSION, paths: paths.iter().map(|path| path_text(path)).collect(), warnings }
}
