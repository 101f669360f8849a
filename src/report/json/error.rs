//! The document that any command prints after an error.

use schemars::JsonSchema;
use serde::Serialize;

use super::encode::SCHEMA_VERSION;
use crate::diagnostic::Error;

/// What any command prints when it ends without a result.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Failure")]
pub struct ErrorDocument {
    schema: u32,
    error: String,
}

pub fn error(error: &Error) -> ErrorDocument {
    ErrorDocument { schema: SCHEMA_VERSION, error: error.to_string() }
}
