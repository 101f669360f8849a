//! Dances all 2^N ways to give each call a foot: right, but only fast enough for tiny inputs.

use std::io;

/// `EFFORT[from][pad - 1]`, spelled out so that it shares no formula with the reference.
const EFFORT: [[u32; 4]; 5] = [
    [2, 2, 2, 2],
    [1, 3, 4, 3],
    [3, 1, 3, 4],
    [4, 3, 1, 3],
    [3, 4, 3, 1],
];

/// The effort of one dance, or `None` if it puts both feet on one pad.
fn dance(pads: &[usize], choices: &[usize]) -> Option<u32> {
    let mut feet = [0; 2];
    let mut total = 0;
    for (&pad, &foot) in pads.iter().zip(choices) {
        total += EFFORT[feet[foot]][pad - 1];
        feet[foot] = pad;
        if feet[0] == feet[1] {
            return None;
        }
    }
    Some(total)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut pads: Vec<usize> = input
        .split_whitespace()
        .map(|token| token.parse().unwrap())
        .collect();
    pads.pop();

    // The choices count upwards as a binary number, which no integer type is wide enough to hold.
    let mut choices = vec![0; pads.len()];
    let mut least = u32::MAX;
    loop {
        if let Some(total) = dance(&pads, &choices) {
            least = least.min(total);
        }
        let Some(lowest_zero) = choices.iter().position(|&foot| foot == 0) else {
            break;
        };
        choices[..lowest_zero].fill(0);
        choices[lowest_zero] = 1;
    }
    println!("{least}");
}
