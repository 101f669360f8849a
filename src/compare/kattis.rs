//! Compares tokens as the default output validator of Kattis packages does.

use serde::Serialize;

use super::number;

/// The flags of that validator that concern tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct KattisRules {
    pub(super) case_sensitive: bool,
    /// The absolute error that a number may have.
    pub(super) absolute: Option<f64>,
    /// The error that a number may have, relative to the answer.
    pub(super) relative: Option<f64>,
}

impl KattisRules {
    /// Whether both tokens are numbers, and the output is within one of the two tolerances.
    pub(super) fn is_close(self, output: &[u8], answer: &[u8]) -> bool {
        if self.absolute.is_none() && self.relative.is_none() {
            return false;
        }
        let Some(output) = parse_c_float(output) else { return false };
        let Some(answer) = parse_c_float(answer) else { return false };
        let error = (output - answer).abs();
        self.absolute.is_some_and(|tolerance| error <= tolerance)
            || self.relative.is_some_and(|tolerance| error <= tolerance * answer.abs())
    }
}

/// Parses a finite number as C does, which also accepts hexadecimal ones.
fn parse_c_float(token: &[u8]) -> Option<f64> {
    number::parse_decimal(token).or_else(|| parse_hex_float(token))
}

/// Parses a number like `0x1.8p3`: hexadecimal digits, and after `p` the exponent of a power of two.
fn parse_hex_float(token: &[u8]) -> Option<f64> {
    let text = str::from_utf8(token).ok()?.to_ascii_lowercase();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let unprefixed = unsigned.strip_prefix("0x")?;
    let (mantissa, exponent) = unprefixed.split_once('p').unwrap_or((unprefixed, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut digits = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        digits = digits * 16.0 + f64::from(digit.to_digit(16)?);
    }
    let exponent: i64 = exponent.parse().ok()?;
    let fraction_bits = 4.0 * fraction.len() as f64;
    let number = sign * digits * (exponent as f64 - fraction_bits).exp2();
    number.is_finite().then_some(number)
}

#[cfg(test)]
mod tests {
    use super::super::{CompareRules, compare};

    #[test]
    fn each_flag_means_what_the_format_says() {
        for (flags, output, answer, accepted) in [
            ("", "yes\n\n NO", "YES no\n", true),
            ("", "7.0", "7", false),
            ("case_sensitive", "yes", "YES", false),
            ("space_change_sensitive", "A b\n", "a b\n", true),
            ("space_change_sensitive", "a b", "a b\n", false),
            ("float_tolerance 1e-6", "7e1 0x1.8p1 INF", "70 3 inf", true),
            ("float_tolerance 1e-6", "1000000001", "1000000000", true),
            ("float_absolute_tolerance 1e-6", "1000000001", "1000000000", false),
            ("float_relative_tolerance 0.1", "0.01", "0", false),
            ("float_tolerance 1", "nan", "1", false),
        ] {
            let args: Vec<String> = flags.split_whitespace().map(String::from).collect();
            let rules = CompareRules::kattis(&args).unwrap();
            let mismatch = compare(&output.as_bytes().into(), &answer.as_bytes().into(), rules).unwrap();
            assert_eq!(mismatch.is_none(), accepted, "{flags}: {output} for {answer}");
        }
    }
}
