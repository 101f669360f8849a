//! Prints an input whose pads are drawn uniformly.
//!
//! Usage: `random SEED COUNT`

/// A 64-bit linear congruential generator, so that a seed gives the same test everywhere.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        // The low bits repeat after a few draws; the high ones do not.
        (self.0 >> 33) as usize % bound
    }
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [seed, count] = &args[..] else {
        eprintln!("usage: random SEED COUNT");
        std::process::exit(2);
    };
    let mut rng = Rng(seed.parse().expect("SEED must be a number"));
    let count: usize = count.parse().expect("COUNT must be a number");
    for _ in 0..count {
        print!("{} ", 1 + rng.below(4));
    }
    println!("0");
}
