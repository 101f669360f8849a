//! Wrong: takes only consecutive numbers for neighbours, so pads 1 and 4 count as opposite.

use std::io;

/// Larger than any real total, yet safe to add to.
const UNREACHED: u32 = u32::MAX / 2;

fn effort(from: usize, to: usize) -> u32 {
    match (from, from.abs_diff(to)) {
        (0, _) => 2,
        (_, 0) => 1,
        (_, 1) => 3,
        _ => 4,
    }
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let pads: Vec<usize> = input
        .split_whitespace()
        .map(|token| token.parse().unwrap())
        .take_while(|&pad| pad != 0)
        .collect();

    // One foot is still on `last`. `best[other]` is the least effort that leaves the other foot
    // on `other`.
    let mut last = 0;
    let mut best = [UNREACHED; 5];
    best[0] = 0;
    for &pad in &pads {
        let mut next = [UNREACHED; 5];
        for (other, &spent) in best.iter().enumerate() {
            for (moved, kept) in [(last, other), (other, last)] {
                if kept != pad {
                    next[kept] = next[kept].min(spent + effort(moved, pad));
                }
            }
        }
        best = next;
        last = pad;
    }
    println!("{}", best.iter().min().unwrap());
}
