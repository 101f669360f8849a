//! Checks, generates and shrinks the graphs that repeated lines describe.

mod check;
mod contract;
mod disjoint_sets;
mod edge;
mod make;
mod remove;

pub use check::{check, check_shape};
pub use contract::{Contraction, contract};
pub use edge::Edge;
pub use make::make;
pub use remove::remove_vertices;
