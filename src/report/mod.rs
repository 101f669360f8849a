//! Everything that is shown or exported, each a function of events or of a result.

pub mod check;
pub mod doctor;
pub mod error;
mod failure;
pub mod generate;
pub mod json;
pub mod junit;
pub mod list;
mod page;
mod progress;
pub mod stress;
pub mod verify;

pub use page::{Page, style};
pub use progress::Progress;
