//! Times several ways of doing the same work, interleaved, so that their ratios can be trusted.

use std::process::{Command, Stdio};
use std::time::Instant;

pub type Entrant<'a> = (&'a str, Box<dyn FnMut() + 'a>);

/// Runs a command that must end with `code`.
pub fn command<'a>(name: &'a str, mut command: Command, code: i32) -> Entrant<'a> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    (name, Box::new(move || assert_eq!(command.status().expect(name).code(), Some(code), "{command:?}")))
}

/// Prints and returns each entrant's median in milliseconds. The first round only warms the caches.
pub fn race(title: &str, rounds: usize, mut entrants: Vec<Entrant<'_>>) -> Vec<f64> {
    let mut times = vec![Vec::new(); entrants.len()];
    for round in 0..=rounds {
        for ((_, work), times) in entrants.iter_mut().zip(&mut times) {
            let start = Instant::now();
            work();
            times.extend((round > 0).then(|| start.elapsed().as_secs_f64() * 1e3));
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    let medians: Vec<f64> = times.iter().map(|times| times[times.len() / 2]).collect();
    println!("\n{title} (median of {rounds})");
    for (((name, _), times), median) in entrants.iter().zip(&times).zip(&medians) {
        println!(
            "  {name:34} {median:9.1} ms {:7.2}×   ({:.1} to {:.1})",
            median / medians[0],
            times[0],
            times[rounds - 1]
        );
    }
    medians
}
