//! Dynamic programming over the screw and the left steps taken above it, modulo 10.

use std::io::{self, BufWriter, Write};

fn digits(text: &str) -> Vec<i32> {
    text.bytes().map(|byte| i32::from(byte - b'0')).collect()
}

/// The two ways to set a screw that `shift` left steps have dragged along, each as its signed
/// steps and the shift that it passes down. Turning one screw both ways never helps: a left step
/// that is then undone is cheaper on the next screw.
fn turns(present: i32, wanted: i32, shift: usize) -> [(i32, usize); 2] {
    let shown = (present + shift as i32) % 10;
    let left = (wanted - shown + 10) % 10;
    let right = (shown - wanted + 10) % 10;
    [(left, (shift + left as usize) % 10), (-right, shift)]
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin()).unwrap();
    let tokens: Vec<&str> = input.split_whitespace().collect();
    let (present, wanted) = (digits(tokens[1]), digits(tokens[2]));
    let count = present.len();

    // `fewest[screw][shift]` steps set this screw and all below it, and `choice` says how to start.
    let mut fewest = vec![[0; 10]; count + 1];
    let mut choice = vec![[(0, 0); 10]; count];
    for screw in (0..count).rev() {
        for shift in 0..10 {
            let below = fewest[screw + 1];
            let total = |&(steps, passed): &(i32, usize)| steps.abs() + below[passed];
            let options = turns(present[screw], wanted[screw], shift);
            let best = options.into_iter().min_by_key(total).unwrap();
            fewest[screw][shift] = total(&best);
            choice[screw][shift] = best;
        }
    }

    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{}", fewest[0][0])?;
    let mut shift = 0;
    for (screw, by_shift) in choice.iter().enumerate() {
        let (steps, passed) = by_shift[shift];
        writeln!(out, "{} {steps}", screw + 1)?;
        shift = passed;
    }
    out.flush()
}
