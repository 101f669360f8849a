//! The dimensions of an input that grow together along a ladder.

use super::meter::Meter;
use crate::input::Dimension;

/// The sizes at which a ladder may begin. The first that gives a valid input is taken.
const BOTTOMS: [u64; 5] = [2, 4, 8, 16, 64];
/// Counts that are this many times smaller than the greatest are left as they are, if the others can change alone.
const COUNT_SPREAD: u64 = 10;

#[derive(Clone, PartialEq)]
pub struct Direction {
    pub indexes: Vec<usize>,
    /// The greatest of their values in the failing input. The sizes of a ladder are those of that dimension.
    pub top: u64,
    pub is_of_counts: bool,
    pub dimension_count: usize,
}

impl Direction {
    fn of(dimensions: &[Dimension], is_chosen: impl Fn(&Dimension) -> bool) -> Option<Self> {
        let indexes: Vec<usize> = (0..dimensions.len()).filter(|&index| is_chosen(&dimensions[index])).collect();
        let top = indexes.iter().map(|&index| dimensions[index].value).max()?;
        Some(Self { top, is_of_counts: dimensions[indexes[0]].is_count, indexes, dimension_count: dimensions.len() })
    }

    /// What each dimension is multiplied by at this size.
    pub fn factors(&self, size: u64) -> Vec<f64> {
        let factor = size as f64 / self.top as f64;
        (0..self.dimension_count).map(|index| if self.indexes.contains(&index) { factor } else { 1.0 }).collect()
    }

    /// The least size at which there is a valid input.
    pub fn bottom(&self, meter: &mut Meter<'_, '_>) -> Option<u64> {
        BOTTOMS.into_iter().filter(|&size| size < self.top).find(|&size| meter.input(&self.factors(size)).is_some())
    }
}

/// The directions to try, with the likeliest first: the large counts, all counts, and the values.
pub fn directions(dimensions: &[Dimension]) -> Vec<Direction> {
    let greatest = dimensions.iter().filter(|it| it.is_count).map(|it| it.value).max().unwrap_or(0);
    let mut directions = Vec::new();
    // The vertices of a dense graph are few beside its edges, and yet cannot stay as they are.
    let is_large =
        |it: &Dimension| it.value >= greatest / COUNT_SPREAD || (!it.is_list && it.value >= greatest.isqrt().max(32));
    directions.extend(Direction::of(dimensions, |it| it.is_count && is_large(it)));
    directions.extend(Direction::of(dimensions, |it| it.is_count));
    directions.extend(Direction::of(dimensions, |it| !it.is_count));
    directions.dedup();
    directions
}
