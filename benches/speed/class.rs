//! Grading whole classes.

use std::fs;
use std::time::Instant;

use crate::Bench;

const PROBLEMS: [&str; 3] = ["first", "second", "third"];

impl Bench {
    /// Every source is its own, so that nothing comes from the cache; one in five is wrong.
    fn enrol(&self, students: usize) {
        for problem in PROBLEMS {
            self.sums(problem, 25);
            for student in 0..students {
                let source = crate::ADD.replace("a + b", if student % 5 == 0 { "a + b + (a > 20)" } else { "a + b" });
                self.write(
                    &format!("class-{students}/{student}/{problem}.c"),
                    format!("{source} // {student} {problem}\n"),
                );
            }
        }
    }

    /// Returns the seconds that it took.
    fn grade(&self, title: &str, students: usize, jobs: &str, is_cold: bool) -> f64 {
        if is_cold {
            ["cache", "grades"].into_iter().for_each(|folder| drop(fs::remove_dir_all(self.path(folder))));
        }
        let mut command =
            self.run(crate::pansa(), &["grade", &format!("class-{students}"), "--out", "grades", "-j", jobs, "-p"]);
        let log = fs::File::create(self.path("log")).unwrap();
        let (start, mut judge, mut peak) = (Instant::now(), command.args(PROBLEMS).stdout(log).spawn().unwrap(), 0);
        // GNU time would give the compiler's peak, not the judge's.
        while judge.try_wait().unwrap().is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", judge.id())).unwrap_or_default();
            peak = status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
                .unwrap_or(peak);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert!(judge.wait().unwrap().success());
        let (seconds, log) = (start.elapsed().as_secs_f64(), fs::read_to_string(self.path("log")).unwrap());
        println!("  {title:28} {seconds:7.1} s {:4} MiB   {}", peak / 1024u64, log.lines().last().unwrap());
        seconds
    }

    pub fn class(&self) {
        println!("\n300 students, 3 problems, 25 tests");
        self.enrol(300);
        let ratio = self.grade("one job", 300, "1", true) / self.grade("two jobs", 300, "2", true);
        self.grade("again, nothing changed", 300, "2", false);
        println!("  two jobs are {ratio:.2}× as fast as one");
        let compile = |jobs: &str| {
            let script = format!("seq 100 | xargs -P {jobs} -I @ gcc -O2 -static -w -o cache/@ add.c");
            self.shell(if jobs == "1" { "gcc alone, one job" } else { "gcc alone, two jobs" }, &script)
        };
        crate::race("What the machine allows: 100 compilations", 1, vec![compile("2"), compile("1")]);
    }

    pub fn school(&self) {
        println!("\n3,000 students, 3 problems, 25 tests");
        self.enrol(3000);
        self.grade("two jobs", 3000, "2", true);
        self.grade("again, nothing changed", 3000, "2", false);
    }
}
