//! Files that pansa writes: the cache, and whole-or-nothing writes.

mod atomic;
mod cache;
mod digest;

pub use atomic::{Staged, write_atomically};
pub use cache::{Cache, Entry, Filling};
pub use digest::Digest;
