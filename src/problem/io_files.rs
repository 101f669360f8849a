//! `[files]` in the spec, for a problem whose solutions read or write named files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check_config::CheckConfig;
use super::reader::SpecReader;
use crate::diagnostic::Result;
use crate::text::Spanned;

/// The files in its working folder that a solution uses instead of the standard streams.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct IoFiles {
    /// The name of the file that replaces stdin.
    pub input: Option<String>,
    /// The name of the file that replaces stdout.
    pub output: Option<String>,
}

// The `[files]` table, as it is written.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [files] table")]
pub struct FilesSpec {
    input: Option<Spanned<String>>,
    output: Option<Spanned<String>>,
}

/// Checks the `[files]` table.
pub fn read(reader: &SpecReader<'_>, spec: &FilesSpec, check: &CheckConfig) -> Result<IoFiles> {
    let input = spec.input.as_ref();
    let output = spec.output.as_ref();
    if check.interactor.is_some()
        && let Some(name) = input.or(output)
    {
        return Err(reader.error(name.span(), "an interactive solution talks through stdin and stdout"));
    }
    Ok(IoFiles { input: reader.file_name(input)?, output: reader.file_name(output)? })
}
