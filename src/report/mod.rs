//! Everything that pansa shows or exports. Each report is a function of a result, or of a stream of events.
//!
//! - Text for people is laid out on a [`Page`], by the module that is named after the command: `check`,
//!   `doctor`, `generate`, `grade`, `harden`, `list`, `run`, `stress` and `verify`.
//! - Files for other programs come from `json`, `results`, `junit`, `csv`, `html` and `services`.
//! - `secrecy` removes what a student may not see, before a result reaches any of those.

pub mod check;
pub mod csv;
pub mod doctor;
pub mod error;
pub mod failure;
pub mod generate;
pub mod grade;
pub mod harden;
pub mod html;
pub mod json;
pub mod junit;
mod labels;
pub mod list;
mod matrix;
mod page;
mod plot;
mod policy;
mod progress;
pub mod results;
pub mod run;
pub mod schema;
pub mod secrecy;
pub mod services;
pub mod sources;
pub mod stress;
pub mod style;
pub mod test_lines;
pub mod verify;

pub use page::Page;
pub use progress::Progress;
