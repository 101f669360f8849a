//! Everything that is shown or exported, each a function of events or of a result.

pub mod check;
pub mod csv;
pub mod doctor;
pub mod error;
mod failure;
pub mod generate;
pub mod grade;
pub mod html;
pub mod json;
pub mod junit;
pub mod list;
mod page;
mod progress;
pub mod results;
pub mod run;
pub mod schema;
pub mod secrecy;
pub mod services;
pub mod stress;
pub mod verify;

pub use page::{Page, style};
pub use progress::Progress;
