//! Prints an input with a shape that uniform digits almost never have.
//!
//! The answer depends only on the gaps, wanted digit minus present digit modulo 10. So a pattern
//! sets the gaps, and the present digits are random.
//!
//! - `patterns repeat SEED COUNT UNIT` cycles through the digits of UNIT. A well-chosen unit drives
//!   the answer far above a random input's, past a 16-bit total or too small an "infinity".
//! - `patterns stretches SEED COUNT LONGEST` dwells on up to three gaps for up to LONGEST screws at
//!   a time, so that a long turn to the left pays off only many screws later.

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
    let mut gaps = Vec::new();
    while gaps.len() < count {
        let unit: Vec<usize> = (0..=rng.below(3)).map(|_| rng.below(10)).collect();
        gaps.extend(unit.iter().cycle().take(1 + rng.below(longest)));
        // A little noise between stretches leaves several choices nearly tied.
        gaps.extend((0..rng.below(6)).map(|_| rng.below(10)));
    }
    gaps.truncate(count);
    gaps
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let (mut rng, gaps) = match args[..] {
        ["repeat", seed, count, unit] => (Rng(number(seed) as u64), repeat(number(count), unit)),
        ["stretches", seed, count, longest] => {
            let mut rng = Rng(number(seed) as u64);
            let gaps = stretches(&mut rng, number(count), number(longest));
            (rng, gaps)
        }
        _ => {
            eprintln!("usage: patterns repeat SEED COUNT UNIT | stretches SEED COUNT LONGEST");
            std::process::exit(2);
        }
    };
    let (mut present, mut wanted) = (String::new(), String::new());
    for gap in &gaps {
        let digit = rng.below(10);
        present += &digit.to_string();
        wanted += &((digit + gap) % 10).to_string();
    }
    println!("{}\n{present}\n{wanted}", gaps.len());
}
