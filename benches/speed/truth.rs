//! Long trials of pansa's measurements and of its tidiness.

use std::fs::{self, File};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Bench;

/// Touches that many MiB, and then makes that many million scattered writes to them.
const WORK: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main() {
    long size, millions;
    scanf("%ld %ld", &size, &millions);
    size = size ? size << 20 : 1024;
    volatile char *memory = memset(malloc(size), 1, size);
    for (unsigned long i = 0, x = 1; i < millions * 1000000; i++) x = x * 6364136223846793005 + 1, memory[x >> 20 & (size - 1)]++;
}"#;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn figures(tests: &[Value], key: &str) -> Vec<f64> {
    tests.iter().map(|test| test[key].as_f64().unwrap()).collect()
}

impl Bench {
    fn copies(&self, folder: &str, count: usize, input: &str) {
        for test in 0..count {
            self.write(&format!("{folder}/{test}.in"), input);
            self.write(&format!("{folder}/{test}.ans"), "");
        }
    }

    fn judged(&self, problem: &str, jobs: &str, flags: &[&str]) -> Vec<Value> {
        let output = self.check("work", problem, jobs).arg("--json").args(flags).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["tests"].as_array().unwrap().clone()
    }

    /// Beside GNU time, whose seconds have two decimals.
    pub fn accuracy(&self) {
        self.compile("work", WORK);
        println!("\nCPU time and peak memory, pansa beside GNU time (median of 21)");
        for input in ["0 0", "0 400", "16 60", "128 40"] {
            self.copies("accuracy", 1, input);
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            for _ in 0..21 {
                ours.extend(self.judged("accuracy", "1", &[]));
                let timed = self
                    .run("time", &["-f", "%U %S %M", "./work"])
                    .stdin(File::open(self.path("accuracy/0.in")).unwrap())
                    .output()
                    .expect("GNU time");
                let numbers: Vec<f64> = String::from_utf8(timed.stderr)
                    .unwrap()
                    .split_whitespace()
                    .map(|word| word.parse().unwrap())
                    .collect();
                theirs.push(serde_json::json!({"cpu_ms": (numbers[0] + numbers[1]) * 1e3, "memory_kib": numbers[2]}));
            }
            let [cpu, memory] = ["cpu_ms", "memory_kib"]
                .map(|key| format!("{:8.1} / {:8.1}", median(figures(&ours, key)), median(figures(&theirs, key))));
            println!("  {input:8} {cpu} ms   {memory} KiB");
        }
    }

    /// A memory-bound solution at 70% of its limit, with a thread of other work on every core.
    pub fn busy(&self) {
        self.compile("work", WORK);
        self.copies("calm", 11, "16 40");
        self.copies("crowded", 200, "16 40");
        let alone = median(figures(&self.judged("calm", "1", &[]), "cpu_ms"));
        let (cores, done) = (std::thread::available_parallelism().unwrap().get(), AtomicBool::new(false));
        let tests = std::thread::scope(|scope| {
            for _ in 0..cores {
                scope.spawn(|| {
                    let mut memory = vec![0u8; 64 << 20];
                    while !done.load(Relaxed) {
                        std::hint::black_box(&mut memory).fill(1);
                    }
                });
            }
            let tests = self.judged("crowded", &cores.to_string(), &["--time-limit", &format!("{:.0}ms", alone / 0.7)]);
            done.store(true, Relaxed);
            tests
        });
        let count = |key: &str, value: Value| tests.iter().filter(|test| test[key] == value).count();
        println!("\n{alone:.0} ms alone, 70% of the limit, {} runs on busy cores", tests.len());
        println!(
            "  {} TLE, {} close, median {:.0} ms",
            count("verdict", "TLE".into()),
            count("close", true.into()),
            median(figures(&tests, "cpu_ms"))
        );
    }

    /// Every thousandth answer is wrong, so that no verdict can be right by default.
    pub fn soak(&self) {
        const TESTS: usize = 100_000;
        self.sums("soak", TESTS);
        (0..TESTS).step_by(1000).for_each(|test| self.write(&format!("soak/{test}.out"), "0\n"));
        fs::create_dir(self.path("tmp")).unwrap();
        let mut command = self.check("add.c", "soak", "2");
        command.args(["--report", "json=soak.json"]).env("TMPDIR", self.path("tmp")).stdout(Stdio::null());
        let (mut judge, start) = (command.spawn().unwrap(), Instant::now());
        println!(
            "\n{TESTS} tests in one go\n  seconds processes descriptors judge KiB helpers KiB mounts cgroups temporary"
        );
        let row = |pid: u32| println!("  {:7} {}", start.elapsed().as_secs(), self.footprint(pid));
        while judge.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_secs(5));
            row(judge.id());
        }
        let report: Value = serde_json::from_slice(&fs::read(self.path("soak.json")).unwrap()).unwrap();
        let is_right = |(index, test): &(usize, &Value)| test["verdict"] == if index % 1000 == 0 { "WA" } else { "AC" };
        println!(
            "  {} wrong verdicts",
            TESTS - report["tests"].as_array().unwrap().iter().enumerate().filter(is_right).count()
        );
    }

    fn footprint(&self, judge: u32) -> String {
        let read = |pid: &str, file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
        let list = |folder: String| {
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name().into_string().unwrap())
                .collect::<Vec<_>>()
        };
        let children = |pids: &[String]| -> Vec<String> {
            let tasks = pids.iter().flat_map(|pid| {
                list(format!("/proc/{pid}/task"))
                    .into_iter()
                    .map(move |task| read(pid, &format!("task/{task}/children")))
            });
            tasks.collect::<String>().split_whitespace().map(str::to_owned).collect()
        };
        let judge = vec![judge.to_string()];
        let helpers = [children(&judge), children(&children(&judge))].concat();
        let all = [judge.clone(), helpers.clone()].concat();
        let resident = |pids: &[String]| {
            pids.iter().filter_map(|pid| read(pid, "statm").split(' ').nth(1)?.parse::<u64>().ok()).sum::<u64>() * 4
        };
        let descriptors: usize = all.iter().map(|pid| list(format!("/proc/{pid}/fd")).len()).sum();
        let mounts: usize = all.iter().map(|pid| read(pid, "mountinfo").lines().count()).sum();
        let cgroups = walkdir::WalkDir::new("/sys/fs/cgroup")
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("pansa-"))
            .count();
        let temporary = list(self.path("tmp").display().to_string()).len();
        format!(
            "{:9} {descriptors:11} {:9} {:11} {mounts:6} {cgroups:7} {temporary:9}",
            all.len(),
            resident(&judge),
            resident(&helpers)
        )
    }
}
