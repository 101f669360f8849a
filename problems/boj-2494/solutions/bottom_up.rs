//! Right, with a different plan from the reference's: it fills its table from the top screw down,
//! then prints the turns from the bottom screw up and leaves out those of no steps.

use std::io;

/// Larger than any real total, yet safe to add to.
const UNREACHED: i32 = i32::MAX / 2;

fn digits(text: &str) -> Vec<i32> {
    text.bytes().map(|byte| i32::from(byte - b'0')).collect()
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let tokens: Vec<&str> = input.split_whitespace().collect();
    let (present, wanted) = (digits(tokens[1]), digits(tokens[2]));

    // Both tables are indexed by the left steps so far, modulo 10. `arrivals` holds, for each
    // screw, the turn that reached that shift most cheaply.
    let mut fewest = [UNREACHED; 10];
    fewest[0] = 0;
    let mut arrivals = Vec::new();
    for (from, to) in present.iter().zip(&wanted) {
        let mut next = [UNREACHED; 10];
        let mut arrival = [0; 10];
        for (shift, spent) in (0..).zip(fewest) {
            let left = (to - from - shift).rem_euclid(10);
            for steps in [left, left - 10] {
                let after = (shift + steps.max(0)) as usize % 10;
                if spent + steps.abs() < next[after] {
                    next[after] = spent + steps.abs();
                    arrival[after] = steps;
                }
            }
        }
        fewest = next;
        arrivals.push(arrival);
    }

    let mut shift = (0..10).min_by_key(|&shift| fewest[shift]).unwrap();
    let mut output = format!("{}\n", fewest[shift]);
    for (screw, arrival) in arrivals.iter().enumerate().rev() {
        let steps = arrival[shift];
        if steps != 0 {
            output += &format!("{} {steps}\n", screw + 1);
        }
        shift = (shift + 10 - steps.max(0) as usize) % 10;
    }
    print!("{output}");
}
