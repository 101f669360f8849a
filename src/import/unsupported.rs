//! The wording with which every reader refuses a feature.

use std::fmt::Display;

/// The message for a feature of a package that pansa lacks, and that could change a verdict if it were ignored.
pub fn unsupported(feature: impl Display) -> String {
    format!("{feature} is not supported, and judging without it could give a wrong verdict")
}
