//! How large each input of a search is.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::input::{InputPlan, Scale, Shape};

const TINY: u32 = 12;
/// The sizes above tiny, which each round climbs once before it ends with two of the largest inputs.
const LADDER: [u32; 11] = [15, 20, 25, 30, 50, 100, 300, 1000, 3000, 10_000, 30_000];
const UNCAPPED: u32 = u32::MAX;
/// A slow solution makes few runs, so the first rounds are short; later ones are mostly tiny inputs.
const ROUNDS: [usize; 3] = [40, 80, 300];

/// Until the oracle proves too slow, a run's plan depends on its number alone.
pub struct Schedule {
    cap: AtomicU32,
    caps_values: AtomicBool,
}

impl Schedule {
    pub fn new() -> Self {
        Self { cap: AtomicU32::new(UNCAPPED), caps_values: AtomicBool::new(false) }
    }

    pub fn cap(&self) -> Option<u32> {
        Some(self.cap.load(Relaxed)).filter(|&cap| cap != UNCAPPED)
    }

    pub fn plan(&self, index: usize) -> InputPlan {
        let (step, round) = match index {
            _ if index < ROUNDS[0] => (index, 0),
            _ if index < ROUNDS[0] + ROUNDS[1] => (index - ROUNDS[0], 1),
            _ => ((index - ROUNDS[0] - ROUNDS[1]) % ROUNDS[2], 2),
        };
        let tiny_steps = ROUNDS[round] - LADDER.len() - 2;
        let climbed = |rung| LADDER.get(rung).copied().unwrap_or(UNCAPPED);
        let size = step.checked_sub(tiny_steps).map_or(1 + (step * TINY as usize / tiny_steps) as u32, climbed);
        let (scale, shape) = match size.min(self.cap.load(Relaxed)) {
            _ if index == 0 => (Scale::Smallest, Shape::Min),
            UNCAPPED if round < 2 => {
                (Scale::Largest, [[Shape::Max, Shape::Random], [Shape::Equal, Shape::Sorted]][round][step % 2])
            }
            UNCAPPED => (Scale::Largest, Shape::Mixed),
            size if self.caps_values.load(Relaxed) => (Scale::AllUpTo(size), Shape::Mixed),
            size => (Scale::UpTo(size), Shape::Mixed),
        };
        InputPlan { scale, shape }
    }

    pub fn note_too_slow(&self, plan: InputPlan) {
        let top = LADDER[LADDER.len() - 1];
        let cap = match plan.scale {
            // An oracle that is slow on so few values counts up to them.
            Scale::UpTo(..=TINY) | Scale::Smallest => {
                self.caps_values.store(true, Relaxed);
                top
            }
            Scale::UpTo(size) | Scale::AllUpTo(size) => {
                LADDER.into_iter().rfind(|&rung| rung < size).unwrap_or(TINY.min(size - 1))
            }
            _ => top,
        };
        self.cap.fetch_min(cap.max(1), Relaxed);
    }
}
