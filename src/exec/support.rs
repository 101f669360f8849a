//! Small functions that both back ends use.

use std::hash::{BuildHasher, RandomState};
use std::io;

use crate::diagnostic;

/// Puts the name of a step before its error, since "permission denied" alone helps nobody.
pub fn step<T>(name: &str, result: Result<T, impl Into<io::Error>>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("{name}: {}", diagnostic::cause(&error.into()))))
}

/// A number that differs on each call, and that another process cannot predict.
pub fn random() -> u32 {
    RandomState::new().hash_one(()) as u32
}
