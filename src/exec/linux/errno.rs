//! Turns the results of C calls into Rust's.

use std::io;

/// The result of a C call that returns -1 and sets `errno` when it fails.
pub fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
