//! A hint is a sentence that explains why a solution failed. It never changes a verdict.
//!
//! The `explain` module finds hints. The types here have `//` comments, because a `///` comment would
//! become part of the published JSON Schemas.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// The mistake that a hint is about. Scripts read these names in the JSON documents, and
// docs/stress.md lists the evidence for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HintKind {
    // An integer grew too large for its type.
    Overflow,
    // The output begins with a request for input, or with a label.
    Prompt,
    // The answer is there, among lines that were printed for debugging.
    DebugOutput,
    // Only spaces or line breaks differ from the answer.
    Whitespace,
    // Only the letter case differs from the answer.
    Case,
    // Numbers differ from the answer's only in precision or notation.
    Precision,
    // The program printed nothing.
    NoOutput,
    // The program ran out of time while it was waiting, not computing.
    Idle,
    // An interactive program seems not to have sent its line to the interactor.
    Flush,
    // The program ran out of stack.
    StackOverflow,
    // The source holds characters that only look like plain ones, and so does not compile.
    InvisibleCharacter,
    // The hint names the line of the source at which the program went wrong.
    SourceLine,
    // The sandbox refused something that works outside it.
    Sandbox,
    // The program uses a file in place of stdin or stdout.
    NamedFile,
    // The result depends on a variable that the program never set.
    Uninitialised,
    // The problem may allow an error in its numbers, which pansa was not told of.
    Tolerance,
    // The problem may have several right answers, and pansa knows only one.
    SeveralAnswers,
    // How the time or the memory grows with the size of the input.
    Growth,
    // The hint names the line of the source that takes the most time.
    HotLine,
    // The hint names the line or the array that takes the most memory.
    MemoryLine,
    // The program does not end on a tiny input.
    EndlessLoop,
    // The time goes into something that is well known to be slow.
    SlowCode,
    // The program is fast enough under PyPy.
    Pypy,
    // The program is fast enough for the time that Baekjoon gives its language.
    Allowance,
}

// One explanation of a failure: its kind is for scripts, and its text is for people.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub kind: HintKind,
    pub text: String,
    // For the kind `growth`: the cost is about the size to this power, where it was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exponent: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plot: Option<Box<GrowthPlot>>,
}

// What a program can have too little of. Time is counted in seconds, and memory in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    Time,
    Memory,
}

// The points behind a hint about growth. Each is a size and a cost, without the cost of starting the program.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GrowthPlot {
    // The name of the size.
    pub size: String,
    pub resource: Resource,
    pub limit: f64,
    pub measured: Vec<[f64; 2]>,
    pub projected: Vec<[f64; 2]>,
    pub reference: Vec<[f64; 2]>,
}

impl Hint {
    pub fn new(kind: HintKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), exponent: None, plot: None }
    }
}
