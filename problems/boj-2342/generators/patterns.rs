//! Prints an input with a shape that uniform pads almost never have.
//!
//! - `patterns repeat COUNT UNIT` cycles through the digits of UNIT. A well-chosen unit drives the
//!   answer far above a random input's, past an "infinity" that is too small.
//! - `patterns stretches SEED COUNT LONGEST` dwells on up to three pads for up to LONGEST calls at
//!   a time. Where the idle foot was left matters only after the stretch, too late for a solution
//!   that looks a fixed distance ahead.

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

fn number(text: &str) -> usize {
    text.parse().expect("expected a number")
}

fn repeat(count: usize, unit: &str) -> Vec<usize> {
    let digits = unit.bytes().map(|digit| usize::from(digit - b'0'));
    digits.cycle().take(count).collect()
}

fn stretches(rng: &mut Rng, count: usize, longest: usize) -> Vec<usize> {
    let mut pads = Vec::new();
    while pads.len() < count {
        let unit: Vec<usize> = (0..=rng.below(3)).map(|_| 1 + rng.below(4)).collect();
        pads.extend(unit.iter().cycle().take(1 + rng.below(longest)));
        // A little noise between stretches leaves several choices nearly tied.
        pads.extend((0..rng.below(6)).map(|_| 1 + rng.below(4)));
    }
    pads.truncate(count);
    pads
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let pads = match args[..] {
        ["repeat", count, unit] => repeat(number(count), unit),
        ["stretches", seed, count, longest] => {
            let mut rng = Rng(number(seed) as u64);
            stretches(&mut rng, number(count), number(longest))
        }
        _ => {
            eprintln!("usage: patterns repeat COUNT UNIT | stretches SEED COUNT LONGEST");
            std::process::exit(2);
        }
    };
    for pad in pads {
        print!("{pad} ");
    }
    println!("0");
}
