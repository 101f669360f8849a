//! The JSON documents that `--json` prints. Scripts depend on them, so fields may be added, but never
//! changed or removed.
//!
//! The schemas in docs/schemas are made from these types. `#[schemars(rename)]` gives a type its name
//! there, and a `///` comment on a type or a field becomes its description. Notes for maintainers are
//! therefore `//` comments.

mod check;
mod doctor;
mod encode;
mod error;
mod fields;
mod generate;
mod harden;
mod library;
mod list;
mod run;
mod stress;
mod verify;
mod written;

pub use check::{CheckDocument, check, check_with_kept};
pub use doctor::{DoctorDocument, doctor};
pub use encode::{SCHEMA_VERSION, text};
pub use error::{ErrorDocument, error};
pub use generate::{GenerateDocument, generate};
pub use harden::{HardenDocument, harden};
pub use library::{LibrariesDocument, libraries};
pub use list::{ListDocument, list, statement};
pub use run::{RunDocument, run};
pub use stress::{StressDocument, stress};
pub use verify::{VerifyDocument, verify};
pub use written::{WrittenDocument, written};
