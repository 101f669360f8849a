//! How fast `pansa stress` searches, and how far it shrinks.

use std::fs;
use std::time::Instant;

use serde_json::Value;

use crate::Bench;

const SEEDS: usize = 20;
/// Wrong only if some value comes 40 times, or, built as the oracle, never.
const FORTY: &str = r#"#include <stdio.h>
#include <stdlib.h>
int a[100000], n, wrong;
int order(const void *x, const void *y) { return *(int *)x - *(int *)y; }
int main() {
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d", a + i);
    qsort(a, n, sizeof *a, order);
    for (int i = 39; i < n; i++) wrong |= a[i] == a[i - 39];
    printf("%d\n", wrong && FLAWED);
}"#;

/// An input's length, as its problem counts it.
fn length(id: &str, input: &str) -> usize {
    if id == "boj-2342" { input.split(' ').count() - 1 } else { input.lines().next().unwrap().parse().unwrap() }
}

/// Every valid input of that length.
fn inputs(id: &str, length: usize) -> Vec<String> {
    let all = |first: usize, base: usize, count: usize| {
        (0..base.pow(count as u32)).map(move |code| {
            (0..count).map(|at| (first + code / base.pow(at as u32) % base).to_string()).collect::<Vec<_>>()
        })
    };
    match id {
        "boj-2342" => all(1, 4, length).map(|pads| [pads, vec!["0\n".into()]].concat().join(" ")).collect(),
        "boj-27925" if length >= 1 => {
            all(0, 10, length).map(|dishes| format!("{length}\n{}\n", dishes.join(" "))).collect()
        }
        "boj-2494" if length >= 3 => all(0, 10, 2 * length)
            .map(|digits| format!("{length}\n{}\n{}\n", digits[..length].concat(), digits[length..].concat()))
            .collect(),
        _ => Vec::new(),
    }
}

impl Bench {
    fn json(&self, args: &[&str]) -> (Value, f64) {
        let start = Instant::now();
        let output = self.run(crate::pansa(), args).arg("--json").output().unwrap();
        (serde_json::from_slice(&output.stdout).unwrap(), start.elapsed().as_secs_f64())
    }

    /// Whether `solution` passes every input that is shorter than `shortest`.
    fn is_minimum(&self, id: &str, solution: &str, shortest: usize) -> bool {
        let shorter: Vec<String> = (0..shortest).flat_map(|length| inputs(id, length)).collect();
        shorter.iter().enumerate().for_each(|(index, input)| self.write(&format!("{id}/tests/all/{index}.in"), input));
        self.json(&["gen", "-p", id]);
        let passes = shorter.is_empty() || self.json(&["check", solution, "--test", "all"]).0["verdict"] == "AC";
        let _ = fs::remove_dir_all(self.path(&format!("{id}/tests/all")));
        passes
    }

    pub fn stress(&self) {
        println!(
            "\nShrinking each wrong answer, {SEEDS} seeds, warm cache\n  {:42} length minimal seeds median slowest",
            ""
        );
        for id in ["boj-2342", "boj-2494", "boj-27925"] {
            self.json(&["new", id, "--from", id]);
            let spec: toml::Table =
                fs::read_to_string(self.path(&format!("{id}/problem.toml"))).unwrap().parse().unwrap();
            for (name, _) in
                spec["solutions"].as_table().unwrap().iter().filter(|(_, verdict)| verdict.as_str() == Some("WA"))
            {
                let solution = format!("{id}/{name}");
                let runs: Vec<_> =
                    (0..=SEEDS).map(|seed| self.json(&["stress", &solution, "--seed", &seed.to_string()])).collect();
                let lengths: Vec<usize> = runs[1..]
                    .iter()
                    .map(|(found, _)| found["input"].as_str().map_or(usize::MAX, |input| length(id, input)))
                    .collect();
                let mut times: Vec<f64> = runs[1..].iter().map(|run| run.1).collect();
                times.sort_by(f64::total_cmp);
                let shortest = *lengths.iter().min().unwrap();
                let (is_minimum, seeds) =
                    (self.is_minimum(id, &solution, shortest), lengths.iter().filter(|&&it| it == shortest).count());
                println!(
                    "  {solution:42} {shortest:6} {is_minimum:7} {seeds:5} {:5.2}s {:6.2}s",
                    times[SEEDS / 2],
                    times[SEEDS - 1]
                );
            }
        }
        let (found, _) = self.json(&["stress", "boj-2342/solutions/reference.rs", "-j1", "--seed", "1"]);
        println!(
            "  boj-2342's reference against itself, one job: {:.0} inputs a second",
            found["runs"].as_f64().unwrap() / found["search_ms"].as_f64().unwrap() * 1e3
        );

        let values =
            (0..100_000).map(|index| if index % 2500 == 13 { 987_654_321 } else { 1 + index * 7919 }.to_string());
        self.write("forty/tests/1.in", format!("100000\n{}\n", values.collect::<Vec<_>>().join(" ")));
        self.write("forty/tests/1.ans", "0\n");
        self.write("forty/problem.toml", "reference = 'right.c'\ninput = 'n: int 1..1e5; a: int 1..1e9 * n'");
        self.write("forty/right.c", FORTY.replace("FLAWED", "0"));
        self.write("forty/wrong.c", FORTY.replace("FLAWED", "1"));
        self.write("forty/replay", "#!/bin/sh\nawk 'BEGIN { print 100000; for (i = 0; i < 100000; i++) printf \"%d%s\", i % 2500 == 13 ? 987654321 : 1 + i * 7919, i < 99999 ? \" \" : \"\\n\" }'");
        for (title, command, place) in [
            ("stress", "stress", "/input"),
            ("stress, from 100,000", "stress --generator forty/replay", "/input"),
            ("check, from 100,000", "check", "/shrunk/input"),
        ] {
            let (found, seconds) =
                self.json(&command.split(' ').chain(["forty/wrong.c", "--no-hints"]).collect::<Vec<_>>());
            println!(
                "  40 equal values, {title}: {} values after {seconds:.1} s",
                found.pointer(place).and_then(Value::as_str).map_or(100_000, |input| length("", input))
            );
        }
    }
}
