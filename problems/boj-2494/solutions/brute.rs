//! Tries all 10^N ways to turn the screws left, and mends what remains with turns to the right:
//! right, but only fast enough for tiny inputs.

use std::io;

struct Search {
    shown: Vec<u8>,
    wanted: Vec<u8>,
    /// The steps to the left and to the right of each screw that is already set.
    plan: Vec<(u8, u8)>,
    best_plan: Vec<(u8, u8)>,
    best_total: u32,
}

impl Search {
    fn extend(&mut self, total: u32) {
        let screw = self.plan.len();
        if screw == self.shown.len() {
            if total < self.best_total {
                self.best_total = total;
                self.best_plan.clone_from(&self.plan);
            }
            return;
        }
        // Ten steps make a full circle, so the loop leaves the screws as it found them.
        for left in 0..10 {
            let right = (self.shown[screw] + 10 - self.wanted[screw]) % 10;
            self.plan.push((left, right));
            self.extend(total + u32::from(left + right));
            self.plan.pop();
            for digit in &mut self.shown[screw..] {
                *digit = (*digit + 1) % 10;
            }
        }
    }
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let tokens: Vec<&str> = input.split_whitespace().collect();
    let digits = |text: &str| text.bytes().map(|byte| byte - b'0').collect();
    let mut search = Search {
        shown: digits(tokens[1]),
        wanted: digits(tokens[2]),
        plan: Vec::new(),
        best_plan: Vec::new(),
        best_total: u32::MAX,
    };
    search.extend(0);

    println!("{}", search.best_total);
    for (screw, &(left, right)) in (1..).zip(&search.best_plan) {
        println!("{screw} {left}\n{screw} {}", -i32::from(right));
    }
}
