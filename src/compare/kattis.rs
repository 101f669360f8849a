//! The rules of the default output validator of Kattis packages.

use serde::Serialize;

use super::{CompareRules, Mode, number};
use crate::text::quote;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Kattis {
    case_sensitive: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
}

impl CompareRules {
    /// From that validator's arguments, of which the last wins.
    pub fn kattis(args: &[String]) -> Result<Self, String> {
        let (mut mode, mut kattis, mut args) = (Mode::Tokens, Kattis::default(), args.iter());
        while let Some(flag) = args.next() {
            let mut tolerance = || match args.next().and_then(|word| number::decimal(word.as_bytes())) {
                Some(tolerance) => Ok(Some(tolerance).filter(|tolerance| *tolerance >= 0.0)),
                None => Err(format!("{} needs a number after it", quote(flag))),
            };
            match flag.as_str() {
                "case_sensitive" => kattis.case_sensitive = true,
                "space_change_sensitive" => mode = Mode::Exact,
                "float_absolute_tolerance" => kattis.absolute = tolerance()?,
                "float_relative_tolerance" => kattis.relative = tolerance()?,
                "float_tolerance" => {
                    kattis.absolute = tolerance()?;
                    kattis.relative = kattis.absolute;
                }
                _ => return Err(format!("the default validator has no flag {}", quote(flag))),
            }
        }
        Ok(Self { mode, tolerance: None, kattis: Some(kattis) })
    }
}

impl Kattis {
    pub(super) fn ignores_case(self) -> bool {
        !self.case_sensitive
    }

    pub(super) fn is_close(self, output: &[u8], answer: &[u8]) -> bool {
        if self.absolute.is_none() && self.relative.is_none() {
            return false;
        }
        let (Some(output), Some(answer)) = (float(output), float(answer)) else { return false };
        let error = (output - answer).abs();
        self.absolute.is_some_and(|most| error <= most)
            || self.relative.is_some_and(|most| error <= most * answer.abs())
    }
}

/// As C reads one, which includes the form `0x1.8p3`.
fn float(token: &[u8]) -> Option<f64> {
    number::decimal(token).or_else(|| {
        let text = str::from_utf8(token).ok()?.to_ascii_lowercase();
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let digits = text.strip_prefix(['+', '-']).unwrap_or(&text).strip_prefix("0x")?;
        let (digits, exponent) = digits.split_once('p').unwrap_or((digits, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut digits = whole.chars().chain(fraction.chars()).peekable();
        digits.peek()?;
        let value = digits.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit.to_digit(16)?)))?;
        let scale = (exponent.parse::<f64>().ok().filter(|_| exponent.parse::<i64>().is_ok())?
            - 4.0 * fraction.len() as f64)
            .exp2();
        Some(sign * value * scale).filter(|number| number.is_finite())
    })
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
            let rules = CompareRules::kattis(&flags.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap();
            let mismatch = compare(&output.as_bytes().into(), &answer.as_bytes().into(), rules).unwrap();
            assert_eq!(mismatch.is_none(), accepted, "{flags}: {output} for {answer}");
        }
    }
}
