//! Wrong: steps with whichever foot is cheaper now, whatever is called next.

use std::io;

fn effort(from: usize, to: usize) -> u32 {
    match (from, from.abs_diff(to)) {
        (0, _) => 2,
        (_, 0) => 1,
        (_, 2) => 4,
        _ => 3,
    }
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let pads: Vec<usize> = input
        .split_whitespace()
        .map(|token| token.parse().unwrap())
        .take_while(|&pad| pad != 0)
        .collect();

    let mut feet = [0; 2];
    let mut total = 0;
    for pad in pads {
        let foot = feet
            .iter_mut()
            .min_by_key(|foot| effort(**foot, pad))
            .unwrap();
        total += effort(*foot, pad);
        *foot = pad;
    }
    println!("{total}");
}
