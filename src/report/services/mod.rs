//! One solution's result in the formats of other services. Each format is a function of an [`CheckOutcome`].

mod classroom;
mod github;
mod gradescope;
mod markdown;
mod outcome;

pub use classroom::classroom;
pub use github::annotation;
pub use gradescope::gradescope;
pub use markdown::markdown;
pub use outcome::{CheckOutcome, page, title};
