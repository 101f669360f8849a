//! Reads an input strictly, which is how it is validated.

mod reader;
mod scanner;

pub use reader::{read, read_with_bounds};
