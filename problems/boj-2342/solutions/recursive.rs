//! Memoised recursion over the call and both feet. Right, but it nests 100,000 calls deep, so it
//! needs a large stack.

use std::io;

/// For one call: the least effort from there to the end, by the places of the two feet.
type Known = [[Option<u32>; 5]; 5];

fn effort(from: usize, to: usize) -> u32 {
    match (from, from.abs_diff(to)) {
        (0, _) => 2,
        (_, 0) => 1,
        (_, 2) => 4,
        _ => 3,
    }
}

fn least(pads: &[usize], known: &mut [Known], at: usize, left: usize, right: usize) -> u32 {
    let Some(&pad) = pads.get(at) else {
        return 0;
    };
    if let Some(total) = known[at][left][right] {
        return total;
    }
    let mut total = u32::MAX;
    if pad != right {
        total = total.min(effort(left, pad) + least(pads, known, at + 1, pad, right));
    }
    if pad != left {
        total = total.min(effort(right, pad) + least(pads, known, at + 1, left, pad));
    }
    known[at][left][right] = Some(total);
    total
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let pads: Vec<usize> = input
        .split_whitespace()
        .map(|token| token.parse().unwrap())
        .take_while(|&pad| pad != 0)
        .collect();
    let mut known = vec![Known::default(); pads.len()];
    println!("{}", least(&pads, &mut known, 0, 0, 0));
}
