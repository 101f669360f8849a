//! Accepts an input on stdin only if it follows the statement to the byte.

use std::io;
use std::process::ExitCode;

fn validate(text: &str) -> Result<(), String> {
    let line = text.strip_suffix('\n').ok_or("expected a final newline")?;
    let [pads @ .., "0"] = &line.split(' ').collect::<Vec<_>>()[..] else {
        return Err("expected the line to end with the number 0".into());
    };
    let is_pad = |pad: &str| matches!(pad, "1" | "2" | "3" | "4");
    if let Some(index) = pads.iter().position(|pad| !is_pad(pad)) {
        return Err(format!(
            "call {}: expected 1, 2, 3 or 4, then one space",
            index + 1
        ));
    }
    if pads.len() > 100_000 {
        return Err(format!("{} calls are more than 100000", pads.len()));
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
