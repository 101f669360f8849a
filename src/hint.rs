//! A sentence that explains a failure. It never changes a verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HintKind {
    Overflow,
    Prompt,
    DebugOutput,
    Whitespace,
    Case,
    Precision,
    NoOutput,
    Idle,
    Flush,
    StackOverflow,
    InvisibleCharacter,
    SourceLine,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub kind: HintKind,
    pub text: String,
}

impl HintKind {
    pub fn says(self, text: impl Into<String>) -> Hint {
        Hint { kind: self, text: text.into() }
    }
}
