//! Accepts an input on stdin only if it follows the statement to the byte.

use std::io;
use std::process::ExitCode;

fn validate(text: &str) -> Result<(), String> {
    let [count, dishes, ""] = text.split('\n').collect::<Vec<_>>()[..] else {
        return Err("expected two lines, each ending in a newline".into());
    };
    let dishes: Vec<&str> = dishes.split(' ').collect();
    let is_digit = |dish: &&str| matches!(dish.as_bytes(), [b'0'..=b'9']);
    if !dishes.iter().all(is_digit) {
        return Err("line 2: expected temperatures from 0 to 9, one space apart".into());
    }
    let found = dishes.len();
    if count != found.to_string() {
        return Err(format!(
            "line 1: expected {found}, the number of temperatures"
        ));
    }
    if found > 5_000 {
        return Err(format!("line 1: N is {found}, more than 5000"));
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
