//! Follows each guide from an empty folder, as its reader does.
//!
//! A block with a file's name after its language is saved under that name. Each line of an `sh` block is run. Each line
//! of a `text` block must be a line that the `sh` block before it has printed, where `…` stands for anything.

use crate::needs;
use crate::stage::{Ran, Stage, binary};

fn follow(guide: &str) {
    needs!("python3");
    let stage = Stage::new();
    std::fs::create_dir(stage.path("empty")).unwrap();
    let mut printed = String::new();
    for block in guide.split("```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        match fence.split_once(' ') {
            Some((_, name)) => {
                let mut lines_before = guide[..guide.find(block).unwrap()].lines().rev().take(5);
                assert!(
                    lines_before.any(|line| line.contains(&format!("`{name}`"))),
                    "the reader is not told of {name}"
                );
                std::fs::write(stage.path("empty").join(name), body).unwrap();
            }
            None if fence == "sh" => printed = body.lines().map(|line| run(&stage, line)).collect(),
            None => body.lines().for_each(|line| assert!(has_line(&printed, line), "no `{line}` in\n{printed}")),
        }
    }
}

fn run(stage: &Stage, line: &str) -> String {
    let script = format!("pansa() {{ '{}' \"$@\"; }}; cd empty; {line} 2>&1", binary().display());
    let ran = Ran::of(stage.start("sh").args(["-c", &script]));
    // Only `stress` is meant to find something.
    assert_eq!(ran.code, i32::from(line.starts_with("pansa stress")), "{line}\n{}", ran.stdout);
    ran.stdout
}

fn has_line(printed: &str, wanted: &str) -> bool {
    let pieces: Vec<String> = wanted.split('…').map(|piece| regex_lite::escape(piece.trim())).collect();
    let pattern = regex_lite::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap();
    printed.lines().any(|line| pattern.is_match(line.trim()))
}

#[test]
fn check_my_solution() {
    follow(include_str!("../../docs/guides/check-my-solution.md"));
}

#[test]
fn set_a_problem() {
    follow(include_str!("../../docs/guides/set-a-problem.md"));
}

#[test]
fn grade_a_class() {
    follow(include_str!("../../docs/guides/grade-a-class.md"));
}
