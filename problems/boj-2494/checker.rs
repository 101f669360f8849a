//! Replays a plan of turns, since many different plans can be shortest.
//!
//! It follows testlib's convention: `checker INPUT OUTPUT ANSWER` explains itself on stderr and
//! exits with 0 for a right output, 1 for a wrong or malformed one, and 3 when the test is bad.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, str};

/// How many bytes of a bad token a message may quote.
const QUOTED_BYTES: usize = 24;

enum Failure {
    WrongOutput(String),
    BadTest(String),
}

struct Screws {
    present: Vec<u8>,
    wanted: Vec<u8>,
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty())
}

/// Escapes the token too, so that an output cannot send control codes to a terminal.
fn quote(token: &[u8]) -> String {
    let shown = &token[..token.len().min(QUOTED_BYTES)];
    let rest = if shown.len() < token.len() { "..." } else { "" };
    format!("\"{}{rest}\"", shown.escape_ascii())
}

fn integer(token: &[u8]) -> Result<i64, String> {
    let number = str::from_utf8(token)
        .ok()
        .and_then(|text| text.parse().ok());
    number.ok_or_else(|| format!("{} is not a 64-bit integer", quote(token)))
}

fn parse_screws(input: &[u8]) -> Option<Screws> {
    let [count, present, wanted] = tokens(input).take(4).collect::<Vec<_>>()[..] else {
        return None;
    };
    let count = usize::try_from(integer(count).ok()?).ok()?;
    let digits = |row: &[u8]| {
        let is_valid = row.len() == count && row.iter().all(u8::is_ascii_digit);
        is_valid.then(|| row.iter().map(|byte| byte - b'0').collect())
    };
    Some(Screws {
        present: digits(present)?,
        wanted: digits(wanted)?,
    })
}

/// Returns the total of a plan that reaches the wanted digits in just the steps that it claims.
fn replay(screws: &Screws, plan: &[u8]) -> Result<i64, String> {
    let count = screws.present.len();
    let mut tokens = tokens(plan);
    let first = tokens
        .next()
        .ok_or("nothing was printed; expected the number of steps")?;
    let claimed = integer(first).map_err(|why| format!("the total: {why}"))?;

    // Turns commute, so adding them up screw by screw keeps the replay linear. No file holds
    // enough 64-bit turns to overflow 128 bits.
    let mut lefts = vec![0_i128; count];
    let mut rights = vec![0_i128; count];
    let mut turn = 0_u64;
    while let Some(token) = tokens.next() {
        turn += 1;
        let in_turn = |why: String| format!("turn {turn}: {why}");
        let screw = integer(token).map_err(in_turn)?;
        let index = match usize::try_from(screw) {
            Ok(number) if (1..=count).contains(&number) => number - 1,
            _ => {
                return Err(in_turn(format!(
                    "there is no screw {screw}, only 1 to {count}"
                )))
            }
        };
        let Some(token) = tokens.next() else {
            return Err(in_turn(format!("screw {screw} has no number of steps")));
        };
        let steps = i128::from(integer(token).map_err(in_turn)?);
        lefts[index] += steps.max(0);
        rights[index] -= steps.min(0);
    }

    let mut dragged = 0;
    for (index, (&present, &wanted)) in screws.present.iter().zip(&screws.wanted).enumerate() {
        dragged += lefts[index];
        let shown = (i128::from(present) + dragged - rights[index]).rem_euclid(10);
        if shown != i128::from(wanted) {
            let screw = index + 1;
            return Err(format!(
                "after all turns, screw {screw} shows {shown} instead of {wanted}"
            ));
        }
    }

    let taken: i128 = lefts.iter().chain(&rights).sum();
    if taken != i128::from(claimed) {
        return Err(format!(
            "the printed total is {claimed}, but the steps add up to {taken}"
        ));
    }
    Ok(claimed)
}

fn read(path: &Path, role: &str) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| Failure::BadTest(format!("cannot read the {role}: {error}")))
}

fn check(paths: &[PathBuf]) -> Result<i64, Failure> {
    let [input, output, answer] = paths else {
        return Err(Failure::BadTest(
            "usage: checker INPUT OUTPUT ANSWER".into(),
        ));
    };
    let screws = parse_screws(&read(input, "input")?)
        .ok_or_else(|| Failure::BadTest("the input is not N and two rows of N digits".into()))?;
    let fewest = replay(&screws, &read(answer, "answer")?)
        .map_err(|why| Failure::BadTest(format!("the answer file is wrong: {why}")))?;
    let total = replay(&screws, &read(output, "output")?).map_err(Failure::WrongOutput)?;
    match total.cmp(&fewest) {
        Ordering::Equal => Ok(total),
        Ordering::Greater => Err(Failure::WrongOutput(format!(
            "the plan works, but its total is {total} and the shortest plan's is {fewest}"
        ))),
        Ordering::Less => Err(Failure::BadTest(format!(
            "a working plan with the total {total} beats the answer file's {fewest}"
        ))),
    }
}

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (code, message) = match check(&paths) {
        Ok(total) => (0, format!("ok a shortest plan, with the total {total}")),
        Err(Failure::WrongOutput(why)) => (1, format!("wrong answer {why}")),
        Err(Failure::BadTest(why)) => (3, format!("FAIL {why}")),
    };
    eprintln!("{message}");
    ExitCode::from(code)
}
