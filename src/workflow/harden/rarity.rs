//! Finds the inputs on which the hardest mutants fail.
//!
//! A mutant that fails on few inputs marks a corner of the problem, such as a tie. Real programs go wrong in the same
//! corner in other ways, often only when the values are large. So a corner is worth a test at each size.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::candidate::Candidate;
use crate::input::{InputTrait, hash};

/// A mutant that fails on more than this share of the inputs marks no corner.
pub const MAX_FAILURE_RATE: f64 = 0.25;
/// Inputs are divided by their length into this many classes.
const SIZE_CLASSES: usize = 3;

/// The inputs that one wrong program has been tried on.
#[derive(Clone, Default)]
pub struct FailureRecord {
    /// It has run on this many of the first inputs.
    pub tried: usize,
    /// The indexes of those on which it has failed.
    pub failed: Vec<usize>,
}

impl FailureRecord {
    pub fn rate(&self) -> f64 {
        self.failed.len() as f64 / self.tried.max(1) as f64
    }
}

/// By the id of each of `inputs`, a trait for each corner that it lies in.
pub fn corner_traits(records: &[FailureRecord], inputs: &[Arc<Candidate>]) -> HashMap<u64, Vec<InputTrait>> {
    let mut lengths: Vec<u64> = inputs.iter().map(|input| input.data.input.len()).collect();
    lengths.sort_unstable();
    let size_class = |input: &Candidate| {
        let shorter = lengths.partition_point(|&length| length < input.data.input.len());
        shorter * SIZE_CLASSES / lengths.len()
    };
    // Mutants that fail on the same inputs mark the same corner.
    let rare = records.iter().filter(|record| record.rate() <= MAX_FAILURE_RATE && !record.failed.is_empty());
    let mut corners: BTreeSet<&[usize]> = BTreeSet::new();
    let mut traits: HashMap<u64, Vec<InputTrait>> = HashMap::new();
    for record in rare.filter(|record| corners.insert(&record.failed[..record.failed.len().min(8)])) {
        let weight = -record.rate().ln();
        for &index in &record.failed {
            let id = hash((&record.failed, size_class(&inputs[index])));
            traits.entry(inputs[index].id).or_default().push(InputTrait { id, weight });
        }
    }
    traits
}
