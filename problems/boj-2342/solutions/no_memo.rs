//! Too slow: the right recursion, but it remembers nothing and so takes exponential time.

use std::io;

fn effort(from: usize, to: usize) -> u32 {
    match (from, from.abs_diff(to)) {
        (0, _) => 2,
        (_, 0) => 1,
        (_, 2) => 4,
        _ => 3,
    }
}

fn least(pads: &[usize], left: usize, right: usize) -> u32 {
    let Some((&pad, rest)) = pads.split_first() else {
        return 0;
    };
    let mut total = u32::MAX;
    if pad != right {
        total = total.min(effort(left, pad) + least(rest, pad, right));
    }
    if pad != left {
        total = total.min(effort(right, pad) + least(rest, left, pad));
    }
    total
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let pads: Vec<usize> = input
        .split_whitespace()
        .map(|token| token.parse().unwrap())
        .take_while(|&pad| pad != 0)
        .collect();
    println!("{}", least(&pads, 0, 0));
}
