//! Wrong: plans for two burners and never touches the third.

use std::io;

const UNREACHED: usize = usize::MAX / 2;

fn presses(from: usize, to: usize) -> usize {
    let gap = from.abs_diff(to);
    gap.min(10 - gap)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let dishes = input
        .split_whitespace()
        .skip(1)
        .map(|token| token.parse::<usize>().unwrap());

    // One burner is still at `last`; `best` is indexed by the temperature of the other.
    let mut last = 0;
    let mut best = [UNREACHED; 10];
    best[0] = 0;
    for dish in dishes {
        let mut next = [UNREACHED; 10];
        for (other, &spent) in best.iter().enumerate() {
            for (moved, kept) in [(last, other), (other, last)] {
                next[kept] = next[kept].min(spent + presses(moved, dish));
            }
        }
        best = next;
        last = dish;
    }
    println!("{}", best.iter().min().unwrap());
}
