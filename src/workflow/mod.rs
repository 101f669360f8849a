//! Whole jobs, each made of building and batches. None of them prints.

pub mod check;
pub mod doctor;
pub mod generate;
pub mod grade;
mod minimise;
pub mod probe;
pub mod scaffold;
pub mod setup;
pub mod stress;
mod submission;
pub mod verify;

pub use submission::Refusal;

use crate::batch::Listener;
use crate::program::Workshop;

/// What every workflow is given.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub workshop: &'a Workshop,
    pub jobs: usize,
    pub listener: Listener<'a>,
}
