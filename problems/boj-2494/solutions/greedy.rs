//! Wrong: turns each screw the shorter way, whatever that does to the screws below.

use std::io;

fn digits(text: &str) -> Vec<i32> {
    text.bytes().map(|byte| i32::from(byte - b'0')).collect()
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let tokens: Vec<&str> = input.split_whitespace().collect();
    let (present, wanted) = (digits(tokens[1]), digits(tokens[2]));

    let mut shift = 0;
    let mut total = 0;
    let mut plan = String::new();
    for (screw, (from, to)) in present.iter().zip(&wanted).enumerate() {
        let left = (to - from - shift).rem_euclid(10);
        let steps = if left <= 5 { left } else { left - 10 };
        shift += steps.max(0);
        total += steps.abs();
        plan += &format!("{} {steps}\n", screw + 1);
    }
    print!("{total}\n{plan}");
}
