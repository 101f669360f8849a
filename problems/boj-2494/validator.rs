//! Accepts an input on stdin only if it follows the statement to the byte.

use std::io;
use std::process::ExitCode;

fn validate(text: &str) -> Result<(), String> {
    let [first, present, wanted, ""] = text.split('\n').collect::<Vec<_>>()[..] else {
        return Err("expected three lines, each ending in a newline".into());
    };
    // Printing the number back rules out a plus sign and leading zeros.
    let count = match first.parse::<usize>() {
        Ok(count @ 3..=10_000) if count.to_string() == first => count,
        _ => return Err("line 1: expected a number from 3 to 10000".into()),
    };
    for (line, digits) in [(2, present), (3, wanted)] {
        if digits.len() != count || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!(
                "line {line}: expected {count} digits and nothing else"
            ));
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let text = io::read_to_string(io::stdin()).map_err(|error| error.to_string());
    match text.and_then(|text| validate(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("{reason}");
            ExitCode::FAILURE
        }
    }
}
