//! Turns a document into JSON text.

use std::fmt::Write;

use serde::Serialize;
use serde_json::json;

use crate::text::defuse_commands;

/// The value of every document's `schema` field.
pub const SCHEMA_VERSION: u32 = 1;

/// Writes `document` as one line of JSON, in which nothing can act on a terminal or a CI log.
pub fn text(document: &impl Serialize) -> String {
    let json = match serde_json::to_string(document) {
        Ok(json) => json,
        Err(error) => json!({"schema": SCHEMA_VERSION, "error": error.to_string()}).to_string(),
    };
    let mut line = String::with_capacity(json.len() + 1);
    for letter in defuse_commands(&json, "\\u005b").chars() {
        if can_act_on_terminal(letter) {
            // Writing to a `String` cannot fail.
            let _ = write!(line, "\\u{:04x}", letter as u32);
        } else {
            line.push(letter);
        }
    }
    line.push('\n');
    line
}

/// Whether JSON allows `letter` unescaped, although it is a control character, ends a line or reorders text.
fn can_act_on_terminal(letter: char) -> bool {
    matches!(letter, '\u{7F}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
