//! Files that pansa writes: the cache, whole-or-nothing writes, and what comes out of zips.

pub mod archive;
mod atomic;
mod cache;
mod digest;

pub use atomic::{Staged, write_atomically};
pub use cache::{Cache, Entry, Filling};
pub use digest::Digest;
