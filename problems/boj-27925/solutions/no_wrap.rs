//! Wrong: forgets that 9 and 0 are one press apart.

use std::io;

/// Larger than any real total, yet safe to add to.
const UNREACHED: usize = usize::MAX / 2;

fn presses(from: usize, to: usize) -> usize {
    from.abs_diff(to)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let dishes = input
        .split_whitespace()
        .skip(1)
        .map(|token| token.parse::<usize>().unwrap());

    // One burner is still at `last`. `best[a][b]` is the fewest presses that leave the other two
    // at `a` and `b`.
    let mut last = 0;
    let mut best = [[UNREACHED; 10]; 10];
    best[0][0] = 0;
    for dish in dishes {
        let mut next = [[UNREACHED; 10]; 10];
        for (a, row) in best.iter().enumerate() {
            for (b, &spent) in row.iter().enumerate() {
                for (moved, x, y) in [(last, a, b), (a, last, b), (b, a, last)] {
                    next[x][y] = next[x][y].min(spent + presses(moved, dish));
                }
            }
        }
        best = next;
        last = dish;
    }
    println!("{}", best.iter().flatten().min().unwrap());
}
