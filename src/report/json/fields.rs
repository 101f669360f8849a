//! Values and groups of fields that several documents share.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::blob::Blob;
use crate::judge::Measurements;
use crate::problem::Limits;
use crate::units::KIB;

/// Converts a time to milliseconds, with three decimals at most.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Reads a whole blob as text, with invalid UTF-8 replaced. A blob that cannot be read gives an empty text.
pub fn blob_text(blob: &Blob) -> String {
    let bytes = blob.slice(0, usize::MAX).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

// The limits that a solution runs under.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Limits")]
pub struct LimitsDocument {
    time_ms: f64,
    memory_kib: u64,
    output_kib: u64,
}

impl LimitsDocument {
    pub fn new(limits: Limits) -> Self {
        Self { time_ms: milliseconds(limits.time), memory_kib: limits.memory / KIB, output_kib: limits.output / KIB }
    }
}

// The time and memory that one run used. They are null if there was no run, or if they are kept from a student.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Figures")]
pub struct MeasurementsDocument {
    cpu_ms: Option<f64>,
    wall_ms: Option<f64>,
    memory_kib: Option<u64>,
    /// So near the time limit that another machine might judge otherwise.
    close: bool,
}

impl MeasurementsDocument {
    pub fn new(measured: Option<Measurements>) -> Self {
        let Some(measured) = measured else {
            return Self { cpu_ms: None, wall_ms: None, memory_kib: None, close: false };
        };
        Self {
            cpu_ms: Some(milliseconds(measured.cpu)),
            wall_ms: Some(milliseconds(measured.wall)),
            memory_kib: Some(measured.memory / KIB),
            close: measured.close,
        }
    }
}
